//! How a marginal changes with each probability.
//!
//! A marginal is `H / (H + F)`, where `H` weighs the worlds in which the goal and the evidence
//! hold, and `F` those in which only the evidence does. Both are linear in the weights of any one
//! choice, so the derivatives from one pass down for each give every influence at once.
//!
//! For `a or b`, with `a` at 0.3 and `b` at 0.5, the marginal is 1 if `a` is sure to hold and 0.5 if
//! it is sure to fail. The difference, 0.5, is the derivative by `a` (Birnbaum, "On the importance
//! of different components in a multicomponent system", 1969).

use std::ops::Add;

use crate::logic::{Choice, Logic, Outcome, OutcomeWeights};
use crate::real::{Probability, Real};

/// What one outcome's probability does to a marginal.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub outcome: Outcome,
    /// In an exhaustive choice the other outcomes give way in proportion; otherwise they stay.
    pub derivative: Slope,
    /// The marginal given the outcome, or `None` if the evidence rules that out.
    pub if_true: Option<Probability>,
    pub if_false: Option<Probability>,
    /// The outcome's own probability given the evidence.
    pub posterior: Probability,
    /// `1 - if_false / marginal`: the share of the marginal that would go if the outcome could not
    /// happen. This and the next two are `None` if the marginal is 0, or they have no condition.
    pub fussell_vesely: Option<Slope>,
    /// Risk achievement worth: `if_true / marginal`.
    pub achievement: Option<Real>,
    /// `if_false / marginal`, whose reciprocal is the risk reduction worth.
    pub remainder: Option<Real>,
    /// `H` and `F` with the outcome and without it, if all other ways give way to it in proportion.
    pub(crate) ends: Option<[(Real, Real); 2]>,
}

/// A derivative as the two sums that it is the difference of, so that noise can be told from it.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    rise: Real,
    drop: Real,
}

impl Slope {
    pub const ZERO: Self = Self { rise: Real::ZERO, drop: Real::ZERO };

    /// A difference below this share of its terms has fewer than four digits to be trusted.
    const RESOLUTION: f64 = 1e-10;

    pub(super) fn between(rise: Real, drop: Real) -> Self {
        Self { rise, drop }
    }

    /// The derivative, or `None` if rounding cannot tell it from zero.
    pub fn value(self) -> Option<Real> {
        let value = self.rise - self.drop;
        (value.abs() > (self.rise + self.drop) * Real::from(Self::RESOLUTION)).then_some(value)
    }
}

impl Add for Slope {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { rise: self.rise + other.rise, drop: self.drop + other.drop }
    }
}

impl Influence {
    /// The marginal as a function of the outcome's weight, unless that needs counting again.
    pub fn curve(&self) -> Option<impl Fn(Probability) -> Option<Probability> + use<>> {
        let [with, without] = self.ends?;
        Some(move |Probability { holds, fails }| {
            Probability::from_odds(
                holds * with.0 + fails * without.0,
                holds * with.1 + fails * without.1,
            )
        })
    }

    /// The influence of each outcome, from `H` and `F` with their likelihoods. There is none if
    /// the evidence is impossible.
    pub(crate) fn all(
        logic: &Logic,
        weights: &OutcomeWeights,
        (holds, holds_given): &(Real, OutcomeWeights),
        (fails, fails_given): &(Real, OutcomeWeights),
    ) -> Vec<Self> {
        let evidence = *holds + *fails;
        if evidence.is_zero() {
            return Vec::new();
        }
        let [holds_share, fails_share] = [holds, fails].map(|it| *it / evidence / evidence);
        let relative = |given: Option<Probability>| {
            Some(given.filter(|_| !holds.is_zero())?.holds * evidence / *holds)
        };
        let (shares, mut influences) = (weights.shares(logic), Vec::new());
        for choice in logic.choices() {
            let is_proportional = logic.is_exhaustive(choice) || logic.outcomes(choice).len() == 1;
            let given = |way| (holds_given.of(choice, way), fails_given.of(choice, way));
            let [holds_else, fails_else] =
                [holds_given, fails_given].map(|it| otherwise(logic, choice, weights, it));
            for (outcome, without) in
                logic.outcomes(choice).zip(holds_else.into_iter().zip(fails_else))
            {
                let with = given(Some(outcome));
                let donor = if logic.is_exhaustive(choice) { without } else { given(None) };
                let [if_true, if_false] =
                    [with, without].map(|it| Probability::from_odds(it.0, it.1));
                let prior = shares[outcome.index()];
                let [if_chosen, if_not] = [with, without].map(|it| it.0 + it.1);
                // This form subtracts once, and so keeps the digits of a share that is tiny.
                let fussell_vesely = relative(if_false).map(|_| {
                    let scale = prior.holds / (if_not * *holds);
                    Slope::between(scale * with.0 * without.1, scale * without.0 * with.1)
                });
                let posterior =
                    Probability::from_odds(prior.holds * if_chosen, prior.fails * if_not);
                influences.push(Self {
                    outcome,
                    derivative: Slope {
                        rise: with.0 * fails_share + donor.1 * holds_share,
                        drop: donor.0 * fails_share + with.1 * holds_share,
                    },
                    if_true,
                    if_false,
                    posterior: posterior.unwrap_or(prior),
                    fussell_vesely,
                    achievement: relative(if_true),
                    remainder: relative(if_false),
                    ends: is_proportional.then_some([with, without]),
                });
            }
        }
        influences
    }
}

/// For each way of a choice, the weighted mean of `likelihoods` over its other ways. Where those
/// have no weight they count alike, as they would share what a certain way gave up.
fn otherwise(
    logic: &Logic,
    choice: Choice,
    weights: &OutcomeWeights,
    likelihoods: &OutcomeWeights,
) -> Vec<Real> {
    let add = |sum: &mut (Real, Real), (way, weight): (Option<Outcome>, Real)| {
        let before = *sum;
        *sum = (sum.0 + weight * likelihoods.of(choice, way), sum.1 + weight);
        Some(before)
    };
    let plain_mean = || {
        let others = || weights.ways(logic, choice).filter(|(_, weight)| weight.is_zero());
        let sum: Real = others().map(|(way, _)| likelihoods.of(choice, way)).sum();
        sum / Real::from(others().count().max(1) as f64)
    };
    let zero = (Real::ZERO, Real::ZERO);
    let after: Vec<_> = weights.ways(logic, choice).rev().scan(zero, add).collect();
    let mean = |(before, after): ((Real, Real), &(Real, Real))| {
        let weight = before.1 + after.1;
        if weight.is_zero() { plain_mean() } else { (before.0 + after.0) / weight }
    };
    weights.ways(logic, choice).scan(zero, add).zip(after.iter().rev()).map(mean).collect()
}
