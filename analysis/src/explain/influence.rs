//! What each fact and each weight does to a goal, ranked and named.

use std::collections::BTreeMap;

use problens_engine::explain::{Influence, Slope};
use problens_engine::real::{Probability, Real};

use super::data::{FactInfluence, WrittenWeight};
use super::names::Namer;
use super::subject::by_size;
use super::weights::WeightIndex;
use super::{sweep, wording};

/// Stands for a ratio that has no value: the answer is 0, or the evidence settles the fact.
const UNDEFINED: &str = "n/a";

/// The `top` facts with the largest derivatives that rounding can tell from none.
pub(crate) fn largest(namer: Namer, all: &[Influence], top: usize) -> Vec<FactInfluence> {
    let measurable = all.iter().filter(|it| it.derivative.value().is_some());
    first(namer, measurable.collect(), |it| Some(it.derivative), top)
}

/// The `top` facts by Fussell-Vesely importance, those that have none included.
pub(super) fn most_important(namer: Namer, all: &[Influence], top: usize) -> Vec<FactInfluence> {
    first(namer, all.iter().collect(), |it| it.fussell_vesely, top)
}

fn first(
    namer: Namer,
    mut all: Vec<&Influence>,
    measure: fn(&Influence) -> Option<Slope>,
    top: usize,
) -> Vec<FactInfluence> {
    all.sort_by_cached_key(|it| {
        let sizes =
            [measure(it), Some(it.derivative)].map(|it| by_size(it.map_or(Real::ZERO, value)));
        (sizes, namer.site(it.outcome), it.outcome)
    });
    all.into_iter().take(top).map(|it| named(namer, it)).collect()
}

fn value(slope: Slope) -> Real {
    slope.value().unwrap_or(Real::ZERO)
}

fn named(namer: Namer, it: &Influence) -> FactInfluence {
    let given = |it: Option<_>| it.map_or("ruled out".to_owned(), |it| namer.probability(it));
    let ratio = |it: Option<Real>| it.map_or(UNDEFINED.to_owned(), |it| namer.ratio(it));
    let (derivative, fussell_vesely) = (value(it.derivative), it.fussell_vesely.map(value));
    let is_essential = it.remainder.is_some_and(Real::is_zero);
    let reduction = it.remainder.filter(|_| !is_essential).map(|it| Real::ONE / it);
    FactInfluence {
        fact: namer.fact(it.outcome, true),
        derivative: derivative.to_f64(),
        derivative_text: wording::derivative(derivative, namer.digits),
        if_true: it.if_true.map(Probability::to_f64),
        if_true_text: given(it.if_true),
        if_false: it.if_false.map(Probability::to_f64),
        if_false_text: given(it.if_false),
        posterior: it.posterior.to_f64(),
        posterior_text: namer.probability(it.posterior),
        fussell_vesely: fussell_vesely.map(Real::to_f64),
        fussell_vesely_text: fussell_vesely
            .map_or(UNDEFINED.to_owned(), |it| wording::difference(it, namer.digits)),
        risk_achievement: it.achievement.map(Real::to_f64),
        risk_achievement_text: ratio(it.achievement),
        risk_reduction: reduction.map(Real::to_f64),
        risk_reduction_text: if is_essential { "inf".to_owned() } else { ratio(reduction) },
    }
}

/// The `top` weights that the answer changes most with: by the sum of the derivatives of their coins.
pub(super) fn weights(
    namer: Namer,
    index: &WeightIndex,
    all: &[Influence],
    top: usize,
) -> Vec<WrittenWeight> {
    let mut sums = BTreeMap::new();
    for (id, it) in all.iter().filter_map(|it| Some((index.id(it.outcome)?, it))) {
        let (slope, _) = sums.entry(id).or_insert((Slope::ZERO, it.posterior));
        *slope = *slope + it.derivative;
    }
    let mut ranked: Vec<_> = sums.into_iter().collect();
    ranked.sort_by_cached_key(|(_, (slope, _))| by_size(value(*slope)));
    let weight = |(id, (slope, posterior))| {
        let weight = index.get(namer, id).ok()?;
        let has_posterior = weight.coins.len() == 1 && !namer.grounding.observations.is_empty();
        Some(WrittenWeight {
            id,
            atom: weight.atom(),
            bindings_text: weight.detail(),
            value: weight.value(),
            value_text: namer.probability(weight.value().into()),
            posterior_text: has_posterior.then(|| namer.probability(posterior)),
            max: weight.max(),
            coins: weight.coins.len(),
            writable: weight.edit(weight.value()).is_some(),
            logarithmic: sweep::is_rare(weight.value()),
            derivative: value(slope).to_f64(),
            derivative_text: wording::derivative(value(slope), namer.digits),
            curve: Vec::new(),
            place: weight.place(),
        })
    };
    ranked.into_iter().filter_map(weight).take(top).collect()
}
