//! Solves goals from outside: those of queries, observations and requests.

use super::tables::{CallTable, Sensitivity, TableId, TableMode};
use super::{FaultSet, Frame, Machine};
use crate::budget::Budget;
use crate::ground::fault::{Fault, FaultKind, Limit};
use crate::ground::grounding::Instance;
use crate::ground::index::{ClauseBody, PredicateId, Target};
use crate::ground::request::Detail;
use crate::ground::terms::{TermId, Terms};
use crate::ground::warning::Warning;
use crate::logic::Literal;
use crate::program::Site;

impl<'a> Machine<'a> {
    /// Starts on a query or an observation, under its share of the budget.
    pub(in crate::ground) fn begin(&mut self, site: Option<Site>, budget: Budget<'a>) {
        let caller = &mut self.tables[TableId::default()];
        (caller.site, caller.faults) = (site, FaultSet::default());
        (self.budget, self.frame) = (budget, Frame::default());
        if site.is_none() {
            // Goals from outside the program have no place to tell their faults apart by.
            self.faults.placeless.clear();
        }
        self.samples.clear();
        self.printed_before = self.printed.len();
    }

    /// What was printed since [`Machine::begin`].
    pub(in crate::ground) fn printed(&self) -> &str {
        &self.printed[self.printed_before..]
    }

    /// The faults that were reached since [`Machine::begin`].
    pub(in crate::ground) fn reached_faults(&self) -> FaultSet {
        self.tables[TableId::default()].faults
    }

    pub(in crate::ground) fn add_fault(&mut self, fault: Fault) {
        let set = self.faults.add(fault);
        self.add_faults(set);
    }

    pub(in crate::ground) fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    /// The answers of any goal.
    pub(in crate::ground) fn answers(&mut self, goal: TermId) -> Result<Vec<Instance>, Limit> {
        if let Some(Target::Predicate(predicate)) = self.target(goal)
            && !matches!(
                self.terms.parts(goal).0,
                TermId::COMMA | TermId::OR | TermId::IF | TermId::SOFT_IF
            )
        {
            return self.instances_of(predicate, goal);
        }
        let call = self.terms.compound(TermId::CALL, &[goal]);
        let mut answers = self.instances_of(self.index.caller(), call)?;
        answers.iter_mut().for_each(|answer| answer.term = self.terms.arguments(answer.term)[0]);
        Ok(answers)
    }

    /// A sensitive table cannot tell what its general answers cover, so each answer is asked for.
    fn instances_of(&mut self, id: PredicateId, goal: TermId) -> Result<Vec<Instance>, Limit> {
        let (mut answers, table) = self.answers_of(id, goal)?;
        let table = table.filter(|it| !self.is_general_by_rest_alone(*it));
        let Some(table) = table.map(|it| &self.tables[it]) else { return Ok(answers) };
        let (call, has_exceptions) = (table.call, table.sensitivity == Sensitivity::Exceptions);
        if table.has_general_answer
            && table.sensitivity != Sensitivity::None
            && !table.faults.is_fatal()
        {
            let may_change =
                |it: &Instance| it.term != call && (has_exceptions || it.literal != Literal::TRUE);
            for answer in answers.iter_mut().filter(|it| may_change(it)) {
                let alone = self.answers_of(id, answer.term)?.0;
                let own = alone.iter().find(|it| it.term == answer.term);
                answer.literal = own.map_or(Literal::FALSE, |it| it.literal);
            }
        }
        Ok(answers)
    }

    /// The instances of a query's or an observation's parts for which its body has a proof.
    pub(in crate::ground) fn solutions(
        &mut self,
        body: PredicateId,
        parts: TermId,
    ) -> Result<Vec<Instance>, Limit> {
        Ok(self.answers_of(body, parts)?.0)
    }

    /// Reports it if an intervention may have added to the `instances` that an observation ranges
    /// over, since it is about the actual world.
    pub(in crate::ground) fn require_actual(&mut self, instances: &[Instance], site: Option<Site>) {
        let program = &self.index.program;
        if !program.has_interventions() {
            return;
        }
        let mut literals: Vec<_> = instances.iter().map(|it| it.literal).collect();
        let origins = self.formula.part(&mut literals).1.outcomes;
        if origins.iter().any(|it| program.is_intervention(it.head)) {
            let kind = FaultKind::Unsupported("an observation that ranges over what `do` changes");
            self.add_fault(Fault { kind, site, calls: Vec::new() });
        }
    }

    /// Whether `goal` has variables, and each of its instances is just a yes-or-no decision.
    pub(in crate::ground) fn is_open_decision(&self, goal: TermId) -> bool {
        let Some(Target::Predicate(predicate)) = self.target(goal) else { return false };
        let predicate = self.index.predicate(predicate);
        if let [clause] = predicate.clauses[..]
            && let clause = self.index.clause(clause)
            && let ClauseBody::Rule { rule, .. } = clause.body
            && let rule = &self.index.rules[rule as usize]
            && let ([head], None) = (&rule.heads[..], rule.body)
        {
            return self.terms.name(head.expression) == Some("?")
                && !goal.is_ground()
                && self.terms.matching(clause.head, goal).is_some()
                && predicate.inhibitor.is_none()
                && !predicate.is_broken;
        }
        false
    }

    /// Warns if a utility's body may fail for one of its `solutions`.
    pub(in crate::ground) fn expect_certain(&mut self, solutions: &[Instance], site: Option<Site>) {
        // Only simplifying finds all that is certain.
        let is_uncertain = |it: &Instance| self.formula.truth(it.literal).is_none();
        if self.detail == Detail::Simplified && solutions.iter().any(is_uncertain) {
            self.warnings.all.extend(site.map(Warning::UncertainUtility));
        }
    }

    /// The answers of one call, and its table if it needed one.
    fn answers_of(
        &mut self,
        id: PredicateId,
        goal: TermId,
    ) -> Result<(Vec<Instance>, Option<TableId>), Limit> {
        let (predicate, mark) = (self.index.predicate(id), self.bindings.mark());
        let value = self.bindings.instantiate(&self.terms, goal);
        if predicate.is_broken {
            self.reach_broken(value);
        }
        self.check_constants(predicate, value, self.tables[TableId::default()].site);
        let call = self.export(value).map_err(|_| Limit::TermSize)?;
        if let Some(literal) = self.settled_literal(predicate, call) {
            return Ok((vec![Instance { term: call, literal }], None));
        }
        let table = match self.tables.find([call, call], id, TableMode::Set) {
            Some(table) => table,
            None => {
                let table = self.open_table(CallTable::new(call, id, TableMode::Set), None)?;
                self.start_table(table)?;
                self.run()?;
                self.frame = Frame::default();
                table
            }
        };
        self.bindings.undo(mark);
        self.add_faults(self.tables[table].faults);
        let answers = self.merged_answers(table)?;
        Ok((self.spread_rest(call, answers), Some(table)))
    }
}
