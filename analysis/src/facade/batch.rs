//! The cases of a batch, answered one after another.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use problens_engine::budget::Budget;

use super::snapshot::{Analysis, Error, Result};
use crate::clock;
use crate::diagnostic::{Code, Diagnostic};
use crate::inference::{self, Grounder, Listed};
use crate::phrase::quoted;
use crate::scenario::{CaseAnswers, CompiledQuery, Derivatives, Scenario};
use crate::settings::Limits;
use crate::source::{Cases, Db, FileId};

/// How many of a clash's observations a message lists.
const LISTED: usize = 6;
/// The nodes and entries that are counted with no look at the clock: some tens of milliseconds.
const WORK_AT_ONCE: usize = 1 << 19;
/// What any case costs in those, however small.
const LEAST_WORK: usize = 64;

/// Some goals to answer in many cases.
#[derive(Clone, Copy)]
pub struct BatchRequest<'a> {
    /// `None` for the program's own queries.
    pub goals: Option<&'a [String]>,
    /// What all the cases share.
    pub scenario: &'a Scenario,
    /// What each observes.
    pub cases: &'a Cases,
    /// The atoms whose weights vary, or are wanted in a gradient.
    pub atoms: &'a [String],
    /// Their weights: none for those written, one each for all cases, or that for each case in turn.
    pub weights: &'a [f64],
    /// The gradients that are wanted.
    pub derivatives: Derivatives,
}

/// The answers to each case in turn, so that any number of them fits in memory.
///
/// Counting has no time limit. Cases that are compiled one by one each have half of what is left of
/// the timeout, and only those that run out use it up.
pub struct Batch<'a> {
    analysis: Analysis,
    root: FileId,
    counter: CaseCounter<'a>,
    ready: VecDeque<CaseAnswers>,
    /// The first case that is not answered yet.
    next: usize,
    time_left: Duration,
}

/// What the threads of a batch share.
struct CaseCounter<'a> {
    query: Arc<CompiledQuery>,
    columns: Vec<Listed>,
    /// For each observation of each column of the cases, its position in the query.
    positions: Vec<Vec<usize>>,
    request: BatchRequest<'a>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(
        analysis: Analysis,
        root: FileId,
        query: Arc<CompiledQuery>,
        positions: Vec<Vec<usize>>,
        request: BatchRequest<'a>,
    ) -> Self {
        let (columns, time_left) = (query.columns(), analysis.settings.limits().time);
        let counter = CaseCounter { query, columns, positions, request };
        Self { analysis, root, counter, ready: VecDeque::new(), next: 0, time_left }
    }

    /// The snapshot that its diagnostics are of.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// The atoms that each case has a value for: every instance of a goal that can hold in any.
    pub fn atoms(&self) -> impl Iterator<Item = &str> {
        self.counter.columns.iter().map(|it| &*it.answer.atom)
    }

    /// Says of an impossible case which of its observations clash.
    pub fn why_impossible(&self, case: usize) -> Result<String> {
        let cases = self.counter.request.cases;
        let mut observed = self.counter.observed(case);
        let mut words: Vec<_> = cases.observations(case).collect();
        // Each that can be left out costs a count, which is cheap only with the switches.
        for at in (0..observed.len()).rev().filter(|_| self.counter.query.size().is_some()) {
            let fewer = [&observed[..at], &observed[at + 1..]].concat();
            if self.answer(case, &fewer, Derivatives::default())?.is_impossible() {
                observed = fewer;
                words.remove(at);
            }
        }
        let word = |(atom, holds): &(&str, bool)| format!("{} is {holds}", quoted(atom));
        let mut listed: Vec<_> = words.iter().take(LISTED).map(word).collect();
        listed.extend((words.len() > LISTED).then(|| format!("{} more", words.len() - LISTED)));
        let (shared, listed) = ("the evidence that all cases share", listed.join(" and "));
        Ok(match self.counter.query.has_fixed_evidence() {
            _ if listed.is_empty() => format!("{shared} holds in no world"),
            true => format!("given {shared}, it cannot be that {listed}"),
            false => format!("it cannot be that {listed}"),
        })
    }

    /// The same as a diagnostic, if the cases are from a file.
    pub fn impossibility(&self, case: usize) -> Result<Option<Diagnostic>> {
        let cases = self.counter.request.cases;
        let name = cases.names.get(case).map_or_else(|| (case + 1).to_string(), quoted);
        let message = format!("case {name} is impossible: {}", self.why_impossible(case)?);
        Ok(cases
            .spans
            .get(case)
            .map(|it| Diagnostic::new(Code::ContradictoryEvidence, *it, message)))
    }

    fn answer(&self, case: usize, observed: &[usize], wanted: Derivatives) -> Result<CaseAnswers> {
        let is_last = case + 1 == self.counter.request.cases.count();
        let time = if is_last { self.time_left } else { self.time_left / 2 };
        let limits = Limits { time, ..self.analysis.settings.limits() };
        self.staged(|db| {
            inference::budget(db, limits, |it| self.counter.answer(case, observed, wanted, it))
        })?
    }

    fn staged<T>(&self, work: impl FnOnce(&dyn Db) -> T) -> Result<T> {
        let limits = self.analysis.settings.limits();
        self.analysis.with_db(|db| Grounder::new(db, self.root, limits).stage("cases", || work(db)))
    }

    /// Answers the next cases: many on two cores if each is quick, and otherwise one.
    fn advance(&mut self) -> Result<()> {
        let (counter, first, start) = (&self.counter, self.next, clock::now());
        let BatchRequest { cases, derivatives, .. } = counter.request;
        let passes = 1 + if derivatives.of_answers { 2 * counter.columns.len() } else { 0 };
        let fitting =
            counter.query.size().map_or(0, |it| WORK_AT_ONCE / (passes * it.max(LEAST_WORK)));
        let count = fitting.min(cases.count() - first);
        self.next += count.max(1);
        if count <= 1 {
            let answers = self.answer(first, &counter.observed(first), derivatives)?;
            if !answers.is_exact() {
                self.time_left = self.time_left.saturating_sub(clock::now() - start);
            }
            self.ready.push_back(answers);
            return Ok(());
        }
        let answer = |cases: Range<usize>| {
            let budget = Budget::untimed();
            let answer = |case| counter.answer(case, &counter.observed(case), derivatives, &budget);
            cases.map(answer).collect::<Result<Vec<_>>>()
        };
        let halves = self.staged(|db| {
            db.unwind_if_revision_cancelled();
            thread::scope(|scope| {
                let second = scope.spawn(|| answer(first + count / 2..first + count));
                [
                    answer(first..first + count / 2),
                    second.join().unwrap_or_else(|it| resume_unwind(it)),
                ]
            })
        })?;
        halves.into_iter().try_for_each(|half| half.map(|it| self.ready.extend(it)))
    }
}

impl CaseCounter<'_> {
    fn observed(&self, case: usize) -> Vec<usize> {
        self.request.cases.positions(case, &self.positions)
    }

    fn answer(
        &self,
        case: usize,
        observed: &[usize],
        wanted: Derivatives,
        budget: &Budget,
    ) -> Result<CaseAnswers> {
        let BatchRequest { atoms, weights, .. } = self.request;
        let has_own = weights.len() > atoms.len();
        let values = if has_own { &weights[case * atoms.len()..][..atoms.len()] } else { weights };
        let weights = self.query.weights(atoms, values).map_err(|why| {
            let (number, count) = (case + 1, self.request.cases.count());
            Error::Invalid(if has_own {
                format!("in case {number} of {count}, {why}")
            } else {
                why
            })
        })?;
        Ok(self.query.row(&self.columns, (observed, weights), wanted, budget))
    }
}

impl Iterator for Batch<'_> {
    type Item = Result<CaseAnswers>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty()
            && self.next < self.counter.request.cases.count()
            && let Err(error) = self.advance()
        {
            return Some(Err(error));
        }
        self.ready.pop_front().map(Ok)
    }
}
