//! A probability as far as it is known.

use super::interval::Sample;
use crate::real::{Probability, Real};

/// What is known of one answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The answer is guaranteed to be at least this.
    pub lower: Probability,
    /// The answer is guaranteed to be at most this.
    pub upper: Probability,
    pub sample: Option<Sample>,
}

impl Estimate {
    /// Anything from 0 to 1.
    pub const UNKNOWN: Self =
        Self { lower: Probability::IMPOSSIBLE, upper: Probability::CERTAIN, sample: None };

    /// Keeps of the sample what it adds to the bounds.
    pub(super) fn new(lower: Probability, upper: Probability, sample: Option<Sample>) -> Self {
        Self { lower, upper, sample: sample.and_then(|it| it.within(lower, upper)) }
    }
}

impl From<Estimate> for Marginal {
    fn from(estimate: Estimate) -> Self {
        Self::Estimate(Box::new(estimate))
    }
}

/// The probability of a question given its evidence, as far as it is known.
#[derive(Clone, Debug, PartialEq)]
pub enum Marginal {
    Exact(Probability),
    /// The exact value is out of reach, at least so far. It is boxed because it takes five times
    /// the room of an exact value, and there can be millions of those.
    Estimate(Box<Estimate>),
    /// The evidence leaves no world, so there is no value.
    Contradicted,
}

impl Marginal {
    /// Anything from 0 to 1.
    pub fn unknown() -> Self {
        Estimate::UNKNOWN.into()
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Estimate(it) if **it == Estimate::UNKNOWN)
    }

    pub fn exact(&self) -> Option<Probability> {
        match self {
            Self::Exact(exact) => Some(*exact),
            _ => None,
        }
    }

    pub fn is_impossible(&self) -> bool {
        self.exact().is_some_and(Probability::is_impossible)
    }

    /// The answers that may hold, the likeliest first and otherwise in their order.
    pub fn ranked<T>(answers: impl Iterator<Item = (T, Self)>) -> Vec<(T, Self)> {
        let mut ranked: Vec<_> = answers.filter(|(_, it)| !it.is_impossible()).collect();
        // Single precision keeps the noise of counting from reordering equal answers.
        ranked.sort_by_cached_key(|(_, it)| (it.best_guess().surprisal() as f32).abs().to_bits());
        ranked
    }

    pub(super) fn best_guess(&self) -> Real {
        match self {
            Self::Exact(exact) => exact.holds,
            Self::Estimate(it) => it.sample.map_or(it.lower.holds, |sample| sample.mean.holds),
            Self::Contradicted => Real::ZERO,
        }
    }
}
