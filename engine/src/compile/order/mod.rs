//! Orders the steps of a program, and with them its coins, from the ground graph alone.
//!
//! Every method pays for what it must remember across a point in the order: the frontier. So an
//! order is scored by the sum of the states that its frontiers may have.

mod anneal;
mod greedy;
mod nets;
mod tasks;
mod width;

use fastrand::Rng;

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

/// The number of ways to build an order in one pass: three, each forward and backward.
pub(super) const RECIPES: usize = 6;

/// Makes orders for one program.
pub(super) struct Planner {
    tasks: Tasks,
    /// Where a sweep over a cycle might start and end.
    ends: Option<[u32; 2]>,
}

impl Planner {
    pub(super) fn new(steps: &Steps) -> Self {
        let tasks = Tasks::of(steps);
        let is_seed = |task: &u32| {
            let mut effects =
                tasks.steps[*task as usize].iter().flat_map(|it| &steps.effects[*it as usize]);
            effects.any(|it| it.source.is_none() && steps.is_fluid[it.head.index()])
        };
        let end = (0..tasks.len() as u32).find(is_seed).map(|seed| farthest(&tasks, seed));
        let ends = end.map(|end| [farthest(&tasks, end), end]);
        Self { tasks, ends }
    }

    /// What one pass over the tasks costs in steps.
    pub(super) fn pass_cost(&self) -> u64 {
        8 + 2 * (self.tasks.len() + self.tasks.nets.size() + self.tasks.before.size()) as u64
    }

    /// The best of a few greedy orders from random starts.
    pub(super) fn random(&self, tries: u64, rng: &mut Rng, budget: &Budget) -> Result<Order, Stop> {
        let view = View::new(&self.tasks, rng.bool());
        let tie = if rng.bool() { Tie::Oldest } else { Tie::Newest };
        let start = rng.choice(&self.tasks.sorted).copied();
        let order = self.scored(view.greedy(tie, start, budget)?);
        let other = (tries > 1).then(|| self.random(tries - 1, rng, budget)).transpose()?;
        Ok(other.filter(|other| other.score < order.score).unwrap_or(order))
    }

    /// `start` after `effort` steps of annealing, unless that made it worse.
    pub(super) fn annealed(
        &self,
        start: Order,
        effort: u64,
        rng: &mut Rng,
        budget: &Budget,
    ) -> Result<Order, Stop> {
        let order = anneal::anneal(&self.tasks, &start.tasks, effort, rng, budget)?;
        Ok(Some(self.scored(order)).filter(|order| order.score < start.score).unwrap_or(start))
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

    fn scored(&self, tasks: Vec<u32>) -> Order {
        let (mut steps, mut costs, mut score) = (Vec::new(), Vec::new(), 0.0);
        for (task, width) in tasks.iter().zip(self.tasks.widths(&tasks)) {
            steps.extend(&self.tasks.steps[*task as usize]);
            costs.resize(steps.len(), score);
            score += width::states(width);
        }
        Order { steps, costs, score, tasks }
    }
}
