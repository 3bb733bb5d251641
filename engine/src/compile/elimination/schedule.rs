//! A tree with the lists of all its joins: the compiled form of one batch. It holds no weights.

use std::ops::Range;

use super::batches::LeafTest;
use super::factors::FactorCell;

/// Positions in the two tables of a join and in its result, or distances between positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Triple {
    pub(super) small: u32,
    pub(super) big: u32,
    pub(super) result: u32,
}

impl std::ops::Add for Triple {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            small: self.small + other.small,
            big: self.big + other.big,
            result: self.result + other.result,
        }
    }
}

/// Three nested loops. For each sum `t` of an outer and a middle triple, and each `i`,
/// `result[t.result + i] += small[t.small] * big[t.big + inner[i]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct JoinLoops {
    pub(super) small: u32,
    pub(super) big: u32,
    pub(super) outer: Range<u32>,
    pub(super) middle: Range<u32>,
    pub(super) inner: Range<u32>,
    /// The middle and inner loops stay within a block of this many entries of the result.
    pub(super) block: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NodeSource {
    /// A packed table has one entry for each cell, and no zeros between them.
    Factor {
        cells: Range<u32>,
        terms: Range<u32>,
        is_packed: bool,
    },
    Ones,
    Join(JoinLoops),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ScheduleNode {
    pub(super) source: NodeSource,
    /// The number of its entries.
    pub(super) size: u32,
    /// The first node below it, or itself.
    pub(super) first: u32,
    /// The root is its own parent.
    pub(super) parent: u32,
}

/// The lists of all the joins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Loops {
    pub(super) triples: Vec<Triple>,
    pub(super) offsets: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Schedule {
    /// Each comes right after those below it.
    pub(super) nodes: Vec<ScheduleNode>,
    pub(super) loops: Loops,
    pub(super) questions: Vec<LeafTest>,
    pub(super) switches: Vec<LeafTest>,
    /// The batches whose evidence it has.
    pub(super) parts: Vec<u32>,
}

/// A table that is about to be joined.
pub(super) struct Operand<'a> {
    pub(super) node: u32,
    /// Its vertices, with the one that varies fastest first.
    pub(super) layout: &'a [u32],
    /// The nodes below it, and itself.
    pub(super) span: Range<u32>,
    /// Those of a factor.
    pub(super) cells: Option<&'a [FactorCell]>,
}

impl Schedule {
    pub(super) fn node(&self, node: u32) -> &ScheduleNode {
        &self.nodes[node as usize]
    }

    pub(super) fn root(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }

    /// Whether `node` is `ancestor`, or below it.
    pub(super) fn is_below(&self, node: u32, ancestor: u32) -> bool {
        (self.node(ancestor).first..=ancestor).contains(&node)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.loops.triples[..])
            + size_of_val(&self.loops.offsets[..])
            + size_of::<LeafTest>() * (self.questions.len() + self.switches.len())
    }
}

#[inline]
pub(super) fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}
