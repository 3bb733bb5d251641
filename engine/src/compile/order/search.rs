//! Looks for the best order, for as long as that seems worth it.

use super::{OrderPlanner, RECIPES, StepOrder};
use crate::budget::{Budget, Stop};
use crate::compile::steps::Steps;

/// The bounds on one run of annealing, in passes over the program. Runs rarely change the overall
/// shape of an order, so beyond the longest it is better to start again elsewhere.
const SHORTEST_RUN: u64 = 8;
const LONGEST_RUN: u64 = 200;
/// A run starts from the best of some random orders, one for this many of its passes.
const PASSES_PER_START: u64 = 16;
/// Annealing is no use on a frontier that is hopelessly wide.
const HIGHEST_SCORE: f64 = 1e18;
/// The steps of searching that one unit of score can repay. The score is near the true cost for
/// plain atoms, but may be far below it for the implications on a cycle.
const WORTH_WITHOUT_CYCLES: f64 = 0.5;
const WORTH_WITH_CYCLES: f64 = 256.0;
/// A search that leaves more than this share of the score has failed.
const FAILED_SHARE: f64 = 0.9;
/// Each failure in a row halves the effort of the next search, up to this many times.
const MOST_HALVINGS: u32 = 3;

/// First tries the one-pass recipes, and then anneals from many starts.
#[derive(Clone)]
pub(in crate::compile) struct OrderSearch {
    pub(in crate::compile) best: StepOrder,
    worth: f64,
    rng: fastrand::Rng,
    recipes_tried: usize,
    has_annealed: bool,
    failures: u32,
}

impl OrderSearch {
    pub(in crate::compile) fn new(
        steps: &Steps,
        planner: &OrderPlanner,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.spend(2 * planner.pass_cost() as usize)?;
        let sweeps_cycle = steps.is_linear && steps.is_recursive.contains(&true);
        Ok(Self {
            best: planner.recipe(0, budget)?,
            worth: if sweeps_cycle { WORTH_WITH_CYCLES } else { WORTH_WITHOUT_CYCLES },
            rng: fastrand::Rng::with_seed(0),
            recipes_tried: 1,
            has_annealed: false,
            failures: 0,
        })
    }

    /// The search after about `effort` more steps, or what the best order can repay if that is
    /// less. This one is left as it is, so an interruption leaves no trace.
    pub(in crate::compile) fn continued(
        &self,
        planner: &OrderPlanner,
        effort: u64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (pass, effort) = (planner.pass_cost(), effort >> self.failures.min(MOST_HALVINGS));
        let (mut next, mut passes_spent) = (self.clone(), 0);
        loop {
            let affordable = effort.min((next.best.score * self.worth) as u64) / pass;
            let passes = affordable.saturating_sub(passes_spent).min(LONGEST_RUN);
            let order = if next.recipes_tried < RECIPES && passes > 0 {
                (next.recipes_tried, passes_spent) = (next.recipes_tried + 1, passes_spent + 1);
                planner.recipe(next.recipes_tried - 1, budget)?
            } else if passes >= SHORTEST_RUN && next.best.score < HIGHEST_SCORE {
                passes_spent += passes;
                let start = match std::mem::replace(&mut next.has_annealed, true) {
                    true => planner.random(1 + passes / PASSES_PER_START, &mut next.rng, budget)?,
                    false => next.best.clone(),
                };
                planner.annealed(start, passes * pass, &mut next.rng, budget)?
            } else {
                let has_failed = next.best.score > FAILED_SHARE * self.best.score;
                next.failures = if has_failed && next.has_annealed { self.failures + 1 } else { 0 };
                return Ok(next);
            };
            if order.score < next.best.score {
                next.best = order;
            }
        }
    }
}
