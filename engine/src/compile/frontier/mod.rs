//! Builds the diagram from the top down, with no BDD operations.
//!
//! A sweep takes the steps in order, and keeps one state for each different thing that the coins
//! so far can have left behind: which frontier atoms hold, and which imply which on a cycle. It
//! meets only states that can occur, so atoms that exclude each other cost no more than one
//! variable with many values. It handles any program whose cycles are linear.

mod graph;
mod runner;
mod script;
mod shortcuts;
mod table;

use self::graph::{Edge, Graph, Layer};
use self::runner::{Exit, Runner};
use self::script::{Operation, Script};
use self::table::Table;
use super::circuit::{Circuit, Node};
use super::meter::{Halt, Meter};
use super::order::Order;
use super::steps::Steps;
use crate::logic::Logic;

/// A state's share of the circuit that is made from it, and of what counting takes.
const BYTES_PER_EDGE: usize = 16;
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
        let queues = Queues {
            positions: vec![0; coins.len()],
            queues: vec![Queue::default()],
            ..Queues::default()
        };
        let (runner, graph, table) = (Runner::new(script), Graph::default(), Table::default());
        let mut sweep =
            Self { order, spent: 0, runner, graph, circuit, coins, at: 0, queues, table };
        let exit = sweep.runner.run(0);
        sweep.add_edge(exit);
        Some(sweep)
    }

    pub(super) fn advance(&mut self, meter: &mut Meter) -> Result<Circuit, Halt> {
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
        let has_evidence = self.runner.script.evidence_ends.len() > 1;
        Ok(self.graph.reduce(self.circuit.clone(), has_evidence, meter.budget)?)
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

    /// Merges the equal states that wait at one operation, and takes each every way on.
    /// Returns the steps that it took.
    fn expand(&mut self, at: usize, queue: &Queue, meter: &Meter) -> Result<usize, Halt> {
        let (ways, first_state) = (self.runner.ways(at), self.graph.states);
        let (words, mut start, mut spent) = (&queue.words[..], 0, 0);
        let state_at = |start: usize| &words[start + 2..][..words[start + 1] as usize];
        self.table.reset(queue.count);
        while start < words.len() {
            let (edge, state) = (words[start] as usize, state_at(start));
            let is_match = |other: u32| state_at(other as usize).iter().eq(state);
            let first = self.table.entry(state, start as u32, is_match) as usize;
            if first == start {
                self.graph.edges[edge].point_at(self.graph.states);
                self.graph.states += 1;
                let mut work = 0;
                for way in 0..ways {
                    let exit = self.runner.go_on(state, at, way);
                    self.add_edge(exit);
                    work += 1 + (self.runner.work + state.len()) / 12;
                }
                spent += work;
                meter.budget.spend(work)?;
                meter.hold(if self.graph.edges.len() < MOST_EDGES {
                    self.bytes()
                } else {
                    usize::MAX
                })?;
            } else {
                let twin = self.graph.edges[words[first] as usize];
                self.graph.edges[edge].point_like(twin);
            }
            start += 2 + state.len();
        }
        let coin = match self.runner.script.operations[at] {
            Operation::Select { question } => Node::selector(question as usize),
            _ => self.coins[at],
        };
        self.graph.layers.push(Layer {
            coin,
            ways: ways as u32,
            states: self.graph.states - first_state,
        });
        Ok(spent)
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

/// The states that wait at one operation, each as the edge to it, its length and its words.
#[derive(Default)]
struct Queue {
    words: Vec<u32>,
    count: usize,
}

/// A queue for each operation that states wait at.
#[derive(Default)]
struct Queues {
    /// For each operation, the position of its queue, or 0 if it has none.
    positions: Vec<u32>,
    queues: Vec<Queue>,
    vacant: Vec<u32>,
    spare: Vec<Queue>,
    /// The capacity of all the queues.
    words: usize,
}

impl Queues {
    #[inline]
    fn push(&mut self, at: usize, edge: u32, state: &[u32]) {
        if self.positions[at] == 0 {
            self.open(at);
        }
        let Queue { words, count } = &mut self.queues[self.positions[at] as usize];
        let capacity = words.capacity();
        words.extend_from_slice(&[edge, state.len() as u32]);
        words.extend_from_slice(state);
        *count += 1;
        self.words += words.capacity() - capacity;
    }

    fn open(&mut self, at: usize) {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.queues.push(Queue::default());
            self.queues.len() as u32 - 1
        });
        self.positions[at] = position;
        self.queues[position as usize] = self.spare.pop().unwrap_or_default();
    }

    fn take(&mut self, at: usize) -> Option<Queue> {
        let position = Some(self.positions[at]).filter(|position| *position != 0)?;
        self.vacant.push(position);
        Some(std::mem::take(&mut self.queues[position as usize]))
    }

    /// Keeps the memory of a queue that is done with, unless enough is kept already.
    fn recycle(&mut self, mut queue: Queue) {
        if self.spare.len() < 4 {
            queue.words.clear();
            self.spare.push(Queue { count: 0, ..queue });
        } else {
            self.words -= queue.words.capacity();
        }
    }
}
