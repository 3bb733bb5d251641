//! A binary tree of joins over the factors of one batch.
//!
//! A join multiplies two tables and sums out the vertices that no other table has. For the chain
//! `a -> b -> c`, the tree `((P(a) P(b|a)) P(c|b))` has the inner tables `(b)` and `(c)`, and the
//! tree `((P(a) P(c|b)) P(b|a))` has `(a b c)`. An order of elimination gives a first tree
//! (Dechter, "Bucket elimination", 1999), which `rotations` then improve.

mod min_fill;
mod price;
mod rotations;
mod search;

use smallvec::SmallVec;

pub(in crate::compile) use self::price::NANOSECONDS_PER_STEP;
pub(super) use self::price::{Overlap, TableShape};
pub(super) use self::search::TreeSearch;
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

/// The atoms of cycles that one join can have. A set of them is a byte, and more have too many
/// states anyway.
pub(super) const MOST_ATOMS: usize = 8;

/// What the tree needs to know of the factors: a hypergraph with a leaf for each edge.
#[derive(Default)]
pub(super) struct Hypergraph {
    /// Parents come first. Each is in two leaves or more.
    pub(super) vertices: Vec<Domain>,
    /// For each leaf, with the vertex that varies fastest first.
    pub(super) scopes: Lists<u32>,
    /// For each leaf, the number of its entries that are not zero.
    pub(super) cells: Vec<u32>,
    /// The leaves by which, on a coin of their own, atoms of a cycle imply another.
    pub(super) links: Vec<u32>,
}

impl Hypergraph {
    /// The entries of a dense table over `scope`, unless they are too many to number.
    pub(super) fn size(&self, scope: &[u32]) -> Option<u32> {
        scope.iter().try_fold(1_u32, |size, it| size.checked_mul(self.vertices[*it as usize].size))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub(super) size: u32,
    pub(super) role: VertexRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VertexRole {
    Plain,
    Accumulator,
    /// An atom on a cycle.
    Cyclic,
}

/// The leaves come first, as in the graph.
#[derive(Clone)]
pub(super) struct JoinTree {
    pub(super) nodes: Vec<TreeNode>,
    pub(super) root: u32,
}

#[derive(Clone)]
pub(super) struct TreeNode {
    pub(super) children: Option<[u32; 2]>,
    /// The vertices that occur both below it and elsewhere, in no order.
    pub(super) scope: SmallVec<[u32; 6]>,
    pub(super) shape: TableShape,
    /// The nanoseconds that its own join takes.
    price: f64,
}

impl JoinTree {
    /// Joins the tables that have each vertex of `order` in turn, or `None` if that is hopeless.
    fn of_order(graph: &Hypergraph, order: &[u32], budget: &Budget) -> Result<Option<Self>, Stop> {
        let mut joiner = Joiner::new(graph);
        let mut turns = vec![0; order.len()];
        (0..).zip(order).for_each(|(turn, vertex)| turns[*vertex as usize] = turn);
        let turn_of = |node: &TreeNode| {
            node.scope.iter().map(|vertex| turns[*vertex as usize]).min().unwrap_or(order.len())
        };
        let mut buckets = vec![SmallVec::<[u32; 4]>::new(); order.len() + 1];
        for (leaf, node) in (0..).zip(&joiner.nodes) {
            buckets[turn_of(node)].push(leaf);
        }
        for turn in 0..order.len() {
            let bucket = std::mem::take(&mut buckets[turn]);
            if bucket.is_empty() {
                continue;
            }
            let Some(joined) = joiner.join_all(&bucket) else { return Ok(None) };
            let node = &joiner.nodes[joined as usize];
            budget.spend(bucket.len() * (4 + node.scope.len() / 4))?;
            buckets[turn_of(node)].push(joined);
        }
        let root = joiner.join_all(&buckets[order.len()]);
        Ok(root.map(|root| Self { nodes: joiner.nodes, root }))
    }

    /// The nanoseconds that building the joins and one pass take.
    pub(super) fn price(&self) -> f64 {
        self.nodes.iter().map(|node| node.price).sum()
    }

    /// The entries of all the inner tables.
    pub(super) fn entries(&self) -> f64 {
        let inner = self.nodes.iter().filter(|node| node.children.is_some());
        inner.map(|node| node.shape.entries()).sum()
    }

    pub(super) fn node(&self, node: u32) -> &TreeNode {
        &self.nodes[node as usize]
    }

    /// Every node, each right after the nodes below it. A first child comes after its sibling.
    pub(super) fn post_order(&self) -> Vec<u32> {
        let (mut order, mut pending) = (Vec::with_capacity(self.nodes.len()), vec![self.root]);
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(self.node(node).children.into_iter().flatten().rev());
        }
        order.reverse();
        order
    }

    /// The nanoseconds that the joins take on a walk from leaf to leaf.
    pub(super) fn price_of_walk(&self, leaves: &[u32], budget: &Budget) -> Result<f64, Stop> {
        let mut parents = vec![self.root; self.nodes.len()];
        let mut positions = vec![0; self.nodes.len()];
        for (position, node) in self.post_order().into_iter().enumerate() {
            positions[node as usize] = position;
            let children = self.node(node).children.into_iter().flatten();
            children.for_each(|child| parents[child as usize] = node);
        }
        let mut price = 0.0;
        for pair in leaves.windows(2) {
            let (mut ends, mut length) = ([pair[0] as usize, pair[1] as usize], 0);
            while ends[0] != ends[1] {
                let earlier = usize::from(positions[ends[1]] < positions[ends[0]]);
                ends[earlier] = parents[ends[earlier]] as usize;
                (price, length) = (price + self.nodes[ends[earlier]].price, length + 1);
            }
            budget.spend(1 + length / 8)?;
        }
        Ok(price)
    }
}

struct Joiner<'a> {
    graph: &'a Hypergraph,
    nodes: Vec<TreeNode>,
    /// For each vertex, how many of the tables that are not yet joined have it.
    holders: Vec<u32>,
}

impl<'a> Joiner<'a> {
    fn new(graph: &'a Hypergraph) -> Self {
        let mut holders = vec![0; graph.vertices.len()];
        let mut nodes = Vec::with_capacity(2 * graph.scopes.len());
        for (scope, cells) in graph.scopes.iter().zip(&graph.cells) {
            scope.iter().for_each(|vertex| holders[*vertex as usize] += 1);
            let shape =
                TableShape { cells: Some(f64::from(*cells)), ..TableShape::of(graph, scope) };
            nodes.push(TreeNode { children: None, scope: scope.into(), shape, price: 0.0 });
        }
        graph.links.iter().for_each(|leaf| nodes[*leaf as usize].shape.links = 1);
        Self { graph, nodes, holders }
    }

    /// Joins from the smallest table up. Those with one scope form a balanced tree, so that the
    /// way from any of them to another is short. `None` if it comes to a hopeless table.
    fn join_all(&mut self, tables: &[u32]) -> Option<u32> {
        let key = |table: &u32| {
            let node = &self.nodes[*table as usize];
            (node.shape.entries() as u64, node.scope.iter().map(|it| u64::from(*it)).sum::<u64>())
        };
        let mut keyed: SmallVec<[_; 4]> = tables.iter().map(|it| (key(it), *it)).collect();
        keyed.sort_unstable();
        let mut joined = None;
        for alike in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            let mut gap = 1;
            while gap < alike.len() {
                for first in (0..alike.len() - gap).step_by(2 * gap) {
                    alike[first].1 = self.join(alike[first].1, alike[first + gap].1)?;
                }
                gap *= 2;
            }
            joined = Some(joined.map_or(Some(alike[0].1), |it| self.join(it, alike[0].1))?);
        }
        joined
    }

    fn join(&mut self, first: u32, second: u32) -> Option<u32> {
        let [a, b] = [first, second].map(|node| &self.nodes[node as usize]);
        let mut scope: SmallVec<_> =
            b.scope.iter().copied().filter(|it| !a.scope.contains(it)).collect();
        let mut overlap = Overlap::NONE;
        for vertex in &a.scope {
            let holders = &mut self.holders[*vertex as usize];
            if b.scope.contains(vertex) {
                *holders -= 1;
                overlap.add(self.graph.vertices[*vertex as usize], *holders > 1);
            }
            scope.extend((*holders > 1).then_some(*vertex));
        }
        let links = a.shape.links + b.shape.links;
        let shape = TableShape { links, ..TableShape::of(self.graph, &scope) };
        let price = price::of_join(&a.shape, &b.shape, overlap, &shape);
        self.nodes.push(TreeNode { children: Some([first, second]), scope, shape, price });
        (!shape.is_hopeless()).then_some(self.nodes.len() as u32 - 1)
    }
}
