//! The nodes of diagrams in a browser, which has no threads for OxiDD, nor stack for its recursion.
//!
//! This is the `ite` of Brace, Rudell and Bryant, "Efficient implementation of a BDD package"
//! (1990). `ite(f, g, h)` takes the top variable `x` of its operands, finds `ite` of their parts
//! for `x` false and for `x` true, and looks the node with those children up in a unique table.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{BYTES_PER_NODE, Bdd, MOST_CACHE_ENTRIES, STEPS_PER_RESULT, trivial};
use crate::budget::{Budget, Stop};

const FIRST_CACHE_ENTRIES: usize = 1 << 11;

/// Has the methods of OxiDD's `Bdds`. Nothing is freed until all of it is.
pub(in crate::compile) struct NodeTable<'a> {
    budget: &'a Budget<'a>,
    /// The level, and the low and high children, of each function. Children come first.
    nodes: Vec<(u32, [Bdd; 2])>,
    unique: HashTable<Bdd>,
    /// Operands with their result, direct-mapped. An empty entry is true too.
    cache: Vec<([Bdd; 3], Bdd)>,
    results: usize,
}

/// What is left to do of an operation.
enum IteTask {
    Split([Bdd; 3]),
    /// Makes a node at this level from the last two results.
    Join([Bdd; 3], u32),
}

impl<'a> NodeTable<'a> {
    pub(super) fn new(budget: &'a Budget<'a>) -> Self {
        let nodes = [Bdd::FALSE, Bdd::TRUE].map(|it| (u32::MAX, [it; 2])).to_vec();
        let cache = vec![([Bdd::FALSE; 3], Bdd::FALSE); FIRST_CACHE_ENTRIES];
        Self { budget, nodes, unique: HashTable::new(), cache, results: 0 }
    }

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
        let (nodes, node) = (&mut self.nodes, (level, [low, high]));
        let hash = FxBuildHasher.hash_one(node);
        if let Some(found) = self.unique.find(hash, |it| nodes[it.0 as usize] == node) {
            return Ok(*found);
        }
        self.budget.hold(nodes.len() * BYTES_PER_NODE + size_of_val(&self.cache[..]))?;
        let made = Bdd(nodes.len() as u32);
        nodes.push(node);
        self.unique.insert_unique(hash, made, |it| FxBuildHasher.hash_one(nodes[it.0 as usize]));
        Ok(made)
    }

    pub(super) fn apply(&mut self, condition: Bdd, high: Bdd, low: Bdd) -> Result<Bdd, Stop> {
        let (mut tasks, mut results) = (vec![IteTask::Split([condition, high, low])], Vec::new());
        while let Some(task) = tasks.pop() {
            match task {
                IteTask::Split([condition, high, low]) => {
                    let high = if high == condition { Bdd::TRUE } else { high };
                    let low = if low == condition { Bdd::FALSE } else { low };
                    let operands = [condition, high, low];
                    if let Some(result) = trivial(operands).or_else(|| self.recall(operands)) {
                        results.push(result);
                        continue;
                    }
                    let level = self.level(condition).min(self.level(high)).min(self.level(low));
                    let part = |side| operands.map(|it| self.cofactor(it, level, side));
                    tasks.push(IteTask::Join(operands, level));
                    tasks.extend([IteTask::Split(part(1)), IteTask::Split(part(0))]);
                }
                IteTask::Join(operands, level) => {
                    self.budget.spend(1)?;
                    let first = results.len() - 2;
                    results[first] = self.node(level, results[first], results[first + 1])?;
                    results.pop();
                    self.remember(operands, results[first]);
                }
            }
        }
        Ok(results[0])
    }

    fn cofactor(&self, function: Bdd, level: u32, side: usize) -> Bdd {
        if self.level(function) == level { self.children(function)[side] } else { function }
    }

    fn place(&self, operands: [Bdd; 3]) -> usize {
        FxBuildHasher.hash_one(operands) as usize & (self.cache.len() - 1)
    }

    fn recall(&self, operands: [Bdd; 3]) -> Option<Bdd> {
        let (known, result) = self.cache[self.place(operands)];
        (known == operands).then_some(result)
    }

    fn remember(&mut self, operands: [Bdd; 3], result: Bdd) {
        self.results += 1;
        if self.results > 2 * self.cache.len() {
            self.results = 0;
            let has_room = size_of_val(&self.cache[..]) < self.budget.memory() / 16;
            if has_room && self.cache.len() < MOST_CACHE_ENTRIES {
                // Each entry is then in both of the places where it may be sought.
                self.cache.extend_from_within(..);
            }
        }
        let place = self.place(operands);
        self.cache[place] = (operands, result);
    }

    pub(in crate::compile) fn level(&self, function: Bdd) -> u32 {
        self.nodes[function.0 as usize].0
    }

    pub(in crate::compile) fn children(&self, function: Bdd) -> [Bdd; 2] {
        self.nodes[function.0 as usize].1
    }

    pub(super) fn fold<T: Copy>(
        &self,
        roots: &[Bdd],
        constants: [T; 2],
        mut make: impl FnMut(u32, T, T) -> T,
    ) -> Result<Vec<T>, Stop> {
        let mut values = constants.map(Some).to_vec();
        values.resize(self.nodes.len(), None);
        let mut path = roots.to_vec();
        while let Some(&function) = path.last() {
            self.budget.spend(1)?;
            let [low, high] = self.children(function);
            match [function, low, high].map(|it| values[it.0 as usize]) {
                [Some(_), ..] => _ = path.pop(),
                [_, None, _] => path.push(low),
                [_, _, None] => path.push(high),
                [_, Some(low), Some(high)] => {
                    values[function.0 as usize] = Some(make(self.level(function), low, high));
                }
            }
        }
        Ok(roots.iter().filter_map(|root| values[root.0 as usize]).collect())
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashMap;

    use super::*;

    /// Bit `w` of each is the value of a variable in world `w`.
    fn truth_tables() -> [u128; 7] {
        std::array::from_fn(|level| (0..128).map(|world| (world >> level & 1) << world).sum())
    }

    #[test]
    fn each_truth_table_has_one_diagram() {
        let (budget, variables) = (Budget::untimed(), truth_tables());
        let (mut table, mut random) = (NodeTable::new(&budget), fastrand::Rng::with_seed(1));
        let mut made = vec![(Bdd::FALSE, 0), (Bdd::TRUE, u128::MAX)];
        for (level, truth) in (0..).zip(variables) {
            made.push((table.node(level, Bdd::FALSE, Bdd::TRUE).unwrap(), truth));
        }
        for _ in 0..5000 {
            let [condition, high, low] = [(); 3].map(|()| made[random.usize(..made.len())]);
            let function = table.apply(condition.0, high.0, low.0).unwrap();
            made.push((function, condition.1 & high.1 | !condition.1 & low.1));
        }
        assert!(table.cache.len() > FIRST_CACHE_ENTRIES);

        let (functions, truths): (Vec<_>, Vec<_>) = made.iter().copied().unzip();
        let evaluate = |level: u32, low, high| {
            variables[level as usize] & high | !variables[level as usize] & low
        };
        assert_eq!(table.fold(&functions, [0, u128::MAX], evaluate).unwrap(), truths);
        let by_truth: FxHashMap<_, _> = truths.into_iter().zip(functions).collect();
        assert!(made.iter().all(|(function, truth)| by_truth[truth] == *function));
    }

    #[test]
    fn depth_needs_no_stack_and_size_is_limited() {
        let negated_chain = |budget: &Budget| {
            let mut table = NodeTable::new(budget);
            let chain =
                (0..100_000).try_rfold(Bdd::TRUE, |it, at| table.node(at, Bdd::FALSE, it))?;
            table.apply(chain, Bdd::FALSE, Bdd::TRUE).map(|it| table.children(it)[0])
        };
        assert_eq!(negated_chain(&Budget::untimed()), Ok(Bdd::TRUE));
        let small = Budget::untimed().beside((1 << 30) - 150_000 * BYTES_PER_NODE);
        assert_eq!(negated_chain(&small), Err(Stop::Memory));
    }
}
