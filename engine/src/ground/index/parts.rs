//! Gives a rule a second body, in which goals that share no variable are not crossed.
//!
//! ```text
//! box(W, H) :- x(A), x(B), y(C), y(D), A < B, C < D, W is B - A, H is D - C.
//! ```
//!
//! With ten values each, that makes 10,000 derivations. But the goals fall into two *parts*, and
//! as helper predicates each makes 100:
//!
//! ```text
//! box(W, H) :- w(W), h(H).
//! w(W) :- x(A), x(B), A < B, W is B - A.
//! h(H) :- y(C), y(D), C < D, H is D - C.
//! ```
//!
//! A goal may guard a later one that would not end or would be an error, even in another part.
//! So where parts are interleaved, *probes* go first. They check that the goals written so far,
//! such as `x(A), x(B)`, have a solution, and so no call is made that the written body would not make.
//!
//! This is the decomposition of AND/OR search, with tables for its cache (Dechter and Mateescu,
//! *AND/OR search spaces for graphical models*, AIJ 2007).

use std::cmp::Reverse;
use std::ops::Range;

use super::code::VariableSet;
use super::liveness::{members, tuple_of, variable_set};
use super::{ClauseId, CompiledRule, Index, Instruction, Opcode, PredicateId};
use crate::ground::terms::TermId;

/// The search for parts is cubic in the number of goals.
const MOST_GOALS: usize = 64;
/// How many of the head's variables may be guessed to be bound by the caller.
const MOST_INPUTS: usize = 3;
/// A lookup that matches fewer facts than this on average multiplies nothing.
const MANY_FACTS: f32 = 1.5;

/// A goal of a body. A whole disjunction is one.
struct BodyGoal {
    code: Range<usize>,
    variables: VariableSet,
    /// Those that no earlier goal has, if it may give them many values.
    enumerated: VariableSet,
    is_recursive: bool,
}

/// A bit for each goal of a body.
type GoalSet = u64;

/// Consecutive goals that fall into parts once the `given` variables are bound.
struct BodySplit {
    goals: Range<usize>,
    given: VariableSet,
    parts: Vec<GoalSet>,
}

struct Factoring {
    owner: PredicateId,
    variables: u32,
    head: VariableSet,
    goals: Vec<BodyGoal>,
}

impl Index {
    pub(super) fn factor_bodies(&mut self) {
        let rules = self.rule_heads().into_iter().zip(0..);
        let mut pending: Vec<_> = rules.filter_map(|(head, rule)| Some((head?, rule))).collect();
        while let Some(((owner, clause), rule)) = pending.pop() {
            let Some(factoring) = self.factoring(owner, clause, rule) else { continue };
            let (mut code, mut next) = (Vec::new(), 0);
            while let Some(split) = factoring.first_split(next) {
                code.extend(self.code_of(&factoring, goal_set(next..split.goals.start)));
                next = split.goals.end;
                for part in self.emit_split(&factoring, &split, &mut code) {
                    let helper = self.predicate(part);
                    pending.push(((part, helper.clauses[0]), helper.rules[0]));
                }
            }
            if next > 0 {
                code.extend(self.code_of(&factoring, goal_set(next..factoring.goals.len())));
                let (holder, written) = (self.add_stand_in(owner), *self.clause(clause));
                self.add_plain_rule(holder, written.head, written.site, code, factoring.variables);
                self.rules[rule as usize].factored = self.rules.last().map(|it| it.code.start);
            }
        }
    }

    /// `None` if the rule must stay as it is. A weighted one has a choice for each derivation.
    fn factoring(&self, owner: PredicateId, clause: ClauseId, rule: u32) -> Option<Factoring> {
        let CompiledRule { ref code, variables, ref heads, .. } = self.rules[rule as usize];
        if !(2..=VariableSet::BITS).contains(&variables)
            || code.len() < 3
            || !heads.is_empty()
            || self.predicate(owner).is_verbatim
            || self.code(rule).iter().any(|it| matches!(it.operation, Opcode::Cut))
        {
            return None;
        }
        let head = variable_set(&self.terms, [self.clause(clause).head]);
        let (mut goals, mut start, mut earlier) = (Vec::new(), code.start as usize, 0);
        while start < code.end as usize {
            let code = start..self.end_of_goal(start);
            let mut goal = BodyGoal { code, variables: 0, enumerated: 0, is_recursive: false };
            for instruction in &self.instructions[goal.code.clone()] {
                let used = self.variables_used(&self.terms, instruction);
                if goal.code.len() > 1 || self.multiplies(instruction, earlier | head) {
                    goal.enumerated |= used & !earlier;
                }
                goal.variables |= used;
                goal.is_recursive |= matches!(instruction.operation, Opcode::Call(callee)
                    if self.predicate(callee).component == self.predicate(owner).component);
            }
            (start, earlier) = (goal.code.end, earlier | goal.variables);
            goals.push(goal);
        }
        (goals.len() <= MOST_GOALS).then_some(Factoring { owner, variables, head, goals })
    }

    fn end_of_goal(&self, start: usize) -> usize {
        let Opcode::Branch(distance) = self.instructions[start].operation else { return start + 1 };
        let exit = start + distance as usize - 1;
        match self.instructions[exit].operation {
            Opcode::Skip(distance) => exit + distance as usize,
            _ => unreachable!("a branch ends by skipping the others"),
        }
    }

    /// Whether an instruction is likely to have several solutions once some variables are `bound`.
    fn multiplies(&self, instruction: &Instruction, bound: VariableSet) -> bool {
        match instruction.operation {
            Opcode::Call(callee) if self.predicate(callee).is_relation() => {
                let arguments = self.terms.arguments(instruction.goal).iter().zip(0..32);
                let is_bound = |&it| variable_set(&self.terms, [it]) & !bound == 0;
                let mask = arguments.map(|(it, bit)| u32::from(is_bound(it)) << bit).sum();
                self.fanout(self.predicate(callee), mask) >= MANY_FACTS
                    || variable_set(&self.terms, [instruction.goal]) & !bound == 0
            }
            _ => instruction.enumerates(),
        }
    }

    /// Adds the calls that stand for a split's goals to `code`, and gives the helpers of its parts.
    fn emit_split(
        &mut self,
        factoring: &Factoring,
        split: &BodySplit,
        code: &mut Vec<Instruction>,
    ) -> Vec<PredicateId> {
        let written = self.code_of(factoring, goal_set(split.goals.clone()));
        let is_pure = written.iter().all(|it| self.is_pure_instruction(it));
        let only_calls = written.iter().all(|it| matches!(it.operation, Opcode::Call(_)));
        if split.parts.iter().any(|&it| is_scattered(it)) && !(is_pure && only_calls) {
            let sides = split.parts.iter().map(|&it| factoring.variables_of(it));
            let sides: Vec<_> = sides.map(|it| tuple_of(&mut self.terms, it)).collect();
            let operation =
                Opcode::UnlessIndependent(factoring.goals[split.goals.start].code.start as u32);
            let goal = self.terms.compound(TermId::TUPLE, &sides);
            code.push(Instruction::new(operation, goal, written[0].site));
        }
        let mut helpers = Vec::new();
        for goal in split.goals.clone() {
            let Some(&part) = split.parts.iter().find(|&it| it >> goal & 1 == 1) else { continue };
            let later = part >> goal >> 1;
            if later == 0 && factoring.is_worth_a_table(part) {
                let (helper, call) = self.add_part(factoring, part, None);
                code.push(Instruction::new(Opcode::Call(helper), call, written[0].site));
                helpers.push(helper);
            } else if later == 0 {
                code.extend(self.code_of(factoring, part));
            } else if later & 1 == 0 && !is_pure {
                let forget = Instruction::new(Opcode::Forget, TermId::TRUE, None);
                let so_far = part & goal_set(0..goal + 1);
                let (helper, call) = self.add_part(factoring, so_far, Some(forget));
                code.push(Instruction::new(Opcode::Probe(helper), call, written[0].site));
            }
        }
        helpers
    }

    /// A helper whose body is `part` and then `last`, with the goal that calls it.
    fn add_part(
        &mut self,
        factoring: &Factoring,
        part: GoalSet,
        last: Option<Instruction>,
    ) -> (PredicateId, TermId) {
        let helper = self.add_stand_in(factoring.owner);
        let shared = factoring.variables_of(part) & factoring.variables_outside(part);
        let name = self.terms.atom(&format!("$part{}", helper.0));
        let arguments: Vec<_> = members(shared).map(TermId::variable).collect();
        let call = self.terms.compound(name, &arguments);
        let code: Vec<_> = self.code_of(factoring, part).into_iter().chain(last).collect();
        let site = code[0].site;
        self.add_plain_rule(helper, call, site, code, factoring.variables);
        self.predicate_mut(helper).is_pure = self.has_pure_clauses(self.predicate(helper));
        (helper, call)
    }

    fn code_of(&self, factoring: &Factoring, goals: GoalSet) -> Vec<Instruction> {
        factoring.each(goals).flat_map(|it| &self.instructions[it.code.clone()]).copied().collect()
    }
}

impl Factoring {
    /// The earliest and then the longest useful split of the goals from `first` on.
    fn first_split(&self, first: usize) -> Option<BodySplit> {
        let uses =
            |variable: u32| self.goals.iter().filter(move |it| it.variables >> variable & 1 == 1);
        let mut inputs: Vec<u32> = members(self.head).filter(|&it| uses(it).count() > 1).collect();
        inputs.sort_by_key(|&it| Reverse(uses(it).count()));
        inputs.truncate(MOST_INPUTS);
        for start in first..self.goals.len() {
            for end in (start + 3..=self.goals.len()).rev() {
                let mut given = self.variables_of(goal_set(0..start));
                for input in [0].into_iter().chain(inputs.iter().map(|it| 1 << it)) {
                    given |= input;
                    let split = self.split(start..end, given);
                    if self.is_useful(&split) {
                        return Some(split);
                    }
                }
            }
        }
        None
    }

    fn split(&self, goals: Range<usize>, given: VariableSet) -> BodySplit {
        let mut parts = Vec::<(GoalSet, VariableSet)>::new();
        for goal in goals.clone() {
            let own = self.goals[goal].variables & !given;
            let linked = parts.extract_if(.., |it| it.1 & own != 0);
            let joined = linked.fold((1 << goal, own), |all, it| (all.0 | it.0, all.1 | it.1));
            parts.push(joined);
        }
        BodySplit { goals, given, parts: parts.into_iter().map(|it| it.0).collect() }
    }

    /// Whether two parts have many solutions, and one of them can be solved apart with a gain.
    fn is_useful(&self, split: &BodySplit) -> bool {
        let enumerated =
            |part| self.each(part).fold(0, |all, it| all | it.enumerated) & !split.given;
        let gains = |part| {
            self.is_worth_a_table(part)
                && (is_scattered(part) || enumerated(part) & !self.variables_outside(part) != 0)
        };
        let mut wide = split.parts.iter().copied().filter(|&it| enumerated(it) != 0);
        wide.clone().count() > 1 && wide.any(gains)
    }

    /// A table inside a recursion would add atoms to its cycles, which are the hardest to compile.
    fn is_worth_a_table(&self, part: GoalSet) -> bool {
        part.count_ones() > 1
            && self.each(part).any(|it| it.enumerated != 0)
            && !self.each(part).any(|it| it.is_recursive)
    }

    fn variables_of(&self, goals: GoalSet) -> VariableSet {
        self.each(goals).fold(0, |all, it| all | it.variables)
    }

    fn variables_outside(&self, goals: GoalSet) -> VariableSet {
        self.head | self.variables_of(!goals)
    }

    fn each(&self, goals: GoalSet) -> impl Iterator<Item = &BodyGoal> {
        self.goals.iter().zip(0..).filter(move |(_, bit)| goals >> bit & 1 == 1).map(|it| it.0)
    }
}

fn goal_set(goals: Range<usize>) -> GoalSet {
    goals.map(|it| 1 << it).sum()
}

/// Whether other goals stand between those of a part.
fn is_scattered(part: GoalSet) -> bool {
    (part >> part.trailing_zeros()).trailing_ones() < part.count_ones()
}
