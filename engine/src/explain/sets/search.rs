//! A request for minimal sets, and its result.

use std::cmp::Ordering;

use crate::budget::Budget;
use crate::compile::Assignment;
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// A number of sets, however large.
pub type SetCount = num_bigint::BigUint;

#[derive(Clone, Debug)]
pub struct MinimalSet {
    /// About outcomes, and sorted.
    pub literals: Vec<Literal>,
    /// That all of them hold, before any evidence.
    pub probability: Probability,
    /// Whether no world has both this set and the evidence.
    pub is_ruled_out: bool,
}

/// The first minimal sets in some order. Those that the evidence rules out come last.
#[derive(Clone, Debug, Default)]
pub struct MinimalSets {
    pub sets: Vec<MinimalSet>,
    /// How many there are in all, unless counting them was out of reach.
    pub count: Option<SetCount>,
    /// How many there are of each size, smallest first, if that was asked for and within reach.
    pub sizes: Option<Vec<(usize, SetCount)>>,
    /// Whether it is proved that no other set comes before one of these.
    pub is_ranked: bool,
}

/// Which sets come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SetOrder {
    /// The likeliest.
    #[default]
    Probability,
    /// Those with the fewest facts, and among them the likeliest.
    Size,
}

/// What a search needs to know of the evidence.
pub trait SetEvidence {
    /// Whether no world has both the evidence and these sorted literals.
    fn rules_out(&self, literals: &[Literal], budget: &Budget) -> bool;

    /// Whether one literal is known to be ruled out. It is cheap to ask of every literal.
    fn forbids(&self, literal: Literal, budget: &Budget) -> bool;

    /// A world of the evidence in which the goal holds, if one is known.
    fn world(&self, budget: &Budget) -> Option<Assignment>;
}

/// A request for the minimal sets of `goal`.
#[derive(Clone, Copy)]
pub struct SetSearch<'a> {
    pub logic: &'a Logic,
    pub weights: &'a OutcomeWeights,
    pub goal: Literal,
    pub evidence: Option<&'a dyn SetEvidence>,
    pub order: SetOrder,
    /// How many sets to list.
    pub top: usize,
    /// The most steps to spend on each part that may take exponentially many.
    pub steps: u64,
    /// Whether to count the sets of each size.
    pub counts_sizes: bool,
}

impl<'a> SetSearch<'a> {
    /// A search for all the sets, by probability, under no evidence and no limit on steps.
    pub fn new(logic: &'a Logic, weights: &'a OutcomeWeights, goal: Literal) -> Self {
        let (order, top, steps) = (SetOrder::Probability, usize::MAX, u64::MAX);
        Self { logic, weights, goal, evidence: None, order, top, steps, counts_sizes: false }
    }

    pub(super) fn set(self, mut literals: Vec<Literal>, budget: &Budget) -> MinimalSet {
        literals.sort_unstable();
        let probability = self.weights.probability(self.logic, &literals);
        let is_ruled_out = self.evidence.is_some_and(|it| it.rules_out(&literals, budget));
        MinimalSet { literals, probability, is_ruled_out }
    }

    /// The first of `sets` in the order that is asked for, each once.
    pub(super) fn ranked(self, mut sets: Vec<MinimalSet>, is_ranked: bool) -> MinimalSets {
        sets.sort_by(|a, b| self.compare(a, b));
        sets.dedup_by(|a, b| a.literals == b.literals);
        sets.truncate(self.top);
        MinimalSets { sets, is_ranked, ..MinimalSets::default() }
    }

    fn compare(self, a: &MinimalSet, b: &MinimalSet) -> Ordering {
        let key = |it: &MinimalSet| {
            let size = if self.order == SetOrder::Size { it.literals.len() } else { 0 };
            // Near 1, only the chance of failing tells two sets apart.
            let odds = (std::cmp::Reverse(it.probability.holds), it.probability.fails);
            (it.is_ruled_out, size, odds)
        };
        key(a).cmp(&key(b)).then_with(|| a.literals.cmp(&b.literals))
    }
}

impl MinimalSets {
    /// Whether every set is listed.
    pub fn is_whole(&self) -> bool {
        self.count == Some(self.sets.len().into())
    }
}
