//! Calls predicates: finds or opens a table, and reads it positively or under negation.

use smallvec::SmallVec;

use super::tables::{CallTable, Sensitivity, TableId, TableMode};
use super::{Alternatives, Flow, Frame, MAX_DEPTH, Machine};
use crate::ground::bindings::Value;
use crate::ground::fault::{FaultKind, Limit};
use crate::ground::index::{
    Direction, IndexedPredicate, Opcode, PredicateId, PredicateKind, Purpose, Solve,
};
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};
use crate::program::Site;

/// From this many symbols on, a walk down a term has no table for each step.
const LONG_TERM: u32 = 128;

impl<'a> Machine<'a> {
    /// Leaves a choice point that solves `goal` in place, if it is a step down a long term. With a
    /// table for each step, every answer would be copied once for each item before it.
    #[inline]
    pub(super) fn descends(&mut self, id: PredicateId, goal: Value) -> bool {
        let predicate = self.index.predicate(id);
        let Some(position) = predicate.descent else { return false };
        let rest = self.bindings.resolve(goal.part(self.terms.arguments(goal.term)[position])).term;
        let table = &self.tables[self.frame.table];
        let descends = table.predicate == id
            && !table.call.is_ground()
            && self.terms.arguments(table.call)[position].is_ground()
            && self.detail == Detail::Simplified
            && self.terms.size(rest) >= LONG_TERM;
        if descends {
            self.push_choice_point(Alternatives::Descent {
                goal,
                candidates: self.index.candidates(predicate, &[]),
            });
        }
        descends
    }

    /// Goes on for each answer of `goal`.
    #[inline]
    pub(super) fn call(&mut self, id: PredicateId, goal: Value) -> Flow {
        let predicate = self.index.predicate(id);
        if predicate.is_broken {
            self.reach_broken(goal);
        }
        self.check_constants(predicate, goal, self.instruction().site);
        if predicate.is_relation() {
            return self.call_relation(id, goal);
        }
        if self.is_ruled_out(id, goal) {
            return Ok(false);
        }
        let (call, mode) = (self.export(goal)?, self.call_mode());
        match self.settled_literal(predicate, call) {
            Some(literal) if mode != TableMode::Proofs => self.require(literal),
            _ if mode == TableMode::Set
                && let Some(next) =
                    self.subsumption.answers(id, call, &self.terms, &mut self.tables) =>
            {
                self.push_choice_point(Alternatives::Answers { goal, next });
                Ok(false)
            }
            _ if let Some(read) = self.read_afterwards(call, mode) => {
                self.call_projected(id, call, goal, &read)
            }
            _ => self.call_table(id, call, goal, mode),
        }
    }

    #[inline]
    fn call_relation(&mut self, id: PredicateId, goal: Value) -> Flow {
        let mut arguments = SmallVec::<[TermId; 8]>::new();
        for position in 0..self.terms.arguments(goal.term).len() {
            let argument =
                self.bindings.resolve(goal.part(self.terms.arguments(goal.term)[position]));
            let is_simple = argument.term.is_ground() || argument.is_variable();
            arguments.push(if is_simple { argument.term } else { self.export(argument)? });
        }
        let mut candidates = self.index.candidates(self.index.predicate(id), &arguments);
        if candidates.len() <= 1 {
            return candidates.next().map_or(Ok(false), |fact| self.match_fact(goal, fact));
        }
        if self.is_existence_test(goal)? {
            let call = self.export(goal)?;
            return self.call_projected(id, call, goal, &[]);
        }
        self.push_choice_point(Alternatives::Facts { goal, candidates });
        Ok(false)
    }

    /// Finds all the answers of `goal`, for a purpose.
    pub(super) fn solve(&mut self, solve: &Solve, goal: Value) -> Flow {
        let predicate = self.index.predicate(solve.predicate);
        if predicate.is_broken {
            self.reach_broken(goal);
        }
        self.check_constants(predicate, goal, self.instruction().site);
        self.note_sensitivity(self.local(solve.shared), Sensitivity::Inspections);
        let call = self.export(goal)?;
        let mode = match solve.purpose {
            Purpose::Negate if let Some(literal) = self.settled_literal(predicate, call) => {
                return self.deny(literal);
            }
            Purpose::Negate | Purpose::Given | Purpose::AtLeast => TableMode::Set,
            Purpose::Bag { is_set: true, .. } => TableMode::Set,
            Purpose::Possible | Purpose::Subquery if self.call_mode() == TableMode::Set => {
                TableMode::Set
            }
            Purpose::Findall { .. } | Purpose::Bag { .. } => TableMode::Proofs,
            Purpose::Aggregate { .. } => self.aggregate_of(self.local(solve.template))?.mode(),
            _ => TableMode::Ordered,
        };
        let read = match solve.purpose {
            Purpose::Negate => Some(TermId::TUPLE),
            Purpose::AtLeast | Purpose::Bag { .. } | Purpose::Aggregate { .. } => {
                Some(solve.template)
            }
            _ => None,
        };
        match read.filter(|_| mode == TableMode::Set && !call.is_ground() && self.may_project()) {
            Some(read) => self.call_projected(solve.predicate, call, goal, &[self.local(read)]),
            None => self.call_table(solve.predicate, call, goal, mode),
        }
    }

    pub(super) fn inhibit(&mut self) -> Flow {
        let Some(inhibitor) =
            self.index.predicate(self.tables[self.frame.table].predicate).inhibitor
        else {
            return Ok(true);
        };
        let goal = self.frame_call();
        self.note_sensitivity(goal, Sensitivity::Exceptions);
        let call = self.export(goal)?;
        self.call_table(inhibitor, call, goal, TableMode::Set)
    }

    #[inline]
    pub(super) fn settled_literal(
        &self,
        predicate: &IndexedPredicate,
        call: TermId,
    ) -> Option<Literal> {
        if predicate.kind == PredicateKind::User && call.is_ground() {
            self.settled.get(call)
        } else {
            None
        }
    }

    #[inline]
    pub(super) fn call_table(
        &mut self,
        predicate: PredicateId,
        call: TermId,
        goal: Value,
        mode: TableMode,
    ) -> Flow {
        let mode =
            if mode != TableMode::Proofs && call.is_ground() { TableMode::Set } else { mode };
        self.find_or_open(predicate, [call, call], goal, mode)
    }

    /// Uses the table of a call and a pattern, whose answers are to be unified with `goal`.
    #[inline]
    pub(super) fn find_or_open(
        &mut self,
        predicate: PredicateId,
        [call, pattern]: [TermId; 2],
        goal: Value,
        mode: TableMode,
    ) -> Flow {
        if let Some(table) = self.tables.find([call, pattern], predicate, mode) {
            return self.use_table(table, goal);
        }
        let mut table = CallTable::new(call, predicate, mode);
        table.pattern = pattern;
        let table = self.open_table(table, self.instruction().site)?;
        self.push_choice_point(Alternatives::Return { table, goal });
        self.start_table(table)?;
        Ok(false)
    }

    #[inline]
    pub(super) fn open_table(
        &mut self,
        mut table: CallTable,
        site: Option<Site>,
    ) -> Result<TableId, Limit> {
        let caller = &self.tables[self.frame.table];
        (table.caller, table.site, table.depth) =
            (self.frame.table, site.or(caller.site), caller.depth + 1);
        if table.depth > MAX_DEPTH && !self.index.predicate(table.predicate).is_pure {
            return Err(Limit::Depth);
        }
        Ok(self.tables.open(table, Atom(self.formula.atom_count() as u32)))
    }

    /// Leaves a choice point that tries the clauses of a new table.
    #[inline]
    pub(super) fn start_table(&mut self, table: TableId) -> Result<(), Limit> {
        self.fill(table)?;
        let call = self.tables[table].call;
        let definition = self.index.predicate(self.definition(table));
        let candidates = self.index.candidates(definition, self.terms.arguments(call));
        let call_base = self.bindings.allocate(self.terms.variable_count(call));
        let first_literal = self.literals.len() as u32;
        self.frame = Frame {
            table,
            clause: None,
            call_base,
            base: call_base,
            first_literal,
            is_resumed: false,
        };
        let is_cut_off = self.horizon.is_some() && self.is_past_horizon();
        self.push_choice_point(match self.tables[table].is_filled || is_cut_off {
            true => Alternatives::Completion,
            false => Alternatives::Clauses(candidates),
        });
        Ok(())
    }

    /// The predicate whose clauses answer a table: a closure runs from its bound end.
    #[inline]
    fn definition(&self, table: TableId) -> PredicateId {
        let CallTable { call, predicate: id, mode, .. } = self.tables[table];
        let predicate = self.index.predicate(id);
        let may_rewrite = mode == TableMode::Set && self.detail == Detail::Simplified;
        let Some(closure) = predicate.closure.filter(|_| may_rewrite) else { return id };
        let [from, to] = [0, 1].map(|it| self.terms.arguments(call)[it].is_ground());
        closure.definition(match (from, to) {
            (_, false) => Direction::Left,
            (false, true) if predicate.is_pure => Direction::Right,
            (false, true) => closure.written,
            (true, true) => self.directions.get(&id).copied().unwrap_or(closure.written),
        })
    }

    /// Does with a table what the current instruction is for.
    #[inline]
    pub(super) fn use_table(&mut self, id: TableId, goal: Value) -> Flow {
        let CallTable { call, predicate, mode, faults, sensitivity, is_recursive, .. } =
            self.tables[id];
        let is_complete = self.tables[id].is_complete();
        if !is_complete {
            self.tables.depend_on(id);
        }
        let has_endless_proofs = mode == TableMode::Proofs && is_recursive;
        if !is_complete || has_endless_proofs || self.tables[id].is_unordered {
            let is_collected = matches!(self.instruction().operation, Opcode::Solve(_));
            if self.is_before_cut() && !(is_complete && is_collected) {
                self.raise(FaultKind::CutInCycle, None);
                return Ok(false);
            }
            self.tables[self.frame.table].is_unordered |=
                mode == TableMode::Proofs && !is_collected;
        }
        if is_complete && has_endless_proofs {
            // A call that needs itself may have endless proofs, so it lists each answer once.
            return self.call_table(predicate, call, goal, TableMode::Ordered);
        }
        self.add_faults(faults);
        if (self.horizon.is_some() || self.world.is_some()) && !self.can_use_partly(id)? {
            return Ok(false);
        }
        let solve = match self.instruction().operation {
            Opcode::Solve(solve) => &self.index.solves[solve as usize],
            Opcode::Inhibit if call.is_ground() || faults.is_fatal() => return self.negate(id),
            Opcode::Inhibit => return self.make_exceptions(id, goal),
            Opcode::Answer if is_complete => return self.require(self.literal_of_call(id)),
            _ => {
                self.tables[self.frame.table].add_sensitivity(sensitivity);
                return self.consume(id, goal);
            }
        };
        match solve.purpose {
            Purpose::Negate => self.negate(id),
            _ if faults.is_fatal() => Ok(false),
            _ if is_complete => self.collect(solve, id, goal),
            _ => {
                self.raise(FaultKind::CollectsItself, None);
                Ok(false)
            }
        }
    }

    #[inline]
    fn consume(&mut self, id: TableId, goal: Value) -> Flow {
        let table = &self.tables[id];
        if !table.is_complete() {
            if table.mode != TableMode::Proofs {
                let cells = self.bindings.cells_from(self.frame.call_base);
                let literals = &self.literals[self.frame.first_literal as usize..];
                self.tables.suspend((self.frame, self.position, goal), id, cells, literals);
            }
            return Ok(false);
        }
        match table.answer_count {
            0 => {}
            1 => return self.match_answer(goal, self.tables[table.first_answer]),
            _ => self.push_choice_point(Alternatives::Answers { goal, next: table.first_answer }),
        }
        Ok(false)
    }

    fn negate(&mut self, table: TableId) -> Flow {
        if self.tables[table].faults.is_fatal() {
            return Ok(false);
        }
        let any = self.any_answer(table);
        self.deny(any)
    }

    fn deny(&mut self, literal: Literal) -> Flow {
        if self.formula.truth(literal) == Some(true) { Ok(false) } else { self.require(!literal) }
    }

    /// A literal for "some answer of the table holds". An open table's gets its rules later.
    pub(super) fn any_answer(&mut self, id: TableId) -> Literal {
        let table = &self.tables[id];
        let is_named = table.call.is_ground()
            && self.index.predicate(table.predicate).kind != PredicateKind::Helper;
        let any = match table.any {
            Some(any) => any,
            None if !table.is_complete() => self.formula.atom(None).into(),
            None if table.answer_count == 0 && is_named && self.detail == Detail::AsWritten => {
                let atom = self.formula.atom(Some(table.call));
                self.formula.set_truth(atom, false);
                atom.into()
            }
            None => {
                let literals: SmallVec<[_; 4]> =
                    self.tables.instances(id).map(|it| it.literal).collect();
                self.formula.any(&literals)
            }
        };
        self.tables[id].any = Some(any);
        any
    }

    /// Whether certain atoms keep their rules: for proofs, or to find cycles through negation.
    #[inline]
    pub(super) fn keeps_rules(&self, predicate: &IndexedPredicate) -> bool {
        self.detail == Detail::AsWritten || predicate.is_unstratified
    }
}
