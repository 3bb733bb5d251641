//! Estimates for queries with no finite grounding, by running the program in one world after
//! another and rejecting those that break the evidence.
//!
//! A run may not end. Dropping it would favour the worlds with short runs, so it is counted as
//! open, and widens the interval by as much as it could have changed the estimate.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::interval::Sample;
use crate::budget::Budget;
use crate::ground::{Fault, Grounding, Host, TermId, Unfolding, WorldReport};

/// These give an interval of at most ±0.005.
const ENOUGH_WORLDS: u64 = 40_000;
/// A rare answer is followed up until it has been seen this often, or for this many worlds.
const ENOUGH_SIGHTINGS: u64 = 100;
const MOST_WORLDS: u64 = 1_000_000;
/// With fewer, the interval says nothing that is worth reading.
const FEWEST_WORLDS: u64 = 30;
/// The steps for one run. They are raised while too many runs stay open.
const RUN_STEPS: [u64; 3] = [1 << 14, 1 << 17, 1 << 20];
/// Too many is more than one in this many, and at least the second number.
const OPEN_SHARE: u64 = 40;
const FEWEST_OPEN: u64 = 8;

pub(super) struct ForwardSampler {
    pub(super) tallies: Vec<Sightings>,
    /// How many worlds were run, rejected ones included.
    pub(super) tried: u64,
    /// The position in [`RUN_STEPS`].
    patience: usize,
}

/// What the worlds that meet its evidence have said of one query.
#[derive(Clone, Default)]
pub(super) struct Sightings {
    /// How often each instance held.
    pub(super) counts: FxHashMap<TermId, u64>,
    pub(super) is_doubtful: bool,
    pub(super) faulty: Option<Arc<Grounding>>,
    pub(super) is_done: bool,
    finished: u64,
    open: u64,
}

impl ForwardSampler {
    pub(super) fn new(queries: usize) -> Self {
        Self { tallies: vec![Sightings::default(); queries], tried: 0, patience: 0 }
    }

    /// Runs worlds for about `steps`. No run is cut short for them, as that would drop long ones.
    pub(super) fn run(
        &mut self,
        unfolding: &mut Unfolding,
        steps: u64,
        host: &dyn Host,
        budget: &Budget,
    ) {
        let end = budget.spent().saturating_add(steps);
        while budget.spent() < end && !self.tallies.iter().all(|it| it.is_done) {
            let is_wanted: Vec<_> = self.tallies.iter().map(|it| !it.is_done).collect();
            let seen = unfolding.in_next_world(&is_wanted, RUN_STEPS[self.patience], host, budget);
            if budget.spend(0).is_err() {
                return;
            }
            self.tried += 1;
            let is_full = budget.hold(unfolding.bytes()).is_err();
            for (query, (tally, seen)) in self.tallies.iter_mut().zip(seen).enumerate() {
                tally.add(seen);
                tally.is_done |= is_full || tally.has_enough(unfolding.goals(query));
            }
            if self.tallies.iter().any(|it| !it.is_done && it.is_too_open()) {
                self.be_more_patient();
            }
        }
    }

    /// Counting starts again, since the runs so far were cut off sooner than later ones will be.
    fn be_more_patient(&mut self) {
        let is_last = self.patience + 1 == RUN_STEPS.len();
        self.patience += usize::from(!is_last);
        for tally in self.tallies.iter_mut().filter(|it| !it.is_done && it.is_too_open()) {
            *tally = Sightings { is_done: is_last, ..Sightings::default() };
        }
    }
}

impl Sightings {
    /// The estimate for an instance that held in `count` worlds.
    pub(super) fn sample(&self, count: u64) -> Option<Sample> {
        (self.finished >= FEWEST_WORLDS)
            .then(|| Sample::of_counts(count, self.finished - count, self.open))
    }

    /// Whether a run has met a mistake in the program, as opposed to what cannot be sampled.
    pub(super) fn is_at_fault(&self) -> bool {
        self.faulty.as_ref().is_some_and(|it| it.faults.iter().any(Fault::is_mistake))
    }

    fn add(&mut self, seen: WorldReport) {
        match seen {
            WorldReport::Nothing => {}
            WorldReport::Unfinished(_) => self.open += 1,
            WorldReport::Faulty(faulty) => {
                *self = Self { faulty: Some(faulty), is_done: true, ..Self::default() }
            }
            WorldReport::Instances { mut holding, is_doubtful } => {
                // The goals of a query with a body may overlap.
                holding.sort_unstable_by_key(|it| it.0);
                holding.dedup_by_key(|it| it.0);
                holding.iter().for_each(|it| *self.counts.entry(it.0).or_default() += 1);
                self.finished += 1;
                self.is_doubtful |= is_doubtful;
            }
        }
    }

    fn has_enough(&self, goals: &[TermId]) -> bool {
        let is_rare = |goal| {
            let count = self.counts.get(goal).copied().unwrap_or(0);
            (1..ENOUGH_SIGHTINGS).contains(&count.min(self.finished - count))
        };
        self.finished >= MOST_WORLDS || self.finished >= ENOUGH_WORLDS && !goals.iter().any(is_rare)
    }

    fn is_too_open(&self) -> bool {
        self.open >= FEWEST_OPEN && self.open * OPEN_SHARE > self.finished
    }
}
