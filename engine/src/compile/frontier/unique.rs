//! A hash table for one layer at a time, which costs nothing to keep and little to reset.

/// Maps hashes to numbers by open addressing. The caller keeps the keys.
#[derive(Default)]
pub(super) struct UniqueTable {
    /// Each is a hash and a number, so that a key is rarely fetched in vain.
    slots: Vec<[u32; 2]>,
    shift: u32,
}

const EMPTY: u32 = u32::MAX;

impl UniqueTable {
    /// Empties the table, and makes room for `count` entries.
    pub(super) fn reset(&mut self, count: usize) {
        let size = (count + count / 3 + 2).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, [EMPTY; 2]);
        self.shift = u32::BITS - size.trailing_zeros();
    }

    /// The number with this hash that `is_match` accepts, or else `new`, which is then added.
    #[inline]
    pub(super) fn entry(&mut self, hash: u32, new: u32, is_match: impl Fn(u32) -> bool) -> u32 {
        let mut place = (hash >> self.shift) as usize;
        loop {
            match self.slots[place] {
                [_, EMPTY] => {
                    self.slots[place] = [hash, new];
                    return new;
                }
                [other, number] if other == hash && is_match(number) => return number,
                _ => place = (place + 1) & (self.slots.len() - 1),
            }
        }
    }
}

#[inline]
pub(super) fn hash(words: &[u32]) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let (pairs, rest) = words.as_chunks();
    let mut hash = rest.first().map_or(0, |word| u64::from(*word).wrapping_mul(ODD));
    for [low, high] in pairs {
        hash =
            (hash.rotate_left(26) ^ (u64::from(*high) << 32 | u64::from(*low))).wrapping_mul(ODD);
    }
    ((hash ^ hash >> 32).wrapping_mul(ODD) >> 32) as u32
}
