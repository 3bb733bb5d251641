//! The semirings.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::{FactToken, Semiring};
use crate::real::Real;

/// The most facts in one set or product, and the most sets or terms in one value.
const MOST_FACTS: usize = 1000;
const MOST_TERMS: usize = 100;
const MOST_COEFFICIENT_BITS: u64 = 1024;

/// That there is a derivation.
#[derive(Clone, Debug, PartialEq)]
pub struct Boolean;

impl Semiring for Boolean {
    fn one() -> Self {
        Self
    }

    fn token(_: FactToken) -> Self {
        Self
    }

    fn plus(&self, _: &Self) -> Self {
        Self
    }

    fn times(&self, _: &Self) -> Self {
        Self
    }
}

/// The weakest fact of the derivation whose weakest fact is strongest.
pub type Confidence = BestScore<false>;

/// The largest product of the probabilities of one derivation's facts.
pub type Viterbi = BestScore<true>;

/// The score of the best derivation.
#[derive(Clone, Debug, PartialEq)]
pub struct BestScore<const MULTIPLIES: bool>(pub Real);

impl<const MULTIPLIES: bool> Semiring for BestScore<MULTIPLIES> {
    fn one() -> Self {
        Self(Real::ONE)
    }

    fn token(token: FactToken) -> Self {
        Self(token.probability)
    }

    fn plus(&self, other: &Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn times(&self, other: &Self) -> Self {
        if !MULTIPLIES {
            return Self(self.0.min(other.0));
        }
        // Squaring at each of many levels would overflow even the exponent. Zero says so.
        let is_lost = self.0.log10() + other.0.log10() < -1e15;
        Self(if is_lost { Real::ZERO } else { self.0 * other.0 })
    }
}

/// The facts that take part in any derivation.
#[derive(Clone, Debug, PartialEq)]
pub struct Which {
    /// The first ones, by rank.
    pub facts: Vec<u32>,
    pub is_cut: bool,
}

impl Semiring for Which {
    fn one() -> Self {
        Self { facts: Vec::new(), is_cut: false }
    }

    fn token(token: FactToken) -> Self {
        Self { facts: vec![token.rank], is_cut: false }
    }

    fn plus(&self, other: &Self) -> Self {
        let mut facts = union(&self.facts, &other.facts);
        let is_cut = self.is_cut || other.is_cut || facts.len() > MOST_FACTS;
        facts.truncate(MOST_FACTS);
        Self { facts, is_cut }
    }

    fn times(&self, other: &Self) -> Self {
        self.plus(other)
    }

    fn size(&self) -> usize {
        1 + self.facts.len() / 8
    }
}

/// The set of facts of each derivation, or `MOST` of those sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Why<const MOST: usize = MOST_TERMS> {
    /// Small ones, smallest first.
    pub sets: Vec<Vec<u32>>,
    pub is_cut: bool,
}

impl<const MOST: usize> Why<MOST> {
    fn new(mut sets: Vec<Vec<u32>>, is_cut: bool) -> Self {
        sets.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        sets.dedup();
        let kept = sets.partition_point(|it| it.len() <= MOST_FACTS).min(MOST);
        let is_cut = is_cut || kept < sets.len();
        sets.truncate(kept);
        Self { sets, is_cut }
    }
}

impl<const MOST: usize> Semiring for Why<MOST> {
    fn one() -> Self {
        Self::new(vec![Vec::new()], false)
    }

    fn token(token: FactToken) -> Self {
        Self::new(vec![vec![token.rank]], false)
    }

    fn plus(&self, other: &Self) -> Self {
        Self::new([&self.sets[..], &other.sets].concat(), self.is_cut || other.is_cut)
    }

    fn times(&self, other: &Self) -> Self {
        let unions = self.sets.iter().flat_map(|a| other.sets.iter().map(|b| union(a, b)));
        Self::new(unions.collect(), self.is_cut || other.is_cut)
    }

    fn size(&self) -> usize {
        1 + self.sets.iter().map(|it| 4 + it.len()).sum::<usize>()
    }
}

/// How many derivations use each multiset of facts.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    /// The first terms by degree and then by rank: sorted facts, and a coefficient.
    /// Products keep that order, so cutting off later terms leaves these exact.
    pub terms: Vec<(Vec<u32>, BigUint)>,
    pub is_cut: bool,
}

impl Polynomial {
    /// The sum of `terms`, which lack only terms after each of the `horizons`.
    fn new(
        terms: impl Iterator<Item = (Vec<u32>, BigUint)>,
        horizons: impl Iterator<Item = Option<Vec<u32>>>,
    ) -> Self {
        let mut sums = BTreeMap::<_, BigUint>::new();
        for (facts, coefficient) in terms {
            *sums.entry((facts.len(), facts)).or_default() += coefficient;
        }
        let horizon = horizons.map(|it| it.map(|facts| (facts.len(), facts))).min();
        let all = sums.len();
        let is_exact = |(key, sum): &((usize, Vec<u32>), BigUint)| {
            let is_known = horizon.as_ref().is_none_or(|it| Some(key) <= it.as_ref());
            is_known && key.0 <= MOST_FACTS && sum.bits() <= MOST_COEFFICIENT_BITS
        };
        let exact = sums.into_iter().take(MOST_TERMS).take_while(is_exact);
        let terms: Vec<_> = exact.map(|((_, facts), sum)| (facts, sum)).collect();
        Self { is_cut: horizon.is_some() || terms.len() < all, terms }
    }

    /// If it is cut, its last term, or `None` if it has none.
    fn horizon(&self) -> Option<Option<&Vec<u32>>> {
        self.is_cut.then(|| self.terms.last().map(|term| &term.0))
    }
}

impl Semiring for Polynomial {
    const CONVERGES: bool = false;

    fn one() -> Self {
        Self { terms: vec![(Vec::new(), 1u8.into())], is_cut: false }
    }

    fn token(token: FactToken) -> Self {
        Self { terms: vec![(vec![token.rank], 1u8.into())], is_cut: false }
    }

    fn plus(&self, other: &Self) -> Self {
        let horizons = [self, other].into_iter().filter_map(|it| Some(it.horizon()?.cloned()));
        Self::new(self.terms.iter().chain(&other.terms).cloned(), horizons)
    }

    fn times(&self, other: &Self) -> Self {
        // A pair with many smaller pairs before it cannot be among the first terms.
        let pairs = self.terms.iter().enumerate().flat_map(|(position, a)| {
            let first = other.terms.iter().take(MOST_TERMS + 1 - position);
            first.map(move |b| (merge(&a.0, &b.0), &a.1 * &b.1))
        });
        let horizons = [(self, other), (other, self)].into_iter().filter_map(|(cut, whole)| {
            Some(cut.horizon()?.zip(whole.terms.first()).map(|(last, first)| merge(last, &first.0)))
        });
        Self::new(pairs, horizons)
    }

    fn size(&self) -> usize {
        1 + self.terms.iter().map(|it| 8 + it.0.len()).sum::<usize>()
    }
}

fn merge(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut all = [a, b].concat();
    // The stable sort merges two sorted runs in linear time.
    all.sort();
    all
}

fn union(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut all = merge(a, b);
    all.dedup();
    all
}
