//! How one circuit answers many questions under evidence.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, CircuitNode, CircuitNodeId};
use super::counting::NodeWeights;
use super::method::Method;
use super::problem::{Group, Problem};
use crate::logic::{Logic, OutcomeWeights};
use crate::real::{Probability, Real};

/// One circuit, and the questions that it answers.
///
/// A lone question with no evidence is the root. Otherwise the root is the trunk: the diagram of
/// all the evidence, with selector nodes along its paths. The high edge of a selector leads to a
/// branch that tells whether its question holds, fails, or has its evidence contradicted. So one
/// pass up and one pass down answer every question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CircuitPart {
    pub(super) circuit: Circuit,
    pub(super) questions: Vec<usize>,
    pub(super) has_evidence: bool,
    pub(super) method: Method,
}

impl CircuitPart {
    pub(super) fn new(problem: &Problem, circuit: Circuit, method: Method) -> Self {
        Self {
            circuit: if problem.is_plain() { circuit.into_plain() } else { circuit },
            questions: (0..problem.questions.len()).collect(),
            has_evidence: !problem.evidence.is_empty(),
            method,
        }
    }

    /// A part of `group` as a part of the problem that it was cut from.
    pub(super) fn within(self, whole: &Logic, group: &Group) -> Self {
        Self {
            circuit: self.circuit.renumbered(whole, |choice| group.choice_in(whole, choice)),
            questions: self.questions.iter().map(|local| group.questions[*local]).collect(),
            ..self
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.circuit.nodes())
    }

    fn is_plain(&self) -> bool {
        self.questions.len() == 1 && !self.has_evidence
    }

    /// Whether some path through the trunk ends in true.
    pub(super) fn has_world(&self) -> bool {
        let mut is_open = vec![false, true];
        for CircuitNode { coin, low, high } in &self.circuit.nodes()[2..] {
            let is_coin = (*coin as usize) < self.circuit.coins().len();
            is_open.push(is_open[low.index()] || is_coin && is_open[high.index()]);
        }
        is_open[self.circuit.roots()[0].index()]
    }

    /// The weight of its evidence, and the marginal of each of its questions.
    pub(super) fn counts(
        &self,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, impl Iterator<Item = Option<Probability>> + use<>) {
        let (circuit, root) = (&self.circuit, self.circuit.roots()[0]);
        let count = NodeWeights::up(circuit, weights, |a, b| a + b, checkpoint);
        let mut odds = vec![[Real::ZERO; 2]; self.questions.len()];
        if self.is_plain() {
            odds[0] = [true, false].map(|truth| count.weight(root, truth));
        } else if !odds.is_empty() {
            for (node, flow) in circuit.nodes().iter().zip(count.flows(root)) {
                if let Some(question) = node.question() {
                    odds[question][0] += flow * count.weight(node.high, true);
                    odds[question][1] += flow * count.weight(node.high, false);
                }
            }
        }
        let evidence = if self.has_evidence { count.weight(root, true) } else { Real::ONE };
        (evidence, odds.into_iter().map(|[holds, fails]| Probability::from_odds(holds, fails)))
    }

    /// A reduced diagram of the worlds that have the evidence of one question and give it this
    /// truth, with the terminal that they lead to.
    pub(super) fn answer(&self, question: usize, truth: bool) -> (Cow<'_, Circuit>, bool) {
        if self.is_plain() {
            return (Cow::Borrowed(&self.circuit), truth);
        }
        let (nodes, mut result) = (self.circuit.nodes(), self.circuit.without_nodes());
        let (mut unique, mut copies) = (FxHashMap::default(), vec![[None; 3]; nodes.len()]);
        let settle = |at| self.follow(at, question, truth);
        let root = settle((self.circuit.roots()[0], Reading::Trunk));
        let copy_of = |copies: &[[Option<CircuitNodeId>; 3]],
                       (id, reading): (CircuitNodeId, Reading)| match reading
        {
            _ if !id.is_terminal() => copies[id.index()][reading as usize],
            Reading::Branch if !truth => Some(CircuitNodeId(1 - id.0)),
            _ => Some(id),
        };
        let mut stack = vec![root];
        while let Some(&(id, reading)) = stack.last() {
            if copy_of(&copies, (id, reading)).is_some() {
                stack.pop();
                continue;
            }
            let node = nodes[id.index()];
            let children = [node.low, node.high].map(|child| settle((child, reading)));
            let [Some(low), Some(high)] = children.map(|it| copy_of(&copies, it)) else {
                stack.extend(children);
                continue;
            };
            let node = CircuitNode { low, high, ..node };
            let copy = if low == high {
                low
            } else {
                *unique.entry(node).or_insert_with(|| result.push(node))
            };
            copies[id.index()][reading as usize] = Some(copy);
        }
        result.roots.extend(copy_of(&copies, root));
        (Cow::Owned(result), true)
    }

    /// Goes on through selectors and verdicts, to the next coin or terminal.
    fn follow(
        &self,
        mut at: (CircuitNodeId, Reading),
        question: usize,
        truth: bool,
    ) -> (CircuitNodeId, Reading) {
        loop {
            let (node, reading) = (self.circuit.node(at.0), at.1);
            at = match node.question() {
                Some(it) if it == question && reading == Reading::Trunk => {
                    (node.high, Reading::Branch)
                }
                Some(_) => (node.low, reading),
                None if node.coin != CircuitNode::VERDICT => return at,
                None => (if truth { node.high } else { node.low }, Reading::Evidence),
            };
        }
    }
}

/// What a node stands for, which depends on the way that a path came to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// The selector of the question is yet to come.
    Trunk,
    /// The terminals are the truth of the question.
    Branch,
    /// The question is settled, and the terminals are the truth of the evidence that remains.
    Evidence,
}
