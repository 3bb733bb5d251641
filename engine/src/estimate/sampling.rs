//! Monte Carlo sampling of 64 worlds to a word, rejecting those that break the evidence.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::budget::{Budget, Stop};
use crate::compile::Problem;
use crate::explain::Readers;
use crate::logic::{Atom, Components, Literal, Logic, OutcomeWeights, Subject};
use crate::real::Probability;

/// A sampled probability with its 95% (Wilson) interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
    /// How many sampled worlds agreed with the evidence.
    pub worlds: u64,
}

/// With fewer worlds than this on either side, the mean is mostly noise.
const TRUSTED_WORLDS: u64 = 20;
const SEED: u64 = 0x70_726f_626c_656e;

/// For one question, the worlds so far that agreed with its evidence.
#[derive(Clone, Copy, Default)]
struct Tally {
    holds: u64,
    fails: u64,
}

pub(super) struct RejectionSampler {
    problem: Arc<Problem>,
    /// For each outcome, its chance given that no earlier one of its choice is taken.
    chances: Vec<f64>,
    rng: fastrand::Rng,
    components: Components,
    readers: Readers,
    outcomes: Vec<u64>,
    atoms: Vec<u64>,
    tallies: Vec<Tally>,
    worlds: u64,
}

impl RejectionSampler {
    pub(super) fn new(problem: &Arc<Problem>, weights: &OutcomeWeights) -> Self {
        let logic = &problem.logic;
        let mut chances = vec![0.0; logic.outcome_count()];
        for choice in logic.choices() {
            let mut after = weights.of(choice, None);
            for outcome in logic.outcomes(choice).rev() {
                let own = weights.of(choice, Some(outcome));
                chances[outcome.index()] =
                    Probability::from_odds(own, after).map_or(0.0, Probability::to_f64);
                after += own;
            }
        }
        Self {
            problem: problem.clone(),
            chances,
            rng: fastrand::Rng::with_seed(SEED),
            components: logic.components(),
            readers: Readers::of(logic),
            outcomes: vec![0; logic.outcome_count()],
            atoms: vec![0; logic.atom_count()],
            tallies: vec![Tally::default(); problem.questions.len()],
            worlds: 0,
        }
    }

    /// Samples until there have been `worlds` in all or the budget ends.
    pub(super) fn run(&mut self, worlds: u64, budget: &Budget) -> Result<(), Stop> {
        while self.worlds < worlds {
            self.toss();
            self.derive(budget)?;
            self.tally();
            budget.spend(self.outcomes.len() + self.tallies.len() + 1)?;
        }
        Ok(())
    }

    /// The estimate for a question, where it can be trusted.
    pub(super) fn sample(&self, question: usize) -> Option<Sample> {
        let Tally { holds, fails } = self.tallies[question];
        if holds.min(fails) < TRUSTED_WORLDS {
            return None;
        }
        const Z: f64 = 1.959964;
        let worlds = holds + fails;
        let n = worlds as f64;
        let mean = holds as f64 / n;
        let centre = (n * mean + Z * Z / 2.0) / (n + Z * Z);
        let spread = Z * (n * mean * (1.0 - mean) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        Some(Sample { mean, low: centre - spread, high: centre + spread, worlds })
    }

    fn toss(&mut self) {
        let logic = &self.problem.logic;
        for choice in logic.choices() {
            let mut undecided = u64::MAX;
            for outcome in logic.outcomes(choice).map(|it| it.index()) {
                self.outcomes[outcome] = pick_bits(&mut self.rng, undecided, self.chances[outcome]);
                undecided &= !self.outcomes[outcome];
            }
        }
    }

    /// The least model of all 64 worlds at once.
    fn derive(&mut self, budget: &Budget) -> Result<(), Stop> {
        let logic = &self.problem.logic;
        self.atoms.fill(0);
        let mut queue = VecDeque::new();
        // Atoms of later components count as queued already, so only a cycle queues any again.
        let mut queued = vec![true; logic.atom_count()];
        for members in self.components.iter() {
            queue.extend(members);
            while let Some(atom) = queue.pop_front() {
                budget.spend(logic.rules(atom).len())?;
                queued[atom.index()] = false;
                let worlds = self.worlds_deriving(logic, atom);
                let has_grown = std::mem::replace(&mut self.atoms[atom.index()], worlds) != worlds;
                if has_grown && members.len() > 1 {
                    let readers = self.readers.rules(atom).iter().map(|it| self.readers.head(*it));
                    queue.extend(
                        readers.filter(|it| !std::mem::replace(&mut queued[it.index()], true)),
                    );
                }
            }
        }
        Ok(())
    }

    fn worlds_deriving(&self, logic: &Logic, atom: Atom) -> u64 {
        let fires =
            |rule| logic.body(rule).iter().fold(u64::MAX, |all, it| all & self.worlds_of(*it));
        logic.rules(atom).map(fires).fold(0, |any, worlds| any | worlds)
    }

    fn worlds_of(&self, literal: Literal) -> u64 {
        let worlds = match literal.subject() {
            Subject::True => u64::MAX,
            Subject::Atom(atom) => self.atoms[atom.index()],
            Subject::Outcome(outcome) => self.outcomes[outcome.index()],
        };
        if literal.is_negated() { !worlds } else { worlds }
    }

    fn tally(&mut self) {
        let mut agreeing = vec![u64::MAX];
        for (index, observed) in self.problem.evidence.iter().enumerate() {
            agreeing.push(agreeing[index] & self.worlds_of(*observed));
        }
        for (index, question) in self.problem.questions.iter().enumerate() {
            let (kept, holds) = (agreeing[question.given], self.worlds_of(question.literal));
            self.tallies[index].holds += u64::from((kept & holds).count_ones());
            self.tallies[index].fails += u64::from((kept & !holds).count_ones());
        }
        self.worlds += 64;
    }
}

/// Keeps each bit of `candidates` with probability `chance`, by comparing 64 uniform numbers
/// with it one binary digit at a time.
fn pick_bits(rng: &mut fastrand::Rng, candidates: u64, mut chance: f64) -> u64 {
    if chance >= 1.0 {
        return candidates;
    }
    let (mut picked, mut tied) = (0, candidates);
    while tied != 0 && chance > 0.0 {
        let digits = rng.u64(..);
        chance *= 2.0;
        if chance >= 1.0 {
            chance -= 1.0;
            picked |= tied & !digits;
            tied &= digits;
        } else {
            tied &= !digits;
        }
    }
    picked
}
