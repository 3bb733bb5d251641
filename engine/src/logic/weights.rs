//! The numbers that go with a ground program.

use super::{Choice, Logic, Outcome};
use crate::real::Real;

/// A weight for each way that each choice of a [`Logic`] can come out.
///
/// As probabilities, the weights of one choice sum to 1, and any of them may be exactly 0 or 1.
/// The weight of no outcome is stored and never derived, since `1 - 0.999999999999` in floating
/// point is wrong from the fifth digit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OutcomeWeights {
    /// For each outcome.
    pub outcomes: Vec<Real>,
    /// For each choice, the weight of none of its outcomes. It is 0 if the choice is exhaustive.
    pub nones: Vec<Real>,
}

impl OutcomeWeights {
    /// The same weight everywhere.
    pub fn filled(logic: &Logic, weight: Real) -> Self {
        let none = |choice| if logic.is_exhaustive(choice) { Real::ZERO } else { weight };
        Self {
            outcomes: vec![weight; logic.outcome_count()],
            nones: logic.choices().map(none).collect(),
        }
    }

    /// From the probability of each outcome, where the rest may be found by subtracting.
    pub fn from_probabilities(logic: &Logic, probabilities: &[f64]) -> Self {
        let none = |choice| {
            let total: f64 = logic.outcomes(choice).map(|it| probabilities[it.index()]).sum();
            Real::from(if logic.is_exhaustive(choice) { 0.0 } else { (1.0 - total).max(0.0) })
        };
        Self {
            outcomes: probabilities.iter().map(|it| Real::from(*it)).collect(),
            nones: logic.choices().map(none).collect(),
        }
    }

    /// The weight of `choice` coming out as `outcome`, or as none.
    #[inline]
    pub fn of(&self, choice: Choice, outcome: Option<Outcome>) -> Real {
        outcome.map_or(self.nones[choice.index()], |it| self.outcomes[it.index()])
    }
}
