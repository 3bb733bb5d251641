//! Answers for the queries that cannot be grounded in full: bounds by `deepening`, and estimates by
//! `forward` sampling.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::deepening::{Deepening, MOST_RARE_INSTANCES};
use super::forward::{ForwardSampler, Sightings};
use super::interval::{Sample, is_below};
use super::marginal::{Estimate, Marginal};
use crate::budget::Budget;
use crate::ground::{Grounding, Host, TermId, Unfolding};
use crate::real::{Probability, Real};

/// About a millisecond, which is all that a simple recursion needs.
const FIRST_ROUND: u64 = 1 << 16;
/// Sampling would not narrow bounds that are this close.
const NARROW: f64 = 1e-4;
/// An instance that is this likely is listed however many there are.
const COMMON: f64 = 1e-3;

/// Learns what it can about the queries of an [`Unfolding`], and more on each call.
pub struct Approximator {
    unfolding: Unfolding,
    deepenings: Vec<Deepening>,
    sampler: ForwardSampler,
    steps: u64,
}

/// What is known of one query.
pub struct Approximation {
    /// In printing order, with terms among the unfolding's names. A goal with variables stands
    /// for each of its instances that is not listed.
    pub instances: Vec<(TermId, Marginal)>,
    /// Whether a statement that is left out could have changed them.
    pub is_doubtful: bool,
    /// Has the faults that a run of the query met, if one did.
    pub faulty: Option<Arc<Grounding>>,
}

impl Approximator {
    pub fn new(unfolding: Unfolding) -> Self {
        let mut sampler = ForwardSampler::new(unfolding.query_count());
        let mut deepenings = Vec::new();
        for (query, tally) in sampler.tallies.iter_mut().enumerate() {
            tally.is_done = unfolding.goals(query).is_empty();
            deepenings.push(Deepening::new(tally.is_done));
        }
        Self { unfolding, deepenings, sampler, steps: FIRST_ROUND }
    }

    pub fn unfolding(&self) -> &Unfolding {
        &self.unfolding
    }

    /// How many worlds it has sampled, rejected ones included.
    pub fn worlds_tried(&self) -> u64 {
        self.sampler.tried
    }

    /// Does one round, twice as long as the last. Returns whether another could tell more.
    pub fn refine(&mut self, host: &dyn Host, budget: &Budget) -> bool {
        let Self { unfolding, deepenings, sampler, steps } = self;
        let mut open = deepenings.iter().filter(|it| !it.is_done).count();
        for (query, (bounds, tally)) in deepenings.iter_mut().zip(&mut sampler.tallies).enumerate()
        {
            if !bounds.is_done {
                let share = budget.share(open + usize::from(!tally.is_done));
                bounds.deepen((unfolding, query), host, &share.turn(*steps));
                open -= 1;
            }
            tally.is_done |= bounds.faulty.is_some() || bounds.width() < NARROW.into();
        }
        sampler.run(unfolding, *steps, host, budget);
        *steps = steps.saturating_mul(2);
        let mut queries = deepenings.iter_mut().zip(&sampler.tallies);
        let is_open = queries.any(|(bounds, tally)| {
            bounds.is_done |= tally.is_at_fault();
            !bounds.is_done || !tally.is_done
        });
        is_open && budget.check().is_ok()
    }

    /// What is known so far of a query.
    pub fn approximation(&self, query: usize) -> Approximation {
        let (bounds, tally) = (&self.deepenings[query], &self.sampler.tallies[query]);
        let mut instances = listed(self.unfolding.goals(query), bounds, tally);
        self.unfolding.sort(&mut instances, |it| it.0);
        instances.sort_by_key(|it| !it.0.is_ground());
        let faulty = tally.faulty.clone().or(bounds.faulty.clone());
        Approximation { instances, is_doubtful: bounds.is_doubtful || tally.is_doubtful, faulty }
    }
}

/// The instances that are worth listing, and the goals with variables for the others.
fn listed(goals: &[TermId], bounds: &Deepening, tally: &Sightings) -> Vec<(TermId, Marginal)> {
    let bounded: FxHashMap<_, _> = bounds.instances.iter().flatten().cloned().collect();
    let open = || goals.iter().copied().filter(|it| !it.is_ground());
    let rest =
        open().filter_map(|it| bounded.get(&it)).map(upper).fold(Probability::IMPOSSIBLE, higher);
    let rest = if bounds.instances.is_some() { rest } else { Probability::CERTAIN };
    let count = |term| tally.counts.get(&term).copied().unwrap_or(0);
    let known = |term| {
        let is_settled = bounds.instances.is_some() && goals.contains(&term);
        let unseen = at_most(if is_settled { Probability::IMPOSSIBLE } else { rest });
        sampled(bounded.get(&term).cloned().unwrap_or(unseen), tally.sample(count(term)))
    };

    let mut found: Vec<_> = bounded.keys().chain(tally.counts.keys()).copied().collect();
    found.retain(|it| !goals.contains(it));
    found.sort_unstable();
    found.dedup();
    let (mut listed, mut others) = (Vec::new(), Vec::new());
    for (term, marginal) in Marginal::ranked(found.into_iter().map(|it| (it, known(it)))) {
        // One that holds a value from a continuous distribution is never seen twice.
        let recurs = count(term) > 1 || bounded.contains_key(&term);
        let has_room =
            listed.len() < MOST_RARE_INSTANCES || marginal.best_guess() >= Real::from(COMMON);
        if recurs && has_room { &mut listed } else { &mut others }.push((term, marginal));
    }
    for &goal in goals {
        let marginal = known(goal);
        if !goal.is_ground() && !others.is_empty() {
            let highest = others.iter().map(|it| upper(&it.1)).fold(upper(&marginal), higher);
            let seen = others.iter().map(|it| count(it.0)).fold(count(goal), u64::max);
            let sample = tally.sample(seen).map(|it| Sample { low: Probability::IMPOSSIBLE, ..it });
            listed.push((goal, sampled(at_most(highest), sample)));
        } else if goal.is_ground()
            || count(goal) > 0
            || !bounds.is_shallow()
            || tally.sample(0).is_none()
        {
            listed.push((goal, marginal));
        }
    }
    listed
}

fn sampled(bounds: Marginal, sample: Option<Sample>) -> Marginal {
    match bounds {
        Marginal::Estimate(it) => Estimate::new(it.lower, it.upper, sample).into(),
        Marginal::Exact(_) | Marginal::Contradicted => bounds,
    }
}

fn at_most(upper: Probability) -> Marginal {
    let unknown = Estimate { upper, ..Estimate::UNKNOWN };
    if upper.is_impossible() { Marginal::Exact(upper) } else { unknown.into() }
}

fn upper(marginal: &Marginal) -> Probability {
    match marginal {
        Marginal::Exact(exact) => *exact,
        Marginal::Estimate(it) => it.upper,
        Marginal::Contradicted => Probability::CERTAIN,
    }
}

fn higher(left: Probability, right: Probability) -> Probability {
    if is_below(left, right) { right } else { left }
}
