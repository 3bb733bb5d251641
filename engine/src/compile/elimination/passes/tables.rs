//! The tables of one tree under some weights, each computed when it is first needed.
//!
//! The value of a node is the sum of products below it, and its derivative is that of everything
//! else. So the derivative by a leaf needs only the values beside the path down to it. After a
//! leaf changes, only the tables on the way from there to the next leaf that is read are computed
//! again (Shenoy, "Binary join trees for computing marginals", 1997).

use super::super::batches::LeafTest;
use super::super::factors::FactorCell;
use super::super::schedule::{JoinLoops, NodeSource, Schedule, slice};
use super::kernels::Kernel;
use super::number::{Scalar, ScaledTable, Underflow};
use super::weights::TermWeights;

/// A tree and what it reads.
#[derive(Clone, Copy)]
pub(super) struct TreeContext<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) cells: &'a [FactorCell],
    pub(super) checkpoint: &'a dyn Fn(),
}

pub(super) struct TreeTables<'a, T> {
    context: TreeContext<'a>,
    weights: &'a TermWeights<T>,
    values: Vec<Option<ScaledTable<T>>>,
    /// The tests that restrict each leaf of ones.
    tests: Vec<Option<&'a LeafTest>>,
    /// The derivatives by some nodes on one path down from the root.
    path: Vec<(u32, ScaledTable<T>)>,
    /// How many leaves before each node are going to be read, or `None` to keep every table.
    reads_before: Option<Vec<u32>>,
}

impl<'a, T: Scalar> TreeTables<'a, T> {
    /// Tables that are all kept, so that leaves may be changed and read in any order.
    pub(super) fn kept(context: TreeContext<'a>, weights: &'a TermWeights<T>) -> Self {
        let count = context.schedule.nodes.len();
        let values = std::iter::repeat_with(|| None).take(count).collect();
        Self {
            context,
            weights,
            values,
            tests: vec![None; count],
            path: Vec::new(),
            reads_before: None,
        }
    }

    /// Tables that are freed as soon as reading these `leaves`, in ascending order, allows.
    pub(super) fn for_reading(
        context: TreeContext<'a>,
        weights: &'a TermWeights<T>,
        leaves: &[u32],
    ) -> Self {
        let mut reads_before = vec![0; context.schedule.nodes.len() + 1];
        leaves.iter().for_each(|leaf| reads_before[*leaf as usize + 1] = 1);
        (1..reads_before.len()).for_each(|node| reads_before[node] += reads_before[node - 1]);
        Self { reads_before: Some(reads_before), ..Self::kept(context, weights) }
    }

    /// Leaves only the worlds that pass `test`.
    pub(super) fn restrict(&mut self, test: &'a LeafTest) {
        self.tests[test.leaf as usize] = Some(test);
        self.climb_to(test.leaf);
        let mut node = test.leaf;
        while self.values[node as usize].take().is_some() {
            node = self.context.schedule.node(node).parent;
        }
    }

    pub(super) fn value(&mut self, node: u32) -> Result<&ScaledTable<T>, Underflow> {
        let mut pending = smallvec::SmallVec::<[u32; 16]>::from_slice(&[node]);
        while let Some(&node) = pending.last() {
            let is_missing = |node: &u32| self.values[*node as usize].is_none();
            let table = match &self.context.schedule.node(node).source {
                _ if !is_missing(&node) => {
                    pending.pop();
                    continue;
                }
                NodeSource::Join(join) => match [join.big, join.small].into_iter().find(is_missing)
                {
                    Some(child) => {
                        pending.push(child);
                        continue;
                    }
                    None => self.join(node, join)?,
                },
                _ => self.leaf(node),
            };
            self.values[node as usize] = Some(table);
        }
        Ok(self.known(node))
    }

    /// The value of a node that has been computed and kept.
    pub(super) fn known(&self, node: u32) -> &ScaledTable<T> {
        self.values[node as usize].as_ref().expect("the table is kept")
    }

    pub(super) fn derivative(&mut self, leaf: u32) -> Result<&ScaledTable<T>, Underflow> {
        let schedule = self.context.schedule;
        self.climb_to(leaf);
        if self.path.is_empty() {
            self.path.push((schedule.root(), ScaledTable::plain(vec![T::ONE])));
        }
        while let node = self.path[self.path.len() - 1].0
            && let NodeSource::Join(join) = &schedule.node(node).source
        {
            let is_small = schedule.is_below(leaf, join.small);
            let (child, sibling) =
                if is_small { (join.small, join.big) } else { (join.big, join.small) };
            self.value(sibling)?;
            let (above, beside) = (&self.path[self.path.len() - 1].1, self.known(sibling));
            let table =
                self.product(child, join, [above, beside], |kernel, entries| match is_small {
                    true => kernel.by_small(entries, &beside.entries, &above.entries),
                    false => kernel.by_big(&beside.entries, entries, &above.entries),
                })?;
            if sibling < child || !self.is_read_below(sibling) {
                self.path.truncate(self.path.len() - usize::from(self.reads_before.is_some()));
            }
            if !self.is_read_after(node) {
                self.values[sibling as usize] = None;
            }
            self.path.push((child, table));
        }
        Ok(&self.path[self.path.len() - 1].1)
    }

    /// Forgets the derivatives by nodes that `leaf` is not below.
    fn climb_to(&mut self, leaf: u32) {
        let schedule = self.context.schedule;
        while self.path.pop_if(|(node, _)| !schedule.is_below(leaf, *node)).is_some() {}
    }

    fn is_read_below(&self, node: u32) -> bool {
        let first = self.context.schedule.node(node).first as usize;
        self.reads_before.as_ref().is_none_or(|reads| reads[first] < reads[node as usize + 1])
    }

    /// Whether a later read needs the value of `node`.
    fn is_read_after(&self, node: u32) -> bool {
        self.reads_before.as_ref().is_none_or(|reads| reads[node as usize] < reads[reads.len() - 1])
    }

    fn leaf(&self, leaf: u32) -> ScaledTable<T> {
        let (node, terms) = (self.context.schedule.node(leaf), &self.weights.terms);
        let NodeSource::Factor { cells, is_packed, .. } = &node.source else {
            let passes = |it| self.tests[leaf as usize].is_none_or(|test| test.values.contains(it));
            let entries = (0..node.size).map(|it| if passes(it) { T::ONE } else { T::ZERO });
            return ScaledTable::plain(entries.collect());
        };
        let cells = slice(self.context.cells, cells);
        let entries = if *is_packed {
            cells.iter().map(|cell| terms[cell.term as usize]).collect()
        } else {
            let mut entries = vec![T::ZERO; node.size as usize];
            cells.iter().for_each(|cell| entries[cell.index as usize] = terms[cell.term as usize]);
            entries
        };
        ScaledTable { spread: self.weights.spread, ..ScaledTable::plain(entries) }
    }

    fn join(&mut self, node: u32, join: &JoinLoops) -> Result<ScaledTable<T>, Underflow> {
        let (small, big) = (self.known(join.small), self.known(join.big));
        let table = self.product(node, join, [small, big], |kernel, entries| {
            kernel.join(&small.entries, &big.entries, entries);
        })?;
        for (child, sibling) in [(join.small, join.big), (join.big, join.small)] {
            if !self.is_read_below(sibling) {
                self.values[child as usize] = None;
            }
        }
        Ok(table)
    }

    /// A table with the size of `node`, which `fill` makes of products of two `operands`.
    fn product(
        &self,
        node: u32,
        join: &JoinLoops,
        [a, b]: [&ScaledTable<T>; 2],
        fill: impl FnOnce(&Kernel, &mut [T]),
    ) -> Result<ScaledTable<T>, Underflow> {
        let TreeContext { schedule, checkpoint, .. } = self.context;
        let kernel = Kernel::new(join, &schedule.loops, checkpoint);
        let mut entries = vec![T::ZERO; schedule.node(node).size as usize];
        fill(&kernel, &mut entries);
        let mut table =
            ScaledTable { entries, scale: a.scale * b.scale, spread: a.spread + b.spread };
        T::settle(&mut table, kernel.products())?;
        Ok(table)
    }
}
