//! The variables of a search, as choices of a compiled problem that weights set.

use super::search::Partial;
use crate::budget::Budget;
use crate::compile::{Compiled, CompiledForm, Event};
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;

/// A choice with an outcome for each way of a variable, and a last one for leaving it free.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) choice: Choice,
    first: u32,
    pub(super) ways: usize,
}

impl Variable {
    /// Adds a variable that is free.
    pub(super) fn push(ways: usize, logic: &mut Logic, weights: &mut OutcomeWeights) -> Self {
        let choice = logic.push_choice(ways + 1, true);
        weights.outcomes.extend(std::iter::repeat_n(Real::ZERO, ways).chain([Real::ONE]));
        weights.nones.push(Real::ZERO);
        Self::at(choice, logic)
    }

    /// The variable that `choice` is, also in a part that was cut from its logic.
    pub(super) fn at(choice: Choice, logic: &Logic) -> Self {
        let mut outcomes = logic.outcomes(choice);
        let first = outcomes.next().expect("a choice has an outcome").0;
        Self { choice, first, ways: outcomes.len() }
    }

    /// The outcome for one way, or for being free.
    pub(super) fn outcome(self, way: Option<usize>) -> Outcome {
        Outcome(self.first + way.unwrap_or(self.ways) as u32)
    }

    pub(super) fn is(self, way: Option<usize>) -> Literal {
        self.outcome(way).into()
    }

    /// Gives each way a weight, and being free none.
    pub(super) fn spread(self, weights: &mut OutcomeWeights, weight: impl Fn(usize) -> Real) {
        weights.outcomes[self.outcome(None).index()] = Real::ZERO;
        (0..self.ways).for_each(|it| weights.outcomes[self.outcome(Some(it)).index()] = weight(it));
    }

    pub(super) fn set(self, weights: &mut OutcomeWeights, way: Option<usize>) {
        self.spread(weights, |_| Real::ZERO);
        weights.outcomes[self.outcome(way).index()] = Real::ONE;
    }
}

pub(super) fn set_all(variables: &[Variable], fixed: &Partial, weights: &mut OutcomeWeights) {
    variables.iter().zip(fixed).for_each(|(variable, way)| variable.set(weights, *way));
}

/// The probability of the evidence of a problem, and what it would be with one variable changed.
#[derive(Clone)]
pub(super) struct Pass {
    pub(super) total: Real,
    likelihoods: OutcomeWeights,
}

impl Pass {
    /// It is never given up: whoever asks for many looks at the budget between them.
    pub(super) fn over(compiled: &Compiled, weights: &OutcomeWeights, budget: &Budget) -> Self {
        _ = budget.spend(compiled.bytes() / Compiled::BYTES_PER_STEP + weights.outcomes.len());
        let (total, likelihoods) =
            compiled.likelihoods(Event::Evidence, weights, &budget.checkpoint());
        Self { total, likelihoods }
    }

    pub(super) fn with(&self, variable: Variable, way: usize) -> Real {
        self.given(variable.outcome(Some(way)))
    }

    pub(super) fn given(&self, outcome: Outcome) -> Real {
        self.likelihoods.outcomes[outcome.index()]
    }
}
