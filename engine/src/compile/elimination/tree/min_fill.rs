//! A greedy order of elimination: next is the vertex whose neighbours lack the fewest edges.
//!
//! A missing edge weighs the product of the sizes of its ends (Kjærulff, "Triangulation of
//! graphs", 1990). Scores are kept up to date edge by edge, so a hub costs no more than its edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Hypergraph, TableShape};
use crate::budget::{Budget, Stop};

/// An order of all the vertices, or `None` if it comes to a hopeless table. With `noise`, scores
/// are stretched at random.
pub(super) fn order(
    graph: &Hypergraph,
    noise: Option<&mut fastrand::Rng>,
    budget: &Budget,
) -> Result<Option<Vec<u32>>, Stop> {
    let count = graph.vertices.len();
    let stretches: Vec<f32> = match noise {
        Some(rng) => (0..count).map(|_| 1.0 + rng.f32()).collect(),
        None => vec![1.0; count],
    };
    let mut fill = Fill::new(graph);
    for scope in graph.scopes.iter() {
        budget.spend(1 + fill.connect(scope) / 2)?;
    }
    // The bits of positive floats are in the order of their values.
    let key = |fill: &Fill, vertex: u32| {
        let Neighbourhood { missing, weight, .. } = fill.vertices[vertex as usize];
        let score = missing as f32 * stretches[vertex as usize];
        Reverse((score.to_bits(), weight as u32, vertex))
    };
    let mut heap: BinaryHeap<_> = (0..count as u32).map(|vertex| key(&fill, vertex)).collect();
    fill.take_changed(|_, _| ());
    let mut order = Vec::with_capacity(count);
    while let Some(entry @ Reverse((.., vertex))) = heap.pop() {
        if fill.is_gone[vertex as usize] || entry != key(&fill, vertex) {
            continue;
        }
        let neighbours = fill.take_neighbours(vertex);
        if TableShape::of(graph, &neighbours).is_hopeless() {
            return Ok(None);
        }
        let work = fill.eliminate(vertex, &neighbours);
        budget.spend(4 + work / 3 + 2 * fill.changed.len())?;
        fill.take_changed(|fill, vertex| heap.push(key(fill, vertex)));
        order.push(vertex);
    }
    Ok(Some(order))
}

type Neighbours = SmallVec<[u32; 8]>;

#[derive(Clone, Default)]
struct Neighbourhood {
    /// Some of these may be gone.
    neighbours: Neighbours,
    /// The sum of the sizes of the neighbours.
    weight: u64,
    /// The weight of the edges that they lack among them.
    missing: u64,
    has_changed: bool,
}

struct Fill<'a> {
    graph: &'a Hypergraph,
    vertices: Vec<Neighbourhood>,
    is_gone: Vec<bool>,
    edges: FxHashSet<(u32, u32)>,
    changed: Vec<u32>,
}

impl<'a> Fill<'a> {
    fn new(graph: &'a Hypergraph) -> Self {
        let count = graph.vertices.len();
        Self {
            graph,
            vertices: vec![Neighbourhood::default(); count],
            is_gone: vec![false; count],
            edges: FxHashSet::with_capacity_and_hasher(3 * count, Default::default()),
            changed: Vec::new(),
        }
    }

    fn size(&self, vertex: u32) -> u64 {
        self.graph.vertices[vertex as usize].size.max(2).into()
    }

    fn change(&mut self, vertex: u32) -> &mut Neighbourhood {
        let neighbourhood = &mut self.vertices[vertex as usize];
        if !std::mem::replace(&mut neighbourhood.has_changed, true) {
            self.changed.push(vertex);
        }
        neighbourhood
    }

    fn take_changed(&mut self, mut visit: impl FnMut(&Self, u32)) {
        while let Some(vertex) = self.changed.pop() {
            self.vertices[vertex as usize].has_changed = false;
            visit(self, vertex);
        }
    }

    fn take_neighbours(&mut self, vertex: u32) -> Neighbours {
        let mut neighbours = std::mem::take(&mut self.vertices[vertex as usize].neighbours);
        neighbours.retain(|other| !self.is_gone[*other as usize]);
        neighbours
    }

    /// Returns the number of edges that it looked up, like the two below.
    fn eliminate(&mut self, vertex: u32, neighbours: &[u32]) -> usize {
        self.vertices[vertex as usize].neighbours = neighbours.into();
        let is_simplicial = self.vertices[vertex as usize].missing == 0;
        let work = if is_simplicial { 0 } else { self.connect(neighbours) };
        self.is_gone[vertex as usize] = true;
        let (size, clique) = (self.size(vertex), self.vertices[vertex as usize].weight);
        for neighbour in neighbours {
            let others = clique - self.size(*neighbour);
            let neighbourhood = self.change(*neighbour);
            neighbourhood.weight -= size;
            neighbourhood.missing -= size * (neighbourhood.weight - others);
        }
        work
    }

    fn connect(&mut self, clique: &[u32]) -> usize {
        let mut work = 0;
        for (position, a) in clique.iter().enumerate() {
            for b in &clique[..position] {
                work += 1 + if self.edges.insert(edge(*a, *b)) { self.add_edge(*a, *b) } else { 0 };
            }
        }
        work
    }

    fn add_edge(&mut self, a: u32, b: u32) -> usize {
        let weight = |vertex: u32| self.vertices[vertex as usize].weight;
        let (few, many) = if weight(a) <= weight(b) { (a, b) } else { (b, a) };
        let (neighbours, mut common) = (self.take_neighbours(few), 0);
        let (work, product) = (neighbours.len(), self.size(a) * self.size(b));
        for neighbour in &neighbours {
            if self.edges.contains(&edge(*neighbour, many)) {
                common += self.size(*neighbour);
                self.change(*neighbour).missing -= product;
            }
        }
        self.vertices[few as usize].neighbours = neighbours;
        for (end, other) in [(a, b), (b, a)] {
            let size = self.size(other);
            let neighbourhood = self.change(end);
            neighbourhood.missing += size * (neighbourhood.weight - common);
            neighbourhood.weight += size;
            neighbourhood.neighbours.push(other);
        }
        work
    }
}

fn edge(a: u32, b: u32) -> (u32, u32) {
    (a.min(b), a.max(b))
}
