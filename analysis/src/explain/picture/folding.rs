//! Picks the part of a ground program to draw: the witness's proof, and then what is nearest.
//!
//! Unless the goal is certain, what is the same in every world is left out, and so is the double
//! negation within a `forall`.

use std::collections::VecDeque;
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::compile::Question;
use problens_engine::explain::{PartialModel, Proof};
use problens_engine::logic::{Atom, Literal, Logic, Rule};
use problens_engine::solver::Explainer;
use rustc_hash::FxHashMap;

use crate::explain::certainty::{certain, denial};
use crate::explain::graph::{DerivationGraph, GraphEdge, GraphNode, GraphNodeKind};
use crate::explain::names::Namer;
use crate::explain::place::SourcePlace;
use crate::explain::subject::ExplainedGoal;

const MOST_NODES: usize = 36;
/// The proof leaves room to show that there are alternatives.
const MOST_PROOF_NODES: usize = 24;
const MOST_RULES: usize = 3;
const MOST_GOALS: usize = 8;
/// For the probabilities in the nodes.
const TIME: Duration = Duration::from_secs(1);

/// The graph of the goal of a subject, which is called `title`.
pub(in crate::explain) fn graph(
    subject: &ExplainedGoal,
    title: &str,
    proof: Option<&Proof>,
    budget: &Budget,
) -> DerivationGraph {
    let goal = subject.explainer.question().literal;
    let mut builder = GraphBuilder {
        explainer: subject.explainer,
        logic: &subject.namer.grounding.logic,
        namer: subject.namer,
        certain: Some(certain(&subject.namer.grounding.logic))
            .filter(|it| it.truth(goal).is_none()),
        graph: DerivationGraph::default(),
        atoms: Vec::new(),
        drawn: FxHashMap::default(),
    };
    let Some(root) = goal.atom() else {
        let probability = goal.outcome().is_none().then(|| f64::from(!goal.is_negated()).into());
        builder.push(GraphNode { probability, ..node(GraphNodeKind::Atom, title.to_owned()) });
        return builder.graph;
    };
    let top = builder.atom(root);
    if goal.is_negated() {
        let to = builder.push(node(GraphNodeKind::Atom, title.to_owned()));
        builder.link(top, to, true, false);
    } else if subject.namer.grounding.atom_term(root).is_none() {
        builder.graph.nodes[top].label = title.to_owned();
    }
    proof.inspect(|proof| builder.draw_proof(root, proof));
    builder.draw_alternatives();
    builder.mark_folds();
    builder.weigh(&budget.at_most(TIME));
    builder.graph
}

fn node(kind: GraphNodeKind, label: String) -> GraphNode {
    GraphNode { kind, label, probability: None, is_witness: false, place: None }
}

struct GraphBuilder<'a> {
    explainer: &'a Explainer,
    logic: &'a Logic,
    namer: Namer<'a>,
    /// What is left out.
    certain: Option<PartialModel>,
    graph: DerivationGraph,
    /// The atoms that have a node, nearest the goal first.
    atoms: Vec<Atom>,
    /// The node of each of those, and its rules that are drawn.
    drawn: FxHashMap<Atom, (usize, Vec<Rule>)>,
}

impl GraphBuilder<'_> {
    fn draw_proof(&mut self, root: Atom, proof: &Proof) {
        let mut queue = VecDeque::from([root]);
        while let Some(atom) = queue.pop_front() {
            let node = self.drawn[&atom].0;
            if std::mem::replace(&mut self.graph.nodes[node].is_witness, true) {
                continue;
            }
            if let Some(rule) = proof.rule(atom).filter(|rule| self.fits(*rule, MOST_PROOF_NODES)) {
                self.draw_rule(atom, rule, true);
                queue.extend(
                    self.goals(rule)
                        .take(MOST_GOALS)
                        .filter(|it| !it.is_negated())
                        .filter_map(Literal::atom),
                );
            }
        }
    }

    fn draw_alternatives(&mut self) {
        let mut next = 0;
        while let Some(&atom) = self.atoms.get(next) {
            next += 1;
            for rule in self.rules(atom) {
                let drawn = &self.drawn[&atom].1;
                if drawn.len() < MOST_RULES && !drawn.contains(&rule) && self.fits(rule, MOST_NODES)
                {
                    self.draw_rule(atom, rule, false);
                }
            }
        }
    }

    fn mark_folds(&mut self) {
        for atom in self.atoms.clone() {
            let (index, drawn) = (self.drawn[&atom].0, self.drawn[&atom].1.len());
            match self.rules(atom).len().saturating_sub(drawn) {
                _ if self.graph.nodes[index].kind == GraphNodeKind::Fact => {}
                0 => {}
                _ if drawn == 0 => self.graph.nodes[index].kind = GraphNodeKind::Folded,
                hidden => {
                    let rest = self.push(node(GraphNodeKind::Folded, format!("{hidden} more")));
                    self.link(rest, index, false, false);
                }
            }
        }
    }

    /// Gives each atom its probability under the evidence, where that is found in time.
    fn weigh(&mut self, budget: &Budget) {
        let given = self.explainer.question().given;
        let question = |atom: &Atom| Question { literal: (*atom).into(), given };
        let questions: Vec<_> = self.atoms.iter().map(question).collect();
        for (atom, marginal) in
            self.atoms.iter().zip(self.explainer.solver().ask(&questions, budget))
        {
            self.graph.nodes[self.drawn[atom].0].probability = marginal.exact();
        }
    }

    fn is_settled(&self, goal: Literal) -> bool {
        self.certain.as_ref().is_some_and(|it| it.holds(goal))
    }

    /// The rules of an atom that can fire.
    fn rules(&self, atom: Atom) -> Vec<Rule> {
        let can_fire = |rule: &Rule| !self.logic.body(*rule).iter().any(|it| self.is_settled(!*it));
        self.logic.rules(atom).filter(can_fire).collect()
    }

    fn goals(&self, rule: Rule) -> impl Iterator<Item = Literal> + use<'_> {
        let open =
            self.logic.body(rule).iter().filter(|it| it.atom().is_some() && !self.is_settled(**it));
        open.flat_map(|&goal| {
            let helper = self.certain.as_ref().zip(self.namer.denied_helper(goal));
            helper.and_then(|(certain, it)| denial(self.logic, certain, it)).unwrap_or(vec![goal])
        })
    }

    fn fits(&self, rule: Rule, most: usize) -> bool {
        let atoms = self.goals(rule).take(MOST_GOALS).filter_map(Literal::atom);
        self.graph.nodes.len() + 1 + atoms.filter(|it| !self.drawn.contains_key(it)).count() <= most
    }

    fn draw_rule(&mut self, head: Atom, rule: Rule, is_witness: bool) {
        let (mut target, goals) = (self.drawn[&head].0, self.goals(rule).collect::<Vec<_>>());
        self.drawn.entry(head).and_modify(|it| it.1.push(rule));
        if self.graph.nodes[target].kind == GraphNodeKind::Fact {
            return;
        }
        let coin = self.logic.body(rule).iter().find(|it| it.outcome().is_some());
        if goals.len() != 1 || coin.is_some() {
            let (kind, label) = if goals.is_empty() {
                (GraphNodeKind::Fact, "fact")
            } else {
                (GraphNodeKind::Rule, "")
            };
            let probability =
                coin.map(|it| self.explainer.weights().probability(self.logic, &[*it]));
            let joint = self.push(GraphNode {
                probability,
                is_witness,
                place: self.place(rule),
                ..node(kind, label.to_owned())
            });
            self.link(joint, target, false, is_witness);
            target = joint;
        }
        for (goal, atom) in goals.iter().take(MOST_GOALS).filter_map(|it| Some((it, it.atom()?))) {
            let from = self.atom(atom);
            self.link(from, target, goal.is_negated(), is_witness);
        }
        if goals.len() > MOST_GOALS {
            let rest = self
                .push(node(GraphNodeKind::Folded, format!("{} more", goals.len() - MOST_GOALS)));
            self.link(rest, target, false, is_witness);
        }
    }

    fn atom(&mut self, atom: Atom) -> usize {
        if let Some((index, _)) = self.drawn.get(&atom) {
            return *index;
        }
        let rules = self.rules(atom);
        let is_fact = matches!(rules[..], [only] if self.goals(only).next().is_none());
        let label = self.namer.literal(atom.into());
        let place = rules.first().and_then(|rule| self.place(*rule));
        let index = self.push(GraphNode {
            place,
            ..node(if is_fact { GraphNodeKind::Fact } else { GraphNodeKind::Atom }, label)
        });
        self.atoms.push(atom);
        self.drawn.insert(atom, (index, Vec::new()));
        index
    }

    fn place(&self, rule: Rule) -> Option<SourcePlace> {
        self.namer.place(self.namer.rule_site(rule)?)
    }

    fn push(&mut self, node: GraphNode) -> usize {
        self.graph.nodes.push(node);
        self.graph.nodes.len() - 1
    }

    fn link(&mut self, from: usize, to: usize, is_negated: bool, is_witness: bool) {
        let edge = GraphEdge { from, to, is_negated, is_witness };
        if !self.graph.edges.iter().any(|it| GraphEdge { is_witness, ..*it } == edge) {
            self.graph.edges.push(edge);
        }
    }
}
