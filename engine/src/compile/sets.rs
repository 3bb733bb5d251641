//! Small containers over dense numbers, and a hash for sets.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// A hash that is safe to sum. `FxHash` alone is nearly linear, so its sums would collide.
pub(super) fn mix(item: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one((1, item));
    (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
}

/// A hash that ignores order.
pub(super) fn set_hash(items: impl Iterator<Item = impl Hash>) -> u64 {
    items.map(mix).fold(0, u64::wrapping_add)
}

/// A partition of the numbers below some count, by union and find.
#[derive(Clone)]
pub(crate) struct Partition(Vec<u32>);

impl Partition {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least member of the class of `member`.
    pub(crate) fn find(&mut self, member: usize) -> usize {
        let mut member = member;
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub(crate) fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.find(first), self.find(second));
        self.0[first.max(second)] = first.min(second) as u32;
    }
}

/// A list for each number below some count, all in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of items in all the lists.
    pub(super) fn size(&self) -> usize {
        self.items.len()
    }

    pub(super) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub(super) fn clear(&mut self) {
        self.starts.truncate(1);
        self.items.clear();
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator {
        (0..self.len()).map(|number| &self[number])
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.items[..])
    }
}

impl Lists<u32> {
    /// For each number below `count`, the lists that hold it.
    pub(super) fn inverted(&self, count: usize) -> Self {
        let mut pairs = Vec::with_capacity(self.size());
        for number in 0..self.len() {
            pairs.extend(self[number].iter().map(|item| (*item, number as u32)));
        }
        Self::grouped(count, &pairs)
    }
}

impl<T: Copy> Lists<T> {
    /// Puts each item in the list with its number, keeping their order.
    pub(super) fn grouped(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        for (number, _) in pairs {
            starts[*number as usize] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut items = pairs.first().map_or_else(Vec::new, |pair| vec![pair.1; pairs.len()]);
        for (number, item) in pairs.iter().rev() {
            starts[*number as usize] -= 1;
            items[starts[*number as usize] as usize] = *item;
        }
        Self { starts, items }
    }
}

impl<T> std::ops::Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, number: usize) -> &[T] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
