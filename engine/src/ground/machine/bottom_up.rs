//! Turns to bottom-up evaluation where tabling plain Datalog is mostly wasted work.
//!
//! Neither is always better: a query may need a sliver of a huge relation. So the steps that a
//! predicate takes without finding anything are also granted to evaluating it bottom-up, and the
//! total stays within a small factor of the better of the two. Once a relation is finished, an
//! exact one fills its tables, and any other rules out the calls that have no answer.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tables::{AnswerId, TableId, TableMode};
use super::{Alternatives, Frame, Halt, Machine};
use crate::budget::Stop;
use crate::ground::bindings::Value;
use crate::ground::datalog::BottomUp;
use crate::ground::fault::Limit;
use crate::ground::index::PredicateId;
use crate::ground::request::Detail;
use crate::ground::terms::TermId;

/// Steps are wasted beyond this many for each answer or ground rule.
const STEPS_PER_FINDING: usize = 12;
/// A step bottom-up is the quicker, so each wasted step earns this many.
const STEPS_PER_WASTED: usize = 3;
/// The waste that earns the first turn, which a small program never has. Each turn needs twice that
/// of the one before, since a join that is stopped starts again.
const FIRST_TURN: usize = 1 << 13;
/// The relations are given up if they need more than one in this many bytes of the memory.
const MEMORY_SHARE: usize = 3;

#[derive(Default)]
pub(super) struct BottomUpRace<'a> {
    evaluation: Option<BottomUp<'a>>,
    /// By component: the steps wasted since its last turn, and how many turns it has had.
    waste: FxHashMap<u32, (usize, u32)>,
    /// How many answers and rules there were at the last look.
    findings: usize,
    /// A predicate that has earned a turn of this many steps.
    pub(super) due: Option<(PredicateId, usize)>,
    is_given_up: bool,
}

impl BottomUpRace<'_> {
    pub(super) fn bytes(&self) -> usize {
        self.evaluation.as_ref().map_or(0, BottomUp::bytes)
    }

    #[inline]
    fn is_exact(&self, id: PredicateId) -> Option<bool> {
        self.evaluation.as_ref()?.is_exact(id)
    }
}

impl Machine<'_> {
    /// Puts the latest `steps` down to the running predicate.
    pub(super) fn note_waste(&mut self, steps: usize) {
        let findings = self.tables.answer_count() + self.formula.rule_count();
        let found = findings - std::mem::replace(&mut self.race.findings, findings);
        let table = &self.tables[self.frame.table];
        let predicate = self.index.predicate(table.predicate);
        if predicate.is_pure
            && table.mode == TableMode::Set
            && self.detail == Detail::Simplified
            && !self.race.is_given_up
            && self.race.is_exact(table.predicate).is_none()
        {
            let (waste, turns) = self.race.waste.entry(predicate.component).or_default();
            *waste = (*waste + steps).saturating_sub(STEPS_PER_FINDING * found);
            if *waste >> *turns >= FIRST_TURN {
                *turns += 1;
                self.race.due = Some((table.predicate, STEPS_PER_WASTED * std::mem::take(waste)));
            }
        }
    }

    /// Runs between derivations.
    #[cold]
    pub(super) fn take_bottom_up_turn(
        &mut self,
        id: PredicateId,
        steps: usize,
    ) -> Result<(), Limit> {
        let evaluation = self.race.evaluation.get_or_insert_with(|| BottomUp::new(self.index));
        let memory = self.budget.memory();
        let turn = self.budget.turn(steps as u64).beside(memory - memory / MEMORY_SHARE);
        if evaluation.evaluate(id, &turn) == Err(Stop::Memory) {
            (self.race.evaluation, self.race.is_given_up) = (None, true);
        }
        self.budget.check()?;
        for table in self.tables.open.clone() {
            self.fill(table)?;
        }
        for point in &mut self.choice_points {
            point.alternatives = match point.alternatives {
                _ if !self.tables[point.frame.table].is_filled => continue,
                Alternatives::Clauses(_) | Alternatives::Completion => Alternatives::Completion,
                _ => Alternatives::Answers {
                    goal: Value::ground(TermId::TRUE),
                    next: AnswerId::default(),
                },
            };
        }
        Ok(())
    }

    /// Whether a finished relation shows that no world has an answer to `goal`.
    #[inline]
    pub(super) fn is_ruled_out(&mut self, id: PredicateId, goal: Value) -> bool {
        let Some(evaluation) = self.race.evaluation.as_mut().filter(|it| it.is_exact(id).is_some())
        else {
            return false;
        };
        let arguments = self.terms.arguments(goal.term).iter();
        let arguments: SmallVec<[TermId; 8]> =
            arguments.map(|&it| self.bindings.resolve(goal.part(it)).term).collect();
        evaluation.matches(id, &arguments).next().is_none()
    }

    /// Gives an open table all its answers, if its predicate has an exact relation.
    #[inline]
    pub(super) fn fill(&mut self, id: TableId) -> Result<(), Limit> {
        let table = &self.tables[id];
        if self.race.is_exact(table.predicate) != Some(true)
            || table.mode != TableMode::Set
            || table.is_filled
        {
            return Ok(());
        }
        let (predicate, call, outer, mark) =
            (table.predicate, table.call, self.frame, self.bindings.mark());
        let arguments = self.terms.arguments(call).to_vec();
        let relation =
            self.race.evaluation.iter_mut().flat_map(|it| it.matches(predicate, &arguments));
        let tuples: Vec<SmallVec<[TermId; 4]>> = relation.map(SmallVec::from_slice).collect();
        self.tables[id].is_filled = true;
        for tuple in tuples {
            let call_base = self.bindings.allocate(self.terms.variable_count(call));
            self.frame = Frame { table: id, call_base, ..outer };
            match self.add_tuple(&arguments, &tuple) {
                Err(Halt::Limit(limit)) => return Err(limit),
                Ok(()) | Err(Halt::Error(_)) => self.bindings.undo(mark),
            }
        }
        self.frame = outer;
        Ok(())
    }

    /// A ground tuple makes no cyclic term, so there is no error but a limit.
    fn add_tuple(&mut self, arguments: &[TermId], tuple: &[TermId]) -> Result<(), Halt> {
        self.tick(1)?;
        for (&argument, &value) in arguments.iter().zip(tuple) {
            if !self.unify(self.frame_call().part(argument), Value::ground(value))? {
                return Ok(());
            }
        }
        let term = self.export(self.frame_pattern())?;
        let predicate = self.index.predicate(self.tables[self.frame.table].predicate);
        Ok(self.answer_literal(term, predicate, true).map(drop)?)
    }
}
