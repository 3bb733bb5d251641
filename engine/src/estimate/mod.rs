//! Bounds and estimates for when the exact answer is out of reach.

mod bounds;
mod ranking;
mod relaxation;
mod sampling;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::bounds::RelaxedBounds;
use self::sampling::RejectionSampler;
pub use self::sampling::Sample;
use crate::budget::Budget;
use crate::compile::{self, Problem};
use crate::explain::Derivations;
use crate::logic::OutcomeWeights;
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
}

/// The probability of a question given its evidence, as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marginal {
    Exact(Probability),
    /// The exact value is out of reach, at least so far.
    Estimate(Estimate),
    /// The evidence leaves no world, so there is no value.
    Contradicted,
}

impl Marginal {
    pub const UNKNOWN: Self = Self::Estimate(Estimate::UNKNOWN);

    pub fn exact(self) -> Option<Probability> {
        match self {
            Self::Exact(exact) => Some(exact),
            _ => None,
        }
    }

    pub fn is_impossible(self) -> bool {
        self.exact().is_some_and(Probability::is_impossible)
    }

    /// The answers that may hold, the likeliest first and otherwise in their order.
    pub fn ranked<T>(answers: impl Iterator<Item = (T, Self)>) -> Vec<(T, Self)> {
        let mut ranked: Vec<_> = answers.filter(|(_, it)| !it.is_impossible()).collect();
        // Single precision keeps the noise of counting from reordering equal answers.
        ranked.sort_by_cached_key(|(_, it)| (it.best_guess().surprisal() as f32).abs().to_bits());
        ranked
    }

    fn best_guess(self) -> Real {
        match self {
            Self::Exact(exact) => exact.holds,
            Self::Estimate(it) => it.sample.map_or(it.lower.holds, |sample| sample.mean.into()),
            Self::Contradicted => Real::ZERO,
        }
    }
}

/// Learns what it can about a problem that does not compile, and more on each call.
pub struct Estimator {
    problem: Arc<Problem>,
    weights: Arc<OutcomeWeights>,
    sampler: RejectionSampler,
    derivations: Option<Derivations>,
    progress: Vec<Refinement>,
    /// Where the last call ran out of steps, so that every question has its turn.
    next_question: usize,
}

enum Refinement {
    Exact(Probability),
    Bounded(RelaxedBounds),
}

/// More worlds than this would narrow an interval by less than people read.
const ENOUGH_WORLDS: u64 = 1 << 24;
/// Fewer steps than this on one question would be spent setting up.
const SHORTEST_TURN: u64 = 1 << 18;

impl Estimator {
    pub fn new(problem: Arc<Problem>, weights: Arc<OutcomeWeights>) -> Self {
        let unknown = |question| Refinement::Bounded(RelaxedBounds::new(question));
        Self {
            sampler: RejectionSampler::new(&problem, &weights),
            derivations: None,
            progress: problem.questions.iter().copied().map(unknown).collect(),
            next_question: 0,
            problem,
            weights,
        }
    }

    /// Spends the budget on sampling and on tightening bounds.
    pub fn refine(&mut self, budget: &Budget) {
        // Running out of steps is how sampling usually ends, and its tallies stay valid.
        let _ = self.sampler.run(ENOUGH_WORLDS, &budget.share(4));
        if self.derivations.is_none() {
            let logic = &self.problem.logic;
            self.derivations = ranking::likeliest_derivations(logic, &self.weights, budget).ok();
        }
        let mut open =
            self.progress.iter().filter(|it| matches!(it, Refinement::Bounded(_))).count();
        while open > 0 && budget.check().is_ok() {
            let index = self.next_question;
            self.next_question = (index + 1) % self.progress.len();
            if let Refinement::Bounded(_) = self.progress[index] {
                let steps = budget.share(open).steps_left().max(SHORTEST_TURN);
                self.refine_question(index, &budget.turn(steps));
                open -= 1;
            }
        }
    }

    fn refine_question(&mut self, index: usize, budget: &Budget) {
        let Problem { logic, questions, evidence } = &*self.problem;
        // An easy question may be here only because it shares atoms with a hard one.
        if questions.len() > 1
            && let Ok(Some(answer)) =
                compile::answer(logic, &self.weights, questions[index], evidence, &budget.share(2))
        {
            self.progress[index] = Refinement::Exact(answer);
        }
        if let (Refinement::Bounded(bounds), Some(derivations)) =
            (&mut self.progress[index], &self.derivations)
        {
            bounds.tighten(&self.problem, &self.weights, derivations, budget);
            if let Some(answer) = bounds.exact() {
                self.progress[index] = Refinement::Exact(answer);
            }
        }
    }

    /// What is known so far of each question.
    pub fn marginals(&self) -> Vec<Marginal> {
        let known = |(index, progress): (usize, &Refinement)| match progress {
            Refinement::Exact(answer) => Marginal::Exact(*answer),
            Refinement::Bounded(bounds) => {
                let (lower, upper) = bounds.interval();
                let within = |value: f64| value.max(lower.to_f64()).min(upper.to_f64());
                let sample = self.sampler.sample(index).map(|it| Sample {
                    mean: within(it.mean),
                    low: within(it.low),
                    high: within(it.high),
                    ..it
                });
                Marginal::Estimate(Estimate { lower, upper, sample })
            }
        };
        self.progress.iter().enumerate().map(known).collect()
    }
}
