//! The answer over a range of one weight.

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::Compiled;
use problens_engine::explain::Influence;
use problens_engine::real::Probability;
use problens_engine::solver::Explainer;

use super::data::SweepPoint;
use super::options::SweepValues;
use super::weights::{Adjustable, WeightIndex};
use super::wording;
use crate::number;

/// Below this, a weight is rare enough that what matters is its power of ten.
const RARE: f64 = 0.01;
/// How many powers of ten a rare weight is swept on either side.
const DECADES: i32 = 2;
/// The steps from one end of a range to the other.
const INTERVALS: i32 = 10;

/// Whether a weight is swept, and slid, by powers of ten.
pub(super) fn is_rare(value: f64) -> bool {
    value > 0.0 && value < RARE
}

/// The answer at each value. A value that its disjunction has no room for is lowered.
///
/// It is counted again each time, unless the weight has one coin whose influence tells it.
pub(super) fn sweep(
    explainer: &Explainer,
    (index, weight): (&WeightIndex, Adjustable),
    influences: &[Influence],
    values: SweepValues,
    budget: &Budget,
) -> Result<Vec<SweepPoint>, Stop> {
    let (namer, max) = (weight.namer, weight.max());
    let mut values = match values {
        SweepValues::These(values) => values.to_vec(),
        SweepValues::Between(from, to) => between(from, to),
        SweepValues::Around => around(weight.value(), max),
    };
    values.iter_mut().for_each(|it| *it = it.min(max));
    values.dedup();
    let steps = explainer.size().unwrap_or(0) / Compiled::BYTES_PER_STEP
        + explainer.weights().outcomes.len();
    let count = |value: f64| {
        budget.spend(steps)?;
        let mut weights = explainer.weights().clone();
        index.change(namer, &[(weight.id, value)], &mut weights);
        Ok(explainer.what_if(weights, budget).ok_or(Stop::Time)?.exact())
    };
    let curve =
        influences.iter().find(|it| weight.coins == [it.outcome]).and_then(Influence::curve);
    let point = |value: f64| {
        let answer = curve.as_ref().map_or_else(|| count(value), |it| Ok(it(value.into())))?;
        Ok(SweepPoint {
            value,
            value_text: namer.probability(value.into()),
            probability: answer.map(Probability::to_f64),
            probability_text: wording::changed_answer(answer, namer.digits),
        })
    };
    values.into_iter().map(point).collect()
}

/// Round values on both sides of `value`, and that itself.
fn around(value: f64, max: f64) -> Vec<f64> {
    let mut values = if is_rare(value) {
        let power = value.log10().floor() as i32;
        let powers = power - DECADES..=(power + 1 + DECADES).min(0);
        let round = powers.flat_map(|it| [1, 3].map(|digit| format!("{digit}e{it}")));
        let mut round: Vec<f64> = round.filter_map(|it| it.parse().ok()).collect();
        round.pop();
        round
    } else {
        between(0.0, 1.0)
    };
    // Powers of ten run out below the least double.
    values.retain(|it| *it > 0.0 || !is_rare(value));
    values.push(value.min(max));
    values.sort_by(f64::total_cmp);
    values
}

/// Even steps, or even ratios where the ends are two powers of ten apart.
fn between(from: f64, to: f64) -> Vec<f64> {
    let is_wide = from.min(to) > 0.0 && from.min(to) <= RARE * from.max(to);
    let inner = (1..INTERVALS).map(|step| {
        let share = f64::from(step) / f64::from(INTERVALS);
        // Short, so that the value that is shown is the one that was used.
        match is_wide {
            true => number::to_digits(from.powf(1.0 - share) * to.powf(share), 3),
            false => number::to_digits(from + share * (to - from), 12),
        }
    });
    [from].into_iter().chain(inner).chain([to]).collect()
}
