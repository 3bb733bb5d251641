//! Definitions, references, highlights and links.

use std::ops::ControlFlow;

use problens_syntax::{Role, StatementView};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::index::PredicateEntry;
use super::names::{Meaning, Mention, MentionKind, Predicate, mentions};
use super::scope::Scope;
use super::text::ChunkTree;
use crate::source::{self, Db, FileId, Span, TextRange, TextSize};

/// Nobody picks from a longer list; the references have them all.
const MAX_DEFINITIONS: usize = 100;
/// More than fit on a screen, on either side of the cursor.
const MAX_HIGHLIGHTS: usize = 1000;

/// One place where something is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Reference {
    /// The name.
    pub span: Span,
    /// Whether it is a predicate's head or declaration, or a variable's first place.
    pub is_definition: bool,
}

/// A place that names another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    /// The name.
    pub range: TextRange,
    /// The program or table that it names.
    pub target: FileId,
}

/// The files that a file names and that exist.
pub(crate) fn links(db: &dyn Db, file: FileId) -> Vec<Link> {
    let own = source::links(db, file).iter().filter(|(at, _)| at.file == file);
    own.map(|&(at, target)| Link { range: at.range, target }).collect()
}

/// A predicate's clauses, a variable's first place, a constant's first fact, or a consulted file.
pub(crate) fn definitions(scope: &Scope<'_>, offset: TextSize) -> Vec<Span> {
    if let Some(link) = links(scope.db, scope.file).iter().find(|it| it.range.contains(offset)) {
        return vec![Span::start_of(link.target)];
    }
    at_name(scope, offset, |statement, mention| match &mention.meaning {
        Meaning::Predicate(predicate) => clauses(scope, predicate),
        Meaning::Variable(_) => vec![variable_places(scope.file, statement, mention)[0].span],
        constant => first_place(scope, constant).into_iter().collect(),
    })
}

/// Every place that names what is named at the cursor.
pub(crate) fn references(scope: &Scope<'_>, offset: TextSize) -> Vec<Reference> {
    at_name(scope, offset, |statement, mention| {
        places(&scope.widened(mention.meaning.name()), statement, mention)
    })
}

/// The [`references`] within the file, or those nearest the cursor if there are very many.
pub(crate) fn highlights(scope: &Scope<'_>, offset: TextSize) -> Vec<Reference> {
    let mut all = at_name(scope, offset, |statement, it| places(&scope.alone(), statement, it));
    let before = all.partition_point(|reference| reference.span.range.end() < offset);
    all.drain(..before.saturating_sub(MAX_HIGHLIGHTS / 2));
    all.truncate(MAX_HIGHLIGHTS);
    all
}

/// Calls `feature` on the name at the cursor, if there is one.
pub(super) fn at_name<T: Default>(
    scope: &Scope<'_>,
    offset: TextSize,
    feature: impl FnOnce(StatementView<'_>, &Mention<'_>) -> T,
) -> T {
    let tree = ChunkTree::at(scope.db, scope.file, offset);
    let statement = tree.as_ref().and_then(|tree| tree.statement_at(offset));
    // The name that the cursor is in, or else the one that it is just after.
    let at = |it| scope.mentions(it).into_iter().rfind(|it| it.range().contains_inclusive(offset));
    statement.and_then(|it| Some(feature(it, &at(it)?))).unwrap_or_default()
}

/// The user's places that name the same as `mention`, which is in `statement`, in order.
pub(super) fn places(
    scope: &Scope<'_>,
    statement: StatementView<'_>,
    mention: &Mention<'_>,
) -> Vec<Reference> {
    match &mention.meaning {
        Meaning::Variable(_) => variable_places(scope.file, statement, mention),
        Meaning::Predicate(predicate) => predicate_places(scope, predicate),
        constant => constant_places(scope, constant),
    }
}

fn predicate_places(scope: &Scope<'_>, predicate: &Predicate<'_>) -> Vec<Reference> {
    let mut places = Vec::new();
    for placed in scope.own_entries().filter(|it| it.entry.predicate == *predicate) {
        let PredicateEntry { facts, rules, declarations, calls, .. } = placed.entry;
        for (ranges, is_definition) in
            [(facts, true), (rules, true), (declarations, true), (calls, false)]
        {
            places.extend(
                ranges.iter().map(|&it| Reference { span: placed.span(it), is_definition }),
            );
        }
    }
    for task in ["do", "utility", "decision"] {
        scope.search::<()>(&scope.files, task, |file, statement| {
            let atom = scope.task_atom(statement).filter(|it| it.predicate() == Some(predicate));
            let span = atom.map(|it| Span { file, range: it.range() });
            places.extend(span.map(|span| Reference { span, is_definition: false }));
            ControlFlow::Continue(())
        });
    }
    let order: FxHashMap<_, _> = scope.files.iter().zip(0..).collect();
    places.sort_by_key(|it| (order[&it.span.file], it.span.range.start()));
    places.dedup();
    places
}

fn constant_places(scope: &Scope<'_>, constant: &Meaning<'_>) -> Vec<Reference> {
    let mut places = Vec::new();
    scope.search::<()>(&scope.files, constant.name(), |file, statement| {
        let same = scope.mentions(statement).into_iter().filter(|it| it.meaning == *constant);
        let spans = same.map(|it| Span { file, range: it.range() });
        places.extend(spans.map(|span| Reference { span, is_definition: false }));
        ControlFlow::Continue(())
    });
    places
}

/// Each `_` is a variable of its own.
fn variable_places(
    file: FileId,
    statement: StatementView<'_>,
    variable: &Mention<'_>,
) -> Vec<Reference> {
    let is_same = |it: &Mention<'_>| match variable.meaning.name() {
        "_" => it.range() == variable.range(),
        _ => it.meaning == variable.meaning,
    };
    let place = |(index, it): (usize, Mention<'_>)| Reference {
        span: Span { file, range: it.range() },
        is_definition: index == 0,
    };
    mentions(statement).into_iter().filter(is_same).enumerate().map(place).collect()
}

/// The heads of a predicate's clauses. If there are too many, facts are dropped before rules.
fn clauses(scope: &Scope<'_>, predicate: &Predicate<'_>) -> Vec<Span> {
    let Some(info) = scope.predicate_info(predicate) else { return Vec::new() };
    let heads = info.spans(|entry| &entry.rules).chain(info.spans(|entry| &entry.facts));
    let mut spans: Vec<_> = heads.take(MAX_DEFINITIONS).collect();
    spans
        .sort_by_key(|it| (scope.files.iter().position(|&file| file == it.file), it.range.start()));
    let tables = scope.tables.iter().filter(|table| table.predicate == *predicate);
    spans.extend(tables.map(|table| Span { file: table.file, range: table.start }));
    if spans.is_empty() { info.spans(|entry| &entry.declarations).collect() } else { spans }
}

/// The first fact that holds a constant, or else the first statement that does.
fn first_place(scope: &Scope<'_>, constant: &Meaning<'_>) -> Option<Span> {
    let mut first = None;
    let in_fact = scope.search(&scope.files, constant.name(), |file, statement| {
        let mentions = mentions(statement);
        let Some(mention) = mentions.iter().find(|it| it.meaning == *constant) else {
            return ControlFlow::Continue(());
        };
        let span = Span { file, range: mention.range() };
        first.get_or_insert(span);
        let is_fact = mentions.iter().any(|it| it.usage == MentionKind::Goal(Role::Fact));
        if is_fact { ControlFlow::Break(span) } else { ControlFlow::Continue(()) }
    });
    in_fact.or(first)
}
