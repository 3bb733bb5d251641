//! Counts witnesses on the ground graph, where each derivation has a witness of its own.
//!
//! That is so for paths in a directed acyclic graph, and in general if there is no cycle, negation
//! or disjunction, each of an atom's alternative rules needs a fact that nothing else reads, and
//! no two goals of a rule can reach the same alternatives.

use num_bigint::BigUint;

use crate::budget::{Budget, Stop};
use crate::explain::readers::affirmed;
use crate::logic::{Atom, Literal, Logic, Subject};

/// What is known of the derivations of an atom, or of one rule.
#[derive(Clone, Default)]
struct Summary {
    count: BigUint,
    /// Each derivation needs a fact that can be reached only through here.
    owns_fact: bool,
    /// Some alternative rules below here can also be reached another way.
    shares_alternatives: bool,
}

/// How many witnesses `goal` has, if its logic is of this kind.
pub(super) fn count(
    logic: &Logic,
    goal: Literal,
    budget: &Budget,
) -> Result<Option<BigUint>, Stop> {
    let Some((root, uses)) = affirmed(goal).and_then(|it| Some((it, Uses::of(logic, it)?))) else {
        return Ok(None);
    };
    // Parents first: an atom is placed once all its readers are, which never happens on a cycle.
    let mut unplaced = uses.atoms.clone();
    let (mut order, mut next) = (vec![root], 0);
    while let Some(&atom) = order.get(next).filter(|_| uses.atoms[root.index()] == 0) {
        next += 1;
        for child in logic.bodies(atom).iter().filter_map(|it| it.atom()) {
            unplaced[child.index()] -= 1;
            order.extend((unplaced[child.index()] == 0).then_some(child));
        }
    }
    if unplaced.iter().any(|it| *it > 0) {
        return Ok(None);
    }
    let mut summaries = vec![Summary::default(); logic.atom_count()];
    let mut unread = uses.atoms.clone();
    for &atom in order.iter().rev() {
        let Some(summary) = uses.atom(logic, atom, &summaries) else { return Ok(None) };
        budget.spend(1 + summary.count.bits() as usize / 1024)?;
        summaries[atom.index()] = summary;
        for child in logic.bodies(atom).iter().filter_map(|it| it.atom()) {
            unread[child.index()] -= 1;
            if unread[child.index()] == 0 {
                summaries[child.index()] = Summary::default();
            }
        }
    }
    Ok(Some(summaries.swap_remove(root.index()).count))
}

/// How often the rules that a goal reaches mention each atom and outcome.
struct Uses {
    atoms: Vec<u32>,
    outcomes: Vec<u32>,
}

impl Uses {
    /// `None` if a negation or a disjunction is reached.
    fn of(logic: &Logic, root: Atom) -> Option<Self> {
        let mut uses =
            Self { atoms: vec![0; logic.atom_count()], outcomes: vec![0; logic.outcome_count()] };
        let mut stack = vec![root];
        while let Some(atom) = stack.pop() {
            for literal in logic.bodies(atom) {
                match literal.subject() {
                    _ if literal.is_negated() => return None,
                    Subject::True => {}
                    Subject::Atom(child) => {
                        uses.atoms[child.index()] += 1;
                        stack.extend((uses.atoms[child.index()] == 1).then_some(child));
                    }
                    Subject::Outcome(it) if logic.outcomes(logic.choice_of(it)).len() == 1 => {
                        uses.outcomes[it.index()] += 1;
                    }
                    Subject::Outcome(_) => return None,
                }
            }
        }
        Some(uses)
    }

    fn atom(&self, logic: &Logic, atom: Atom, summaries: &[Summary]) -> Option<Summary> {
        let mut total = Summary { owns_fact: true, ..Summary::default() };
        for rule in logic.rules(atom) {
            let rule = self.rule(logic.body(rule), summaries)?;
            total.count += rule.count;
            total.owns_fact &= rule.owns_fact;
            total.shares_alternatives |= rule.shares_alternatives;
        }
        (total.owns_fact || logic.rules(atom).len() == 1).then_some(total)
    }

    fn rule(&self, body: &[Literal], summaries: &[Summary]) -> Option<Summary> {
        let mut rule = Summary { count: 1u8.into(), ..Summary::default() };
        for literal in body {
            match literal.subject() {
                Subject::True => {}
                Subject::Outcome(outcome) => rule.owns_fact |= self.outcomes[outcome.index()] == 1,
                Subject::Atom(atom) => {
                    let (goal, is_shared) =
                        (&summaries[atom.index()], self.atoms[atom.index()] > 1);
                    let shares = goal.shares_alternatives || (is_shared && goal.count.bits() > 1);
                    if shares && rule.shares_alternatives {
                        return None;
                    }
                    rule.count *= &goal.count;
                    rule.owns_fact |= goal.owns_fact && !is_shared;
                    rule.shares_alternatives |= shares;
                }
            }
        }
        Some(rule)
    }
}
