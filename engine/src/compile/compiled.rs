//! Turns a problem into circuits, and reads its answers off them.

use super::circuit::Circuit;
use super::meter::Meter;
use super::part::Part;
use super::problem::{Cutter, Problem, Question};
use super::simplify::simplify;
use super::split::split;
use super::{posteriors, race};
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Subject};
use crate::real::Probability;

/// Compiles every question of `problem`. Probabilities are not needed until it is counted.
pub fn compile(problem: &Problem, budget: &Budget) -> Result<Compiled, Stop> {
    let simple = simplify(problem, budget)?;
    let Problem { logic, questions, evidence } = &simple;
    let mut compiled = Compiled {
        every_choice: Circuit::over(logic, logic.choices()),
        question_count: questions.len(),
        direct: Vec::new(),
        parts: Vec::new(),
        is_consistent: true,
    };
    if !evidence.is_empty() || questions.len() == 1 {
        compiled.parts = Meter::run(budget, |meter| race::parts(logic, &simple.trimmed(), meter))?;
        compiled.is_consistent = evidence.is_empty() || compiled.parts[0].has_world();
        return Ok(compiled);
    }
    // With facts and aliases gone, more questions turn out to share no atom.
    Meter::run(budget, |meter| {
        for group in split(logic, questions, &[]) {
            if group.problem.logic.atom_count() == 0 {
                let literals = group.questions.iter().map(|it| (*it, questions[*it].literal));
                compiled.direct.extend(literals);
            } else {
                compiled.parts.extend(race::parts(logic, &group, meter)?);
            }
        }
        Ok(compiled)
    })
}

/// A circuit with a root for each conjunction, over the outcomes of `logic`.
pub fn circuit(
    logic: &Logic,
    conjunctions: &[Vec<Literal>],
    budget: &Budget,
) -> Result<Circuit, Stop> {
    let literals = conjunctions.concat();
    let mut reached = Cutter::new(logic, &[], &literals).cut(vec![], (0..literals.len()).collect());
    let Problem { logic: local, questions, evidence } = &mut reached.problem;
    let mut literals = std::mem::take(evidence).into_iter();
    for conjunction in conjunctions {
        local.push_rule(literals.by_ref().take(conjunction.len()));
        questions.push(Question { literal: Atom::into(local.finish_atom()), given: 0 });
    }
    let simple = simplify(&reached.problem, budget)?;
    let group = simple.trimmed();
    let circuit = Meter::run(budget, |meter| race::plain(&group.problem, meter))?;
    Ok(circuit.renumbered(logic, |it| reached.choice_in(logic, group.choice_in(&simple.logic, it))))
}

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
