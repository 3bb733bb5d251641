//! Sets of small numbers, as the bits of a word.

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(word: u64) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(u64::trailing_zeros)
}
