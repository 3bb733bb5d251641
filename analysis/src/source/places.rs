//! From the engine's sites to places in the text, and back.
//!
//! These read the whole assembly, so a query that calls them reruns on every edit.

use problens_engine::program::{Site, Statement, Term};
use problens_syntax::{Role, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::block::fingerprint;
use super::{Db, FileId, PlacedBlock, Span, assemble, line_index, trees};

/// The goal around a cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AtomAt {
    /// The atom, without any weight or negation.
    pub site: Site,
    pub range: TextRange,
    pub role: Role,
}

/// A statement of the program, with its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedStatement<'db> {
    pub block: u32,
    pub statement: &'db Statement,
    /// From the first token to the full stop.
    pub range: TextRange,
}

/// Where a term is written.
pub(crate) fn span(db: &dyn Db, root: FileId, site: Site) -> Span {
    let placed = block_of(db, root, site);
    placed.span(placed.lowered.map.term(site.node))
}

/// Where the statement that holds a term is written.
pub(crate) fn statement_span(db: &dyn Db, root: FileId, site: Site) -> Span {
    let placed = block_of(db, root, site);
    placed.span(placed.lowered.map.statement(placed.lowered.map.statement_of(site.node)))
}

/// Where the probability of a head's atom is written, if it is.
pub(crate) fn weight_span(db: &dyn Db, root: FileId, head: Site) -> Option<Span> {
    let placed = block_of(db, root, head);
    Some(placed.span(placed.lowered.map.weight(head.node)?))
}

/// Whether a head has a probability, be it 1. In a network all do, though no place is kept for it.
pub(crate) fn has_weight(db: &dyn Db, root: FileId, head: Site) -> bool {
    let lowered = &block_of(db, root, head).lowered;
    !lowered.states.is_empty() || lowered.map.weight(head.node).is_some()
}

/// Whether a block of the program holds the rows of a table.
pub(crate) fn is_table(db: &dyn Db, root: FileId, block: u32) -> bool {
    assemble(db, root).blocks[block as usize].lowered.is_table
}

/// Tells whether a term is a state that one of the program's networks declares.
pub(crate) fn declared_states(db: &dyn Db, root: FileId) -> impl Fn(Term) -> bool + use<> {
    let blocks = assemble(db, root).blocks.iter();
    let states: FxHashSet<_> = blocks.flat_map(|it| &it.lowered.states).copied().collect();
    move |term| states.contains(&fingerprint(term))
}

/// The line, counting from 1, on which a term starts.
pub(crate) fn line(db: &dyn Db, root: FileId, site: Site) -> u32 {
    let span = span(db, root, site);
    line_index(db, span.file).line_col(span.range.start()).line + 1
}

/// The innermost goal that holds an offset, in a statement that is not left out.
pub(crate) fn atom_at(db: &dyn Db, root: FileId, file: FileId, offset: TextSize) -> Option<AtomAt> {
    let cursor = TextRange::empty(offset);
    let statements = trees(db, file, cursor).flat_map(|(start, tree)| tree.statements_from(start));
    let goals = statements
        .filter(|statement| statement.range().contains_inclusive(offset))
        .flat_map(|statement| statement.goals());
    // A closure such as the `p` of `maplist(p, L)` names a predicate but is no atom of it.
    let goal = goals
        .filter(|goal| goal.term.range().contains_inclusive(offset))
        .filter(|goal| goal.arity == goal.term.arity())
        .last()?;
    let range = goal.term.range();
    touched(db, root, file, range).find_map(|(block, placed, index)| {
        let is_whole =
            !matches!(placed.lowered.block.statements()[index], Statement::Broken { .. });
        let node = placed.lowered.map.find_term(index, range.checked_sub(placed.offset)?)?;
        is_whole.then_some(AtomAt { site: Site { block, node }, range, role: goal.role })
    })
}

/// The statements that touch a range of one of the root's files, in order.
pub(crate) fn statements_in(
    db: &dyn Db,
    root: FileId,
    file: FileId,
    range: TextRange,
) -> impl Iterator<Item = PlacedStatement<'_>> {
    touched(db, root, file, range).map(|(block, placed, index)| PlacedStatement {
        block,
        statement: &placed.lowered.block.statements()[index],
        range: placed.span(placed.lowered.map.statement(index)).range,
    })
}

fn touched(
    db: &dyn Db,
    root: FileId,
    file: FileId,
    range: TextRange,
) -> impl Iterator<Item = (u32, &PlacedBlock, usize)> {
    let blocks = (0..).zip(&assemble(db, root).blocks);
    let near =
        blocks.filter(move |(_, placed)| placed.file == file && placed.offset <= range.end());
    near.flat_map(move |(block, placed)| {
        let own = TextRange::new(range.start().max(placed.offset), range.end()) - placed.offset;
        placed.lowered.map.statements_in(own).map(move |index| (block, placed, index))
    })
}

fn block_of(db: &dyn Db, root: FileId, site: Site) -> &PlacedBlock {
    &assemble(db, root).blocks[site.block as usize]
}
