//! Flat storage for a run of term ids, with the hash table that finds them.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

use super::{OPEN, TermId, VARIABLE};
use crate::fraction::Fraction;

/// An odd constant that spreads a number over all 64 bits.
pub(super) const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

/// What stands for the name in the [`StoredTerm`] of a term with no arguments.
pub(super) struct Tag;

impl Tag {
    pub(super) const ATOM: TermId = TermId(VARIABLE);
    pub(super) const STRING: TermId = TermId(VARIABLE | 1);
    pub(super) const INTEGER: TermId = TermId(VARIABLE | 2);
    pub(super) const FLOAT: TermId = TermId(VARIABLE | 3);
    pub(super) const BIG: TermId = TermId(VARIABLE | 4);
    pub(super) const NON_FINITE: TermId = TermId(VARIABLE | 5);
}

#[derive(Clone, Copy)]
pub(super) struct StoredTerm {
    pub(super) name: TermId,
    /// Where the arguments or the text are, or the two halves of a number.
    start: u32,
    end: u32,
    pub(super) size: u32,
    pub(super) variables: u32,
}

impl StoredTerm {
    fn leaf(kind: TermId, start: usize, end: usize) -> Self {
        Self { name: kind, start: start as u32, end: end as u32, size: 1, variables: 0 }
    }

    pub(super) fn bits(&self) -> u64 {
        u64::from(self.end) << 32 | u64::from(self.start)
    }
}

#[derive(Clone, Default)]
pub(super) struct Store {
    start: usize,
    entries: Vec<StoredTerm>,
    arguments: Vec<TermId>,
    text: String,
    bigs: Vec<BigInt>,
    floats: Vec<Fraction>,
    number_bytes: usize,
    /// Hashes are kept so that growing reads no entry.
    table: HashTable<(TermId, u32)>,
}

pub(super) fn hash(value: impl Hash) -> u32 {
    (FxBuildHasher.hash_one(value).wrapping_mul(SCATTER) >> 32) as u32
}

/// The hash that a `HashTable` needs, which reads both ends of it.
#[inline]
pub(in crate::ground) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Store {
    pub(super) fn starting_at(start: usize) -> Self {
        Self { start, ..Self::default() }
    }

    #[inline]
    pub(super) fn start(&self) -> usize {
        self.start
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.entries.len()
    }

    pub(super) fn reserve(&mut self, terms: usize) {
        self.entries.reserve(terms);
        self.table.reserve(terms, |slot| widen(slot.1));
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
            + size_of_val(&self.arguments[..])
            + self.text.len()
            + self.number_bytes
            + self.table.allocation_size()
    }

    #[inline]
    pub(super) fn entry(&self, term: TermId) -> &StoredTerm {
        &self.entries[term.position() - self.start]
    }

    #[inline]
    pub(super) fn arguments(&self, entry: &StoredTerm) -> &[TermId] {
        &self.arguments[entry.start as usize..entry.end as usize]
    }

    #[inline]
    pub(super) fn text(&self, entry: &StoredTerm) -> &str {
        &self.text[entry.start as usize..entry.end as usize]
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = (TermId, &str)> {
        let entries = self.entries.iter().zip(self.start as u32..);
        let texts = entries.filter(|(entry, _)| matches!(entry.name, Tag::ATOM | Tag::STRING));
        texts.map(|(entry, position)| (TermId(position), self.text(entry)))
    }

    pub(super) fn float(&self, entry: &StoredTerm) -> &Fraction {
        &self.floats[entry.start as usize]
    }

    pub(super) fn big(&self, entry: &StoredTerm) -> &BigInt {
        &self.bigs[entry.start as usize]
    }

    #[inline]
    pub(super) fn find(
        &self,
        hash: u32,
        is_same: impl Fn(&Self, &StoredTerm) -> bool,
    ) -> Option<TermId> {
        let matches = |slot: &(TermId, u32)| slot.1 == hash && is_same(self, self.entry(slot.0));
        self.table.find(widen(hash), matches).map(|slot| slot.0)
    }

    #[inline]
    pub(super) fn push_compound(
        &mut self,
        hash: u32,
        name: TermId,
        arguments: &[TermId],
        size: u32,
        variables: u32,
    ) -> TermId {
        let start = self.arguments.len() as u32;
        self.arguments.extend(arguments.iter().copied());
        self.push(
            hash,
            StoredTerm { name, start, end: self.arguments.len() as u32, size, variables },
        )
    }

    pub(super) fn push_text(&mut self, hash: u32, kind: TermId, text: &str) -> TermId {
        let start = self.text.len();
        self.text.push_str(text);
        self.push(hash, StoredTerm::leaf(kind, start, self.text.len()))
    }

    pub(super) fn push_bits(&mut self, hash: u32, kind: TermId, bits: u64) -> TermId {
        self.push(hash, StoredTerm::leaf(kind, bits as u32 as usize, (bits >> 32) as usize))
    }

    pub(super) fn push_float(&mut self, hash: u32, value: &Fraction) -> TermId {
        self.number_bytes += size_of::<Fraction>() + value.bits() as usize / 8;
        self.floats.push(value.clone());
        self.push(hash, StoredTerm::leaf(Tag::FLOAT, self.floats.len() - 1, 0))
    }

    pub(super) fn push_big(&mut self, hash: u32, value: &BigInt) -> TermId {
        self.number_bytes += size_of::<BigInt>() + value.bits() as usize / 8;
        self.bigs.push(value.clone());
        self.push(hash, StoredTerm::leaf(Tag::BIG, self.bigs.len() - 1, 0))
    }

    #[inline]
    fn push(&mut self, hash: u32, entry: StoredTerm) -> TermId {
        let term = TermId(self.end() as u32 | if entry.variables == 0 { 0 } else { OPEN });
        self.entries.push(entry);
        self.table.insert_unique(widen(hash), (term, hash), |slot| widen(slot.1));
        term
    }
}
