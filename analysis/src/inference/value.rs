//! What can be said of an answer, and why it may not be shown.

use problens_engine::estimate::Estimate;
use problens_engine::ground::{Fault, Grounding};
use problens_engine::real::{Probability, Real};

use crate::number;

/// An answer, as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Exact(Probability),
    /// The exact answer is out of reach, at least so far.
    Estimate(Estimate),
    /// Nothing is known yet.
    Pending,
    /// The evidence leaves no world, so there is no answer.
    Contradicted,
}

impl Value {
    pub fn is_impossible(self) -> bool {
        matches!(self, Self::Exact(exact) if exact.is_impossible())
    }

    /// Only an exact value is a bare number.
    pub fn display(self, digits: usize) -> String {
        match self {
            Self::Exact(exact) => number::probability(exact, digits),
            Self::Estimate(estimate) => number::estimate(&estimate),
            Self::Pending => "computing…".to_owned(),
            Self::Contradicted => "no answer".to_owned(),
        }
    }

    /// The answers that may hold, the likeliest first and otherwise in their order.
    pub fn ranked<T>(answers: impl Iterator<Item = (T, Self)>) -> Vec<(T, Self)> {
        let mut ranked: Vec<_> = answers.filter(|(_, value)| !value.is_impossible()).collect();
        // Single precision keeps the noise of counting from reordering equal answers.
        let coarse = |value: Real| (value.log10() as f32).min(0.0).abs().to_bits();
        ranked.sort_by_cached_key(|(_, value)| coarse(value.best_guess()));
        ranked
    }

    fn best_guess(self) -> Real {
        match self {
            Self::Exact(exact) => exact.holds,
            Self::Estimate(it) => it.sample.map_or(it.lower.holds, |sample| sample.mean.into()),
            Self::Pending | Self::Contradicted => Real::ZERO,
        }
    }
}

/// Why the answers to a goal cannot be shown as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// They hold for the program without a statement that is broken.
    LeftOut,
    /// Grounding was given up, so there are none.
    TooCostly,
    /// The evidence leaves no world, so there are none.
    Contradicted,
    /// The program has an error on the way, so there are none.
    Failed,
}

impl Doubt {
    /// A clause that says why.
    pub fn reason(self) -> &'static str {
        match self {
            Self::LeftOut => "a statement with an error is left out, and could change the answer",
            Self::TooCostly => "grounding ran past a limit",
            Self::Contradicted => "the observations contradict each other",
            Self::Failed => "the program has an error on the way to it",
        }
    }

    /// The worst doubt that some of a grounding's faults raise.
    pub fn of(grounding: &Grounding, faults: &[usize]) -> Option<Self> {
        let doubt = |fault: &Fault| match fault {
            _ if fault.is_broken() => Self::LeftOut,
            _ if fault.is_limit() => Self::TooCostly,
            _ => Self::Failed,
        };
        faults.iter().map(|index| doubt(&grounding.faults[*index])).max()
    }
}
