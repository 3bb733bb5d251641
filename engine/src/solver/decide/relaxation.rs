//! A copy of some logic in which a decision may be left free.
//!
//! An atom that depends on a decision is copied twice at most: as what *may* hold under some way of
//! making the free decisions, and as what *must* hold under all. With `w :- d, \+e`, `w` may hold
//! if `d` may and `e` need not. Once every decision is made, both copies are the atom itself.

use rustc_hash::FxHashMap;

use super::groups::Structure;
use crate::logic::{Atom, Choice, Literal, Logic, Outcome, OutcomeWeights, Subject};
use crate::solver::selection::Variable;

pub(super) struct Relaxation<'a> {
    structure: &'a Structure<'a>,
    given: &'a OutcomeWeights,
    pub(super) logic: Logic,
    pub(super) weights: OutcomeWeights,
    /// Each decision of the grounding that is reached, and the variable for it.
    pub(super) decisions: Vec<(Choice, Variable)>,
    choices: FxHashMap<Choice, Choice>,
    atoms: FxHashMap<Copied, Atom>,
    /// What each atom of the copy stands for. Those past the end of `logic` have no rules yet.
    copies: Vec<Copied>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Copied {
    May(Atom),
    Must(Atom),
    /// A decision goes this way, or is free.
    Either([Literal; 2]),
}

impl<'a> Relaxation<'a> {
    pub(super) fn new(structure: &'a Structure<'a>, given: &'a OutcomeWeights) -> Self {
        let (logic, weights, decisions, choices, atoms, copies) = Default::default();
        Self { structure, given, logic, weights, decisions, choices, atoms, copies }
    }

    /// Holds in each world in which `literal` does under some way of making the free decisions.
    pub(super) fn may(&mut self, literal: Literal) -> Literal {
        let (is_decided, is_negated) = (self.structure.decided.has(literal), literal.is_negated());
        let subject = match literal.subject() {
            Subject::True => Literal::TRUE,
            Subject::Atom(atom) if is_decided && is_negated => self.atom(Copied::Must(atom)),
            Subject::Atom(atom) => self.atom(Copied::May(atom)),
            Subject::Outcome(outcome) if is_decided => {
                let (variable, way) = self.decision(outcome);
                let either = Copied::Either([variable.is(way), variable.is(None)]);
                if is_negated { variable.is(way) } else { self.atom(either) }
            }
            Subject::Outcome(outcome) => self.chance(outcome).into(),
        };
        subject.negated_if(is_negated)
    }

    /// Holds only where `literal` does under every way of making the free decisions.
    pub(super) fn must(&mut self, literal: Literal) -> Literal {
        !self.may(!literal)
    }

    /// Copies the rules of all that was asked for. Only then may the caller add atoms.
    pub(super) fn finish(&mut self) {
        let whole = &self.structure.grounding.logic;
        while let Some(&copy) = self.copies.get(self.logic.atom_count()) {
            match copy {
                Copied::Either(ways) => {
                    ways.into_iter().for_each(|it| _ = self.logic.push_rule([it]))
                }
                Copied::May(atom) | Copied::Must(atom) => {
                    let read = if copy == Copied::May(atom) { Self::may } else { Self::must };
                    for rule in whole.rules(atom) {
                        let body: Vec<_> =
                            whole.body(rule).iter().map(|it| read(self, *it)).collect();
                        self.logic.push_rule(body);
                    }
                }
            }
            self.logic.finish_atom();
        }
    }

    fn atom(&mut self, copy: Copied) -> Literal {
        let atom = self.atoms.entry(copy).or_insert_with(|| {
            self.copies.push(copy);
            Atom(self.copies.len() as u32 - 1)
        });
        (*atom).into()
    }

    fn decision(&mut self, outcome: Outcome) -> (Variable, Option<usize>) {
        let choice = self.structure.grounding.logic.choice_of(outcome);
        let ways = || self.structure.ways(choice);
        let own = *self.choices.entry(choice).or_insert_with(|| {
            let variable = Variable::push(ways().count(), &mut self.logic, &mut self.weights);
            self.decisions.push((choice, variable));
            variable.choice
        });
        (Variable::at(own, &self.logic), ways().position(|it| it == Some(outcome)))
    }

    fn chance(&mut self, outcome: Outcome) -> Outcome {
        let whole = &self.structure.grounding.logic;
        let choice = whole.choice_of(outcome);
        let own = *self.choices.entry(choice).or_insert_with(|| {
            let weights = whole.outcomes(choice).map(|it| self.given.outcomes[it.index()]);
            self.weights.outcomes.extend(weights);
            self.weights.nones.push(self.given.of(choice, None));
            self.logic.push_choice(whole.outcomes(choice).len(), whole.is_exhaustive(choice))
        });
        let first = |logic: &Logic, choice| logic.outcomes(choice).next().map_or(0, |it| it.0);
        Outcome(first(&self.logic, own) + outcome.0 - first(whole, choice))
    }
}
