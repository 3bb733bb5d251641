//! The diagnostics that inference adds to the static ones.

use std::time::Duration;

use problens_engine::budget::{Budget, Stop};
use problens_engine::ground::{GroundObservation, GroundQuery, Grounding};
use problens_engine::logic::Literal;
use problens_engine::program::Site;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grounding::notation;
use super::plan::{Part, Plan};
use super::value::Value;
use super::{evidence, faults};
use crate::checks;
use crate::diagnostic::{Code, Diagnostic, Fix, Severity};
use crate::settings::Limits;
use crate::source::{self, Db, File, Span};

/// The longest that a hint about the evidence may hold up the answers.
const REDUNDANCY_TIME: Duration = Duration::from_millis(30);

pub(super) struct Findings<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: File,
    pub(super) grounding: &'a Grounding,
    pub(super) plan: &'a Plan,
    pub(super) values: &'a [Value],
    pub(super) limits: Limits,
    pub(super) is_final: bool,
    pub(super) budget: &'a Budget<'a>,
}

/// Each query with its share of `values`, which has one for each instance of each query.
pub(super) fn by_query<'a>(
    grounding: &'a Grounding,
    mut values: &'a [Value],
) -> impl Iterator<Item = (&'a GroundQuery, &'a [Value])> {
    grounding
        .queries
        .iter()
        .map_while(move |query| Some((query, values.split_off(..query.instances.len())?)))
}

impl Findings<'_> {
    pub(super) fn diagnostics(&self, conflict: Option<&[usize]>) -> Vec<Diagnostic> {
        let mut found = self.faults();
        match conflict {
            Some(conflict) => found.extend(self.contradiction(conflict)),
            None if self.is_final => found.extend(self.redundant_observations()),
            None => {}
        }
        if self.is_final {
            found.extend(self.plan.parts.iter().filter_map(|part| self.out_of_reach(part)));
            found.extend(self.never_derived());
        }
        self.with_static(found)
    }

    /// A mistake that running confirms is reported once, at the level that running gives it.
    fn with_static(&self, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut all = checks::diagnostics(self.db, self.root);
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
        let faults =
            self.grounding.faults.iter().filter(|fault| self.is_final || !fault.is_limit());
        faults
            .filter_map(|fault| faults::diagnostic(self.db, self.root, self.grounding, fault))
            .collect()
    }

    fn contradiction(&self, conflict: &[usize]) -> Option<Diagnostic> {
        let clashing: Vec<_> =
            conflict.iter().map(|index| &self.grounding.observations[*index]).collect();
        // A statement that is left out might have made them possible.
        if clashing.iter().any(|observation| !observation.faults.is_empty()) {
            return None;
        }
        let (last, earlier) = clashing.split_last()?;
        let claim = match earlier {
            [] => format!("{} in no world", self.observed(last)),
            [_] => {
                format!("observing that {} contradicts an earlier observation", self.observed(last))
            }
            _ => format!(
                "observing that {} contradicts {} earlier observations",
                self.observed(last),
                earlier.len()
            ),
        };
        let mut diagnostic =
            Diagnostic::new(Code::ContradictoryEvidence, self.statement(last.goal), claim);
        for observation in earlier {
            diagnostic = diagnostic.with_related(
                self.statement(observation.goal),
                format!("{} here", self.observed(observation)),
            );
        }
        let mut statements = FxHashSet::default();
        let removable = clashing.iter().rev().filter(|it| statements.insert(it.goal));
        Some(diagnostic.with_fixes(removable.take(8).map(|it| self.removal(it))))
    }

    fn redundant_observations(&self) -> Vec<Diagnostic> {
        let observations = &self.grounding.observations;
        if observations.iter().any(|it| !it.faults.is_empty()) {
            return Vec::new();
        }
        let in_order = source::program(self.db, self.root).observes_in_order;
        let budget = self.budget.at_most(REDUNDANCY_TIME);
        let is_whole_statement = |index: usize| {
            let beside = [index.wrapping_sub(1), index + 1].map(|it| observations.get(it));
            beside.iter().flatten().all(|it| it.goal != observations[index].goal)
        };
        let hint = |observation: &GroundObservation| {
            let reason = if observation.literal == Literal::TRUE {
                "in every world"
            } else {
                "whenever the other observations hold"
            };
            let message =
                format!("this observation adds nothing: {} {reason}", self.observed(observation));
            Diagnostic::new(Code::RedundantEvidence, self.statement(observation.goal), message)
                .with_fixes([self.removal(observation)])
        };
        let parts = self
            .plan
            .parts
            .iter()
            .filter(|it| !it.evidence.is_empty() && it.work.compiled().is_some());
        let redundant = parts.flat_map(|part| {
            evidence::redundant(&part.work, in_order, &budget)
                .iter()
                .map(|local| part.evidence[*local])
        });
        redundant
            .filter(|index| is_whole_statement(*index))
            .map(|index| hint(&observations[index]))
            .collect()
    }

    fn out_of_reach(&self, part: &Part) -> Option<Diagnostic> {
        let stop = part.work.failure().filter(|_| part.work.compiled().is_none())?.stop;
        let limit = match stop {
            Stop::Time => format!("{} s; raise the timeout", self.limits.time.as_secs_f64()),
            Stop::Memory => format!("{} MB; raise the memory limit", self.limits.bytes / 1_000_000),
        };
        let Some(&costly) =
            part.questions.iter().find(|it| matches!(self.values[**it], Value::Estimate(_)))
        else {
            let observation = &self.grounding.observations
                [*part.evidence.last().filter(|_| part.questions.is_empty())?];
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
        let atom = self.grounding.display(instance.term, notation(self.db, self.root));
        let choices = part.work.problem.logic.choice_count();
        let message = format!(
            "`{atom}` depends on {choices} random choices, and only bounds on it were found in {limit} to tighten them"
        );
        let span = query.goal.map_or(Span { file: self.root, range: Default::default() }, |goal| {
            source::span(self.db, self.root, goal)
        });
        Some(Diagnostic::new(Code::LimitExceeded, span, message))
    }

    fn never_derived(&self) -> Vec<Diagnostic> {
        let mut is_satisfied = FxHashMap::default();
        for (query, values) in by_query(self.grounding, self.values) {
            let Some(goal) = query.goal else { continue };
            // An answer that only the evidence makes 0 is no mistake.
            let never = query.instances.iter().zip(values).all(|(instance, value)| {
                instance.literal == Literal::FALSE || query.given == 0 && value.is_impossible()
            });
            is_satisfied.entry(goal).or_insert((false, query)).0 |=
                !never || !query.faults.is_empty();
        }
        let never = is_satisfied.into_iter().filter(|(_, (is_satisfied, _))| !is_satisfied);
        never.map(|(goal, (_, query))| self.never(goal, query)).collect()
    }

    fn never(&self, goal: Site, query: &GroundQuery) -> Diagnostic {
        let atom = self.grounding.display(query.term, notation(self.db, self.root));
        Diagnostic::new(
            Code::NeverDerived,
            source::span(self.db, self.root, goal),
            format!("`{atom}` holds in no world"),
        )
    }

    fn observed(&self, observation: &GroundObservation) -> String {
        let atom = self.grounding.display(observation.term, notation(self.db, self.root));
        format!("`{atom}` is {}", observation.holds)
    }

    fn removal(&self, observation: &GroundObservation) -> Fix {
        let title = format!("Remove the observation that {}", self.observed(observation));
        Fix::replace(title, self.statement(observation.goal), "")
    }

    fn statement(&self, site: Site) -> Span {
        source::statement_span(self.db, self.root, site)
    }
}
