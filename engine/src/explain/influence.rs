//! How an answer changes with each probability, from one backward and one forward count.

use std::ops::{Add, Range};

use super::diagram::Event;
use crate::budget::{Budget, Stop};
use crate::logic::Outcome;
use crate::real::{Probability, Real};

/// The worlds that agree with the evidence, split by whether a goal holds.
/// Both events belong to one diagram.
#[derive(Clone, Copy)]
pub struct Cases<'a> {
    pub holds: Event<'a>,
    pub fails: Event<'a>,
}

/// What one outcome's probability does to an answer.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub outcome: Outcome,
    /// In an exhaustive choice the other outcomes give way in proportion; otherwise they stay.
    pub derivative: Slope,
    /// The answer given the outcome, or `None` if the evidence rules that out.
    pub if_true: Option<Probability>,
    pub if_false: Option<Probability>,
}

/// A derivative as the two sums that it is the difference of, so that noise can be told from it.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    rise: Real,
    fall: Real,
}

impl Slope {
    pub const ZERO: Self = Self { rise: Real::ZERO, fall: Real::ZERO };

    /// A difference below this share of its terms has fewer than four digits to be trusted.
    const RESOLUTION: f64 = 1e-10;

    /// The derivative, or `None` if rounding cannot tell it from zero.
    pub fn value(self) -> Option<Real> {
        let value = self.rise - self.fall;
        (value.abs() > (self.rise + self.fall) * Real::from(Self::RESOLUTION)).then_some(value)
    }
}

impl Add for Slope {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { rise: self.rise + other.rise, fall: self.fall + other.fall }
    }
}

impl Cases<'_> {
    /// The answer, or `None` if the evidence is impossible. Probabilities may be 0 or 1 here.
    pub fn probability(
        self,
        probabilities: &[f64],
        budget: &Budget,
    ) -> Result<Option<Probability>, Stop> {
        let weights = self.real_weights(probabilities);
        let total = |event: Event| Ok(event.chances(&weights, budget)?[event.root as usize]);
        Ok(Probability::from_odds(total(self.holds)?, total(self.fails)?))
    }

    /// The influence of each outcome of the diagram. Empty if the evidence is impossible.
    pub fn influence(self, probabilities: &[f64], budget: &Budget) -> Result<Vec<Influence>, Stop> {
        let (diagram, weights) = (self.holds.diagram, self.real_weights(probabilities));
        let holds = Tally::of(self.holds, &weights, budget)?;
        let fails = Tally::of(self.fails, &weights, budget)?;
        let evidence = holds.total + fails.total;
        if evidence.is_zero() {
            return Ok(Vec::new());
        }
        let [holds_share, fails_share] = [&holds, &fails].map(|it| it.total / evidence / evidence);
        let mut influences = Vec::new();
        for level in 0..diagram.choices().len() {
            let values = diagram.values(level);
            budget.spend(4 * values.len())?;
            let none = Some(values.end - 1).filter(|last| diagram.falls()[*last].is_none());
            let [holds_else, fails_else] =
                [&holds, &fails].map(|it| otherwise(&it.through, &weights, values.clone()));
            for (position, value) in values.enumerate() {
                let Some(outcome) = diagram.falls()[value] else { continue };
                let with = (holds.through[value], fails.through[value]);
                let without = (holds_else[position], fails_else[position]);
                let donor = none.map_or(without, |it| (holds.through[it], fails.through[it]));
                let answer = |(yes, no): (Real, Real)| {
                    Probability::from_odds(yes + holds.past[level], no + fails.past[level])
                };
                influences.push(Influence {
                    outcome,
                    derivative: Slope {
                        rise: with.0 * fails_share + donor.1 * holds_share,
                        fall: donor.0 * fails_share + with.1 * holds_share,
                    },
                    if_true: answer(with),
                    if_false: answer(without),
                });
            }
        }
        Ok(influences)
    }

    fn real_weights(self, probabilities: &[f64]) -> Vec<Real> {
        self.holds.weights(probabilities).into_iter().map(Real::from).collect()
    }
}

/// For each of the `values` of a level, the weighted mean of `counts` over the other values.
fn otherwise(counts: &[Real], weights: &[Real], values: Range<usize>) -> Vec<Real> {
    let add = |sum: &mut (Real, Real), value: usize| {
        let before = *sum;
        *sum = (sum.0 + weights[value] * counts[value], sum.1 + weights[value]);
        Some(before)
    };
    let zero = (Real::ZERO, Real::ZERO);
    let after: Vec<_> = values.clone().rev().scan(zero, add).collect();
    let mean = |(before, after): ((Real, Real), &(Real, Real))| {
        let weight = before.1 + after.1;
        if weight.is_zero() { weight } else { (before.0 + after.0) / weight }
    };
    values.scan(zero, add).zip(after.iter().rev()).map(mean).collect()
}

/// The probability of an event given any value is `through[value] + past[its level]`.
struct Tally {
    total: Real,
    /// Over the paths that test the value's level.
    through: Vec<Real>,
    /// Over the paths that skip the level. Summed on its own, as `total` less the rest is noisy.
    past: Vec<Real>,
}

impl Tally {
    fn of(event: Event, weights: &[Real], budget: &Budget) -> Result<Self, Stop> {
        let diagram = event.diagram;
        let chances = event.chances(weights, budget)?;
        let total = chances[event.root as usize];
        let mut through = vec![Real::ZERO; weights.len()];
        let mut past = RangeSums::new(diagram.choices().len());
        past.add(0..diagram.level(event.root), total);
        let mut flows = vec![Real::ZERO; chances.len()];
        flows[event.root as usize] = Real::ONE;
        for node in (2..=event.root).rev() {
            budget.spend(1)?;
            let (flow, below) = (flows[node as usize], diagram.level(node) + 1);
            if flow.is_zero() {
                continue;
            }
            for (value, child) in diagram.edges(node).filter(|it| it.1 != 1 - event.target) {
                let share = flow * chances[child as usize];
                through[value] += share;
                flows[child as usize] += flow * weights[value];
                past.add(below..diagram.level(child), share * weights[value]);
            }
        }
        Ok(Self { total, through, past: past.finish() })
    }
}

/// Adds to ranges of positions without ever subtracting: a segment tree.
struct RangeSums(Vec<Real>);

impl RangeSums {
    fn new(len: usize) -> Self {
        Self(vec![Real::ZERO; 2 * len])
    }

    #[inline]
    fn add(&mut self, range: Range<usize>, amount: Real) {
        let leaves = self.0.len() / 2;
        let (mut start, mut end) = (range.start + leaves, range.end + leaves);
        while start < end {
            if start % 2 == 1 {
                self.0[start] += amount;
            }
            if end % 2 == 1 {
                self.0[end - 1] += amount;
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    fn finish(mut self) -> Vec<Real> {
        for index in 2..self.0.len() {
            self.0[index] = self.0[index] + self.0[index / 2];
        }
        self.0.split_off(self.0.len() / 2)
    }
}
