//! Looks for a cheap tree, with an effort in proportion to the price of the best one so far.

use super::rotations::Rotator;
use super::{Hypergraph, JoinTree, NANOSECONDS_PER_STEP, VertexRole, min_fill};
use crate::budget::{Budget, Stop};

/// The search ends when it has cost this share of what its tree will.
const EFFORT_PER_PRICE: f64 = 0.4;
/// On cycles the price is rough, and joins that are alike are listed only once.
const EFFORT_PER_PRICE_ON_CYCLES: f64 = 0.1;
/// The orders of elimination that are tried before any annealing.
const FIRST_ORDERS: u32 = 3;
/// Noisy orders follow them. More gain less than annealing does in the same time.
const RESTARTS: u32 = 2;
/// Each annealing is twice as long as the last, so this many that gain nothing end the search.
const MOST_STALLS: u32 = 4;
/// A tree that keeps more than this share of the price is no gain.
const STALL: f64 = 0.95;

pub(in super::super) struct TreeSearch {
    pub(in super::super) tree: JoinTree,
    /// The steps that one pass over the tree takes.
    price: f64,
    /// The steps that the attempts so far took.
    effort: u64,
    effort_per_price: f64,
    attempts: u32,
    /// How many annealings in a row have gained next to nothing.
    stalls: u32,
}

impl TreeSearch {
    /// Makes the quick attempts. `None` if the graph is hopelessly wide.
    pub(in super::super) fn start(
        graph: &Hypergraph,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let (start, mut best) = (budget.spent(), None::<Self>);
        for attempt in 0..FIRST_ORDERS {
            if best.as_ref().is_some_and(|best| !best.is_promising()) {
                break;
            }
            if let Some(tree) = fresh_tree(graph, attempt, budget)? {
                match &mut best {
                    Some(best) => best.offer(tree),
                    None => {
                        best = Some(Self {
                            price: steps(&tree),
                            tree,
                            effort: 0,
                            effort_per_price: effort_per_price(graph),
                            attempts: 0,
                            stalls: 0,
                        })
                    }
                }
            }
            if let Some(best) = &mut best {
                (best.effort, best.attempts) = (budget.spent() - start, attempt + 1);
            }
        }
        Ok(best)
    }

    pub(in super::super) fn price(&self) -> f64 {
        self.price
    }

    pub(in super::super) fn effort(&self) -> f64 {
        self.effort as f64
    }

    /// Whether another attempt is likely to gain more than it costs.
    pub(in super::super) fn is_promising(&self) -> bool {
        self.stalls < MOST_STALLS && self.steps_to_spare() > self.effort as f64 / 3.0
    }

    /// Makes one more attempt. One that is stopped leaves no trace, so the tree that comes of the
    /// search does not depend on the turns of the budget.
    pub(in super::super) fn attempt(
        &mut self,
        graph: &Hypergraph,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let start = budget.spent();
        let tree = if self.attempts < FIRST_ORDERS + RESTARTS {
            fresh_tree(graph, self.attempts, budget)?
        } else {
            let (mut tree, rng) = (self.tree.clone(), &mut seeded(self.attempts));
            let steps = self.steps_to_spare().min(self.effort as f64) as u64;
            Rotator::new(graph, &mut tree).anneal(steps.max(1), rng, budget)?;
            self.stalls = if self::steps(&tree) > STALL * self.price { self.stalls + 1 } else { 0 };
            Some(tree)
        };
        tree.into_iter().for_each(|tree| self.offer(tree));
        self.effort += budget.spent() - start;
        self.attempts += 1;
        Ok(())
    }

    fn steps_to_spare(&self) -> f64 {
        self.effort_per_price * self.price - self.effort as f64
    }

    fn offer(&mut self, tree: JoinTree) {
        if steps(&tree) < self.price {
            (self.price, self.tree) = (steps(&tree), tree);
        }
    }
}

fn effort_per_price(graph: &Hypergraph) -> f64 {
    let is_cyclic = graph.vertices.iter().any(|vertex| vertex.role == VertexRole::Cyclic);
    if is_cyclic { EFFORT_PER_PRICE_ON_CYCLES } else { EFFORT_PER_PRICE }
}

fn steps(tree: &JoinTree) -> f64 {
    tree.price() / NANOSECONDS_PER_STEP
}

fn seeded(attempt: u32) -> fastrand::Rng {
    fastrand::Rng::with_seed(attempt.into())
}

/// The tree of min-fill, then those of a sweep by waves each way, then noisy min-fill.
fn fresh_tree(graph: &Hypergraph, attempt: u32, budget: &Budget) -> Result<Option<JoinTree>, Stop> {
    let (start, vertices) = (budget.spent(), 0..graph.vertices.len() as u32);
    let order = match attempt {
        0 => min_fill::order(graph, None, budget)?,
        1 => Some(vertices.collect()),
        2 => Some(vertices.rev().collect()),
        _ => min_fill::order(graph, Some(&mut seeded(attempt)), budget)?,
    };
    let Some(order) = order else { return Ok(None) };
    let Some(mut tree) = JoinTree::of_order(graph, &order, budget)? else { return Ok(None) };
    if effort_per_price(graph) * steps(&tree) > (budget.spent() - start) as f64 {
        Rotator::new(graph, &mut tree).descend(budget)?;
    }
    Ok(Some(tree))
}
