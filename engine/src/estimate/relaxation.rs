//! Lower bounds, from a program in which only some choices are tossed and the others all come
//! out the worst way.

use crate::budget::{Budget, Stop};
use crate::compile::{self, Question};
use crate::logic::{Atom, Choice, Literal, Logic, OutcomeWeights, Subject};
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
    let mut relaxed = logic.without_rules();
    let relax = |literal, mode| relax(logic, &is_kept, literal, mode);
    for atom in logic.atoms() {
        budget.spend(logic.bodies(atom).len())?;
        for mode in [Modality::Must, Modality::May] {
            for rule in logic.rules(atom) {
                let body = logic.body(rule).iter().map(|literal| relax(*literal, mode));
                if body.clone().all(|literal| literal != Literal::FALSE) {
                    relaxed.push_rule(body.filter(|literal| *literal != Literal::TRUE));
                }
            }
            relaxed.finish_atom();
        }
    }
    let mode = if holds { Modality::Must } else { Modality::May };
    relaxed.push_rule(target.iter().map(|literal| relax(*literal, mode)));
    let literal = Literal::from(relaxed.finish_atom()).negated_if(!holds);
    let found = compile::answer(&relaxed, weights, Question { literal, given: 0 }, &[], budget)?;
    Ok(found.expect("there is no evidence to contradict"))
}

/// Each atom becomes two, in this order.
#[derive(Clone, Copy, PartialEq)]
enum Modality {
    /// True only if the atom holds however the dropped choices come out.
    Must,
    /// False only if the atom fails however they come out.
    May,
}

fn relax(logic: &Logic, is_kept: &[bool], literal: Literal, mode: Modality) -> Literal {
    match literal.subject() {
        Subject::Atom(atom) => {
            let may = (mode == Modality::May) != literal.is_negated();
            Literal::from(Atom(2 * atom.0 + u32::from(may))).negated_if(literal.is_negated())
        }
        Subject::Outcome(outcome) if !is_kept[logic.choice_of(outcome).index()] => {
            Literal::TRUE.negated_if(mode == Modality::Must)
        }
        Subject::True | Subject::Outcome(_) => literal,
    }
}
