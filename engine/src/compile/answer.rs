//! The whole way from logic to one number.

use super::{CompiledForm, Question, compile, split};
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
    let mut answer = None;
    for group in split(logic, &[question], &evidence[..question.given]) {
        let compiled = compile(&group.problem, budget)?;
        if !compiled.is_consistent() {
            return Ok(None);
        }
        if !group.questions.is_empty() {
            let weights = weights.select(&group.outcomes, &group.choices(logic));
            answer = compiled.counts(&weights, &budget.checkpoint()).marginals[0];
        }
    }
    Ok(answer)
}
