//! Lists the loops of a join of two dense tables.
//!
//! The inner loop runs over vertices that only the big table has, and these vary fastest in the
//! result, so it adds a multiple of one run of numbers to another. Every other vertex is an axis
//! of the middle or the outer loop. A small table that is a factor has only its cells listed.

use smallvec::SmallVec;

use super::factors::FactorCell;
use super::schedule::{JoinLoops, Loops, Operand, Triple};
use super::tree::{Hypergraph, Overlap, TableShape, VertexRole};

/// A run this long hides the cost of starting it, and stays in the nearest cache.
const LONGEST_INNER: u32 = 256;
/// A shorter run than this is slower than its products one by one.
const SHORTEST_INNER: u32 = 4;
/// The middle list stays in the nearest cache too.
const LONGEST_MIDDLE: usize = 1024;

pub(super) struct DenseJoiner<'a> {
    graph: &'a Hypergraph,
    /// The distance between the values of each vertex in each table, or 0 where it is absent.
    strides: Vec<Triple>,
    layout: Vec<u32>,
}

/// The values of one vertex in the three tables.
#[derive(Clone, Copy)]
struct Axis {
    size: u32,
    strides: Triple,
    /// For an accumulator that all three have, its combinations of values.
    gate: Option<[[u32; 3]; 4]>,
}

impl Axis {
    fn len(&self) -> u32 {
        if self.gate.is_some() { 4 } else { self.size }
    }

    fn at(&self, index: u32) -> Triple {
        let [small, big, result] = self.gate.map_or([index; 3], |gate| gate[index as usize]);
        let Triple { small: a, big: b, result: c } = self.strides;
        Triple { small: small * a, big: big * b, result: result * c }
    }

    /// Replaces the triples from `start` on by their sums with each of its own.
    fn multiply(&self, triples: &mut Vec<Triple>, start: usize) {
        let end = triples.len();
        for index in 1..self.len() {
            let (copy, offset) = (triples.len(), self.at(index));
            triples.extend_from_within(start..end);
            triples[copy..].iter_mut().for_each(|triple| *triple = *triple + offset);
        }
    }
}

/// The values of an accumulator in two tables and their result. The one on the side of the factor
/// that closes the gate is the disjunction of the other two.
pub(super) fn gate_values(closer: u32, operands: [&Operand; 2]) -> [[u32; 3]; 4] {
    let side = operands.iter().position(|operand| operand.span.contains(&closer)).unwrap_or(2);
    [[0, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]].map(|mut values| {
        values.swap(0, side);
        values
    })
}

impl<'a> DenseJoiner<'a> {
    pub(super) fn new(graph: &'a Hypergraph) -> Self {
        let strides = vec![Triple::default(); graph.vertices.len()];
        Self { graph, strides, layout: Vec::new() }
    }

    /// The vertices of the last result, with the one that varies fastest first.
    pub(super) fn layout(&self) -> &[u32] {
        &self.layout
    }

    /// Adds to `loops` those of a join whose result has the vertices in `scope`.
    pub(super) fn join(
        &mut self,
        operands: [Operand; 2],
        shapes: [&TableShape; 2],
        scope: &[u32],
        closers: &[u32],
        loops: &mut Loops,
    ) -> JoinLoops {
        let [small, big] = self.orient(operands, shapes, scope);
        self.measure(small.layout, |strides| &mut strides.small);
        self.measure(big.layout, |strides| &mut strides.big);
        self.layout.clear();
        let first_offset = loops.offsets.len() as u32;
        let mut block = self.list_inner(big.layout, &mut loops.offsets);
        // The small table's own vertices come first, so that they reuse a run of the big one.
        let is_listed = |vertex: &u32| small.cells.is_some() && small.layout.contains(vertex);
        let mut vertices: SmallVec<[u32; 16]> = match small.cells {
            Some(_) => small.layout.into(),
            None => small.layout.iter().copied().filter(|it| !big.layout.contains(it)).collect(),
        };
        vertices.extend(
            big.layout.iter().copied().filter(|it| !self.layout.contains(it) && !is_listed(it)),
        );
        let mut stride = block;
        let mut axes = SmallVec::<[Axis; 16]>::new();
        for vertex in vertices {
            let domain = self.graph.vertices[vertex as usize];
            let mut strides = self.strides[vertex as usize];
            if scope.contains(&vertex) {
                (strides.result, stride) = (stride, stride * domain.size);
                self.layout.push(vertex);
            }
            let is_gate = domain.role == VertexRole::Accumulator
                && strides.small.min(strides.big).min(strides.result) > 0;
            let gate = is_gate.then(|| gate_values(closers[vertex as usize], [&small, &big]));
            axes.push(Axis { size: domain.size, strides, gate });
        }
        let (start, triples) = (loops.triples.len(), &mut loops.triples);
        let mut used = small.cells.map_or(0, |_| small.layout.len());
        match small.cells {
            Some(cells) => list_cells(cells, &axes[..used], block > 1, triples),
            None => triples.push(Triple::default()),
        }
        while let Some(axis) = axes.get(used)
            && (triples.len() - start <= 1
                || (triples.len() - start) * axis.len() as usize <= LONGEST_MIDDLE)
        {
            axis.multiply(triples, start);
            used += 1;
        }
        block *= axes[..used]
            .iter()
            .filter(|it| it.strides.result > 0)
            .map(|it| it.size)
            .product::<u32>();
        let end = triples.len();
        triples.push(Triple::default());
        axes[used..].iter().for_each(|axis| axis.multiply(triples, end));
        for vertex in small.layout.iter().chain(big.layout) {
            self.strides[*vertex as usize] = Triple::default();
        }
        JoinLoops {
            small: small.node,
            big: big.node,
            outer: end as u32..triples.len() as u32,
            middle: start as u32..end as u32,
            inner: first_offset..loops.offsets.len() as u32,
            block,
        }
    }

    /// The small table and the big one, whichever way round is cheaper.
    fn orient<'o>(
        &self,
        [a, b]: [Operand<'o>; 2],
        shapes: [&TableShape; 2],
        scope: &[u32],
    ) -> [Operand<'o>; 2] {
        let mut overlap = Overlap::NONE;
        for vertex in a.layout.iter().filter(|vertex| b.layout.contains(vertex)) {
            overlap.add(self.graph.vertices[*vertex as usize], scope.contains(vertex));
        }
        let is_in_order =
            overlap.price(shapes[0], shapes[1]) <= overlap.price(shapes[1], shapes[0]);
        if is_in_order { [a, b] } else { [b, a] }
    }

    fn measure(&mut self, layout: &[u32], field: impl Fn(&mut Triple) -> &mut u32) {
        let mut stride = 1;
        for vertex in layout {
            *field(&mut self.strides[*vertex as usize]) = stride;
            stride *= self.graph.vertices[*vertex as usize].size;
        }
    }

    /// Chooses the vertices of the inner loop and lists their offsets. Returns how many those are.
    fn list_inner(&mut self, big: &[u32], offsets: &mut Vec<u32>) -> u32 {
        let (start, mut length) = (offsets.len(), 1);
        offsets.push(0);
        for vertex in big.iter().filter(|vertex| self.strides[**vertex as usize].small == 0) {
            let size = self.graph.vertices[*vertex as usize].size;
            if length >= 4 * SHORTEST_INNER && length * size > LONGEST_INNER {
                break;
            }
            let stride = self.strides[*vertex as usize].big;
            for index in start..start + (length * (size - 1)) as usize {
                offsets.push(offsets[index] + stride);
            }
            length *= size;
            self.layout.push(*vertex);
        }
        if length < SHORTEST_INNER {
            offsets.truncate(start + 1);
            self.layout.clear();
            return 1;
        }
        length
    }
}

/// Lists a triple for each cell of a packed factor, or several where it meets a gate.
fn list_cells(cells: &[FactorCell], axes: &[Axis], has_runs: bool, triples: &mut Vec<Triple>) {
    let start = triples.len();
    let mut sums = Vec::new();
    for (small, cell) in (0..).zip(cells) {
        let (mut rest, mut triple) = (cell.index, Triple::default());
        sums.clear();
        sums.push(triple);
        for axis in axes {
            let value = rest % axis.size;
            rest /= axis.size;
            let Some(gate) = axis.gate else {
                triple = triple + axis.at(value);
                continue;
            };
            let options = (0..4).filter(|index| gate[*index as usize][0] == value);
            sums = options.flat_map(|it| sums.iter().map(move |sum| *sum + axis.at(it))).collect();
        }
        triples.extend(sums.iter().map(|sum| Triple { small, ..triple + *sum }));
    }
    if has_runs {
        triples[start..].sort_by_key(|triple| triple.big);
    }
}
