//! A greedy order of elimination: next is the vertex whose neighbours lack the fewest edges.
//!
//! A missing edge weighs the product of the sizes of its ends (Kjærulff, "Triangulation of
//! graphs", 1990). Scores are kept up to date edge by edge, so a hub costs no more than its edges.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::price::HOPELESS_SIZE;
use super::{Hypergraph, TableShape};
use crate::budget::{Budget, Stop};

/// An order of all the vertices, or `None` if it comes to hopeless tables. With `noise`, scores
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
        u64::from(score.to_bits()) << 32 | weight.min(u32::MAX.into())
    };
    let mut candidates = VertexQueue::default();
    (0..count as u32).rev().for_each(|vertex| candidates.push(key(&fill, vertex), vertex));
    fill.take_changed(|_, _| ());
    let (mut order, mut entries) = (Vec::with_capacity(count), 0.0);
    while let Some((old_key, vertex)) = candidates.pop() {
        if fill.is_gone[vertex as usize] || old_key != key(&fill, vertex) {
            continue;
        }
        let neighbours = fill.take_neighbours(vertex);
        let shape = TableShape::of(graph, &neighbours);
        entries += shape.entries();
        if shape.is_hopeless() || entries > HOPELESS_SIZE {
            return Ok(None);
        }
        let work = fill.eliminate(vertex, &neighbours);
        budget.spend(4 + work / 3 + 2 * fill.changed.len())?;
        fill.take_changed(|fill, vertex| candidates.push(key(fill, vertex), vertex));
        order.push(vertex);
    }
    Ok(Some(order))
}

/// Vertices by their scores. A large graph has few different ones, so this beats a heap.
#[derive(Default)]
struct VertexQueue(BTreeMap<u64, Neighbours>);

impl VertexQueue {
    fn push(&mut self, score: u64, vertex: u32) {
        self.0.entry(score).or_default().push(vertex);
    }

    /// The latest of those with the least score, which is near the last one that was eliminated.
    fn pop(&mut self) -> Option<(u64, u32)> {
        let mut least = self.0.first_entry()?;
        let found = (*least.key(), least.get_mut().pop()?);
        if least.get().is_empty() {
            least.remove();
        }
        Some(found)
    }
}

type Neighbours = SmallVec<[u32; 8]>;

/// A vertex that has had more neighbours than this is a hub. A shorter list is quicker to search
/// than a large hash table.
const HUB_DEGREE: usize = 24;
/// Setting or reading this many marks takes as long as looking up one edge.
const MARKS_PER_LOOKUP: usize = 6;

#[derive(Clone, Default)]
struct Neighbourhood {
    /// Some of these may be gone.
    neighbours: Neighbours,
    /// The sum of the sizes of the neighbours.
    weight: u64,
    /// The weight of the edges that they lack among them.
    missing: u64,
    has_changed: bool,
    is_hub: bool,
}

struct Fill<'a> {
    graph: &'a Hypergraph,
    vertices: Vec<Neighbourhood>,
    is_gone: Vec<bool>,
    /// The edges between two hubs.
    hub_edges: FxHashSet<(u32, u32)>,
    /// The last vertex to have marked its neighbours, and for each vertex the last to have marked it.
    marker: u32,
    marks: Vec<u32>,
    changed: Vec<u32>,
}

impl<'a> Fill<'a> {
    fn new(graph: &'a Hypergraph) -> Self {
        let count = graph.vertices.len();
        Self {
            graph,
            vertices: vec![Neighbourhood::default(); count],
            is_gone: vec![false; count],
            hub_edges: FxHashSet::default(),
            marker: u32::MAX,
            marks: vec![u32::MAX; count],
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
            if self.vertices[*a as usize].neighbours.len() < MARKS_PER_LOOKUP * position {
                self.marker = *a;
                let neighbours = self.vertices[*a as usize].neighbours.iter();
                neighbours.for_each(|it| self.marks[*it as usize] = *a);
            }
            for b in &clique[..position] {
                work += 1 + if self.has_edge(*a, *b) { 0 } else { self.add_edge(*a, *b) };
            }
        }
        work
    }

    #[inline]
    fn has_edge(&self, a: u32, b: u32) -> bool {
        if a == self.marker {
            return self.marks[b as usize] == a;
        }
        match (&self.vertices[a as usize], &self.vertices[b as usize]) {
            (first, _) if !first.is_hub => first.neighbours.contains(&b),
            (_, second) if !second.is_hub => second.neighbours.contains(&a),
            _ => self.hub_edges.contains(&edge(a, b)),
        }
    }

    fn add_edge(&mut self, a: u32, b: u32) -> usize {
        let weight = |vertex: u32| self.vertices[vertex as usize].weight;
        let ease = if a == self.marker { MARKS_PER_LOOKUP as u64 } else { 1 };
        let (few, many) = if ease * weight(a) <= weight(b) { (a, b) } else { (b, a) };
        let (neighbours, mut common) = (self.take_neighbours(few), 0);
        let (work, product) = (neighbours.len(), self.size(a) * self.size(b));
        for neighbour in &neighbours {
            if self.has_edge(many, *neighbour) {
                common += self.size(*neighbour);
                self.change(*neighbour).missing -= product;
            }
        }
        self.vertices[few as usize].neighbours = neighbours;
        for (end, other) in [(a, b), (b, a)] {
            if end == self.marker {
                self.marks[other as usize] = end;
            }
            let size = self.size(other);
            let neighbourhood = self.change(end);
            neighbourhood.missing += size * (neighbourhood.weight - common);
            neighbourhood.weight += size;
            neighbourhood.neighbours.push(other);
            let degree = neighbourhood.neighbours.len();
            let was_hub = neighbourhood.is_hub;
            neighbourhood.is_hub |= degree > HUB_DEGREE;
            if neighbourhood.is_hub {
                self.note_hub_edges(end, if was_hub { degree - 1 } else { 0 });
            }
        }
        work
    }

    /// Notes the edges from a hub to other hubs, from this position among its neighbours on.
    fn note_hub_edges(&mut self, hub: u32, start: usize) {
        let neighbours = self.vertices[hub as usize].neighbours[start..].iter();
        let hubs = neighbours.filter(|other| self.vertices[**other as usize].is_hub);
        self.hub_edges.extend(hubs.map(|other| edge(hub, *other)));
    }
}

fn edge(a: u32, b: u32) -> (u32, u32) {
    (a.min(b), a.max(b))
}

#[cfg(test)]
mod tests {
    use super::super::{Domain, VertexRole};
    use super::*;

    #[test]
    fn scores_stay_those_of_the_graph_that_is_left() {
        const COUNT: u32 = 60;
        let rng = &mut fastrand::Rng::with_seed(0);
        let domain = |_| Domain { size: rng.u32(2..5), role: VertexRole::Plain };
        let graph =
            Hypergraph { vertices: (0..COUNT).map(domain).collect(), ..Hypergraph::default() };
        let (mut fill, mut edges) = (Fill::new(&graph), FxHashSet::default());
        let connect = |edges: &mut FxHashSet<_>, clique: &[u32]| {
            edges.extend(clique.iter().flat_map(|a| clique.iter().map(|b| (*a, *b))));
        };
        for _ in 0..COUNT {
            let scope = [rng.u32(..3), rng.u32(3..30), rng.u32(30..COUNT)];
            fill.connect(&scope);
            connect(&mut edges, &scope);
        }
        for gone in (0..COUNT).rev() {
            let neighbours = fill.take_neighbours(gone);
            fill.eliminate(gone, &neighbours);
            connect(&mut edges, &neighbours);
            for vertex in 0..gone {
                let near =
                    || (0..gone).filter(|it| *it != vertex && edges.contains(&(vertex, *it)));
                let pairs = near().flat_map(|a| near().map(move |b| (a, b)));
                let missing = pairs.filter(|pair| pair.0 < pair.1 && !edges.contains(pair));
                let missing: u64 = missing.map(|(a, b)| fill.size(a) * fill.size(b)).sum();
                assert_eq!(fill.vertices[vertex as usize].missing, missing);
            }
        }
        assert!(!fill.hub_edges.is_empty());
    }
}
