//! The graph of states that a sweep finds, and its reduction to a circuit.

use super::runner::RunEnd;
use super::unique::{UniqueTable, hash};
use crate::budget::{Budget, Stop};
use crate::compile::circuit::{Circuit, CircuitNode, CircuitNodeId};

/// The states that stopped at one operation.
pub(super) struct StateLayer {
    /// The coin of the first way on. Each later way but the last has the next coin.
    pub(super) coin: u32,
    pub(super) ways: u32,
    pub(super) states: u32,
}

/// Leads to a state, and tells the verdict if that was reached on the way.
#[derive(Clone, Copy)]
pub(super) struct StateEdge(u32);

const EXCLUDED: u32 = 0;
const AGREED: u32 = 1;

impl StateEdge {
    /// The target of an edge that exits at an operation is left to [`StateEdge::point_at`].
    #[inline]
    pub(super) fn new(exit: RunEnd, verdict: Option<bool>) -> Self {
        let target = if exit == RunEnd::Agreed { AGREED } else { EXCLUDED };
        Self(target << 2 | verdict.map_or(0, |holds| 2 | u32::from(holds)))
    }

    #[inline]
    pub(super) fn point_at(&mut self, state: u32) {
        self.0 |= (state + 2) << 2;
    }
}

/// States are numbered through the layers. The first edge is the root, and then come the ways on
/// from each state.
#[derive(Default)]
pub(super) struct StateGraph {
    pub(super) layers: Vec<StateLayer>,
    pub(super) edges: Vec<StateEdge>,
    pub(super) states: u32,
}

impl StateGraph {
    /// Merges equivalent states from the bottom up, into `circuit`.
    pub(super) fn reduce(
        &self,
        mut circuit: Circuit,
        has_evidence: bool,
        budget: &Budget,
    ) -> Result<Circuit, Stop> {
        let excluded = if has_evidence { circuit.excluded() } else { CircuitNodeId::FALSE };
        let mut nodes = vec![excluded; self.states as usize + 2];
        nodes[AGREED as usize] = CircuitNodeId::TRUE;
        let mut reducer = Reducer { circuit, nodes, excluded, verdicts: Vec::new() };
        let (mut table, mut edges, mut end) =
            (UniqueTable::default(), &self.edges[..], reducer.nodes.len());
        for &StateLayer { coin, ways, states } in self.layers.iter().rev() {
            let (ways, start, layer) = (ways as usize, end - states as usize, edges.len());
            let layer_edges;
            (edges, layer_edges) = edges.split_at(layer - ways * states as usize);
            for (state, edges) in (start..end).zip(layer_edges.chunks_exact(ways)) {
                reducer.nodes[state] = reducer.follow(edges[ways - 1]);
            }
            for way in (0..ways - 1).rev() {
                table.reset(states as usize);
                for (state, edges) in (start..end).zip(layer_edges.chunks_exact(ways)) {
                    budget.spend(1)?;
                    let (low, high) = (reducer.nodes[state], reducer.follow(edges[way]));
                    let node = CircuitNode { coin: coin + way as u32, low, high };
                    reducer.nodes[state] = reducer.intern(node, &mut table);
                }
            }
            end = start;
        }
        reducer.circuit.roots = vec![reducer.follow(edges[0])];
        reducer.circuit.nodes.shrink_to_fit();
        Ok(reducer.circuit)
    }
}

struct Reducer {
    circuit: Circuit,
    /// The node of each target of an edge.
    nodes: Vec<CircuitNodeId>,
    excluded: CircuitNodeId,
    /// For each node, the nodes that say "fails" and "holds" before it. False if not yet made.
    verdicts: Vec<[CircuitNodeId; 2]>,
}

impl Reducer {
    #[inline]
    fn follow(&mut self, StateEdge(edge): StateEdge) -> CircuitNodeId {
        let (rest, holds) = (self.nodes[edge as usize >> 2], edge & 1 == 1);
        if edge & 2 == 0 || rest == self.excluded {
            return rest;
        }
        if rest == CircuitNodeId::TRUE {
            return if holds { CircuitNodeId::TRUE } else { CircuitNodeId::FALSE };
        }
        self.verdicts.resize(self.verdicts.len().max(rest.index() + 1), [CircuitNodeId::FALSE; 2]);
        let known = &mut self.verdicts[rest.index()][usize::from(holds)];
        if *known == CircuitNodeId::FALSE {
            let (low, high) =
                if holds { (CircuitNodeId::FALSE, rest) } else { (rest, CircuitNodeId::FALSE) };
            *known = self.circuit.push(CircuitNode { coin: CircuitNode::VERDICT, low, high });
        }
        *known
    }

    /// A selector stays even if its children are equal, since its question is counted at it.
    #[inline]
    fn intern(&mut self, node: CircuitNode, table: &mut UniqueTable) -> CircuitNodeId {
        if node.low == node.high && node.question().is_none() {
            return node.low;
        }
        let nodes = &self.circuit.nodes;
        let new = nodes.len() as u32;
        match table.entry(hash(&[node.low.0, node.high.0]), new, |it| nodes[it as usize] == node) {
            found if found == new => self.circuit.push(node),
            found => CircuitNodeId(found),
        }
    }
}
