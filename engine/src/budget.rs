//! Limits on time and memory, and cancellation.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Why work ended before it was finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Time,
    Memory,
}

/// What one piece of work may spend. Every long loop in the engine reports to one.
#[derive(Clone)]
pub struct Budget<'a> {
    deadline: Option<Instant>,
    memory: usize,
    checkpoint: &'a dyn Fn(),
    steps_until_check: Cell<usize>,
}

/// Reading the clock costs about as much as a few steps, so it is read this rarely.
const STEPS_PER_CHECK: usize = 4096;

impl<'a> Budget<'a> {
    /// A budget of `time` from now and `memory` bytes.
    ///
    /// `checkpoint` is called often while work goes on, and cancels it by unwinding.
    pub fn new(time: Duration, memory: usize, checkpoint: &'a dyn Fn()) -> Self {
        Self {
            deadline: Instant::now().checked_add(time),
            memory,
            checkpoint,
            steps_until_check: Cell::new(STEPS_PER_CHECK),
        }
    }

    /// No limit on time, and 1 GB of memory.
    pub fn untimed() -> Budget<'static> {
        Budget::new(Duration::MAX, 1 << 30, &|| ())
    }

    /// One of `parts` equal shares of the time that is left.
    pub fn share(&self, parts: usize) -> Self {
        let parts = u32::try_from(parts.max(1)).unwrap_or(u32::MAX);
        self.at_most(self.time_left() / parts)
    }

    /// This budget, ending after `time` at the latest.
    pub fn at_most(&self, time: Duration) -> Self {
        Self::new(time.min(self.time_left()), self.memory, self.checkpoint)
    }

    /// The time until the deadline.
    pub fn time_left(&self) -> Duration {
        self.deadline
            .map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The bytes that the work may hold at once.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Counts steps of some tens of nanoseconds each. Cheap enough for inner loops.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Stop> {
        match self.steps_until_check.get().checked_sub(steps) {
            Some(left) => {
                self.steps_until_check.set(left);
                Ok(())
            }
            None => self.check(),
        }
    }

    /// Looks at the clock, and for cancellation, now.
    #[cold]
    pub fn check(&self) -> Result<(), Stop> {
        (self.checkpoint)();
        if self.time_left().is_zero() {
            self.steps_until_check.set(0);
            return Err(Stop::Time);
        }
        self.steps_until_check.set(STEPS_PER_CHECK);
        Ok(())
    }

    /// Fails if work that holds `bytes` is over the limit.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.memory { Err(Stop::Memory) } else { Ok(()) }
    }
}
