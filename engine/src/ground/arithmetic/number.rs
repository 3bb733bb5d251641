//! Unbounded integers and doubles, with the operations that mix them.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use crate::ground::fault::EvaluationError;
use crate::ground::terms::{TermId, Terms, View};

/// The size of the largest integer, about 300,000 digits.
pub const MAX_INTEGER_BITS: u64 = 1_000_000;

pub(super) type Outcome = Result<Number, EvaluationError>;

#[derive(Clone, Debug)]
pub(in crate::ground) enum Number {
    Integer(i64),
    /// Only for values that do not fit the other.
    Big(BigInt),
    Float(f64),
}

use Number::{Big, Float, Integer as Small};

impl Number {
    #[inline]
    pub(in crate::ground) fn of(view: View<'_>) -> Option<Self> {
        match view {
            View::Integer(value) => Some(Small(value)),
            View::BigInteger(value) => Some(Big(value.clone())),
            View::Float(value) => Some(Float(value)),
            _ => None,
        }
    }

    pub(in crate::ground) fn intern(&self, terms: &mut Terms) -> TermId {
        match self {
            Small(value) => terms.integer(*value),
            Big(value) => terms.big_integer(value),
            Float(value) => terms.float(*value),
        }
    }

    pub(in crate::ground) fn to_f64(&self) -> f64 {
        match self {
            Small(value) => *value as f64,
            Big(value) => value.to_f64().unwrap_or(f64::NAN),
            Float(value) => *value,
        }
    }

    /// The number as it is bound to a variable or written as a weight; see [`without_noise`].
    pub(in crate::ground) fn without_noise(self) -> Self {
        if let Float(value) = self { Float(without_noise(value)) } else { self }
    }

    /// Compares by exact value. NaN has no order.
    pub(in crate::ground) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Small(a), Small(b)) => Some(a.cmp(b)),
            (Float(a), Float(b)) => a.partial_cmp(b),
            (Float(_), _) => other.compare(self).map(Ordering::reverse),
            (_, Float(b)) if b.is_infinite() => 0.0.partial_cmp(b),
            (_, Float(b)) => match self.to_f64().partial_cmp(b)? {
                Ordering::Equal => Some(self.to_big().ok()?.cmp(&BigInt::from_f64(*b)?)),
                order => Some(order),
            },
            _ => Some(self.to_big().ok()?.cmp(&other.to_big().ok()?)),
        }
    }

    pub(in crate::ground) fn add(&self, other: &Self) -> Outcome {
        self.mix(other, i64::checked_add, |a, b| a + b, |a, b| a + b)
    }

    pub(in crate::ground) fn subtract(&self, other: &Self) -> Outcome {
        let float = |a: f64, b| match a.is_finite() && without_noise(a) == without_noise(b) {
            true => 0.0,
            false => a - b,
        };
        self.mix(other, i64::checked_sub, |a, b| a - b, float)
    }

    pub(super) fn multiply(&self, other: &Self) -> Outcome {
        self.mix(other, i64::checked_mul, |a, b| a * b, |a, b| a * b)
    }

    pub(super) fn divide(&self, other: &Self) -> Outcome {
        other.check_divisor()?;
        let spare_bits = self.bits().min(other.bits()).saturating_sub(128);
        if spare_bits > 0 {
            // Either may be past the range of a double while their ratio is not.
            let (a, b) = (self.to_big()? >> spare_bits, other.to_big()? >> spare_bits);
            return Self::float(Big(a).to_f64() / Big(b).to_f64(), [self, other]);
        }
        Self::float(self.to_f64() / other.to_f64(), [self, other])
    }

    /// Rounds towards minus infinity.
    pub(super) fn divide_floor(&self, other: &Self) -> Outcome {
        other.check_divisor()?;
        let small = |a: i64, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b));
        self.mix(
            other,
            small,
            |a, b| a.div_floor(&b),
            |a, b| ((a - float_modulo(a, b)) / b).round(),
        )
    }

    /// Has the sign of the divisor.
    pub(super) fn modulo(&self, other: &Self) -> Outcome {
        other.check_divisor()?;
        let small = |a: i64, b| a.checked_rem(b).map(|_| a.mod_floor(&b));
        self.mix(other, small, |a, b| a.mod_floor(&b), float_modulo)
    }

    pub(super) fn power(&self, exponent: &Self) -> Outcome {
        if exponent.to_f64() < 0.0 {
            self.check_divisor()?;
        }
        if matches!(self, Float(_)) || matches!(exponent, Float(_)) || exponent.to_f64() < 0.0 {
            return Self::float(self.to_f64().powf(exponent.to_f64()), [self, exponent]);
        }
        let (base, exponent) = (self.to_big()?, exponent.to_big()?);
        if base.bits() <= 1 && !exponent.is_zero() {
            return Self::big(if exponent.is_even() { base.abs() } else { base });
        }
        let fits = |&it: &u32| u64::from(it) * base.bits().saturating_sub(1) <= MAX_INTEGER_BITS;
        Self::big(base.pow(exponent.to_u32().filter(fits).ok_or(EvaluationError::HugeInteger)?))
    }

    pub(super) fn shift(&self, distance: &Self, leftwards: bool) -> Outcome {
        let (value, distance) = (self.to_big()?, distance.to_big()?);
        if distance.is_negative() {
            return Err(EvaluationError::Undefined);
        }
        let distance = distance.to_u64().unwrap_or(u64::MAX).min(2 * MAX_INTEGER_BITS);
        Self::big(if leftwards { value << distance } else { value >> distance })
    }

    pub(super) fn bitwise(&self, other: &Self, operation: fn(BigInt, BigInt) -> BigInt) -> Outcome {
        Self::big(operation(self.to_big()?, other.to_big()?))
    }

    pub(super) fn negate(&self) -> Outcome {
        match self {
            Float(value) => Ok(Float(-value)),
            _ => Small(0).subtract(self),
        }
    }

    /// The integer that `round` makes of it.
    pub(super) fn rounded(&self, round: fn(f64) -> f64) -> Outcome {
        match self {
            Float(value) => {
                Self::big(BigInt::from_f64(round(*value)).ok_or(EvaluationError::Undefined)?)
            }
            _ => Ok(self.clone()),
        }
    }

    /// This number, unless `other` is strictly further towards `end`.
    pub(in crate::ground) fn extreme(&self, other: &Self, end: Ordering) -> Self {
        if other.compare(self) == Some(end) { other } else { self }.clone()
    }

    /// A result, unless it is infinite or NaN where its operands were not.
    pub(super) fn float<const N: usize>(value: f64, operands: [&Self; N]) -> Outcome {
        let is_ordinary = |it: &&Self| !matches!(it, Float(value) if !value.is_finite());
        match value {
            _ if value.is_finite() || !operands.iter().all(is_ordinary) => Ok(Float(value)),
            _ if value.is_nan() => Err(EvaluationError::Undefined),
            _ => Err(EvaluationError::Overflow),
        }
    }

    /// The bits of an integer past 64 bits, or 0.
    pub(super) fn bits(&self) -> u64 {
        if let Big(value) = self { value.bits() } else { 0 }
    }

    #[inline]
    fn mix(
        &self,
        other: &Self,
        small: impl Fn(i64, i64) -> Option<i64>,
        big: impl Fn(BigInt, BigInt) -> BigInt,
        float: impl Fn(f64, f64) -> f64,
    ) -> Outcome {
        match (self, other) {
            (Small(a), Small(b)) if let Some(value) = small(*a, *b) => Ok(Small(value)),
            (Float(_), _) | (_, Float(_)) => {
                Self::float(float(self.to_f64(), other.to_f64()), [self, other])
            }
            _ => Self::big(big(self.to_big()?, other.to_big()?)),
        }
    }

    fn big(value: BigInt) -> Outcome {
        match value.to_i64() {
            Some(small) => Ok(Small(small)),
            None if value.bits() > MAX_INTEGER_BITS => Err(EvaluationError::HugeInteger),
            None => Ok(Big(value)),
        }
    }

    fn to_big(&self) -> Result<BigInt, EvaluationError> {
        match self {
            Small(value) => Ok((*value).into()),
            Big(value) => Ok(value.clone()),
            Float(_) => Err(EvaluationError::WrongType { expected: "an integer" }),
        }
    }

    fn check_divisor(&self) -> Result<(), EvaluationError> {
        if self.to_f64() == 0.0 { Err(EvaluationError::DivisionByZero) } else { Ok(()) }
    }
}

/// The short decimal that a result misses only by binary rounding, or else the result itself.
/// Floats are matched exactly, so `0.1 + 0.2` and `0.4 - 0.1` must both be the term `0.3`.
fn without_noise(value: f64) -> f64 {
    let scale = match value.abs() {
        1e-4..1e3 => 1e9,
        1e3..1e8 => 1e4,
        _ => return value,
    };
    let decimal = (value * scale).round() / scale;
    let is_noise = (decimal - value).abs() <= 2.0 * f64::EPSILON * value.abs().max(1.0);
    if is_noise { decimal } else { value }
}

fn float_modulo(dividend: f64, divisor: f64) -> f64 {
    let rest = dividend % divisor;
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
}
