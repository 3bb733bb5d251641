//! Runs work away from the owner thread, and survives its cancellation or panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use salsa::{Cancelled, Database as _};

use super::snapshot::Snapshot;

/// Operations on decision diagrams recurse once for each coin.
pub(super) const STACK_BYTES: usize = 64 << 20;

pub(super) enum Outcome {
    Done,
    Cancelled,
    Panicked(String),
}

/// Runs `work`, then drops the snapshot so that it holds up no edit.
pub(super) fn run(snapshot: Snapshot, work: impl FnOnce(&Snapshot)) -> Outcome {
    // Salsa forgets a cancellation when its outermost query ends, unless the database is attached.
    guard(|| snapshot.db().attach(|_| work(&snapshot)))
}

pub(super) fn guard(work: impl FnOnce()) -> Outcome {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else { return Outcome::Done };
    if payload.is::<Cancelled>() {
        return Outcome::Cancelled;
    }
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or_else(|| payload.downcast_ref::<&str>().copied());
    Outcome::Panicked(format!("problens has a bug: {}", cause.unwrap_or("it panicked")))
}
