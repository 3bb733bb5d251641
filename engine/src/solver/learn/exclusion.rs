//! Finds sets of atoms of which at most one holds, such as the values of a network's variable.
//!
//! Atoms that are heads of the same disjunctions are a candidate set. It is proved if any two rules
//! for different atoms of it clash: in two outcomes of one choice, in an atom and its negation, or
//! in two atoms of a set that is proved already.

use crate::logic::{Atom, Components, Literal, Logic, Subject};

/// The proof compares all pairs of rules, so larger sets are given up.
const MOST_RULES: usize = 1000;
/// It compares all pairs of literals too.
const LONGEST_BODY: usize = 16;

/// For each atom, the number of its set if it has one.
pub(super) fn exclusive_sets(logic: &Logic, components: &Components) -> Vec<Option<u32>> {
    let mut sets = vec![None; logic.atom_count()];
    for (number, atoms) in (0..).zip(candidates(logic, components)) {
        let rules =
            atoms.iter().flat_map(|it| logic.rules(*it).map(|rule| (*it, logic.body(rule))));
        let rules: Vec<_> = rules.collect();
        let exclude = |own: Literal, other: Literal| match (own.subject(), other.subject()) {
            (own_subject, other_subject) if own_subject == other_subject => own != other,
            _ if own.is_negated() || other.is_negated() => false,
            (Subject::Outcome(a), Subject::Outcome(b)) => logic.choice_of(a) == logic.choice_of(b),
            (Subject::Atom(a), Subject::Atom(b)) => {
                sets[a.index()].is_some() && sets[a.index()] == sets[b.index()]
            }
            _ => false,
        };
        let is_apart = |(position, (atom, body)): (usize, &(Atom, &[Literal]))| {
            let mut others = rules[..position].iter().filter(|it| it.0 != *atom);
            body.len() <= LONGEST_BODY
                && others.all(|it| it.1.iter().any(|a| body.iter().any(|b| exclude(*a, *b))))
        };
        if rules.len() <= MOST_RULES && rules.iter().enumerate().all(is_apart) {
            atoms.iter().for_each(|atom| sets[atom.index()] = Some(number));
        }
    }
    sets
}

/// Each comes after those that it depends on.
fn candidates(logic: &Logic, components: &Components) -> Vec<Vec<Atom>> {
    let (mut sets, mut set_of_choice) = (Vec::<Vec<Atom>>::new(), vec![None; logic.choice_count()]);
    for &atom in components.iter().flatten() {
        let outcomes = logic.bodies(atom).iter().filter_map(|it| it.outcome());
        let choices = outcomes.map(|it| logic.choice_of(it));
        let choices = choices.filter(|it| logic.outcomes(*it).len() > 1);
        // A child's rules may name its parent's outcome, where the grounder saw no need for an atom.
        let Some(own) = choices.max() else { continue };
        let set = *set_of_choice[own.index()].get_or_insert(sets.len());
        sets.resize_with(sets.len().max(set + 1), Vec::new);
        sets[set].push(atom);
    }
    sets.retain(|it| it.len() > 1);
    sets.sort_by_key(|it| it.last().map(|last| components.index_of(*last)));
    sets
}
