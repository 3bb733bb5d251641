//! The one place that reads the time.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The time since the first call.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
