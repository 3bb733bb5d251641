//! The likeliest minimal sets, from the family of all of them or straight from the diagram.

use std::collections::BinaryHeap;

use super::family::{EMPTY_SET, Families};
use super::paths::{Cost, Paths, PricedEdge, cost_of};
use super::vocabulary::Vocabulary;
use super::{MinimalSet, MinimalSets, SetSearch, primes, shrinking};
use crate::budget::{Budget, Stop};
use crate::explain::diagram::DiagramSide;
use crate::logic::Literal;
use crate::real::{Probability, Real};

/// The label of an edge that adds nothing to a set.
const NO_ITEM: usize = u32::MAX as usize;

/// Counts and ranks the family at `root`, which holds all the minimal sets of `side`.
pub(super) fn by_family(
    search: SetSearch,
    side: DiagramSide,
    families: &Families,
    root: u32,
    budget: &Budget,
) -> Result<MinimalSets, Stop> {
    let count = families.count(root, budget)?;
    let items = items(search, side);
    let edges = |family| {
        let split = families.split(family);
        let label = split.item as usize;
        let without = PricedEdge { label: NO_ITEM, cost: 0, child: split.without };
        [PricedEdge { label, cost: items[label].1, child: split.with }, without].into_iter()
    };
    let mut paths = Paths::new(edges, root, EMPTY_SET, budget)?;
    // Two denials in one choice are less likely than their costs say, so a path's cost is only a
    // bound: go on until the best sets so far beat every path that is left.
    let (mut sets, mut best) = (Vec::new(), BinaryHeap::new());
    let mut extra_steps = 0;
    let is_ranked = loop {
        let Some(bound) = paths.peek() else { break true };
        let is_full = best.len() >= search.top;
        if is_full && best.peek().is_none_or(|worst| *worst <= bound) {
            break true;
        }
        let path = paths.next(budget)?.unwrap_or_default();
        extra_steps += if is_full { 4 * path.len() as u64 } else { 0 };
        if extra_steps > search.steps {
            break false;
        }
        let taken = path.iter().filter(|edge| edge.label != NO_ITEM);
        let set = search.set(taken.map(|edge| items[edge.label].0).collect());
        let is_product = search.logic.by_choice(&set.literals).all(|(_, run)| run.len() == 1);
        best.push(if is_product { bound } else { true_cost(search, &set) });
        if best.len() > search.top {
            best.pop();
        }
        sets.push(set);
    };
    Ok(MinimalSets { count: Some(count), ..search.ranked(sets, is_ranked) })
}

/// The literal and the cost of each item of a family.
fn items(search: SetSearch, side: DiagramSide) -> Vec<(Literal, Cost)> {
    let (diagram, shares) = (side.diagram, search.weights.shares(search.logic));
    let mut items = vec![(Literal::TRUE, 0); 2 * diagram.ways().len()];
    for level in 0..diagram.choices().len() {
        for (position, value) in diagram.values(level).enumerate() {
            let Some(outcome) = diagram.ways()[value] else { continue };
            let Probability { holds, fails } = shares[outcome.index()];
            for (is_denial, weight) in [(false, holds), (true, fails)] {
                items[primes::item(diagram, level, position, is_denial) as usize] =
                    (Literal::from(outcome).negated_if(is_denial), cost_of(weight));
            }
        }
    }
    items
}

fn true_cost(search: SetSearch, set: &MinimalSet) -> Cost {
    let cost = |run: &[Literal]| cost_of(search.set(run.to_vec()).probability.holds);
    search.logic.by_choice(&set.literals).map(|(_, run)| cost(run)).sum()
}

/// Reads sets off the likeliest paths of the diagram.
///
/// If the side is monotone these are the likeliest sets and their supersets, which come later
/// and are skipped. Otherwise each is shrunk to a minimal set, and a likelier one may be missed.
pub(super) fn by_paths(
    search: SetSearch,
    side: DiagramSide,
    vocabulary: &Vocabulary,
    budget: &Budget,
) -> Result<MinimalSets, Stop> {
    let (diagram, is_monotone) = (side.diagram, vocabulary.is_monotone(side.diagram));
    let costs = value_costs(search, side, vocabulary);
    let edge = |(label, child)| PricedEdge { label, cost: costs[label], child };
    let edges = |node| diagram.edges(node).map(edge);
    let mut paths = Paths::new(edges, side.root, side.target, budget)?;
    let mut extra_steps = 0;
    let mut sets: Vec<MinimalSet> = Vec::new();
    let wanted = if is_monotone { search.top } else { search.top.saturating_mul(2) };
    while sets.len() < wanted {
        let Some(path) = paths.next(budget)? else {
            let count = is_monotone.then(|| sets.len().into());
            return Ok(MinimalSets { count, ..search.ranked(sets, is_monotone) });
        };
        let (mut literals, mut node) = (Vec::new(), side.root);
        for edge in path {
            let ways = &diagram.ways()[diagram.values(diagram.level(node))];
            literals.extend(vocabulary.describe(ways, diagram.ways()[edge.label]));
            node = edge.child;
        }
        literals.sort_unstable();
        let includes =
            |set: &MinimalSet| set.literals.iter().all(|it| literals.binary_search(it).is_ok());
        let is_new = !sets.iter().any(includes);
        budget.spend(sets.len())?;
        let steps = match (is_new, is_monotone) {
            (true, true) => 0,
            (true, false) => side.root as usize / 8,
            (false, _) => path.len() + sets.len(),
        };
        extra_steps += if sets.is_empty() { 0 } else { steps as u64 };
        if extra_steps > search.steps {
            break;
        }
        if is_new {
            let minimal =
                if is_monotone { literals } else { shrinking::shrink(side, literals, budget)? };
            sets.push(search.set(minimal));
        }
    }
    Ok(search.ranked(sets, is_monotone))
}

/// For each value, the cost of what the vocabulary says of it.
fn value_costs(search: SetSearch, side: DiagramSide, vocabulary: &Vocabulary) -> Vec<Cost> {
    let (diagram, weights) = (side.diagram, side.weights(search.weights));
    let mut costs = Vec::with_capacity(weights.len());
    for level in 0..diagram.choices().len() {
        let is_denied = |value: &usize| vocabulary.denies(diagram.ways()[*value]);
        let denials = diagram.values(level).filter(is_denied).count();
        let undenied: Real =
            diagram.values(level).filter(|it| !is_denied(it)).map(|it| weights[it]).sum();
        costs.extend(diagram.values(level).map(|value| match is_denied(&value) {
            _ if vocabulary.affirms(diagram.ways()[value]) => cost_of(weights[value]),
            is_denied if denials == usize::from(is_denied) => 0,
            true => cost_of(undenied + weights[value]),
            false => cost_of(undenied),
        }));
    }
    costs
}
