//! Numbers as people read them: never rounded to 0 or 1 unless they are.

use problens_engine::estimate::{Estimate, Marginal, Sample, gap};
use problens_engine::real::{Probability, Real};

/// Which way the last digit goes, so that a printed bound is still a bound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounding {
    Nearest,
    Down,
    Up,
}

/// `0.86`, `3.956e-2183` or `1 - 2.0e-12`, with up to `digits` significant digits.
pub(crate) fn probability(value: Probability, digits: usize) -> String {
    rounded_probability(value, digits, Rounding::Nearest)
}

/// The same as a plain number, for a table: near 1 it takes the digits that it needs.
pub(crate) fn plain_probability(value: Probability, digits: usize) -> String {
    let plain = real(value.holds, digits);
    if plain != "1" || value.is_certain() {
        return plain;
    }
    (1.0 - value.fails.to_f64()).min(1.0_f64.next_down()).to_string()
}

/// Only an exact value is a bare number.
pub(crate) fn marginal(value: &Marginal, digits: usize) -> String {
    match value {
        Marginal::Exact(exact) => probability(*exact, digits),
        Marginal::Estimate(bounds) => estimate(bounds, digits),
        Marginal::Contradicted => "no answer".to_owned(),
    }
}

/// That of an instance of a query. An estimate for one with variables is not of whether any holds.
pub(crate) fn instance(value: &Marginal, is_ground: bool, digits: usize) -> String {
    let is_shared = !is_ground && matches!(value, Marginal::Estimate(_)) && !value.is_unknown();
    marginal(value, digits) + if is_shared { " for each instance not listed" } else { "" }
}

/// The value of the best that was found, with the most that is possible unless that is proved.
pub(crate) fn best(value: String, upper: Option<Real>) -> String {
    let Some(upper) = upper else { return value };
    let rounding = if upper < Real::ZERO { Rounding::Down } else { Rounding::Up };
    format!("{value}, and the best is at most {}", rounded(upper, 4, rounding))
}

/// `between 0.0012 and 0.55, about 0.041 ± 0.002 (95%)`: never mistaken for an exact value.
fn estimate(&Estimate { lower, upper, sample }: &Estimate, digits: usize) -> String {
    match sample {
        None => between(lower, upper, digits),
        Some(it) if lower.is_impossible() && upper.is_certain() => sampled(it),
        Some(it) => format!("{}, {}", between(lower, upper, digits), sampled(it)),
    }
}

/// Has more than four digits only if the bounds share some.
fn between(lower: Probability, upper: Probability, digits: usize) -> String {
    let are_close = gap(lower, upper) < lower.holds.min(upper.fails) * Real::from(1e-3);
    let bound = |value: Probability, slack: f64, rounding| {
        let value = Probability::from_odds(value.holds * Real::from(1.0 + slack), value.fails);
        rounded_probability(
            value.expect("one side has weight"),
            if are_close { digits } else { 4 },
            rounding,
        )
    };
    let (low, high) = (bound(lower, 0.0, Rounding::Down), bound(upper, 0.0, Rounding::Up));
    if low != high {
        return format!("between {low} and {high}");
    }
    // They differ by less than the noise of counting, but the value is still not known.
    format!(
        "between {} and {}",
        bound(lower, -1e-13, Rounding::Down),
        bound(upper, 1e-13, Rounding::Up)
    )
}

fn sampled(Sample { mean, low, high, .. }: Sample) -> String {
    if low.is_impossible() {
        return format!("under {} (95%)", rounded_probability(high, 4, Rounding::Up));
    }
    if high.is_certain() {
        return format!("over {} (95%)", rounded_probability(low, 4, Rounding::Down));
    }
    // Two digits, rounded up.
    let (leading, exponent) = gap(mean, high).max(gap(low, mean)).scientific();
    let leading = (leading * 10.0).ceil() / 10.0;
    let error = match exponent {
        -4.. => format!("{:.1$}", leading * 10f64.powi(exponent as i32), (1 - exponent) as usize),
        _ if leading == 10.0 => format!("1.0e{}", exponent + 1),
        _ => format!("{leading:.1}e{exponent}"),
    };
    // Four digits of a mean near 1 would be off by more than its error.
    let mean = match mean.fails < Real::from(1e-3) {
        true => format!("1 - {}", real(mean.fails, 4)),
        false => probability(mean, 4),
    };
    format!("about {mean} ± {error} (95%)")
}

fn rounded_probability(value: Probability, digits: usize, rounding: Rounding) -> String {
    if value.is_certain() {
        return "1".to_owned();
    }
    let plain = rounded(value.holds, digits, rounding);
    if plain != "1" {
        return plain;
    }
    let opposite = match rounding {
        Rounding::Nearest => Rounding::Nearest,
        Rounding::Down => Rounding::Up,
        Rounding::Up => Rounding::Down,
    };
    format!("1 - {}", rounded(value.fails, digits, opposite))
}

/// Any number, such as a sum or a derivative, with up to `digits` significant digits.
pub(crate) fn real(value: Real, digits: usize) -> String {
    rounded(value, digits, Rounding::Nearest)
}

/// The double nearest to `value` with this many significant digits.
pub(crate) fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

fn rounded(value: Real, digits: usize, rounding: Rounding) -> String {
    if value.is_zero() {
        return "0".to_owned();
    }
    // Counting leaves noise in the last digits of a double.
    let digits = digits.clamp(4, 14);
    let (mantissa, mut exponent) = value.scientific();
    let scaled = mantissa.abs() * 10f64.powi(digits as i32 - 1);
    let noise = scaled * 1e-15;
    let whole = match rounding {
        Rounding::Nearest => (scaled + noise).round(),
        Rounding::Down => (scaled + noise).floor(),
        Rounding::Up => (scaled - noise).ceil(),
    };
    let all_figures = (whole as u64).to_string();
    exponent += all_figures.len() as i64 - digits as i64;
    let figures = all_figures.trim_end_matches('0');
    let sign = if mantissa < 0.0 { "-" } else { "" };
    match exponent {
        -4..0 => format!("{sign}0.{}{figures}", "0".repeat((-exponent - 1) as usize)),
        0..6 => match figures.split_at_checked(exponent as usize + 1) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{sign}{whole}.{fraction}"),
            _ => format!("{sign}{figures:0<width$}", width = exponent as usize + 1),
        },
        _ => format!("{sign}{}.{:0<1}e{exponent}", &figures[..1], &figures[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(value: f64) -> String {
        probability(value.into(), 4)
    }

    #[test]
    fn shows_four_significant_digits_without_padding() {
        assert_eq!(shown(0.86), "0.86");
        assert_eq!(shown(0.8865), "0.8865");
        assert_eq!(shown(2.0 / 3.0), "0.6667");
        assert_eq!(shown(0.00012345678), "0.0001235");
        assert_eq!(shown(0.099999), "0.1");
        assert_eq!(shown(1e-9), "1.0e-9");
        assert_eq!(real(Real::from(1.575), 4), "1.575");
        assert_eq!(real(Real::from(-120.0), 4), "-120");
    }

    #[test]
    fn only_the_certain_and_impossible_are_one_and_zero() {
        assert_eq!(shown(1.0), "1");
        assert_eq!(shown(0.0), "0");
        assert_eq!(probability(!Probability::from(2e-12), 4), "1 - 2.0e-12");
        let tiny = Real::from(3.956e-283) * std::iter::repeat_n(Real::from(1e-190), 10).product();
        let tiny = Probability { holds: tiny, fails: Real::ONE };
        assert_eq!(probability(tiny, 4), "3.956e-2183");
        assert_eq!(probability(!tiny, 4), "1 - 3.956e-2183");
    }

    #[test]
    fn bounds_round_outwards() {
        let third = Probability::from(1.0 / 3.0);
        assert_eq!(rounded_probability(third, 4, Rounding::Up), "0.3334");
        assert_eq!(rounded_probability(!third, 4, Rounding::Down), "0.6666");
        assert_eq!(rounded_probability(0.75.into(), 4, Rounding::Up), "0.75");
    }
}
