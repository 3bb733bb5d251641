//! A rule's body as nested lookups.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::order::{JoinGoal, bound_mask};
use super::relation::{Access, Relations, STEPS_PER_TUPLE};
use crate::budget::{Budget, Stop};
use crate::ground::index::{Index, Opcode, PredicateId};
use crate::ground::terms::{TermId, Terms};

/// Visiting a tuple takes a few nanoseconds.
const VISITS_PER_STEP: usize = 4;
const VISITS_PER_CHECK: usize = 1 << 12;

pub(super) struct RuleJoin {
    steps: Vec<JoinStep>,
    head: (PredicateId, Vec<Slot>),
    /// The value of each variable, by its register.
    registers: Vec<TermId>,
    derived: Vec<TermId>,
}

#[derive(Clone, Copy)]
enum Slot {
    Constant(TermId),
    Reads(usize),
    Writes(usize),
}

struct JoinStep {
    kind: JoinStepKind,
    is_recent: bool,
    arguments: Vec<Slot>,
}

enum JoinStepKind {
    /// Goes on for each matching tuple.
    Each(PredicateId, Access),
    /// Goes on once, if it is true or false that some tuple matches.
    Exists(PredicateId, Access, bool),
    /// Goes on if the two arguments stand in one of these orders.
    Compare(&'static [Ordering], bool),
    Holds(bool),
}

impl RuleJoin {
    /// `goals` are pure, and in the order in which to take them.
    pub(super) fn new(
        index: &Index,
        (id, head): (PredicateId, TermId),
        goals: &[JoinGoal],
        relations: &mut Relations,
    ) -> Self {
        let (terms, mut bound, mut steps) = (&index.terms, Vec::new(), Vec::new());
        for (position, &JoinGoal { instruction, is_recent }) in goals.iter().enumerate() {
            let arguments = terms.arguments(instruction.goal);
            let mask = bound_mask(arguments, &bound);
            let mut access = |callee| relations.access(callee, mask, arguments.len());
            let is_read = |variable| {
                let later =
                    goals[position + 1..].iter().map(|it| it.instruction.goal).chain([head]);
                !bound.contains(&variable)
                    && later.flat_map(|it| terms.variables(it)).any(|it| it == variable)
            };
            let kind = match instruction.operation {
                Opcode::Call(callee) if terms.variables(instruction.goal).any(is_read) => {
                    JoinStepKind::Each(callee, access(callee))
                }
                Opcode::Call(callee) => JoinStepKind::Exists(callee, access(callee), true),
                Opcode::Solve(solve) => {
                    let callee = index.solves[solve as usize].predicate;
                    JoinStepKind::Exists(callee, access(callee), false)
                }
                Opcode::Builtin { builtin, negated } => match builtin.orders() {
                    Some(orders) => JoinStepKind::Compare(orders, !negated),
                    None => JoinStepKind::Holds(!negated),
                },
                _ => JoinStepKind::Holds(false),
            };
            steps.push(JoinStep { kind, is_recent, arguments: slots(arguments, &mut bound) });
        }
        let head = (id, slots(terms.arguments(head), &mut bound));
        Self { steps, head, registers: vec![TermId::NIL; bound.len()], derived: Vec::new() }
    }

    /// Adds what the rule derives to its head's relation, even if it is stopped.
    #[inline]
    pub(super) fn run(
        &mut self,
        relations: &mut Relations,
        terms: &Terms,
        budget: &Budget<'_>,
    ) -> Result<(), Stop> {
        let Self { steps, head, registers, derived } = self;
        let mut search =
            JoinSearch { head, registers, derived, relations, terms, budget, visits: 0, count: 0 };
        let result = search.visit(steps);
        let (visits, count, arity) = (search.visits, search.count, head.1.len());
        for row in 0..count {
            relations.insert(head.0, &derived[row * arity..][..arity]);
        }
        derived.clear();
        result?;
        budget.hold(relations.bytes())?;
        budget.spend(1 + visits / VISITS_PER_STEP + count * STEPS_PER_TUPLE)
    }
}

/// Adds the variables of `arguments` to the `bound` ones, whose positions are their registers.
fn slots(arguments: &[TermId], bound: &mut Vec<u32>) -> Vec<Slot> {
    let slot = |&argument: &TermId| {
        let Some(variable) = argument.as_variable() else { return Slot::Constant(argument) };
        bound.iter().position(|&it| it == variable).map_or_else(
            || {
                bound.push(variable);
                Slot::Writes(bound.len() - 1)
            },
            Slot::Reads,
        )
    };
    arguments.iter().map(slot).collect()
}

struct JoinSearch<'s> {
    head: &'s (PredicateId, Vec<Slot>),
    registers: &'s mut [TermId],
    /// The cells of the tuples that seem new, and how many those are.
    derived: &'s mut Vec<TermId>,
    count: usize,
    relations: &'s Relations,
    terms: &'s Terms,
    budget: &'s Budget<'s>,
    visits: usize,
}

impl JoinSearch<'_> {
    /// Recurses once for each goal, of which a pure rule has few.
    fn visit(&mut self, steps: &[JoinStep]) -> Result<(), Stop> {
        self.visits += 2;
        if self.visits >= VISITS_PER_CHECK {
            self.budget.spend(std::mem::take(&mut self.visits) / VISITS_PER_STEP)?;
            self.budget.hold(self.relations.bytes() + 2 * size_of_val(&self.derived[..]))?;
        }
        let relations = self.relations;
        let Some((JoinStep { kind, is_recent, arguments }, rest)) = steps.split_first() else {
            let tuple = self.values(&self.head.1);
            if relations[self.head.0].find(&tuple).is_none() {
                self.derived.extend_from_slice(&tuple);
                self.count += 1;
            }
            return Ok(());
        };
        let key = self.values(arguments);
        let goes_on = match *kind {
            JoinStepKind::Each(id, access) => {
                for tuple in relations[id].candidates(access, *is_recent, &key) {
                    if self.matches(arguments, tuple) {
                        self.visit(rest)?;
                    }
                }
                false
            }
            JoinStepKind::Exists(id, access, wanted) => {
                relations[id]
                    .candidates(access, *is_recent, &key)
                    .any(|it| self.matches(arguments, it))
                    == wanted
            }
            JoinStepKind::Compare(orders, wanted) => {
                orders.contains(&self.terms.compare(key[0], key[1])) == wanted
            }
            JoinStepKind::Holds(holds) => holds,
        };
        if goes_on { self.visit(rest) } else { Ok(()) }
    }

    #[inline]
    fn values(&self, slots: &[Slot]) -> SmallVec<[TermId; 8]> {
        let value = |slot: &Slot| match *slot {
            Slot::Constant(term) => term,
            Slot::Reads(register) | Slot::Writes(register) => self.registers[register],
        };
        slots.iter().map(value).collect()
    }

    #[inline]
    fn matches(&mut self, slots: &[Slot], tuple: &[TermId]) -> bool {
        self.visits += 1;
        slots.iter().zip(tuple).all(|(slot, &value)| match *slot {
            Slot::Constant(term) => term == value,
            Slot::Reads(register) => self.registers[register] == value,
            Slot::Writes(register) => {
                self.registers[register] = value;
                true
            }
        })
    }
}
