//! The functions whose values are seldom fractions. They are worked out to a double's precision,
//! in ways that keep a value near 0 from becoming 0, and one near 1 from becoming 1.

use std::f64::consts::{LN_2, LN_10, PI};

use crate::fraction::Fraction;
use crate::ground::fault::EvaluationError::{self, OutOfRange, Undefined};

type FunctionValue = Result<Fraction, EvaluationError>;

const HALF: Fraction = Fraction::decimal(5, -1);
const TWO: Fraction = Fraction::decimal(2, 0);
/// The next digits of [`LN_10`] after its shortest decimal, for when a large multiple is needed.
const LN_10_REST: Fraction = Fraction::decimal(-315_982_008_545_316, -30);
/// Up to here `exp` stays within the range of a double.
const EXP_RANGE: f64 = 700.0;
/// The same for `erfc`.
const ERFC_RANGE: f64 = 26.0;

/// The function of this name, which [`on_doubles`] has found.
pub(super) fn apply(name: &str, on_doubles: fn(f64) -> f64, x: &Fraction) -> FunctionValue {
    let nearest = x.to_f64();
    let signed = |size: Fraction| if x.sign() < 0 { -&size } else { size };
    let (size, (digits, exponent)) = (signed(x.clone()), x.scientific());
    let is_far_from_one = !(0.5..2.0).contains(&nearest);
    match name {
        "exp" => exp(x),
        "log" => ln(x),
        "log2" | "log10" if x.sign() <= 0 => Err(Undefined),
        "log2" | "log10" if exponent == 0 && is_far_from_one => finite(on_doubles(nearest)),
        "log2" => ln(x).and_then(|it| finite(it.to_f64() / LN_2)),
        "log10" => ln(x).and_then(|it| finite(it.to_f64() / LN_10)),
        "sqrt" => finite(digits.sqrt()).map(|it| &it * &Fraction::decimal(1, exponent / 2)),
        "erfc" if nearest < -1.0 => erfc(&size).map(|tail| &TWO - &tail),
        "erfc" => erfc(x),
        "erf" if nearest.abs() > 1.0 => erfc(&size).map(|tail| signed(&Fraction::ONE - &tail)),
        "tanh" if nearest.abs() > 1.0 => exp(&(&size * &TWO))
            .map(|it| signed(&Fraction::ONE - &(&TWO / &(&it + &Fraction::ONE)))),
        _ if exponent != 0 => Err(OutOfRange),
        _ => finite(on_doubles(nearest)),
    }
}

/// `base ** exponent`, for an exponent that is not whole.
pub(super) fn power(base: &Fraction, exponent: &Fraction) -> FunctionValue {
    if base.is_zero() {
        return Ok(Fraction::ZERO);
    }
    let nearest = base.to_f64().powf(exponent.to_f64());
    let is_near_one = |value: f64| (0.999..1.001).contains(&value);
    if nearest.is_normal() && !is_near_one(nearest) && !is_near_one(base.to_f64()) {
        return finite(nearest);
    }
    exp(&(&ln(base)? * exponent))
}

fn exp(x: &Fraction) -> FunctionValue {
    let nearest = x.to_f64();
    if nearest.abs() < LN_2 {
        let excess = if nearest.is_normal() { finite(nearest.exp_m1())? } else { x.clone() };
        return Ok(&Fraction::ONE + &excess);
    }
    if nearest.abs() < EXP_RANGE {
        return finite(nearest.exp());
    }
    let places = i64::from(i32::try_from((nearest / LN_10) as i64).map_err(|_| OutOfRange)?);
    let rest = x - &(&(&finite(LN_10)? + &LN_10_REST) * &places.into());
    Ok(&finite(rest.to_f64().exp())? * &Fraction::decimal(1, places))
}

fn ln(x: &Fraction) -> FunctionValue {
    if x.sign() <= 0 {
        return Err(Undefined);
    }
    let excess = x - &Fraction::ONE;
    match excess.to_f64() {
        small if !small.is_normal() && small.is_finite() => Ok(excess),
        small if small.abs() < HALF.to_f64() => finite(small.ln_1p()),
        _ => {
            let (digits, exponent) = x.scientific();
            finite(digits.ln() + exponent as f64 * LN_10)
        }
    }
}

fn erfc(x: &Fraction) -> FunctionValue {
    let nearest = x.to_f64();
    if nearest < ERFC_RANGE {
        return finite(libm::erfc(nearest));
    }
    // The asymptotic series of Abramowitz and Stegun, 7.1.23.
    let step = 0.5 / (nearest * nearest);
    let series =
        [11.0, 9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(1.0, |rest, odd| 1.0 - odd * step * rest);
    Ok(&exp(&-&(x * x))? * &finite(series / (nearest * PI.sqrt()))?)
}

fn finite(value: f64) -> FunctionValue {
    Fraction::from_f64(value).ok_or(if value.is_nan() { Undefined } else { OutOfRange })
}

/// `None` if there is no function of that name.
pub(super) fn on_doubles(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "asinh" => f64::asinh,
        "acosh" => f64::acosh,
        "atanh" => f64::atanh,
        "gamma" => libm::tgamma,
        "lgamma" => libm::lgamma,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        _ => return None,
    })
}
