//! A circuit read choice by choice instead of coin by coin.

use std::ops::Range;

use super::falls;
use crate::budget::{Budget, Stop};
use crate::compile::{Circuit, NodeId};
use crate::logic::{Choice, Literal, Logic, Outcome};
use crate::real::Real;

/// A decision diagram in which a node has one child for each way that its choice can fall.
///
/// A *level* is a choice's position in the order. The falls of all levels are numbered in one
/// run, as *values*. Nodes 0 and 1 are false and true, and children come before their parents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    choices: Vec<Choice>,
    value_starts: Vec<u32>,
    falls: Vec<Option<Outcome>>,
    /// For each node, its level and where its children start.
    nodes: Vec<(u32, u32)>,
    children: Vec<u32>,
    roots: Vec<u32>,
}

/// The worlds in which one root of a [`Diagram`] is true, or those in which it is false.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(super) logic: &'a Logic,
    pub(super) diagram: &'a Diagram,
    pub(super) root: u32,
    /// The terminal that these worlds lead to.
    pub(super) target: u32,
}

impl Diagram {
    /// Reads `circuit`, each of whose outcomes is the outcome of `logic` that `global` gives.
    pub fn of(
        circuit: &Circuit,
        logic: &Logic,
        global: impl Fn(Outcome) -> Outcome,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let chains = circuit.chains();
        let first_coin = |level: usize| chains[level].coins().start;
        let mut diagram = Self::over(
            logic,
            (0..chains.len())
                .map(|level| logic.choice_of(global(circuit.coins()[first_coin(level) as usize]))),
        );
        let mut level_entered_at = vec![None; circuit.coins().len()];
        for level in 0..chains.len() {
            level_entered_at[first_coin(level) as usize] = Some(level as u32);
        }
        let mut ids = vec![0, 1];
        ids.resize(circuit.nodes().len(), u32::MAX);
        diagram.nodes.reserve(ids.len());
        diagram.children.reserve(2 * ids.len());
        for (index, node) in circuit.nodes().iter().enumerate().skip(2) {
            // A function that depends on a choice at all depends on its first coin.
            let Some(level) = level_entered_at[node.coin as usize] else { continue };
            ids[index] = diagram.nodes.len() as u32;
            diagram.nodes.push((level, diagram.children.len() as u32));
            let (coins, mut rest) = (chains[level as usize].coins(), NodeId(index as u32));
            budget.spend(coins.len())?;
            budget.hold(4 * diagram.children.len())?;
            for coin in coins {
                let (node, mut child) = (circuit.node(rest), rest);
                if node.coin == coin {
                    (child, rest) = (node.high, node.low);
                }
                diagram.children.push(ids[child.index()]);
            }
            diagram.children.push(ids[rest.index()]);
        }
        diagram.roots = circuit.roots().iter().map(|root| ids[root.index()]).collect();
        Ok(diagram)
    }

    fn over(logic: &Logic, choices: impl Iterator<Item = Choice>) -> Self {
        let choices: Vec<Choice> = choices.collect();
        let (mut value_starts, mut falls) = (vec![0], Vec::new());
        for &choice in &choices {
            falls.extend(falls::falls(logic, choice));
            value_starts.push(falls.len() as u32);
        }
        // The terminals stand at a last level that has no values.
        value_starts.push(falls.len() as u32);
        let nodes = vec![(choices.len() as u32, 0); 2];
        Self { choices, value_starts, falls, nodes, children: Vec::new(), roots: Vec::new() }
    }

    /// The worlds of `logic` in which the circuit's root at `position` is true.
    pub fn event<'a>(&'a self, logic: &'a Logic, position: usize) -> Event<'a> {
        Event { logic, diagram: self, root: self.roots[position], target: 1 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The choice at each level.
    pub(super) fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The outcome that each value stands for.
    pub(super) fn falls(&self) -> &[Option<Outcome>] {
        &self.falls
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

impl Event<'_> {
    /// Whether no world is in it.
    pub fn is_impossible(self) -> bool {
        self.root == 1 - self.target
    }

    /// Whether some world in it satisfies all of some sorted literals about outcomes.
    pub fn admits(self, literals: &[Literal], budget: &Budget) -> Result<bool, Stop> {
        let allowed = self.allowed(literals);
        let mut seen = vec![false; self.diagram.node_count()];
        let mut stack = vec![self.root];
        while let Some(node) = stack.pop() {
            if node == self.target {
                return Ok(true);
            }
            if !std::mem::replace(&mut seen[node as usize], true) {
                budget.spend(1)?;
                let edges = self.diagram.edges(node);
                stack.extend(edges.filter(|(value, _)| allowed[*value]).map(|(_, child)| child));
            }
        }
        Ok(false)
    }

    /// For each value, whether the sorted `literals` allow it.
    pub(super) fn allowed(self, literals: &[Literal]) -> Vec<bool> {
        let runs: rustc_hash::FxHashMap<_, _> = falls::by_choice(self.logic, literals).collect();
        let mut allowed = vec![true; self.diagram.falls.len()];
        for (level, choice) in self.diagram.choices.iter().enumerate() {
            let Some(run) = runs.get(choice) else { continue };
            for value in self.diagram.values(level) {
                allowed[value] = falls::allows(run, self.diagram.falls[value]);
            }
        }
        allowed
    }

    /// The probability of each value.
    pub(super) fn weights(self, probabilities: &[f64]) -> Vec<f64> {
        let weights = |choice: &Choice| falls::weights(self.logic, *choice, probabilities);
        self.diagram.choices.iter().flat_map(weights).collect()
    }

    /// For each node up to the root, the probability that it leads to the target.
    pub(super) fn chances(self, weights: &[Real], budget: &Budget) -> Result<Vec<Real>, Stop> {
        let mut chances = Vec::with_capacity(self.root as usize + 2);
        chances.extend([Real::ZERO; 2]);
        chances[self.target as usize] = Real::ONE;
        for node in 2..=self.root {
            budget.spend(1)?;
            let edges = self.diagram.edges(node);
            chances
                .push(edges.map(|(value, child)| weights[value] * chances[child as usize]).sum());
        }
        Ok(chances)
    }
}

impl std::ops::Not for Event<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { target: 1 - self.target, ..self }
    }
}
