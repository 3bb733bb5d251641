//! The diagnostics that inference adds to the static ones.

mod misspellings;
mod never_derived;
mod observations;

use problens_engine::budget::{Budget, Stop};
use problens_engine::estimate::Marginal;
use problens_engine::ground::{GroundQuery, Grounding, TermId};
use problens_engine::program::Site;
use problens_engine::solver::{Conflict, Solver, Unfinished};
use rustc_hash::FxHashMap;

use super::faults;
use super::grounding::{Grounded, Grounder, notation};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::phrase::quoted;
use crate::settings::Limits;
use crate::source::{self, Db, FileId, Span};

/// Steps for a remark that is nice to have: about a tenth of a second. They are counted and not
/// timed, so that a program gets the same remarks on any machine.
const REMARK_STEPS: u64 = 1 << 22;

pub(super) struct Findings<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: FileId,
    pub(super) grounder: Grounder<'a>,
    pub(super) grounded: &'a Grounded,
    pub(super) grounding: &'a Grounding,
    pub(super) solver: &'a Solver,
    pub(super) marginals: &'a [Marginal],
    pub(super) limits: Limits,
    pub(super) is_final: bool,
    pub(super) wants_hints: bool,
    pub(super) budget: &'a Budget<'a>,
}

/// Each query with its share of `marginals`, which has one for each instance of each query.
pub(super) fn by_query<'a>(
    grounding: &'a Grounding,
    mut marginals: &'a [Marginal],
) -> impl Iterator<Item = (&'a GroundQuery, &'a [Marginal])> {
    grounding
        .queries
        .iter()
        .map_while(move |query| Some((query, marginals.split_off(..query.instances.len())?)))
}

impl Findings<'_> {
    pub(super) fn diagnostics(
        &self,
        checked: Vec<Diagnostic>,
        conflict: Option<&Conflict>,
    ) -> Vec<Diagnostic> {
        let mut found = self.faults();
        if let Some(learning) = self.grounded.learning.as_ref() {
            let all = faults::learning_diagnostics(self.db, self.root, learning).into_iter();
            found.extend(all.filter(|it| self.is_final || it.code != Code::LimitExceeded));
        }
        found.extend(super::warnings::diagnostics(self.db, self.root, self.grounding));
        match conflict {
            Some(conflict) => found.extend(self.contradiction(conflict)),
            None if self.is_final && self.wants_hints => {
                found.extend(self.redundant_observations())
            }
            None => {}
        }
        if self.is_final {
            found.extend(self.solver.unfinished().filter_map(|part| self.out_of_reach(&part)));
            found.extend(self.never_derived());
            found.extend(self.misspellings());
        }
        self.merged(checked, found)
    }

    /// A mistake that running confirms is reported once, at the level that running gives it.
    fn merged(&self, mut all: Vec<Diagnostic>, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        // A goal from outside the file is asked under all the observations.
        if self.grounding.queries.iter().any(|query| query.goal.is_none()) {
            all.retain(|it| it.code != Code::UnusedObservation);
        }
        let mut places: FxHashMap<_, _> =
            all.iter().enumerate().map(|(index, it)| ((it.code, it.span), index)).collect();
        for diagnostic in found {
            let index = *places.entry((diagnostic.code, diagnostic.span)).or_insert(all.len());
            match all.get_mut(index) {
                Some(known)
                    if diagnostic.severity == Severity::Error
                        && known.severity != Severity::Error =>
                {
                    known.severity = Severity::Error;
                    known.related.extend(diagnostic.related);
                }
                Some(_) => {}
                None => all.push(diagnostic),
            }
        }
        let files = source::files(self.db, self.root);
        all.sort_by_key(|it| {
            (files.iter().position(|file| *file == it.span.file), it.span.range.start())
        });
        all
    }

    fn faults(&self) -> Vec<Diagnostic> {
        let Self { db, root, grounding, .. } = *self;
        let report = |(index, fault)| {
            let asked = || {
                let is_cause = |it: &&GroundQuery| it.goal.is_none() && it.faults.contains(&index);
                let query = grounding.queries.iter().find(is_cause);
                query.map_or(Span::start_of(root), |it| faults::query_span(db, root, grounding, it))
            };
            faults::diagnostic(db, root, grounding, fault, &asked)
        };
        let all = grounding.faults.iter().enumerate();
        all.filter(|(_, fault)| self.is_final || !fault.is_limit()).filter_map(report).collect()
    }

    fn out_of_reach(&self, part: &Unfinished) -> Option<Diagnostic> {
        let limit = match part.stop {
            Stop::Steps | Stop::Time => {
                format!("{} s; raise the timeout", self.limits.time.as_secs_f64())
            }
            Stop::Memory => format!("{} MB; raise the memory limit", self.limits.bytes / 1_000_000),
        };
        let Some(&costly) =
            part.questions.iter().find(|it| matches!(self.marginals[**it], Marginal::Estimate(_)))
        else {
            let observation = &self.grounding.observations[part.unchecked?];
            let message = format!(
                "the answers assume that this observation is possible, which could not be checked in {limit} to check it"
            );
            return Some(Diagnostic::new(
                Code::LimitExceeded,
                self.statement(observation.goal),
                message,
            ));
        };
        let mut instances = self
            .grounding
            .queries
            .iter()
            .flat_map(|query| query.instances.iter().map(move |it| (query, it)));
        let (query, instance) = instances.nth(costly)?;
        let atom = self.quote(instance.term);
        let choices = part.choice_count;
        let message = format!(
            "{atom} depends on {choices} random choices, and only bounds on it were found in {limit} to tighten them"
        );
        let span = faults::query_span(self.db, self.root, self.grounding, query);
        Some(Diagnostic::new(Code::LimitExceeded, span, message))
    }

    fn quote(&self, term: TermId) -> String {
        quoted(self.grounding.display(term, notation(self.db, self.root)))
    }

    fn statement(&self, site: Site) -> Span {
        source::statement_span(self.db, self.root, site)
    }
}
