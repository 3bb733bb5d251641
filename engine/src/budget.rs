//! Limits on steps, time and memory, and cancellation.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

/// Why work ended before it was finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// It used up the steps of its [turn](Budget::turn), and may be given another.
    Steps,
    Time,
    Memory,
}

/// Tells the time since any fixed moment. The engine has no clock of its own, as a browser has
/// none to lend it. It is asked often while work goes on, and cancels the work by unwinding.
pub type Clock<'a> = &'a dyn Fn() -> Duration;

/// What one piece of work may spend. Every long loop in the engine reports to one.
#[derive(Clone)]
pub struct Budget<'a> {
    clock: Clock<'a>,
    deadline: Duration,
    memory: usize,
    /// Shared with every budget that is made from this one.
    spent: Rc<Cell<u64>>,
    step_limit: u64,
    next_check: Cell<u64>,
}

/// Reading the clock costs about as much as a few steps, so it is read this rarely.
const STEPS_PER_CHECK: u64 = 4096;

impl<'a> Budget<'a> {
    /// A budget of `time` from now and `memory` bytes.
    pub fn new(time: Duration, memory: usize, clock: Clock<'a>) -> Self {
        Self {
            clock,
            deadline: clock().saturating_add(time),
            memory,
            spent: Rc::default(),
            step_limit: u64::MAX,
            next_check: Cell::new(STEPS_PER_CHECK),
        }
    }

    /// No limit on time, and 1 GB of memory.
    pub fn untimed() -> Budget<'static> {
        Budget::new(Duration::MAX, 1 << 30, &|| Duration::ZERO)
    }

    /// One of `parts` equal shares of the time and the steps that are left.
    pub fn share(&self, parts: usize) -> Self {
        let parts = u32::try_from(parts.max(1)).unwrap_or(u32::MAX);
        self.at_most(self.time_left() / parts).turn(self.steps_left() / u64::from(parts))
    }

    /// This budget, ending after `time` at the latest.
    pub fn at_most(&self, time: Duration) -> Self {
        Self { deadline: self.deadline.min(self.now().saturating_add(time)), ..self.clone() }
    }

    /// This budget, ending after `steps` more at the latest. What it spends is spent here too.
    ///
    /// Steps do not depend on the machine or its load, so neither does what a turn achieves.
    pub fn turn(&self, steps: u64) -> Self {
        let step_limit = self.step_limit.min(self.spent().saturating_add(steps));
        let next_check = Cell::new(self.next_check.get().min(step_limit));
        Self { step_limit, next_check, ..self.clone() }
    }

    /// This budget, for work that goes on while other work holds `bytes`.
    pub fn beside(&self, bytes: usize) -> Self {
        Self { memory: self.memory.saturating_sub(bytes), ..self.clone() }
    }

    /// Reads the clock, which may cancel the work.
    pub fn now(&self) -> Duration {
        (self.clock)()
    }

    /// A way to be cancelled, for work that is never given up for lack of time.
    pub fn checkpoint(&self) -> impl Fn() {
        || _ = self.now()
    }

    /// The time until the deadline.
    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_sub(self.now())
    }

    /// The steps counted so far.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// The steps until the turn ends.
    pub fn steps_left(&self) -> u64 {
        self.step_limit.saturating_sub(self.spent())
    }

    /// The bytes that the work may hold at once.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Counts steps of some tens of nanoseconds each. Cheap enough for inner loops.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Stop> {
        let spent = self.spent.get() + steps as u64;
        self.spent.set(spent);
        if spent < self.next_check.get() { Ok(()) } else { self.check() }
    }

    /// Ends the turn at once, as if it had been worked through, if it has fewer than `steps` left.
    pub fn foresee(&self, steps: u64) -> Result<(), Stop> {
        if steps <= self.steps_left() {
            return Ok(());
        }
        self.spent.set(self.spent().max(self.step_limit));
        self.check()
    }

    /// Looks at the clock, and for cancellation, now.
    #[cold]
    pub fn check(&self) -> Result<(), Stop> {
        if self.time_left().is_zero() {
            self.next_check.set(0);
            return Err(Stop::Time);
        }
        self.next_check.set(self.step_limit.min(self.spent() + STEPS_PER_CHECK));
        if self.steps_left() == 0 { Err(Stop::Steps) } else { Ok(()) }
    }

    /// Fails if work that holds `bytes` is over the limit.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.memory { Err(Stop::Memory) } else { Ok(()) }
    }
}
