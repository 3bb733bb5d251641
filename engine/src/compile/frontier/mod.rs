//! Builds the diagram from the top down, with no BDD operations.
//!
//! A sweep takes the steps in order, and keeps one state for each different thing that the coins
//! so far can have left behind: which frontier atoms hold, and which imply which on a cycle. It
//! meets only states that can occur, so atoms that exclude each other cost no more than one
//! variable with many values. It handles any program whose cycles are linear.

mod columns;
mod graph;
mod outlook;
mod queues;
mod runner;
mod script;
mod shortcuts;
mod table;

use self::graph::{Edge, Graph, Layer};
use self::queues::{HEADER, Queue, Queues};
use self::runner::{Exit, Runner};
use self::script::{Operation, Script};
use self::table::Table;
use super::circuit::{Circuit, Node};
use super::meter::{Halt, Meter};
use super::order::Order;
use super::steps::Steps;
use crate::budget::Stop;
use crate::logic::Logic;

/// An edge with its share of the circuit that is made from it.
const BYTES_PER_EDGE: usize = 12;
/// Each edge must be able to name a state.
const MOST_EDGES: usize = 1 << 29;

/// The frontier method under way. It goes on from where its last turn ended.
pub(super) struct Sweep {
    pub(super) order: Order,
    /// The steps that it has taken.
    pub(super) spent: usize,
    runner: Runner,
    graph: Graph,
    /// Has the coins, and no nodes yet.
    circuit: Circuit,
    /// The first coin of each operation that makes a choice.
    coins: Vec<u32>,
    /// The next operation to expand.
    at: usize,
    queues: Queues,
    table: Table,
    /// Where each different state starts in the queue that is being expanded.
    distinct: Vec<u32>,
}

impl Sweep {
    /// `None` if the method does not suit the program in this order.
    pub(super) fn new(logic: &Logic, steps: &Steps, order: Order, is_plain: bool) -> Option<Self> {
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
        let (runner, graph, table) = (Runner::new(script), Graph::default(), Table::default());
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
            distinct: Vec::new(),
        };
        let exit = sweep.runner.run(0);
        sweep.add_edge(exit);
        Some(sweep)
    }

    pub(super) fn advance(&mut self, meter: &mut Meter) -> Result<Circuit, Halt> {
        self.explore(meter)?;
        (self.queues, self.table) = Default::default();
        let has_evidence = self.runner.script.evidence_ends.len() > 1;
        Ok(self.graph.reduce(self.circuit.clone(), has_evidence, meter.budget)?)
    }

    /// Explores only the worlds in which some choices are fixed, and returns the steps that took.
    /// `fixed` tells for each such step whether it falls the first way, or else the last.
    pub(super) fn rehearse(
        mut self,
        fixed: &[Option<bool>],
        meter: &mut Meter,
    ) -> Result<usize, Halt> {
        let Script { operations, step_operations, .. } = &mut self.runner.script;
        for (step, at) in self.order.steps.iter().zip(step_operations) {
            if let Some(is_first) = fixed[*step as usize]
                && let Operation::Step { falls, .. } = &mut operations[*at as usize]
            {
                let fall = if is_first { falls.start } else { falls.end - 1 };
                *falls = fall..fall + 1;
            }
        }
        match self.explore(meter) {
            Ok(()) | Err(Halt::Steps) => Ok(self.spent),
            Err(Halt::Stop(Stop::Memory)) => Ok(self.spent + meter.steps_left),
            Err(halt) => Err(halt),
        }
    }

    fn explore(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        while self.at < self.coins.len() {
            let queue = self.queues.take(self.at);
            self.at += 1;
            if let Some(queue) = queue {
                let work = self.expand(self.at - 1, &queue, meter)?;
                self.queues.recycle(queue);
                self.spent += work;
                meter.tally(work)?;
            }
        }
        Ok(())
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

    /// Takes each different state that waits at one operation every way on.
    /// Returns the steps that it took.
    fn expand(&mut self, at: usize, queue: &Queue, meter: &Meter) -> Result<usize, Halt> {
        let (ways, mut spent) = (self.runner.ways(at), 0);
        self.merge(queue, meter)?;
        for index in 0..self.distinct.len() {
            let (state, mut work) = (queue.state(self.distinct[index]), 0);
            for way in 0..ways {
                let exit = self.runner.go_on(state, at, way);
                self.add_edge(exit);
                work += 1 + (self.runner.work + state.len()) / 12;
            }
            spent += work;
            meter.budget.spend(work)?;
            let is_addressable = self.graph.edges.len().max(self.queues.words) < MOST_EDGES;
            meter.hold(if is_addressable { self.bytes() } else { usize::MAX })?;
        }
        let states = self.distinct.len() as u32;
        self.graph.states += states;
        let coin = match self.runner.script.operations[at] {
            Operation::Select { question } => Node::selector(question as usize),
            _ => self.coins[at],
        };
        self.graph.layers.push(Layer { coin, ways: ways as u32, states });
        Ok(spent)
    }

    /// Finds the different states of `queue`, and points the edges to them at their numbers.
    fn merge(&mut self, queue: &Queue, meter: &Meter) -> Result<(), Halt> {
        self.table.reset(queue.count);
        self.distinct.clear();
        let mut start = 0;
        while let Some(&[edge, length, hash]) = queue.words[start..].first_chunk() {
            meter.budget.spend(1)?;
            let (state, new) = (queue.state(start as u32), self.distinct.len() as u32);
            let is_match = |other: u32| queue.state(self.distinct[other as usize]) == state;
            let number = self.table.entry(hash, new, is_match);
            if number == new {
                self.distinct.push(start as u32);
            }
            self.graph.edges[edge as usize].point_at(self.graph.states + number);
            start += HEADER + length as usize;
        }
        Ok(())
    }

    /// Records where the runner has got to.
    #[inline]
    fn add_edge(&mut self, exit: Exit) {
        if let Exit::At(at) = exit {
            self.queues.push(at, self.graph.edges.len() as u32, &self.runner.state);
        }
        self.graph.edges.push(Edge::new(exit, self.runner.verdict));
    }
}
