//! Minimal sets from a decision diagram, by whichever way is cheapest for what is asked.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::family::Families;
use super::ranking::SetRanking;
use super::search::{MinimalSet, MinimalSets, SetCount, SetSearch};
use super::vocabulary::Vocabulary;
use super::{primes, shrinking, unambiguous};
use crate::budget::{Budget, Stop};
use crate::explain::diagram::DiagramSide;

/// Reading sets off the diagram compares each with all before it, so it suits only short lists.
const FEW_SETS: usize = 100;
/// About what a listed set holds, with what a front end makes of it.
const BYTES_PER_SET: usize = 1000;
/// Passing over sets that the evidence rules out may take one part in this many of the steps.
const LIVE_SHARE: u64 = 8;

impl SetSearch<'_> {
    /// The sets of the goal, from the `side` of a diagram on which it holds. If those that are asked
    /// for would not fit in memory, they are only counted.
    pub fn exact(self, side: DiagramSide, budget: &Budget) -> Result<MinimalSets, Stop> {
        let (vocabulary, half) = (&Vocabulary::of(self.logic, self.goal), budget.share(2));
        let count = unambiguous::count(self.logic, self.goal, &half).unwrap_or_default();
        let ranking = SetRanking { search: self, side, vocabulary, skips_ruled_out: false };
        let finder = SetFinder { ranking, count, family: OnceCell::new(), half, budget };
        let mut found = match finder.too_many() {
            Some(count) => MinimalSets { count: Some(count), ..MinimalSets::default() },
            None => finder.first(ranking)?,
        };
        if !found.is_whole() && found.sets.iter().any(|it| it.is_ruled_out) {
            found = finder.with_live_sets(found);
        }
        let sizes = self.counts_sizes.then(|| finder.sizes(&found)).flatten();
        Ok(MinimalSets { sizes, ..found })
    }
}

struct SetFinder<'a> {
    ranking: SetRanking<'a>,
    /// If it can be told without the family.
    count: Option<SetCount>,
    family: OnceCell<Option<(Families, u32, SetCount)>>,
    /// For all work on the family, so that there is time left if that is out of reach.
    half: Budget<'a>,
    budget: &'a Budget<'a>,
}

impl SetFinder<'_> {
    /// All the sets as one family, with its root and its count.
    fn family(&self) -> Option<&(Families, u32, SetCount)> {
        let SetRanking { search, side, vocabulary, .. } = self.ranking;
        let build = || {
            let (families, root) = primes::all(side, vocabulary, &self.half.turn(search.steps))?;
            let count = families.count(root, &self.half)?;
            Ok::<_, Stop>((families, root, count))
        };
        self.family.get_or_init(|| build().ok()).as_ref()
    }

    /// The number of sets, if more are asked for than the memory holds.
    fn too_many(&self) -> Option<SetCount> {
        let most = Some(self.budget.memory() / BYTES_PER_SET);
        let most = most.filter(|it| *it < self.ranking.search.top)?;
        let count = self.count.as_ref().or_else(|| Some(&self.family()?.2))?;
        (*count > most.into()).then(|| count.clone())
    }

    fn first(&self, ranking: SetRanking) -> Result<MinimalSets, Stop> {
        let (top, mut from_paths) = (ranking.search.top, None);
        if self.count.is_some() && top <= FEW_SETS {
            let found = MinimalSets { count: self.count.clone(), ..ranking.by_paths(self.budget)? };
            if found.is_ranked && (found.sets.len() >= top || found.is_whole()) {
                return Ok(found);
            }
            from_paths = Some(found);
        }
        let from_family = self.family().and_then(|(families, root, count)| {
            let found = match *count <= top.into() {
                true => ranking.all(families, *root, &self.half),
                false => ranking.by_family(families, *root, &self.half),
            };
            Some(MinimalSets { count: Some(count.clone()), ..found.ok()? })
        });
        let found = from_family.or(from_paths).map_or_else(|| ranking.by_paths(self.budget), Ok)?;
        Ok(MinimalSets { count: found.count.or(self.count.clone()), ..found })
    }

    /// Puts the first sets that the evidence allows in the place of those that it rules out.
    fn with_live_sets(&self, found: MinimalSets) -> MinimalSets {
        let search =
            SetSearch { steps: self.ranking.search.steps / LIVE_SHARE, ..self.ranking.search };
        let live = self.first(SetRanking { search, skips_ruled_out: true, ..self.ranking });
        let live = live.unwrap_or_default();
        let mut sets = [found.sets, live.sets].concat();
        if !live.is_ranked && sets.iter().all(|it| it.is_ruled_out) {
            sets.extend(self.any_live_set());
        }
        let ranked = self.ranking.search.ranked(sets, found.is_ranked && live.is_ranked);
        MinimalSets { count: found.count, ..ranked }
    }

    /// However many sets are ruled out, a world of the goal and the evidence holds one that is not.
    fn any_live_set(&self) -> Option<MinimalSet> {
        let SetRanking { search, side, vocabulary, .. } = self.ranking;
        let (world, mut literals) = (search.evidence?.world(self.budget)?, Vec::new());
        for &choice in side.diagram.choices() {
            let ways: Vec<_> = search.logic.ways(choice).collect();
            literals.extend(vocabulary.describe(&ways, world[choice.index()]));
        }
        literals.sort_unstable();
        Some(search.set(shrinking::shrink(side, literals, self.budget).ok()?, self.budget))
    }

    fn sizes(&self, found: &MinimalSets) -> Option<Vec<(usize, SetCount)>> {
        if !found.is_whole() {
            let (families, root, _) = self.family()?;
            return families.sizes(*root, &self.half.turn(self.ranking.search.steps)).ok();
        }
        let mut sizes = BTreeMap::<_, SetCount>::new();
        found.sets.iter().for_each(|it| *sizes.entry(it.literals.len()).or_default() += 1u8);
        Some(sizes.into_iter().collect())
    }
}
