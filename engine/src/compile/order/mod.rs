//! Orders the steps of a program, and with them its coins, from the ground graph alone.
//!
//! Every method pays for what it must remember across a point in the order: the frontier. So an
//! order is scored by the sum of 2^width of its frontiers.

mod anneal;
mod greedy;
mod nets;
mod tasks;

use self::greedy::{Tie, View, farthest};
use self::tasks::Tasks;
use super::steps::Steps;
use crate::budget::{Budget, Stop};

/// Steps in an order that settles every guard before it is read.
#[derive(Clone)]
pub(super) struct Order {
    pub(super) steps: Vec<u32>,
    /// For each position in `steps`, the part of the score that lies before it.
    pub(super) costs: Vec<f64>,
    pub(super) score: f64,
    tasks: Vec<u32>,
}

/// Frontiers that are wider than this are all equally hopeless, but for a slope to break ties.
const WIDEST: f64 = 200.0;

/// Searches for better and better orders.
pub(super) struct Planner {
    tasks: Tasks,
    /// Where a sweep over a cycle might start and end.
    ends: Option<[u32; 2]>,
    pub(super) best: Order,
    recipes_tried: usize,
    rng: fastrand::Rng,
}

/// The ways to build an order in one pass, each forward and backward.
pub(super) const RECIPES: usize = 6;

impl Planner {
    pub(super) fn new(steps: &Steps, budget: &Budget) -> Result<Self, Stop> {
        let tasks = Tasks::of(steps);
        budget.check()?;
        let is_seed = |task: &u32| {
            let mut effects =
                tasks.steps[*task as usize].iter().flat_map(|it| &steps.effects[*it as usize]);
            effects.any(|it| it.source.is_none() && steps.is_fluid[it.head.index()])
        };
        let end = (0..tasks.len() as u32).find(is_seed).map(|seed| farthest(&tasks, seed));
        let ends = end.map(|end| [farthest(&tasks, end), end]);
        let best = Order { steps: vec![], costs: vec![], score: f64::INFINITY, tasks: vec![] };
        let rng = fastrand::Rng::with_seed(0);
        let mut planner = Self { tasks, ends, best, recipes_tried: 1, rng };
        planner.best = planner.recipe(0, budget)?;
        Ok(planner)
    }

    /// What one pass over the tasks costs in steps.
    pub(super) fn pass_cost(&self) -> usize {
        8 + 2 * (self.tasks.len() + self.tasks.nets.size() + self.tasks.before.size())
    }

    /// Spends up to `effort` steps on finding a better order, and returns how many.
    pub(super) fn improve(&mut self, effort: usize, budget: &Budget) -> Result<usize, Stop> {
        let (pass, mut spent) = (self.pass_cost(), 0);
        while self.recipes_tried < RECIPES {
            if spent + pass > self.worth(effort) {
                return Ok(spent);
            }
            self.consider(self.recipe(self.recipes_tried, budget)?);
            self.recipes_tried += 1;
            spent += pass;
        }
        while spent + pass <= self.worth(effort) / 4 {
            let view = View::new(&self.tasks, self.rng.bool());
            let tie = if self.rng.bool() { Tie::Oldest } else { Tie::Newest };
            let start = self.rng.choice(&self.tasks.sorted).copied();
            self.consider(self.scored(view.greedy(tie, start, budget)?));
            spent += pass;
        }
        let rest = self.worth(effort).saturating_sub(spent);
        if rest > pass && self.best.score < WIDEST.exp2() {
            let order = self.annealed(rest, budget)?;
            self.consider(order);
            spent += rest;
        }
        Ok(spent)
    }

    /// The best order so far, after `effort` steps of annealing.
    pub(super) fn annealed(&mut self, effort: usize, budget: &Budget) -> Result<Order, Stop> {
        let order = anneal::anneal(&self.tasks, &self.best.tasks, effort, &mut self.rng, budget)?;
        Ok(self.scored(order))
    }

    /// As much of `effort` as the best order can repay.
    fn worth(&self, effort: usize) -> usize {
        effort.min((self.best.score / 2.0) as usize)
    }

    /// One of the [`RECIPES`].
    pub(super) fn recipe(&self, number: usize, budget: &Budget) -> Result<Order, Stop> {
        let view = View::new(&self.tasks, number % 2 == 1);
        let start = self.ends.map(|ends| ends[number % 2]);
        Ok(self.scored(match number / 2 {
            0 => view.greedy(Tie::Oldest, start, budget)?,
            1 => view.greedy(Tie::Newest, start, budget)?,
            _ => view.depth_first(),
        }))
    }

    /// Each step right after those that it needs, which keeps the subtrees of a formula whole.
    pub(super) fn depth_first(&self) -> Order {
        self.scored(View::new(&self.tasks, false).depth_first())
    }

    fn consider(&mut self, order: Order) {
        if order.score < self.best.score {
            self.best = order;
        }
    }

    fn scored(&self, tasks: Vec<u32>) -> Order {
        let (mut steps, mut costs, mut score) = (Vec::new(), Vec::new(), 0.0);
        for (task, width) in tasks.iter().zip(self.tasks.widths(&tasks)) {
            steps.extend(&self.tasks.steps[*task as usize]);
            costs.resize(steps.len(), score);
            score += width.min(WIDEST).exp2() * (1.0 + (width - WIDEST).max(0.0));
        }
        Order { steps, costs, score, tasks }
    }
}
