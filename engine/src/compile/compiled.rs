//! Reads the answers of a problem off its circuits.

use super::circuit::Circuit;
use super::part::Part;
use super::posteriors;
use super::problem::Problem;
use crate::logic::{Literal, Subject};
use crate::real::Probability;

/// A problem in a form that any probabilities can be counted over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// A circuit with no nodes, for what is asked of a choice alone.
    every_choice: Circuit,
    question_count: usize,
    /// The questions that are about a constant or one outcome, when there is no evidence.
    direct: Vec<(usize, Literal)>,
    /// If there is evidence, the first part has all of it.
    parts: Vec<Part>,
    is_consistent: bool,
}

impl Compiled {
    /// The `direct` questions and the `parts` of a simplified problem, put together.
    pub(super) fn new(simple: &Problem, direct: Vec<(usize, Literal)>, parts: Vec<Part>) -> Self {
        Self {
            every_choice: Circuit::over(&simple.logic, simple.logic.choices()),
            question_count: simple.questions.len(),
            is_consistent: simple.evidence.is_empty() || parts[0].has_world(),
            direct,
            parts,
        }
    }

    /// The answer to each question, from the probability of each outcome. There is none for a
    /// question whose evidence is impossible.
    pub fn answers(&self, probabilities: &[f64]) -> Vec<Option<Probability>> {
        let mut answers = vec![None; self.question_count];
        if !self.direct.is_empty() {
            let priors = posteriors::priors(&self.every_choice, probabilities);
            for (question, literal) in &self.direct {
                let subject = match literal.subject() {
                    Subject::Outcome(outcome) => priors[outcome.index()],
                    _ => Probability::CERTAIN,
                };
                answers[*question] = Some(if literal.is_negated() { !subject } else { subject });
            }
        }
        for part in &self.parts {
            for (question, odds) in part.questions.iter().zip(part.odds(probabilities)) {
                answers[*question] = Probability::from_odds(odds.holds, odds.fails);
            }
        }
        answers
    }

    /// Whether some world agrees with all the evidence.
    pub fn is_consistent(&self) -> bool {
        self.is_consistent
    }

    /// The probability of each outcome given all the evidence, or its prior if that is impossible.
    pub fn posteriors(&self, probabilities: &[f64]) -> Vec<Probability> {
        let mut posteriors = posteriors::priors(&self.every_choice, probabilities);
        if let Some(part) = self.parts.first().filter(|part| part.has_evidence) {
            posteriors::condition(&part.circuit, probabilities, &mut posteriors);
        }
        posteriors
    }

    /// The circuit of the question, if there is just one and no evidence.
    pub fn circuit(&self) -> Option<&Circuit> {
        let part = self.parts.first().filter(|part| part.is_plain() && self.question_count == 1)?;
        Some(&part.circuit)
    }
}
