//! Which predicates, queries and observations call which predicates.

use std::ops::ControlFlow;

use problens_syntax::{Form, StatementView};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::names::{Mention, MentionKind, Predicate, mentions};
use super::navigation::at_name;
use super::outline::{Symbol, SymbolKind};
use super::scope::Scope;
use super::text::ChunkTree;
use crate::source::{FileId, Span, TextRange, TextSize};

/// The calls between a symbol and one other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Call {
    /// The caller or the callee.
    pub other: Symbol,
    /// Where the callee is named.
    pub places: Vec<Span>,
}

/// The predicate at the cursor, if it has a clause.
pub(crate) fn callable_at(scope: &Scope<'_>, offset: TextSize) -> Option<Symbol> {
    at_name(scope, offset, |_, mention| symbol(scope, mention.predicate()?))
}

/// The callers of the symbol whose name is at `offset`.
pub(crate) fn incoming_calls(scope: &Scope<'_>, offset: TextSize) -> Vec<Call> {
    let Some(callee) = defined_at(scope, offset) else { return Vec::new() };
    let scope = &scope.widened(&callee.name);
    let mut calls = Calls::new(scope);
    scope.search::<()>(&scope.files, &callee.name, |file, statement| {
        let mentions = mentions(statement);
        for call in mentions.iter().filter(|it| is_call(it) && it.predicate() == Some(&callee)) {
            let place = Span { file, range: call.range() };
            calls.add(query_or_observation(scope, file, statement), place);
            for head in mentions.iter().filter(|it| it.is_head()) {
                calls.add_predicate(head, place);
            }
        }
        ControlFlow::Continue(())
    });
    calls.all
}

/// What the symbol whose name is at `offset` calls.
pub(crate) fn outgoing_calls(scope: &Scope<'_>, offset: TextSize) -> Vec<Call> {
    let mut calls = Calls::new(scope);
    let mut add_all = |file: FileId, mentions: &[Mention<'_>]| {
        for call in mentions.iter().filter(|it| is_call(it)) {
            calls.add_predicate(call, Span { file, range: call.range() });
        }
    };
    if let Some(caller) = defined_at(scope, offset) {
        scope.search::<()>(&scope.files, &caller.name, |file, statement| {
            let mentions = mentions(statement);
            if mentions.iter().any(|it| it.is_head() && it.predicate() == Some(&caller)) {
                add_all(file, &mentions);
            }
            ControlFlow::Continue(())
        });
    } else if let Some(tree) = ChunkTree::at(scope.db, scope.file, offset)
        && let Some(statement) = tree.statement_at(offset)
    {
        add_all(scope.file, &mentions(statement));
    }
    calls.all
}

struct Calls<'a, 'db> {
    scope: &'a Scope<'db>,
    all: Vec<Call>,
    symbols: FxHashMap<Predicate<'static>, Option<Symbol>>,
    positions: FxHashMap<(FileId, TextRange), usize>,
}

impl<'a, 'db> Calls<'a, 'db> {
    fn new(scope: &'a Scope<'db>) -> Self {
        let (all, symbols, positions) = Default::default();
        Self { scope, all, symbols, positions }
    }

    fn add_predicate(&mut self, other: &Mention<'_>, place: Span) {
        let Some(predicate) = other.predicate() else { return };
        let known = self.symbols.entry(predicate.clone().into_owned());
        let other = known.or_insert_with(|| symbol(self.scope, predicate)).clone();
        self.add(other, place);
    }

    fn add(&mut self, other: Option<Symbol>, place: Span) {
        let Some(other) = other else { return };
        let position =
            *self.positions.entry((other.span.file, other.focus)).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Call { other, places: Vec::new() });
        }
        let places = &mut self.all[position].places;
        places.extend((places.last() != Some(&place)).then_some(place));
    }
}

/// The predicate of the head at `offset`.
fn defined_at(scope: &Scope<'_>, offset: TextSize) -> Option<Predicate<'static>> {
    at_name(scope, offset, |_, it| {
        Some(it.predicate().filter(|_| it.is_head())?.clone().into_owned())
    })
}

fn symbol(scope: &Scope<'_>, predicate: &Predicate<'_>) -> Option<Symbol> {
    Symbol::of_predicate(scope, &scope.predicate_info(predicate)?)
}

/// The symbol of a statement that is a query or an observation.
fn query_or_observation(
    scope: &Scope<'_>,
    file: FileId,
    statement: StatementView<'_>,
) -> Option<Symbol> {
    let (kind, goal) = match statement.form()? {
        Form::Query { goal, .. } => (SymbolKind::Query, goal),
        Form::Observation { goal, .. } => (SymbolKind::Observation, goal),
        _ => return None,
    };
    Some(Symbol::of_statement(scope, kind, Span { file, range: statement.range() }, goal.range()))
}

fn is_call(mention: &Mention<'_>) -> bool {
    matches!(mention.usage, MentionKind::Goal(_)) && !mention.is_head()
}
