//! Estimates by weighted sampling, for unlikely evidence and rare answers.
//!
//! An answer's odds are `a / b`, where `a` weighs the worlds in which the evidence and the question
//! hold, and `b` those in which only the evidence does. Runs of [`Particles`] into the evidence
//! estimate both for every question at once. A side that they seldom reach gets runs of its own.
//!
//! Worlds within a run are copies of one another, so only runs count as independent. The interval
//! comes from how they differ, and there is none until their effective number supports it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::interval::Sample;
use super::lanes::{LANES, Lanes};
use super::likelihood::{LikelihoodTable, Observed};
use super::particles::{Course, Particles, Pilot, RunStep};
use super::tilt::Tilt;
use crate::budget::{Budget, Stop};
use crate::compile::Problem;
use crate::logic::{Literal, OutcomeWeights};
use crate::real::Real;

/// The effective number of runs below which a variance cannot be judged, and above which more
/// would narrow an interval by less than people read.
const TRUSTED_RUNS: f64 = 10.0;
const ENOUGH_RUNS: f64 = 20_000.0;
/// A side is rare if it has fewer than one in this many of the effective runs into the evidence.
const RARE: f64 = 4.0;
/// So many events at once may lack their first estimate, so that among thousands some get one.
const MOST_UNTRUSTED: usize = 4;
/// Pilots try the tilts from 0 to 1 in this many steps.
const TILTS: u32 = 8;
/// A pilot under a full tilt is believed if it finds this much more weight, as a logarithm. An
/// unbiased estimate is too high by such a factor less than once in twenty.
const SURPRISE: f64 = 3.0;

/// For the questions that are given the same observations.
pub(super) struct WeightedSampler {
    problem: Arc<Problem>,
    observed: Observed,
    lanes: Lanes,
    rng: fastrand::Rng,
    /// The evidence, and then the evidence with each rare side.
    events: Vec<RareEvent>,
    sides: FxHashMap<Literal, usize>,
    /// For each question, what the runs into the evidence say.
    shares: FxHashMap<Literal, Shares>,
}

/// Sums over the estimates of independent runs.
#[derive(Clone, Copy)]
struct Moments {
    sum: Real,
    squares: Real,
    runs: u64,
    /// How many worlds were in the event at the end of a run.
    worlds: u64,
}

#[derive(Clone, Copy)]
struct Shares {
    /// Where the question holds, and where it fails.
    sides: [Moments; 2],
    products: Real,
}

struct RareEvent {
    likelihoods: Vec<LikelihoodTable>,
    tilt: Tilt,
    /// The tilt that a pilot is trying, with the pilot.
    trial: Option<(u32, Pilot)>,
    /// The tilt and the steps of the best pilot, and the logarithm of the weight that it found.
    route: Option<(u32, Vec<RunStep>, f64)>,
    /// The current run, and how many steps it has taken.
    run: Option<(Particles, usize)>,
    moments: Moments,
    spent: u64,
}

impl WeightedSampler {
    pub(super) fn new(
        problem: &Arc<Problem>,
        weights: &OutcomeWeights,
        (given, seed): (usize, u64),
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let observed = Observed::of(problem, weights, given, budget)?;
        Ok(Self {
            events: vec![RareEvent::new(problem, &observed, None)],
            lanes: Lanes::new(&problem.logic),
            rng: fastrand::Rng::with_seed(seed),
            problem: problem.clone(),
            observed,
            sides: FxHashMap::default(),
            shares: FxHashMap::default(),
        })
    }

    /// Works on the `wanted` questions until the budget ends or no more is to be gained.
    pub(super) fn run(&mut self, wanted: &[Literal], budget: &Budget) -> Result<(), Stop> {
        let nothing = Shares { sides: [Moments::NONE; 2], products: Real::ZERO };
        wanted.iter().for_each(|it| _ = self.shares.entry(*it).or_insert(nothing));
        loop {
            budget.spend(wanted.len() + self.events.len())?;
            self.add_rare_sides(wanted);
            let open = self.events.iter_mut().enumerate().filter(|it| it.1.is_open());
            // Until an event has an estimate, it gets the larger part of the steps.
            let neediest =
                open.min_by_key(|it| it.1.spent << (2 * u32::from(it.1.moments.is_trusted())));
            let Some((position, event)) = neediest else { return Ok(()) };
            let (start, tools) = (budget.spent(), (&mut self.lanes, &mut self.rng));
            let weight = event.work((&self.problem, &self.observed.weights), tools, budget);
            event.spent += budget.spent() - start;
            if let Some(weight) = weight?.filter(|_| position == 0) {
                self.shares
                    .iter_mut()
                    .for_each(|(literal, it)| it.add(weight, self.lanes.holding(*literal)));
            }
        }
    }

    /// The estimate for a question, where it can be trusted.
    pub(super) fn sample(&self, question: Literal) -> Option<Sample> {
        let shares = self.shares.get(&question)?;
        let own =
            [question, !question].map(|it| self.sides.get(&it).map(|it| self.events[*it].moments));
        let [holds, fails] = [0, 1].map(|side| own[side].unwrap_or(shares.sides[side]));
        if !holds.is_trusted() || !fails.is_trusted() {
            return None;
        }
        let runs = [holds, fails].map(|it| it.effective_runs());
        // That of the logarithm of the odds, by the delta method.
        let overlap = match own {
            [None, None] => 2.0 * (shares.products / (holds.sum * fails.sum)).to_f64(),
            _ => 1.0 / holds.runs as f64 + 1.0 / fails.runs as f64,
        };
        let variance = 1.0 / runs[0] + 1.0 / runs[1] - overlap;
        // Where runs are few, or a few carry the weight, heavier ones are likely still to come.
        let skew = (holds.runs as f64 / runs[0]).max(fails.runs as f64 / runs[1]);
        let caution = 1.0 + libm::log(skew) + TRUSTED_RUNS / 2.0 / runs[0].min(runs[1]);
        // Runs may agree by luck, but tell no more than as many independent worlds would.
        let least = 1.0 / holds.worlds as f64 + 1.0 / fails.worlds as f64;
        let variance = (variance * caution).max(least);
        let [holds, fails] = [holds, fails].map(|it| it.sum / Real::from(it.runs as f64));
        Some(Sample::of_weights(holds, fails, variance, runs[0].min(runs[1])))
    }

    fn add_rare_sides(&mut self, wanted: &[Literal]) {
        let evidence = self.events[0].moments;
        let untrusted = self.events.iter().filter(|it| it.is_open() && !it.moments.is_trusted());
        let room = MOST_UNTRUSTED.saturating_sub(untrusted.count());
        let sides = wanted.iter().flat_map(|it| [*it, !*it].into_iter().zip(self.shares[it].sides));
        let rare = sides.filter(|(literal, side)| {
            evidence.effective_runs() >= RARE * RARE
                && side.effective_runs() * RARE < evidence.effective_runs()
                && !self.sides.contains_key(literal)
        });
        for literal in Vec::from_iter(rare.map(|it| it.0).take(room)) {
            self.sides.insert(literal, self.events.len());
            self.events.push(RareEvent::new(&self.problem, &self.observed, Some(literal)));
        }
    }
}

impl RareEvent {
    fn new(problem: &Problem, observed: &Observed, side: Option<Literal>) -> Self {
        let mut likelihoods = observed.likelihoods.clone();
        likelihoods.extend(side.map(LikelihoodTable::requiring));
        let wanted = likelihoods.iter().flat_map(LikelihoodTable::helpful_literals).collect();
        let (tilt, trial) =
            (Tilt::towards(&problem.logic, &observed.weights, wanted), Some((0, Pilot::new())));
        Self { likelihoods, tilt, trial, route: None, run: None, moments: Moments::NONE, spent: 0 }
    }

    fn is_open(&self) -> bool {
        self.trial.is_some() || self.route.is_some() && self.moments.effective_runs() < ENOUGH_RUNS
    }

    /// Takes one step. At the end of a counted run gives its estimate, with its worlds in `lanes`.
    fn work(
        &mut self,
        (problem, weights): (&Problem, &OutcomeWeights),
        (lanes, rng): (&mut Lanes, &mut fastrand::Rng),
        budget: &Budget,
    ) -> Result<Option<Real>, Stop> {
        let tilt = self.trial.as_ref().map(|it| it.0).or(self.route.as_ref().map(|it| it.0));
        let start = f64::from(tilt.unwrap_or(0)) / f64::from(TILTS);
        let course = Course {
            logic: &problem.logic,
            weights,
            likelihoods: &self.likelihoods,
            tilt: &self.tilt,
            start,
        };
        let Some((particles, taken)) = &mut self.run else {
            self.run = Some((Particles::new(course, lanes, rng, budget)?, 0));
            return Ok(None);
        };
        let step = match (&self.trial, &self.route) {
            _ if particles.is_over() => None,
            (Some((_, pilot)), _) => pilot.next(particles, course),
            (None, route) => route.as_ref().map(|it| it.1[*taken]),
        };
        if let Some(step) = step {
            let before = particles.log_weight;
            let changed = particles.take(step, course, (lanes, rng), budget)?;
            self.trial.iter_mut().for_each(|it| it.1.note(step, changed, (before, particles)));
            *taken += 1;
            return Ok(None);
        }
        let log_weight = if particles.is_over() { particles.log_weight } else { f64::NEG_INFINITY };
        if let Some((tilt, pilot)) = self.trial.take() {
            if log_weight > self.route.as_ref().map_or(f64::NEG_INFINITY, |it| it.2 + SURPRISE) {
                self.route = Some((tilt, pilot.steps, log_weight));
            }
            // Worlds that fit the evidence better may be too rare to be met with, and yet weigh most.
            let next = if self.route.is_none() { tilt + 1 } else { TILTS };
            let is_settled = tilt == TILTS || self.route.is_some() && particles.has_best_fit();
            (self.trial, self.run) = ((!is_settled).then(|| (next, Pilot::new())), None);
            return Ok(None);
        }
        lanes.outcomes.clone_from(&particles.outcomes);
        lanes.derive(&problem.logic, budget)?;
        let weight = exponential(log_weight);
        self.moments.add(weight, u64::MAX);
        self.run = None;
        Ok(Some(weight))
    }
}

impl Moments {
    const NONE: Self = Self { sum: Real::ZERO, squares: Real::ZERO, runs: 0, worlds: 0 };

    /// Adds a run of which only some lanes count, and gives their weight.
    fn add(&mut self, weight: Real, lanes: u64) -> Real {
        let weight = weight * Real::from(f64::from(lanes.count_ones()) / LANES as f64);
        self.sum += weight;
        self.squares += weight * weight;
        self.runs += 1;
        self.worlds += if weight.is_zero() { 0 } else { lanes.count_ones().into() };
        weight
    }

    /// Kish's effective sample size.
    fn effective_runs(&self) -> f64 {
        if self.sum.is_zero() { 0.0 } else { (self.sum * self.sum / self.squares).to_f64() }
    }

    fn is_trusted(&self) -> bool {
        self.effective_runs() >= TRUSTED_RUNS
    }
}

impl Shares {
    fn add(&mut self, weight: Real, holding: u64) {
        self.products += self.sides[0].add(weight, holding) * self.sides[1].add(weight, !holding);
    }
}

/// `e` to the power `log`, also where a double would underflow.
fn exponential(log: f64) -> Real {
    if log == f64::NEG_INFINITY {
        return Real::ZERO;
    }
    let parts = (log.abs() / 512.0).ceil().max(1.0);
    Real::from(libm::exp(log / parts)).pow(parts as u64)
}
