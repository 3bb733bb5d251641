//! A hash table for one layer at a time, which costs nothing to keep and little to reset.

/// Maps hashes to numbers by open addressing. The caller keeps the keys.
#[derive(Default)]
pub(super) struct Table {
    slots: Vec<u32>,
    shift: u32,
}

const EMPTY: u32 = u32::MAX;

impl Table {
    /// Empties the table, and makes room for `count` entries.
    pub(super) fn reset(&mut self, count: usize) {
        let size = (count + count / 2 + 2).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, EMPTY);
        self.shift = u64::BITS - size.trailing_zeros();
    }

    /// The entry for `key` that `is_match` accepts, or else `new`, which is then added.
    #[inline]
    pub(super) fn entry(&mut self, key: &[u32], new: u32, is_match: impl Fn(u32) -> bool) -> u32 {
        let mut place = (hash(key) >> self.shift) as usize;
        loop {
            match self.slots[place] {
                EMPTY => {
                    self.slots[place] = new;
                    return new;
                }
                entry if is_match(entry) => return entry,
                _ => place = (place + 1) & (self.slots.len() - 1),
            }
        }
    }
}

#[inline]
fn hash(words: &[u32]) -> u64 {
    let mix =
        |hash: u64, bits: u64| (hash.rotate_left(26) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (pairs, rest) = words.as_chunks();
    let pairs = pairs.iter().map(|[low, high]| u64::from(*high) << 32 | u64::from(*low));
    let hash = pairs.fold(rest.first().map_or(0, |word| mix(0, u64::from(*word))), mix);
    mix(0, hash ^ hash >> 32)
}
