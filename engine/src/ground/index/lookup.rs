//! Finds the clauses that may match a call, by hashing its ground arguments.

use std::sync::OnceLock;

use super::{ClauseId, Index, IndexedPredicate};
use crate::ground::terms::{TermId, hash_terms};

/// Up to this many clauses, trying each is quicker than hashing.
const FEW_CLAUSES: usize = 4;

/// The lookups of one predicate, each built when first needed.
#[derive(Default)]
pub(super) struct Lookups {
    /// A bit for each argument that is ground in most heads.
    usable: OnceLock<u32>,
    first: OnceLock<Box<Lookup>>,
}

/// The clauses by the hash of the arguments in `mask`.
struct Lookup {
    mask: u32,
    /// Where each bucket starts in `clauses`, and where the last ends.
    starts: Vec<u32>,
    clauses: Vec<ClauseId>,
    /// The clauses with a variable in one of the arguments.
    open: Vec<ClauseId>,
    /// The mean size of the buckets that are in use.
    fanout: f32,
    next: OnceLock<Box<Lookup>>,
}

/// Clauses in source order: all that match a call, and perhaps a few that do not.
#[derive(Clone, Copy, Default)]
pub(in crate::ground) struct Candidates<'a> {
    hashed: &'a [ClauseId],
    open: &'a [ClauseId],
}

impl Candidates<'_> {
    #[inline]
    pub(in crate::ground) fn len(&self) -> usize {
        self.hashed.len() + self.open.len()
    }

    #[inline]
    pub(in crate::ground) fn is_empty(&self) -> bool {
        self.hashed.is_empty() && self.open.is_empty()
    }
}

impl Iterator for Candidates<'_> {
    type Item = ClauseId;

    #[inline]
    fn next(&mut self) -> Option<ClauseId> {
        let is_open_next =
            self.open.first().is_some_and(|open| self.hashed.first().is_none_or(|it| open < it));
        if is_open_next { &mut self.open } else { &mut self.hashed }.split_off_first().copied()
    }
}

impl Index {
    #[inline]
    pub(in crate::ground) fn candidates<'a>(
        &'a self,
        predicate: &'a IndexedPredicate,
        arguments: &[TermId],
    ) -> Candidates<'a> {
        let Some(lookup) = self.lookup(predicate, ground_mask(arguments)) else {
            return Candidates { hashed: &predicate.clauses, open: &[] };
        };
        let bucket = bucket(arguments, lookup.mask, lookup.starts.len() - 1);
        let hashed =
            &lookup.clauses[lookup.starts[bucket] as usize..lookup.starts[bucket + 1] as usize];
        Candidates { hashed, open: &lookup.open }
    }

    /// About how many clauses match a call that binds the arguments in `mask`.
    pub(in crate::ground) fn fanout(&self, predicate: &IndexedPredicate, mask: u32) -> f32 {
        let all = predicate.clauses.len() as f32;
        self.lookup(predicate, mask)
            .map_or(if mask == 0 { all } else { all.min(1.0) }, |it| it.fanout)
    }

    #[inline]
    fn lookup<'a>(&'a self, predicate: &'a IndexedPredicate, mask: u32) -> Option<&'a Lookup> {
        if mask == 0 || predicate.clauses.len() <= FEW_CLAUSES {
            return None;
        }
        let mask = mask & predicate.lookups.usable.get_or_init(|| self.usable_arguments(predicate));
        if mask == 0 {
            return None;
        }
        let mut slot = &predicate.lookups.first;
        loop {
            let lookup = slot.get_or_init(|| Box::new(self.build_lookup(predicate, mask)));
            if lookup.mask == mask {
                return Some(lookup);
            }
            slot = &lookup.next;
        }
    }

    fn usable_arguments(&self, predicate: &IndexedPredicate) -> u32 {
        if predicate.rules.is_empty() {
            return u32::MAX;
        }
        let mut counts = [0; 32];
        for &clause in &predicate.clauses {
            for (count, argument) in counts.iter_mut().zip(self.head_arguments(clause)) {
                *count += usize::from(argument.is_ground());
            }
        }
        let is_usable = |position: &usize| 2 * counts[*position] > predicate.clauses.len();
        (0..32).filter(is_usable).map(|position| 1 << position).sum()
    }

    fn build_lookup(&self, predicate: &IndexedPredicate, mask: u32) -> Lookup {
        let buckets = 2 * predicate.clauses.len();
        let (mut starts, mut open) = (vec![0u32; buckets + 1], Vec::new());
        let mut placed = Vec::with_capacity(predicate.clauses.len());
        for &clause in &predicate.clauses {
            let arguments = self.head_arguments(clause);
            if ground_mask(arguments) & mask == mask {
                placed.push((clause, bucket(arguments, mask, buckets) as u32));
            } else {
                open.push(clause);
            }
        }
        placed.iter().for_each(|&(_, bucket)| starts[bucket as usize] += 1);
        let (mut end, mut used) = (0, 0);
        for start in &mut starts {
            used += u32::from(*start > 0);
            end += *start;
            *start = end;
        }
        let mut clauses = vec![ClauseId(0); placed.len()];
        for &(clause, bucket) in placed.iter().rev() {
            starts[bucket as usize] -= 1;
            clauses[starts[bucket as usize] as usize] = clause;
        }
        let fanout = placed.len() as f32 / used.max(1) as f32 + open.len() as f32;
        Lookup { mask, starts, clauses, open, fanout, next: OnceLock::new() }
    }

    fn head_arguments(&self, clause: ClauseId) -> &[TermId] {
        self.terms.arguments(self.clause(clause).head)
    }
}

/// A bit for each ground argument among the first 32.
#[inline]
pub(in crate::ground) fn ground_mask(arguments: &[TermId]) -> u32 {
    arguments.iter().zip(0..32).map(|(it, position)| u32::from(it.is_ground()) << position).sum()
}

/// A hash of the arguments in `mask`.
#[inline]
pub(in crate::ground) fn hash_arguments(arguments: &[TermId], mask: u32) -> u32 {
    let key = arguments.iter().zip(0..32).filter(|(_, position)| mask >> position & 1 == 1);
    hash_terms(key.map(|(&it, _)| it))
}

#[inline]
fn bucket(arguments: &[TermId], mask: u32, buckets: usize) -> usize {
    ((u64::from(hash_arguments(arguments, mask)) * buckets as u64) >> 32) as usize
}
