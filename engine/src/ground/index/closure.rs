//! Recognises transitive closures, and gives each a left- and a right-recursive definition.
//!
//! However a closure is written, it chains steps from its first argument to its second. Both
//! definitions make the same calls of the step in the same order, so either may stand in.

use super::{ClauseBody, ClauseId, Index, Instruction, Opcode, PredicateId, PredicateKind};
use crate::ground::terms::TermId;

#[derive(Clone, Copy)]
pub(in crate::ground) struct Closure {
    left: PredicateId,
    right: PredicateId,
    pub(in crate::ground) written: Direction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ground) enum Direction {
    /// `p(X,Z) :- p(X,Y), step(Y,Z)`: calls with one start share their atoms.
    Left,
    /// `p(X,Z) :- step(X,Y), p(Y,Z)`: calls with one end share their atoms.
    Right,
}

impl Closure {
    /// The predicate that holds the clauses for a direction.
    pub(in crate::ground) fn definition(self, direction: Direction) -> PredicateId {
        match direction {
            Direction::Left => self.left,
            Direction::Right => self.right,
        }
    }
}

/// A certain rule of arity 2 whose body only calls predicates.
struct ChainRule {
    from: TermId,
    to: TermId,
    instructions: Vec<Instruction>,
    variables: u32,
}

impl Index {
    /// Whether some predicate is a closure that joins two of its own paths. As written, that takes
    /// far longer to ground and to compile than the linear rules that it is otherwise given.
    pub fn has_non_linear_closure(&self) -> bool {
        let mut closures =
            (0..).map(PredicateId).zip(&self.predicates).filter(|it| it.1.closure.is_some());
        closures.any(|(id, predicate)| predicate.clauses.iter().any(|&it| self.is_doubling(id, it)))
    }

    pub(super) fn rewrite_closures(&mut self) {
        for id in (0..self.predicates.len() as u32).map(PredicateId) {
            let predicate = self.predicate(id);
            if predicate.kind != PredicateKind::User
                || predicate.rules.is_empty()
                || predicate.inhibitor.is_some()
                || predicate.has_broken_head
                || predicate.rules.iter().any(|&rule| self.code(rule).iter().any(is_cut))
            {
                continue;
            }
            let closure = self.doubling_closure(id).or_else(|| self.linear_closure(id));
            self.predicate_mut(id).closure = closure;
        }
    }

    /// `p(X,Z) :- p(X,Y), p(Y,Z)`, with any other clauses as the step.
    fn doubling_closure(&mut self, id: PredicateId) -> Option<Closure> {
        let predicate = self.predicate(id);
        let doubling = *predicate.clauses.iter().find(|&&it| self.is_doubling(id, it))?;
        let others: Vec<_> =
            predicate.clauses.iter().copied().filter(|&it| !self.is_doubling(id, it)).collect();
        let is_symmetry = |&clause: &ClauseId| predicate.is_pure && self.is_symmetry(id, clause);
        let (symmetries, others): (Vec<_>, Vec<_>) = others.into_iter().partition(is_symmetry);
        let mut base = match others[..] {
            [only] if self.chain(only).is_some() => only,
            _ => self.gather(id, &others, doubling)?,
        };
        if !symmetries.is_empty() {
            let reversed = self.reverse(id, base)?;
            base = self.gather(id, &[base, reversed], doubling)?;
        }
        self.define_closure(id, base, doubling, Direction::Left)
    }

    fn is_doubling(&self, id: PredicateId, clause: ClauseId) -> bool {
        self.chain(clause)
            .and_then(|chain| self.without_recursion(id, chain, Direction::Left))
            .is_some_and(|rest| self.only_calls(&rest.instructions, id, [rest.from, rest.to]))
    }

    /// `p(X,Y) :- p(Y,X)`, which makes each step of a closure go both ways.
    fn is_symmetry(&self, id: PredicateId, clause: ClauseId) -> bool {
        self.chain(clause).is_some_and(|ChainRule { from, to, instructions, .. }| {
            let are_variables = from != to && from.as_variable().and(to.as_variable()).is_some();
            are_variables && self.only_calls(&instructions, id, [to, from])
        })
    }

    fn only_calls(
        &self,
        instructions: &[Instruction],
        id: PredicateId,
        arguments: [TermId; 2],
    ) -> bool {
        matches!(*instructions, [Instruction { operation: Opcode::Call(callee), goal, .. }]
            if callee == id && self.terms.arguments(goal) == arguments)
    }

    /// A copy of a rule with the arguments of its head swapped.
    fn reverse(&mut self, id: PredicateId, clause: ClauseId) -> Option<ClauseId> {
        let (ChainRule { from, to, instructions, variables }, clause) =
            (self.chain(clause)?, *self.clause(clause));
        let head = self.terms.compound(self.terms.parts(clause.head).0, &[to, from]);
        let holder = self.add_stand_in(id);
        Some(self.add_plain_rule(holder, head, clause.site, instructions, variables))
    }

    /// A base rule, and a rule with the same goals and one recursive call.
    fn linear_closure(&mut self, id: PredicateId) -> Option<Closure> {
        let &[first, second] = &self.predicate(id).clauses[..] else { return None };
        for (base, recursive) in [(first, second), (second, first)] {
            for direction in [Direction::Left, Direction::Right] {
                if let Some(rest) = self.without_recursion(id, self.chain(recursive)?, direction)
                    && self.are_variants(&self.chain(base)?, &rest)
                {
                    return self.define_closure(id, base, recursive, direction);
                }
            }
        }
        None
    }

    /// The step that is left of a rule when its recursive call is taken out.
    fn without_recursion(
        &self,
        id: PredicateId,
        mut chain: ChainRule,
        direction: Direction,
    ) -> Option<ChainRule> {
        let is_left = direction == Direction::Left;
        let (passed, other) = if is_left { (chain.from, chain.to) } else { (chain.to, chain.from) };
        let is_recursive = |instruction: &Instruction| {
            matches!(instruction.operation, Opcode::Call(callee) if callee == id)
                && self.terms.arguments(instruction.goal)[usize::from(!is_left)] == passed
        };
        let position = chain.instructions.iter().position(is_recursive)?;
        let is_in_order = position == if is_left { 0 } else { chain.instructions.len() - 1 };
        let middle =
            self.terms.arguments(chain.instructions.remove(position).goal)[usize::from(is_left)];
        let [passed, other, link] = [passed, other, middle].map(TermId::as_variable);
        let mut used = chain
            .instructions
            .iter()
            .flat_map(|instruction| self.terms.variables(instruction.goal));
        let is_chained = passed? != other?
            && passed != link
            && other? != link?
            && !used.any(|it| Some(it) == passed);
        *(if is_left { &mut chain.from } else { &mut chain.to }) = middle;
        (is_chained && (is_in_order || self.predicate(id).is_pure)).then_some(chain)
    }

    fn are_variants(&mut self, first: &ChainRule, second: &ChainRule) -> bool {
        let [first, second] = [first, second].map(|chain| {
            let goals = chain.instructions.iter().map(|instruction| instruction.goal);
            let parts: Vec<_> = [chain.from, chain.to].into_iter().chain(goals).collect();
            self.terms.compound(TermId::TUPLE, &parts)
        });
        self.terms.matching(first, second).is_some() && self.terms.matching(second, first).is_some()
    }

    fn chain(&self, clause: ClauseId) -> Option<ChainRule> {
        let clause = self.clause(clause);
        let (ClauseBody::Rule { rule, .. }, &[from, to]) =
            (clause.body, self.terms.arguments(clause.head))
        else {
            return None;
        };
        let instructions = self.code(rule);
        let variables = self.rules[rule as usize].variables;
        let is_call = |instruction: &Instruction| matches!(instruction.operation, Opcode::Call(_));
        instructions.iter().all(is_call).then(|| ChainRule {
            from,
            to,
            instructions: instructions.to_vec(),
            variables,
        })
    }

    /// One rule that stands for all of `clauses`.
    fn gather(
        &mut self,
        id: PredicateId,
        clauses: &[ClauseId],
        like: ClauseId,
    ) -> Option<ClauseId> {
        let (instruction, holder) = (self.add_stand_in(id), self.add_stand_in(id));
        clauses.iter().for_each(|&clause| self.share_clause(instruction, clause));
        let (like, variables) = (*self.clause(like), self.chain(like)?.variables);
        let call = Instruction::new(Opcode::Call(instruction), like.head, like.site);
        Some(self.add_plain_rule(holder, like.head, like.site, vec![call], variables))
    }

    fn define_closure(
        &mut self,
        id: PredicateId,
        base: ClauseId,
        recursive: ClauseId,
        written: Direction,
    ) -> Option<Closure> {
        let ChainRule { from, to, instructions, variables } = self.chain(base)?;
        let (name, site) =
            (self.terms.parts(self.clause(base).head).0, self.clause(recursive).site);
        let end = TermId::variable(variables);
        let [left, right] =
            [([end, to], [end, from], 0), ([from, end], [to, end], instructions.len())].map(
                |(head, call, position)| {
                    let (definition, mut instructions) =
                        (self.add_stand_in(id), instructions.clone());
                    let (head, call) =
                        (self.terms.compound(name, &head), self.terms.compound(name, &call));
                    instructions.insert(position, Instruction::new(Opcode::Call(id), call, site));
                    self.share_clause(definition, base);
                    self.add_plain_rule(definition, head, site, instructions, variables + 1);
                    definition
                },
            );
        Some(Closure { left, right, written })
    }
}

fn is_cut(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Opcode::Cut)
}
