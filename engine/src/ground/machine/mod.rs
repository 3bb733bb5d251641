//! Finds the ground rules that a goal depends on, by running the program with tabling.
//!
//! Prolog loops on left recursion and repeats work. Here each distinct call gets a *table* of its
//! answers and is solved once. Each answer is an atom of the ground program, and each way to
//! derive it is recorded as a ground rule, whose body has the answers and random choices it used.
//!
//! ```text
//! 0.5::edge(a,b).  0.5::edge(b,a).
//! path(X,Y) :- edge(X,Y).
//! path(X,Z) :- path(X,Y), edge(Y,Z).
//! ```
//!
//! 1. The call `path(a,_)` opens a table. Its first clause gives the answer `path(a,b)`, with the
//!    rule `path(a,b) :- edge(a,b)`.
//! 2. The second clause calls `path(a,_)` again. That table is open, so the derivation is
//!    suspended as a *consumer* of it.
//! 3. With no clause left to try, the consumer is resumed with `path(a,b)`. That gives the new
//!    answer `path(a,a) :- path(a,b), edge(b,a)`.
//! 4. Resumed with `path(a,a)`, it gives `path(a,b) :- path(a,a), edge(a,b)`: a new rule, but no
//!    new answer. Every consumer has read every answer, so the table is *complete*.
//!
//! Tables that call each other are completed together by the oldest, their *leader*, and only then
//! does its caller go on. What is left to try is a stack of *choice points*, as in Prolog, so
//! nothing recurses.
//!
//! This is SLG resolution (Chen and Warren, *Tabled evaluation with delaying for general logic
//! programs*, JACM 1996) with local scheduling (Freire, Swift and Warren, *Beyond depth-first*,
//! JFLP 1998).

mod aggregates;
mod answers;
mod basis;
mod bottom_up;
mod calls;
mod choices;
mod collect;
mod completion;
mod cuts;
mod cycles;
mod draws;
mod exclusion;
mod execution;
mod fault_sets;
mod faults;
mod general;
mod goals;
mod horizon;
mod lists;
mod plan;
mod projection;
mod set_weights;
mod subquery;
mod subsumption;
mod tables;
mod warnings;
mod world;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

pub(super) use fault_sets::{FaultSet, Faults};
pub(super) use horizon::UNKNOWN;
use tables::{AnswerId, ConsumerId, TableId, TableSpace};

use super::bindings::{BadTerm, Bindings, TrailMark, Value};
use super::fault::{EvaluationError, Limit};
use super::formula::Formula;
use super::grounding::Instance;
use super::index::{Candidates, ClauseId, Direction, Index, PredicateId};
use super::request::{Detail, Host};
use super::terms::{PerTerm, Terms};
use super::warning::Warning;
use crate::budget::Budget;
use crate::logic::Literal;
use crate::program::{Site, Weights};

/// The most calls that may be nested, unless they are plain Datalog, which always ends.
pub const MAX_DEPTH: u32 = 1_000_000;
/// The most answers of one recursive call that builds terms or numbers.
pub const MAX_ANSWERS: u32 = 2_000_000;

const STEPS_PER_CHECK: usize = 2048;

pub(super) struct Machine<'a> {
    index: &'a Index,
    host: &'a dyn Host,
    /// The host's, once they have been needed.
    weights: OnceCell<Weights>,
    set_weights: set_weights::SetWeights,
    detail: Detail,
    /// The share of the query or observation that is being grounded.
    budget: Budget<'a>,
    /// Which way to run each closure when both ends are bound, if not as written.
    directions: &'a FxHashMap<PredicateId, Direction>,

    /// The one world to run in, if not in all.
    world: Option<world::SampledWorld>,
    /// Where recursion is cut off, if anywhere.
    horizon: Option<horizon::Horizon>,

    terms: Terms,
    formula: Formula,
    tables: TableSpace,
    faults: Faults,
    warnings: warnings::Warnings,
    choices: choices::MadeChoices,
    plans: plan::Plans,
    subsumption: subsumption::Subsumption,
    race: bottom_up::BottomUpRace<'a>,
    merges: projection::Merges,
    draws: draws::Draws,
    cases: exclusion::OutcomeCases,
    /// The one literal of each ground atom of the user's that has all its rules.
    settled: PerTerm<Option<Literal>>,
    /// The evidence of subqueries, by handle.
    given: Vec<Literal>,
    provisos: Vec<general::Proviso>,
    printed: String,
    /// How much had been printed when the current root began.
    printed_before: usize,

    bindings: Bindings,
    choice_points: Vec<ChoicePoint<'a>>,
    /// The bodies so far of the frames in use, each literal with the instruction that wrote it.
    literals: Vec<(Literal, u32)>,
    frame: Frame,
    /// The position of the current instruction.
    position: u32,

    unchecked_steps: usize,
    /// How often each clause was found running, to name the costly one.
    samples: FxHashMap<Site, u32>,
}

/// What is left of a machine when its work is done.
pub(super) struct Products {
    pub(super) terms: Terms,
    pub(super) formula: Formula,
    pub(super) faults: Faults,
    pub(super) warnings: Vec<Warning>,
    pub(super) reached: Vec<Instance>,
    pub(super) printed: String,
    pub(super) reads_weights: bool,
}

/// One use of a clause to answer a table's call.
#[derive(Clone, Copy, Default)]
struct Frame {
    table: TableId,
    /// `None` until a clause is chosen.
    clause: Option<ClauseId>,
    /// The first cell of the call's variables. No earlier cell is reachable from the frame.
    call_base: u32,
    /// The first cell of the clause's variables.
    base: u32,
    first_literal: u32,
    /// Whether it has taken an answer from a table that is still open, and so may be on a cycle.
    is_resumed: bool,
}

/// A state to come back to, with what is left to try there.
struct ChoicePoint<'a> {
    frame: Frame,
    position: u32,
    mark: TrailMark,
    literals: u32,
    /// Holds where no cut has ruled it out, with the position of that cut.
    guard: Option<(Literal, u32)>,
    alternatives: Alternatives<'a>,
}

#[derive(Clone, Copy)]
enum Alternatives<'a> {
    /// The clauses that may answer the frame's table.
    Clauses(Candidates<'a>),
    /// The clauses for a last goal that has no table, whose proofs answer the frame's table.
    Descent {
        goal: Value,
        candidates: Candidates<'a>,
    },
    /// The table's clauses are done: feed its recursive calls, then complete it.
    Completion,
    /// The table that `goal` opened has done all it can for now.
    Return {
        table: TableId,
        goal: Value,
    },
    Facts {
        goal: Value,
        candidates: Candidates<'a>,
    },
    Answers {
        goal: Value,
        next: AnswerId,
    },
    /// Answers of a table that is still growing.
    NewAnswers {
        goal: Value,
        consumer: ConsumerId,
    },
    Integers {
        variable: Value,
        next: i64,
        last: i64,
    },
    Branch(u32),
}

/// Whether the current derivation goes on to its next instruction.
type Flow = Result<bool, Halt>;

/// Why an instruction could not be taken.
enum Halt {
    /// Ends all the work.
    Limit(Limit),
    /// Ends this derivation with a fault.
    Error(Box<EvaluationError>),
}

impl From<EvaluationError> for Halt {
    #[cold]
    fn from(error: EvaluationError) -> Self {
        match error {
            EvaluationError::HugeTerm => Self::Limit(Limit::TermSize),
            error => Self::Error(Box::new(error)),
        }
    }
}

impl From<BadTerm> for Halt {
    fn from(bad: BadTerm) -> Self {
        EvaluationError::from(bad).into()
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        index: &'a Index,
        mut terms: Terms,
        host: &'a dyn Host,
        detail: Detail,
        directions: &'a FxHashMap<PredicateId, Direction>,
        budget: Budget<'a>,
    ) -> Self {
        Self {
            index,
            host,
            weights: OnceCell::new(),
            set_weights: set_weights::import(host, &mut terms),
            detail,
            budget,
            directions,
            world: None,
            horizon: None,
            tables: TableSpace::new(index),
            terms,
            formula: Formula::default(),
            faults: Faults::default(),
            warnings: warnings::Warnings::default(),
            choices: choices::MadeChoices::default(),
            plans: plan::Plans::default(),
            subsumption: subsumption::Subsumption::default(),
            race: bottom_up::BottomUpRace::default(),
            merges: projection::Merges::default(),
            draws: draws::Draws::default(),
            cases: exclusion::OutcomeCases::default(),
            settled: PerTerm::default(),
            given: Vec::new(),
            provisos: Vec::new(),
            printed: String::new(),
            printed_before: 0,
            bindings: Bindings::default(),
            choice_points: Vec::new(),
            literals: Vec::new(),
            frame: Frame::default(),
            position: 0,
            unchecked_steps: 0,
            samples: FxHashMap::default(),
        }
    }

    pub(super) fn finish(mut self) -> Products {
        let reached = self.reached();
        let Self { terms, formula, faults, warnings, printed, weights, .. } = self;
        let reads_weights = weights.get().is_some();
        Products { terms, formula, faults, warnings: warnings.all, reached, printed, reads_weights }
    }

    fn weights(&self) -> &Weights {
        self.weights.get_or_init(|| self.host.weights())
    }

    /// The clause that ran most since the current root began.
    pub(super) fn costly_clause(&self) -> Option<Site> {
        let sampled = self.samples.iter().max_by_key(|&(site, count)| (count, site));
        sampled.map(|(site, _)| *site).or_else(|| self.running_clause())
    }

    /// Tries everything that is left to try.
    fn run(&mut self) -> Result<(), Limit> {
        while let Some(point) = self.choice_points.last() {
            self.bindings.undo(point.mark);
            self.literals.truncate(point.literals as usize);
            if let Some(guard) = point.guard {
                self.literals.push(guard);
            }
            (self.frame, self.position) = (point.frame, point.position);
            match self.derive() {
                Ok(()) => {}
                Err(Halt::Limit(limit)) => return Err(limit),
                Err(Halt::Error(error)) => self.raise_error(*error),
            }
            if let Some((predicate, steps)) = self.race.due {
                self.race.due = None;
                self.take_bottom_up_turn(predicate, steps)?;
            }
        }
        Ok(())
    }

    /// Takes the next alternative of the latest choice point, and follows it as far as it goes.
    #[inline]
    fn derive(&mut self) -> Result<(), Halt> {
        self.tick(1)?;
        let mut goes_on = self.retry()?;
        while goes_on {
            self.position = self.position.wrapping_add(1);
            goes_on = self.execute()?;
        }
        Ok(())
    }

    #[inline]
    fn push_choice_point(&mut self, alternatives: Alternatives<'a>) {
        let (mark, literals) = (self.bindings.mark(), self.literals.len() as u32);
        self.choice_points.push(ChoicePoint {
            frame: self.frame,
            position: self.position,
            mark,
            literals,
            guard: None,
            alternatives,
        });
    }

    /// Makes `position` the next instruction.
    #[inline]
    fn go_to(&mut self, position: u32) -> Flow {
        self.position = position.wrapping_sub(1);
        Ok(true)
    }

    /// Adds a literal to the body of the rule being derived.
    #[inline]
    fn require(&mut self, literal: Literal) -> Flow {
        // An impossible proof is none. Going on could meet a cycle, and change the count of others.
        if literal == Literal::FALSE && (self.mode().lists_proofs() || self.world.is_some()) {
            return Ok(false);
        }
        if literal != Literal::TRUE {
            self.literals.push((literal, self.position));
        }
        Ok(true)
    }

    #[inline]
    fn tick(&mut self, steps: usize) -> Result<(), Limit> {
        self.unchecked_steps += steps;
        if self.unchecked_steps + self.bindings.work < STEPS_PER_CHECK {
            Ok(())
        } else {
            self.check_limits()
        }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), Limit> {
        let steps =
            std::mem::take(&mut self.unchecked_steps) + std::mem::take(&mut self.bindings.work);
        if let Some(site) = self.running_clause() {
            *self.samples.entry(site).or_default() += 1;
        }
        self.note_waste(steps);
        self.budget.spend(steps)?;
        let bytes = self.terms.bytes()
            + self.formula.bytes()
            + self.tables.bytes()
            + self.choices.bytes()
            + self.bindings.bytes()
            + self.settled.bytes()
            + self.race.bytes()
            + self.merges.bytes()
            + self.cases.bytes()
            + self.printed.len()
            + size_of_val(&self.provisos[..])
            + size_of_val(&self.choice_points[..]);
        Ok(self.budget.hold(bytes)?)
    }

    /// The user's clause that is running, or the user's call into a library.
    fn running_clause(&self) -> Option<Site> {
        let clause = self.frame.clause.and_then(|it| self.index.clause(it).site);
        clause.or(self.tables[self.frame.table].site)
    }
}
