//! Finds a ground cycle through negation.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use super::fault_sets::FaultSet;
use crate::ground::fault::{CycleStep, Fault, FaultKind};
use crate::logic::{Atom, Components, Literal};
use crate::program::Site;

/// A literal of a rule of `from`.
#[derive(Clone, Copy)]
struct BodyLiteral {
    from: Atom,
    to: Atom,
    negated: bool,
    site: Option<Site>,
}

impl Machine<'_> {
    /// Looks among the atoms from `first` on. `negated` are those that were negated before
    /// they had all their rules, and any such cycle passes through one of them.
    pub(super) fn find_negative_cycle(
        &mut self,
        negated: &[Atom],
        first: Atom,
    ) -> Option<FaultSet> {
        if negated.is_empty() {
            return None;
        }
        let negated: FxHashSet<_> = negated.iter().copied().collect();
        let count = self.formula.atom_count() - first.index();
        self.unchecked_steps += count;
        let local = |atom: Atom| Atom(atom.0 - first.0);
        let components = Components::of(count, |it| {
            self.edges(Atom(it.0 + first.0), first).map(|edge| local(edge.to))
        });
        let is_inside = |edge: &BodyLiteral| {
            components.index_of(local(edge.from)) == components.index_of(local(edge.to))
        };
        let mut edges = (first.0..).take(count).flat_map(|atom| self.edges(Atom(atom), first));
        let start =
            edges.find(|edge| edge.negated && negated.contains(&edge.to) && is_inside(edge))?;
        drop(edges);
        let mut steps = self.name_steps(&self.shortest_cycle(start, first));
        let negations = (0..steps.len()).filter(|&it| steps[it].negates_next);
        let earliest = negations.min_by_key(|&it| (steps[it].site.is_none(), steps[it].site));
        steps.rotate_left(earliest.unwrap_or(0));
        let site = steps.iter().find_map(|step| step.site).or(self.tables[self.frame.table].site);
        Some(self.faults.add(Fault {
            kind: FaultKind::NegativeCycle(steps),
            site,
            calls: Vec::new(),
        }))
    }

    fn edges(&self, from: Atom, first: Atom) -> impl Iterator<Item = BodyLiteral> {
        self.formula.rules(from).flat_map(move |(body, site)| {
            let edge = move |literal: Literal| {
                let to = literal.atom().filter(|&to| to >= first)?;
                Some(BodyLiteral { from, to, negated: literal.is_negated(), site })
            };
            body.iter().filter_map(move |&literal| edge(self.formula.resolve(literal)))
        })
    }

    fn shortest_cycle(&self, start: BodyLiteral, first: Atom) -> Vec<BodyLiteral> {
        let mut reached_by = FxHashMap::from_iter([(start.to, start)]);
        let mut pending = VecDeque::from([start.to]);
        while let Some(atom) = pending.pop_front().filter(|&it| it != start.from) {
            for edge in self.edges(atom, first) {
                reached_by.entry(edge.to).or_insert_with(|| {
                    pending.push_back(edge.to);
                    edge
                });
            }
        }
        let before = |edge: &BodyLiteral| (edge.to != start.to).then(|| reached_by[&edge.from]);
        let mut cycle: Vec<_> =
            std::iter::successors(Some(reached_by[&start.from]), before).collect();
        cycle.reverse();
        cycle
    }

    /// Leaves out the helper atoms, whose negations go to the named atom before them.
    fn name_steps(&self, cycle: &[BodyLiteral]) -> Vec<CycleStep> {
        let is_named = |edge: &BodyLiteral| self.formula.term(edge.from).is_some();
        let start =
            if is_named(&cycle[0]) { 0 } else { cycle.iter().rposition(is_named).unwrap_or(0) };
        let mut steps = Vec::<CycleStep>::new();
        for edge in cycle[start..].iter().chain(&cycle[..start]) {
            if let Some(atom) = self.formula.term(edge.from) {
                steps.push(CycleStep { atom, site: edge.site, negates_next: edge.negated });
            } else if let Some(last) = steps.last_mut() {
                last.negates_next |= edge.negated;
            }
        }
        steps
    }
}
