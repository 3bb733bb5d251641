//! Lays out the tables of a tree from the leaves up, and has the loops of each join listed.

use super::batches::{FactorBatch, LeafTest};
use super::cycles::{CycleRow, CyclicJoin, JoinMemo, RowsId};
use super::dense::DenseJoiner;
use super::factors::{FactorCell, NetworkFactor, NetworkFactors};
use super::network::Network;
use super::schedule::{Loops, NodeSource, Operand, Schedule, ScheduleNode, slice};
use super::tree::{JoinTree, VertexRole};
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

impl Schedule {
    pub(super) fn new(
        network: &Network,
        factors: &NetworkFactors,
        batch: &FactorBatch,
        tree: &JoinTree,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let order = tree.post_order();
        let mut positions = vec![0; order.len()];
        (0..).zip(&order).for_each(|(position, node)| positions[*node as usize] = position);
        let mut scheduler = Scheduler {
            network,
            factors,
            batch,
            tree,
            positions: &positions,
            closers: vec![0; batch.graph.vertices.len()],
            pieces: vec![[u32::MAX, 0]; batch.graph.vertices.len()],
            dense: DenseJoiner::new(&batch.graph),
            nodes: Vec::with_capacity(order.len()),
            layouts: Lists::default(),
            rows: Vec::new(),
            memo: JoinMemo::default(),
            loops: Loops::default(),
        };
        scheduler.find_gates();
        for id in order {
            match tree.node(id).children {
                None => scheduler.push_leaf(id)?,
                Some(children) => scheduler.push_join(id, children, budget)?,
            }
        }
        let place =
            |test: &LeafTest| LeafTest { leaf: positions[test.leaf as usize], ..test.clone() };
        Ok(Self {
            nodes: scheduler.nodes,
            loops: scheduler.loops,
            questions: batch.questions.iter().map(place).collect(),
            switches: batch.switches.iter().map(place).collect(),
            parts: batch.parts.clone(),
        })
    }
}

/// An `id` is a node of the tree, and a position is one of the schedule.
struct Scheduler<'a> {
    network: &'a Network,
    factors: &'a NetworkFactors,
    batch: &'a FactorBatch,
    tree: &'a JoinTree,
    positions: &'a [u32],
    /// For each accumulator, the position of the factor that closes its gate.
    closers: Vec<u32>,
    /// For each atom on a cycle, the positions of its first piece and of its last.
    pieces: Vec<[u32; 2]>,
    dense: DenseJoiner<'a>,
    nodes: Vec<ScheduleNode>,
    layouts: Lists<u32>,
    /// Those of the results with atoms that are not yet joined, the latest last.
    rows: Vec<RowsId>,
    memo: JoinMemo,
    loops: Loops,
}

impl<'a> Scheduler<'a> {
    fn factor(&self, id: u32) -> Option<&'a NetworkFactor> {
        Some(&self.factors.factors[*self.batch.factors.get(id as usize)? as usize])
    }

    fn find_gates(&mut self) {
        let graph = &self.batch.graph;
        for (id, scope) in (0..).zip(graph.scopes.iter()) {
            let (Some(factor), Some(&first)) = (self.factor(id), scope.first()) else { continue };
            let (vertex, position) = (first as usize, self.positions[id as usize]);
            match (graph.vertices[vertex].role, factor.feeds) {
                (VertexRole::Accumulator, None) => self.closers[vertex] = position,
                (VertexRole::Cyclic, Some(_)) => {
                    let [first, last] = self.pieces[vertex];
                    self.pieces[vertex] = [first.min(position), last.max(position)];
                }
                _ => {}
            }
        }
    }

    fn push_leaf(&mut self, id: u32) -> Result<(), Stop> {
        let (position, scope) = (self.nodes.len() as u32, &self.batch.graph.scopes[id as usize]);
        let source = self.factor(id).map_or(NodeSource::Ones, |factor| {
            let (cells, terms) = (factor.cells.clone(), factor.terms.clone());
            NodeSource::Factor { cells, terms, is_packed: false }
        });
        let size = self.batch.graph.size(scope).ok_or(Stop::Memory)?;
        self.nodes.push(ScheduleNode { source, size, first: position, parent: position });
        self.layouts.push(scope.iter().copied());
        Ok(())
    }

    fn push_join(&mut self, id: u32, children: [u32; 2], budget: &Budget) -> Result<(), Stop> {
        let (graph, scope) = (&self.batch.graph, &self.tree.node(id).scope[..]);
        let (position, listed) = (self.nodes.len() as u32, self.loops.triples.len());
        let mut size = graph.size(scope).ok_or(Stop::Memory)?;
        let shapes = children.map(|child| &self.tree.node(child).shape);
        let is_cyclic = shapes.iter().any(|shape| shape.atoms > 0);
        let rows = is_cyclic.then(|| children.map(|child| self.take_rows(child)));
        let cells = |child| self.factor(child).map(|it| slice(&self.factors.cells, &it.cells));
        let operands = children.map(|child| (child, cells(child)));
        let operands = operands.map(|(child, cells)| {
            let node = self.positions[child as usize];
            let span = self.nodes[node as usize].first..node + 1;
            Operand { node, layout: &self.layouts[node as usize], span, cells }
        });
        let first = operands[0].span.start.min(operands[1].span.start);
        let join = if let Some(rows) = rows {
            let is_open = |atom: u32| {
                let [earliest, latest] = self.pieces[atom as usize];
                earliest < first || latest > position
            };
            // In one order, more joins are alike.
            let mut layout = self.tree.node(id).scope.clone();
            layout.sort_unstable();
            let (join, rows) = self.memo.list(
                &CyclicJoin::new(graph, &self.closers, &operands, &layout, is_open)?,
                rows,
                &mut self.loops,
                budget,
            )?;
            size = rows.map_or(size, |rows| self.memo.len(rows));
            self.rows.extend(rows);
            self.layouts.push(layout);
            self.pack(join.big);
            join
        } else {
            let join = self.dense.join(operands, shapes, scope, &self.closers, &mut self.loops);
            self.layouts.push(self.dense.layout().iter().copied());
            join
        };
        self.pack(join.small);
        [join.small, join.big].into_iter().for_each(|it| self.nodes[it as usize].parent = position);
        self.nodes.push(ScheduleNode {
            source: NodeSource::Join(join),
            size,
            first,
            parent: position,
        });
        budget.hold(size_of_val(&self.loops.triples[..]))?;
        budget.spend(10 + (self.loops.triples.len() - listed) / 4)
    }

    /// The rows of an operand of a join on a cycle. The first child is the later in the schedule.
    fn take_rows(&mut self, id: u32) -> RowsId {
        let node = self.tree.node(id);
        if node.children.is_some() && node.shape.atoms > 0 {
            return self.rows.pop().expect("a result with atoms has rows");
        }
        let Some(factor) = self.factor(id) else {
            let size = self.nodes[self.positions[id as usize] as usize].size;
            return self.memo.intern((0..size).map(|index| CycleRow::new(index, None)).collect());
        };
        let premises = factor.premises(self.network);
        let fires = |term: u32| self.network.term_values[term as usize] == 1;
        let cells = slice(&self.factors.cells, &factor.cells).iter();
        let row =
            |cell: &FactorCell| CycleRow::new(cell.index, premises.filter(|_| fires(cell.term)));
        self.memo.intern(cells.map(row).collect())
    }

    fn pack(&mut self, position: u32) {
        let node = &mut self.nodes[position as usize];
        if let NodeSource::Factor { cells, is_packed, .. } = &mut node.source {
            (*is_packed, node.size) = (true, cells.len() as u32);
        }
    }
}
