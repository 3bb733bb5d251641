//! Lets Ctrl-C end work that runs without the interpreter's lock.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Looking for a signal takes the lock, which another thread may hold for some milliseconds.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
const BETWEEN_TRIES: Duration = Duration::from_micros(200);

thread_local! {
    static LAST_LOOK: Cell<Instant> = Cell::new(Instant::now());
}

/// Unwinds to [`interruptible`] if a signal's handler raises an exception.
pub(crate) fn checkpoint() {
    if LAST_LOOK.get().elapsed() >= BETWEEN_LOOKS {
        if let Err(exception) = Python::attach(|py| py.check_signals()) {
            resume_unwind(Box::new(exception));
        }
        LAST_LOOK.set(Instant::now());
    }
}

/// Waits for another thread's turn to end, or for Ctrl-C. Work that was interrupted spoils nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(interrupted)) => return interrupted.into_inner(),
            Err(TryLockError::WouldBlock) => thread::sleep(BETWEEN_TRIES),
        }
        checkpoint();
    }
}

pub(crate) fn interruptible<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(*payload.downcast::<PyErr>().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
