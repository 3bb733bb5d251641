//! Minimal sets of outcomes that make a goal hold whatever the other choices do.
//!
//! They are the witnesses of the goal, and the cuts of its opposite. A set affirms an outcome only
//! if the goal can gain from it, and denies one only if the goal can lose by it, so that a goal
//! with no negation has witnesses with none. No literal can be dropped from a set.

mod family;
mod paths;
mod primes;
mod ranking;
mod rough;
mod shrinking;
mod unambiguous;
mod vocabulary;

use self::vocabulary::Vocabulary;
use super::diagram::DiagramSide;
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// A number of sets, however large.
pub type SetCount = num_bigint::BigUint;

#[derive(Clone, Debug)]
pub struct MinimalSet {
    /// About outcomes, and sorted.
    pub literals: Vec<Literal>,
    /// That all of them hold.
    pub probability: Probability,
}

/// The likeliest minimal sets, likeliest first.
#[derive(Clone, Debug, Default)]
pub struct MinimalSets {
    pub sets: Vec<MinimalSet>,
    /// How many there are in all, unless counting them was out of reach.
    pub count: Option<SetCount>,
    /// Whether it is proved that no other set is likelier than one of these.
    pub is_ranked: bool,
}

/// A request for the minimal sets of `goal`.
#[derive(Clone, Copy)]
pub struct SetSearch<'a> {
    pub logic: &'a Logic,
    pub weights: &'a OutcomeWeights,
    pub goal: Literal,
    /// How many sets to list.
    pub top: usize,
    /// The most steps to spend on each part that may take exponentially many.
    pub steps: u64,
}

impl SetSearch<'_> {
    /// The sets of the goal, from the `side` of a diagram on which it holds.
    pub fn exact(self, side: DiagramSide, budget: &Budget) -> Result<MinimalSets, Stop> {
        let vocabulary = Vocabulary::of(self.logic, self.goal);
        let half = budget.share(2);
        let count = unambiguous::count(self.logic, self.goal, &half).unwrap_or_default();
        let mut found = None;
        if let Some(count) = &count {
            let sets = ranking::by_paths(self, side, &vocabulary, budget)?;
            let is_whole = sets.sets.len() >= self.top || SetCount::from(sets.sets.len()) == *count;
            if is_whole && sets.is_ranked {
                return Ok(MinimalSets { count: Some(count.clone()), ..sets });
            }
            found = Some(sets);
        }
        let from_family = primes::all(side, &vocabulary, &half.turn(self.steps))
            .and_then(|(family, root)| ranking::by_family(self, side, &family, root, &half));
        let sets = match (from_family, found) {
            (Ok(sets), _) | (_, Some(sets)) => sets,
            _ => ranking::by_paths(self, side, &vocabulary, budget)?,
        };
        Ok(MinimalSets { count: sets.count.or(count), ..sets })
    }

    /// Likely sufficient sets found on the ground graph alone, for when compiling is out of reach.
    /// Under negation or exhaustive choices, one may hold a literal that it could do without.
    pub fn rough(self, budget: &Budget) -> MinimalSets {
        let count = unambiguous::count(self.logic, self.goal, &budget.share(4)).unwrap_or_default();
        MinimalSets { count, ..self.ranked(rough::sets(self, budget), false) }
    }

    fn set(self, mut literals: Vec<Literal>) -> MinimalSet {
        literals.sort_unstable();
        let probability = self.weights.probability(self.logic, &literals);
        MinimalSet { literals, probability }
    }

    fn ranked(self, mut sets: Vec<MinimalSet>, is_ranked: bool) -> MinimalSets {
        sets.sort_by(|a, b| {
            let [a_odds, b_odds] = [a, b].map(|it| it.probability);
            let by_odds = (b_odds.holds * a_odds.fails).cmp(&(a_odds.holds * b_odds.fails));
            by_odds.then_with(|| a.literals.cmp(&b.literals))
        });
        sets.truncate(self.top);
        MinimalSets { sets, count: None, is_ranked }
    }
}
