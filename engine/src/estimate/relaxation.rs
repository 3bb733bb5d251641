//! Lower bounds, from a program in which only some choices are tossed and the others all come
//! out the worst way.

use crate::budget::{Budget, Stop};
use crate::compile::{self, Question};
use crate::logic::{Atom, Choice, Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// The probability that the `kept` choices alone make `target` hold, or fail if not `holds`.
pub(super) fn guaranteed(
    logic: &Logic,
    weights: &OutcomeWeights,
    (target, holds): (&[Literal], bool),
    kept: &[Choice],
    budget: &Budget,
) -> Result<Probability, Stop> {
    let mut is_kept = vec![false; logic.choice_count()];
    kept.iter().for_each(|choice| is_kept[choice.index()] = true);
    let relax = |literal: Literal, modality: Modality| match literal.outcome() {
        Some(outcome) if !is_kept[logic.choice_of(outcome).index()] => modality.of_unknown(),
        _ => modality.of(literal),
    };
    let mut relaxed = doubled(logic, relax, budget)?;
    let mode = if holds { Modality::Must } else { Modality::May };
    relaxed.push_rule(target.iter().map(|literal| relax(*literal, mode)));
    let literal = Literal::from(relaxed.finish_atom()).negated_if(!holds);
    let found = compile::answer(&relaxed, weights, Question { literal, given: 0 }, &[], budget)?;
    Ok(found.expect("there is no evidence to contradict"))
}

/// The logic with two atoms for each, one of each [`Modality`]. `read` gives their rules' literals.
pub(super) fn doubled(
    logic: &Logic,
    read: impl Fn(Literal, Modality) -> Literal,
    budget: &Budget,
) -> Result<Logic, Stop> {
    let mut doubled = logic.without_rules();
    for atom in logic.atoms() {
        budget.spend(logic.bodies(atom).len())?;
        for modality in [Modality::Must, Modality::May] {
            for rule in logic.rules(atom) {
                let body = logic.body(rule).iter().map(|literal| read(*literal, modality));
                if body.clone().all(|literal| literal != Literal::FALSE) {
                    doubled.push_rule(body.filter(|literal| *literal != Literal::TRUE));
                }
            }
            doubled.finish_atom();
        }
    }
    Ok(doubled)
}

/// Each atom becomes two, in this order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Modality {
    /// True only if the atom holds however the unknown comes out.
    Must,
    /// False only if the atom fails however that comes out.
    May,
}

impl Modality {
    /// This reading of a literal, in the [`doubled`] logic.
    pub(super) fn of(self, literal: Literal) -> Literal {
        let may = (self == Self::May) != literal.is_negated();
        let copy = |atom: Atom| Literal::from(Atom(2 * atom.0 + u32::from(may)));
        literal.atom().map_or(literal, |atom| copy(atom).negated_if(literal.is_negated()))
    }

    /// This reading of what is unknown, and of its negation.
    pub(super) fn of_unknown(self) -> Literal {
        Literal::TRUE.negated_if(self == Self::Must)
    }
}
