//! Monte Carlo sampling of a ground problem, rejecting the worlds that break the evidence.

use std::sync::Arc;

use super::interval::Sample;
use super::lanes::{self, LANES, Lanes};
use crate::budget::{Budget, Stop};
use crate::compile::Problem;
use crate::logic::OutcomeWeights;

/// With fewer worlds than this on either side, the mean is mostly noise.
const TRUSTED_WORLDS: u64 = 20;
/// With this many on each side, weighted sampling has little to add.
const AMPLE_WORLDS: u64 = 200;

pub(super) struct RejectionSampler {
    problem: Arc<Problem>,
    chances: Vec<f64>,
    rng: fastrand::Rng,
    lanes: Lanes,
    /// For each question, the worlds so far that met its evidence and in which it holds, and fails.
    tallies: Vec<[u64; 2]>,
    worlds: u64,
}

impl RejectionSampler {
    pub(super) fn new(problem: &Arc<Problem>, weights: &OutcomeWeights, seed: u64) -> Self {
        Self {
            problem: problem.clone(),
            chances: lanes::chances(&problem.logic, weights),
            rng: fastrand::Rng::with_seed(seed),
            lanes: Lanes::new(&problem.logic),
            tallies: vec![[0; 2]; problem.questions.len()],
            worlds: 0,
        }
    }

    /// Samples until there have been `worlds` in all or the budget ends.
    pub(super) fn run(&mut self, worlds: u64, budget: &Budget) -> Result<(), Stop> {
        while self.worlds < worlds {
            let logic = &self.problem.logic;
            logic.choices().for_each(|it| self.lanes.toss(logic, it, &self.chances, &mut self.rng));
            self.lanes.derive(logic, budget)?;
            self.tally();
            budget.spend(self.tallies.len())?;
        }
        Ok(())
    }

    /// The estimate for a question, where it can be trusted.
    pub(super) fn sample(&self, question: usize) -> Option<Sample> {
        let [holds, fails] = self.tallies[question];
        (holds.min(fails) >= TRUSTED_WORLDS).then(|| Sample::of_counts(holds, fails, 0))
    }

    pub(super) fn is_ample(&self, question: usize) -> bool {
        self.tallies[question].iter().all(|it| *it >= AMPLE_WORLDS)
    }

    fn tally(&mut self) {
        let mut agreeing = vec![u64::MAX];
        for (index, observed) in self.problem.evidence.iter().enumerate() {
            agreeing.push(agreeing[index] & self.lanes.holding(*observed));
        }
        for (question, [holding, failing]) in self.problem.questions.iter().zip(&mut self.tallies) {
            let (kept, holds) = (agreeing[question.given], self.lanes.holding(question.literal));
            *holding += u64::from((kept & holds).count_ones());
            *failing += u64::from((kept & !holds).count_ones());
        }
        self.worlds += LANES as u64;
    }
}
