//! `contradictory-evidence` and `redundant-evidence`.

use problens_engine::ground::GroundObservation;
use problens_engine::logic::Literal;
use problens_engine::solver::Conflict;
use rustc_hash::FxHashSet;

use super::{Findings, REMARK_STEPS};
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::inference::grounding::notation;
use crate::{reasons, source};

/// More would not fit an editor's menu.
const MAX_REMOVALS: usize = 50;

impl Findings<'_> {
    pub(super) fn contradiction(&self, conflict: &Conflict) -> Option<Diagnostic> {
        let Conflict { observations: conflict, is_minimal, .. } = conflict;
        let clashing: Vec<_> =
            conflict.iter().map(|index| &self.grounding.observations[*index]).collect();
        // A statement that is left out might have made them possible.
        if clashing.iter().any(|observation| !observation.faults.is_empty()) {
            return None;
        }
        let (last, earlier) = clashing.split_last()?;
        let claim = match earlier {
            _ if !is_minimal => format!(
                "{} observations cannot all hold; raise the limits to find which of them clash",
                clashing.len()
            ),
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
        let notation = notation(self.db, self.root);
        let reason = || reasons::contradiction_reason(self.grounding, conflict, notation);
        let reason = is_minimal.then(reason).flatten();
        let message = reason.map_or_else(|| claim.clone(), |reason| format!("{claim}: {reason}"));
        let mut diagnostic =
            Diagnostic::new(Code::ContradictoryEvidence, self.statement(last.goal), message);
        for observation in earlier {
            diagnostic = diagnostic.with_related(
                self.statement(observation.goal),
                format!("observed here: {}", self.observed(observation)),
            );
        }
        if !is_minimal {
            return Some(diagnostic);
        }
        let mut statements = FxHashSet::default();
        let removable = clashing.iter().rev().filter(|it| statements.insert(it.goal));
        Some(diagnostic.with_fixes(removable.take(MAX_REMOVALS).map(|it| self.removal(it))))
    }

    pub(super) fn redundant_observations(&self) -> Vec<Diagnostic> {
        let observations = &self.grounding.observations;
        if observations.iter().any(|it| !it.faults.is_empty()) {
            return Vec::new();
        }
        let in_order = source::program(self.db, self.root).observes_in_order;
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
        let redundant = self.solver.redundant_observations(in_order, REMARK_STEPS, self.budget);
        redundant
            .into_iter()
            .filter(|index| is_whole_statement(*index))
            .map(|index| hint(&observations[index]))
            .collect()
    }

    fn observed(&self, observation: &GroundObservation) -> String {
        format!("{} is {}", self.quote(observation.term), observation.holds)
    }

    fn removal(&self, observation: &GroundObservation) -> Fix {
        let title = format!("Remove the observation that {}", self.observed(observation));
        Fix::replace(title, self.statement(observation.goal).with_line(self.db), "")
    }
}
