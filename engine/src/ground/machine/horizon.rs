//! Grounds an endless program as far as a *horizon*, and marks what lies beyond as unknown.
//!
//! One atom with no rules stands for "unknown". Read in three-valued logic, the ground program
//! then settles a goal in some worlds, and leaves it open in the others.
//!
//! ```text
//! 0.5::heads(_).
//! won(N) :- heads(N).
//! won(N) :- \+heads(N), M is N + 1, won(M).
//! ```
//!
//! With a horizon of 2, the call `won(3)` is not run, and gets the rule `won(3) :- unknown`. So
//! `won(1)` is true with probability 3/4 and open otherwise.
//!
//! A call with variables may lack answers that nobody can name. Its table gets one more answer, the
//! *rest*, which is open wherever some may be missing and false elsewhere. A negation reads it like
//! any answer. A derivation that meets it cannot go on, and in turn adds to its own table's rest.

use super::tables::{TableId, TableMode};
use super::{Alternatives, Flow, Machine};
use crate::ground::grounding::Instance;
use crate::ground::index::{Opcode, Purpose};
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};

/// The name of the unknown atom.
pub(in crate::ground) const UNKNOWN: &str = "$unknown";

/// How many callers are searched for an earlier call of the same predicate.
const LONGEST_LOOP: usize = 64;

pub(super) struct Horizon {
    /// How often a predicate may be nested in itself. A recursive call may have its square as the
    /// number of its answers, since that is how many positions a walk of this length has.
    depth: u32,
    unknown: Literal,
    /// The term of every table's rest. It has a variable, so no other table shares its literal.
    rest: TermId,
    is_reached: bool,
}

impl Machine<'_> {
    pub(in crate::ground) fn with_horizon(mut self, depth: u32) -> Self {
        let name = self.terms.atom(UNKNOWN);
        let rest = self.terms.compound(name, &[TermId::variable(0)]);
        let unknown = self.formula.atom(Some(name)).into();
        Self { horizon: Some(Horizon { depth, unknown, rest, is_reached: false }), ..self }
    }

    /// Whether the frame's new table is too deep to run, in which case it is given all its answers.
    /// Its depth is made to count only the calls of its own predicate that do not shrink.
    #[cold]
    pub(super) fn is_past_horizon(&mut self) -> bool {
        let table = &self.tables[self.frame.table];
        let mut callers = self.callers().skip(1).take(LONGEST_LOOP);
        let depth = callers.find(|it| it.predicate == table.predicate).map_or(1, |earlier| {
            earlier.depth + u32::from(self.terms.size(table.call) >= self.terms.size(earlier.call))
        });
        drop(callers);
        let is_past = !self.index.predicate(table.predicate).is_pure
            && self.horizon.as_ref().is_some_and(|it| depth > it.depth);
        self.tables[self.frame.table].depth = depth;
        if is_past {
            let (unknown, start) = (self.unknown(), self.literals.len());
            // A table with no answer has not too many.
            _ = self.leave_open(unknown);
            self.literals.truncate(start);
        }
        is_past
    }

    /// Whether `term` would be one answer too many for the frame's table.
    #[inline]
    pub(super) fn is_answer_past_horizon(&self, term: TermId) -> bool {
        let Some(horizon) = &self.horizon else { return false };
        let table = &self.tables[self.frame.table];
        table.is_recursive
            && table.answer_count >= horizon.depth.saturating_mul(horizon.depth)
            && !self.index.predicate(table.predicate).is_pure
            && self.tables.find_answer(self.frame.table, term).is_none()
    }

    #[inline]
    pub(super) fn is_rest(&self, term: TermId) -> bool {
        self.horizon.as_ref().is_some_and(|it| it.rest == term)
    }

    /// Whether a truncated table has no answer with a variable, unless it is the rest.
    pub(super) fn is_general_by_rest_alone(&self, table: TableId) -> bool {
        self.horizon.is_some()
            && self.tables.instances(table).all(|it| it.term.is_ground() || self.is_rest(it.term))
    }

    /// Ends the derivation, of which it is unknown how it would go on.
    pub(super) fn cut_off(&mut self) -> Flow {
        let unknown = self.unknown();
        self.cut_off_where(unknown)
    }

    /// The same, in the worlds where `open` is not false. It is never true.
    #[cold]
    pub(super) fn cut_off_where(&mut self, open: Literal) -> Flow {
        self.leave_open(open)?;
        if self.is_before_cut() {
            // It might have reached a cut, so nothing that is left to try is sure to be tried.
            let own = self.choice_points.iter().rev().take_while(|it| {
                it.frame.table == self.frame.table
                    && !matches!(
                        it.alternatives,
                        Alternatives::Completion | Alternatives::NewAnswers { .. }
                    )
            });
            let first = self.choice_points.len() - own.count();
            if first < self.choice_points.len() {
                self.prune(first)?;
            }
        }
        Ok(false)
    }

    /// Whether the current instruction can use a table, though only part of the program is run.
    #[cold]
    pub(super) fn can_use_partly(&mut self, id: TableId) -> Flow {
        let operation = self.instruction().operation;
        let purpose = match operation {
            Opcode::Solve(solve) => Some(self.index.solves[solve as usize].purpose),
            _ => None,
        };
        if matches!(purpose, Some(Purpose::Possible | Purpose::Given | Purpose::Subquery)) {
            // These speak of all the worlds.
            return match &self.horizon {
                Some(horizon) if horizon.is_reached => self.cut_off(),
                Some(_) => Ok(true),
                None => self.refuse_in_world(),
            };
        }
        let reads_each = match operation {
            Opcode::Solve(_) => purpose == Some(Purpose::Negate),
            Opcode::Inhibit => self.tables[id].call.is_ground(),
            Opcode::Answer => false,
            _ => true,
        };
        if reads_each || self.horizon.is_none() {
            return Ok(true);
        }
        let Some(rest) = self.rest_of(&self.tables.instances(id).collect::<Vec<_>>()) else {
            return Ok(true);
        };
        if purpose.is_none() {
            return self.cut_off();
        }
        // What is collected is right wherever nothing is missing.
        let start = self.literals.len();
        self.cut_off_where(rest)?;
        self.literals.truncate(start);
        self.literals.push((!rest, NO_INSTRUCTION));
        Ok(true)
    }

    /// A query's answers, where the rest is named by the `call` and may be any other answer too.
    pub(super) fn spread_rest(
        &mut self,
        call: TermId,
        mut answers: Vec<Instance>,
    ) -> Vec<Instance> {
        let rest = self.rest_of(&answers);
        answers.retain(|it| !self.is_rest(it.term));
        let Some(rest) = rest else { return answers };
        answers.iter_mut().for_each(|it| it.literal = self.formula.any(&[it.literal, rest]));
        if answers.iter().all(|it| it.term != call) {
            answers.push(Instance { term: call, literal: rest });
        }
        answers
    }

    /// A table of proofs may have several.
    fn rest_of(&mut self, answers: &[Instance]) -> Option<Literal> {
        let rests = answers.iter().filter(|it| self.is_rest(it.term));
        let literals: Vec<_> = rests.map(|it| it.literal).collect();
        Some(self.formula.any(&literals)).filter(|it| *it != Literal::FALSE)
    }

    /// Records that the frame's table may have answers where its body so far holds and `open` may.
    fn leave_open(&mut self, open: Literal) -> Flow {
        let table = &self.tables[self.frame.table];
        let is_named = table.pattern.is_ground() && table.mode == TableMode::Set;
        let term = self.horizon.as_ref().filter(|_| !is_named).map_or(table.pattern, |it| it.rest);
        let predicate = self.index.predicate(table.predicate);
        self.literals.push((open, NO_INSTRUCTION));
        if let Some(atom) = self.answer_literal(term, predicate, false)?.atom() {
            self.add_rule(atom, false);
        }
        Ok(false)
    }

    /// The unknown atom, once something has been cut off.
    pub(super) fn reached_unknown(&self) -> Option<Atom> {
        self.horizon.as_ref().filter(|it| it.is_reached)?.unknown.atom()
    }

    fn unknown(&mut self) -> Literal {
        let horizon = self.horizon.as_mut().expect("only a horizon cuts anything off");
        horizon.is_reached = true;
        horizon.unknown
    }
}

/// The position of a literal that no instruction wrote, which no cut takes for its own guard.
const NO_INSTRUCTION: u32 = u32::MAX;
