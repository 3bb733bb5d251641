//! Survives a panic in some work, and tells how the work ended.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Operations on decision diagrams recurse once for each variable.
pub(super) const STACK_BYTES: usize = 64 << 20;

pub(super) enum Exit {
    Done,
    Cancelled,
    Panicked(String),
}

pub(super) fn guard(work: impl FnOnce() -> Exit) -> Exit {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or_else(|| payload.downcast_ref::<&str>().copied());
        Exit::Panicked(format!("problens has a bug: {}", cause.unwrap_or("it panicked")))
    })
}
