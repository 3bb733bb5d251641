//! Families of sets, as zero-suppressed decision diagrams.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::budget::{Budget, Stop};

/// The family with no set.
pub(super) const NO_SETS: u32 = 0;
/// The family whose one set is empty.
pub(super) const EMPTY_SET: u32 = 1;

/// The sets of `without`, and those of `with` with `item` added. Smaller items are nearer the root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Split {
    pub(super) item: u32,
    pub(super) without: u32,
    pub(super) with: u32,
}

pub(super) struct Families {
    splits: Vec<Split>,
    unique: FxHashMap<Split, u32>,
    differences: FxHashMap<(u32, u32), u32>,
    stack: Vec<(u32, u32)>,
}

impl Families {
    pub(super) fn new() -> Self {
        let terminal = |id| Split { item: u32::MAX, without: id, with: NO_SETS };
        Self {
            splits: vec![terminal(NO_SETS), terminal(EMPTY_SET)],
            unique: FxHashMap::default(),
            differences: FxHashMap::default(),
            stack: Vec::new(),
        }
    }

    pub(super) fn split(&self, family: u32) -> Split {
        self.splits[family as usize]
    }

    pub(super) fn join(&mut self, split: Split) -> u32 {
        if split.with == NO_SETS {
            return split.without;
        }
        *self.unique.entry(split).or_insert_with(|| {
            self.splits.push(split);
            self.splits.len() as u32 - 1
        })
    }

    /// The sets of `from` that are not in `taken`.
    pub(super) fn difference(
        &mut self,
        from: u32,
        taken: u32,
        budget: &Budget,
    ) -> Result<u32, Stop> {
        let mut last = NO_SETS;
        self.stack.push((from, taken));
        while let Some(&pair) = self.stack.last() {
            if let Some(known) = self.known(pair) {
                last = known;
                self.stack.pop();
                continue;
            }
            let item = self.split(pair.0).item.min(self.split(pair.1).item);
            let [from, taken] = [pair.0, pair.1].map(|family| match self.split(family) {
                split if split.item == item => (split.without, split.with),
                _ => (family, NO_SETS),
            });
            let halves = [(from.0, taken.0), (from.1, taken.1)];
            match halves.map(|it| self.known(it)) {
                [Some(without), Some(with)] => {
                    budget.spend(1)?;
                    budget.hold(48 * (self.splits.len() + self.differences.len()))?;
                    last = self.join(Split { item, without, with });
                    self.differences.insert(pair, last);
                    self.stack.pop();
                }
                [None, _] => self.stack.push(halves[0]),
                [_, None] => self.stack.push(halves[1]),
            }
        }
        Ok(last)
    }

    #[inline]
    fn known(&self, (from, taken): (u32, u32)) -> Option<u32> {
        if from == NO_SETS || from == taken {
            Some(NO_SETS)
        } else if taken == NO_SETS {
            Some(from)
        } else {
            self.differences.get(&(from, taken)).copied()
        }
    }

    /// Shows `visit` the items of each set of `family`, until it fails.
    pub(super) fn visit(
        &self,
        family: u32,
        mut visit: impl FnMut(&[u32]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut set, mut pending) = (Vec::new(), vec![(family, 0)]);
        while let Some((family, length)) = pending.pop() {
            set.truncate(length);
            match family {
                NO_SETS => {}
                EMPTY_SET => visit(&set)?,
                _ => {
                    let Split { item, without, with } = self.split(family);
                    set.push(item);
                    pending.extend([(without, length), (with, length + 1)]);
                }
            }
        }
        Ok(())
    }

    /// How many sets `family` has.
    pub(super) fn count(&self, family: u32, budget: &Budget) -> Result<BigUint, Stop> {
        self.fold(family, BigUint::from(1u8), |without, with| {
            budget.spend(1 + with.bits() as usize / 1024).map(|()| without + with)
        })
    }

    /// Each size that a set of `family` has, smallest first, with the number of such sets.
    pub(super) fn sizes(
        &self,
        family: u32,
        budget: &Budget,
    ) -> Result<Vec<(usize, BigUint)>, Stop> {
        let sizes =
            self.fold(family, BTreeMap::from([(0, BigUint::from(1u8))]), |without, with| {
                budget.spend(1 + 2 * (without.len() + with.len()))?;
                let mut sizes = without.clone();
                with.iter().for_each(|(size, count)| *sizes.entry(size + 1).or_default() += count);
                Ok(sizes)
            });
        Ok(sizes?.into_iter().collect())
    }

    /// Sums up a family from below. `join` takes the values without and with the item of a split.
    fn fold<T: Clone + Default>(
        &self,
        family: u32,
        of_empty_set: T,
        join: impl Fn(&T, &T) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        // Values can be very large, so each is dropped once the last split that needs it is done.
        let mut last_reader = vec![0; family as usize + 2];
        last_reader[family as usize] = u32::MAX;
        for id in (2..=family).rev() {
            if last_reader[id as usize] != 0 {
                for child in [self.split(id).without, self.split(id).with] {
                    last_reader[child as usize] = last_reader[child as usize].max(id);
                }
            }
        }
        let mut values = vec![T::default(); last_reader.len()];
        values[EMPTY_SET as usize] = of_empty_set;
        for id in (2..=family).filter(|id| last_reader[*id as usize] != 0) {
            let children = [self.split(id).without, self.split(id).with].map(|it| it as usize);
            values[id as usize] = join(&values[children[0]], &values[children[1]])?;
            for child in children.into_iter().filter(|it| last_reader[*it] == id) {
                values[child] = T::default();
            }
        }
        Ok(values.swap_remove(family as usize))
    }
}
