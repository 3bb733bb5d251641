//! Sampled probabilities with their 95% intervals.

use crate::real::{Probability, Real};

/// The normal distribution has 95% of its mass within this many standard deviations.
const Z: f64 = 1.959964;

/// A sampled probability with its 95% interval. The mean is never 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub mean: Probability,
    pub low: Probability,
    pub high: Probability,
    /// How many independent worlds it rests on. If they have weights, the effective number.
    pub worlds: u64,
}

impl Sample {
    /// From the worlds in which a goal holds, fails and was not settled. The interval is Wilson's
    /// with a correction for continuity, and allows for the last kind falling either way.
    pub(super) fn of_counts(holds: u64, fails: u64, open: u64) -> Self {
        let worlds = holds + fails + open;
        let at_least = |count: u64| {
            let (k, n) = (count as f64 - 0.5, worlds as f64);
            let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
            Probability::from(if count == 0 {
                0.0
            } else {
                (k + Z * Z / 2.0 - spread) / (n + Z * Z)
            })
        };
        let [for_it, against] = [holds, fails].map(|it| Real::from((it as f64).max(0.5)));
        Self { mean: odds(for_it, against), low: at_least(holds), high: !at_least(fails), worlds }
    }

    /// From the weights of the worlds in which a goal holds and fails. The logarithm of their ratio
    /// has this `variance`, as judged from an effective number of `worlds`.
    pub(super) fn of_weights(holds: Real, fails: Real, variance: f64, worlds: f64) -> Self {
        // Student's t, by the first terms of its expansion around the normal distribution.
        let freedom = worlds - 1.0;
        let t = Z + (Z.powi(3) + Z) / (4.0 * freedom) + 3.0 / (freedom * freedom);
        let factor = Real::from(libm::exp(t * variance.sqrt()));
        Self {
            mean: odds(holds, fails),
            low: odds(holds, fails * factor),
            high: odds(holds * factor, fails),
            worlds: worlds as u64,
        }
    }

    /// What it adds to guaranteed bounds: nothing if they are narrower, or show it to be wrong.
    pub(super) fn within(self, lower: Probability, upper: Probability) -> Option<Self> {
        let raised = |it| if is_below(it, lower) { lower } else { it };
        let clamped = |it| if is_below(upper, it) { upper } else { raised(it) };
        let [mean, low, high] = [self.mean, self.low, self.high].map(clamped);
        (low != high && (low, high) != (lower, upper)).then_some(Self { mean, low, high, ..self })
    }
}

fn odds(holds: Real, fails: Real) -> Probability {
    Probability::from_odds(holds, fails).expect("both sides have weight")
}

/// Compares odds, which tells probabilities apart near 1 as well as near 0.
pub(super) fn is_below(left: Probability, right: Probability) -> bool {
    left.holds * right.fails < right.holds * left.fails
}

/// How far `upper` is above `lower`, taken on the side that has the digits.
pub fn gap(lower: Probability, upper: Probability) -> Real {
    if lower.holds < lower.fails { upper.holds - lower.holds } else { lower.fails - upper.fails }
}
