//! What depends on some of the outcomes.

use super::{Atom, Literal, Logic, Outcome, Subject};

/// Some outcomes, and the atoms whose rules lead to one of them.
pub struct Dependents {
    outcomes: Vec<bool>,
    atoms: Vec<bool>,
}

impl Dependents {
    pub fn of(logic: &Logic, is_source: impl Fn(Outcome) -> bool) -> Self {
        let outcomes = (0..logic.outcome_count() as u32).map(Outcome).map(is_source).collect();
        Self { outcomes, atoms: vec![false; logic.atom_count()] }.spread(logic)
    }

    /// An atom, and those whose rules lead to it.
    pub fn of_atom(logic: &Logic, source: Atom) -> Self {
        let atoms = logic.atoms().map(|it| it == source).collect();
        Self { outcomes: vec![false; logic.outcome_count()], atoms }.spread(logic)
    }

    fn spread(mut self, logic: &Logic) -> Self {
        for atoms in logic.components().iter() {
            let depends = atoms.iter().flat_map(|it| logic.bodies(*it)).any(|it| self.has(*it));
            atoms.iter().for_each(|atom| self.atoms[atom.index()] |= depends);
        }
        self
    }

    /// Whether `literal` is about one of them.
    pub fn has(&self, literal: Literal) -> bool {
        match literal.subject() {
            Subject::True => false,
            Subject::Atom(atom) => self.atoms[atom.index()],
            Subject::Outcome(outcome) => self.outcomes[outcome.index()],
        }
    }
}
