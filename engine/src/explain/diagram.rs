//! A circuit read choice by choice instead of coin by coin, for finding minimal sets.

use std::ops::Range;

use crate::budget::{Budget, Stop};
use crate::compile::{Chain, Circuit, CircuitNodeId};
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;

/// A decision diagram in which a node has one child for each way that its choice can come out.
///
/// A *level* is a choice's position in the order. The ways of all levels are numbered in one
/// run, as *values*. Nodes 0 and 1 are false and true, and children come before their parents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    choices: Vec<Choice>,
    value_starts: Vec<u32>,
    ways: Vec<Option<Outcome>>,
    /// For each node, its level and where its children start.
    nodes: Vec<(u32, u32)>,
    children: Vec<u32>,
    root: u32,
}

/// The worlds in which a [`Diagram`] is true, or those in which it is false.
#[derive(Clone, Copy)]
pub struct DiagramSide<'a> {
    pub(super) logic: &'a Logic,
    pub(super) diagram: &'a Diagram,
    pub(super) root: u32,
    /// The terminal that these worlds lead to.
    pub(super) target: u32,
}

impl Diagram {
    /// Reads the first root of `circuit`, each of whose choices is the choice of `logic` that
    /// `whole` gives.
    pub fn of(
        circuit: &Circuit,
        logic: &Logic,
        whole: impl Fn(Choice) -> Choice,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        // A function that depends on a choice at all depends on its first coin.
        let mut is_tested = vec![false; circuit.coins().len()];
        circuit.nodes()[2..].iter().for_each(|node| is_tested[node.coin as usize] = true);
        let is_tested = |it: &&Chain| it.coins().next().is_some_and(|it| is_tested[it as usize]);
        let chains: Vec<_> = circuit.chains().iter().filter(is_tested).collect();
        let mut diagram = Self::over(logic, chains.iter().map(|chain| whole(chain.choice)));
        let mut level_entered_at = vec![None; circuit.coins().len()];
        for (level, chain) in chains.iter().enumerate() {
            level_entered_at[chain.coins().start as usize] = Some(level);
        }
        let mut ids = vec![0, 1];
        ids.resize(circuit.nodes().len(), u32::MAX);
        diagram.nodes.reserve(ids.len());
        diagram.children.reserve(2 * ids.len());
        for (id, node) in (0..).map(CircuitNodeId).zip(circuit.nodes()).skip(2) {
            let Some(level) = level_entered_at[node.coin as usize] else { continue };
            budget.spend(chains[level].coins().len())?;
            budget.hold(4 * diagram.children.len())?;
            ids[id.index()] = diagram.nodes.len() as u32;
            diagram.nodes.push((level as u32, diagram.children.len() as u32));
            let children = circuit.children(chains[level], id);
            diagram.children.extend(children.map(|(_, child)| ids[child.index()]));
        }
        diagram.root = ids[circuit.roots()[0].index()];
        Ok(diagram)
    }

    fn over(logic: &Logic, choices: impl Iterator<Item = Choice>) -> Self {
        let choices: Vec<Choice> = choices.collect();
        let (mut value_starts, mut ways) = (vec![0], Vec::new());
        for &choice in &choices {
            ways.extend(logic.ways(choice));
            value_starts.push(ways.len() as u32);
        }
        // The terminals stand at a last level that has no values.
        value_starts.push(ways.len() as u32);
        let nodes = vec![(choices.len() as u32, 0); 2];
        Self { choices, value_starts, ways, nodes, children: Vec::new(), root: 0 }
    }

    /// The worlds of `logic` in which the diagram has this truth value.
    pub fn side<'a>(&'a self, logic: &'a Logic, truth: bool) -> DiagramSide<'a> {
        DiagramSide { logic, diagram: self, root: self.root, target: truth.into() }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The choice at each level.
    pub(super) fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The outcome that each value stands for.
    pub(super) fn ways(&self) -> &[Option<Outcome>] {
        &self.ways
    }

    #[inline]
    pub(super) fn values(&self, level: usize) -> Range<usize> {
        self.value_starts[level] as usize..self.value_starts[level + 1] as usize
    }

    #[inline]
    pub(super) fn level(&self, node: u32) -> usize {
        self.nodes[node as usize].0 as usize
    }

    #[inline]
    pub(super) fn children(&self, node: u32) -> &[u32] {
        let (level, start) = self.nodes[node as usize];
        &self.children[start as usize..][..self.values(level as usize).len()]
    }

    /// Each value of the level of `node`, with the child that it leads to.
    #[inline]
    pub(super) fn edges(&self, node: u32) -> impl Iterator<Item = (usize, u32)> {
        self.values(self.level(node)).zip(self.children(node).iter().copied())
    }

    pub(super) fn push(&mut self, level: usize, children: &[u32]) -> u32 {
        self.nodes.push((level as u32, self.children.len() as u32));
        self.children.extend(children);
        self.nodes.len() as u32 - 1
    }
}

impl DiagramSide<'_> {
    /// For each value, whether the sorted `literals` allow it.
    pub(super) fn allowed(self, literals: &[Literal]) -> Vec<bool> {
        let runs: rustc_hash::FxHashMap<_, _> = self.logic.by_choice(literals).collect();
        let mut allowed = vec![true; self.diagram.ways.len()];
        for (level, choice) in self.diagram.choices.iter().enumerate() {
            let Some(run) = runs.get(choice) else { continue };
            for value in self.diagram.values(level) {
                allowed[value] = Literal::allow(run, self.diagram.ways[value]);
            }
        }
        allowed
    }

    /// The probability of each value.
    pub(super) fn weights(self, weights: &OutcomeWeights) -> Vec<Real> {
        let ways = self.diagram.choices.iter().flat_map(|it| weights.ways(self.logic, *it));
        ways.map(|(_, weight)| weight).collect()
    }
}
