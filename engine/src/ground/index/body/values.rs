//! Compiles the goals that read the value that a distribution gave an atom.

use rustc_hash::FxHashMap;

use super::{BodyCompiler, name_of};
use crate::ground::distributions::first_operand;
use crate::ground::terms::TermId;
use crate::program::Term;

impl<'p> BodyCompiler<'_, 'p> {
    /// `value(Atom, Value)`
    pub(super) fn value(&mut self, goal: Term<'p>, arguments: &[Term<'p>]) {
        let result = self.import(arguments[1]);
        self.bound.extend(arguments[1].numbered_variables());
        self.read(arguments[0], result, goal);
    }

    /// Reads the atoms that arithmetic names, as in `height(ann) > 180`, and gives the goal with a
    /// variable for each. `None` if it names none.
    pub(super) fn read_operands(&mut self, goal: Term<'p>) -> Option<TermId> {
        let mut variables = FxHashMap::default();
        for atom in self.valued_operands(goal) {
            let (term, variable) = (self.import(atom), self.fresh());
            self.read(atom, variable, atom);
            variables.insert(term, variable);
        }
        let term = (!variables.is_empty()).then(|| self.import(goal))?;
        Some(self.terms().rewrite(term, |terms, part| {
            variables.get(&part).copied().or(terms.arguments(part).is_empty().then_some(part))
        }))
    }

    pub(super) fn valued_operands(&mut self, goal: Term<'p>) -> Vec<Term<'p>> {
        let first = name_of(goal).filter(|_| !self.indexer.index.valued.is_empty());
        let Some(first) = first.and_then(first_operand).filter(|_| goal.arity() == 2) else {
            return Vec::new();
        };
        let mut pending = goal.arguments()[first..].to_vec();
        let mut atoms = Vec::new();
        while let Some(operand) = pending.pop() {
            let Some(name) = name_of(operand) else { continue };
            let functor = (self.terms().atom(name), operand.arity());
            if self.indexer.index.valued.contains(&functor) {
                atoms.push(operand);
            } else {
                pending.extend(operand.arguments());
            }
        }
        atoms.reverse();
        atoms
    }

    fn read(&mut self, atom: Term<'p>, result: TermId, at: Term<'p>) {
        self.enclosed(atom);
        let atom = self.import(atom);
        self.push_builtin("$value", &[atom, result], at);
    }
}
