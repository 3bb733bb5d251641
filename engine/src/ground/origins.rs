//! The heads that a logic's outcomes come from, and their probabilities.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::terms::TermId;
use crate::logic::{Choice, Logic, OutcomeWeights};
use crate::program::{Site, Total, Weights};
use crate::real::Real;

/// The head that an outcome makes true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub head: Site,
    pub atom: TermId,
    /// Whether the head inhibits its atom.
    pub negated: bool,
    pub weight: Chance,
    /// The values of the clause's variables; see `Grounding::choice_bindings`.
    pub(super) bindings: TermId,
}

/// The probability of an outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chance {
    /// Written at this index of the [`Weights`] of the head's block.
    Slot(u32),
    Computed(Real),
    /// This instance of a tunable weight, which is being learned. Until then it counts as 0.
    Tunable(TermId),
    /// A strategy sets it. Until then each of the choice's `ways` counts the same.
    Decision {
        ways: u32,
    },
}

impl Origin {
    /// The weight of its head, before a rounded row is scaled to 1.
    pub fn probability(&self, weights: &Weights) -> f64 {
        match self.weight {
            Chance::Slot(slot) => weights.get(self.head.block, slot),
            Chance::Computed(value) => value.to_f64(),
            Chance::Tunable(_) => 0.0,
            Chance::Decision { ways } => 1.0 / f64::from(ways),
        }
    }
}

/// Where the outcomes of a [`Logic`] come from.
#[derive(Default)]
pub(super) struct Origins {
    pub(super) outcomes: Vec<Origin>,
    /// The chance of no outcome, for each choice that has one and whose weights are computed.
    pub(super) computed_nones: FxHashMap<Choice, Real>,
}

impl Origins {
    pub(super) fn weigh(&self, logic: &Logic, written: &Weights) -> OutcomeWeights {
        let weight = |origin: &Origin| match origin.weight {
            Chance::Computed(value) => value,
            _ => origin.probability(written).into(),
        };
        let mut outcomes: Vec<Real> = self.outcomes.iter().map(weight).collect();
        let mut rest = &mut outcomes[..];
        let none = |choice| {
            let row = rest.split_off_mut(..logic.outcomes(choice).len()).unwrap_or_default();
            let total = match self.computed_nones.get(&choice) {
                Some(&none) => Total::Partial(none),
                None if logic.is_exhaustive(choice) => Total::Exhaustive,
                None => Total::of_slots(&row.iter().map(|it| it.to_f64()).collect::<WeightRow>()),
            };
            if let Total::Partial(none) = total {
                return none;
            }
            scale_to_one(row);
            Real::ZERO
        };
        let nones = logic.choices().map(none).collect();
        OutcomeWeights { outcomes, nones }
    }
}

type WeightRow = SmallVec<[f64; 8]>;

fn scale_to_one(row: &mut [Real]) {
    let sum: Real = row.iter().copied().sum();
    // A sum that misses 1 only by binary rounding would spoil the last digit of each weight.
    if (sum.to_f64() - 1.0).abs() > f64::EPSILON * row.len() as f64 && !sum.is_zero() {
        row.iter_mut().for_each(|weight| *weight = *weight / sum);
    }
}
