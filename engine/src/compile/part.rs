//! How one circuit answers many questions under evidence.

use super::circuit::{Circuit, Node};
use super::method::Method;
use super::problem::{Group, Problem};
use crate::logic::Logic;
use crate::real::{Probability, Real};

/// One circuit, and the questions that it answers.
///
/// A lone question with no evidence is the root. Otherwise the root is the trunk: the diagram of
/// all the evidence, with selector nodes along its paths. The high edge of a selector leads to a
/// branch that tells whether its question holds, fails, or has its evidence contradicted. So one
/// count backward and one forward answer every question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) circuit: Circuit,
    pub(super) questions: Vec<usize>,
    pub(super) has_evidence: bool,
    /// What built the circuit.
    pub(super) method: Method,
}

impl Part {
    pub(super) fn new(problem: &Problem, circuit: Circuit, method: Method) -> Self {
        Self {
            circuit: if problem.is_plain() { circuit.into_plain() } else { circuit },
            questions: (0..problem.questions.len()).collect(),
            has_evidence: !problem.evidence.is_empty(),
            method,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.circuit.nodes())
    }

    /// A part of `group` as a part of the problem that it was cut from.
    pub(super) fn within(self, whole: &Logic, group: &Group) -> Self {
        Self {
            circuit: self.circuit.renumbered(whole, |choice| group.choice_in(whole, choice)),
            questions: self.questions.iter().map(|local| group.questions[*local]).collect(),
            ..self
        }
    }

    pub(super) fn is_plain(&self) -> bool {
        self.questions.len() == 1 && !self.has_evidence
    }

    /// Whether some path through the trunk ends in true.
    pub(super) fn has_world(&self) -> bool {
        let mut is_open = vec![false, true];
        for Node { coin, low, high } in &self.circuit.nodes()[2..] {
            let is_coin = (*coin as usize) < self.circuit.coins().len();
            is_open.push(is_open[low.index()] || is_coin && is_open[high.index()]);
        }
        is_open[self.circuit.roots()[0].index()]
    }

    /// For each question, the weights of the worlds on either side that agree with its evidence.
    pub(super) fn odds(&self, probabilities: &[f64]) -> Vec<Probability> {
        let (circuit, root) = (&self.circuit, self.circuit.roots()[0]);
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
