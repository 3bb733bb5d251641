//! Fitted weights as short decimals, so that the written model is exactly the one that was scored.

/// About as many digits as the search gets right.
const DIGITS: usize = 6;
/// A double holds this many decimal places of a number near 1.
const MOST_PLACES: i32 = 15;

/// Divides `free` in the proportions of `shares`. Nothing is rounded to 0, and the largest takes
/// what the others leave, so thirds of 1 are 0.333333, 0.333333 and 0.333334.
pub(super) fn rounded(shares: &[f64], free: f64) -> Vec<f64> {
    let short = |share: &f64| {
        let text = format!("{:.*e}", DIGITS - 1, share * free);
        text.parse::<f64>().expect("it was a number")
    };
    let mut weights: Vec<_> = shares.iter().map(short).collect();
    let largest = (0..weights.len()).max_by(|a, b| weights[*a].total_cmp(&weights[*b]));
    let Some(largest) = largest else { return weights };
    let places = |weight: &f64| DIGITS as i32 - 1 - weight.log10().floor() as i32;
    let places = weights.iter().filter(|it| **it > 0.0).map(places).max().unwrap_or(0);
    weights[largest] = 0.0;
    let (rest, unit) = (free - weights.iter().sum::<f64>(), 10f64.powi(places.min(MOST_PLACES)));
    // Down, so that the row never sums past 1, but not for the noise of the subtraction.
    weights[largest] = ((rest + 2.0 * f64::EPSILON * free) * unit).floor().max(0.0) / unit;
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_keeps_its_sum_and_its_small_weights() {
        assert_eq!(rounded(&[0.7499999996, 0.2500000004], 1.0), [0.75, 0.25]);
        let third = 1.0 / 3.0;
        assert_eq!(rounded(&[third, third, third, 0.0], 1.0), [0.333333, 0.333333, 0.333334, 0.0]);
        assert_eq!(rounded(&[1.0 - 2e-7, 2e-7], 1.0), [0.9999998, 2e-7]);
        assert_eq!(rounded(&[0.75, 0.25, 0.0], 0.8), [0.6, 0.2, 0.0]);
        assert_eq!(rounded(&[1.0, 0.0], 2.0 / 3.0), [0.666666, 0.0]);
        assert_eq!(rounded(&[0.5, 0.5], 0.0), [0.0, 0.0]);
    }
}
