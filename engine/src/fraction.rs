//! Exact arithmetic on numbers as people write them.
//!
//! A [`Fraction`] is `numerator / denominator * 10^exponent` in lowest terms, with every 2 and 5
//! of the denominator moved into the power of ten. So 0.25 is `25 / 1 * 10^-2` and one sixth is
//! `5 / 3 * 10^-1`. Each value has one form, decimals never need a greatest common divisor, and
//! `1e-400` is as cheap as `0.1`. Sums and products cancel as in Knuth, *The Art of Computer
//! Programming*, section 4.5.1.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{CheckedAdd, CheckedMul, One, Signed, ToPrimitive, Zero};

use crate::real::Real;

/// Past this size of numerator, over 600 digits, a result is rounded. Otherwise a loop that
/// squares a number would double its cost at each step.
const EXACT_BITS: u64 = 2048;
/// The same for the denominator, at over 150 digits, since cancelling costs much more than adding.
const DENOMINATOR_BITS: u64 = 512;
/// The significant digits of a rounded result, at least.
const ROUNDED_DIGITS: i64 = 40;
/// The most digits that rounding keeps, to tell a result from a short decimal beside it.
const MAX_DIGITS: i64 = 4000;
/// A number that is this many decimal places below another only decides how their sum rounds.
const FAR_BELOW: i64 = 2 * MAX_DIGITS + 100;
/// The largest power of ten, either way, that [`Fraction::is_in_range`] allows.
const MAX_EXPONENT: i64 = 1_000_000_000;

/// A rational number. Results are exact up to hundreds of digits, and never underflow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fraction(Size);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Size {
    Small(Parts<i64>),
    /// Only for values that do not fit the other.
    Big(Box<Parts<BigInt>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Parts<T> {
    numerator: T,
    denominator: T,
    exponent: i64,
}

impl Fraction {
    pub const ZERO: Self = Self::decimal(0, 0);
    pub const ONE: Self = Self::decimal(1, 0);

    /// `digits * 10^exponent`, where `digits` does not end in a zero.
    pub(crate) const fn decimal(digits: i64, exponent: i64) -> Self {
        Self(Size::Small(Parts { numerator: digits, denominator: 1, exponent }))
    }

    /// Reads the likes of `12`, `-.5` and `1.0e-400`.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = whole.bytes().chain(places.bytes());
        if digits.clone().next().is_none() || !digits.clone().all(|it| it.is_ascii_digit()) {
            return None;
        }
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - places.len() as i64;
        let append =
            |value: i64, digit| value.checked_mul(10)?.checked_add(i64::from(digit - b'0'));
        let size = if let Some(digits) = digits.clone().try_fold(0, append) {
            Self(Size::Small(Parts::decimal(digits, exponent).trimmed()))
        } else {
            // Reading is quadratic, and of the digits that rounding drops one may stand for all.
            let mut digits = digits.skip_while(|&it| it == b'0').map(|it| it - b'0');
            let mut kept: Vec<u8> = digits.by_ref().take(FAR_BELOW as usize).collect();
            let dropped = digits.clone().count() as i64;
            kept.push(digits.max().unwrap_or(0));
            let digits = BigInt::from_radix_be(num_bigint::Sign::Plus, &kept, 10)?;
            Self::from_parts(Parts::decimal(digits, exponent + dropped - 1))
        };
        Some(if mantissa.starts_with('-') { -&size } else { size }).filter(Self::is_in_range)
    }

    /// The shortest decimal that reads as this double, if it is finite.
    pub fn from_f64(value: f64) -> Option<Self> {
        // No two decimals of 15 digits share a double, so one that fits is the shortest.
        let billionths = (value * 1e9).round();
        if billionths.abs() < 1e15 && billionths / 1e9 == value {
            return Some(Self(Size::Small(Parts::decimal(billionths as i64, -9).trimmed())));
        }
        Self::parse(&format!("{value:e}"))
    }

    /// The nearest double, which is 0 or infinite for a value beyond their range.
    pub fn to_f64(&self) -> f64 {
        let decimal = match &self.0 {
            Size::Small(parts) if let Some(value) = parts.quotient() => return value,
            Size::Small(Parts { numerator, denominator: 1, exponent }) => {
                format!("{numerator}e{exponent}")
            }
            _ => {
                let Parts { numerator, exponent, .. } = self.big().significant();
                format!("{numerator}e{exponent}")
            }
        };
        decimal.parse().expect("digits and an exponent are a number")
    }

    pub fn to_real(&self) -> Real {
        let (digits, exponent) = self.scientific();
        let power = Real::from(10.0).pow(exponent.unsigned_abs());
        if exponent < 0 { Real::from(digits) / power } else { Real::from(digits) * power }
    }

    /// The value as `digits * 10^exponent`. The exponent is even, and 0 within a double's range.
    pub(crate) fn scientific(&self) -> (f64, i64) {
        let nearest = self.to_f64();
        if nearest.is_normal() || self.is_zero() {
            return (nearest, 0);
        }
        let exponent = self.big().magnitude() / 2 * 2;
        ((self * &Self::decimal(1, -exponent)).to_f64(), exponent)
    }

    pub fn is_zero(&self) -> bool {
        self.sign() == 0
    }

    /// -1, 0 or 1.
    pub(crate) fn sign(&self) -> i64 {
        match &self.0 {
            Size::Small(parts) => parts.numerator.signum(),
            Size::Big(parts) => 1 - 2 * i64::from(parts.numerator.is_negative()),
        }
    }

    /// Whether it may be an operand. A result may be further out, or so near 1 that rounding has
    /// lost its complement.
    pub(crate) fn is_in_range(&self) -> bool {
        match self.exponent() {
            exponent if exponent > -MAX_DIGITS => exponent <= MAX_EXPONENT,
            exponent if exponent < -MAX_EXPONENT => false,
            _ => self.bits() <= EXACT_BITS || (self - &Self::ONE).big().magnitude() > -MAX_DIGITS,
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        let is_decimal = match &self.0 {
            Size::Small(parts) => parts.denominator == 1,
            Size::Big(parts) => parts.denominator.is_one(),
        };
        is_decimal && self.exponent() >= 0
    }

    /// The greatest integer that is not above it, unless that has far more than `bits`.
    pub(crate) fn floor(&self, bits: u64) -> Option<BigInt> {
        let Parts { numerator, denominator, exponent } = self.big();
        let below = (-exponent).min(FAR_BELOW);
        (exponent <= bits as i64 / 3)
            .then(|| (numerator * power(exponent)).div_floor(&(denominator * power(below))))
    }

    /// The bits that it holds beside itself.
    pub(crate) fn bits(&self) -> u64 {
        match &self.0 {
            Size::Small(_) => 0,
            Size::Big(parts) => parts.numerator.bits() + parts.denominator.bits(),
        }
    }

    fn exponent(&self) -> i64 {
        match &self.0 {
            Size::Small(parts) => parts.exponent,
            Size::Big(parts) => parts.exponent,
        }
    }

    fn big(&self) -> Parts<BigInt> {
        match self.0 {
            Size::Small(Parts { numerator, denominator, exponent }) => {
                Parts { numerator: numerator.into(), denominator: denominator.into(), exponent }
            }
            Size::Big(ref parts) => (**parts).clone(),
        }
    }

    fn from_parts(parts: Parts<BigInt>) -> Self {
        let is_too_long =
            parts.numerator.bits() > EXACT_BITS || parts.denominator.bits() > DENOMINATOR_BITS;
        let parts = if is_too_long { parts.rounded() } else { parts }.trimmed();
        Self(match (parts.numerator.to_i64(), parts.denominator.to_i64()) {
            (Some(numerator), Some(denominator)) if numerator != i64::MIN => {
                Size::Small(Parts { numerator, denominator, exponent: parts.exponent })
            }
            _ => Size::Big(Box::new(parts)),
        })
    }

    /// One operation, in machine words if they suffice.
    #[inline]
    fn combine(&self, other: &Self, small: Operation<i64>, big: Operation<BigInt>) -> Self {
        if let (Size::Small(left), Size::Small(right)) = (&self.0, &other.0)
            && let Some(parts) = small(left, right).filter(|it| it.numerator != i64::MIN)
        {
            return Self(Size::Small(parts.trimmed()));
        }
        Self::from_parts(big(&self.big(), &other.big()).expect("big integers do not overflow"))
    }
}

/// Gives `None` on overflow. The numerator of the result may end in zeros.
type Operation<T> = fn(&Parts<T>, &Parts<T>) -> Option<Parts<T>>;

impl<T: Integer + Signed + CheckedAdd + CheckedMul + Clone + From<u8>> Parts<T> {
    fn decimal(numerator: T, exponent: i64) -> Self {
        Self { numerator, denominator: T::one(), exponent }
    }

    fn trimmed(mut self) -> Self {
        if self.numerator.is_zero() {
            return Self::decimal(T::zero(), 0);
        }
        while self.numerator.is_even() && self.numerator.is_multiple_of(&5.into()) {
            (self.numerator, self.exponent) = (self.numerator / 10.into(), self.exponent + 1);
        }
        self
    }

    fn sum(&self, other: &Self) -> Option<Self> {
        if self.numerator.is_zero() || other.numerator.is_zero() {
            return Some(if self.numerator.is_zero() { other } else { self }.clone());
        }
        let (high, low) =
            if self.exponent > other.exponent { (self, other) } else { (other, self) };
        let places = high.exponent - low.exponent;
        if places > FAR_BELOW {
            return high.sum(&Self::decimal(low.numerator.signum(), high.exponent - FAR_BELOW));
        }
        let power = num_traits::checked_pow(T::from(10), places as usize)?;
        let shifted = high.numerator.checked_mul(&power)?;
        if high.denominator.is_one() && low.denominator.is_one() {
            return Some(Self::decimal(shifted.checked_add(&low.numerator)?, low.exponent));
        }
        let (high_only, low_only) = cancel(&high.denominator, &low.denominator);
        let common = high.denominator.clone() / high_only.clone();
        let total =
            shifted.checked_mul(&low_only)?.checked_add(&low.numerator.checked_mul(&high_only)?)?;
        let (numerator, common) = cancel(&total, &common);
        let denominator = common.checked_mul(&high_only)?.checked_mul(&low_only)?;
        Some(Self { numerator, denominator, exponent: low.exponent })
    }

    fn product(&self, other: &Self) -> Option<Self> {
        let first = cancel(&self.numerator, &other.denominator);
        let second = cancel(&other.numerator, &self.denominator);
        Some(Self {
            numerator: first.0.checked_mul(&second.0)?,
            denominator: first.1.checked_mul(&second.1)?,
            exponent: self.exponent + other.exponent,
        })
    }

    fn ratio(&self, divisor: &Self) -> Option<Self> {
        let (left, mut right) = cancel(&self.numerator, &divisor.numerator.abs());
        let mut numerator = left * divisor.numerator.signum();
        let mut exponent = self.exponent - divisor.exponent;
        // A half is five tenths, and a fifth is two.
        for (factor, tenths) in [(2, 5), (5, 2)] {
            while right.is_multiple_of(&factor.into()) {
                (right, exponent) = (right / factor.into(), exponent - 1);
                numerator = numerator.checked_mul(&tenths.into())?;
            }
        }
        let (above, below) = cancel(&divisor.denominator, &self.denominator);
        let (numerator, denominator) = (numerator.checked_mul(&above)?, right.checked_mul(&below)?);
        Some(Self { numerator, denominator, exponent })
    }
}

/// Ten to this power, or 1 if that is negative.
fn power(places: i64) -> BigInt {
    BigInt::from(10).pow(places.max(0) as u32)
}

/// Both without their common factors. `positive` is above 0.
fn cancel<T: Integer + Clone>(any: &T, positive: &T) -> (T, T) {
    if positive.is_one() {
        return (any.clone(), T::one());
    }
    // Two of Euclid's steps even out the sizes, since `gcd` takes a step for each bit.
    let rest = any.mod_floor(positive);
    let common =
        if rest.is_zero() { positive.clone() } else { rest.gcd(&positive.mod_floor(&rest)) };
    (any.clone() / common.clone(), positive.clone() / common)
}

impl Parts<i64> {
    /// The value, if it is one division of integers that doubles hold exactly.
    fn quotient(&self) -> Option<f64> {
        let exact = |digits: i64, places: i64| {
            let power = 10i64.checked_pow(u32::try_from(places.max(0)).ok()?)?;
            let value = digits.checked_mul(power)?;
            (value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).then_some(value as f64)
        };
        Some(exact(self.numerator, self.exponent)? / exact(self.denominator, -self.exponent)?)
    }
}

impl Parts<BigInt> {
    /// The decimal logarithm of its size, give or take 2.
    fn magnitude(&self) -> i64 {
        let bits = self.numerator.bits() as f64 - self.denominator.bits() as f64;
        self.exponent + (bits * std::f64::consts::LOG10_2) as i64
    }

    /// Keeps [`ROUNDED_DIGITS`] of its distance from the nearest short decimal, so that a long run
    /// of nines or zeros costs no precision and `1 - (1 - x)` is still `x`.
    fn rounded(self) -> Self {
        const SHORT: i64 = 10i64.pow(18);
        let significant = self.clone().significant();
        let rest = significant.numerator.abs() % SHORT;
        let towards_short = match rest.to_i64() {
            Some(1) => -significant.numerator.signum(),
            Some(rest) if rest == SHORT - 1 => significant.numerator.signum(),
            _ => return self.at_place(significant.exponent - 18),
        };
        let negated = Self::decimal(-(significant.numerator + towards_short), significant.exponent);
        let last = significant.exponent - MAX_DIGITS - 4;
        let longest = self.at_place(last);
        let distance = longest.sum(&negated).expect("big integers do not overflow");
        longest.at_place(last.max(distance.magnitude() - ROUNDED_DIGITS - 2))
    }

    /// A decimal of about [`ROUNDED_DIGITS`].
    fn significant(self) -> Self {
        let place = self.magnitude() - ROUNDED_DIGITS - 2;
        self.at_place(place)
    }

    /// A multiple of `10^exponent`. If anything is lost its last digit is odd, so that it stays on
    /// its own side of every shorter decimal, such as 1.
    fn at_place(self, exponent: i64) -> Self {
        let dividend = self.numerator * power(self.exponent - exponent);
        let (digits, lost) =
            dividend.div_rem(&(self.denominator * power(exponent - self.exponent)));
        let sticky = if digits.is_even() { lost.signum() } else { BigInt::zero() };
        Self::decimal(digits + sticky, exponent)
    }
}

impl From<i64> for Fraction {
    fn from(value: i64) -> Self {
        match value {
            i64::MIN => Self::from(&BigInt::from(value)),
            _ => Self(Size::Small(Parts::decimal(value, 0).trimmed())),
        }
    }
}

impl From<&BigInt> for Fraction {
    fn from(value: &BigInt) -> Self {
        Self::from_parts(Parts::decimal(value.clone(), 0))
    }
}

impl Add for &Fraction {
    type Output = Fraction;

    fn add(self, other: Self) -> Fraction {
        self.combine(other, Parts::sum, Parts::sum)
    }
}

impl Neg for &Fraction {
    type Output = Fraction;

    fn neg(self) -> Fraction {
        let mut negated = self.clone();
        match &mut negated.0 {
            Size::Small(parts) => parts.numerator = -parts.numerator,
            Size::Big(parts) => parts.numerator = -&parts.numerator,
        }
        negated
    }
}

impl Sub for &Fraction {
    type Output = Fraction;

    fn sub(self, other: Self) -> Fraction {
        self + &-other
    }
}

impl Mul for &Fraction {
    type Output = Fraction;

    fn mul(self, other: Self) -> Fraction {
        self.combine(other, Parts::product, Parts::product)
    }
}

impl Div for &Fraction {
    type Output = Fraction;

    /// Panics if `other` is zero.
    fn div(self, other: Self) -> Fraction {
        self.combine(other, Parts::ratio, Parts::ratio)
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sign().cmp(&other.sign()).then_with(|| (self - other).sign().cmp(&0))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The digits of the nearest double, with an exponent as ProbLog writes it.
impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, shift) = self.scientific();
        let text = if shift == 0 { format!("{digits:?}") } else { format!("{digits:e}") };
        let Some((digits, exponent)) = text.split_once('e') else { return out.write_str(&text) };
        write!(out, "{digits}e{:+03}", exponent.parse::<i64>().map_err(|_| fmt::Error)? + shift)
    }
}

#[cfg(test)]
mod tests;
