//! The columns of tables that serve as weights and as nothing else.
//!
//! In `P::up(A, B) :- link(A, B, P).` the third column of `link` is one, unless another clause reads
//! it too, as in `good(A) :- link(A, _, P), P > 0.9.` Only then does writing another number in a cell
//! do just what changing the weight of its coins does.

use problens_engine::program::{Block, Goal, Leaf, NodeId, Shape, Site, Statement, Term, Weight};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{self, Db, FileInput};

/// An argument of a predicate.
#[derive(Clone, PartialEq)]
pub(super) struct WeightColumn {
    pub(super) name: String,
    pub(super) arity: usize,
    pub(super) position: usize,
}

/// Each head whose weight is read from such a column.
#[salsa::tracked]
pub(super) fn weight_columns(db: &dyn Db, input: FileInput) -> FxHashMap<Site, WeightColumn> {
    let root = input.id(db);
    let blocks = (0..).zip(&source::program(db, root).blocks);
    let own = blocks.filter(|(index, it)| !it.is_library && !source::is_table(db, root, *index));
    let statements: Vec<_> = own
        .flat_map(|(index, block)| block.statements().iter().map(move |it| (index, &**block, it)))
        .collect();
    let (mut columns, mut readers) = (FxHashMap::default(), FxHashSet::default());
    for &(index, block, statement) in &statements {
        for (head, reader, column) in weights_read(block, statement) {
            columns.insert(Site { block: index, node: head }, column);
            readers.insert(Site { block: index, node: reader });
        }
    }
    let names: FxHashSet<_> = columns.values().map(|it| it.name.clone()).collect();
    for &(index, block, statement) in statements.iter().filter(|_| !names.is_empty()) {
        let terms = terms(block, statement);
        for (term, name) in terms.iter().filter_map(|it| Some((*it, name(*it)?))) {
            if !names.contains(name) || is_fact(block, statement, term) {
                continue;
            }
            let is_harmless = |argument: Term| {
                readers.contains(&Site { block: index, node: argument.id })
                    || occurrences(&terms, argument) == 1
            };
            // With fewer arguments it is a closure, which may be called with any.
            columns.retain(|_, it| {
                it.name != name
                    || term.arity() > it.arity
                    || term.arity() == it.arity && is_harmless(term.arguments()[it.position])
            });
        }
    }
    columns
}

/// Each head whose weight is a variable that one goal binds and nothing else reads, with that
/// argument of the goal.
fn weights_read(block: &Block, statement: &Statement) -> Vec<(NodeId, NodeId, WeightColumn)> {
    let Statement::Clause { heads, body: Some(body) } = *statement else { return Vec::new() };
    let read = |atom: NodeId, weight: Term| {
        let terms = Some(terms(block, statement)).filter(|it| occurrences(it, weight) == 2)?;
        let (mut goals, mut found) = (vec![block.term(body)], None);
        while let Some(goal) = goals.pop() {
            match goal.goal() {
                Goal::And(parts) => goals.extend(parts),
                Goal::Call { .. } => {
                    let position = goal.arguments().iter().position(|it| *it == weight);
                    found = found.or(position.map(|it| (goal, it)));
                }
                _ => {}
            }
        }
        let (goal, position) = found?;
        let is_alone = terms.iter().filter(|it| name(**it) == name(goal)).count() == 1;
        let column = WeightColumn { name: name(goal)?.to_owned(), arity: goal.arity(), position };
        is_alone.then(|| (atom, goal.arguments()[position].id, column))
    };
    let weights = block.heads(heads).iter().filter_map(|head| match head.weight {
        Weight::Computed(weight) => read(head.atom, block.term(weight)),
        _ => None,
    });
    weights.collect()
}

/// Every term that a statement runs or defines.
fn terms<'a>(block: &'a Block, statement: &Statement) -> Vec<Term<'a>> {
    let roots: Vec<_> = match *statement {
        Statement::Clause { heads, body } => {
            let weight = |it| if let Weight::Computed(node) = it { Some(node) } else { None };
            let heads = block.heads(heads).iter().flat_map(|it| [Some(it.atom), weight(it.weight)]);
            heads.chain([body]).collect()
        }
        Statement::Query { goal, body } => vec![Some(goal), body],
        Statement::Observation { goal, truth, body } => vec![Some(goal), truth, body],
        Statement::Declaration { .. } | Statement::Broken { .. } => Vec::new(),
    };
    roots.into_iter().flatten().flat_map(|it| block.term(it).postfix()).collect()
}

fn is_fact(block: &Block, statement: &Statement, term: Term) -> bool {
    matches!(*statement, Statement::Clause { heads, body: None } if block.heads(heads)[0].atom == term.id)
}

/// How often a variable occurs among `terms`. It is 0 for anything else.
fn occurrences(terms: &[Term], variable: Term) -> usize {
    let is_variable = matches!(variable.shape(), Shape::Leaf(Leaf::Variable { .. }));
    terms.iter().filter(|it| is_variable && **it == variable).count()
}

pub(super) fn name(term: Term<'_>) -> Option<&str> {
    match term.shape() {
        Shape::Compound(name) | Shape::Leaf(Leaf::Atom(name)) => Some(name),
        _ => None,
    }
}
