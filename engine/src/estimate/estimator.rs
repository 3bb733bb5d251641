//! Answers for a ground problem that does not compile: `bounds`, and estimates by `sampling`, or by
//! `weighted` sampling where that meets too few worlds.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::bounds::RelaxedBounds;
use super::interval::Sample;
use super::marginal::{Estimate, Marginal};
use super::ranking;
use super::sampling::RejectionSampler;
use super::weighted::WeightedSampler;
use crate::budget::{Budget, Stop};
use crate::compile::{self, Problem};
use crate::explain::Derivations;
use crate::logic::{Literal, OutcomeWeights};
use crate::real::Probability;

/// Learns what it can about a problem that does not compile, and more on each call.
pub struct Estimator {
    problem: Arc<Problem>,
    weights: Arc<OutcomeWeights>,
    sampler: RejectionSampler,
    /// By how many observations their questions are given.
    weighted: BTreeMap<usize, WeightedSampler>,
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
/// Estimates use the same worlds every time, so that they do not change for no reason.
const SEED: u64 = 0x70_726f_626c_656e;
/// Fewer steps than this on one question would be spent setting up.
const SHORTEST_TURN: u64 = 1 << 18;

impl Estimator {
    pub fn new(problem: Arc<Problem>, weights: Arc<OutcomeWeights>) -> Self {
        let unknown = |question| Refinement::Bounded(RelaxedBounds::new(question));
        Self {
            sampler: RejectionSampler::new(&problem, &weights, SEED),
            weighted: BTreeMap::new(),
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
        let _ = self
            .sampler
            .run(ENOUGH_WORLDS, &budget.share(if self.weighted.is_empty() { 4 } else { 16 }));
        self.weigh(budget);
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

    /// Gives most of the budget to the questions that rejection serves badly, if there are any.
    fn weigh(&mut self, budget: &Budget) {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for (index, question) in self.problem.questions.iter().enumerate() {
            if matches!(self.progress[index], Refinement::Bounded(_))
                && !self.sampler.is_ample(index)
            {
                wanted.entry(question.given).or_default().push(question.literal);
            }
        }
        let budget = budget.at_most(budget.time_left() / 3 * 2).turn(budget.steps_left() / 3 * 2);
        for (left, (&given, literals)) in (1..=wanted.len()).rev().zip(&wanted) {
            let _ = self.weigh_given(given, literals, &budget.share(left));
        }
    }

    fn weigh_given(
        &mut self,
        given: usize,
        literals: &[Literal],
        budget: &Budget,
    ) -> Result<(), Stop> {
        let sampler = match self.weighted.entry(given) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(WeightedSampler::new(
                &self.problem,
                &self.weights,
                (given, SEED),
                budget,
            )?),
        };
        sampler.run(literals, budget)
    }

    fn sample(&self, index: usize) -> Option<Sample> {
        let question = self.problem.questions[index];
        let weighted = self.weighted.get(&question.given).filter(|_| !self.sampler.is_ample(index));
        weighted.and_then(|it| it.sample(question.literal)).or_else(|| self.sampler.sample(index))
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
                Estimate::new(lower, upper, self.sample(index)).into()
            }
        };
        self.progress.iter().enumerate().map(known).collect()
    }
}
