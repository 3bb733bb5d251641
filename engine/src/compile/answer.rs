//! The whole way from logic to one number.

use super::{Question, compile, split};
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic};
use crate::real::Probability;

/// The answer to one question, or `None` if the evidence that it is given is impossible.
pub fn answer(
    logic: &Logic,
    probabilities: &[f64],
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
            let local: Vec<f64> =
                group.outcomes.iter().map(|it| probabilities[it.index()]).collect();
            answer = compiled.answers(&local)[0];
        }
    }
    Ok(answer)
}
