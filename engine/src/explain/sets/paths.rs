//! The paths through a decision diagram, cheapest first.
//!
//! In the diagram of the witnesses `{a, b}` and `{c}`, an edge that takes a fact costs `-ln p` and
//! one that skips it costs nothing. So the cheapest path is the likeliest witness, and the next is
//! the cheapest that turns off it somewhere (Lawler, "A procedure for computing the K best
//! solutions to discrete optimization problems", 1972).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::budget::{Budget, Stop};
use crate::real::Real;

/// A multiple of `-ln p`. Whole numbers add up the same in any order, so ties stay ties.
pub(super) type Cost = u128;

pub(super) const UNREACHABLE: Cost = Cost::MAX;
/// More than the probabilities of any set cost, so that adding it for each literal sorts by size.
pub(super) const ONE_LITERAL: Cost = 1 << 80;

/// The cost of a probability. It is never 0, so a set costs more than its subsets.
pub(super) fn cost_of(probability: Real) -> Cost {
    (probability.surprisal().min(1e4) * 2f64.powi(32)) as Cost + 1
}

#[derive(Clone, Copy)]
pub(super) struct PricedEdge {
    pub(super) label: usize,
    pub(super) cost: Cost,
    pub(super) child: u32,
}

/// Each path but the first leaves an earlier one at some edge and then goes on as cheaply as
/// it can, so finding one costs its length however many are tied.
pub(super) struct Paths<Edges> {
    edges: Edges,
    root: u32,
    /// The cheapest way on from each node.
    onward: Vec<Cost>,
    found: Vec<Vec<PricedEdge>>,
    /// What `found` holds.
    bytes: usize,
    detours: BinaryHeap<Reverse<Detour>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Detour {
    cost: Cost,
    path: u32,
    shared: u32,
    label: u32,
}

impl<Edges: Fn(u32) -> Out, Out: Iterator<Item = PricedEdge>> Paths<Edges> {
    /// The paths from `root` to `target`, which is node 0 or 1. Children come before parents,
    /// and the edges out of a node have different labels.
    pub(super) fn new(edges: Edges, root: u32, target: u32, budget: &Budget) -> Result<Self, Stop> {
        let mut onward = Vec::with_capacity(root as usize + 2);
        onward.extend([UNREACHABLE; 2]);
        onward[target as usize] = 0;
        for node in 2..=root {
            budget.spend(1)?;
            let costs = edges(node).map(|it| it.cost.saturating_add(onward[it.child as usize]));
            onward.push(costs.min().unwrap_or(UNREACHABLE));
        }
        Ok(Self { edges, root, onward, found: Vec::new(), bytes: 0, detours: BinaryHeap::new() })
    }

    /// The cost of the path that [`Paths::next`] gives next.
    pub(super) fn peek(&self) -> Option<Cost> {
        if self.found.is_empty() {
            return Some(self.onward[self.root as usize]).filter(|it| *it != UNREACHABLE);
        }
        self.detours.peek().map(|it| it.0.cost)
    }

    pub(super) fn next(&mut self, budget: &Budget) -> Result<Option<&[PricedEdge]>, Stop> {
        let Some(cost) = self.peek() else { return Ok(None) };
        let mut path = Vec::new();
        if let Some(Reverse(detour)) = self.detours.pop() {
            path.extend(&self.found[detour.path as usize][..detour.shared as usize]);
            let mut edges = (self.edges)(self.end(&path));
            path.extend(edges.find(|edge| edge.label == detour.label as usize));
        }
        while self.end(&path) >= 2 {
            let taken = self.branch(&path, cost);
            path.push(taken);
        }
        budget.spend(path.len())?;
        self.bytes += size_of_val(&path[..]);
        budget.hold(self.bytes + size_of::<Detour>() * self.detours.len())?;
        self.found.push(path);
        Ok(self.found.last().map(Vec::as_slice))
    }

    /// The cheapest edge on from the end of `path`. The others are kept as detours.
    fn branch(&mut self, path: &[PricedEdge], cost: Cost) -> PricedEdge {
        let node = self.end(path);
        let mut taken = None;
        for edge in (self.edges)(node) {
            let onward = edge.cost.saturating_add(self.onward[edge.child as usize]);
            let extra = onward - self.onward[node as usize];
            if extra == 0 && taken.is_none() {
                taken = Some(edge);
            } else if onward != UNREACHABLE {
                self.detours.push(Reverse(Detour {
                    cost: cost.saturating_add(extra),
                    path: self.found.len() as u32,
                    shared: path.len() as u32,
                    label: edge.label as u32,
                }));
            }
        }
        taken.expect("a node's cost is that of one of its edges")
    }

    fn end(&self, path: &[PricedEdge]) -> u32 {
        path.last().map_or(self.root, |edge| edge.child)
    }
}
