//! Directives that fail on purpose, and those that would change the program.

use rustc_hash::FxHashSet;

use super::{Index, Instruction, Opcode, PredicateId, RootRole, Target};
use crate::ground::terms::TermId;

impl Index {
    /// Whether a directive's body fails on purpose, as in `:- p(X), writeln(X), fail.`, or ends
    /// by calling a predicate that prints in such a loop.
    pub(in crate::ground) fn is_failure_driven(&self, body: PredicateId) -> bool {
        let (mut pending, mut seen) = (vec![body], FxHashSet::default());
        while let Some(id) = pending.pop() {
            for code in self.predicate(id).rules.iter().map(|&rule| self.code(rule)) {
                match code.last().map(|it| it.operation) {
                    Some(Opcode::Call(callee)) if self.predicate(callee).is_verbatim => {
                        pending.extend(seen.insert(callee).then_some(callee));
                    }
                    // After a cut or a branch it refuses something, or stands for a missing else.
                    Some(Opcode::Builtin { builtin, negated: false })
                        if matches!(builtin.name, "fail" | "false")
                            && let [.., before, _] = code
                            && (id == body
                                || !matches!(before.operation, Opcode::Cut | Opcode::Skip(_))) =>
                    {
                        return true;
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Asserting and retracting are not run, so what they would change has no known answers. Each
    /// such head gets a rule that reaches the unsupported goal.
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
