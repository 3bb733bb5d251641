//! Evaluates plain Datalog bottom-up, by semi-naive iteration.
//!
//! Tabling asks only for what a query needs, but where everything depends on everything it asks
//! millions of questions whose answer is no. Deriving each tuple once is then far cheaper.
//!
//! ```text
//! points(V, H) :- new(V, H).
//! points(V, H) :- copy(V, W), points(W, H).
//! ```
//!
//! The first rule runs once. After that, each *round* joins only the *recent* tuples of `points`,
//! those that the round before derived, with `copy`. It ends when there are none.
//! Predicates that call each other form a *stratum*, which is finished before its callers start.
//!
//! Each uncertain clause is taken to hold, and so is the negation of an uncertain goal. A relation
//! that rests on one is not *exact*: it has every tuple that holds in some world, and perhaps more.
//!
//! See Bancilhon, *Naive evaluation of recursively defined relations*, 1986.

mod join;
mod order;
mod relation;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use self::join::RuleJoin;
use self::order::JoinGoal;
use self::relation::{MOST_COLUMNS, Relations, STEPS_PER_TUPLE};
use super::index::{ClauseBody, ClauseId, Direction, Index, Instruction, Opcode, PredicateId};
use super::terms::TermId;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Components};
use crate::program::Weight;

/// Joins are planned again when their stratum has grown by this factor, and for a round
/// that is some four times larger or smaller.
const REPLANNING_GROWTH: usize = 2;

/// The relations that have been evaluated, and the strata that have been started.
pub(super) struct BottomUp<'a> {
    index: &'a Index,
    strata: Components,
    progress: Vec<StratumState>,
    relations: Relations,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StratumState {
    Unstarted,
    /// It has the facts, and what the first rules derive from lower strata alone.
    Started {
        clauses_done: usize,
    },
    Finished {
        is_exact: bool,
    },
}

impl<'a> BottomUp<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        let callees = |it: Atom| callees(index, PredicateId(it.0)).map(|it| Atom(it.0));
        let strata = Components::of(index.predicates.len(), callees);
        let progress = vec![StratumState::Unstarted; strata.iter().count()];
        Self { index, strata, progress, relations: Relations::new(index.predicates.len()) }
    }

    /// Whether the relation of a predicate is exact, if it is finished.
    #[inline]
    pub(super) fn is_exact(&self, id: PredicateId) -> Option<bool> {
        match self.progress[self.stratum_of(id)] {
            StratumState::Finished { is_exact } => Some(is_exact),
            _ => None,
        }
    }

    /// The tuples of a finished relation that have each ground one of `arguments`.
    pub(super) fn matches<'s>(
        &'s mut self,
        id: PredicateId,
        arguments: &'s [TermId],
    ) -> impl Iterator<Item = &'s [TermId]> {
        self.relations.matches(id, arguments)
    }

    pub(super) fn bytes(&self) -> usize {
        self.relations.bytes()
    }

    /// Evaluates a pure predicate, unless that is refused. After a stop it goes on where it was.
    pub(super) fn evaluate(&mut self, id: PredicateId, budget: &Budget<'_>) -> Result<(), Stop> {
        let (mut needed, mut pending) = (FxHashMap::<usize, Vec<_>>::default(), vec![id]);
        let mut is_seen = vec![false; self.index.predicates.len()];
        while let Some(id) = pending.pop() {
            if self.is_exact(id).is_none() && !std::mem::replace(&mut is_seen[id.index()], true) {
                needed.entry(self.stratum_of(id)).or_default().push(id);
                pending.extend(callees(self.index, id));
            }
        }
        let mut needed: Vec<_> = needed.into_iter().collect();
        needed.sort_unstable_by_key(|it| it.0);
        for (stratum, members) in needed {
            if members.iter().any(|&it| self.is_refused(it)) {
                break;
            }
            self.evaluate_stratum(stratum, &members, budget)?;
        }
        Ok(())
    }

    fn evaluate_stratum(
        &mut self,
        stratum: usize,
        members: &[PredicateId],
        budget: &Budget<'_>,
    ) -> Result<(), Stop> {
        let index = self.index;
        let mut members = members.to_vec();
        members.sort_unstable_by_key(|it| it.0);
        let all = members.iter().flat_map(|&id| clauses(index, id).iter().map(move |&it| (id, it)));
        let first = match self.progress[stratum] {
            StratumState::Started { clauses_done } => clauses_done,
            _ => 0,
        };
        for (clauses_done, (id, clause)) in all.clone().enumerate().skip(first) {
            self.progress[stratum] = StratumState::Started { clauses_done };
            if let ClauseBody::Fact { .. } = index.clause(clause).body {
                self.relations.insert(id, index.terms.arguments(index.clause(clause).head));
                budget.spend(STEPS_PER_TUPLE)?;
            } else if self.recursive_goals(clause, stratum).next().is_none() {
                self.plan(id, clause, None, budget)?.run(
                    &mut self.relations,
                    &index.terms,
                    budget,
                )?;
            }
        }
        self.progress[stratum] = StratumState::Started { clauses_done: usize::MAX };

        let mut readers = FxHashMap::<PredicateId, Vec<_>>::default();
        for (head, clause) in all.clone() {
            for (goal, callee) in self.recursive_goals(clause, stratum) {
                readers.entry(callee).or_default().push((head, clause, goal));
            }
        }
        let (mut joins, mut planned_size) = (FxHashMap::default(), 0);
        while members.iter().any(|&it| self.relations[it].has_unjoined_tuples()) {
            budget.spend(members.len())?;
            let size = members.iter().map(|&it| self.relations[it].len()).sum();
            if size >= REPLANNING_GROWTH * planned_size {
                joins.clear();
                planned_size = size;
            }
            for &id in &members {
                let Some(magnitude) = self.relations.start_round(id).checked_ilog2() else {
                    continue;
                };
                for &(head, clause, goal) in readers.get(&id).into_iter().flatten() {
                    let join = match joins.entry((clause, goal, magnitude / 2)) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(free) => {
                            free.insert(self.plan(head, clause, Some(goal), budget)?)
                        }
                    };
                    join.run(&mut self.relations, &index.terms, budget)?;
                }
                self.relations[id].finish_round();
            }
        }
        let is_exact = all.into_iter().all(|(_, clause)| is_certain(index, clause))
            && members
                .iter()
                .flat_map(|&it| callees(index, it))
                .all(|it| self.is_exact(it) != Some(false));
        self.progress[stratum] = StratumState::Finished { is_exact };
        Ok(())
    }

    /// A join for a clause of `id`, in which the goal at `recent`, if any, has only recent tuples.
    fn plan(
        &mut self,
        id: PredicateId,
        clause: ClauseId,
        recent: Option<usize>,
        budget: &Budget<'_>,
    ) -> Result<RuleJoin, Stop> {
        let index = self.index;
        let matters = |&position: &usize| match body(index, clause)[position].operation {
            Opcode::Choose => false,
            Opcode::Solve(solve) => {
                self.is_exact(index.solves[solve as usize].predicate) == Some(true)
            }
            _ => true,
        };
        let goal = |it: usize| JoinGoal {
            instruction: body(index, clause)[it],
            is_recent: Some(it) == recent,
        };
        let goals: Vec<_> = (0..body(index, clause).len()).filter(matters).map(goal).collect();
        budget.spend(1 + goals.len().pow(3))?;
        let goals = order::cheapest(index, &goals, &mut self.relations);
        Ok(RuleJoin::new(index, (id, index.clause(clause).head), &goals, &mut self.relations))
    }

    /// The position and the predicate of each goal of a clause that calls into `stratum`.
    fn recursive_goals(
        &self,
        clause: ClauseId,
        stratum: usize,
    ) -> impl Iterator<Item = (usize, PredicateId)> {
        body(self.index, clause).iter().enumerate().filter_map(move |(position, it)| {
            match it.operation {
                Opcode::Call(callee) if self.stratum_of(callee) == stratum => {
                    Some((position, callee))
                }
                _ => None,
            }
        })
    }

    /// Whether it needs a left-out statement reported, or has too many arguments.
    fn is_refused(&self, id: PredicateId) -> bool {
        let index = self.index;
        let is_wide =
            |&it: &ClauseId| index.terms.arguments(index.clause(it).head).len() > MOST_COLUMNS;
        let mut goals = clauses(index, id).iter().flat_map(|&it| body(index, it));
        index.predicate(id).is_broken
            || clauses(index, id).first().is_some_and(is_wide)
            || !index.broken.is_empty() && goals.any(|it| matches!(it.operation, Opcode::Undefined))
    }

    #[inline]
    fn stratum_of(&self, id: PredicateId) -> usize {
        self.strata.index_of(Atom(id.0))
    }
}

/// A closure is taken in its linear form.
fn clauses(index: &Index, id: PredicateId) -> &[ClauseId] {
    let closure = index.predicate(id).closure;
    &index.predicate(closure.map_or(id, |it| it.definition(Direction::Left))).clauses
}

fn body(index: &Index, clause: ClauseId) -> &[Instruction] {
    match index.clause(clause).body {
        ClauseBody::Fact { .. } => &[],
        ClauseBody::Rule { rule, .. } => index.code(rule),
    }
}

fn callees(index: &Index, id: PredicateId) -> impl Iterator<Item = PredicateId> {
    let rules = if index.predicate(id).is_relation() { &[] } else { clauses(index, id) };
    rules.iter().flat_map(|&it| body(index, it)).filter_map(|it| match it.operation {
        Opcode::Call(callee) => Some(callee),
        Opcode::Solve(solve) => Some(index.solves[solve as usize].predicate),
        _ => None,
    })
}

fn is_certain(index: &Index, clause: ClauseId) -> bool {
    match index.clause(clause).body {
        ClauseBody::Fact { weight, .. } => weight == Weight::Certain,
        ClauseBody::Rule { rule, .. } => index.rules[rule as usize].heads.is_empty(),
    }
}
