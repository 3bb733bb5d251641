//! The cut and if-then-else, with Prolog's meaning in each world.
//!
//! In Prolog a cut discards choice points. Here it is reached only in the worlds where the goals
//! before it hold, so each choice point stays, under a *guard* that rules those worlds out.
//!
//! ```text
//! 0.5::free(desk1).  0.4::free(desk2).
//! seat(D) :- free(D), !.
//! seat(floor).
//! ```
//!
//! 1. `free(desk1)` reaches the cut, giving `seat(desk1) :- free(desk1)`. The other facts and the
//!    second clause get the guard `\+free(desk1)`.
//! 2. `free(desk2)` reaches it too, giving `seat(desk2) :- \+free(desk1), free(desk2)`, and the
//!    second clause's guard grows.
//! 3. That leaves `seat(floor) :- \+free(desk1), \+free(desk2)`.
//!
//! A cut that is reached in every world discards the choice points, so what Prolog would never run
//! is not run. All this needs the solutions of the goals before the cut in Prolog's order, which is
//! what a table in [`TableMode::Firsts`] has. A goal that is still being solved has no such order, and
//! that is a fault.

use smallvec::SmallVec;

use super::tables::{Sensitivity, TableMode};
use super::{Alternatives, Flow, Machine};
use crate::ground::fault::FaultKind;
use crate::ground::index::{Candidates, ClauseId, Opcode, SolutionOrder};
use crate::logic::Literal;

impl Machine<'_> {
    /// What the current instruction needs of the table that it calls.
    #[inline]
    pub(super) fn call_mode(&mut self) -> TableMode {
        let order = self.instruction().order;
        match order {
            SolutionOrder::Any => self.mode(),
            SolutionOrder::Written if self.mode() == TableMode::Proofs => TableMode::Proofs,
            SolutionOrder::First(visible)
                if self.bindings.is_ground(&self.terms, self.local(visible)) =>
            {
                TableMode::Set
            }
            SolutionOrder::Written | SolutionOrder::First(_) => TableMode::Firsts,
        }
    }

    /// Whether a cut, here or in a caller, waits for the current instruction's solutions.
    #[inline]
    pub(super) fn is_before_cut(&self) -> bool {
        self.instruction().order != SolutionOrder::Any || self.mode() == TableMode::Firsts
    }

    /// Commits to the running clause, and to the solutions of its goals so far.
    pub(super) fn cut(&mut self) -> Flow {
        self.tables[self.frame.table].add_sensitivity(Sensitivity::Inspections);
        let clauses = self.choice_points.iter().rposition(|it| {
            matches!(it.alternatives, Alternatives::Clauses(_) | Alternatives::Descent { .. })
        });
        let clauses = clauses.expect("a clause with a cut is never suspended before it");
        if let Alternatives::Clauses(mut later) = self.choice_points[clauses].alternatives
            && self.index.predicate(self.tables[self.frame.table].predicate).inhibitor.is_some()
            && later.any(|it| self.is_intervention(it))
        {
            self.raise(FaultKind::Unsupported("a cut in a predicate that `do` makes true"), None);
            return Ok(false);
        }
        self.prune(clauses)
    }

    /// An intervention has no place among the clauses, so it may not decide what comes first.
    pub(super) fn refuses_intervention(&mut self) -> bool {
        let is_refused = self.mode() == TableMode::Firsts
            && self.frame.clause.is_some_and(|it| self.is_intervention(it));
        if is_refused {
            let feature = "committing to the first solution of a predicate that `do` makes true";
            self.raise(FaultKind::Unsupported(feature), None);
        }
        is_refused
    }

    fn is_intervention(&self, clause: ClauseId) -> bool {
        self.index.clause(clause).site.is_some_and(|it| self.index.program.is_intervention(it))
    }

    /// Commits to the solution of a condition, whose `Branch` is `distance` instructions back.
    pub(super) fn commit(&mut self, distance: u32) -> Flow {
        let branch = self.choice_points.iter().rposition(|it| {
            it.position == self.position - distance
                && matches!(it.alternatives, Alternatives::Branch(_))
        });
        self.prune(branch.expect("a condition is never suspended"))
    }

    /// Rules out the choice points from `first` on, in the worlds that get this far.
    pub(super) fn prune(&mut self, first: usize) -> Flow {
        let start = self.choice_points[first].literals as usize;
        self.tick(self.choice_points.len() - first + self.literals.len() - start)?;
        if self.literals[start..].iter().any(|it| self.formula.truth(it.0) == Some(false)) {
            return Ok(false);
        }
        if self.literals[start..].iter().any(|it| it.0 == Literal::TRUE) {
            self.raise(
                FaultKind::Unsupported("a cut after a general answer with exceptions"),
                None,
            );
            return Ok(false);
        }
        // What must hold to get from the choice point to here.
        let mut path = SmallVec::<[Literal; 8]>::new();
        let mut end = self.literals.len();
        for number in (first..self.choice_points.len()).rev() {
            let point = &self.choice_points[number];
            let start = point.literals as usize;
            // Where an earlier guard of this cut fails, the choice point is ruled out already.
            let counts = |&&(literal, position): &&(Literal, u32)| {
                self.formula.truth(literal).is_none() && !self.has_same_reach(position)
            };
            path.extend(self.literals[start..end].iter().filter(counts).map(|it| it.0));
            end = start;
            if path.is_empty() {
                self.discard_choice_point();
            } else if !point.alternatives.are_spent() {
                let reached = self.formula.all(&path);
                path = SmallVec::from_slice(&[reached]);
                self.guard(number, !reached);
            }
        }
        Ok(true)
    }

    /// That of the clauses is only emptied, since a later cut looks for it.
    fn discard_choice_point(&mut self) {
        match self.choice_points.last_mut().map(|it| &mut it.alternatives) {
            Some(Alternatives::Clauses(candidates) | Alternatives::Descent { candidates, .. }) => {
                *candidates = Candidates::default()
            }
            _ => _ = self.choice_points.pop(),
        }
    }

    fn guard(&mut self, number: usize, literal: Literal) {
        let point = &self.choice_points[number];
        let guard = match point.guard {
            None => (literal, self.position),
            Some((earlier, by)) => {
                // A guard from cuts of different reach passes for the work of neither.
                let by = if self.has_same_reach(by) { by } else { point.position };
                (self.formula.all(&[earlier, literal]), by)
            }
        };
        self.choice_points[number].guard = Some(guard);
    }

    /// Whether the instruction at `position` cuts back as far as the current one.
    fn has_same_reach(&self, position: u32) -> bool {
        let is_cut = |position: u32| {
            let instruction = self.index.instructions.get(position as usize);
            instruction.is_some_and(|it| matches!(it.operation, Opcode::Cut))
        };
        position == self.position || is_cut(position) && is_cut(self.position)
    }
}

impl Alternatives<'_> {
    fn are_spent(&self) -> bool {
        match self {
            Self::Clauses(candidates)
            | Self::Descent { candidates, .. }
            | Self::Facts { candidates, .. } => candidates.is_empty(),
            Self::Answers { next, .. } => next.some().is_none(),
            _ => false,
        }
    }
}
