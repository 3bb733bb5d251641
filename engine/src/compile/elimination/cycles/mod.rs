//! Lists the products of a join whose tables have atoms of a cycle.
//!
//! Such an atom is an ordinary vertex that must be true wherever one of its rules fires. That also
//! lets `a :- b. b :- a.` make both true with no cause, so each row has a state too: here, that `a`
//! and `b` imply each other. A join unites two states, and drops the row if a true atom can no
//! longer get a derivation. Each world is then counted once, with its least model (compare Fichte,
//! Hecher, Morak and Woltran, "Answer set solving with bounded treewidth revisited", 2017).
//!
//! States exist only while the products are listed. The passes see rows by their numbers.

mod memo;
mod state;

use std::iter::repeat;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::memo::{JoinMemo, RowsId};
use self::state::State;
use super::dense::gate_values;
use super::schedule::{JoinLoops, Loops, Operand, Triple};
use super::tree::{Domain, Hypergraph, MOST_ATOMS, VertexRole};
use crate::budget::{Budget, Stop};

/// An entry of a table with atoms.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct CycleRow {
    /// Where its values would be in a dense table.
    index: u32,
    /// Atoms are numbered in the order of the table's vertices.
    state: State,
}

impl CycleRow {
    /// The row of a dense table or a factor. Where a piece fires, the first atom has `premises`.
    pub(super) fn new(index: u32, premises: Option<u8>) -> Self {
        Self { index, state: State::of(premises.map(|premises| (0, premises))) }
    }
}

/// A row in the terms of one join.
struct Half {
    position: u32,
    /// The values of the shared vertices, as one number.
    key: u32,
    /// Its part of the index of the result.
    index: u32,
    /// The values of the accumulators that all three tables have, as bits.
    gates: u32,
    true_atoms: u8,
    state: State,
}

/// All that the products of a join depend on, beside the rows of its tables.
type JoinPattern = SmallVec<[u32; 24]>;

/// The join of two tables, of which one or both have atoms.
pub(super) struct CyclicJoin<'a> {
    graph: &'a Hypergraph,
    operands: &'a [Operand<'a>; 2],
    /// The vertices of the result, with the one that varies fastest first.
    layout: &'a [u32],
    /// Those of the result come first.
    atoms: SmallVec<[u32; MOST_ATOMS]>,
    kept_atoms: usize,
    /// The atoms that still have a piece elsewhere in the tree.
    open: u8,
    /// Each accumulator that all three tables have, with its combinations of values.
    gates: SmallVec<[(u32, [[u32; 3]; 4]); 2]>,
}

impl<'a> CyclicJoin<'a> {
    /// `is_open` tells whether an atom has a piece that is below neither operand.
    pub(super) fn new(
        graph: &'a Hypergraph,
        closers: &[u32],
        operands: &'a [Operand<'a>; 2],
        layout: &'a [u32],
        is_open: impl Fn(u32) -> bool,
    ) -> Result<Self, Stop> {
        let [a, b] = operands;
        let has_role = |vertex: &u32, role| graph.vertices[*vertex as usize].role == role;
        let mut atoms = SmallVec::new();
        for vertex in layout.iter().chain(a.layout).chain(b.layout) {
            if has_role(vertex, VertexRole::Cyclic) && !atoms.contains(vertex) {
                atoms.push(*vertex);
            }
        }
        let sizes = |layout: &[u32]| graph.size(layout);
        if atoms.len() > MOST_ATOMS || [layout, a.layout, b.layout].map(sizes).contains(&None) {
            return Err(Stop::Memory);
        }
        let is_shared = |vertex: &u32| a.layout.contains(vertex) && b.layout.contains(vertex);
        let gates =
            layout.iter().filter(|it| has_role(it, VertexRole::Accumulator) && is_shared(it));
        Ok(Self {
            graph,
            operands,
            layout,
            kept_atoms: layout.iter().filter(|vertex| has_role(vertex, VertexRole::Cyclic)).count(),
            open: (0..).zip(&atoms).map(|(number, atom)| u8::from(is_open(*atom)) << number).sum(),
            atoms,
            gates: gates.map(|it| (*it, gate_values(closers[*it as usize], [a, b]))).collect(),
        })
    }

    fn pattern(&self) -> JoinPattern {
        let (mut pattern, mut seen) = (JoinPattern::new(), SmallVec::<[u32; 16]>::new());
        for layout in [self.layout, self.operands[0].layout, self.operands[1].layout] {
            pattern.push(layout.len() as u32);
            for vertex in layout {
                let number = seen.iter().position(|it| it == vertex);
                pattern.push(number.unwrap_or(seen.len()) as u32);
                if number.is_none() {
                    let Domain { size, role } = self.graph.vertices[*vertex as usize];
                    pattern.extend([size, role as u32]);
                    seen.push(*vertex);
                }
            }
        }
        pattern.push(self.open.into());
        pattern.extend(self.gates.iter().flat_map(|(_, values)| values.as_flattened()).copied());
        pattern
    }

    /// Adds the products to `loops`. Gives the rows of the result in order, unless it is dense.
    fn list(
        &self,
        rows: [&[CycleRow]; 2],
        loops: &mut Loops,
        budget: &Budget,
    ) -> Result<(JoinLoops, Option<Vec<CycleRow>>), Stop> {
        budget.spend(16 + 4 * (rows[0].len() + rows[1].len()))?;
        let [small, big] = [0, 1].map(|side| self.halves(side, rows[side]));
        let matches = |key: u32| {
            let rest = &big[big.partition_point(|b| b.key < key)..];
            &rest[..rest.partition_point(|b| b.key == key)]
        };
        let groups = || small.chunk_by(|a, b| a.key == b.key).map(|it| (it, matches(it[0].key)));
        let pairs: u64 = groups().map(|(a, b)| a.len() as u64 * b.len() as u64).sum();
        // The price of a dense cycle can be far too low, so a join that cannot end is not begun.
        budget.foresee(2 * pairs)?;
        let (start, mut positions) = (loops.triples.len(), FxHashMap::<CycleRow, u32>::default());
        let mut indices = Vec::new();
        for (a, matches) in groups().flat_map(|(own, matches)| own.iter().zip(repeat(matches))) {
            for b in matches {
                budget.spend(a.state.work() + b.state.work())?;
                let mut state = a.state.united(&b.state);
                if !state.may_found(a.true_atoms | b.true_atoms, self.open) {
                    continue;
                }
                state.truncate(self.kept_atoms);
                self.result_indices(a, b, &mut indices);
                for &index in &indices {
                    let next = positions.len() as u32;
                    let result = match self.kept_atoms {
                        0 => index,
                        _ => *positions
                            .entry(CycleRow { index, state: state.clone() })
                            .or_insert(next),
                    };
                    loops.triples.push(Triple { small: a.position, big: b.position, result });
                }
            }
            budget.hold(
                2 * size_of_val(&loops.triples[..]) + 4 * size_of::<CycleRow>() * positions.len(),
            )?;
        }
        let mut sorted: Vec<_> = positions.into_iter().collect();
        sorted.sort_unstable();
        if self.kept_atoms > 0 {
            let mut ranks = vec![0; sorted.len()];
            (0..).zip(&sorted).for_each(|(rank, (_, position))| ranks[*position as usize] = rank);
            loops.triples[start..].iter_mut().for_each(|it| it.result = ranks[it.result as usize]);
        }
        let result = sorted.into_iter().map(|(row, _)| row).collect();
        let (end, offset) = (loops.triples.len() as u32, loops.offsets.len() as u32);
        loops.triples.push(Triple::default());
        loops.offsets.push(0);
        let [small, big] = self.operands.each_ref().map(|operand| operand.node);
        let (outer, middle, inner) = (end..end + 1, start as u32..end, offset..offset + 1);
        let join = JoinLoops { small, big, outer, middle, inner, block: u32::MAX };
        Ok((join, (self.kept_atoms > 0).then_some(result)))
    }

    /// The rows of one operand, in the order of their keys.
    fn halves(&self, side: usize, rows: &[CycleRow]) -> Vec<Half> {
        let [own, other] = [side, 1 - side].map(|side| self.operands[side].layout);
        let is_matched =
            |it: &u32| other.contains(it) && self.gates.iter().all(|gate| gate.0 != *it);
        let mut matched: SmallVec<[u32; 8]> = own.iter().copied().filter(is_matched).collect();
        matched.sort_unstable();
        let atom_of = |vertex: &u32| self.atoms.iter().position(|atom| atom == vertex);
        let numbers: SmallVec<[u8; MOST_ATOMS]> =
            own.iter().filter_map(atom_of).map(|it| it as u8).collect();
        // What one step in the value of each vertex adds to each field.
        let steps = |vertex: &u32| {
            let gate = self.gates.iter().position(|gate| gate.0 == *vertex);
            let is_counted = gate.is_none() && (side == 0 || !other.contains(vertex));
            let index = if is_counted { self.stride(self.layout, *vertex) } else { 0 };
            let fields = [self.stride(&matched, *vertex), index, gate.map_or(0, |gate| 1 << gate)];
            (
                self.graph.vertices[*vertex as usize].size,
                fields,
                atom_of(vertex).map_or(0, |it| 1 << it),
            )
        };
        let steps: SmallVec<[(u32, [u32; 3], u8); 8]> = own.iter().map(steps).collect();
        let half = |(position, row): (u32, &CycleRow)| {
            let (mut rest, mut sums, mut true_atoms) = (row.index, [0; 3], 0);
            for (size, fields, atom) in &steps {
                let value = rest % size;
                rest /= size;
                sums = std::array::from_fn(|field| sums[field] + value * fields[field]);
                // An atom with one value left is true.
                true_atoms |= if value == size - 1 { *atom } else { 0 };
            }
            let [key, index, gates] = sums;
            Half { position, key, index, gates, true_atoms, state: row.state.renumbered(&numbers) }
        };
        let mut halves: Vec<Half> = (0..).zip(rows).map(half).collect();
        halves.sort_unstable_by_key(|half| (half.key, half.position));
        halves
    }

    /// Lists where two rows lead: to one place, unless a gate allows none or several.
    #[inline]
    fn result_indices(&self, a: &Half, b: &Half, indices: &mut Vec<u32>) {
        indices.clear();
        indices.push(a.index + b.index);
        for (bit, (vertex, combinations)) in self.gates.iter().enumerate() {
            let (values, stride) =
                ([a, b].map(|it| it.gates >> bit & 1), self.stride(self.layout, *vertex));
            let results = combinations.iter().filter(|it| it[..2] == values).map(|it| it[2]);
            *indices = results
                .flat_map(|it| indices.iter().map(move |index| index + it * stride))
                .collect();
        }
    }

    /// The distance between the values of `vertex` in `layout`, or 0 if it is not there.
    fn stride(&self, layout: &[u32], vertex: u32) -> u32 {
        let position = layout.iter().position(|it| *it == vertex);
        position.and_then(|position| self.graph.size(&layout[..position])).unwrap_or(0)
    }
}
