//! The implications between the recursive atoms of a frontier, as a matrix of bits.
//!
//! A column is [`TRUTH`] alone if its atom is known to hold. Otherwise it is the set of atoms,
//! with rules into them still to come, that imply its atom. The matrix is kept transitively
//! closed, so an atom can leave the frontier without loss.
//!
//! The loops go through a few columns at a time without branching, which compiles to vector code.

/// In a column, stands for truth. The low bits stand for recursive atoms.
pub(super) const TRUTH: u32 = 1 << 31;
pub(super) const MOST_COLUMNS: u32 = 28;
pub(super) const LANES: usize = 4;

/// Whatever is in `source` now implies `head`.
#[inline]
pub(super) fn link(columns: &mut [u32], source: u32, head: u8) {
    let dropped = all_if(source == TRUTH);
    update(columns, |column| {
        let has_head = all_if(column & 1 << head != 0);
        column & !(has_head & dropped) | has_head & source
    });
}

/// Whether [`link`] would change anything.
#[inline]
pub(super) fn would_link(columns: &[u32], source: u32, head: u8) -> bool {
    let missing = |column: u32| all_if(column & 1 << head != 0) & source & !column;
    source != 0 && union(columns, columns, |column, _| missing(column)) != 0
}

#[inline]
pub(super) fn remove(columns: &mut [u32], atoms: u32) {
    update(columns, |column| column & !atoms);
}

/// The union of the `values` whose `keys` meet `set`.
#[inline]
pub(super) fn gather(values: &[u32], keys: &[u32], set: u32) -> u32 {
    union(values, keys, |value, key| all_if(key & set != 0) & value)
}

/// Keeps `atoms` in the columns whose `keys` meet `set`, and nothing in the others.
#[inline]
pub(super) fn keep(columns: &mut [u32], atoms: u32, keys: &[u32], set: u32) {
    let (chunks, keys) = (columns.as_chunks_mut::<LANES>().0, keys.as_chunks::<LANES>().0);
    for index in 0..chunks.len() {
        let (chunk, keys) = (chunks[index], keys[index]);
        chunks[index] = lanes(|lane| chunk[lane] & atoms & all_if(keys[lane] & set != 0));
    }
}

#[inline]
fn all_if(condition: bool) -> u32 {
    0u32.wrapping_sub(u32::from(condition))
}

#[inline]
fn lanes(lane: impl Fn(usize) -> u32) -> [u32; LANES] {
    [lane(0), lane(1), lane(2), lane(3)]
}

#[inline]
fn update(columns: &mut [u32], change: impl Fn(u32) -> u32) {
    let (chunks, rest) = columns.as_chunks_mut::<LANES>();
    for chunk in chunks {
        *chunk = lanes(|lane| change(chunk[lane]));
    }
    for column in rest {
        *column = change(*column);
    }
}

#[inline]
fn union(first: &[u32], second: &[u32], part: impl Fn(u32, u32) -> u32) -> u32 {
    let (chunks, rest) = first.as_chunks::<LANES>();
    let others = second.as_chunks::<LANES>().0;
    let mut sums = [0; LANES];
    for index in 0..chunks.len() {
        let (chunk, other) = (chunks[index], others[index]);
        sums = lanes(|lane| sums[lane] | part(chunk[lane], other[lane]));
    }
    let mut sum = sums[0] | sums[1] | sums[2] | sums[3];
    for index in first.len() - rest.len()..first.len() {
        sum |= part(first[index], second[index]);
    }
    sum
}
