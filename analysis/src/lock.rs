//! Locking that outlives a panic or a cancellation in another thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No value behind these locks is left half changed by unwinding, so poisoning means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
