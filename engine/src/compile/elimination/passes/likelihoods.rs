//! The weight of an event in one tree if each choice were sure to come out each way.
//!
//! A choice is in one factor. Where a row makes it, a way gets the derivative by its term. Every
//! way also gets the weight of the rows that do not make it, which are the other terms.

use super::super::Elimination;
use super::super::batches::LeafTest;
use super::super::network::Way;
use super::super::schedule::{NodeSource, slice};
use super::number::{Summable, Underflow};
use super::tables::{TreeContext, TreeTables};
use super::weights::TermWeights;
use super::{Complements, total};
use crate::logic::Choice;
use crate::real::Real;

/// The weight of the worlds that pass `tests`, and the likelihood of each way that the tree has.
pub(super) fn likelihoods<T: Summable>(
    form: &Elimination,
    context: TreeContext,
    tests: &[LeafTest],
    weights: &TermWeights<T>,
) -> Result<(Real, Vec<(Way, Real)>), Underflow> {
    let schedule = context.schedule;
    let choice_of =
        |term: u32| form.terms[term as usize].first().map(|it| it.choice(&form.choices));
    // The terms of choices come first in a table.
    let is_random = |node: &u32| match &schedule.node(*node).source {
        NodeSource::Factor { terms, .. } => terms.clone().next().and_then(choice_of).is_some(),
        _ => false,
    };
    let leaves: Vec<u32> = (0..=schedule.root()).filter(is_random).collect();
    let mut tables = TreeTables::for_reading(context, weights, &leaves);
    tests.iter().for_each(|test| tables.restrict(test));
    let (mut weight, mut likelihoods) = (None, Vec::new());
    let (mut derivatives, mut flows) = (Vec::new(), Vec::new());
    for leaf in leaves {
        let NodeSource::Factor { cells, terms, is_packed } = &schedule.node(leaf).source else {
            continue;
        };
        let table = tables.derivative(leaf)?;
        derivatives.clear();
        derivatives.resize(terms.len(), Real::ZERO);
        for (position, cell) in slice(context.cells, cells).iter().enumerate() {
            let entry = table.entries[if *is_packed { position } else { cell.index as usize }];
            derivatives[(cell.term - terms.start) as usize] += entry.into();
        }
        let terms: Vec<(u32, Real)> = terms.clone().zip(derivatives.iter().copied()).collect();
        let by_choice = || terms.chunk_by(|a, b| choice_of(a.0) == choice_of(b.0));
        let flow =
            |(term, derivative): &(u32, Real)| *derivative * weights.terms[*term as usize].into();
        flows.clear();
        flows.extend(by_choice().map(|terms| terms.iter().map(flow).sum::<Real>()));
        let others = Complements::of_sum(&flows);
        weight = Some(others.all() * table.scale);
        for (position, terms) in by_choice().enumerate() {
            let Some(choice) = choice_of(terms[0].0) else { continue };
            let start = likelihoods.len();
            push_ways(form, choice, others.without(position), terms, &mut likelihoods);
            likelihoods[start..].iter_mut().for_each(|(_, likelihood)| *likelihood *= table.scale);
        }
    }
    Ok((weight.map_or_else(|| total(&mut tables, schedule), Ok)?, likelihoods))
}

/// Adds each way of `choice`, from the weight of the rows without it and the derivatives by its terms.
fn push_ways(
    form: &Elimination,
    choice: Choice,
    idle: Real,
    terms: &[(u32, Real)],
    likelihoods: &mut Vec<(Way, Real)>,
) {
    let start = likelihoods.len();
    likelihoods.extend(Way::all(&form.choices, choice).map(|way| (way, idle)));
    let own = &mut likelihoods[start..];
    let (first, last) = (own[0].0.index(), own.len() - 1);
    for (term, derivative) in terms {
        for way in &form.terms[*term as usize] {
            own[last.min(way.index() - first)].1 += *derivative;
        }
    }
}
