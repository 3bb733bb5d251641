//! Bounds and estimates for when the exact answer is out of reach.

mod bounds;
mod ranking;
mod relaxation;
mod sampling;
#[cfg(test)]
mod tests;

use std::time::Duration;

use self::bounds::Bounds;
pub use self::sampling::Sample;
use self::sampling::Sampler;
use crate::budget::Budget;
use crate::compile::{self, Problem};
use crate::explain::Derivations;
use crate::real::Probability;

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

/// The best that is known of one answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Knowledge {
    Exact(Probability),
    Estimate(Estimate),
}

/// Learns what it can about a problem that does not compile, and more on each call.
pub struct Estimator<'a> {
    problem: &'a Problem,
    probabilities: &'a [f64],
    sampler: Sampler<'a>,
    derivations: Option<Derivations>,
    progress: Vec<Progress>,
    /// Where the last call ran out of time, so that every question has its turn.
    next_question: usize,
}

enum Progress {
    Exact(Probability),
    Bounded(Bounds),
}

/// More worlds than this would narrow an interval by less than people read.
const ENOUGH_WORLDS: u64 = 1 << 24;
/// Less time than this on one question would be spent setting up.
const SHORTEST_TURN: Duration = Duration::from_millis(8);

impl<'a> Estimator<'a> {
    /// `probabilities` are those of the problem's outcomes.
    pub fn new(problem: &'a Problem, probabilities: &'a [f64]) -> Self {
        let unknown = |question| Progress::Bounded(Bounds::new(question));
        Self {
            problem,
            probabilities,
            sampler: Sampler::new(problem, probabilities),
            derivations: None,
            progress: problem.questions.iter().copied().map(unknown).collect(),
            next_question: 0,
        }
    }

    /// Spends the budget on sampling and on tightening bounds.
    pub fn refine(&mut self, budget: &Budget) {
        // Running out of time is how sampling usually ends, and its tallies stay valid.
        let _ = self.sampler.run(ENOUGH_WORLDS, &budget.share(4));
        if self.derivations.is_none() {
            let logic = &self.problem.logic;
            self.derivations =
                ranking::likeliest_derivations(logic, self.probabilities, budget).ok();
        }
        let mut open = self.progress.iter().filter(|it| matches!(it, Progress::Bounded(_))).count();
        while open > 0 && budget.check().is_ok() {
            let index = self.next_question;
            self.next_question = (index + 1) % self.progress.len();
            if let Progress::Bounded(_) = self.progress[index] {
                let turn = budget.share(open).time_left().max(SHORTEST_TURN);
                self.refine_question(index, &budget.at_most(turn));
                open -= 1;
            }
        }
    }

    fn refine_question(&mut self, index: usize, budget: &Budget) {
        let Problem { logic, questions, evidence } = self.problem;
        // An easy question may be here only because it shares atoms with a hard one.
        if questions.len() > 1
            && let Ok(Some(answer)) = compile::answer(
                logic,
                self.probabilities,
                questions[index],
                evidence,
                &budget.share(2),
            )
        {
            self.progress[index] = Progress::Exact(answer);
        }
        if let (Progress::Bounded(bounds), Some(derivations)) =
            (&mut self.progress[index], &self.derivations)
        {
            bounds.tighten(self.problem, self.probabilities, derivations, budget);
            if let Some(answer) = bounds.exact() {
                self.progress[index] = Progress::Exact(answer);
            }
        }
    }

    /// What is known so far of each question.
    pub fn knowledge(&self) -> Vec<Knowledge> {
        let known = |(index, progress): (usize, &Progress)| match progress {
            Progress::Exact(answer) => Knowledge::Exact(*answer),
            Progress::Bounded(bounds) => {
                let (lower, upper) = bounds.interval();
                let within = |value: f64| value.max(lower.to_f64()).min(upper.to_f64());
                let sample = self.sampler.sample(index).map(|it| Sample {
                    mean: within(it.mean),
                    low: within(it.low),
                    high: within(it.high),
                    ..it
                });
                Knowledge::Estimate(Estimate { lower, upper, sample })
            }
        };
        self.progress.iter().enumerate().map(known).collect()
    }
}
