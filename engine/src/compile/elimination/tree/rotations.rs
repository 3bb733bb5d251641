//! Improves a tree by simulated annealing over rotations.
//!
//! The rotation `((a b) c) -> ((a c) b)` changes one inner table and the price of two joins, and
//! nothing else. It is judged by the ratio of those prices (Kalachev, Panteleev and Yung,
//! "Multi-tensor contraction for XEB verification of quantum circuits", 2021).

use super::price::{self, Overlap, TableShape};
use super::{Hypergraph, JoinTree};
use crate::budget::{Budget, Stop};

/// At first a rotation that doubles the price of its joins is taken once in `2^(1 / this)` times.
const FIRST_TEMPERATURE: f64 = 0.25;
/// Joins that cost less than this share of the mean are left alone.
const NEGLIGIBLE: f64 = 0.002;

/// Which of the four tables around a rotation have a vertex.
const IN_A: u8 = 1;
const IN_B: u8 = 2;
const IN_C: u8 = 4;
const IN_RESULT: u8 = 8;

pub(super) struct Rotator<'a> {
    graph: &'a Hypergraph,
    tree: &'a mut JoinTree,
    marks: Vec<u8>,
    scope: Vec<u32>,
}

impl<'a> Rotator<'a> {
    pub(super) fn new(graph: &'a Hypergraph, tree: &'a mut JoinTree) -> Self {
        Self { graph, tree, marks: vec![0; graph.vertices.len()], scope: Vec::new() }
    }

    /// Takes every rotation that gains, for as long as a sweep gains more than it costs.
    pub(super) fn descend(&mut self, budget: &Budget) -> Result<(), Stop> {
        loop {
            let (price, start) = (self.tree.price(), budget.spent());
            self.sweep(budget, |this, node| {
                (0..4).any(|rotation| this.rotate(node, rotation, 1.0));
                4
            })?;
            let cost = (budget.spent() - start) as f64 * price::NANOSECONDS_PER_STEP;
            if price - self.tree.price() <= cost.max(0.01 * price) {
                return Ok(());
            }
        }
    }

    /// Cools from hot to cold in about `steps` steps.
    pub(super) fn anneal(
        &mut self,
        steps: u64,
        rng: &mut fastrand::Rng,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let end = budget.spent() + steps;
        while let Some(left) = end.checked_sub(budget.spent()) {
            let temperature = FIRST_TEMPERATURE * left as f64 / steps as f64;
            let ratios: [f64; 16] =
                std::array::from_fn(|it| libm::pow(16.0 / (it as f64 + 0.5), temperature));
            budget.spend(2 * ratios.len())?;
            self.sweep(budget, |this, node| {
                let random = rng.u64(..) as usize;
                this.rotate(node, random % 4, ratios[random / 4 % ratios.len()]);
                1
            })?;
        }
        self.descend(budget)
    }

    /// Visits the joins that matter. `visit` says how many rotations it tried.
    fn sweep(
        &mut self,
        budget: &Budget,
        mut visit: impl FnMut(&mut Self, usize) -> usize,
    ) -> Result<(), Stop> {
        let joins = self.graph.scopes.len()..self.tree.nodes.len();
        let negligible = NEGLIGIBLE * self.tree.price() / joins.len() as f64;
        budget.spend(1 + joins.len() / 6)?;
        for index in joins {
            let node = &self.tree.nodes[index];
            let children = node.children.into_iter().flatten();
            if node.price + children.map(|it| self.tree.node(it).price).sum::<f64>() >= negligible {
                let steps = 2 + node.scope.len() / 6;
                budget.spend(steps * visit(self, index))?;
            }
        }
        Ok(())
    }

    /// Makes one of the four rotations at a node, if that multiplies the price by under `ratio`.
    fn rotate(&mut self, outer: usize, rotation: usize, ratio: f64) -> bool {
        let (nodes, vertices) = (&self.tree.nodes, &self.graph.vertices);
        let Some(children) = nodes[outer].children else { return false };
        let (inner, c) = (children[rotation / 2] as usize, children[1 - rotation / 2]);
        let Some(grandchildren) = nodes[inner].children else { return false };
        let (a, b) = (grandchildren[rotation % 2], grandchildren[1 - rotation % 2]);
        let [node_a, node_b, node_c] = [a, b, c].map(|node| &nodes[node as usize]);
        let around = [(node_a, IN_A), (node_b, IN_B), (node_c, IN_C), (&nodes[outer], IN_RESULT)];
        for (node, mark) in around {
            node.scope.iter().for_each(|vertex| self.marks[*vertex as usize] |= mark);
        }
        self.scope.clear();
        let (mut shape, mut first, mut second) = (TableShape::SCALAR, Overlap::NONE, Overlap::NONE);
        // Each vertex is in two of the tables or more, so this clears every mark.
        for vertex in node_a.scope.iter().chain(&node_c.scope) {
            let marks = std::mem::take(&mut self.marks[*vertex as usize]);
            let (domain, is_kept) = (vertices[*vertex as usize], marks & (IN_B | IN_RESULT) != 0);
            if marks & (IN_A | IN_C) == IN_A | IN_C {
                first.add(domain, is_kept);
            }
            if is_kept {
                self.scope.push(*vertex);
                shape.add(domain);
            }
            if marks & IN_B != 0 {
                second.add(domain, marks & IN_RESULT != 0);
            }
        }
        node_b.scope.iter().for_each(|vertex| self.marks[*vertex as usize] = 0);
        shape.links = node_a.shape.links + node_c.shape.links;
        let first = price::of_join(&node_a.shape, &node_c.shape, first, &shape);
        let second = price::of_join(&shape, &node_b.shape, second, &nodes[outer].shape);
        if first + second >= ratio * (nodes[inner].price + nodes[outer].price) {
            return false;
        }
        let node = &mut self.tree.nodes[inner];
        (node.children, node.shape, node.price) = (Some([a, c]), shape, first);
        node.scope.clear();
        node.scope.extend_from_slice(&self.scope);
        let node = &mut self.tree.nodes[outer];
        (node.children, node.price) = (Some([inner as u32, b]), second);
        true
    }
}
