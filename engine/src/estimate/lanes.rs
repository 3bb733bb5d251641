//! Draws and evaluates 64 worlds at once, each in one *lane*: the same bit of every word.

use std::collections::VecDeque;

use crate::budget::{Budget, Stop};
use crate::explain::Readers;
use crate::logic::{Atom, Choice, Components, Literal, Logic, OutcomeWeights, Subject};
use crate::real::Probability;

pub(super) const LANES: usize = 64;

/// The worlds, with what is needed to find their least models.
pub(super) struct Lanes {
    /// For each outcome, the lanes in which it is taken.
    pub(super) outcomes: Vec<u64>,
    atoms: Vec<u64>,
    components: Components,
    readers: Readers,
}

impl Lanes {
    pub(super) fn new(logic: &Logic) -> Self {
        Self {
            outcomes: vec![0; logic.outcome_count()],
            atoms: vec![0; logic.atom_count()],
            components: logic.components(),
            readers: Readers::of(logic),
        }
    }

    /// Draws a choice anew in every lane, by its [`chances`].
    pub(super) fn toss(
        &mut self,
        logic: &Logic,
        choice: Choice,
        chances: &[f64],
        rng: &mut fastrand::Rng,
    ) {
        let mut undecided = u64::MAX;
        for outcome in logic.outcomes(choice).map(|it| it.index()) {
            self.outcomes[outcome] = pick_bits(rng, undecided, chances[outcome]);
            undecided &= !self.outcomes[outcome];
        }
    }

    /// Finds the least model of each world.
    pub(super) fn derive(&mut self, logic: &Logic, budget: &Budget) -> Result<(), Stop> {
        budget.spend(self.outcomes.len() + 1)?;
        self.atoms.fill(0);
        let mut queue = VecDeque::new();
        // Atoms of later components count as queued already, so only a cycle queues any again.
        let mut queued = vec![true; logic.atom_count()];
        for members in self.components.iter() {
            queue.extend(members);
            while let Some(atom) = queue.pop_front() {
                budget.spend(logic.rules(atom).len())?;
                queued[atom.index()] = false;
                let worlds = self.deriving(logic, atom);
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

    /// The lanes in which `literal` holds, as of the last [`Lanes::derive`].
    pub(super) fn holding(&self, literal: Literal) -> u64 {
        let worlds = match literal.subject() {
            Subject::True => u64::MAX,
            Subject::Atom(atom) => self.atoms[atom.index()],
            Subject::Outcome(outcome) => self.outcomes[outcome.index()],
        };
        if literal.is_negated() { !worlds } else { worlds }
    }

    fn deriving(&self, logic: &Logic, atom: Atom) -> u64 {
        let fires =
            |rule| logic.body(rule).iter().fold(u64::MAX, |all, it| all & self.holding(*it));
        logic.rules(atom).map(fires).fold(0, |any, worlds| any | worlds)
    }
}

/// For each outcome, its chance given that no earlier one of its choice is taken.
pub(super) fn chances(logic: &Logic, weights: &OutcomeWeights) -> Vec<f64> {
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
    chances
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
