//! Finds where each variable of a rule is read for the last time.
//!
//! In `two :- die(1, A), die(2, _), big(A).` the second goal need not tell its answers apart, and
//! after the last goal nothing reads `A`. `machine/projection.rs` makes use of that.

use super::code::{Surroundings, VariableSet};
use super::{Deadness, Index, Instruction, Opcode, SolutionOrder};
use crate::ground::terms::{TermId, Terms};

impl Index {
    pub(super) fn find_dead_variables(&mut self) {
        let (heads, mut terms) = (self.rule_heads(), std::mem::take(&mut self.terms));
        for (number, head) in heads.into_iter().enumerate() {
            let rule = &self.rules[number];
            let Some((_, clause)) =
                head.filter(|_| (1..=VariableSet::BITS).contains(&rule.variables))
            else {
                continue;
            };
            let head = variable_set(&terms, [self.clause(clause).head]);
            let chosen = rule.heads.iter().flat_map(|it| [it.atom, it.expression]);
            let around = Surroundings { head, earlier: 0, later: variable_set(&terms, chosen) };
            let range = rule.code.start as usize..rule.code.end as usize;
            let mut code = self.instructions[range.clone()].to_vec();
            let surroundings = self.mark_dead_variables(&mut terms, &mut code, around);
            for (position, instruction) in code.iter().enumerate() {
                if let Some(run) = instruction.run.map(|it| &mut self.runs[it as usize]) {
                    let later = surroundings[position + run.length as usize - 1].later;
                    run.surroundings = Some(Surroundings { later, ..surroundings[position] });
                }
            }
            self.instructions[range].copy_from_slice(&code);
        }
        self.terms = terms;
    }

    /// Says where `code` may project and merge, and gives the surroundings of each instruction.
    pub(in crate::ground) fn mark_dead_variables(
        &self,
        terms: &mut Terms,
        code: &mut [Instruction],
        around: Surroundings,
    ) -> Vec<Surroundings> {
        let used: Vec<_> = code.iter().map(|it| self.variables_used(terms, it)).collect();
        let mut all = vec![around; code.len()];
        for position in 1..code.len() {
            all[position].earlier = all[position - 1].earlier | used[position - 1];
            let back = code.len() - position;
            all[back - 1].later = all[back].later | used[back];
        }
        // The arithmetic that a body starts with gives its variables one value in all derivations.
        let (mut unmerged, mut is_alone, mut fixed) = (Deadness::Never, true, 0);
        for ((instruction, used), &Surroundings { head, earlier, later }) in
            code.iter_mut().zip(used).zip(&all)
        {
            is_alone &= matches!(instruction.operation, Opcode::Builtin { builtin, .. }
                if builtin.name == "is" || builtin.compares_numbers());
            fixed |= if is_alone { used } else { 0 };
            let ending = match used & !later & !fixed {
                0 => Deadness::Never,
                dead if dead & !head == 0 => Deadness::IfUnread,
                _ => Deadness::Always,
            };
            (instruction.projects, instruction.merges) = (Deadness::Never, Deadness::Never);
            if instruction.enumerates() {
                instruction.projects = ending;
                if used & !earlier != 0 && instruction.order == SolutionOrder::Any {
                    instruction.merges = unmerged;
                    if used & !earlier & !head != 0 {
                        unmerged = Deadness::Never;
                    }
                }
            }
            if instruction.projects.max(instruction.merges) != Deadness::Never {
                instruction.live = tuple_of(terms, later & (head | earlier | used));
            }
            unmerged = unmerged.max(ending);
        }
        all
    }

    pub(super) fn variables_used(&self, terms: &Terms, instruction: &Instruction) -> VariableSet {
        let mut used = variable_set(terms, [instruction.goal]);
        if let Opcode::Solve(solve) = instruction.operation {
            let solve = &self.solves[solve as usize];
            used |= variable_set(terms, [solve.shared, solve.template, solve.result]);
        }
        used
    }
}

impl Instruction {
    /// Whether it may give a variable one value after another.
    pub(super) fn enumerates(&self) -> bool {
        match self.operation {
            Opcode::Call(_) | Opcode::CallTerm | Opcode::Draw => true,
            Opcode::Builtin { builtin, negated } => builtin.name == "between" && !negated,
            _ => false,
        }
    }
}

pub(super) fn variable_set(terms: &Terms, parts: impl IntoIterator<Item = TermId>) -> VariableSet {
    let of = |part| match terms.variable_bits(part) {
        bits if bits >> 31 == 0 => bits.into(),
        _ => terms.variables(part).fold(0, |set, number| set | 1 << number),
    };
    parts.into_iter().fold(0, |set, part| set | of(part))
}

pub(super) fn members(set: VariableSet) -> impl Iterator<Item = u32> {
    (0..VariableSet::BITS - set.leading_zeros()).filter(move |number| set >> number & 1 == 1)
}

pub(super) fn tuple_of(terms: &mut Terms, set: VariableSet) -> TermId {
    terms.compound(TermId::TUPLE, &members(set).map(TermId::variable).collect::<Vec<_>>())
}
