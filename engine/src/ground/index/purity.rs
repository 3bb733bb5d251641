//! Finds the predicates that are plain Datalog, and the goals that may be reordered.

use smallvec::SmallVec;

use super::{
    ClauseBody, ClauseId, Index, IndexedPredicate, Instruction, Opcode, PredicateId, PureRun,
    Purpose, SolutionOrder,
};
use crate::ground::terms::TermId;
use crate::logic::{Atom, Components};

/// Planning is quadratic in the length of a run, and a mask holds its variables.
const LONGEST_RUN: usize = 32;
const MOST_VARIABLES: usize = 64;

type VariableNumbers = SmallVec<[u32; 16]>;

impl Index {
    pub(super) fn classify_predicates(&mut self) {
        let callees =
            |atom: Atom| self.callees(&self.predicates[atom.index()]).map(|it| Atom(it.0.0));
        let components = Components::of(self.predicates.len(), callees);
        for (members, component) in components.iter().zip(0..) {
            let is_inside =
                |callee: PredicateId| components.index_of(Atom(callee.0)) == component as usize;
            let is_unstratified = members.iter().any(|member| {
                self.callees(&self.predicates[member.index()])
                    .any(|(it, negated)| negated && is_inside(it))
            });
            // The members are taken to be pure while each is checked.
            for member in members {
                let predicate = &mut self.predicates[member.index()];
                (predicate.component, predicate.is_unstratified) = (component, is_unstratified);
                predicate.is_pure = true;
            }
            if is_unstratified
                || !members.iter().all(|it| self.has_pure_clauses(&self.predicates[it.index()]))
            {
                members.iter().for_each(|member| self.predicates[member.index()].is_pure = false);
            }
        }
        self.find_verbatim_predicates(&components);
    }

    fn find_verbatim_predicates(&mut self, components: &Components) {
        let prints = |it: &Instruction| matches!(it.operation, Opcode::Builtin { builtin, .. } if builtin.prints());
        if self.has_negated_heads || self.instructions.iter().any(prints) {
            let may_start =
                |it: &Instruction| prints(it) || matches!(it.operation, Opcode::CallTerm);
            for members in components.iter() {
                let is_verbatim = members.iter().map(|it| &self.predicates[it.index()]).any(|it| {
                    it.inhibitor.is_some()
                        || it.rules.iter().flat_map(|&rule| self.code(rule)).any(may_start)
                        || self.callees(it).any(|(callee, _)| self.predicate(callee).is_verbatim)
                });
                members.iter().for_each(|it| self.predicates[it.index()].is_verbatim = is_verbatim);
            }
        }
        self.predicates.iter_mut().for_each(|it| it.is_verbatim |= it.is_unstratified);
    }

    pub(super) fn find_runs(&mut self) {
        for rule in 0..self.rules.len() {
            if self.rules[rule].variables == 0 {
                continue;
            }
            let code = self.rules[rule].code.clone();
            let mut start = code.start as usize;
            while start < code.end as usize {
                let (length, variables) =
                    self.pure_prefix(&self.instructions[start..code.end as usize]);
                if length > 1 && !variables.is_empty() {
                    self.instructions[start].run = Some(self.runs.len() as u32);
                    self.runs.push(PureRun {
                        length: length as u32,
                        variables: variables[..].into(),
                        surroundings: None,
                    });
                }
                start += length.max(1);
            }
        }
    }

    /// The variables that must be bound before an instruction of a run, if it is a test.
    pub(in crate::ground) fn tested_variables(&self, instruction: &Instruction) -> Option<TermId> {
        match instruction.operation {
            Opcode::Call(_) | Opcode::Undefined => None,
            Opcode::Solve(solve) => Some(self.solves[solve as usize].shared),
            _ => Some(instruction.goal),
        }
    }

    /// Each predicate that `predicate` calls, and whether it needs all the answers at once.
    fn callees(&self, predicate: &IndexedPredicate) -> impl Iterator<Item = (PredicateId, bool)> {
        let instructions = predicate.rules.iter().flat_map(|&rule| self.code(rule));
        let called = instructions.filter_map(|instruction| match instruction.operation {
            Opcode::Call(callee) => Some((callee, false)),
            Opcode::Solve(solve) => Some((self.solves[solve as usize].predicate, true)),
            _ => None,
        });
        called.chain(predicate.inhibitor.map(|it| (it, true)))
    }

    pub(super) fn has_pure_clauses(&self, predicate: &IndexedPredicate) -> bool {
        let rule_of = |&id: &ClauseId| match self.clause(id).body {
            ClauseBody::Fact { .. } => None,
            ClauseBody::Rule { rule, .. } => Some(rule),
        };
        let is_pure =
            |heads: &[ClauseId]| rule_of(&heads[0]).is_none_or(|it| self.is_pure_rule(it, heads));
        predicate.rules.is_empty() && predicate.inhibitor.is_none()
            || predicate.clauses.chunk_by(|a, b| rule_of(a) == rule_of(b)).all(is_pure)
    }

    fn is_pure_rule(&self, rule: u32, heads: &[ClauseId]) -> bool {
        let code = self.code(rule);
        let (length, bound) = self.pure_prefix(code);
        let is_bound = |term: TermId| {
            term.is_ground() || self.terms.variables(term).all(|it| bound.contains(&it))
        };
        let ends_well = match code[length..] {
            [] => true,
            [Instruction { operation: Opcode::Choose, goal, .. }] => {
                is_bound(goal) && !self.rules[rule as usize].is_computed
            }
            _ => false,
        };
        let mut heads = heads.iter().map(|&id| self.clause(id).head);
        ends_well && heads.all(|head| self.is_flat(head) && is_bound(head))
    }

    /// How many instructions from the first are pure, and the variables that they bind.
    fn pure_prefix(&self, instructions: &[Instruction]) -> (usize, VariableNumbers) {
        let mut bound = VariableNumbers::new();
        for (length, instruction) in instructions.iter().enumerate() {
            if length == LONGEST_RUN || !self.is_pure_instruction(instruction) {
                return (length, bound);
            }
            let tested = self.tested_variables(instruction);
            if tested.unwrap_or(instruction.goal).is_ground() {
                continue;
            }
            let mut new: VariableNumbers =
                self.terms.variables(tested.unwrap_or(instruction.goal)).collect();
            new.sort_unstable();
            new.dedup();
            new.retain(|variable| !bound.contains(variable));
            if tested.is_some() && !new.is_empty() || bound.len() + new.len() > MOST_VARIABLES {
                return (length, bound);
            }
            bound.extend(new);
        }
        (instructions.len(), bound)
    }

    pub(super) fn is_pure_instruction(&self, instruction: &Instruction) -> bool {
        let is_pure = match instruction.operation {
            Opcode::Call(callee) => self.predicate(callee).is_pure,
            Opcode::Undefined => self.program.undefined_fails,
            Opcode::Builtin { builtin, .. } => builtin.name == "true" || builtin.orders().is_some(),
            Opcode::Solve(solve) => {
                let solve = &self.solves[solve as usize];
                solve.purpose == Purpose::Negate && self.predicate(solve.predicate).is_pure
            }
            _ => false,
        };
        is_pure && instruction.order == SolutionOrder::Any && self.is_flat(instruction.goal)
    }

    /// Whether each argument is ground or a variable, so that no new term is built.
    fn is_flat(&self, goal: TermId) -> bool {
        goal.is_ground()
            || self
                .terms
                .arguments(goal)
                .iter()
                .all(|it| it.is_ground() || it.as_variable().is_some())
    }
}
