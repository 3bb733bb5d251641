//! Families of sets, as zero-suppressed decision diagrams.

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

    /// How many sets `family` has.
    pub(super) fn count(&self, family: u32, budget: &Budget) -> Result<BigUint, Stop> {
        // Counts can be very long, so each is dropped once the last split that needs it is done.
        let mut last_reader = vec![0; family as usize + 2];
        last_reader[family as usize] = u32::MAX;
        for id in (2..=family).rev() {
            if last_reader[id as usize] != 0 {
                for child in [self.split(id).without, self.split(id).with] {
                    last_reader[child as usize] = last_reader[child as usize].max(id);
                }
            }
        }
        let mut counts = vec![BigUint::ZERO; last_reader.len()];
        counts[EMPTY_SET as usize] = BigUint::from(1u8);
        for id in (2..=family).filter(|id| last_reader[*id as usize] != 0) {
            let children = [self.split(id).without, self.split(id).with].map(|it| it as usize);
            counts[id as usize] = &counts[children[0]] + &counts[children[1]];
            budget.spend(1 + counts[id as usize].bits() as usize / 1024)?;
            for child in children.into_iter().filter(|it| last_reader[*it] == id) {
                counts[child] = BigUint::ZERO;
            }
        }
        Ok(counts.swap_remove(family as usize))
    }
}
