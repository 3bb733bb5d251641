//! The cases of a batch, answered one after another.

use std::sync::Arc;
use std::time::Duration;

use super::snapshot::{Analysis, Error, Result};
use crate::clock;
use crate::diagnostic::{Code, Diagnostic};
use crate::inference::{self, Grounder, Listed};
use crate::phrase::quoted;
use crate::scenario::{CaseAnswers, CompiledQuery, Derivatives, Scenario};
use crate::settings::Limits;
use crate::source::{Cases, FileId};

/// How many of a clash's observations a message lists.
const LISTED: usize = 6;

/// Some goals to answer in many cases.
#[derive(Clone, Copy)]
pub struct BatchRequest<'a> {
    /// With none, the program's own queries.
    pub goals: &'a [String],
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
    query: Arc<CompiledQuery>,
    columns: Vec<Listed>,
    positions: Vec<Vec<usize>>,
    request: BatchRequest<'a>,
    next: usize,
    time_left: Duration,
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
        Self { analysis, root, query, columns, positions, request, next: 0, time_left }
    }

    /// The snapshot that its diagnostics are of.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// The atoms that each case has a value for: every instance of a goal that can hold in any.
    pub fn atoms(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|it| &*it.answer.atom)
    }

    /// Says of an impossible case which of its observations clash.
    pub fn why_impossible(&self, case: usize) -> Result<String> {
        let cases = self.request.cases;
        let mut observed = cases.positions(case, &self.positions);
        let mut words: Vec<_> = cases.observations(case).collect();
        // Each that can be left out costs a count, which is cheap only with the switches.
        for at in (0..observed.len()).rev().filter(|_| self.query.size().is_some()) {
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
        Ok(match self.query.has_fixed_evidence() {
            _ if listed.is_empty() => format!("{shared} holds in no world"),
            true => format!("given {shared}, it cannot be that {listed}"),
            false => format!("it cannot be that {listed}"),
        })
    }

    /// The same as a diagnostic, if the cases are from a file.
    pub fn impossibility(&self, case: usize) -> Result<Option<Diagnostic>> {
        let cases = self.request.cases;
        let name = cases.names.get(case).map_or_else(|| (case + 1).to_string(), quoted);
        let message = format!("case {name} is impossible: {}", self.why_impossible(case)?);
        Ok(cases
            .spans
            .get(case)
            .map(|it| Diagnostic::new(Code::ContradictoryEvidence, *it, message)))
    }

    fn answer(&self, case: usize, observed: &[usize], wanted: Derivatives) -> Result<CaseAnswers> {
        let BatchRequest { atoms, weights, cases, .. } = self.request;
        let own = if weights.len() > atoms.len() {
            &weights[case * atoms.len()..][..atoms.len()]
        } else {
            weights
        };
        let weights = self.query.weights(atoms, own).map_err(Error::Invalid)?;
        let time = if case + 1 == cases.count() { self.time_left } else { self.time_left / 2 };
        let limits = Limits { time, ..self.analysis.settings.limits() };
        self.analysis.with_db(|db| {
            Grounder::new(db, self.root, limits).stage("cases", || {
                inference::budget(db, limits, |budget| {
                    self.query.row(&self.columns, (observed, weights), wanted, budget)
                })
            })
        })
    }
}

impl Iterator for Batch<'_> {
    type Item = Result<CaseAnswers>;

    fn next(&mut self) -> Option<Self::Item> {
        let (case, start) =
            (Some(self.next).filter(|it| *it < self.request.cases.count())?, clock::now());
        self.next += 1;
        let observed = self.request.cases.positions(case, &self.positions);
        let answers = self.answer(case, &observed, self.request.derivatives);
        if answers.as_ref().is_ok_and(|it| !it.is_exact()) {
            self.time_left = self.time_left.saturating_sub(clock::now() - start);
        }
        Some(answers)
    }
}
