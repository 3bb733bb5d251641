//! A set of questions, cut into parts that are answered independently.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::compile::{self, Group, Problem, Question};
use problens_engine::estimate::Estimate;
use problens_engine::ground::Grounding;
use problens_engine::logic::{Literal, Logic, Outcome};

use super::evidence::{self, Conflict};
use super::schedule::{self, Estimating, Job};
use super::value::Value;
use super::work::Work;

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) parts: Vec<Part>,
    /// For each question, how many observations it is conditioned on.
    given: Vec<usize>,
}

/// A problem, with the numbers that its outcomes, questions and observations have in the plan.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) work: Arc<Work>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) questions: Vec<usize>,
    pub(super) evidence: Vec<usize>,
}

impl Plan {
    /// `work_on` gives the work already done on a problem, or else fresh work.
    pub(super) fn new(
        logic: &Logic,
        questions: &[Question],
        evidence: &[Literal],
        mut work_on: impl FnMut(Arc<Problem>) -> Arc<Work>,
    ) -> Self {
        let part = |Group { problem, outcomes, questions, evidence }| Part {
            work: work_on(Arc::new(problem)),
            outcomes,
            questions,
            evidence,
        };
        Self {
            parts: compile::split(logic, questions, evidence).into_iter().map(part).collect(),
            given: questions.iter().map(|question| question.given).collect(),
        }
    }

    /// A plan with a question for each instance of each query, in order.
    pub(super) fn of_queries(
        grounding: &Grounding,
        work_on: impl FnMut(Arc<Problem>) -> Arc<Work>,
    ) -> Self {
        let questions = grounding.queries.iter().flat_map(|query| {
            query.instances.iter().map(|it| Question { literal: it.literal, given: query.given })
        });
        let evidence: Vec<_> = grounding.observations.iter().map(|it| it.literal).collect();
        Self::new(&grounding.logic, &questions.collect::<Vec<_>>(), &evidence, work_on)
    }

    /// Does whatever work is still to be done and fits the budget.
    pub(super) fn solve(
        &self,
        probabilities: &[f64],
        estimating: Estimating,
        budget: &Budget,
        report: &mut dyn FnMut(),
    ) {
        let missing = self.parts.iter().filter(|part| part.work.compiled().is_none());
        let jobs: Vec<_> = missing
            .map(|part| Job { work: &part.work, probabilities: part.select(probabilities) })
            .collect();
        schedule::run(&jobs, estimating, budget, report);
    }

    /// The earliest contradiction, if one is proved.
    pub(super) fn conflict(&self, budget: &Budget) -> Option<Conflict> {
        let conflict_in = |part: &Part| {
            let local = evidence::conflict(&part.work, budget)?;
            let observations = local.observations.iter().map(|it| part.evidence[*it]).collect();
            Some(Conflict { observations, fatal: part.evidence[local.fatal] })
        };
        self.parts.iter().filter_map(conflict_in).min_by_key(|conflict| conflict.fatal)
    }

    /// The answer to each question, given the plan's `conflict`.
    pub(super) fn values(
        &self,
        probabilities: &[f64],
        conflict: Option<&Conflict>,
        is_final: bool,
    ) -> Vec<Value> {
        let unknown = if is_final { Value::Estimate(Estimate::UNKNOWN) } else { Value::Pending };
        let mut values = vec![unknown; self.given.len()];
        for part in self.parts.iter().filter(|part| !part.questions.is_empty()) {
            let Some(numbers) = part.work.numbers(&part.select(probabilities)) else { continue };
            for (&question, &value) in part.questions.iter().zip(&numbers.values) {
                values[question] = value;
            }
        }
        if let Some(&Conflict { fatal, .. }) = conflict {
            let conditioned =
                values.iter_mut().zip(&self.given).filter(|(_, given)| **given > fatal);
            conditioned.for_each(|(value, _)| *value = Value::Contradicted);
        }
        values
    }
}

impl Part {
    /// The probabilities of this part's outcomes, out of all of them.
    pub(super) fn select(&self, probabilities: &[f64]) -> Vec<f64> {
        self.outcomes.iter().map(|outcome| probabilities[outcome.index()]).collect()
    }
}
