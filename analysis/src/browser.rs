//! What takes the place of the system's clock and of threads in a browser.
//!
//! The module imports `host.milliseconds`, the time since any fixed moment. Nothing unwinds there,
//! so work cannot be cancelled: a page ends the worker that does it. Limits need no unwinding.

use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::solver::Solver;

/// While compiling may yet succeed, estimating gets one part in this many of the time.
const ESTIMATING_SHARE: u32 = 4;

#[cfg(target_family = "wasm")]
pub(crate) fn now() -> Duration {
    #[expect(unsafe_code, reason = "an import is declared, and it takes no pointer")]
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
    }
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

/// Compiles and estimates by turns, until the solver is done or the budget ends. It estimates only
/// once `patience` has passed, and calls `report` after each round of that.
pub(crate) fn solve_by_turns(
    solver: &Solver,
    timeout: Duration,
    patience: Duration,
    budget: &Budget,
    report: &mut dyn FnMut(),
) {
    let (start, mut estimating) = (budget.now(), Duration::ZERO);
    let mut attempt = solver.attempt(timeout);
    let (mut can_compile, mut can_estimate) = (true, true);
    while (can_compile || can_estimate) && !solver.is_answered() {
        let elapsed = budget.now() - start;
        let is_owed = elapsed >= patience && estimating * ESTIMATING_SHARE <= elapsed;
        if can_compile && !(can_estimate && is_owed) {
            can_compile = attempt.compile(budget) == Ok(true);
        } else {
            can_estimate = attempt.estimate(budget);
            report();
            estimating += budget.now() - start - elapsed;
        }
    }
}
