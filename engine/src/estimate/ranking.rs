//! Which choices to keep first, so that a few of them give a good bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::budget::{Budget, Stop};
use crate::explain::Derivations;
use crate::logic::{Choice, Literal, Logic, OutcomeWeights, Subject};

/// The choices that a conjunction depends on, the most useful first.
pub(super) struct Ranking {
    pub(super) choices: Vec<Choice>,
    /// How many of them the likeliest proof uses; fewer would prove nothing.
    pub(super) in_proof: usize,
}

/// To show that `target` holds, ranks outwards from its likeliest proof. To show that it fails,
/// ranks outwards from the target itself, where a few choices can cut off every proof.
pub(super) fn rank(
    logic: &Logic,
    derivations: &Derivations,
    (target, holds): (&[Literal], bool),
    budget: &Budget,
) -> Result<Ranking, Stop> {
    let mut queue = BinaryHeap::new();
    let mut pushed = 0u64;
    let mut push = |queue: &mut BinaryHeap<_>, distance: u32, literal: Literal| {
        pushed += 1;
        queue.push(Reverse((distance, pushed, literal)));
    };
    target.iter().for_each(|literal| push(&mut queue, 0, *literal));

    let mut ranking = Ranking { choices: Vec::new(), in_proof: 0 };
    let mut is_ranked = vec![false; logic.choice_count()];
    let mut is_expanded = vec![false; logic.atom_count()];
    while let Some(Reverse((distance, _, literal))) = queue.pop() {
        match literal.subject() {
            Subject::Outcome(outcome) => {
                let choice = logic.choice_of(outcome);
                if !std::mem::replace(&mut is_ranked[choice.index()], true) {
                    ranking.choices.push(choice);
                    ranking.in_proof += usize::from(distance == 0);
                }
            }
            Subject::Atom(atom) if !std::mem::replace(&mut is_expanded[atom.index()], true) => {
                budget.spend(logic.bodies(atom).len())?;
                let proves = holds != literal.is_negated();
                for rule in logic.rules(atom) {
                    let is_free = proves && derivations.rule(atom) == Some(rule);
                    let distance = distance + u32::from(!is_free);
                    for read in logic.body(rule) {
                        push(&mut queue, distance, read.negated_if(literal.is_negated()));
                    }
                }
            }
            Subject::Atom(_) | Subject::True => {}
        }
    }
    Ok(ranking)
}

/// The likeliest derivation of every atom, taking negations for granted.
pub(super) fn likeliest_derivations(
    logic: &Logic,
    weights: &OutcomeWeights,
    budget: &Budget,
) -> Result<Derivations, Stop> {
    let cost = |literal: Literal| match literal.subject() {
        Subject::Outcome(outcome) if !literal.is_negated() => {
            Some(weights.outcomes[outcome.index()].surprisal())
        }
        _ => (literal != Literal::FALSE).then_some(0.0),
    };
    Derivations::cheapest(logic, 0.0, cost, budget)
}
