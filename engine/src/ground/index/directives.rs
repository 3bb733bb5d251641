//! Directives that fail on purpose, and those that would change the program.

use rustc_hash::FxHashSet;

use super::{Index, Instruction, Opcode, PredicateId, RootRole, Target};
use crate::ground::terms::TermId;

impl Index {
    /// Whether a directive's body fails on purpose: it loops as in `:- p(X), writeln(X), fail.`, it
    /// checks as in `:- bad(X), error(X).`, or it ends by calling a predicate that does either.
    pub(in crate::ground) fn is_failure_driven(&self, body: PredicateId) -> bool {
        let (mut pending, mut seen) = (vec![body], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let may_loop = id == body || self.predicate(id).is_verbatim;
            for code in self.predicate(id).rules.iter().map(|&rule| self.code(rule)) {
                for position in (0..code.len()).filter(|&it| is_last_goal(code, it)) {
                    match code[position].operation {
                        Opcode::Call(callee) => {
                            pending.extend(seen.insert(callee).then_some(callee));
                        }
                        Opcode::Builtin { builtin, .. } if builtin.name == "error" => return true,
                        // After a cut or a branch it refuses something, or stands for a missing else.
                        Opcode::Builtin { builtin, negated: false }
                            if matches!(builtin.name, "fail" | "false")
                                && may_loop
                                && let [.., before] = code[..position]
                                && !matches!(
                                    before.operation,
                                    Opcode::Branch(_) | Opcode::Commit(_)
                                )
                                && (id == body
                                    || !matches!(
                                        before.operation,
                                        Opcode::Cut | Opcode::Skip(_)
                                    )) =>
                        {
                            return true;
                        }
                        _ => {}
                    }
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

/// Whether the instruction at `position` ends the body, or a branch that does.
fn is_last_goal(code: &[Instruction], position: usize) -> bool {
    let mut next = position + 1;
    while let Some(Opcode::Skip(distance)) = code.get(next).map(|it| it.operation) {
        next += distance as usize;
    }
    next == code.len()
}

fn is_change(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Opcode::Builtin { builtin, .. }
        if matches!(builtin.name, "assert" | "asserta" | "assertz" | "retract" | "retractall"))
}
