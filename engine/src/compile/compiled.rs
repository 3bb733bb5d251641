//! Turns a problem into circuits, and reads its answers off them.

use super::circuit::{Circuit, Node, NodeId};
use super::problem::{Cutter, Group, Problem, Question};
use super::simplify::simplify;
use super::split::split;
use super::{posteriors, race};
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Subject};
use crate::real::{Probability, Real};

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
        let all = |count| (0..count).collect();
        let group = Cutter::of(&simple).cut(all(questions.len()), all(evidence.len()));
        compiled.parts.push(Part::new(logic, group, budget)?);
        compiled.is_consistent = evidence.is_empty() || compiled.parts[0].has_world();
        return Ok(compiled);
    }
    // With facts and aliases gone, more questions turn out to share no atom.
    for group in split(logic, questions, &[]) {
        if group.problem.logic.atom_count() == 0 {
            compiled.direct.extend(group.questions.iter().map(|it| (*it, questions[*it].literal)));
        } else {
            compiled.parts.push(Part::new(logic, group, budget)?);
            budget.hold(compiled.parts.len() * size_of::<Part>())?;
        }
    }
    Ok(compiled)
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
    let group = Cutter::of(&simple).cut((0..conjunctions.len()).collect(), vec![]);
    let circuit = race::run(&group.problem, budget)?.into_plain();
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

/// One circuit, and the questions that it answers.
///
/// A lone question with no evidence is the root. Otherwise the root is the trunk: the diagram of
/// all the evidence, with selector nodes along its paths. The high edge of a selector leads to a
/// branch that tells whether its question holds, fails, or has its evidence contradicted. So one
/// count backward and one forward answer every question.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Part {
    circuit: Circuit,
    questions: Vec<usize>,
    has_evidence: bool,
}

impl Part {
    fn new(whole: &Logic, group: Group, budget: &Budget) -> Result<Self, Stop> {
        let circuit = race::run(&group.problem, budget)?;
        let circuit = circuit.renumbered(whole, |choice| group.choice_in(whole, choice));
        let has_evidence = !group.evidence.is_empty();
        let part = Self { circuit, questions: group.questions, has_evidence };
        Ok(if part.is_plain() { Self { circuit: part.circuit.into_plain(), ..part } } else { part })
    }

    fn is_plain(&self) -> bool {
        self.questions.len() == 1 && !self.has_evidence
    }

    /// Whether some path through the trunk ends in true.
    fn has_world(&self) -> bool {
        let mut is_open = vec![false, true];
        for Node { coin, low, high } in &self.circuit.nodes()[2..] {
            let is_coin = (*coin as usize) < self.circuit.coins().len();
            is_open.push(is_open[low.index()] || is_coin && is_open[high.index()]);
        }
        is_open[self.circuit.roots()[0].index()]
    }

    /// For each question, the weights of the worlds on either side that agree with its evidence.
    fn odds(&self, probabilities: &[f64]) -> Vec<Probability> {
        let (circuit, root): (_, NodeId) = (&self.circuit, self.circuit.roots()[0]);
        if self.questions.is_empty() {
            return Vec::new();
        }
        let weights = circuit.weights(probabilities);
        let values = circuit.values(&weights);
        if self.is_plain() {
            return vec![values[root.index()]];
        }
        let nothing = Probability { holds: Real::ZERO, fails: Real::ZERO };
        let mut odds = vec![nothing; self.questions.len()];
        for (node, flow) in circuit.nodes().iter().zip(circuit.flows(&weights, root)) {
            if let Some(question) = node.question() {
                odds[question].holds += flow * values[node.high.index()].holds;
                odds[question].fails += flow * values[node.high.index()].fails;
            }
        }
        odds
    }
}
