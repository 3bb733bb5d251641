//! Variable orders: orders of the steps of a program, and so of its coins, from its graph alone.
//!
//! Every method pays for what it must remember across a point in the order: the frontier. So an
//! order is scored by the sum of the states that its frontiers may have. For the chain
//! `b :- a, x. c :- b, y. d :- c, z.` the order `x y z` keeps one atom at a time and scores 2 at
//! each cut, while an order that leaps about a cycle keeps both ends of every piece.
//!
//! The least width of the widest frontier is the pathwidth, or vertex separation number
//! (Kinnersley 1992), which is NP-hard to find. So orders are built `greedy`, and improved by
//! `anneal`ing. Both see the program as a factor graph: `variables` that are joined by `factors`.

mod anneal;
mod factors;
mod greedy;
mod search;
mod variables;
mod width;

use fastrand::Rng;

use self::factors::FactorGraph;
use self::greedy::{DirectedView, Tie, farthest};
pub(super) use self::search::OrderSearch;
use super::steps::Steps;
use crate::budget::{Budget, Stop};

/// Steps in an order that settles every guard before it is read.
#[derive(Clone)]
pub(super) struct StepOrder {
    pub(super) steps: Vec<u32>,
    /// For each position in `steps`, the part of the score that lies before it.
    pub(super) costs: Vec<f64>,
    pub(super) score: f64,
    factors: Vec<u32>,
}

/// The number of ways to build an order in one pass: three, each forward and backward.
pub(super) const RECIPES: usize = 6;

/// Makes orders for one program.
pub(super) struct OrderPlanner {
    factors: FactorGraph,
    /// Where a sweep over a cycle might start and end.
    ends: Option<[u32; 2]>,
}

impl OrderPlanner {
    pub(super) fn new(steps: &Steps) -> Self {
        let factors = FactorGraph::of(steps);
        let is_seed = |factor: &u32| {
            let mut effects =
                factors.steps[*factor as usize].iter().flat_map(|it| &steps.effects[*it as usize]);
            effects.any(|it| it.source.is_none() && steps.is_recursive[it.head.index()])
        };
        let end = (0..factors.len() as u32).find(is_seed).map(|seed| farthest(&factors, seed));
        let ends = end.map(|end| [farthest(&factors, end), end]);
        Self { factors, ends }
    }

    /// What one pass over the factors costs in steps.
    pub(super) fn pass_cost(&self) -> u64 {
        8 + 2
            * (self.factors.len() + self.factors.variables.size() + self.factors.before.size())
                as u64
    }

    /// The best of a few greedy orders from random starts.
    pub(super) fn random(
        &self,
        tries: u64,
        rng: &mut Rng,
        budget: &Budget,
    ) -> Result<StepOrder, Stop> {
        let view = DirectedView::new(&self.factors, rng.bool());
        let tie = if rng.bool() { Tie::Oldest } else { Tie::Newest };
        let start = rng.choice(&self.factors.sorted).copied();
        let order = self.scored(view.greedy(tie, start, budget)?);
        let other = (tries > 1).then(|| self.random(tries - 1, rng, budget)).transpose()?;
        Ok(other.filter(|other| other.score < order.score).unwrap_or(order))
    }

    /// `start` after `effort` steps of annealing, unless that made it worse.
    pub(super) fn annealed(
        &self,
        start: StepOrder,
        effort: u64,
        rng: &mut Rng,
        budget: &Budget,
    ) -> Result<StepOrder, Stop> {
        let order = anneal::anneal(&self.factors, &start.factors, effort, rng, budget)?;
        Ok(Some(self.scored(order)).filter(|order| order.score < start.score).unwrap_or(start))
    }

    /// One of the [`RECIPES`].
    pub(super) fn recipe(&self, number: usize, budget: &Budget) -> Result<StepOrder, Stop> {
        let view = DirectedView::new(&self.factors, number % 2 == 1);
        let start = self.ends.map(|ends| ends[number % 2]);
        Ok(self.scored(match number / 2 {
            0 => view.greedy(Tie::Oldest, start, budget)?,
            1 => view.greedy(Tie::Newest, start, budget)?,
            _ => view.depth_first(),
        }))
    }

    /// Each step right after those that it needs, which keeps the subtrees of a formula whole.
    pub(super) fn depth_first(&self) -> StepOrder {
        self.scored(DirectedView::new(&self.factors, false).depth_first())
    }

    fn scored(&self, factors: Vec<u32>) -> StepOrder {
        let (mut steps, mut costs, mut score) = (Vec::new(), Vec::new(), 0.0);
        for (factor, width) in factors.iter().zip(self.factors.widths(&factors)) {
            steps.extend(&self.factors.steps[*factor as usize]);
            costs.resize(steps.len(), score);
            score += width::states(width);
        }
        StepOrder { steps, costs, score, factors }
    }
}
