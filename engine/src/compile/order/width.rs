//! An estimate of how many states a frontier has.

use std::ops::BitOr;

/// How some factors use a variable.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    pub(super) reads: bool,
    pub(super) writes: bool,
}

impl BitOr for Use {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }
}

/// Frontiers wider than this are all hopeless, and differ only enough to break ties.
const MOST_BITS: f32 = 100.0;

/// The bits that a variable adds to the frontier at some point, from its uses before and after.
///
/// A recursive atom has no `weight`. It costs more while it may be implied and will be read, and
/// while it may imply others and will be written. The factors are fitted to measured sweeps.
#[inline]
pub(super) fn bits(weight: Option<f32>, before: Use, after: Use) -> f32 {
    let is_live = f32::from((before.reads | before.writes) & (after.reads | after.writes));
    let is_output = f32::from(before.writes & after.reads);
    let is_input = f32::from(before.reads & after.writes);
    match weight {
        Some(weight) => weight * is_live,
        None => is_live + 1.25 * is_output + 0.75 * is_input,
    }
}

/// The number of states of a frontier that is `bits` wide.
#[inline]
pub(super) fn states(bits: f32) -> f64 {
    f64::from(bits.min(MOST_BITS).exp2()) * f64::from(1.0 + (bits - MOST_BITS).max(0.0))
}
