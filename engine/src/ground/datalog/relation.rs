//! Sets of tuples, with hash indexes on the columns that joins look them up by.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ground::index::{PredicateId, ground_mask, hash_arguments};
use crate::ground::terms::{TermId, hash_terms, widen};

/// A mask has a bit for each.
pub(super) const MOST_COLUMNS: usize = u32::BITS as usize;
/// The steps for storing a tuple, which misses the cache.
pub(super) const STEPS_PER_TUPLE: usize = 2;

const NO_ROW: u32 = u32::MAX;

/// The relation of each predicate.
pub(super) struct Relations {
    all: Vec<Relation>,
    bytes: usize,
}

/// Its tuples are in rows, in the order of their derivation.
#[derive(Default)]
pub(super) struct Relation {
    arity: usize,
    cells: Vec<TermId>,
    /// Every row, by the hash of its tuple.
    rows: HashTable<(u32, u32)>,
    /// How many rows are past their round, and how many the indexes have. Those between are recent.
    joined: u32,
    indexed: u32,
    indexes: Vec<ColumnIndex>,
    /// How many different values each column had, when there were this many rows.
    distinct: (Vec<usize>, usize),
}

/// The rows by the hash of the columns in `mask`, each linked to the one before it.
struct ColumnIndex {
    mask: u32,
    latest: FxHashMap<u32, u32>,
    previous: Vec<u32>,
}

/// How to find the rows with given values in some columns.
#[derive(Clone, Copy)]
pub(super) enum Access {
    WholeTuple,
    Index(usize),
}

impl Relations {
    pub(super) fn new(count: usize) -> Self {
        Self { all: (0..count).map(|_| Relation::default()).collect(), bytes: 0 }
    }

    /// Counts twice, for the room that growing leaves.
    pub(super) fn bytes(&self) -> usize {
        2 * self.bytes
    }

    /// Adds a tuple, and says whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, id: PredicateId, tuple: &[TermId]) -> bool {
        let Relation { arity, cells, rows, .. } = &mut self.all[id.index()];
        *arity = tuple.len();
        let (hash, row) = (hash_terms(tuple.iter().copied()), rows.len() as u32);
        let is_same =
            |it: &(u32, u32)| it.1 == hash && cells[it.0 as usize * *arity..][..*arity] == *tuple;
        let Entry::Vacant(free) = rows.entry(widen(hash), is_same, |it| widen(it.1)) else {
            return false;
        };
        free.insert((row, hash));
        cells.extend_from_slice(tuple);
        self.bytes += size_of_val(tuple) + size_of::<(u32, u32)>();
        true
    }

    /// Makes the unjoined tuples recent, lets lookups find them, and gives their number.
    pub(super) fn start_round(&mut self, id: PredicateId) -> usize {
        let relation = &mut self.all[id.index()];
        relation.indexed = relation.len() as u32;
        for position in 0..relation.indexes.len() {
            self.bytes += relation.update_index(position);
        }
        relation.recent_count()
    }

    /// Builds the index for the columns in `mask`, if one is needed.
    pub(super) fn access(&mut self, id: PredicateId, mask: u32, arity: usize) -> Access {
        if mask.count_ones() as usize == arity {
            return Access::WholeTuple;
        }
        let relation = &mut self.all[id.index()];
        let known = relation.indexes.iter().position(|it| it.mask == mask);
        Access::Index(known.unwrap_or_else(|| {
            let (latest, previous) = Default::default();
            relation.indexes.push(ColumnIndex { mask, latest, previous });
            self.bytes += relation.update_index(relation.indexes.len() - 1);
            relation.indexes.len() - 1
        }))
    }

    pub(super) fn matches<'s>(
        &'s mut self,
        id: PredicateId,
        arguments: &'s [TermId],
    ) -> impl Iterator<Item = &'s [TermId]> {
        let access = self.access(id, ground_mask(arguments), arguments.len());
        let agrees = |(wanted, value): (&TermId, &TermId)| wanted == value || !wanted.is_ground();
        self[id]
            .candidates(access, false, arguments)
            .filter(move |it| arguments.iter().zip(*it).all(agrees))
    }
}

impl std::ops::Index<PredicateId> for Relations {
    type Output = Relation;

    #[inline]
    fn index(&self, id: PredicateId) -> &Relation {
        &self.all[id.index()]
    }
}

impl std::ops::IndexMut<PredicateId> for Relations {
    fn index_mut(&mut self, id: PredicateId) -> &mut Relation {
        &mut self.all[id.index()]
    }
}

impl Relation {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn has_unjoined_tuples(&self) -> bool {
        (self.joined as usize) < self.len()
    }

    pub(super) fn recent_count(&self) -> usize {
        (self.indexed - self.joined) as usize
    }

    pub(super) fn finish_round(&mut self) {
        self.joined = self.indexed;
    }

    /// Every tuple that agrees with `key` in the columns of `access`, and perhaps a few others, the
    /// latest first.
    #[inline]
    pub(super) fn candidates<'s>(
        &'s self,
        access: Access,
        only_recent: bool,
        key: &[TermId],
    ) -> impl Iterator<Item = &'s [TermId]> + use<'s> {
        let (first, previous) = match access {
            Access::WholeTuple => (self.find(key), &[][..]),
            Access::Index(position) => {
                let index = &self.indexes[position];
                (index.latest.get(&hash_arguments(key, index.mask)).copied(), &index.previous[..])
            }
        };
        let oldest = if only_recent { self.joined } else { 0 };
        let next = |&row: &u32| previous.get(row as usize).copied().filter(|&it| it != NO_ROW);
        std::iter::successors(first, next)
            .take_while(move |&row| row >= oldest)
            .map(|row| self.row(row))
    }

    #[inline]
    pub(super) fn find(&self, tuple: &[TermId]) -> Option<u32> {
        let hash = hash_terms(tuple.iter().copied());
        self.rows.find(widen(hash), |it| it.1 == hash && self.row(it.0) == tuple).map(|it| it.0)
    }

    /// About how many tuples agree with one in the columns of `mask`, if those are independent.
    pub(super) fn fanout(&mut self, mask: u32) -> f64 {
        if self.len() > self.distinct.1 + self.distinct.1 / 2 {
            let count = |column| {
                self.cells[column..].iter().step_by(self.arity).collect::<FxHashSet<_>>().len()
            };
            self.distinct = ((0..self.arity).map(count).collect(), self.len());
        }
        let bound = self.distinct.0.iter().zip(0..).filter(|(_, column)| mask >> column & 1 == 1);
        bound.fold(self.len() as f64, |fanout, (&values, _)| fanout / values as f64)
    }

    /// Gives the bytes that it added.
    fn update_index(&mut self, position: usize) -> usize {
        let index = &mut self.indexes[position];
        let (rows, keys) = (index.previous.len()..self.indexed as usize, index.latest.len());
        for row in rows.clone() {
            let hash = hash_arguments(&self.cells[row * self.arity..][..self.arity], index.mask);
            index.previous.push(index.latest.insert(hash, row as u32).unwrap_or(NO_ROW));
        }
        size_of::<u32>() * (rows.len() + 2 * (index.latest.len() - keys))
    }

    #[inline]
    fn row(&self, row: u32) -> &[TermId] {
        &self.cells[row as usize * self.arity..][..self.arity]
    }
}
