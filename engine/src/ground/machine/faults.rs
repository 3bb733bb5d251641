//! Raises faults, and says where they are and what led to them.

use super::Machine;
use super::fault_sets::FaultSet;
use super::tables::{CallTable, TableId};
use crate::ground::bindings::Value;
use crate::ground::fault::{Caller, EvaluationError, Fault, FaultKind};
use crate::ground::index::{Opcode, PredicateKind};
use crate::ground::terms::TermId;
use crate::program::{Leaf, Shape, Site, Term};

/// How many calls to report for a fault, and among how many of its callers to look.
const CALLS_SHOWN: usize = 4;
const CALLERS_SEARCHED: usize = 10_000;

impl Machine<'_> {
    /// Gives the frame's table a fault at `site`, by default the current instruction. One inside a
    /// library is put at the user's call.
    #[cold]
    pub(super) fn raise(&mut self, kind: FaultKind, site: Option<Site>) {
        let site =
            self.own_site().map(|own| site.unwrap_or(own)).or(self.tables[self.frame.table].site);
        let set = match self.faults.standing_for(site, &kind) {
            Some(known) => known,
            None => self.faults.add(Fault { kind, site, calls: self.calls(site) }),
        };
        self.add_faults(set);
    }

    #[cold]
    pub(super) fn raise_error(&mut self, error: EvaluationError) {
        let variable = self.unbound_variable();
        let goal = self.failed_goal();
        let kind = match error {
            EvaluationError::Unbound => FaultKind::UnboundArgument { goal, variable },
            error => FaultKind::Evaluation { goal, error },
        };
        self.raise(kind, None);
    }

    /// Notes the left-out statements that could answer `goal`, and says whether some might define
    /// its name with any arity.
    #[cold]
    pub(super) fn reach_broken(&mut self, goal: Value) -> bool {
        let (index, name) = (self.index, self.terms.parts(goal.term).0);
        let may_define_any = index.broken.contains_key(&None);
        let Some(left_out) = index.broken.get(&Some(name)) else { return may_define_any };
        self.unchecked_steps += left_out.heads.len();
        for &(head, site) in &left_out.heads {
            let mark = self.bindings.mark();
            let head = self.bindings.instantiate(&self.terms, head);
            let differs = matches!(self.unify(goal, head), Ok(false));
            self.bindings.undo(mark);
            if !differs {
                self.add_fault(Fault {
                    kind: FaultKind::Broken,
                    site: Some(site),
                    calls: Vec::new(),
                });
            }
        }
        if left_out.unknown_heads.is_empty() {
            return may_define_any;
        }
        let known = self.faults.by_broken_name.get(&name).copied();
        let set = known.unwrap_or_else(|| self.faults.add_broken(&left_out.unknown_heads));
        self.faults.by_broken_name.insert(name, set);
        self.add_faults(set);
        true
    }

    #[inline]
    pub(super) fn add_faults(&mut self, faults: FaultSet) {
        if !faults.is_empty() {
            let table = &mut self.tables[self.frame.table];
            table.faults = self.faults.union(table.faults, faults);
        }
    }

    /// The place of the current instruction, if it is the user's.
    fn own_site(&self) -> Option<Site> {
        self.frame.clause.and_then(|_| self.instruction().site)
    }

    /// The goal that has an error, as the user called it.
    fn failed_goal(&mut self) -> TermId {
        let table = &self.tables[self.frame.table];
        if let Some(site) = self.own_site()
            && !matches!(self.instruction().operation, Opcode::Answer)
        {
            let (call, goal) = (table.call, self.local(self.instruction().goal));
            self.name_variables(site);
            return self.export(goal).unwrap_or(call);
        }
        let entry =
            self.callers().take_while(|it| it.site == table.site && !self.is_users(it)).last();
        entry.unwrap_or(table).call
    }

    /// Binds the unbound variables at a place to terms that print as their names.
    fn name_variables(&mut self, site: Site) {
        for (number, name) in self.index.program.term(site).postfix().filter_map(variable) {
            let name = self.terms.atom(name);
            let name = Value::ground(self.terms.compound(TermId::NAMED, &[name]));
            let value = self.bindings.resolve(self.local(TermId::variable(number)));
            if value.is_variable() {
                _ = self.unify(value, name);
            }
        }
    }

    /// The first unbound variable that the current goal reads.
    fn unbound_variable(&mut self) -> Option<String> {
        let goal = self.index.program.term(self.own_site()?);
        let read = if goal.shape() == Shape::Compound("is") { goal.arguments()[1] } else { goal };
        let is_unbound = |&(number, _): &(u32, &str)| {
            let value = self.local(TermId::variable(number));
            !self.bindings.is_ground(&self.terms, value)
        };
        read.postfix().filter_map(variable).find(is_unbound).map(|(_, name)| name.to_owned())
    }

    /// The innermost call at each place on the way to the frame, but for the fault's own.
    fn calls(&self, own: Option<Site>) -> Vec<Caller> {
        let mut calls = Vec::<Caller>::new();
        for table in self.callers().filter(|it| self.is_users(it)) {
            if let Some(site) =
                table.site.filter(|&it| Some(it) != own && calls.iter().all(|call| call.site != it))
            {
                calls.push(Caller { site, goal: table.call });
            }
            if calls.len() == CALLS_SHOWN {
                break;
            }
        }
        calls
    }

    pub(super) fn callers(&self) -> impl Iterator<Item = &CallTable> {
        let ids = std::iter::successors(self.frame.table.some(), |&it: &TableId| {
            self.tables[it].caller.some()
        });
        ids.take(CALLERS_SEARCHED).map(|it| &self.tables[it])
    }

    fn is_users(&self, table: &CallTable) -> bool {
        self.index.predicate(table.predicate).kind == PredicateKind::User
    }
}

/// The number and name of a variable.
pub(super) fn variable(term: Term<'_>) -> Option<(u32, &str)> {
    match term.shape() {
        Shape::Leaf(Leaf::Variable { index, name }) => Some((index, name)),
        _ => None,
    }
}
