//! What depends on some of the outcomes.

use super::{Literal, Logic, Outcome, Subject};

/// Some outcomes, and the atoms whose rules lead to one of them.
pub struct Dependents {
    outcomes: Vec<bool>,
    atoms: Vec<bool>,
}

impl Dependents {
    pub fn of(logic: &Logic, is_source: impl Fn(Outcome) -> bool) -> Self {
        let outcomes = (0..logic.outcome_count() as u32).map(Outcome).map(is_source).collect();
        let mut found = Self { outcomes, atoms: vec![false; logic.atom_count()] };
        for atoms in logic.components().iter() {
            let depends = atoms.iter().flat_map(|it| logic.bodies(*it)).any(|it| found.has(*it));
            atoms.iter().for_each(|atom| found.atoms[atom.index()] = depends);
        }
        found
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
