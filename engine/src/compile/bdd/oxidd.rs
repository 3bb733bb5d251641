//! The nodes of diagrams, kept by OxiDD.

use oxidd_core::function::BooleanFunction;
use oxidd_core::util::{AllocResult, Own, Ref};
use oxidd_core::{HasApplyCache, HasLevel, InnerNode, LevelView, Manager as _, ManagerRef as _};
use rustc_hash::FxHashMap;

use super::cache::{BddEdge, Cache, Function, Manager, ManagerRef};
use super::{BYTES_PER_NODE, Bdd, MOST_CACHE_ENTRIES, STEPS_PER_RESULT};
use crate::budget::{Budget, Stop};

/// Operations recurse once for each level.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 2048 } else { 320 };
/// An operation is interrupted this often, so that the budget can be checked.
const RESULTS_PER_SLICE: usize = 1 << 14;

/// Makes functions over a fixed number of levels, level 0 at the top. Nothing is freed until
/// all of it is.
pub(in crate::compile) struct Bdds<'a, 'id> {
    manager: &'a Manager<'id>,
    budget: &'a Budget<'a>,
    edges: FxHashMap<Bdd, Own<BddEdge<'id>>>,
    results: usize,
    node_limit: usize,
}

/// Runs `work` on a new manager, with enough stack for its deepest operation.
pub(in crate::compile) fn with_bdds<T>(
    levels: usize,
    budget: &Budget,
    work: impl FnOnce(&mut Bdds) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let node_limit = (budget.memory() / BYTES_PER_NODE).min(1 << 28);
    // With room to spare, OxiDD's collector never wakes.
    let most_nodes = (node_limit as u64).min(budget.steps_left().saturating_mul(2)) as usize;
    let capacity = most_nodes / 8 * 9 + (1 << 18) + levels;
    let manager: ManagerRef =
        oxidd_manager_index::manager::new_manager(capacity as u32, 2, 1, Cache::new());
    let stack = levels * STACK_PER_LEVEL + (64 << 10);
    stacker::maybe_grow(stack, stack, || {
        manager.with_manager_exclusive(|manager| {
            manager.add_vars(levels as u32);
            let edges = FxHashMap::default();
            let mut bdds = Bdds { manager, budget, edges, results: 0, node_limit };
            let constants = [Function::f_edge(manager), Function::t_edge(manager)];
            assert_eq!(constants.map(|edge| bdds.keep(edge)), [Bdd::FALSE, Bdd::TRUE]);
            work(&mut bdds)
        })
    })
}

impl<'id> Bdds<'_, 'id> {
    /// The function with this top node. Its children must lie below `level`.
    pub(in crate::compile) fn node(
        &mut self,
        level: u32,
        low: Bdd,
        high: Bdd,
    ) -> Result<Bdd, Stop> {
        if low == high {
            return Ok(low);
        }
        self.budget.spend(STEPS_PER_RESULT)?;
        let children = [high, low].map(|child| self.manager.clone_edge(self.edge(child)));
        let edge = self.manager.level(level).get_or_insert(InnerNode::new(level, children));
        Ok(self.keep(edge.map_err(|_| Stop::Memory)?))
    }

    /// [`Bdds::ite`], where that is not [`trivial`](super::trivial).
    pub(super) fn apply(&mut self, condition: Bdd, high: Bdd, low: Bdd) -> Result<Bdd, Stop> {
        let start = self.results;
        // An operation that needs far more results than the cache can hold would thrash for ever.
        while self.results - start <= 16 * self.manager.apply_cache().table().len() {
            self.manager.apply_cache().table().steps_left = RESULTS_PER_SLICE;
            let [condition, high, low] = [condition, high, low].map(|it| self.edge(it));
            let result = Function::ite_edge(self.manager, condition, high, low);
            if let Some(result) = self.end_slice(result)? {
                return Ok(result);
            }
        }
        Err(Stop::Memory)
    }

    /// Pays for a slice of an operation, and returns the result unless it was interrupted.
    fn end_slice(&mut self, result: AllocResult<Own<BddEdge<'id>>>) -> Result<Option<Bdd>, Stop> {
        let result = self.keep(result.map_err(|_| Stop::Memory)?);
        let mut table = self.manager.apply_cache().table();
        let results = RESULTS_PER_SLICE - table.steps_left;
        self.results += results;
        self.budget.spend((results + 1) * STEPS_PER_RESULT)?;
        while self.results > 2 * table.len()
            && table.len() < MOST_CACHE_ENTRIES
            && table.bytes() < self.budget.memory() / 16
        {
            table.double();
        }
        if self.results > self.node_limit / 2 {
            let nodes = self.manager.approx_num_inner_nodes();
            self.budget.hold(nodes * BYTES_PER_NODE + table.bytes())?;
        }
        Ok((table.steps_left > 0).then_some(result))
    }

    /// The level of the top node, which for a constant is below all others.
    pub(in crate::compile) fn level(&self, function: Bdd) -> u32 {
        self.manager.get_node(self.edge(function)).level()
    }

    /// The low and high children of a function that is not constant.
    pub(in crate::compile) fn children(&mut self, function: Bdd) -> [Bdd; 2] {
        let node = self.manager.get_node(self.edge(function)).unwrap_inner();
        [1, 0].map(|index| self.manager.clone_edge(node.child(index))).map(|edge| self.keep(edge))
    }

    /// Maps each node under `roots` to a value, children first, starting from the values of
    /// false and true. `make` takes a level and the values of the low and high children.
    pub(super) fn fold<T: Copy>(
        &self,
        roots: &[Bdd],
        constants: [T; 2],
        mut make: impl FnMut(u32, T, T) -> T,
    ) -> Result<Vec<T>, Stop> {
        let mut values = constants.map(Some).to_vec();
        let mut path: Vec<_> = roots.iter().map(|root| self.edge(*root)).collect();
        while let Some(&edge) = path.last() {
            self.budget.spend(1)?;
            values.resize(values.len().max(edge.node_id() + 1), None);
            if values[edge.node_id()].is_some() {
                path.pop();
                continue;
            }
            let node = self.manager.get_node(edge).unwrap_inner();
            let (high, low) = (node.child(0), node.child(1));
            match [low, high].map(|child| values.get(child.node_id()).copied().flatten()) {
                [None, _] => path.push(low),
                [_, None] => path.push(high),
                [Some(low), Some(high)] => {
                    values[edge.node_id()] = Some(make(node.level(), low, high));
                }
            }
        }
        Ok(roots.iter().filter_map(|root| values[root.0 as usize]).collect())
    }

    fn edge(&self, function: Bdd) -> Ref<'_, BddEdge<'id>> {
        self.edges[&function].borrowed()
    }

    fn keep(&mut self, edge: Own<BddEdge<'id>>) -> Bdd {
        let function = Bdd(edge.node_id() as u32);
        if let Some(duplicate) = self.edges.insert(function, edge) {
            self.manager.drop_edge(duplicate);
        }
        function
    }
}

impl Drop for Bdds<'_, '_> {
    fn drop(&mut self) {
        self.edges.drain().for_each(|(_, edge)| self.manager.drop_edge(edge));
    }
}
