//! Keeps the values that nothing reads from multiplying the work that follows them.
//!
//! ```text
//! hand(A, B, C) :- die(1, A), die(2, B), die(3, C).
//! high :- hand(A, _, _), A > 4.
//! ```
//!
//! - The call is *projected*: its table has the six answers `hand(1,_,_)` to `hand(6,_,_)`, each
//!   of which holds where one of its instances does. Its clause does not read `B` and `C` either,
//!   so `die(2, B)` is projected in turn, to one answer.
//! - In `p(Z) :- a(X), b(X, Y), c(Y, Z).` the derivations that reach `c` with one `Y` are *merged*.
//!   A helper atom gets a rule for each, and only the first goes on.
//!
//! Both make the same calls as the written program, so they reach the same faults. A weighted rule
//! reads all its variables, to tell its choices apart.
//!
//! These are projection pushing (Ramakrishnan, Beeri and Krishnamurthy, *Optimizing existential
//! Datalog queries*, PODS 1988) and the supplementary predicates of Beeri and Ramakrishnan (*On the
//! power of magic*, PODS 1987).

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::tables::{TableId, TableMode};
use super::{Alternatives, Flow, Halt, Machine};
use crate::ground::bindings::Value;
use crate::ground::index::{Deadness, PredicateId};
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};

/// A merge interns a term and looks it up.
const MERGE_STEPS: usize = 2;

#[derive(Default)]
pub(super) struct Merges {
    /// What each merged derivation went on with, by its place and its live values. A certain and an
    /// impossible one go on by themselves, so that their answers are known to be so.
    literals: FxHashMap<(TermId, Option<bool>), Literal>,
    /// The helper atoms of the open tables, oldest first.
    atoms: Vec<(TableId, Atom)>,
}

impl Merges {
    /// Those of a leader, and of the tables that are completed with it.
    pub(super) fn take_atoms(&mut self, leader: TableId) -> impl Iterator<Item = Atom> {
        let older = self.atoms.iter().rposition(|it| it.0.0 < leader.0);
        self.atoms.drain(older.map_or(0, |it| it + 1)..).map(|it| it.1)
    }

    pub(super) fn bytes(&self) -> usize {
        self.literals.capacity() * size_of::<((TermId, Option<bool>), Literal)>()
            + size_of_val(&self.atoms[..])
    }
}

impl Machine<'_> {
    /// Whether the frame's derivations may differ from the written ones.
    #[inline]
    pub(super) fn may_project(&self) -> bool {
        self.detail == Detail::Simplified
            && !self.index.predicate(self.tables[self.frame.table].predicate).is_verbatim
    }

    #[inline]
    fn may_be_dead(&self, deadness: Deadness) -> bool {
        let is_dead = match deadness {
            Deadness::Never => false,
            Deadness::IfUnread => self.tables[self.frame.table].is_projected(),
            Deadness::Always => true,
        };
        is_dead && self.may_project()
    }

    /// What is read after the current instruction, if that may leave out a variable of its `call`.
    #[inline]
    pub(super) fn read_afterwards(&self, call: TermId, mode: TableMode) -> Option<[Value; 2]> {
        let instruction = self.instruction();
        (self.may_be_dead(instruction.projects) && mode == TableMode::Set && !call.is_ground())
            .then(|| [self.local(instruction.live), self.frame_pattern()])
    }

    /// Whether `goal` has unbound variables, and none of them is read afterwards.
    #[inline]
    pub(super) fn is_existence_test(&mut self, goal: Value) -> Flow {
        if self.instruction().projects == Deadness::Never {
            return Ok(false);
        }
        let mode = self.call_mode();
        let Some(read) = self.read_afterwards(goal.term, mode) else { return Ok(false) };
        let (own, read) = (self.bindings.unbound(&self.terms, goal)?, self.unbound_cells(&read)?);
        Ok(!own.is_empty() && own.iter().all(|it| read.binary_search(&it.base).is_err()))
    }

    /// Calls `goal`, whose export is `call`, for the values of only its variables that are in `read`.
    pub(super) fn call_projected(
        &mut self,
        id: PredicateId,
        call: TermId,
        goal: Value,
        read: &[Value],
    ) -> Flow {
        if self.index.predicate(id).is_verbatim {
            return self.call_table(id, call, goal, TableMode::Set);
        }
        let read = self.unbound_cells(read)?;
        // The goal's variables are older, so the copy's are bound to them.
        let copy = self.bindings.instantiate(&self.terms, call);
        self.unify(copy, goal)?;
        let pattern = self.terms.rewrite(call, |_, part| match part.as_variable() {
            None => part.is_ground().then_some(part),
            Some(_) if read.binary_search(&self.bindings.resolve(copy.part(part)).base).is_ok() => {
                Some(part)
            }
            Some(_) => Some(TermId::UNREAD),
        });
        self.find_or_open(id, [call, pattern], copy.part(pattern), TableMode::Set)
    }

    /// Whether no two arguments of a tuple share an unbound variable.
    pub(super) fn are_independent(&mut self, tuple: Value) -> Flow {
        let mut seen = FxHashSet::default();
        for position in 0..self.terms.arguments(tuple.term).len() {
            let side = tuple.part(self.terms.arguments(tuple.term)[position]);
            if !self.unbound_cells(&[side])?.into_iter().all(|cell| seen.insert(cell)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// In order, and each once.
    pub(super) fn unbound_cells(&mut self, values: &[Value]) -> Result<SmallVec<[u32; 8]>, Halt> {
        let mut cells = SmallVec::<[u32; 8]>::new();
        for &value in values {
            cells.extend(self.bindings.unbound(&self.terms, value)?.iter().map(|it| it.base));
        }
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    /// Joins the derivation to any that reached `goal` with the same live values, and says whether
    /// it goes on.
    pub(super) fn merge(&mut self, goal: Value) -> bool {
        let is_alone = matches!(
            self.choice_points.last().map(|it| it.alternatives),
            Some(Alternatives::Clauses(_))
        );
        if is_alone || self.mode() != TableMode::Set || !self.may_be_dead(self.instruction().merges)
        {
            return true;
        }
        // Before a test, merging costs as much as it saves, and a helper atom on a cycle costs more.
        let is_uncertain = self.literals.len() > self.frame.first_literal as usize;
        if self.frame.is_resumed && is_uncertain || self.bindings.is_ground(&self.terms, goal) {
            return true;
        }
        self.unchecked_steps += MERGE_STEPS;
        let Some(key) = self.merge_key(goal) else { return true };
        let body = &self.literals[self.frame.first_literal as usize..];
        let is_impossible = body.iter().any(|it| it.0 == Literal::FALSE);
        let truth = (body.is_empty() || is_impossible).then_some(!is_impossible);
        let known = self.merges.literals.len();
        let literal = *self.merges.literals.entry((key, truth)).or_insert_with(|| match truth {
            Some(truth) => Literal::TRUE.negated_if(!truth),
            None => {
                let atom = self.formula.atom(None);
                self.merges.atoms.push((self.frame.table, atom));
                atom.into()
            }
        });
        if let Some(atom) = literal.atom() {
            self.formula.rule(atom, body.iter().map(|it| it.0), None);
            self.frame.first_literal = self.literals.len() as u32;
            self.literals.push((literal, self.position));
        }
        self.merges.literals.len() > known
    }

    /// `None` if the live values together are too large for one term.
    fn merge_key(&mut self, goal: Value) -> Option<TermId> {
        let place = [self.frame.table.0, self.position];
        let mut parts: SmallVec<[Value; 16]> =
            place.into_iter().map(|it| Value::ground(self.terms.integer(it.into()))).collect();
        for whole in [goal, self.local(self.instruction().live), self.frame_pattern()] {
            parts.extend(self.terms.arguments(whole.term).iter().map(|&it| whole.part(it)));
        }
        let mark = self.bindings.mark();
        let key = self.bindings.compound(&mut self.terms, TermId::TUPLE, &parts);
        let key = self.export(key).ok();
        self.bindings.undo(mark);
        key
    }
}
