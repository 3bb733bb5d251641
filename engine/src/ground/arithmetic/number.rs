//! Unbounded integers and exact floats, with the operations that mix them.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::functions;
use crate::fraction::Fraction;
use crate::ground::fault::EvaluationError;
use crate::ground::terms::{TermId, TermView, Terms};

/// The size of the largest integer, about 300,000 digits.
pub const MAX_INTEGER_BITS: u64 = 1_000_000;

/// Floats are divided with a remainder only while the quotient is surely exact.
const QUOTIENT_BITS: u64 = 1024;

pub(super) type Evaluated = Result<Number, EvaluationError>;

#[derive(Clone, Debug)]
pub(in crate::ground) enum Number {
    Integer(i64),
    /// Only for values that do not fit the other.
    Big(BigInt),
    /// What programs know as a float.
    Float(Fraction),
    /// `inf`, `-inf` or `nan`.
    NonFinite(f64),
}

use Number::{Big, Float, Integer as Small, NonFinite};

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Fraction::from_f64(value).map_or(NonFinite(value), Float)
    }
}

impl Number {
    #[inline]
    pub(in crate::ground) fn of(view: TermView<'_>) -> Option<Self> {
        match view {
            TermView::Integer(value) => Some(Small(value)),
            TermView::BigInteger(value) => Some(Big(value.clone())),
            TermView::Float(value) => Some(Float(value.clone())),
            TermView::NonFinite(value) => Some(NonFinite(value)),
            _ => None,
        }
    }

    /// Reads an integer or a decimal.
    pub(in crate::ground) fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Big).or_else(|| Fraction::parse(text).map(Float))
    }

    pub(in crate::ground) fn intern(&self, terms: &mut Terms) -> TermId {
        match self {
            Small(value) => terms.integer(*value),
            Big(value) => terms.big_integer(value),
            Float(value) => terms.float(value),
            NonFinite(value) => terms.non_finite(*value),
        }
    }

    pub(in crate::ground) fn to_f64(&self) -> f64 {
        match self {
            Small(value) => *value as f64,
            Big(value) => value.to_f64().unwrap_or(f64::NAN),
            Float(value) => value.to_f64(),
            NonFinite(value) => *value,
        }
    }

    /// Its value, if it is finite.
    #[inline]
    pub(in crate::ground) fn to_fraction(&self) -> Option<Fraction> {
        match self {
            Small(value) => Some((*value).into()),
            Big(value) => Some(value.into()),
            Float(value) => Some(value.clone()),
            NonFinite(_) => None,
        }
    }

    /// Compares by exact value. NaN has no order.
    #[inline]
    pub(in crate::ground) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Small(a), Small(b)) => Some(a.cmp(b)),
            (NonFinite(a), NonFinite(b)) => a.partial_cmp(b),
            (NonFinite(a), _) => a.partial_cmp(&0.0),
            (_, NonFinite(b)) => 0.0.partial_cmp(b),
            (Float(a), Float(b)) => Some(a.cmp(b)),
            (Float(_), _) | (_, Float(_)) => Some(self.to_fraction()?.cmp(&other.to_fraction()?)),
            _ => Some(self.to_big().ok()?.cmp(&other.to_big().ok()?)),
        }
    }

    /// -1, 0 or 1, and 0 for NaN.
    pub(in crate::ground) fn sign(&self) -> i64 {
        match self {
            Float(value) => value.sign(),
            _ => self.compare(&Small(0)).map_or(0, |order| order as i64),
        }
    }

    pub(in crate::ground) fn add(&self, other: &Self) -> Evaluated {
        self.integers(other, i64::checked_add, |a, b| a + b)
            .unwrap_or_else(|| self.floats(other, |a, b| Ok(a + b), |a, b| a + b))
    }

    pub(in crate::ground) fn subtract(&self, other: &Self) -> Evaluated {
        self.integers(other, i64::checked_sub, |a, b| a - b)
            .unwrap_or_else(|| self.floats(other, |a, b| Ok(a - b), |a, b| a - b))
    }

    pub(super) fn multiply(&self, other: &Self) -> Evaluated {
        self.integers(other, i64::checked_mul, |a, b| a * b)
            .unwrap_or_else(|| self.floats(other, |a, b| Ok(a * b), |a, b| a * b))
    }

    pub(in crate::ground) fn divide(&self, other: &Self) -> Evaluated {
        other.check_divisor()?;
        // Either may be too long for an exact fraction while their ratio is not.
        if let (Big(a), Big(b)) = (self, other)
            && a.is_multiple_of(b)
        {
            return Self::fraction((&(a / b)).into());
        }
        self.floats(other, |a, b| Ok(a / b), |a, b| a / b)
    }

    /// Rounds towards minus infinity.
    pub(super) fn divide_floor(&self, other: &Self) -> Evaluated {
        other.check_divisor()?;
        let small = |a: i64, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b));
        self.integers(other, small, |a, b| a.div_floor(&b))
            .unwrap_or_else(|| self.floats(other, whole_quotient, |a, b| (a / b).floor()))
    }

    /// Has the sign of the divisor.
    pub(super) fn modulo(&self, other: &Self) -> Evaluated {
        other.check_divisor()?;
        let small = |a: i64, b| a.checked_rem(b).map(|_| a.mod_floor(&b));
        let exact = |a: &Fraction, b: &Fraction| Ok(a - &(b * &whole_quotient(a, b)?));
        self.integers(other, small, |a, b| a.mod_floor(&b))
            .unwrap_or_else(|| self.floats(other, exact, |a, b| a % b))
    }

    pub(super) fn power(&self, exponent: &Self) -> Evaluated {
        if exponent.sign() < 0 {
            self.check_divisor()?;
        }
        let (Ok(base), Ok(exponent), 0..) = (self.to_big(), exponent.to_big(), exponent.sign())
        else {
            return self.floats(exponent, float_power, f64::powf);
        };
        if base.bits() <= 1 && !exponent.is_zero() {
            return Self::big(if exponent.is_even() { base.abs() } else { base });
        }
        let fits = |&it: &u32| u64::from(it) * base.bits().saturating_sub(1) <= MAX_INTEGER_BITS;
        Self::big(base.pow(exponent.to_u32().filter(fits).ok_or(EvaluationError::HugeInteger)?))
    }

    pub(super) fn shift(&self, distance: &Self, leftwards: bool) -> Evaluated {
        let (value, distance) = (self.to_big()?, distance.to_big()?);
        if distance.is_negative() {
            return Err(EvaluationError::Undefined);
        }
        let distance = distance.to_u64().unwrap_or(u64::MAX).min(2 * MAX_INTEGER_BITS);
        Self::big(if leftwards { value << distance } else { value >> distance })
    }

    pub(super) fn bitwise(
        &self,
        other: &Self,
        operation: fn(BigInt, BigInt) -> BigInt,
    ) -> Evaluated {
        Self::big(operation(self.to_big()?, other.to_big()?))
    }

    pub(super) fn negate(&self) -> Evaluated {
        Small(0).subtract(self)
    }

    pub(super) fn to_float(&self) -> Self {
        self.to_fraction().map_or_else(|| self.clone(), Float)
    }

    pub(super) fn floor(&self) -> Evaluated {
        match self {
            Float(value) => {
                Self::big(value.floor(MAX_INTEGER_BITS).ok_or(EvaluationError::HugeInteger)?)
            }
            NonFinite(_) => Err(EvaluationError::Undefined),
            _ => Ok(self.clone()),
        }
    }

    pub(super) fn ceiling(&self) -> Evaluated {
        self.negate()?.floor()?.negate()
    }

    pub(super) fn truncate(&self) -> Evaluated {
        if self.sign() < 0 { self.ceiling() } else { self.floor() }
    }

    /// The nearest integer, or the even one of two.
    pub(super) fn round(&self) -> Evaluated {
        let below = self.floor()?;
        let is_above = match self.subtract(&below)?.compare(&0.5.into()) {
            Some(Ordering::Equal) => below.to_big()?.is_odd(),
            order => order == Some(Ordering::Greater),
        };
        below.add(&Small(is_above.into()))
    }

    /// This number, unless `other` is strictly further towards `end`.
    pub(in crate::ground) fn extreme(&self, other: &Self, end: Ordering) -> Self {
        if other.compare(self) == Some(end) { other } else { self }.clone()
    }

    pub(super) fn fraction(value: Fraction) -> Evaluated {
        in_range(value).map(Float)
    }

    /// The bits that it holds beyond machine words.
    #[inline]
    pub(super) fn bits(&self) -> u64 {
        match self {
            Big(value) => value.bits(),
            Float(value) => value.bits(),
            _ => 0,
        }
    }

    /// An operation on integers, if both are.
    #[inline]
    fn integers(
        &self,
        other: &Self,
        small: impl Fn(i64, i64) -> Option<i64>,
        big: impl Fn(BigInt, BigInt) -> BigInt,
    ) -> Option<Evaluated> {
        match (self, other) {
            (Small(a), Small(b)) if let Some(value) = small(*a, *b) => Some(Ok(Small(value))),
            (Small(_) | Big(_), Small(_) | Big(_)) => {
                Some(Self::big(big(self.to_big().ok()?, other.to_big().ok()?)))
            }
            _ => None,
        }
    }

    fn floats(
        &self,
        other: &Self,
        exact: impl Fn(&Fraction, &Fraction) -> Result<Fraction, EvaluationError>,
        non_finite: fn(f64, f64) -> f64,
    ) -> Evaluated {
        match (self.to_fraction(), other.to_fraction()) {
            (Some(a), Some(b)) => Self::fraction(exact(&a, &b)?),
            _ => Ok(non_finite(self.to_f64(), other.to_f64()).into()),
        }
    }

    fn big(value: BigInt) -> Evaluated {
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
            Float(_) | NonFinite(_) => Err(EvaluationError::WrongType { expected: "an integer" }),
        }
    }

    fn check_divisor(&self) -> Result<(), EvaluationError> {
        let is_zero = self.sign() == 0 && !matches!(self, NonFinite(_));
        if is_zero { Err(EvaluationError::DivisionByZero) } else { Ok(()) }
    }
}

fn whole_quotient(dividend: &Fraction, divisor: &Fraction) -> Result<Fraction, EvaluationError> {
    let quotient = (dividend / divisor).floor(QUOTIENT_BITS);
    quotient.map(|it| Fraction::from(&it)).ok_or(EvaluationError::OutOfRange)
}

fn in_range(value: Fraction) -> Result<Fraction, EvaluationError> {
    if value.is_in_range() { Ok(value) } else { Err(EvaluationError::OutOfRange) }
}

/// A whole power is a product, found by repeated squaring.
fn float_power(base: &Fraction, exponent: &Fraction) -> Result<Fraction, EvaluationError> {
    let count = exponent.floor(i64::BITS.into()).filter(|_| exponent.is_whole());
    let Some(count) = count else { return functions::power(base, exponent) };
    let (size, mut power) = (count.magnitude(), Fraction::ONE);
    for bit in (0..size.bits()).rev() {
        let square = &power * &power;
        power = in_range(if size.bit(bit) { &square * base } else { square })?;
    }
    Ok(if count.is_negative() { &Fraction::ONE / &power } else { power })
}
