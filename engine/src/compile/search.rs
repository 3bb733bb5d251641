//! Looks for the best order, for as long as that seems worth it.

use super::frontier::Sweep;
use super::meter::{Halt, Meter};
use super::order::{Order, Planner, RECIPES};
use super::steps::Steps;
use crate::logic::Logic;

/// The bounds on one run of annealing, in passes over the program.
const SHORTEST_RUN: usize = 8;
const LONGEST_RUN: usize = 200;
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
        })
    }

    /// Spends about `effort` steps, or what the best order can repay if that is less. Returns
    /// what the best order now seems to cost, as a share of what it did.
    pub(super) fn improve(&mut self, effort: usize, meter: &mut Meter) -> Result<f64, Halt> {
        let (pass, steps_at_start) = (self.planner.pass_cost(), meter.steps_left);
        let is_dense = self.steps.is_linear && self.steps.is_fluid.contains(&true);
        let rehearses = is_dense && self.steps.len() <= MOST_REHEARSED_STEPS;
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
                return Ok(share);
            };
            share *= self.consider(order, meter)?;
        }
    }

    /// Annealing rarely changes the overall shape of an order, so runs start from new ones too.
    fn anneal(&mut self, effort: usize, meter: &mut Meter) -> Result<Order, Halt> {
        let pass = self.planner.pass_cost();
        let passes = (effort / pass).clamp(SHORTEST_RUN, LONGEST_RUN);
        meter.tally(passes * pass)?;
        let start = match std::mem::replace(&mut self.has_annealed, true) {
            true => self.planner.random(1 + passes / 16, meter.budget)?,
            false => self.best.clone(),
        };
        Ok(self.planner.annealed(start, passes * pass, meter.budget)?)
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
        let fix = |index: usize| {
            let rest = index as f64 / self.steps.len() as f64 - OPEN_SHARE;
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
