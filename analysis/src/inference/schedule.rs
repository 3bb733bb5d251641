//! Lends a solver two cores, and stays free to report its progress and to cancel it.
//!
//! Up to two threads compile. Once that has gone on for a while, a third estimates beside them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::solver::Solver;

use crate::{browser, clock};

/// How often the calling thread looks for cancellation.
const POLL: Duration = Duration::from_millis(4);
const FIRST_REPORT: Duration = Duration::from_millis(150);
const BETWEEN_REPORTS: Duration = Duration::from_millis(300);
/// When only the end result is shown, estimating is spared while compiling may well succeed.
const UNWATCHED_PATIENCE: Duration = Duration::from_secs(5);

/// Works until the solver is done or the budget ends, calling `report` now and then. `timeout` is
/// what the user has set, of which the budget is what remains.
pub(super) fn run(
    solver: &Solver,
    timeout: Duration,
    is_watched: bool,
    budget: &Budget,
    report: &mut dyn FnMut(),
) {
    if solver.is_answered() {
        return;
    }
    let (start, time) = (clock::now(), budget.time_left());
    let patience = if is_watched { FIRST_REPORT } else { UNWATCHED_PATIENCE }.min(time / 4);
    if cfg!(target_family = "wasm") {
        return browser::solve_by_turns(solver, timeout, patience, budget, report);
    }
    let (deadline, memory) = (start.saturating_add(time), budget.memory());
    let crew = &Crew { solver, timeout, deadline, memory, is_dismissed: AtomicBool::new(false) };
    thread::scope(|scope| {
        // Also when cancellation unwinds through here, or the scope would wait for the workers.
        let _dismiss = Dismiss(&crew.is_dismissed);
        let (ended, endings) = channel();
        let spawn = |job: Duty| {
            let ended = ended.clone();
            // Nobody listens to a worker that was dismissed.
            scope.spawn(move || ended.send(catch_unwind(AssertUnwindSafe(|| crew.work(job)))).ok());
        };
        spawn(Duty::Compile);
        let (mut running, mut next_report) = (1, FIRST_REPORT);
        let (mut has_helper, mut is_estimating) = (false, false);
        loop {
            if let Ok(ending) = endings.recv_timeout(POLL) {
                ending.unwrap_or_else(|panic| resume_unwind(panic));
                running -= 1;
            }
            let elapsed = budget.now() - start;
            if solver.is_answered() || running == 0 && is_estimating {
                return;
            }
            if !std::mem::replace(&mut has_helper, true) {
                spawn(Duty::HelpCompile);
                running += 1;
            }
            if !is_estimating && (running == 0 || elapsed >= patience) {
                spawn(Duty::Estimate);
                (is_estimating, running) = (true, running + 1);
            }
            if elapsed >= next_report {
                report();
                next_report = clock::now() - start + BETWEEN_REPORTS;
            }
        }
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Duty {
    Compile,
    /// Compiles for as long as there is work for two.
    HelpCompile,
    Estimate,
}

/// What the workers share.
struct Crew<'a> {
    solver: &'a Solver,
    timeout: Duration,
    deadline: Duration,
    memory: usize,
    is_dismissed: AtomicBool,
}

struct Dismiss<'a>(&'a AtomicBool);

impl Drop for Dismiss<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Crew<'_> {
    fn work(&self, job: Duty) {
        let clock = || {
            if self.is_dismissed.load(Relaxed) {
                resume_unwind(Box::new(()));
            }
            clock::now()
        };
        let budget = |memory| Budget::new(self.deadline.saturating_sub(clock()), memory, &clock);
        let mut attempt = self.solver.attempt(self.timeout);
        if job == Duty::Estimate {
            while attempt.estimate(&budget(self.memory / 4)) {}
            return;
        }
        // Two threads split the memory, but only while each has a part that may fit in half.
        let whole = self.memory / 4 * 3;
        loop {
            let is_shared = attempt.open_parts(whole / 2) > 1;
            if !is_shared && (job == Duty::HelpCompile || attempt.open_parts(whole) == 0) {
                return;
            }
            let budget = budget(if is_shared { whole / 2 } else { whole });
            match attempt.compile(&budget) {
                Ok(true) => {}
                // Other threads are at all the open parts.
                Ok(false) if budget.check().is_ok() => thread::sleep(POLL / 4),
                Ok(false) | Err(_) => return,
            }
        }
    }
}
