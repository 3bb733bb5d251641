//! Looks for the best order, for as long as that seems worth it.

use super::frontier::Sweep;
use super::meter::{Halt, Meter};
use super::order::{Order, Planner, RECIPES};
use super::steps::Steps;
use crate::logic::Logic;

/// The bounds on one run of annealing, in passes over the program.
const SHORTEST_RUN: usize = 8;
const LONGEST_RUN: usize = 200;
/// Only the best of this many runs is rehearsed, when that is the dearer part.
const MOST_RUNS: usize = 8;
/// Annealing is no use on a frontier that is hopelessly wide.
const HIGHEST_SCORE: f64 = 1e18;

/// The largest program whose orders are rehearsed.
const MOST_REHEARSED_STEPS: usize = 300;
/// Rehearsals are for orders that may take at least this many steps.
const LEAST_REHEARSED_EFFORT: usize = 30_000;
/// Each order has more rehearsals as the effort grows.
const FEWEST_REHEARSALS: usize = 4;
const MOST_REHEARSALS: usize = 16;
/// An order's cost is taken to be its score times the steps of its rehearsals to this power.
const REHEARSAL_POWER: f64 = 1.25;
/// The share of the choices that a rehearsal leaves open.
const OPEN_SHARE: f64 = 0.38;
/// It leaves this much more open each time that their number doubles.
const OPEN_SHARE_STEP: f64 = 0.04;
/// The share that it fixes on their first outcome. It fixes the others on their last, or on none.
const FIRST_SHARE: f64 = 0.15;

/// First tries the one-pass recipes, and then anneals from many starts.
///
/// On a dense cycle, orders with one score can differ tenfold in their number of states. There
/// each order is rehearsed: swept with most choices fixed, which takes about the square root of
/// the steps and ranks orders much as the real sweep does.
pub(super) struct Search<'a> {
    logic: &'a Logic,
    steps: &'a Steps,
    is_plain: bool,
    pub(super) planner: Planner,
    pub(super) best: Order,
    /// The steps that rehearsing the best order took, once orders are rehearsed.
    rehearsal: Option<usize>,
    rehearsals: usize,
    recipes_tried: usize,
    has_annealed: bool,
    /// How many searches in a row have annealed and gained next to nothing.
    failures: u32,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        logic: &'a Logic,
        steps: &'a Steps,
        is_plain: bool,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        meter.spend(steps.len())?;
        let planner = Planner::new(steps);
        meter.spend(2 * planner.pass_cost())?;
        let best = planner.recipe(0, meter.budget)?;
        Ok(Self {
            logic,
            steps,
            is_plain,
            planner,
            best,
            rehearsal: None,
            rehearsals: FEWEST_REHEARSALS / 2,
            recipes_tried: 1,
            has_annealed: false,
            failures: 0,
        })
    }

    /// Spends about `effort` steps, or what the best order can repay if that is less. Returns
    /// what the best order now seems to cost, as a share of what it did.
    pub(super) fn improve(&mut self, effort: usize, meter: &mut Meter) -> Result<f64, Halt> {
        let (pass, steps_at_start) = (self.planner.pass_cost(), meter.steps_left);
        let is_dense = self.steps.is_linear && self.steps.is_fluid.contains(&true);
        let rehearses = is_dense && self.steps.len() <= MOST_REHEARSED_STEPS;
        let effort = if rehearses { effort } else { effort >> self.failures.min(3) };
        let mut share = 1.0;
        loop {
            // The score is near the truth for bits, but may be far below it for implications.
            let worth = self.best.score * if is_dense { 256.0 } else { 0.5 };
            let left = effort.min(worth as usize).saturating_sub(steps_at_start - meter.steps_left);
            let order = if self.recipes_tried < RECIPES && left >= pass {
                self.recipes_tried += 1;
                meter.tally(pass)?;
                self.planner.recipe(self.recipes_tried - 1, meter.budget)?
            } else if left >= SHORTEST_RUN * pass && self.best.score < HIGHEST_SCORE {
                let can_afford_more =
                    left >= self.rehearsal.map_or(LEAST_REHEARSED_EFFORT, |it| 12 * it);
                if rehearses && can_afford_more && self.rehearsals < MOST_REHEARSALS {
                    self.rehearsals *= 2;
                    self.rehearsal = Some(self.rehearse(&self.best, 8 * left, meter)?);
                }
                self.anneal(left.min(self.rehearsal.unwrap_or(left)), meter)?
            } else {
                let has_failed = self.has_annealed && share > 0.9;
                self.failures = if has_failed { self.failures + 1 } else { 0 };
                return Ok(share);
            };
            share *= self.consider(order, meter)?;
        }
    }

    /// Annealing rarely changes the overall shape of an order, so runs start from new ones too.
    fn anneal(&mut self, effort: usize, meter: &mut Meter) -> Result<Order, Halt> {
        let pass = self.planner.pass_cost();
        let passes = (effort / pass).clamp(SHORTEST_RUN, LONGEST_RUN);
        let mut runs = Vec::new();
        for _ in 0..(effort / (passes * pass)).clamp(1, MOST_RUNS) {
            meter.tally(passes * pass)?;
            let start = match std::mem::replace(&mut self.has_annealed, true) {
                true => self.planner.random(1 + passes / 16, meter.budget)?,
                false => self.best.clone(),
            };
            runs.push(self.planner.annealed(start, passes * pass, meter.budget)?);
        }
        let best = runs.into_iter().min_by(|first, second| first.score.total_cmp(&second.score));
        Ok(best.expect("there is at least one run"))
    }

    /// Keeps `order` if it is the best, and returns its cost as a share of the last best, or 1.
    fn consider(&mut self, order: Order, meter: &mut Meter) -> Result<f64, Halt> {
        let (mut share, mut rehearsal) = (order.score / self.best.score, None);
        if let Some(best) = self.rehearsal.filter(|_| share < 2.5) {
            let limit = 1 + (best as f64 / share.powf(1.0 / REHEARSAL_POWER)) as usize;
            let steps = self.rehearse(&order, limit, meter)?;
            share *= (steps as f64 / best as f64).powf(REHEARSAL_POWER);
            rehearsal = Some(steps);
        }
        if share < 1.0 {
            (self.best, self.rehearsal) = (order, rehearsal);
            return Ok(share);
        }
        Ok(1.0)
    }

    /// The steps that the rehearsals of `order` take, or at least `limit` if that is fewer.
    fn rehearse(&self, order: &Order, limit: usize, meter: &mut Meter) -> Result<usize, Halt> {
        let (mut rng, mut spent) = (fastrand::Rng::with_seed(0), 1);
        let open =
            OPEN_SHARE + OPEN_SHARE_STEP * f64::from((self.rehearsals / FEWEST_REHEARSALS).ilog2());
        let fix = |index: usize| {
            let rest = index as f64 / self.steps.len() as f64 - open;
            (rest >= 0.0).then_some(rest < FIRST_SHARE)
        };
        let mut fixed: Vec<_> = (0..self.steps.len()).map(fix).collect();
        for _ in 0..self.rehearsals {
            let sweep = Sweep::new(self.logic, self.steps, order.clone(), self.is_plain);
            let Some(sweep) = sweep.filter(|_| spent < limit) else { return Ok(spent.max(limit)) };
            rng.shuffle(&mut fixed);
            spent += meter.turn(limit - spent, 0, |meter| sweep.rehearse(&fixed, meter))?;
            meter.tally(self.planner.pass_cost())?;
        }
        Ok(spent)
    }
}
