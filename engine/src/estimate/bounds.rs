//! Guaranteed bounds on one answer, from ever larger relaxations.

use super::ranking::{self, Ranking};
use super::relaxation;
use crate::budget::{Budget, Stop};
use crate::compile::{Problem, Question};
use crate::explain::Derivations;
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// An answer is `a / (a + b)`, where `a` weighs the worlds in which the evidence and the
/// question hold, and `b` those in which only the evidence does. Each is bounded on its own.
pub(super) struct RelaxedBounds {
    question: Question,
    /// For `a` holding and failing, then likewise for `b`, which with no evidence is `1 - a`.
    bounds: Vec<LowerBound>,
}

impl RelaxedBounds {
    pub(super) fn new(question: Question) -> Self {
        let count = if question.given == 0 { 2 } else { 4 };
        Self { question, bounds: std::iter::repeat_with(LowerBound::default).take(count).collect() }
    }

    pub(super) fn tighten(
        &mut self,
        problem: &Problem,
        weights: &OutcomeWeights,
        derivations: &Derivations,
        budget: &Budget,
    ) {
        let count = self.bounds.len();
        for (index, bound) in self.bounds.iter_mut().enumerate() {
            let mut target = vec![self.question.literal.negated_if(index >= 2)];
            target.extend(&problem.evidence[..self.question.given]);
            let share = budget.share(count - index);
            // A bound that stops keeps the last value that it reached.
            let _ = bound.raise(
                &problem.logic,
                weights,
                derivations,
                (&target, index % 2 == 0),
                &share,
            );
        }
    }

    /// The answer itself, once a relaxation has kept every choice.
    pub(super) fn exact(&self) -> Option<Probability> {
        let exact = |bounds: &[LowerBound]| {
            let holds = bounds[0].is_exact.then_some(bounds[0].value);
            holds.or(bounds[1].is_exact.then_some(!bounds[1].value))
        };
        match self.bounds.split_at(2) {
            (a, []) => exact(a),
            (a, b) => Probability::from_odds(exact(a)?.holds, exact(b)?.holds),
        }
    }

    /// The lower and the upper bound.
    pub(super) fn interval(&self) -> (Probability, Probability) {
        match &self.bounds[..] {
            [a, not_a, b, not_b] => (
                Probability::from_odds(a.value.holds, not_b.value.fails)
                    .unwrap_or(Probability::IMPOSSIBLE),
                Probability::from_odds(not_a.value.fails, b.value.holds)
                    .unwrap_or(Probability::CERTAIN),
            ),
            bounds => (bounds[0].value, !bounds[1].value),
        }
    }
}

/// A lower bound on the probability that a conjunction holds, or that it fails.
struct LowerBound {
    value: Probability,
    is_exact: bool,
    ranking: Option<Ranking>,
    /// How many choices gave `value`, and how many more to try next.
    kept: usize,
    stride: usize,
}

impl Default for LowerBound {
    fn default() -> Self {
        Self { value: Probability::IMPOSSIBLE, is_exact: false, ranking: None, kept: 0, stride: 2 }
    }
}

impl LowerBound {
    fn raise(
        &mut self,
        logic: &Logic,
        weights: &OutcomeWeights,
        derivations: &Derivations,
        target: (&[Literal], bool),
        budget: &Budget,
    ) -> Result<(), Stop> {
        let ranking = match &self.ranking {
            Some(ranking) => ranking,
            None => {
                let ranking = ranking::rank(logic, derivations, target, budget)?;
                self.stride = self.stride.max(ranking.in_proof);
                self.ranking.insert(ranking)
            }
        };
        while !self.is_exact {
            budget.check()?;
            let kept = ranking.choices.len().min(self.kept + self.stride);
            let choices = &ranking.choices[..kept];
            let found = relaxation::guaranteed(logic, weights, target, choices, budget);
            self.stride = if found.is_ok() { kept / 2 + 2 } else { self.stride.div_ceil(2) };
            self.value = found?;
            self.kept = kept;
            self.is_exact = kept == ranking.choices.len();
        }
        Ok(())
    }
}
