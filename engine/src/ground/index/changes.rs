//! A directive that asserts or retracts is not run, so what it would change has no known answers.

use super::{Index, Instruction, Opcode, RootRole, Target};
use crate::ground::terms::TermId;

impl Index {
    /// Gives each head that is asserted or retracted a rule that reaches the unsupported goal.
    pub(super) fn guard_changed_predicates(&mut self) {
        if !self.roots.iter().any(|root| root.role == RootRole::Directive) {
            return;
        }
        let changes: Vec<Instruction> =
            self.instructions.iter().copied().filter(is_change).collect();
        for instruction in changes {
            let head = self.head_of(self.terms.arguments(instruction.goal)[0]);
            let (name, arguments) = self.terms.parts(head);
            if let Some(&Target::Predicate(id)) = self.targets.get(&(name, arguments.len())) {
                let variables = self.terms.variable_count(instruction.goal);
                self.add_plain_rule(id, head, instruction.site, vec![instruction], variables);
            }
        }
    }

    fn head_of(&self, clause: TermId) -> TermId {
        let (name, arguments) = self.terms.parts(clause);
        match (self.terms.name(name), arguments) {
            (Some(":-" | "<-"), &[head, _]) | (Some("::"), &[_, head]) => self.head_of(head),
            _ => clause,
        }
    }
}

fn is_change(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Opcode::Builtin { builtin, .. }
        if matches!(builtin.name, "assert" | "asserta" | "assertz" | "retract" | "retractall"))
}
