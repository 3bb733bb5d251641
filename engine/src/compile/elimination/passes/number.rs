//! The numbers that tables hold, and how doubles are kept from underflowing.

use std::ops::{Add, Mul};

use crate::real::Real;

/// A commutative semiring. The passes are written once, for all of them.
pub(super) trait Scalar: Copy + PartialEq + Add<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;
    const ONE: Self;

    /// The position of one of `options`, not all zero, as a descent chooses it.
    fn choose(options: &[Self], rng: &mut fastrand::Rng) -> usize;

    /// Readies a table that is the sum of at most `products` products of entries of two others.
    fn settle(_table: &mut ScaledTable<Self>, _products: usize) -> Result<(), Underflow> {
        Ok(())
    }
}

/// A semiring whose sum is the sum of weights.
pub(super) trait Summable: Scalar + Into<Real> {}

impl Summable for f64 {}
impl Summable for Real {}

/// The entries of a table are too far apart for doubles.
#[derive(Debug)]
pub(super) struct Underflow;

/// The true entries are these times `scale`.
pub(super) struct ScaledTable<T> {
    pub(super) entries: Vec<T>,
    pub(super) scale: Real,
    /// For doubles: each entry but 0 is within this many powers of two of 1.
    pub(super) spread: u32,
}

impl<T> ScaledTable<T> {
    pub(super) fn plain(entries: Vec<T>) -> Self {
        Self { entries, scale: Real::ONE, spread: 0 }
    }
}

/// A double has full precision this many powers of two from 1.
pub(super) const WIDEST_SPREAD: u32 = 1000;
/// A table whose bound passes this is measured and rescaled. Two such can still be multiplied.
const SPREAD_TO_RESCALE: u32 = 400;

/// The power of two at or below a positive double.
pub(super) fn exponent(value: f64) -> i32 {
    (value.to_bits() >> 52) as i32 - 1023
}

impl Scalar for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn choose(options: &[Self], rng: &mut fastrand::Rng) -> usize {
        draw(options, rng.f64())
    }

    fn settle(table: &mut ScaledTable<Self>, products: usize) -> Result<(), Underflow> {
        table.spread += usize::BITS - products.leading_zeros();
        if table.spread > WIDEST_SPREAD {
            return Err(Underflow);
        }
        if table.spread > SPREAD_TO_RESCALE {
            let (mut least, mut most) = (f64::MAX, 0.0);
            for entry in table.entries.iter().copied().filter(|entry| *entry > 0.0) {
                least = if entry < least { entry } else { least };
                most = if entry > most { entry } else { most };
            }
            let [least, most] = if most > 0.0 { [least, most].map(exponent) } else { [0, 0] };
            let factor = libm::ldexp(1.0, -(least + most) / 2);
            table.entries.iter_mut().for_each(|entry| *entry *= factor);
            table.scale = table.scale / Real::from(factor);
            table.spread = (most - least) as u32 / 2 + 2;
        }
        Ok(())
    }
}

impl Scalar for Real {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn choose(options: &[Self], rng: &mut fastrand::Rng) -> usize {
        draw(options, rng.f64().into())
    }
}

/// The option in whose share of the total `fraction` falls.
fn draw<T: Scalar + PartialOrd>(options: &[T], fraction: T) -> usize {
    let goal = fraction * options.iter().fold(T::ZERO, |sum, option| sum + *option);
    let mut sum = T::ZERO;
    let passes_goal = |option: &T| {
        sum = sum + *option;
        sum > goal
    };
    let last = || options.iter().rposition(|option| *option != T::ZERO);
    options.iter().position(passes_goal).or_else(last).expect("some option has weight")
}

/// The logarithm of the weight of the heaviest world, which cannot underflow.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Heaviest(pub(super) f64);

impl Add for Heaviest {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self.0 > other.0 { self } else { other }
    }
}

impl Mul for Heaviest {
    type Output = Self;

    #[inline]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "these are logarithms")]
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Scalar for Heaviest {
    const ZERO: Self = Self(f64::NEG_INFINITY);
    const ONE: Self = Self(0.0);

    fn choose(options: &[Self], _: &mut fastrand::Rng) -> usize {
        let heaviest = options.iter().fold(Self::ZERO, |sum, option| sum + *option);
        options.iter().position(|option| *option == heaviest).expect("there is an option")
    }
}
