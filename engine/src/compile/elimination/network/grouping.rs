//! Decides which of the units with the same parents share a variable.
//!
//! A row of a network's table that is certain of its value is a plain rule, so the values of one
//! node may be spread over several units. These never fire on the same row, and tend to have the
//! same readers. Leaving them apart multiplies domains that should add up. Joining strangers ties
//! their readers together.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;
use crate::logic::Atom;

/// A unit is compared with no more groups than this, which keeps the work linear.
const MOST_GROUPS_TRIED: usize = 24;
/// Units with no reader in common are joined only if no row fires more units than this. Then few
/// variables come of it, and each is no worse than a copy of the parents.
const MOST_STRANGERS: u32 = 4;

/// A unit that fits in a table.
pub(super) struct Candidate<'a> {
    /// Where it is among its siblings.
    pub(super) position: usize,
    pub(super) atoms: &'a [Atom],
    /// Its lists of fired rows, one for each clause.
    pub(super) clauses: Range<usize>,
    pub(super) is_random: bool,
}

#[derive(Default)]
struct UnitGroup {
    members: Vec<u32>,
    rows: FxHashSet<u32>,
    readers: FxHashSet<u32>,
    is_random: bool,
}

/// Groups of positions in `candidates`. In a group with a choice, no two fire on the same row.
pub(super) fn group<'a>(
    candidates: &[Candidate],
    rows: &Lists<u32>,
    row_count: usize,
    readers: impl Fn() -> &'a Lists<u32>,
    budget: &Budget,
) -> Result<Lists<u32>, Stop> {
    let mut groups = Lists::default();
    if let [_] = candidates {
        groups.push([0]);
        return Ok(groups);
    }
    let rows_of = |it: &Candidate| it.clauses.clone().flat_map(|clause| &rows[clause]).copied();
    // For each row, the last unit that fires on it and how many do.
    let mut firing = vec![(u32::MAX, 0); row_count];
    let mut partial = Vec::new();
    for (index, candidate) in (0..).zip(candidates) {
        let mut count = 0;
        for row in rows_of(candidate) {
            let (last, depth) = &mut firing[row as usize];
            let is_new = std::mem::replace(last, index) != index;
            (*depth, count) = (*depth + u32::from(is_new), count + usize::from(is_new));
        }
        if count == row_count { groups.push([index]) } else { partial.push(index) }
    }
    let depth = firing.iter().map(|it| it.1).max().unwrap_or(0) - groups.len() as u32;
    if depth <= 1 {
        groups.push(partial);
        return Ok(groups);
    }
    let single = |index: u32| {
        let candidate = &candidates[index as usize];
        let readers = candidate.atoms.iter().flat_map(|atom| &readers()[atom.index()]);
        UnitGroup {
            members: vec![index],
            rows: rows_of(candidate).collect(),
            readers: readers.copied().collect(),
            is_random: candidate.is_random,
        }
    };
    budget.spend(rows.size() / 2)?;
    let mut merged = merge(partial.into_iter().map(single).collect(), row_count, false, budget)?;
    if depth <= MOST_STRANGERS {
        merged = merge(merged, row_count, true, budget)?;
    }
    // What is left of the certain units shares one more variable, overlap as it may.
    let mut left_over = Vec::new();
    for group in merged {
        match group.is_random || group.rows.len() == row_count {
            true => groups.push(group.members),
            false => left_over.extend(group.members),
        }
    }
    groups.push(left_over);
    Ok(groups)
}

/// Puts each group with the earlier one that it fits and shares the most readers with.
fn merge(
    mut groups: Vec<UnitGroup>,
    row_count: usize,
    joins_strangers: bool,
    budget: &Budget,
) -> Result<Vec<UnitGroup>, Stop> {
    groups.sort_by_key(|group| Reverse((group.is_random, group.rows.len())));
    let mut merged: Vec<UnitGroup> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for group in groups {
        budget.spend(8 + open.len() * (1 + group.readers.len() / 4))?;
        let score = |index: &usize| {
            let other = &merged[*index];
            let shared = group.readers.intersection(&other.readers).count();
            let is_kin = 2 * shared > group.readers.len().min(other.readers.len());
            let fits = (joins_strangers || is_kin) && group.rows.is_disjoint(&other.rows);
            let completes = group.rows.len() + other.rows.len() == row_count;
            fits.then_some((shared, completes, Reverse(*index)))
        };
        match open.iter().filter_map(score).max() {
            Some((.., Reverse(index))) => {
                let other = &mut merged[index];
                other.members.extend(group.members);
                other.rows.extend(group.rows);
                other.readers.extend(group.readers);
            }
            None => {
                open.push(merged.len());
                merged.push(group);
            }
        }
        open.retain(|index| merged[*index].rows.len() < row_count);
        open.drain(..open.len().saturating_sub(MOST_GROUPS_TRIED));
    }
    Ok(merged)
}
