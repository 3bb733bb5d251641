//! An OxiDD manager with an apply cache that grows with the work and can interrupt it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use oxidd_core::util::{DropWith, Own, Ref};
use oxidd_core::{ApplyCache, HasApplyCache, Manager as _, ManagerEventSubscriber};
use oxidd_manager_index::manager as index;
use oxidd_manager_index::node::fixed_arity::{NodeWithLevel, NodeWithLevelCons};
use oxidd_manager_index::terminal_manager::{StaticTerminalManager, StaticTerminalManagerCons};
use oxidd_rules_bdd::simple::{BDDFunction, BDDOp, BDDRules, BDDTerminal};

type BddNode<'id> = NodeWithLevel<'id, (), 2>;
type Terminals<'id> = StaticTerminalManager<'id, BDDTerminal, BddNode<'id>, (), 2>;
type Nodes = NodeWithLevelCons<2>;
type Constants = StaticTerminalManagerCons<BDDTerminal>;
pub(super) type BddEdge<'id> = index::Edge<'id, BddNode<'id>, ()>;
pub(super) type Manager<'id> =
    index::Manager<'id, BddNode<'id>, (), Terminals<'id>, BDDRules, Cache<'id>, 2>;
pub(super) type ManagerRef = index::ManagerRef<Nodes, (), Constants, ManagerParts, ManagerParts, 2>;
pub(super) type Function =
    BDDFunction<index::Function<Nodes, (), Constants, ManagerParts, ManagerParts, 2>>;

/// Tells OxiDD to build a manager from plain BDD rules and a [`Cache`].
pub(super) struct ManagerParts;

impl index::DiagramRulesCons<Nodes, (), Constants, ManagerParts, 2> for ManagerParts {
    type T<'id> = BDDRules;
}

impl index::ManagerDataCons<Nodes, (), Constants, ManagerParts, 2> for ManagerParts {
    type T<'id> = Cache<'id>;
}

/// Remembers results in a direct-mapped table, and counts each new one as a step.
///
/// OxiDD cannot be cancelled. So once its steps are used up the cache claims that every result
/// is false and stores none, and the operation drains at once. The caller throws that result
/// away and may ask again, which picks up from the results that were stored.
pub(super) struct Cache<'id>(Mutex<CacheTable<'id>>);

pub(super) struct CacheTable<'id> {
    entries: Vec<Option<(CacheKey, Own<BddEdge<'id>>)>>,
    pub(super) steps_left: usize,
}

/// The operands, with the operator in place of a missing third.
type CacheKey = [u32; 3];

const INITIAL_ENTRIES: usize = 1 << 11;

impl<'id> Cache<'id> {
    pub(super) fn new() -> Self {
        Self(Mutex::new(CacheTable { entries: empty(INITIAL_ENTRIES), steps_left: 0 }))
    }

    pub(super) fn table(&self) -> MutexGuard<'_, CacheTable<'id>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn empty<T>(count: usize) -> Vec<Option<T>> {
    std::iter::repeat_with(|| None).take(count).collect()
}

impl CacheTable<'_> {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// Each entry moves to one of two places that no other entry can take.
    pub(super) fn double(&mut self) {
        let larger = empty(2 * self.len());
        for entry in std::mem::replace(&mut self.entries, larger).into_iter().flatten() {
            let place = self.place(entry.0);
            self.entries[place] = Some(entry);
        }
    }

    #[inline]
    fn place(&self, [first, second, third]: CacheKey) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let pair = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(ODD);
        let hash = (pair.rotate_left(29) ^ u64::from(third)).wrapping_mul(ODD);
        (hash >> (u64::BITS - self.len().trailing_zeros())) as usize
    }
}

#[inline]
fn key<'id>(operator: BDDOp, operands: &[Ref<'_, BddEdge<'id>>]) -> CacheKey {
    let operand = |index: usize| operands.get(index).map(|edge| edge.raw().raw());
    [0, 1, 2].map(|index| operand(index).unwrap_or(u32::MAX - operator as u32))
}

impl<'id> ApplyCache<Manager<'id>, BDDOp> for Cache<'id> {
    #[inline]
    fn get_extended<const EDGES: usize, const NUMBERS: usize>(
        &self,
        manager: &Manager<'id>,
        operator: BDDOp,
        (operands, _): (&[Ref<'_, BddEdge<'id>>], &[u32]),
    ) -> Option<([Own<BddEdge<'id>>; EDGES], [u32; NUMBERS])> {
        let (table, key) = (self.table(), key(operator, operands));
        if table.steps_left == 0 {
            let nothing = || manager.get_terminal(BDDTerminal::False).expect("it is static");
            return Some((std::array::from_fn(|_| nothing()), [0; NUMBERS]));
        }
        let (_, result) = table.entries[table.place(key)].as_ref().filter(|it| it.0 == key)?;
        Some((std::array::from_fn(|_| manager.clone_edge(result.borrowed())), [0; NUMBERS]))
    }

    #[inline]
    fn add_extended(
        &self,
        manager: &Manager<'id>,
        operator: BDDOp,
        (operands, _): (&[Ref<'_, BddEdge<'id>>], &[u32]),
        (results, _): (&[Ref<'_, BddEdge<'id>>], &[u32]),
    ) {
        let (mut table, key) = (self.table(), key(operator, operands));
        if table.steps_left == 0 {
            return;
        }
        table.steps_left -= 1;
        let place = table.place(key);
        let entry = (key, manager.clone_edge(results[0]));
        if let Some((_, evicted)) = table.entries[place].replace(entry) {
            manager.drop_edge(evicted);
        }
    }

    fn clear(&self, manager: &Manager<'id>) {
        for (_, result) in self.table().entries.iter_mut().filter_map(Option::take) {
            manager.drop_edge(result);
        }
    }
}

impl<'id> HasApplyCache<Manager<'id>, BDDOp> for Cache<'id> {
    type ApplyCache = Self;

    fn apply_cache(&self) -> &Self {
        self
    }

    fn apply_cache_mut(&mut self) -> &mut Self {
        self
    }
}

impl<'id> DropWith<BddEdge<'id>> for Cache<'id> {
    fn drop_with(self, drop_edge: impl Fn(Own<BddEdge<'id>>)) {
        self.table().entries.drain(..).flatten().for_each(|(_, result)| drop_edge(result));
    }
}

impl<'id> ManagerEventSubscriber<Manager<'id>> for Cache<'id> {
    fn pre_gc(&self, manager: &Manager<'id>) {
        self.clear(manager);
    }
}
