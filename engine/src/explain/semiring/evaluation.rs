//! The one evaluator, for any semiring.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{FactToken, Semiring};
use crate::budget::{Budget, Stop};
use crate::explain::derivations::Derivations;
use crate::explain::readers::{Readers, affirmed};
use crate::logic::{Atom, Components, Literal, Logic, Rule};

/// Which parts of a ground program are base facts.
pub trait Labels {
    /// Whether an outcome, a constant or a negated atom can hold at all.
    fn is_possible(&self, leaf: Literal) -> bool;

    /// The token of such a leaf, unless it counts for nothing.
    fn leaf(&self, leaf: Literal) -> Option<FactToken>;

    /// The token of a rule that is a certain fact.
    fn rule(&self, rule: Rule) -> Option<FactToken>;
}

#[derive(Debug, PartialEq)]
pub enum NoValue {
    /// There are infinitely many derivations: each of these atoms can be derived from the next,
    /// and the last from the first.
    Cycle(Vec<Atom>),
    Stopped(Stop),
}

impl From<Stop> for NoValue {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// The value of `goal`, or `None` if it has no derivation.
pub fn evaluate<S: Semiring>(
    logic: &Logic,
    goal: Literal,
    labels: &dyn Labels,
    budget: &Budget,
) -> Result<Option<S>, NoValue> {
    let Some(root) = affirmed(goal) else {
        return Ok(labels.is_possible(goal).then(|| value_of(labels.leaf(goal))));
    };
    let graph = Derivable::of(logic, root, labels, budget)?;
    let components = Components::of(logic.atom_count(), |atom| graph.goals(atom));
    let readers = Readers::of(logic);
    let mut values: Vec<Option<S>> = vec![None; logic.atom_count()];
    let mut unread = graph.uses.clone();
    let (mut is_queued, mut held) = (vec![true; logic.atom_count()], 0);
    for atoms in components.iter().filter(|atoms| graph.uses[atoms[0].index()] > 0) {
        let is_inside = |atom: &Atom| components.index_of(*atom) == components.index_of(atoms[0]);
        if !S::CONVERGES && graph.goals(atoms[0]).any(|it| is_inside(&it)) {
            return Err(NoValue::Cycle(graph.shortest_cycle(atoms[0])));
        }
        let mut queue: VecDeque<Atom> = atoms.iter().rev().copied().collect();
        while let Some(atom) = queue.pop_front() {
            is_queued[atom.index()] = false;
            let value = graph.value(atom, &values, labels, budget)?;
            if value != values[atom.index()] {
                held = held + size(&value) - size(&values[atom.index()]);
                budget.hold(8 * held)?;
                values[atom.index()] = value;
                let live = readers.rules(atom).iter().filter(|it| graph.is_live[it.index()]);
                let heads = live.map(|it| readers.head(*it)).filter(is_inside);
                queue.extend(
                    heads.filter(|it| !std::mem::replace(&mut is_queued[it.index()], true)),
                );
            }
        }
        for goal in atoms.iter().flat_map(|atom| graph.goals(*atom)) {
            unread[goal.index()] -= 1;
            if unread[goal.index()] == 0 {
                held -= size(&values[goal.index()].take());
            }
        }
    }
    Ok(values.swap_remove(root.index()))
}

fn value_of<S: Semiring>(token: Option<FactToken>) -> S {
    token.map_or_else(S::one, S::token)
}

fn size<S: Semiring>(value: &Option<S>) -> usize {
    value.as_ref().map_or(0, S::size)
}

/// The rules that take part in some derivation of a root.
struct Derivable<'a> {
    logic: &'a Logic,
    is_live: Vec<bool>,
    /// How often those rules mention each atom, and once more for the root.
    uses: Vec<u32>,
}

impl<'a> Derivable<'a> {
    fn of(
        logic: &'a Logic,
        root: Atom,
        labels: &dyn Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let free = |leaf| labels.is_possible(leaf).then_some(0.0);
        let derivations = Derivations::cheapest(logic, 0.0, free, budget)?;
        let can_hold = |literal: &Literal| match affirmed(*literal) {
            Some(atom) => derivations.rule(atom).is_some(),
            None => labels.is_possible(*literal),
        };
        let (mut is_live, mut uses) =
            (vec![false; logic.rule_count()], vec![0; logic.atom_count()]);
        let mut stack = vec![root];
        while let Some(atom) = stack.pop() {
            uses[atom.index()] += 1;
            if uses[atom.index()] == 1 {
                for rule in logic.rules(atom).filter(|it| logic.body(*it).iter().all(can_hold)) {
                    is_live[rule.index()] = true;
                    stack.extend(logic.body(rule).iter().filter_map(|it| affirmed(*it)));
                }
            }
        }
        Ok(Self { logic, is_live, uses })
    }

    fn rules(&self, atom: Atom) -> impl Iterator<Item = Rule> {
        self.logic.rules(atom).filter(|rule| self.is_live[rule.index()])
    }

    fn goals(&self, atom: Atom) -> impl Iterator<Item = Atom> {
        self.rules(atom).flat_map(|rule| self.logic.body(rule)).filter_map(|it| affirmed(*it))
    }

    /// What `atom` has so far, plus each of its rules whose goals all have a value.
    fn value<S: Semiring>(
        &self,
        atom: Atom,
        values: &[Option<S>],
        labels: &dyn Labels,
        budget: &Budget,
    ) -> Result<Option<S>, Stop> {
        let mut sum = values[atom.index()].clone();
        'rules: for rule in self.rules(atom) {
            let mut product: S = value_of(labels.rule(rule));
            for &literal in self.logic.body(rule) {
                product = match affirmed(literal).map(|it| &values[it.index()]) {
                    Some(Some(value)) => product.times(value),
                    Some(None) => continue 'rules,
                    None => product.times(&value_of(labels.leaf(literal))),
                };
                budget.spend(product.size())?;
            }
            sum = Some(sum.map_or_else(|| product.clone(), |sum| sum.plus(&product)));
        }
        budget.spend(1 + size(&sum))?;
        Ok(sum)
    }

    /// A shortest cycle through `start`, which is on one.
    fn shortest_cycle(&self, start: Atom) -> Vec<Atom> {
        let (mut parents, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(atom) = queue.pop_front().filter(|_| !parents.contains_key(&start)) {
            for goal in self.goals(atom) {
                parents.entry(goal).or_insert_with(|| {
                    queue.push_back(goal);
                    atom
                });
            }
        }
        let before = |atom: &Atom| (*atom != start).then(|| parents[atom]);
        let mut cycle: Vec<Atom> = std::iter::successors(Some(parents[&start]), before).collect();
        cycle.reverse();
        cycle
    }
}
