//! Written probabilities, and what those of one choice add up to.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::fraction::Fraction;
use crate::real::Real;

/// The written probabilities of a [`Program`](super::Program): for each block, the value of each
/// slot. A value stands for its shortest decimal, so that the rest of `0.999999999999` is `1e-12`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    pub blocks: Vec<Arc<[f64]>>,
}

impl Weights {
    /// The probability in a slot of a block.
    pub fn get(&self, block: u32, slot: u32) -> f64 {
        self.blocks[block as usize][slot as usize]
    }
}

/// How far from 1, either way, the sum of a rounded table's row may be.
const ROUNDED_ROW: Fraction = Fraction::decimal(1, -6);
/// A shortfall is rounding only if the less likely heads have over this many times as much.
/// Otherwise it is one more rare event, as in `0.9999999::ok; 0.00000005::slow`.
const RARE_EVENT: Fraction = Fraction::decimal(1, 2);
/// How far `sin`, `exp` and the like may take a probability past 0 or 1.
const FUNCTION_ERROR: Fraction = Fraction::decimal(1, -12);

/// What the probabilities of one choice add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Total {
    /// Less than 1, leaving this chance that no head is chosen.
    Partial(Real),
    /// 1, or so near that the row is a rounded one and is scaled to 1.
    Exhaustive,
    /// More than 1, which is a mistake.
    Excessive,
}

impl Total {
    /// Classifies probabilities that are each within 0 and 1.
    pub fn of(probabilities: &[Fraction]) -> Self {
        let sum = probabilities.iter().fold(Fraction::ZERO, |sum, it| &sum + it);
        let rest = &Fraction::ONE - &sum;
        let less_likely = || &sum - probabilities.iter().max().unwrap_or(&sum);
        if rest.sign() <= 0 {
            if -&rest > ROUNDED_ROW { Self::Excessive } else { Self::Exhaustive }
        } else if rest <= ROUNDED_ROW && &rest * &RARE_EVENT < less_likely() {
            Self::Exhaustive
        } else {
            Self::Partial(rest.to_real())
        }
    }

    /// The same for the values of slots.
    pub fn of_slots(probabilities: &[f64]) -> Self {
        Self::evident(probabilities).unwrap_or_else(|| {
            let exact = probabilities.iter().filter_map(|&it| Fraction::from_f64(it));
            Self::of(&exact.collect::<SmallVec<[_; 4]>>())
        })
    }

    /// The total of most rows, which are so far from a limit that their nearest doubles tell.
    pub fn evident(probabilities: &[f64]) -> Option<Self> {
        let sum: f64 = probabilities.iter().sum();
        if sum <= 0.9 {
            // Subtracting loses less than one digit.
            return Some(Self::Partial((1.0 - sum).into()));
        }
        let less_likely = sum - probabilities.iter().copied().fold(0.0, f64::max);
        let error = (1.0 - sum).abs() + f64::EPSILON * probabilities.len() as f64;
        let is_rounded = error < ROUNDED_ROW.to_f64() && error * RARE_EVENT.to_f64() < less_likely;
        is_rounded.then_some(Self::Exhaustive)
    }
}

/// The probability that the value of a weight's expression stands for, if it is one.
pub fn probability(value: &Fraction) -> Option<Fraction> {
    let (nearest, excess) = match value.sign() {
        ..0 => (Fraction::ZERO, -value),
        _ if *value <= Fraction::ONE => return Some(value.clone()),
        _ => (Fraction::ONE, value - &Fraction::ONE),
    };
    (excess <= FUNCTION_ERROR).then_some(nearest)
}
