//! General answers: those with variables, which stand for each of their instances.
//!
//! Given `down(_) :- outage.` and `0.2::down(a).`, the call `down(X)` has the answers `down(_)`
//! and `down(a)`. The first *covers* the second, so `down(a)` is reported to hold where either
//! does. Clauses take each answer by itself, as in Prolog.
//!
//! A negated head can make an *exception*: with `p(_).` and `0.5::\+p(1).`, the answer `p(_)` does
//! not cover `p(1)`. A clause that takes such an answer and then binds its variables must ask
//! again for the instance that it ended with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tables::{Sensitivity, TableId, TableMode};
use super::{Flow, Machine};
use crate::ground::bindings::Value;
use crate::ground::fault::{EvaluationError, Limit};
use crate::ground::grounding::Instance;
use crate::ground::index::{PredicateId, PredicateKind, ground_mask, hash_arguments};
use crate::ground::terms::TermId;
use crate::logic::Literal;

/// A goal that a general answer with exceptions has proved. Its position stands in the body being
/// derived, beside a true literal, so that it is undone and suspended with the rest.
#[derive(Clone, Copy)]
pub(super) struct Proviso {
    predicate: PredicateId,
    /// Its base counts from the frame's first cell.
    goal: Value,
    /// The instance of the goal that is proved.
    proved: TermId,
}

impl Machine<'_> {
    /// The answers of a complete table, each holding also where one that covers it does.
    pub(super) fn merged_answers(&mut self, id: TableId) -> Result<Vec<Instance>, Limit> {
        let mut answers: Vec<Instance> = self.tables.instances(id).collect();
        if !self.tables[id].has_general_answer || self.tables[id].sensitivity != Sensitivity::None {
            return Ok(answers);
        }
        // The general answers, by which arguments are ground and then by the hash of those.
        let mut generals = FxHashMap::<u32, FxHashMap<u32, Vec<Instance>>>::default();
        for answer in answers.iter().filter(|it| !it.term.is_ground()) {
            let arguments = self.terms.arguments(answer.term);
            let mask = ground_mask(arguments);
            let bucket = generals.entry(mask).or_default().entry(hash_arguments(arguments, mask));
            bucket.or_default().push(*answer);
        }
        for Instance { term, literal } in
            answers.iter_mut().filter(|it| it.literal != Literal::TRUE)
        {
            let mut literals = vec![*literal];
            for (&mask, buckets) in &generals {
                let bucket = buckets.get(&hash_arguments(self.terms.arguments(*term), mask));
                for general in bucket.into_iter().flatten().filter(|it| it.term != *term) {
                    self.tick(self.terms.size(general.term) as usize)?;
                    literals
                        .extend(self.terms.matching(general.term, *term).map(|_| general.literal));
                }
            }
            *literal = self.formula.any(&literals);
        }
        Ok(answers)
    }

    /// What was found for the calls to the program's predicates, failed ground ones included. An
    /// answer of a sensitive table comes after any that its atom has elsewhere.
    pub(super) fn reached(&mut self) -> Vec<Instance> {
        let (mut plain, mut sensitive) = (Vec::new(), Vec::new());
        for id in self.tables.ids() {
            let table = &self.tables[id];
            let kind = self.index.predicate(table.predicate).kind;
            if kind == PredicateKind::Helper || table.mode.lists_proofs() || table.faults.is_fatal()
            {
                continue;
            }
            let reached =
                if table.sensitivity == Sensitivity::None { &mut plain } else { &mut sensitive };
            if table.answer_count == 0 && table.call.is_ground() {
                reached.push(Instance { term: table.call, literal: Literal::FALSE });
            } else if table.has_general_answer {
                reached.extend(self.merged_answers(id).unwrap_or_default());
            } else {
                reached.extend(self.tables.instances(id));
            }
        }
        plain.append(&mut sensitive);
        plain
    }

    /// When a complete table's call holds just as it is, with no variable bound.
    pub(super) fn literal_of_call(&self, id: TableId) -> Literal {
        let answer = self.tables.find_answer(id, self.tables[id].call);
        answer.map_or(Literal::FALSE, |it| self.tables[it].literal)
    }

    /// Goes on where the negated heads in `inhibitors` spare a general `goal`, and again for each
    /// exception that they make.
    pub(super) fn make_exceptions(&mut self, inhibitors: TableId, goal: Value) -> Flow {
        if !self.tables[inhibitors].is_complete() {
            return Err(EvaluationError::Unbound.into());
        }
        let call = self.tables[inhibitors].call;
        let mut spared = vec![Instance { term: call, literal: !self.literal_of_call(inhibitors) }];
        if self.mode() == TableMode::Set {
            let exceptions =
                self.merged_answers(inhibitors)?.into_iter().filter(|it| it.term != call);
            spared.extend(exceptions.map(|it| Instance { literal: !it.literal, ..it }));
        }
        self.offer(goal, &spared)
    }

    /// Notes that a general answer of `table` has proved `goal`, if it may have exceptions.
    pub(super) fn note_general_answer(&mut self, table: TableId, goal: Value) -> Flow {
        let table = &self.tables[table];
        let is_undecided = !table.is_complete()
            && self.index.has_negated_heads
            && self.index.predicate(table.predicate).is_verbatim;
        if table.sensitivity == Sensitivity::Exceptions || is_undecided {
            let (predicate, proved) = (table.predicate, self.export(goal)?);
            let goal = goal.moved(self.frame.call_base.wrapping_neg());
            self.add_proviso(Proviso { predicate, goal, proved });
        }
        Ok(true)
    }

    /// Asks again for a goal that is bound further than when it was proved, if there is one.
    #[cold]
    pub(super) fn meet_proviso(&mut self) -> Option<Flow> {
        let body = &self.literals[self.frame.first_literal as usize..];
        let mut latest = SmallVec::<[Proviso; 2]>::new();
        for &(_, position) in body.iter().rev().filter(|it| it.0 == Literal::TRUE) {
            let proviso = self.provisos[position as usize];
            if latest.iter().all(|it| it.goal != proviso.goal) {
                latest.push(proviso);
            }
        }
        latest.into_iter().find_map(|proviso| {
            let goal = proviso.goal.moved(self.frame.call_base);
            match self.export(goal) {
                Ok(proved) if proved == proviso.proved => None,
                Ok(proved) => {
                    self.add_proviso(Proviso { proved, ..proviso });
                    Some(self.call_table(proviso.predicate, proved, goal, TableMode::Set))
                }
                Err(halt) => Some(Err(halt)),
            }
        })
    }

    fn add_proviso(&mut self, proviso: Proviso) {
        self.literals.push((Literal::TRUE, self.provisos.len() as u32));
        self.provisos.push(proviso);
    }
}
