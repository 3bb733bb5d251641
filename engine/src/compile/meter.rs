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
    /// Runs `work` with no limit but the budget.
    pub(super) fn run<T>(
        budget: &Budget,
        work: impl FnOnce(&mut Meter) -> Result<T, Halt>,
    ) -> Result<T, Stop> {
        let mut meter = Meter { budget, steps_left: usize::MAX, memory: budget.memory() };
        work(&mut meter).map_err(|halt| match halt {
            Halt::Steps => Stop::Time,
            Halt::Stop(stop) => stop,
        })
    }

    /// Gives `work` a turn of some of the steps, while others hold `held` bytes.
    pub(super) fn turn<T>(
        &mut self,
        steps: usize,
        held: usize,
        work: impl FnOnce(&mut Meter) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let steps = steps.min(self.steps_left);
        let memory = self.memory.saturating_sub(held);
        let mut turn = Meter { budget: self.budget, steps_left: steps, memory };
        let result = work(&mut turn);
        self.steps_left -= steps - turn.steps_left;
        result
    }

    /// Sets memory aside for a result that outlives the work.
    pub(super) fn keep(&mut self, bytes: usize) -> Result<(), Halt> {
        self.hold(bytes)?;
        self.memory -= bytes;
        Ok(())
    }

    /// Counts steps of some tens of nanoseconds each.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.budget.spend(steps)?;
        self.tally(steps)
    }

    /// Counts steps that the budget already knows of.
    #[inline]
    pub(super) fn tally(&mut self, steps: usize) -> Result<(), Halt> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Halt::Steps) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn hold(&self, bytes: usize) -> Result<(), Halt> {
        if bytes > self.memory { Err(Stop::Memory.into()) } else { Ok(()) }
    }
}
