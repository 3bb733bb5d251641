//! The one place that reads the time.

#[cfg(target_family = "wasm")]
pub(crate) use crate::browser::now;

/// The time since the first call.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn now() -> std::time::Duration {
    use std::{sync::LazyLock, time::Instant};

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
