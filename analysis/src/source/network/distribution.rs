//! One row of a table: the probabilities of a variable's states, which must sum to 1.

use crate::phrase::quoted;

/// How far from 1 any row may sum. Many tools compute in single precision.
const SINGLE_PRECISION: f64 = 1e-5;

/// A number with fewer decimals is taken to be exact, so that `0.5, 0.4` is a mistake.
const LEAST_DECIMALS: i32 = 2;

/// How far from 1 rounding may take a row, however long.
const MOST_ROUNDING: f64 = 0.02;

/// A number as it is written, and its value.
pub(super) type Written<'a> = (&'a str, f64);

/// Adds each possible state of a row to `outcomes`. A row that was rounded is scaled to sum to 1.
pub(super) fn add_outcomes<'a>(
    row: impl Iterator<Item = Written<'a>> + Clone,
    outcomes: &mut Vec<(usize, f64)>,
) -> Result<(), String> {
    let (start, mut sum) = (outcomes.len(), 0.0);
    for (state, (text, value)) in row.clone().enumerate() {
        if (f64::MIN_POSITIVE..=1.0 + SINGLE_PRECISION).contains(&value) {
            outcomes.push((state, value));
            sum += value;
        } else if !(0.0..=1.0).contains(&value) {
            return Err(format!("{} is not a probability: it must be from 0 to 1", quoted(text)));
        } else if mantissa(text).bytes().any(|digit| matches!(digit, b'1'..=b'9')) {
            return Err(format!("{} is too small a probability for a network", quoted(text)));
        }
    }
    let (possible, error) = (&mut outcomes[start..], (sum - 1.0).abs());
    if error > SINGLE_PRECISION && error + 1e-12 >= rounding(row) {
        let sum = crate::number::real(sum.into(), 6);
        return Err(format!("the probabilities of this row add up to {sum}, not 1"));
    } else if error > f64::EPSILON * (possible.len() - 1) as f64 {
        possible.iter_mut().for_each(|(_, probability)| *probability /= sum);
    }
    Ok(())
}

/// How much rounding each number to its last digit may have changed the sum.
fn rounding<'a>(row: impl Iterator<Item = Written<'a>>) -> f64 {
    let half_unit = |(text, _): Written<'_>| {
        let decimals = mantissa(text).split_once('.').map_or(0, |(_, after)| after.len() as i32);
        let exponent = text.split_once(['e', 'E']).and_then(|(_, it)| it.parse().ok());
        0.5 * 0.1f64.powi(decimals.saturating_sub(exponent.unwrap_or(0)).max(LEAST_DECIMALS))
    };
    row.map(half_unit).sum::<f64>().min(MOST_ROUNDING)
}

fn mantissa(number: &str) -> &str {
    let length = number.bytes().position(|byte| matches!(byte, b'e' | b'E'));
    &number[..length.unwrap_or(number.len())]
}
