//! Numbers with a double's precision and no underflow.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub};

/// `mantissa * 2^(256 * scale)`: the weight of thousands of observations fits in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    /// Zero, or of a size from `LOW` up to `HIGH`, so that each value has one form.
    mantissa: f64,
    scale: i64,
}

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const STEP: f64 = power_of_two(256);
const HIGH: f64 = power_of_two(128);
const LOW: f64 = power_of_two(-128);
/// Below every other scale, so that sums and comparisons need no case for zero.
const ZERO_SCALE: i64 = i64::MIN / 4;

impl Real {
    pub const ZERO: Self = Self { mantissa: 0.0, scale: ZERO_SCALE };
    pub const ONE: Self = Self { mantissa: 1.0, scale: 0 };

    #[inline]
    fn new(mantissa: f64, scale: i64) -> Self {
        if (LOW..HIGH).contains(&mantissa.abs()) {
            Self { mantissa, scale }
        } else {
            Self::rescaled(mantissa, scale)
        }
    }

    fn rescaled(mut mantissa: f64, mut scale: i64) -> Self {
        if mantissa == 0.0 {
            return Self::ZERO;
        }
        assert!(mantissa.is_finite(), "a weight is {mantissa}");
        while mantissa.abs() < LOW {
            (mantissa, scale) = (mantissa * STEP, scale - 1);
        }
        while mantissa.abs() >= HIGH {
            (mantissa, scale) = (mantissa / STEP, scale + 1);
        }
        Self { mantissa, scale }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    /// The nearest double, which is 0 for a value that is too small.
    pub fn to_f64(self) -> f64 {
        let step = if self.scale < 0 { 1.0 / STEP } else { STEP };
        (0..self.scale.abs().min(5)).fold(self.mantissa, |value, _| value * step)
    }

    /// The decimal logarithm of the size; minus infinity for zero.
    pub fn log10(self) -> f64 {
        self.mantissa.abs().log10() + self.scale as f64 * STEP.log10()
    }

    /// Minus the natural logarithm, as the cost of a probability: 0 for 1, and infinite for 0.
    pub fn surprisal(self) -> f64 {
        (-self.log10() * std::f64::consts::LN_10).max(0.0)
    }

    /// The value as `digits * 10^exponent`, with the size of `digits` from 1 up to 10.
    pub fn scientific(self) -> (f64, i64) {
        if self.is_zero() {
            return (0.0, 0);
        }
        let exponent = self.log10().floor() as i64;
        let power = Self::from(10.0).pow(exponent.unsigned_abs());
        let digits = if exponent < 0 { self * power } else { self / power }.to_f64();
        match digits.abs() {
            ..1.0 => (digits * 10.0, exponent - 1),
            10.0.. => (digits / 10.0, exponent + 1),
            _ => (digits, exponent),
        }
    }

    pub(crate) fn pow(self, exponent: u64) -> Self {
        if exponent == 0 {
            return Self::ONE;
        }
        let root = self.pow(exponent / 2);
        if exponent.is_multiple_of(2) { root * root } else { root * root * self }
    }
}

impl From<f64> for Real {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl Add for Real {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (large, small) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match large.scale - small.scale {
            0 => Self::new(large.mantissa + small.mantissa, large.scale),
            1 => Self::new(large.mantissa + small.mantissa / STEP, large.scale),
            _ => large,
        }
    }
}

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.mantissa, self.scale)
    }
}

impl Sub for Real {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Real {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.scale + other.scale)
    }
}

impl Div for Real {
    type Output = Self;

    /// Panics if `other` is zero.
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.scale - other.scale)
    }
}

impl AddAssign for Real {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl MulAssign for Real {
    #[inline]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl Sum for Real {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Real {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}

impl Eq for Real {}

impl Hash for Real {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mantissa.to_bits(), self.scale).hash(state);
    }
}

impl Ord for Real {
    fn cmp(&self, other: &Self) -> Ordering {
        (*self - *other).mantissa.total_cmp(&0.0)
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A probability with its complement, each counted on its own so that neither loses digits.
///
/// A side is zero only if no world is on it, since [`Real`] does not underflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probability {
    pub holds: Real,
    pub fails: Real,
}

impl Probability {
    pub const CERTAIN: Self = Self { holds: Real::ONE, fails: Real::ZERO };
    pub const IMPOSSIBLE: Self = Self { holds: Real::ZERO, fails: Real::ONE };

    /// The shares of two weights, or `None` if there is no world on either side.
    pub fn from_odds(holds: Real, fails: Real) -> Option<Self> {
        let total = holds + fails;
        (!total.is_zero()).then(|| Self { holds: holds / total, fails: fails / total })
    }

    /// That both of two independent things hold.
    pub fn and(self, other: Self) -> Self {
        Self { holds: self.holds * other.holds, fails: self.fails + self.holds * other.fails }
    }

    pub fn is_certain(self) -> bool {
        self.fails.is_zero()
    }

    pub fn is_impossible(self) -> bool {
        self.holds.is_zero()
    }

    pub fn to_f64(self) -> f64 {
        self.holds.to_f64()
    }
}

impl From<f64> for Probability {
    fn from(value: f64) -> Self {
        Self { holds: value.into(), fails: (1.0 - value).into() }
    }
}

impl std::ops::Not for Probability {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_product_keeps_its_digits() {
        let product: Real = std::iter::repeat_n(Real::from(0.01), 2000).product();
        let (digits, exponent) = (product * Real::from(3.5)).scientific();
        assert!((digits - 3.5).abs() < 1e-11, "{digits}");
        assert_eq!(exponent, -4000);
        assert_eq!(product.to_f64(), 0.0);
        assert!(Real::ZERO < product && product < Real::from(f64::MIN_POSITIVE));
    }

    #[test]
    fn agrees_with_doubles_in_their_range() {
        let values = [0.0, 1e-150, 3e-40, -2e-39, 0.25, -1.0, 7e38, 1e150];
        for (a, b) in values.iter().flat_map(|a| values.map(|b| (*a, b))) {
            let (x, y) = (Real::from(a), Real::from(b));
            assert_eq!((x + y).to_f64(), a + b);
            assert_eq!((x * y).to_f64(), a * b);
            assert_eq!(x.partial_cmp(&y), a.partial_cmp(&b));
        }
    }
}
