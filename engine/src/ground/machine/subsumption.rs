//! Call subsumption: answers `p(a, X)` from the complete table of `p(_, _)`, if there is one.

use rustc_hash::FxHashMap;

use super::tables::{AnswerId, TableId, TableSpace};
use crate::ground::grounding::Instance;
use crate::ground::index::{PredicateId, ground_mask, hash_arguments};
use crate::ground::terms::{TermId, Terms};

#[derive(Default)]
pub(super) struct Subsumption {
    tables: FxHashMap<PredicateId, TableId>,
    /// For each set of ground arguments that calls have had, the answers by their hash.
    lookups: FxHashMap<(PredicateId, u32), FxHashMap<u32, AnswerId>>,
}

impl Subsumption {
    /// Takes a complete table that specific calls agree with, if its call is the most general.
    pub(super) fn offer(&mut self, table: TableId, terms: &Terms, tables: &TableSpace) {
        let arguments = terms.arguments(tables[table].call);
        if !arguments.is_empty()
            && arguments.iter().zip(0..).all(|(it, number)| it.as_variable() == Some(number))
        {
            self.tables.insert(tables[table].predicate, table);
        }
    }

    /// The first of some answers among which are all that match `call`.
    #[inline]
    pub(super) fn answers(
        &mut self,
        predicate: PredicateId,
        call: TermId,
        terms: &Terms,
        tables: &mut TableSpace,
    ) -> Option<AnswerId> {
        let table = *self.tables.get(&predicate)?;
        let mask = ground_mask(terms.arguments(call));
        if mask == 0 {
            return Some(tables[table].first_answer);
        }
        let key = |term| hash_arguments(terms.arguments(term), mask);
        let lookup = self.lookups.entry((predicate, mask)).or_insert_with(|| {
            let mut instances: Vec<Instance> = tables.instances(table).collect();
            instances.sort_by_cached_key(|it| key(it.term));
            let buckets = instances.chunk_by(|a, b| key(a.term) == key(b.term));
            buckets.map(|bucket| (key(bucket[0].term), tables.add_loose_answers(bucket))).collect()
        });
        Some(lookup.get(&key(call)).copied().unwrap_or_default())
    }
}
