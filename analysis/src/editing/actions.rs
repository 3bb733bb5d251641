//! The changes on offer at a place: fixes, rewrites, and querying, observing or setting an atom.

use std::ops::ControlFlow;

use problens_syntax::{Form, LINE_BREAKS, Role, SyntaxKind};
use serde::Serialize;

use super::index::{Topic, indexes};
use super::names::{Mention, MentionKind, mentions, task_atom};
use super::scope::Scope;
use super::text::ChunkTree;
use crate::checks;
use crate::diagnostic::{Diagnostic, Fix};
use crate::phrase::{abridge, one_line};
use crate::source::{self, Dialect, Span, TextRange, TextSize};

const LONGEST_ATOM: usize = 40;

/// A change that the user may choose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Action {
    /// Why it is on offer.
    pub kind: ActionKind,
    /// The change.
    pub fix: Fix,
}

/// Why an action is on offer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    /// It mends this mistake.
    Mend(Diagnostic),
    /// It writes some statements in another way.
    Rewrite,
    /// It adds a query, an observation or an intervention.
    Add,
}

/// The actions for a range of the scope's file, which has these diagnostics.
pub(crate) fn actions(
    scope: &Scope<'_>,
    range: TextRange,
    diagnostics: &[Diagnostic],
) -> Vec<Action> {
    let (db, file) = (scope.db, scope.file);
    let is_touched =
        |it: &&Diagnostic| it.span.file == file && it.span.range.intersect(range).is_some();
    let echoes: Vec<_> = diagnostics.iter().flat_map(Diagnostic::echoes).collect();
    let fixes = diagnostics.iter().chain(&echoes).filter(is_touched).flat_map(|diagnostic| {
        diagnostic.fixes.iter().map(|fix| (ActionKind::Mend(diagnostic.clone()), fix.clone()))
    });
    let rewrites = checks::assists(db, file, Span { file, range }).into_iter();
    let all = fixes
        .chain(rewrites.map(|fix| (ActionKind::Rewrite, fix)))
        .chain(additions(scope, range.start()).into_iter().map(|fix| (ActionKind::Add, fix)));
    all.map(|(kind, fix)| Action { kind, fix }).collect()
}

fn additions(scope: &Scope<'_>, offset: TextSize) -> Vec<Fix> {
    let tree = ChunkTree::at(scope.db, scope.file, offset);
    let statement = tree.as_ref().and_then(|tree| tree.statement_at(offset));
    let statement = statement.filter(|it| !matches!(it.form(), Some(Form::Directive(_))));
    let mentions = statement.filter(|it| !it.is_broken()).map(mentions).unwrap_or_default();
    let Some(atom) = mentions.iter().rfind(|it| is_atom_at(scope, it, offset)) else {
        return Vec::new();
    };
    let written = &scope.file.text(scope.db)[atom.term.range()];
    let name = abridge(one_line(written), LONGEST_ATOM);
    let [query, holds, fails] = match scope.dialect {
        Dialect::Probalog => {
            [format!("? {written}."), format!("! {written}."), format!("! ~{written}.")]
        }
        Dialect::Problog => [
            format!("query({written})."),
            format!("evidence({written}, true)."),
            format!("evidence({written}, false)."),
        ],
    };
    let mut actions = Vec::new();
    if atom.usage != MentionKind::Goal(Role::Query) {
        actions.push(insertion(scope, format!("Query {name}"), None, &query));
    }
    let is_ground = atom.term.tokens().all(|token| token.kind() != SyntaxKind::Variable);
    if is_ground && atom.usage != MentionKind::Goal(Role::Observation) {
        let before = last_queries(scope);
        actions.push(insertion(scope, format!("Observe {name} true"), before, &holds));
        actions.push(insertion(scope, format!("Observe {name} false"), before, &fails));
        if source::assemble(scope.db, scope.file).obeys_do {
            let earlier = intervention(scope, atom);
            actions.extend([true, false].map(|truth| {
                let title = format!("Intervene: make {name} {truth}");
                let line = format!("do({written}, {truth}).");
                match earlier {
                    Some(span) => Fix::replace(title, span, line),
                    None => insertion(scope, title, before, &line),
                }
            }));
        }
    }
    actions
}

/// The statement of this file that already sets `atom`. A second one would contradict it.
fn intervention(scope: &Scope<'_>, atom: &Mention<'_>) -> Option<Span> {
    let spelling = |it: &Mention<'_>| -> String {
        it.term.tokens().filter(|it| !it.kind().is_trivia()).map(|it| it.text()).collect()
    };
    scope.search(&[scope.file], "do", |file, statement| match task_atom(statement) {
        Some((task, set)) if task == "do" && spelling(&set) == spelling(atom) => {
            ControlFlow::Break(Span { file, range: statement.range() })
        }
        _ => ControlFlow::Continue(()),
    })
}

/// Whether this is an atom of the user's own, and not a builtin or a closure.
fn is_atom_at(scope: &Scope<'_>, mention: &Mention<'_>, offset: TextSize) -> bool {
    let term = mention.term;
    term.range().contains_inclusive(offset)
        && matches!(term.kind(), SyntaxKind::Name | SyntaxKind::Compound)
        && mention.predicate().is_some_and(|predicate| {
            let is_own = || mention.is_head() || predicate.builtin(scope.dialect).is_none();
            predicate.arity == term.arity() && is_own()
        })
}

/// Where the last queries in a row start. In Probalog, only an observation above them counts.
fn last_queries(scope: &Scope<'_>) -> Option<TextSize> {
    let (mut start, mut is_in_queries) = (None, false);
    for (offset, index) in indexes(scope.db, scope.file) {
        for run in &index.runs {
            let is_query = matches!(run.topic, Topic::Query(_));
            if is_query && !is_in_queries {
                start = Some(run.range.start() + offset);
            }
            is_in_queries = is_query;
        }
    }
    start
}

/// Adds a line before a statement, or else at the end of the file.
fn insertion(scope: &Scope<'_>, title: String, before: Option<TextSize>, line: &str) -> Fix {
    let text = scope.file.text(scope.db);
    let line_end = checks::line_end(text);
    let gap = if before.is_some() || text.ends_with(LINE_BREAKS) { "" } else { line_end };
    let range = TextRange::empty(before.unwrap_or(TextSize::of(text)));
    Fix::replace(title, Span { file: scope.file, range }, format!("{gap}{line}{line_end}"))
}
