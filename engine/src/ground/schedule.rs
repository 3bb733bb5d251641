//! Shares a budget among the queries and observations, so that an endless one starves no other.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::fault::{Fault, FaultKind};
use super::grounding::Grounding;
use super::index::Index;
use super::machine::Machine;
use super::request::{GroundRequest, Host};
use super::roots::{self, Found};
use crate::budget::Budget;

/// Grounds what `request` asks for. Equal inputs give equal results, unless time runs out.
pub fn ground(
    index: &Arc<Index>,
    request: &GroundRequest<'_>,
    host: &dyn Host,
    budget: &Budget<'_>,
) -> Grounding {
    let mut terms = index.terms.clone();
    let tasks = roots::tasks(index, request, &mut terms);
    let directions = roots::directions(index, &tasks, &terms);
    let new_machine =
        || Machine::new(index, terms.clone(), host, request.detail, &directions, budget.clone());

    let mut machine = new_machine();
    let mut results = vec![Found::default(); tasks.len()];
    let mut queue = TaskQueue::new(tasks.len());
    let mut given_up = Vec::new();
    while let Some((task, share)) = queue.next(budget) {
        machine.begin(tasks[task].site, share);
        match tasks[task].run(&mut machine) {
            Ok(found) => {
                results[task] = found;
                queue.succeed(task, budget);
            }
            Err(limit) => {
                let kind = FaultKind::Limit { limit, root: tasks[task].site };
                given_up
                    .push((task, Fault { kind, site: machine.costly_clause(), calls: Vec::new() }));
                results[task] = Found::default();
                host.print(machine.printed());
                // Starting afresh frees the memory and leaves no half-filled table.
                machine = new_machine();
                queue.fail();
            }
        }
    }

    let mut products = machine.finish();
    for (task, fault) in given_up {
        results[task].faults = products.faults.add_distinct([fault]);
    }
    host.print(&products.printed);
    roots::assemble(index, request.detail, tasks.into_iter().zip(results), products)
}

/// The tasks that the current machine has yet to run.
struct TaskQueue {
    waiting: VecDeque<usize>,
    /// Those that it has run, which go to the back of the queue if it is given up.
    done: Vec<usize>,
    /// What each task took when it last succeeded.
    costs: Vec<Duration>,
    /// The sum of the costs of the other tasks, since they may have to run again.
    reserved: Duration,
    failures: u32,
    started: Duration,
}

impl TaskQueue {
    fn new(tasks: usize) -> Self {
        Self {
            waiting: (0..tasks).collect(),
            done: Vec::new(),
            costs: vec![Duration::ZERO; tasks],
            reserved: Duration::ZERO,
            failures: 0,
            started: Duration::ZERO,
        }
    }

    /// Tasks share tables, so the first may rightly need most of the time. The shares shrink
    /// with each failure, slowly enough that some time is always left.
    fn next<'a>(&mut self, budget: &Budget<'a>) -> Option<(usize, Budget<'a>)> {
        let task = self.waiting.pop_front()?;
        let own = std::mem::take(&mut self.costs[task]);
        self.reserved -= own;
        self.started = budget.now();
        let free = budget.time_left().saturating_sub(self.reserved + self.reserved / 2);
        let share = match (self.waiting.len() + self.done.len(), self.failures) {
            (0, _) => free,
            (_, 0) => free / 4 * 3,
            (_, failures) => free / (2 * failures),
        };
        Some((task, budget.at_most(share.max(4 * own))))
    }

    fn succeed(&mut self, task: usize, budget: &Budget) {
        self.costs[task] = budget.now() - self.started;
        self.reserved += self.costs[task];
        self.done.push(task);
    }

    fn fail(&mut self) {
        self.failures += 1;
        self.waiting.extend(self.done.drain(..));
    }
}
