//! A run of statements as the engine takes them, and the way from there back to the text.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use problens_engine::program::{Block, Head, Heads, Leaf, NodeId, Shape, Statement, Term, Weight};
use problens_syntax::{Element, Role, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::usage::{Usage, Usages};

/// A block for the engine, with its weights and its places. Ranges count from the start of the
/// text that it was lowered from.
#[derive(Clone, Debug)]
pub(crate) struct LoweredBlock {
    pub block: Arc<Block>,
    pub weights: Arc<[f64]>,
    pub map: SourceMap,
    /// The predicates that the block names, in order of first mention.
    pub usages: Vec<Usage>,
    /// A hash of the atom of each uncertain fact, with the index of its statement.
    pub coins: Vec<(u64, u32)>,
    pub has_query: bool,
    pub has_broken: bool,
    /// Whether its statements are the rows of a table.
    pub is_table: bool,
    /// The fingerprint of each state that a network declares here, even if no row can reach it.
    pub states: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    terms: Vec<TextRange>,
    /// For each statement of the block, its range and the end of its terms.
    statements: Vec<(TextRange, NodeId)>,
    /// For each head with a weight, in order, its atom and its weight.
    weights: Vec<(NodeId, TextRange)>,
}

impl SourceMap {
    pub(crate) fn term(&self, node: NodeId) -> TextRange {
        self.terms[node.0 as usize]
    }

    pub(crate) fn statement(&self, index: usize) -> TextRange {
        self.statements[index].0
    }

    /// The index of the statement that a term belongs to.
    pub(crate) fn statement_of(&self, node: NodeId) -> usize {
        self.statements.partition_point(|&(_, end)| end <= node)
    }

    /// The indices of the statements that touch a range.
    pub(crate) fn statements_in(&self, range: TextRange) -> std::ops::Range<usize> {
        let start = self.statements.partition_point(|(own, _)| own.end() < range.start());
        start..self.statements.partition_point(|(own, _)| own.start() <= range.end())
    }

    /// The term of a statement that covers exactly `range`.
    pub(crate) fn find_term(&self, statement: usize, range: TextRange) -> Option<NodeId> {
        let first = statement.checked_sub(1).map_or(0, |before| self.statements[before].1.0);
        (first..self.statements[statement].1.0).map(NodeId).find(|&node| self.term(node) == range)
    }

    pub(crate) fn weight(&self, head: NodeId) -> Option<TextRange> {
        let index = self.weights.binary_search_by_key(&head, |&(atom, _)| atom).ok()?;
        Some(self.weights[index].1)
    }
}

/// Builds a [`LoweredBlock`], keeping the block and its map in step.
#[derive(Default)]
pub(super) struct BlockBuilder {
    pub(super) block: Block,
    weights: Vec<f64>,
    map: SourceMap,
    usages: Usages,
    coins: Vec<(u64, u32)>,
    /// By their [`Element::identity`].
    rows: FxHashMap<usize, RowHeads>,
    pub(super) is_table: bool,
    pub(super) states: Vec<u64>,
}

/// The heads of a row of a probability table, which later rows often repeat.
#[derive(Clone, Copy)]
pub(super) struct RowHeads {
    heads: Heads,
    start: TextSize,
    /// Where the map has their weights.
    first_weight: usize,
}

impl BlockBuilder {
    pub(super) fn leaf(&mut self, leaf: Leaf<'_>, range: TextRange) -> NodeId {
        self.map.terms.push(range);
        self.block.push_leaf(leaf)
    }

    pub(super) fn compound(&mut self, name: &str, first: NodeId, range: TextRange) -> NodeId {
        self.map.terms.push(range);
        self.block.push_compound(name, first)
    }

    pub(super) fn list(&mut self, first: NodeId, has_tail: bool, range: TextRange) -> NodeId {
        self.map.terms.push(range);
        self.block.push_list(first, has_tail)
    }

    /// Adds a term of another block of the same text.
    pub(super) fn copy(&mut self, source: &LoweredBlock, term: NodeId) -> NodeId {
        let (mut starts, mut last) = (Vec::new(), term);
        for term in source.block.term(term).postfix() {
            let (range, own) = (source.map.term(term.id), starts.len() - term.arity());
            let first = starts.drain(own..).next().unwrap_or(self.block.next_node());
            starts.push(first);
            last = match term.shape() {
                Shape::Leaf(leaf) => self.leaf(leaf, range),
                Shape::Compound(name) => self.compound(name, first, range),
                Shape::List { has_tail } => self.list(first, has_tail, range),
            };
        }
        last
    }

    /// Lets [`Self::repeat_heads`] copy the ground heads of the rule that was added last.
    pub(super) fn keep_row_heads(&mut self, written: Element<'_>) {
        let Some(&Statement::Clause { heads, .. }) = self.block.statements().last() else { return };
        let all = self.block.heads(heads);
        let is_plain = |it: &Head| {
            !matches!(it.weight, Weight::Computed(_)) && !self.block.term(it.atom).has_variables()
        };
        if let Some(identity) = written.identity()
            && let Some(first_weight) = self.map.weights.len().checked_sub(all.len())
            && self.map.weights[first_weight].0 == all[0].atom
            && all.iter().all(is_plain)
        {
            let start = written.range().start();
            self.rows.insert(identity, RowHeads { heads, start, first_weight });
        }
    }

    /// Earlier heads that are written like these.
    pub(super) fn heads_like(&self, written: Element<'_>) -> Option<RowHeads> {
        self.rows.get(&written.identity()?).copied()
    }

    /// Adds a copy of earlier heads, with slots of its own, that is written from `start` on.
    /// The earlier ones are in this block, so their predicates are mentioned already.
    pub(super) fn repeat_heads(&mut self, earlier: RowHeads, start: TextSize) -> Heads {
        let shift = start - earlier.start;
        let mut heads = SmallVec::<[Head; 8]>::from_slice(self.block.heads(earlier.heads));
        for (head, weight) in heads.iter_mut().zip(earlier.first_weight..) {
            for original in self.block.copy_term(head.atom) {
                self.map.terms.push(self.map.terms[original] + shift);
            }
            head.atom = NodeId(self.block.next_node().0 - 1);
            if let Weight::Slot(slot) = &mut head.weight {
                *slot = self.slot(self.weights[*slot as usize]);
            }
            self.place_weight(head.atom, self.map.weights[weight].1 + shift);
        }
        self.block.push_heads(heads.iter().copied(), earlier.heads.exhaustive)
    }

    /// Adds `name(_, _, ...)`.
    pub(super) fn general_goal(&mut self, name: &str, arity: usize, range: TextRange) -> NodeId {
        let first = self.block.next_node();
        for index in 0..arity as u32 {
            self.leaf(Leaf::Variable { index, name: "_" }, range);
        }
        self.compound(name, first, range)
    }

    pub(super) fn statement(&mut self, statement: Statement, range: TextRange) {
        self.map.statements.push((range, self.block.next_node()));
        self.block.push_statement(statement);
    }

    /// Makes a predicate exist, even with no clauses.
    pub(super) fn declare(
        &mut self,
        name: &str,
        arity: usize,
        at: TextRange,
        statement: TextRange,
    ) {
        self.mention(name, arity, Role::Head, at);
        let goal = self.general_goal(name, arity, at);
        self.statement(Statement::Declaration { goal }, statement);
    }

    /// Adds a stand-in for a statement that is left out.
    pub(super) fn broken(&mut self, defines: Option<&str>, range: TextRange) {
        let at = self.leaf(Leaf::Atom(defines.unwrap_or_default()), range);
        self.statement(Statement::Broken { at, defines: defines.map(|_| at) }, range);
    }

    /// Stores a written probability, and gives its index.
    pub(super) fn slot(&mut self, probability: f64) -> u32 {
        self.weights.push(probability);
        self.weights.len() as u32 - 1
    }

    pub(super) fn place_weight(&mut self, head: NodeId, weight: TextRange) {
        self.map.weights.push((head, weight));
    }

    /// Notes that the statement about to be added is an uncertain fact.
    pub(super) fn coin(&mut self, atom: NodeId) {
        let statement = self.block.statements().len() as u32;
        self.coins.push((fingerprint(self.block.term(atom)), statement));
    }

    pub(super) fn mention(&mut self, name: &str, arity: usize, role: Role, range: TextRange) {
        self.usages.entry(name, arity, range).add(role, range);
    }

    /// Like [`Self::mention`], for an atom that is already built.
    pub(super) fn mention_head(&mut self, atom: NodeId, role: Role) {
        let (term, range) = (self.block.term(atom), self.map.term(atom));
        if let Shape::Compound(name) | Shape::Leaf(Leaf::Atom(name)) = term.shape() {
            self.usages.entry(name, term.arity(), range).add(role, range);
        }
    }

    /// Notes that a predicate is given to something like `maplist`.
    pub(super) fn pass(&mut self, name: &str, arity: usize, range: TextRange) {
        self.usages.entry(name, arity, range).is_passed = true;
    }

    /// Notes that a directive calls a predicate.
    pub(super) fn run(&mut self, name: &str, arity: usize, range: TextRange) {
        self.usages.entry(name, arity, range).is_run = true;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.block.statements().is_empty()
    }

    pub(super) fn finish(self) -> Arc<LoweredBlock> {
        let statements = || self.block.statements().iter();
        // Clones have no spare capacity, which would otherwise be a third of a large program.
        Arc::new(LoweredBlock {
            has_query: statements().any(|it| matches!(it, Statement::Query { .. })),
            has_broken: statements().any(|it| matches!(it, Statement::Broken { .. })),
            is_table: self.is_table,
            states: self.states,
            block: Arc::new(self.block.clone()),
            weights: self.weights.into(),
            map: self.map.clone(),
            coins: self.coins.clone(),
            usages: self.usages.into_vec(),
        })
    }
}

pub(super) fn fingerprint(atom: Term<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    for term in atom.postfix() {
        match term.shape() {
            Shape::Leaf(Leaf::Variable { index, .. }) => (!index).hash(&mut hasher),
            Shape::Leaf(Leaf::Integer(value)) => value.hash(&mut hasher),
            Shape::Leaf(Leaf::Float(value)) => value.to_bits().hash(&mut hasher),
            Shape::Leaf(
                Leaf::Atom(text)
                | Leaf::String(text)
                | Leaf::BigInteger(text)
                | Leaf::Decimal(text),
            )
            | Shape::Compound(text) => text.hash(&mut hasher),
            Shape::List { has_tail } => has_tail.hash(&mut hasher),
        }
    }
    hasher.finish()
}
