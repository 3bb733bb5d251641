//! Recognises predicates that only walk down a term, as `member/2` and `append/3` do.

use super::{ClauseBody, Index, Instruction, Opcode, PredicateId};

impl Index {
    pub(super) fn find_descents(&mut self) {
        for id in (0..self.predicates.len() as u32).map(PredicateId) {
            self.predicate_mut(id).descent = self.descent(id);
        }
    }

    /// The argument that shrinks, if the only recursive rule has that call as its whole body.
    fn descent(&self, id: PredicateId) -> Option<usize> {
        let predicate = self.predicate(id);
        let is_recursive = |instruction: &Instruction| matches!(instruction.operation, Opcode::Call(callee) if self.predicate(callee).component == predicate.component);
        let mut recursive =
            predicate.rules.iter().filter(|&&rule| self.code(rule).iter().any(is_recursive));
        let (&only, None) = (recursive.next()?, recursive.next()) else { return None };
        let &[Instruction { operation: Opcode::Call(callee), goal, .. }] = self.code(only) else {
            return None;
        };
        let mut clauses = predicate.clauses.iter().map(|&it| self.clause(it));
        let head = clauses
            .find(|it| matches!(it.body, ClauseBody::Rule { rule, .. } if rule == only))?
            .head;
        let mut pairs = self.terms.arguments(head).iter().zip(self.terms.arguments(goal));
        pairs
            .position(|(&whole, part)| self.terms.arguments(whole).contains(part))
            .filter(|_| callee == id && !predicate.has_broken_head)
    }
}
