//! Sufficient sets from the likeliest derivations on the ground graph, with no circuit.

use std::collections::VecDeque;

use super::search::{MinimalSet, MinimalSets, SetSearch};
use super::unambiguous;
use super::vocabulary::Vocabulary;
use crate::budget::{Budget, Stop};
use crate::explain::derivations::Derivations;
use crate::explain::model::Evaluator;
use crate::logic::{Literal, Outcome, Subject};

/// Derivations tried for each set that is asked for.
const ATTEMPTS: usize = 4;
/// Each set takes several passes over the whole logic, so a longer list is not tried.
const MOST_SETS: usize = 1000;

impl SetSearch<'_> {
    /// Likely sufficient sets found on the ground graph alone, for when compiling is out of reach.
    /// Under negation or exhaustive choices, one may hold a literal that it could do without.
    pub fn rough(self, budget: &Budget) -> MinimalSets {
        let count = unambiguous::count(self.logic, self.goal, &budget.share(4)).unwrap_or_default();
        let sets = sets(Self { top: self.top.min(MOST_SETS), ..self }, budget);
        MinimalSets { count, ..self.ranked(sets, false) }
    }
}

/// The sets found before the budget ends. Each later derivation avoids a literal of an earlier one.
fn sets(search: SetSearch, budget: &Budget) -> Vec<MinimalSet> {
    let finder = Finder {
        search,
        evaluator: Evaluator::new(search.logic),
        vocabulary: Vocabulary::of(search.logic, search.goal),
        budget,
    };
    let mut sets: Vec<MinimalSet> = Vec::new();
    let mut bans = VecDeque::from([Vec::new()]);
    for _ in 0..search.top.saturating_mul(ATTEMPTS) {
        let Some(banned) = bans.pop_front().filter(|_| sets.len() < search.top) else { break };
        let Ok(leaves) = finder.likeliest_leaves(&banned) else { break };
        let Some(leaves) = leaves else { continue };
        let Ok(found) = finder.sufficient_set(&leaves) else { break };
        let found = found.map(|literals| search.set(literals, budget));
        sets.extend(found.filter(|new| sets.iter().all(|old| old.literals != new.literals)));
        let stride = leaves.len().div_ceil(search.top).max(1);
        bans.extend(leaves.iter().step_by(stride).map(|leaf| [&banned[..], &[*leaf]].concat()));
    }
    sets
}

struct Finder<'a> {
    search: SetSearch<'a>,
    evaluator: Evaluator<'a>,
    vocabulary: Vocabulary,
    budget: &'a Budget<'a>,
}

impl Finder<'_> {
    /// The literals about outcomes in the likeliest derivation, hoping that negated atoms fail.
    fn likeliest_leaves(&self, banned: &[Literal]) -> Result<Option<Vec<Literal>>, Stop> {
        let SetSearch { logic, weights, goal, .. } = self.search;
        let shares = weights.shares(logic);
        let cost = |leaf: Literal| match leaf.subject() {
            _ if leaf == Literal::FALSE || banned.contains(&leaf) => None,
            Subject::Outcome(it) if leaf.is_negated() => Some(shares[it.index()].fails.surprisal()),
            Subject::Outcome(it) => Some(shares[it.index()].holds.surprisal()),
            _ => Some(0.0),
        };
        let derivations = Derivations::cheapest(logic, 0.0, cost, self.budget)?;
        if !goal.is_negated() && goal.atom().is_some_and(|it| derivations.rule(it).is_none()) {
            return Ok(None);
        }
        let mut leaves = derivations.literals(logic, goal);
        leaves.retain(|it| matches!(it.subject(), Subject::Outcome(_)));
        Ok(Some(leaves))
    }

    /// A set that is checked to suffice: the leaves, and failing that a whole world around them.
    fn sufficient_set(&self, leaves: &[Literal]) -> Result<Option<Vec<Literal>>, Stop> {
        let world = self.world(leaves);
        let is_choice_of_leaf = {
            let choice = |literal: &Literal| Some(self.search.logic.choice_of(literal.outcome()?));
            let choices: rustc_hash::FxHashSet<_> = leaves.iter().map(choice).collect();
            move |literal: &Literal| choices.contains(&choice(literal))
        };
        for literals in [world.iter().copied().filter(is_choice_of_leaf).collect(), world] {
            if self.suffices(&literals)? {
                return self.reduce(literals).map(Some);
            }
        }
        Ok(None)
    }

    /// What the vocabulary says of the likeliest world that agrees best with `leaves`.
    fn world(&self, leaves: &[Literal]) -> Vec<Literal> {
        let SetSearch { logic, weights, .. } = self.search;
        let leaves: rustc_hash::FxHashSet<Literal> = leaves.iter().copied().collect();
        let merit = |(way, weight): &(Option<Outcome>, f64)| match way.map(Literal::from) {
            Some(it) if leaves.contains(&it) => 2.0 + weight,
            Some(it) if leaves.contains(&!it) => -1.0,
            _ if self.vocabulary.denies(*way) => weight - 1.0,
            _ => *weight,
        };
        let mut literals = Vec::new();
        for choice in logic.choices() {
            let ways: Vec<_> = logic.ways(choice).collect();
            let weighted = weights.ways(logic, choice).map(|(way, weight)| (way, weight.to_f64()));
            let pick = weighted.max_by(|a, b| merit(a).total_cmp(&merit(b))).and_then(|it| it.0);
            literals.extend(self.vocabulary.describe(&ways, pick));
        }
        literals
    }

    fn suffices(&self, literals: &[Literal]) -> Result<bool, Stop> {
        Ok(self.evaluator.model(literals, self.budget)?.holds(self.search.goal))
    }

    /// Drops ever shorter runs of literals while the rest suffice.
    fn reduce(&self, mut literals: Vec<Literal>) -> Result<Vec<Literal>, Stop> {
        let mut run = literals.len();
        while run > 0 {
            let mut start = 0;
            while start < literals.len() {
                let rest =
                    [&literals[..start], &literals[literals.len().min(start + run)..]].concat();
                if self.suffices(&rest)? {
                    literals = rest;
                } else {
                    start += run;
                }
            }
            run = if run == 1 { 0 } else { run.div_ceil(4) };
        }
        Ok(literals)
    }
}
