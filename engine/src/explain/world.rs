//! The most probable world in which some evidence holds.

use super::diagram::Event;
use super::paths::{Cost, Edge, Paths, cost_of};
use crate::budget::{Budget, Stop};
use crate::logic::{Choice, Outcome};
use crate::real::{Probability, Real};

/// How each choice that the evidence depends on falls.
#[derive(Clone, Debug)]
pub struct World {
    pub picks: Vec<Pick>,
    /// Given the evidence.
    pub probability: Probability,
}

#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub choice: Choice,
    pub outcome: Option<Outcome>,
    /// How many times likelier the choice's likeliest fall is: above 1 where evidence forces it.
    pub surprise: f64,
}

impl World {
    /// The likeliest world of `evidence`, if it has one.
    pub fn most_probable(
        evidence: Event,
        probabilities: &[f64],
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let (diagram, weights) = (evidence.diagram, evidence.weights(probabilities));
        let levels = 0..diagram.choices().len();
        let likeliest =
            |level| diagram.values(level).max_by(|a, b| weights[*a].total_cmp(&weights[*b]));
        let usual: Vec<usize> = levels.clone().filter_map(likeliest).collect();
        // A level that a path skips falls as it usually does, so that must cost nothing.
        let relative = |level: usize| {
            let (weights, usual) = (&weights, weights[usual[level]]);
            diagram.values(level).map(move |it| cost_of(weights[it]) - cost_of(usual))
        };
        let costs: Vec<Cost> = levels.clone().flat_map(relative).collect();
        let edge = |(label, child)| Edge { label, cost: costs[label], child };
        let edges = |node| diagram.edges(node).map(edge);
        let mut paths = Paths::new(edges, evidence.root, evidence.target, budget)?;
        let Some(path) = paths.next(budget)? else { return Ok(None) };
        let (mut values, mut node) = (usual.clone(), evidence.root);
        for edge in path {
            (values[diagram.level(node)], node) = (edge.label, edge.child);
        }
        let pick = |level: usize| Pick {
            choice: diagram.choices()[level],
            outcome: diagram.falls()[values[level]],
            surprise: weights[usual[level]] / weights[values[level]],
        };
        let picks = levels.map(pick).collect();
        Ok(share(evidence, &weights, &values, budget)?
            .map(|probability| Self { picks, probability }))
    }

    /// This world together with one of independent evidence.
    pub fn and(mut self, other: Self) -> Self {
        self.picks.extend(other.picks);
        self.probability.fails += self.probability.holds * other.probability.fails;
        self.probability.holds *= other.probability.holds;
        self
    }
}

/// The probability given `evidence` of its world with these `values`, one for each level.
fn share(
    evidence: Event,
    weights: &[f64],
    values: &[usize],
    budget: &Budget,
) -> Result<Option<Probability>, Stop> {
    let diagram = evidence.diagram;
    let weights: Vec<Real> = weights.iter().map(|it| Real::from(*it)).collect();
    let chances = evidence.chances(&weights, budget)?;
    let (mut this, mut others, mut node) = (Real::ONE, Real::ZERO, evidence.root);
    for (level, &picked) in values.iter().enumerate() {
        let all = diagram.values(level);
        let child = |value: usize| match diagram.level(node) == level {
            true => diagram.children(node)[value - all.start],
            false => node,
        };
        for value in all.clone().filter(|it| *it != picked) {
            others += this * weights[value] * chances[child(value) as usize];
        }
        (this, node) = (this * weights[picked], child(picked));
    }
    Ok(Probability::from_odds(this, others))
}
