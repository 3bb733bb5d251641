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
const LEAST_REHEARSED_EFFORT: usize = 40_000;
const REHEARSALS: usize = 12;
/// The share of the choices that a rehearsal leaves open.
const OPEN_SHARE: f64 = 0.4;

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
        let (rehearsal, recipes_tried, has_annealed) = (None, 1, false);
        Ok(Self { logic, steps, is_plain, planner, best, rehearsal, recipes_tried, has_annealed })
    }

    /// Spends about `effort` steps, or what the best order can repay if that is less. Returns
    /// what the best order now seems to cost, as a share of what it did.
    pub(super) fn improve(&mut self, effort: usize, meter: &mut Meter) -> Result<f64, Halt> {
        let (pass, steps_at_start) = (self.planner.pass_cost(), meter.steps_left);
        let is_dense = self.steps.is_linear && self.steps.is_fluid.contains(&true);
        let rehearses = is_dense && self.steps.len() <= MOST_REHEARSED_STEPS;
        let mut share = 1.0;
        loop {
            let worth = self.best.score * if is_dense { 4.0 } else { 0.5 };
            let left = effort.min(worth as usize).saturating_sub(steps_at_start - meter.steps_left);
            let order = if self.recipes_tried < RECIPES && left >= pass {
                self.recipes_tried += 1;
                meter.tally(pass)?;
                self.planner.recipe(self.recipes_tried - 1, meter.budget)?
            } else if left >= SHORTEST_RUN * pass && self.best.score < HIGHEST_SCORE {
                if rehearses && self.rehearsal.is_none() && left >= LEAST_REHEARSED_EFFORT {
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
        if let Some(best) = self.rehearsal.filter(|_| share < 4.0) {
            let limit = 1 + (best as f64 / share.powf(0.25)) as usize;
            let steps = self.rehearse(&order, limit, meter)?;
            share = share.sqrt() * (steps as f64 / best as f64).powi(2);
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
        for _ in 0..REHEARSALS {
            let sweep = Sweep::new(self.logic, self.steps, order.clone(), self.is_plain);
            let Some(sweep) = sweep.filter(|_| spent < limit) else { return Ok(spent.max(limit)) };
            let fix = |_| (rng.f64() > OPEN_SHARE).then(|| rng.u32(..));
            let fixed: Vec<_> = (0..self.steps.len()).map(fix).collect();
            spent += meter.turn(limit - spent, 0, |meter| sweep.rehearse(&fixed, meter))?;
            meter.tally(self.planner.pass_cost())?;
        }
        Ok(spent)
    }
}
