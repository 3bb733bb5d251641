//! The first minimal sets, from the family of all of them or straight from the diagram.

use std::collections::BinaryHeap;

use super::family::{EMPTY_SET, Families};
use super::paths::{Cost, ONE_LITERAL, Paths, PricedEdge, UNREACHABLE, cost_of};
use super::search::{MinimalSet, MinimalSets, SetOrder, SetSearch};
use super::vocabulary::Vocabulary;
use super::{primes, shrinking};
use crate::budget::{Budget, Stop};
use crate::explain::diagram::DiagramSide;
use crate::logic::Literal;
use crate::real::{Probability, Real};

/// The label of an edge that adds nothing to a set.
const NO_ITEM: usize = u32::MAX as usize;

/// One pass over the sets of a side, in the order of a search.
#[derive(Clone, Copy)]
pub(super) struct SetRanking<'a> {
    pub(super) search: SetSearch<'a>,
    pub(super) side: DiagramSide<'a>,
    pub(super) vocabulary: &'a Vocabulary,
    /// Whether sets that the evidence rules out are passed over. Otherwise they are only marked.
    pub(super) skips_ruled_out: bool,
}

impl SetRanking<'_> {
    /// Lists the whole family at `root`, which holds all the minimal sets of the side.
    pub(super) fn all(
        self,
        families: &Families,
        root: u32,
        budget: &Budget,
    ) -> Result<MinimalSets, Stop> {
        let (items, mut sets, mut bytes) = (self.items(budget), Vec::new(), 0);
        families.visit(root, |set| {
            bytes += size_of_val(set);
            let literals = set.iter().map(|it| items[*it as usize].0).collect();
            sets.push(self.search.set(literals, budget));
            budget.spend(1 + set.len()).and(budget.hold(bytes))
        })?;
        Ok(self.search.ranked(sets, true))
    }

    /// The first sets of that family.
    pub(super) fn by_family(
        self,
        families: &Families,
        root: u32,
        budget: &Budget,
    ) -> Result<MinimalSets, Stop> {
        let (search, items) = (self.search, self.items(budget));
        let edges = |family| {
            let split = families.split(family);
            let label = split.item as usize;
            let without = PricedEdge { label: NO_ITEM, cost: 0, child: split.without };
            [PricedEdge { label, cost: items[label].1, child: split.with }, without].into_iter()
        };
        let mut paths = Paths::new(edges, root, EMPTY_SET, budget)?;
        // Two denials in one choice are less likely than their costs say, so a path's cost is only
        // a bound: go on until the best sets so far beat every path that is left.
        let (mut sets, mut best, mut extra_steps) = (Vec::new(), BinaryHeap::new(), 0);
        let is_ranked = loop {
            let Some(bound) = paths.peek() else { break true };
            let is_full = best.len() >= search.top;
            if is_full && best.peek().is_none_or(|worst| *worst <= bound) {
                break true;
            } else if extra_steps > search.steps {
                break false;
            }
            let start = budget.spent();
            let path = paths.next(budget)?.unwrap_or_default();
            let taken = path.iter().filter(|edge| edge.label != NO_ITEM);
            let set = search.set(taken.map(|edge| items[edge.label].0).collect(), budget);
            let is_skipped = self.skips_ruled_out && set.is_ruled_out;
            extra_steps += if is_full || is_skipped { 4 * (budget.spent() - start) } else { 0 };
            if is_skipped {
                continue;
            }
            let is_product = search.logic.by_choice(&set.literals).all(|(_, run)| run.len() == 1);
            best.push(if is_product { bound } else { self.true_cost(&set, budget) });
            if best.len() > search.top {
                best.pop();
            }
            sets.push(set);
        };
        Ok(search.ranked(sets, is_ranked))
    }

    /// Reads sets off the cheapest paths of the diagram.
    ///
    /// If the side is monotone these are the first sets and their supersets, which come later
    /// and are skipped. Otherwise each is shrunk to a minimal set, and a better one may be missed.
    pub(super) fn by_paths(self, budget: &Budget) -> Result<MinimalSets, Stop> {
        let Self { search, side, vocabulary, skips_ruled_out } = self;
        let (diagram, is_monotone) = (side.diagram, vocabulary.is_monotone(side.diagram));
        let costs = self.value_costs(budget);
        let edge = |(label, child)| PricedEdge { label, cost: costs[label], child };
        let edges = |node| diagram.edges(node).map(edge);
        let mut paths = Paths::new(edges, side.root, side.target, budget)?;
        let (mut sets, mut extra_steps) = (Vec::<MinimalSet>::new(), 0);
        let wanted = if is_monotone { search.top } else { search.top.saturating_mul(2) };
        while sets.len() < wanted {
            let Some(path) = paths.next(budget)? else {
                let count = (is_monotone && !skips_ruled_out).then(|| sets.len().into());
                return Ok(MinimalSets { count, ..search.ranked(sets, is_monotone) });
            };
            let literals = self.described(path);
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
                return Ok(search.ranked(sets, is_monotone && !skips_ruled_out));
            } else if !is_new {
                continue;
            }
            let start = budget.spent() - path.len() as u64;
            let minimal =
                if is_monotone { literals } else { shrinking::shrink(side, literals, budget)? };
            match search.set(minimal, budget) {
                set if skips_ruled_out && set.is_ruled_out => extra_steps += budget.spent() - start,
                set => sets.push(set),
            }
        }
        Ok(search.ranked(sets, is_monotone))
    }

    /// What the vocabulary says of a path through the diagram, sorted.
    fn described(self, path: &[PricedEdge]) -> Vec<Literal> {
        let (diagram, mut literals, mut node) = (self.side.diagram, Vec::new(), self.side.root);
        for edge in path {
            let ways = &diagram.ways()[diagram.values(diagram.level(node))];
            literals.extend(self.vocabulary.describe(ways, diagram.ways()[edge.label]));
            node = edge.child;
        }
        literals.sort_unstable();
        literals
    }

    /// What it adds to a set to have these literals about one choice, which are this likely.
    fn cost(self, literals: &[Literal], probability: Real, budget: &Budget) -> Cost {
        let evidence = self.search.evidence.filter(|_| self.skips_ruled_out);
        if evidence.is_some_and(|it| literals.iter().any(|literal| it.forbids(*literal, budget))) {
            return UNREACHABLE;
        }
        match self.search.order {
            _ if literals.is_empty() => 0,
            SetOrder::Probability => cost_of(probability),
            SetOrder::Size => cost_of(probability) + ONE_LITERAL * literals.len() as Cost,
        }
    }

    fn true_cost(self, set: &MinimalSet, budget: &Budget) -> Cost {
        let SetSearch { logic, weights, .. } = self.search;
        let cost = |run: &[Literal]| self.cost(run, weights.probability(logic, run).holds, budget);
        logic.by_choice(&set.literals).map(|(_, run)| cost(run)).fold(0, Cost::saturating_add)
    }

    /// The literal and the cost of each item of a family.
    fn items(self, budget: &Budget) -> Vec<(Literal, Cost)> {
        let (diagram, shares) = (self.side.diagram, self.search.weights.shares(self.search.logic));
        let mut items = vec![(Literal::TRUE, 0); 2 * diagram.ways().len()];
        for level in 0..diagram.choices().len() {
            for (position, value) in diagram.values(level).enumerate() {
                let Some(outcome) = diagram.ways()[value] else { continue };
                let Probability { holds, fails } = shares[outcome.index()];
                for (is_denial, weight) in [(false, holds), (true, fails)] {
                    let literal = Literal::from(outcome).negated_if(is_denial);
                    items[primes::item(diagram, level, position, is_denial) as usize] =
                        (literal, self.cost(&[literal], weight, budget));
                }
            }
        }
        items
    }

    /// For each value of the diagram, the cost of what the vocabulary says of it.
    fn value_costs(self, budget: &Budget) -> Vec<Cost> {
        let Self { search, side, vocabulary, .. } = self;
        let (diagram, weights) = (side.diagram, side.weights(search.weights));
        let mut costs = Vec::with_capacity(weights.len());
        for level in 0..diagram.choices().len() {
            let ways = diagram.ways()[diagram.values(level)].iter().copied();
            let denied: Vec<_> = ways.filter(|it| vocabulary.denies(*it)).collect();
            let is_denied = |value: &usize| vocabulary.denies(diagram.ways()[*value]);
            let undenied: Real =
                diagram.values(level).filter(|it| !is_denied(it)).map(|it| weights[it]).sum();
            costs.extend(diagram.values(level).map(|value| {
                let way = diagram.ways()[value];
                let probability = match is_denied(&value) {
                    _ if vocabulary.affirms(way) => weights[value],
                    true => undenied + weights[value],
                    false => undenied,
                };
                self.cost(
                    &vocabulary.describe(&denied, way).collect::<Vec<_>>(),
                    probability,
                    budget,
                )
            }));
        }
        costs
    }
}
