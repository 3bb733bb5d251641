//! Frontier-based search: builds the diagram from the top down, with no BDD operations.
//!
//! A *sweep* decides the choices one at a time, in the variable order. At any point the *frontier*
//! is the atoms that both decided and undecided rules mention. All that the past can tell the
//! future is a *state*: which frontier atoms hold, and which imply which. Assignments that leave
//! the same state share a node, so the cost is exponential in the size of the frontier (at best
//! the pathwidth), not in the number of choices. Only states that can occur are met, so atoms
//! that exclude each other cost no more than one variable with many values.
//!
//! # Example
//!
//! Ask for `b`, where `x`, `y`, `z` and `w` are coins, decided in that order:
//!
//! ```text
//! b :- a, x.    a :- b, y.    a :- z.    b :- w.
//!
//! decided   states after it
//! x         {a implies b}, {}
//! y         the same two: what b implies cannot help to derive b
//! z         {a implies b} becomes true if z; every other case becomes {}
//! w         {} becomes true if w, and else false
//! ```
//!
//! Sixteen worlds pass through at most two states, and the diagram is `x and z, or w`. The cycle
//! needs no iteration: implications are kept transitively closed, and an atom holds only once
//! truth implies it, which is the least fixpoint. That takes *linear* cycles, where no rule has
//! two body atoms of its own cycle.
//!
//! # Parts
//!
//! A `script` turns the ordered steps into operations on the words of a state. The `runner` takes
//! one state to the next choice that matters to it, with the implications as `columns` of bits,
//! less those that `lookahead` shows to be useless. States wait in `queues` and are merged through
//! a `unique` table. The `graph` of states is at last reduced from the bottom up.
//!
//! # References
//!
//! Sekine, Imai and Tani, "Computing the Tutte polynomial of a graph of moderate size", 1995.
//! Kawahara, Inoue, Iwashita and Minato, "Frontier-based search for enumerating all constrained
//! subgraphs with compressed representation", 2017. Directed reachability as the state is from
//! Maehara, Suzuki and Ishihata, "Exact computation of influence spread by binary decision
//! diagrams", 2017.

mod columns;
mod graph;
mod lookahead;
mod queues;
mod runner;
mod script;
mod shortcuts;
mod unique;

use self::graph::{StateEdge, StateGraph, StateLayer};
use self::queues::{HEADER, Queues, StateQueue};
use self::runner::{RunEnd, Runner};
use self::script::{Script, ScriptOp};
use self::unique::UniqueTable;
use super::circuit::{Circuit, CircuitNode};
use super::order::StepOrder;
use super::steps::Steps;
use crate::budget::{Budget, Stop};
use crate::logic::Logic;

/// An edge with its share of the circuit that is made from it.
const BYTES_PER_EDGE: usize = 12;
/// Each edge must be able to name a state.
const MOST_EDGES: usize = 1 << 29;

/// The frontier method under way. It goes on from where its last turn ended.
pub(super) struct FrontierSweep {
    order: StepOrder,
    /// The steps that it has taken.
    pub(super) spent: u64,
    runner: Runner,
    graph: StateGraph,
    /// Has the coins, and no nodes yet.
    circuit: Circuit,
    /// The first coin of each operation that makes a choice.
    coins: Vec<u32>,
    /// The next operation to expand.
    at: usize,
    queues: Queues,
    table: UniqueTable,
    /// The states of the last layer, where each different one starts, and how many are expanded.
    queue: StateQueue,
    distinct: Vec<u32>,
    /// Where the states of `queue` start that have not been compared with the others yet.
    merged: usize,
    expanded: usize,
}

impl FrontierSweep {
    /// `None` if the method does not suit the program in this order.
    pub(super) fn new(
        logic: &Logic,
        steps: &Steps,
        order: StepOrder,
        is_plain: bool,
    ) -> Option<Self> {
        let script =
            steps.is_linear.then(|| Script::new(logic, steps, &order.steps, is_plain))??;
        let choices = order.steps.iter().map(|step| steps.choices[*step as usize]);
        let circuit = Circuit::over(logic, choices.clone().flatten());
        let mut coins = vec![0; script.operations.len()];
        let choosers = choices.zip(&script.step_operations).filter(|(choice, _)| choice.is_some());
        for ((_, at), chain) in choosers.zip(circuit.chains()) {
            coins[*at as usize] = chain.coins().start;
        }
        let queues = Queues::new(coins.len());
        let (runner, graph, table) =
            (Runner::new(script), StateGraph::default(), UniqueTable::default());
        let mut sweep = Self {
            order,
            spent: 0,
            runner,
            graph,
            circuit,
            coins,
            at: 0,
            queues,
            table,
            queue: StateQueue::default(),
            distinct: Vec::new(),
            merged: 0,
            expanded: 0,
        };
        let exit = sweep.runner.run(0);
        sweep.add_edge(exit);
        Some(sweep)
    }

    /// Goes on until it has taken `limit` steps in all, and returns the circuit if it gets there.
    /// It is in a fit state to go on whenever it reports to `budget`.
    pub(super) fn advance(&mut self, limit: u64, budget: &Budget) -> Result<Option<Circuit>, Stop> {
        if !self.explore(limit, budget)? {
            return Ok(None);
        }
        (self.queues, self.queue, self.table) = Default::default();
        let has_evidence = self.runner.script.evidence_ends.len() > 1;
        self.graph.reduce(self.circuit.clone(), has_evidence, budget).map(Some)
    }

    /// Returns whether it has found every state.
    fn explore(&mut self, limit: u64, budget: &Budget) -> Result<bool, Stop> {
        while self.at < self.coins.len() {
            if let Some(queue) = self.queues.take(self.at) {
                self.open(queue);
            }
            self.merge(budget)?;
            self.expand(limit, budget)?;
            if self.expanded < self.distinct.len() {
                return Ok(false);
            }
            self.at += 1;
        }
        Ok(true)
    }

    /// The share of its order's score that lies behind it.
    pub(super) fn progress(&self) -> f64 {
        let done =
            self.runner.script.step_operations.partition_point(|it| (*it as usize) < self.at);
        self.order.costs.get(done).map_or(1.0, |cost| cost / self.order.score)
    }

    pub(super) fn bytes(&self) -> usize {
        self.graph.edges.len() * BYTES_PER_EDGE + self.queues.words * size_of::<u32>()
    }

    /// Starts a layer with the states that wait at the next operation.
    fn open(&mut self, queue: StateQueue) {
        self.table.reset(queue.count);
        self.distinct.clear();
        (self.merged, self.expanded) = (0, 0);
        self.queues.recycle(std::mem::replace(&mut self.queue, queue));
        let coin = match self.runner.script.operations[self.at] {
            ScriptOp::Select { question } => CircuitNode::selector(question as usize),
            _ => self.coins[self.at],
        };
        self.graph.layers.push(StateLayer {
            coin,
            ways: self.runner.ways(self.at) as u32,
            states: 0,
        });
    }

    /// Finds the different states of the layer, and points the edges to them at their numbers.
    fn merge(&mut self, budget: &Budget) -> Result<(), Stop> {
        let Self { queue, distinct, graph, .. } = self;
        let Some(layer) = graph.layers.last_mut() else { return Ok(()) };
        let first = graph.states - layer.states;
        while let Some(&[edge, length, hash]) = queue.words[self.merged..].first_chunk() {
            budget.spend(1)?;
            let state = queue.state(self.merged as u32);
            let is_match = |other: u32| queue.state(distinct[other as usize]) == state;
            let number = self.table.entry(hash, layer.states, is_match);
            if number == layer.states {
                distinct.push(self.merged as u32);
                layer.states += 1;
                graph.states += 1;
            }
            graph.edges[edge as usize].point_at(first + number);
            self.merged += HEADER + length as usize;
        }
        Ok(())
    }

    /// Finds the successors of the layer's states, one for each outcome of its choice.
    fn expand(&mut self, limit: u64, budget: &Budget) -> Result<(), Stop> {
        while let Some(&start) = self.distinct.get(self.expanded).filter(|_| self.spent < limit) {
            let mut work = 0;
            for way in 0..self.runner.ways(self.at) {
                let exit = self.runner.go_on(self.queue.state(start), self.at, way);
                self.add_edge(exit);
                work += 1 + (self.runner.work + self.runner.state.len()) / 12;
            }
            (self.spent, self.expanded) = (self.spent + work as u64, self.expanded + 1);
            let is_addressable = self.graph.edges.len().max(self.queues.words) < MOST_EDGES;
            budget.hold(if is_addressable { self.bytes() } else { usize::MAX })?;
            budget.spend(work)?;
        }
        Ok(())
    }

    /// Records where the runner has got to.
    #[inline]
    fn add_edge(&mut self, exit: RunEnd) {
        if let RunEnd::At(at) = exit {
            self.queues.push(at, self.graph.edges.len() as u32, &self.runner.state);
        }
        self.graph.edges.push(StateEdge::new(exit, self.runner.verdict));
    }
}
