//! Weighs a rare event by leading 64 worlds into it a little at a time.
//!
//! The worlds start as plain draws under [tilted](Tilt) weights. Then they pass three stages:
//!
//! 1. Breaking an observation goes from being free to being forbidden.
//! 2. The likelihoods come in, from the power 0 to the power 1.
//! 3. The tilt is taken back.
//!
//! Each small *advance* reweighs the worlds, and replaces light ones by copies of heavy ones. Each
//! *move* tosses some choices again, and keeps the result by Metropolis's rule, which tells the
//! copies apart. The product of the advances' mean weights is an unbiased estimate of the event's
//! probability, if the steps are fixed beforehand. So a *pilot* run chooses them and is not counted
//! (Del Moral, Doucet and Jasra, "Sequential Monte Carlo samplers", 2006).

use super::lanes::{LANES, Lanes};
use super::likelihood::{Fitness, LikelihoodTable};
use super::tilt::Tilt;
use crate::budget::{Budget, Stop};
use crate::logic::{Logic, OutcomeWeights};

/// Progress counts the stages that are done.
const END: f64 = 3.0;
/// An advance keeps this share of the effective sample size.
const KEPT: f64 = 0.85;
/// After an advance, moves go on until about this share of the choices has been tossed anew and
/// kept, or until there have been this many.
const REFRESHED: f64 = 0.7;
const MOST_MOVES: usize = 16;
/// A pilot gives up after this many advances at which all worlds broke as many observations, since
/// nothing then shows the way.
const MOST_BLIND_ADVANCES: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum RunStep {
    /// To this progress.
    Advance(f64),
    /// Tosses each choice again with this chance.
    Move(f64),
}

/// The event, and what its runs share.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub(super) logic: &'a Logic,
    pub(super) weights: &'a OutcomeWeights,
    pub(super) likelihoods: &'a [LikelihoodTable],
    pub(super) tilt: &'a Tilt,
    /// How far it is tilted until the last stage.
    pub(super) start: f64,
}

/// One run. A step that the budget stops leaves it as it was.
pub(super) struct Particles {
    /// The logarithm of the estimate so far. It is -∞ once no world is left.
    pub(super) log_weight: f64,
    pub(super) outcomes: Vec<u64>,
    fitness: [Fitness; LANES],
    progress: f64,
    chances: Vec<f64>,
    log_total: f64,
}

impl Particles {
    pub(super) fn new(
        course: Course,
        lanes: &mut Lanes,
        rng: &mut fastrand::Rng,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (chances, log_total) = course.tilt.chances(course.logic, course.weights, course.start);
        course.logic.choices().for_each(|it| lanes.toss(course.logic, it, &chances, rng));
        let (fitness, outcomes) = (course.fitness(lanes, budget)?, lanes.outcomes.clone());
        Ok(Self { log_weight: 0.0, outcomes, fitness, progress: 0.0, chances, log_total })
    }

    pub(super) fn is_over(&self) -> bool {
        self.progress == END || self.log_weight == f64::NEG_INFINITY
    }

    /// Whether some world has the largest likelihood that there is.
    pub(super) fn has_best_fit(&self) -> bool {
        self.fitness.iter().any(|it| it.log == 0.0)
    }

    /// Gives the share of the worlds that a move changed.
    pub(super) fn take(
        &mut self,
        step: RunStep,
        course: Course,
        (lanes, rng): (&mut Lanes, &mut fastrand::Rng),
        budget: &Budget,
    ) -> Result<f64, Stop> {
        match step {
            RunStep::Advance(progress) => {
                budget.spend(4 * self.outcomes.len() + LANES)?;
                self.advance(progress, course, rng);
                Ok(0.0)
            }
            RunStep::Move(rate) => self.stir(rate, course, (lanes, rng), budget),
        }
    }

    fn advance(&mut self, progress: f64, course: Course, rng: &mut fastrand::Rng) {
        let (weights, log_scale) = self.reweighed(progress, &self.energies(course));
        let mean = weights.iter().sum::<f64>() / LANES as f64;
        self.log_weight += log_scale + libm::log(mean);
        if progress > 2.0 && course.start > 0.0 {
            let tilt = course.start * (END - progress);
            let (chances, log_total) = course.tilt.chances(course.logic, course.weights, tilt);
            self.log_weight += self.log_total - log_total;
            (self.chances, self.log_total) = (chances, log_total);
        }
        self.progress = progress;
        if mean > 0.0 {
            self.resample(weights.map(|it| it / mean), rng);
        }
    }

    /// What each world's weight depends on in the current stage.
    fn energies(&self, course: Course) -> [f64; LANES] {
        match self.progress {
            ..1.0 => self.fitness.map(|it| it.breaches.into()),
            ..2.0 => self.fitness.map(|it| it.log),
            _ if course.start == 0.0 => [0.0; LANES],
            _ => course.tilt.boosts(course.logic, &self.outcomes).map(|it| -course.start * it),
        }
    }

    /// The weights of an advance, as shares of the largest, and the logarithm of that.
    fn reweighed(&self, progress: f64, energies: &[f64; LANES]) -> ([f64; LANES], f64) {
        let factor = match self.progress {
            ..1.0 => libm::log((1.0 - progress) / (1.0 - self.progress)),
            _ => progress - self.progress,
        };
        let logs = energies.map(|it| if it == 0.0 { 0.0 } else { it * factor });
        let largest = logs.into_iter().fold(f64::MIN, f64::max);
        (logs.map(|it| libm::exp(it - largest)), largest)
    }

    /// Systematic resampling, by weights whose mean is 1. A world that is kept stays in its lane.
    fn resample(&mut self, weights: [f64; LANES], rng: &mut fastrand::Rng) {
        let (mut sum, mut free, mut copied) = (rng.f64(), Vec::new(), Vec::new());
        for (lane, weight) in weights.into_iter().enumerate() {
            let count = (sum + weight) as usize - sum as usize;
            sum += weight;
            free.extend((count == 0).then_some(lane));
            copied.extend(std::iter::repeat_n(lane, count.saturating_sub(1)));
        }
        // Rounding may leave one world too few.
        copied.extend((0..LANES).find(|it| !free.contains(it)));
        for (to, from) in free.into_iter().zip(copied) {
            self.fitness[to] = self.fitness[from];
            self.outcomes
                .iter_mut()
                .for_each(|word| *word = *word & !(1 << to) | (*word >> from & 1) << to);
        }
    }

    fn stir(
        &mut self,
        rate: f64,
        course: Course,
        (lanes, rng): (&mut Lanes, &mut fastrand::Rng),
        budget: &Budget,
    ) -> Result<f64, Stop> {
        lanes.outcomes.clone_from(&self.outcomes);
        for choice in course.logic.choices() {
            if rng.f64() < rate {
                lanes.toss(course.logic, choice, &self.chances, rng);
            }
        }
        let (proposed, mut kept) = (course.fitness(lanes, budget)?, 0u64);
        let (leniency, power) =
            ((1.0 - self.progress).max(0.0), (self.progress - 1.0).clamp(0.0, 1.0));
        for (lane, (old, new)) in self.fitness.iter_mut().zip(proposed).enumerate() {
            let breaches = new.breaches as i32 - old.breaches as i32;
            if rng.f64() < leniency.powi(breaches) * libm::exp(power * (new.log - old.log)) {
                (*old, kept) = (new, kept | 1 << lane);
            }
        }
        self.outcomes
            .iter_mut()
            .zip(&lanes.outcomes)
            .for_each(|(old, new)| *old = *old & !kept | new & kept);
        Ok(f64::from(kept.count_ones()) / LANES as f64)
    }
}

impl Course<'_> {
    fn fitness(self, lanes: &mut Lanes, budget: &Budget) -> Result<[Fitness; LANES], Stop> {
        lanes.derive(self.logic, budget)?;
        let mut fitness = [Fitness::default(); LANES];
        self.likelihoods.iter().for_each(|it| it.weigh(lanes, &mut fitness));
        budget.spend(8 * self.likelihoods.len() + LANES)?;
        Ok(fitness)
    }
}

/// Chooses the steps of a run while it takes them.
pub(super) struct Pilot {
    pub(super) steps: Vec<RunStep>,
    rate: f64,
    /// Since the last advance.
    refreshed: f64,
    moves: usize,
    blind_advances: usize,
}

impl Pilot {
    pub(super) fn new() -> Self {
        Self { steps: Vec::new(), rate: 0.5, refreshed: REFRESHED, moves: 0, blind_advances: 0 }
    }

    /// `None` if it has lost the way.
    pub(super) fn next(&self, particles: &Particles, course: Course) -> Option<RunStep> {
        if self.refreshed < REFRESHED && self.moves < MOST_MOVES {
            return Some(RunStep::Move(self.rate));
        }
        let allowed =
            if self.steps.is_empty() && course.start < 1.0 { 0 } else { MOST_BLIND_ADVANCES };
        if is_blind(particles) && self.blind_advances >= allowed {
            return None;
        }
        let (from, energies) = (particles.progress, particles.energies(course));
        let is_gentle = |progress| {
            let weights = particles.reweighed(progress, &energies).0;
            let (sum, squares) =
                weights.iter().fold((0.0, 0.0), |all, it| (all.0 + it, all.1 + it * it));
            sum * sum >= KEPT * LANES as f64 * squares
        };
        // While every world breaks something, it must stay possible to move.
        let are_all_at_fault = particles.fitness.iter().all(|it| it.breaches > 0);
        let (mut low, mut high) =
            (from, if are_all_at_fault { from.midpoint(1.0) } else { from.floor() + 1.0 });
        if !is_gentle(high) {
            for _ in 0..f32::MANTISSA_DIGITS {
                let middle = low.midpoint(high);
                *(if is_gentle(middle) { &mut low } else { &mut high }) = middle;
            }
        }
        Some(RunStep::Advance(high))
    }

    /// Notes a step that has been taken, which changed a share of the worlds if it was a move.
    pub(super) fn note(&mut self, step: RunStep, changed: f64, (before, after): (f64, &Particles)) {
        self.steps.push(step);
        match step {
            RunStep::Move(rate) => {
                (self.refreshed, self.moves) = (self.refreshed + rate * changed, self.moves + 1);
                // This aims at keeping two moves in five, and at tossing something in each.
                let least = 1.0 / after.outcomes.len().max(1) as f64;
                self.rate = (rate * libm::exp(changed - 0.4)).clamp(least, 1.0);
            }
            RunStep::Advance(_) => {
                self.blind_advances += usize::from(is_blind(after));
                // One that weighed all worlds at 1 has made no copies.
                (self.refreshed, self.moves) =
                    (if after.log_weight == before { REFRESHED } else { 0.0 }, 0);
            }
        }
    }
}

fn is_blind(particles: &Particles) -> bool {
    particles
        .fitness
        .iter()
        .all(|it| it.breaches > 0 && it.breaches == particles.fitness[0].breaches)
}
