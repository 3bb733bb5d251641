//! How much observing an atom would tell about a goal: their mutual information.
//!
//! It is the fall in the goal's entropy that one expects from the observation. A test that is
//! right nine times in ten tells 0.531 bits of a disease that is as likely as not, and 0.156 bits
//! of one that has probability 0.07 (Cover and Thomas, "Elements of information theory", ch. 2).

use std::f64::consts::{LN_2, LN_10};

use super::influence::Slope;
use crate::real::{Probability, Real};

/// Below this relative change, a divergence is summed as a series, since its closed form cancels.
const SMALL_CHANGE: f64 = 0.01;
/// Enough terms of that series for every digit of a double.
const TERMS: i32 = 10;

/// What observing one atom would tell.
#[derive(Clone, Copy, Debug)]
pub struct Information {
    pub bits: Real,
    /// That the atom is seen to hold.
    pub probability: Probability,
    /// The goal's probability then.
    pub if_true: Probability,
    pub if_false: Probability,
}

impl Information {
    /// From the probability of the goal, and those of the atom where the goal holds and where it
    /// fails. `None` if rounding cannot tell the two apart, so that the atom tells nothing.
    pub fn of(goal: Probability, [with, without]: [Probability; 2]) -> Option<Self> {
        let gap = Slope::between(with.holds * without.fails, with.fails * without.holds).value()?;
        let (mut nats, mut seen, mut goal_given) = (Real::ZERO, Vec::new(), Vec::new());
        for (with, without, gap) in
            [(with.holds, without.holds, gap), (with.fails, without.fails, -gap)]
        {
            let (holds, fails) = (goal.holds * with, goal.fails * without);
            let both = holds + fails;
            goal_given.push(Probability::from_odds(holds, fails)?);
            seen.push(both);
            nats += goal.holds * both * divergence(with / both, goal.fails * gap / both);
            nats += goal.fails * both * divergence(without / both, -goal.holds * gap / both);
        }
        Some(Self {
            bits: nats / Real::from(LN_2),
            probability: Probability::from_odds(seen[0], seen[1])?,
            if_true: goal_given[0],
            if_false: goal_given[1],
        })
    }
}

/// `r ln r - r + 1`, which is never negative, for a `ratio` r that is 1 plus `change`.
fn divergence(ratio: Real, change: Real) -> Real {
    if ratio.is_zero() {
        return Real::ONE;
    } else if change.abs() >= Real::from(SMALL_CHANGE) {
        return ratio * Real::from(ratio.log10() * LN_10) - change;
    }
    let term = |power: i32| (-change.to_f64()).powi(power) / f64::from((power + 1) * (power + 2));
    change * change * Real::from((0..TERMS).map(term).sum::<f64>())
}
