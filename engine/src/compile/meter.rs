//! Counts the steps of one turn in the race between methods.

use crate::budget::{Budget, Stop};

/// Why a method ended its turn without a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// It used up its steps, and may have another turn.
    Steps,
    Stop(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// What one turn may spend. Steps do not depend on the clock, so neither does the winner.
pub(super) struct Meter<'a> {
    pub(super) budget: &'a Budget<'a>,
    pub(super) steps_left: usize,
    /// The bytes that the other methods leave free.
    pub(super) memory: usize,
}

impl Meter<'_> {
    /// Counts steps of some tens of nanoseconds each.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.budget.spend(steps)?;
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Halt::Steps) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn hold(&self, bytes: usize) -> Result<(), Halt> {
        if bytes > self.memory { Err(Stop::Memory.into()) } else { Ok(()) }
    }
}
