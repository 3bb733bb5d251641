//! Looks for the best order, for as long as that seems worth it.

use super::frontier::Sweep;
use super::order::{Order, Planner, RECIPES};
use super::steps::Steps;
use crate::budget::{Budget, Stop};
use crate::logic::Logic;

/// The bounds on one run of annealing, in passes over the program.
const SHORTEST_RUN: u64 = 8;
const LONGEST_RUN: u64 = 200;
/// Only the best of this many runs is rehearsed, when that is the dearer part.
const MOST_RUNS: u64 = 8;
/// Annealing is no use on a frontier that is hopelessly wide.
const HIGHEST_SCORE: f64 = 1e18;

/// The largest program whose orders are rehearsed.
const MOST_REHEARSED_STEPS: usize = 300;
/// Rehearsals are for orders that may take at least this many steps.
const LEAST_REHEARSED_EFFORT: u64 = 30_000;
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
#[derive(Clone)]
pub(super) struct OrderSearch {
    rng: fastrand::Rng,
    /// The steps that it has taken, with each pass at its usual cost.
    spent: u64,
    pub(super) best: Order,
    /// The steps that rehearsing the best order took, once orders are rehearsed.
    rehearsal: Option<u64>,
    rehearsals: usize,
    recipes_tried: usize,
    has_annealed: bool,
    /// How many searches in a row have annealed and gained next to nothing.
    failures: u32,
}

/// The problem whose orders are searched.
pub(super) struct Space<'a> {
    pub(super) logic: &'a Logic,
    pub(super) steps: &'a Steps,
    pub(super) planner: &'a Planner,
    pub(super) is_plain: bool,
}

impl OrderSearch {
    pub(super) fn new(planner: &Planner, budget: &Budget) -> Result<Self, Stop> {
        budget.spend(2 * planner.pass_cost() as usize)?;
        let best = planner.recipe(0, budget)?;
        Ok(Self {
            rng: fastrand::Rng::with_seed(0),
            spent: 0,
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
    pub(super) fn improve(
        &mut self,
        space: &Space,
        effort: u64,
        budget: &Budget,
    ) -> Result<f64, Stop> {
        let (pass, steps_at_start) = (space.planner.pass_cost(), self.spent);
        let is_dense = space.steps.is_linear && space.steps.is_recursive.contains(&true);
        let rehearses = is_dense && space.steps.len() <= MOST_REHEARSED_STEPS;
        let effort = if rehearses { effort } else { effort >> self.failures.min(3) };
        let mut share = 1.0;
        loop {
            // The score is near the truth for bits, but may be far below it for implications.
            let worth = self.best.score * if is_dense { 256.0 } else { 0.5 };
            let left = effort.min(worth as u64).saturating_sub(self.spent - steps_at_start);
            let order = if self.recipes_tried < RECIPES && left >= pass {
                self.recipes_tried += 1;
                self.spent += pass;
                space.planner.recipe(self.recipes_tried - 1, budget)?
            } else if left >= SHORTEST_RUN * pass && self.best.score < HIGHEST_SCORE {
                let can_afford_more =
                    left >= self.rehearsal.map_or(LEAST_REHEARSED_EFFORT, |it| 12 * it);
                if rehearses && can_afford_more && self.rehearsals < MOST_REHEARSALS {
                    self.rehearsals *= 2;
                    self.rehearsal =
                        Some(self.rehearse(space, &self.best.clone(), 8 * left, budget)?);
                }
                self.anneal(space, left.min(self.rehearsal.unwrap_or(left)), budget)?
            } else {
                let has_failed = self.has_annealed && share > 0.9;
                self.failures = if has_failed { self.failures + 1 } else { 0 };
                return Ok(share);
            };
            share *= self.consider(space, order, budget)?;
        }
    }

    /// Annealing rarely changes the overall shape of an order, so runs start from new ones too.
    fn anneal(&mut self, space: &Space, effort: u64, budget: &Budget) -> Result<Order, Stop> {
        let pass = space.planner.pass_cost();
        let passes = (effort / pass).clamp(SHORTEST_RUN, LONGEST_RUN);
        let mut runs = Vec::new();
        for _ in 0..(effort / (passes * pass)).clamp(1, MOST_RUNS) {
            self.spent += passes * pass;
            let start = match std::mem::replace(&mut self.has_annealed, true) {
                true => space.planner.random(1 + passes / 16, &mut self.rng, budget)?,
                false => self.best.clone(),
            };
            runs.push(space.planner.annealed(start, passes * pass, &mut self.rng, budget)?);
        }
        let best = runs.into_iter().min_by(|first, second| first.score.total_cmp(&second.score));
        Ok(best.expect("there is at least one run"))
    }

    /// Keeps `order` if it is the best, and returns its cost as a share of the last best, or 1.
    fn consider(&mut self, space: &Space, order: Order, budget: &Budget) -> Result<f64, Stop> {
        let (mut share, mut rehearsal) = (order.score / self.best.score, None);
        if let Some(best) = self.rehearsal.filter(|_| share < 2.5) {
            let limit = 1 + (best as f64 / share.powf(1.0 / REHEARSAL_POWER)) as u64;
            let steps = self.rehearse(space, &order, limit, budget)?;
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
    fn rehearse(
        &mut self,
        space: &Space,
        order: &Order,
        limit: u64,
        budget: &Budget,
    ) -> Result<u64, Stop> {
        let (mut rng, mut spent) = (fastrand::Rng::with_seed(0), 1);
        let open =
            OPEN_SHARE + OPEN_SHARE_STEP * f64::from((self.rehearsals / FEWEST_REHEARSALS).ilog2());
        let fix = |index: usize| {
            let rest = index as f64 / space.steps.len() as f64 - open;
            (rest >= 0.0).then_some(rest < FIRST_SHARE)
        };
        let mut fixed: Vec<_> = (0..space.steps.len()).map(fix).collect();
        for _ in 0..self.rehearsals {
            let sweep = Sweep::new(space.logic, space.steps, order.clone(), space.is_plain);
            let Some(sweep) = sweep.filter(|_| spent < limit) else { return Ok(spent.max(limit)) };
            rng.shuffle(&mut fixed);
            let steps = sweep.rehearse(&fixed, limit - spent, budget)?;
            spent += steps;
            self.spent += steps + space.planner.pass_cost();
        }
        Ok(spent)
    }
}
