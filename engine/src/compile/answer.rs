//! The whole way from logic to numbers, for callers that keep no compiled form.

use super::{CompiledForm, Counts, Question, compile, split};
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// The answer to one question, or `None` if the evidence that it is given is impossible.
pub fn answer(
    logic: &Logic,
    weights: &OutcomeWeights,
    question: Question,
    evidence: &[Literal],
    budget: &Budget,
) -> Result<Option<Probability>, Stop> {
    let found = answers(logic, weights, &[question], &evidence[..question.given], budget)?;
    Ok(found.map(|it| it[0]))
}

/// The answer to each question, or `None` if the evidence is impossible.
pub(crate) fn answers(
    logic: &Logic,
    weights: &OutcomeWeights,
    questions: &[Question],
    evidence: &[Literal],
    budget: &Budget,
) -> Result<Option<Vec<Probability>>, Stop> {
    let mut answers = vec![None; questions.len()];
    for group in split(logic, questions, evidence) {
        let compiled = compile(&group.problem, budget)?;
        let weights = weights.select(&group.outcomes, &group.choices(logic));
        let Counts { evidence, marginals } = compiled.counts(&weights, &budget.checkpoint());
        if evidence.is_zero() {
            return Ok(None);
        }
        group.questions.iter().zip(marginals).for_each(|(at, marginal)| answers[*at] = marginal);
    }
    Ok(answers.into_iter().collect())
}
