//! The symbols of a file, and the search for predicates among files.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::index::{Topic, clause_runs, indexes};
use super::names::Predicate;
use super::scope::{PredicateInfo, Scope};
use super::text::matches;
use crate::phrase::{abridge, one_line};
use crate::source::{Db, FileId, Span, TextRange};

/// An outline with more entries is of no use, and slows the editor.
const MAX_SYMBOLS: usize = 5000;
/// A search is repeated as more is typed, so its first results are enough.
const MAX_FOUND: usize = 500;
const LONGEST_NAME: usize = 80;

/// A predicate, a query or an observation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Symbol {
    /// Which of those it is.
    pub kind: SymbolKind,
    /// `path/2`, or the statement as it is written.
    pub name: String,
    /// `3 facts, 1 rule`, or nothing.
    pub detail: String,
    /// A predicate's first run of clauses, or a query's or an observation's statement.
    pub span: Span,
    /// The name within the span.
    pub focus: TextRange,
}

/// What a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SymbolKind {
    /// A predicate that has a rule.
    Rules,
    /// A predicate that has only facts.
    Facts,
    /// A query.
    Query,
    /// An observation.
    Observation,
}

/// Each predicate that the file defines, and each query and observation, in order.
pub(crate) fn outline(scope: &Scope<'_>) -> Vec<Symbol> {
    let mut symbols = predicates(scope, "");
    let runs = indexes(scope.db, scope.file).flat_map(|(start, index)| {
        index.runs.iter().filter_map(move |run| {
            let statement = Span { file: scope.file, range: run.range + start };
            let (kind, goal) = match run.topic {
                Topic::Query(goal) => (SymbolKind::Query, goal),
                Topic::Observation(goal) => (SymbolKind::Observation, goal),
                _ => return None,
            };
            Some(Symbol::of_statement(scope, kind, statement, goal + start))
        })
    });
    symbols.extend(runs.take(MAX_SYMBOLS));
    symbols.sort_by_key(|symbol| symbol.focus.start());
    symbols
}

/// The predicates of some files whose names have the letters of `typed`, the best matches first.
pub(crate) fn search(db: &dyn Db, files: &[FileId], typed: &str) -> Vec<Symbol> {
    let in_file = |&file: &FileId| predicates(&Scope::new(db, file, &[]), typed);
    let mut symbols: Vec<_> = files.iter().flat_map(in_file).collect();
    symbols.sort_by_key(|symbol| !symbol.name.starts_with(typed));
    symbols.truncate(MAX_FOUND);
    symbols
}

/// The predicates that the file defines whose names have the letters of `typed`.
fn predicates(scope: &Scope<'_>, typed: &str) -> Vec<Symbol> {
    let name = typed.rsplit_once('/').map_or(typed, |(name, _)| name);
    let infos = scope.alone().predicates(|predicate| matches(name, &predicate.name));
    let runs = first_runs(scope);
    let symbol = |info: &PredicateInfo<'_>| {
        let symbol = Symbol::of_predicate(scope, info)?;
        let run = runs.get(&info.predicate).filter(|run| run.contains_range(symbol.focus));
        let range = run.copied().unwrap_or(symbol.span.range);
        Some(Symbol { span: Span { range, ..symbol.span }, ..symbol })
    };
    infos.iter().filter_map(symbol).take(MAX_SYMBOLS).collect()
}

fn first_runs<'db>(scope: &Scope<'db>) -> FxHashMap<&'db Predicate<'db>, TextRange> {
    let mut first = FxHashMap::default();
    for (predicate, range) in clause_runs(scope.db, scope.file) {
        first.entry(predicate).or_insert(range);
    }
    first
}

impl Symbol {
    /// At the predicate's first clause.
    pub(super) fn of_predicate(scope: &Scope<'_>, info: &PredicateInfo<'_>) -> Option<Self> {
        let span = info.first_clauses().next()?;
        let [rule, fact] = [info.spans(|it| &it.rules).next(), info.spans(|it| &it.facts).next()];
        let is_within =
            |head: &Span| head.file == span.file && span.range.contains_range(head.range);
        Some(Self {
            kind: if rule.is_some() { SymbolKind::Rules } else { SymbolKind::Facts },
            name: info.predicate.label(scope.dialect),
            detail: info.summary(scope.db),
            span,
            focus: rule.into_iter().chain(fact).find(is_within)?.range,
        })
    }

    pub(super) fn of_statement(
        scope: &Scope<'_>,
        kind: SymbolKind,
        span: Span,
        goal: TextRange,
    ) -> Self {
        let written = abridge(span.text(scope.db).trim_end_matches('.'), LONGEST_NAME);
        let name = one_line(&written);
        Self { kind, name, detail: String::new(), span, focus: goal }
    }
}
