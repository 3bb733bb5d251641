//! The influence of each written probability: the sum of that of its coins.

use std::collections::BTreeMap;

use problens_engine::explain::{Influence, Slope};
use problens_engine::ground::Chance;
use problens_engine::program::Site;
use problens_engine::real::Real;

use super::data::WrittenWeight;
use super::names::Namer;
use super::rows::{WeightId, WeightRow};
use super::subject::by_size;
use super::wording;
use crate::inference::Grounder;
use crate::phrase::one_line;
use crate::source;

/// The `top` written probabilities that the answer changes most with.
pub(super) fn largest(namer: Namer, all: &[Influence], top: usize) -> Vec<WrittenWeight> {
    let mut sums = BTreeMap::new();
    for influence in all {
        let origin = namer.grounding.origin(influence.outcome);
        let Chance::Slot(slot) = origin.weight else { continue };
        let id = WeightId { block: origin.head.block, slot };
        let (_, slope, coins) = sums.entry(id).or_insert((origin.head, Slope::ZERO, 0));
        (*slope, *coins) = (*slope + influence.derivative, *coins + 1);
    }
    let measurable = sums
        .into_iter()
        .filter_map(|(id, (head, slope, coins))| Some((slope.value()?, id, head, coins)));
    let mut ranked: Vec<_> = measurable.collect();
    ranked.sort_by_cached_key(|it| by_size(it.0));
    let Grounder { db, root, .. } = namer.grounder;
    let written = source::weights(db, root);
    let weight = |(derivative, id, head, coins): (Real, WeightId, Site, usize)| {
        Some(WrittenWeight {
            id,
            atom: one_line(namer.place(head)?.span.text(db)),
            value: id.value(written),
            value_text: namer.probability(id.value(written).into()),
            max: WeightRow::of(namer.program, id)?.max(id, written),
            coins,
            derivative: derivative.to_f64(),
            derivative_text: wording::derivative(derivative, namer.digits),
            place: namer.place_of(source::weight_span(db, root, head)?),
        })
    };
    ranked.into_iter().filter_map(weight).take(top).collect()
}
