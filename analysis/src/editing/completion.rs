//! What can be typed at the cursor.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use problens_engine::program::{Leaf, Shape, Statement};
use problens_syntax::atom_spelling;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::cursor::Cursor;
use super::index::Argument;
use super::names::{Predicate, builtins};
use super::scope::{PlacedEntry, PredicateInfo, Scope};
use super::signature::Signature;
use super::text::matches;
use crate::source::{Dialect, Span, TextRange, TextSize};

/// A longer list is cut and marked incomplete, so the editor asks again as more is typed.
const MAX_ITEMS: usize = 200;
/// How many arguments are followed, through rules, to find the constants of one.
const MAX_SOURCES: usize = 32;

/// What can be typed at a cursor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Completions {
    /// What any of the items replaces.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
    /// False if there are more, which typing on will bring up.
    pub is_complete: bool,
}

/// One thing that can be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Completion {
    /// What it is.
    pub kind: CompletionKind,
    /// What a list shows, such as `path/2`.
    pub label: String,
    /// A few words to go beside the label, perhaps none.
    pub detail: String,
    /// Plain text, perhaps empty.
    pub documentation: String,
    /// What to insert.
    pub text: String,
    /// The parts of `text` that the user is to fill in.
    pub placeholders: Vec<Range<usize>>,
}

/// What a completion is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CompletionKind {
    /// A predicate of the program's or a library's, or a builtin.
    Predicate,
    /// `query` or `evidence`.
    Keyword,
    /// A constant that can stand at this argument.
    Constant,
    /// A variable of the statement.
    Variable,
}

pub(crate) fn completions(scope: &Scope<'_>, offset: TextSize) -> Option<Completions> {
    let cursor = Cursor::new(scope, offset)?;
    let text = scope.file.text(scope.db);
    let typed = text[TextRange::new(cursor.word.start(), offset)].trim_matches(['"', '\'']);
    let word = Span { file: scope.file, range: cursor.word };
    let written = word.text(scope.db);
    let is_closed =
        |quote| written.len() > 1 && written.starts_with(quote) && written.ends_with(quote);
    if offset == cursor.word.end() && (is_closed('"') || is_closed('\'')) {
        return None;
    }
    let completer = Completer { scope, cursor: &cursor, word, typed };
    let mut items = Vec::new();
    if !cursor.expects_goal() {
        items.extend(completer.variables());
        items.extend(completer.constants());
    } else {
        items.extend(completer.keywords());
        items.extend(completer.predicates());
        if cursor.is_in_body {
            items.extend(completer.variables());
        }
        if text[cursor.word.end().into()..].starts_with('(') {
            for item in &mut items {
                item.text = item.without_placeholders().trim_end_matches("()").to_owned();
                item.placeholders.clear();
            }
        }
    }
    let is_complete = items.len() < MAX_ITEMS;
    Some(Completions { range: cursor.word, items, is_complete })
}

struct Completer<'a, 'db> {
    scope: &'a Scope<'db>,
    cursor: &'a Cursor<'db>,
    word: Span,
    /// The word up to the cursor, without quotes.
    typed: &'a str,
}

impl Completer<'_, '_> {
    fn variables(&self) -> Vec<Completion> {
        let mut seen = FxHashSet::default();
        let names =
            self.cursor.variables.iter().filter(|it| matches(self.typed, it) && seen.insert(**it));
        let is_quoted = self.word.text(self.scope.db).starts_with(['"', '\'']);
        let names = names.take(if is_quoted { 0 } else { MAX_ITEMS });
        names.map(|name| Completion::word(CompletionKind::Variable, name)).collect()
    }

    fn keywords(&self) -> Vec<Completion> {
        if self.scope.dialect != Dialect::Problog || !self.cursor.starts_statement() {
            return Vec::new();
        }
        let forms = [
            ("query", &["Goal"][..], "Asks for a probability"),
            ("evidence", &["Goal", "true"], "Observes an atom"),
        ];
        let completion = |(name, arguments, detail): (&str, &[&str], &str)| {
            let text = format!("{name}({}).", arguments.join(", "));
            let place = |word: &&str| text.find(word).map(|start| start..start + word.len());
            let placeholders = arguments.iter().filter_map(place).collect();
            let word = Completion::word(CompletionKind::Keyword, name);
            Completion { text, placeholders, detail: detail.to_owned(), ..word }
        };
        forms.into_iter().filter(|form| matches(self.typed, form.0)).map(completion).collect()
    }

    /// The user's predicates, then those of libraries, then builtins.
    fn predicates(&self) -> Vec<Completion> {
        let (db, dialect) = (self.scope.db, self.scope.dialect);
        let is_typed =
            |name: &str| name.starts_with(char::is_alphabetic) && matches(self.typed, name);
        let mut infos = self.scope.predicates(|predicate| is_typed(&predicate.name));
        infos.retain(|info| self.is_offered(info));
        infos.sort_by_key(|it| (it.is_library(db), !it.predicate.name.starts_with(self.typed)));
        infos.truncate(MAX_ITEMS);
        let own = infos.iter().map(|info| {
            let signature = Signature::of(self.scope, info);
            Completion::call(info.predicate.label(dialect), signature, info.summary(db))
        });
        let builtins = builtins(dialect).filter_map(|builtin| {
            let predicate = Predicate { name: builtin.name.into(), arity: builtin.arity };
            let is_call = is_typed(builtin.name) && builtin.signature.starts_with(builtin.name);
            let is_replaced = || infos.iter().any(|info| info.predicate == predicate);
            (self.cursor.is_in_body && is_call && !builtin.is_unsupported() && !is_replaced()).then(
                || {
                    let signature = Signature::of_builtin(builtin);
                    Completion::call(predicate.label(dialect), signature, "builtin".to_owned())
                },
            )
        });
        own.chain(builtins).collect()
    }

    /// The word being typed is itself a mention, which does not count.
    fn is_offered(&self, info: &PredicateInfo<'_>) -> bool {
        let db = self.scope.db;
        if info.is_library(db) {
            // A library's helpers have no comment.
            return self.cursor.is_in_body
                && !Signature::of(self.scope, info).documentation.is_empty();
        }
        let heads = info.spans(|it| &it.rules).chain(info.spans(|it| &it.facts));
        let mut definitions = heads.chain(info.spans(|it| &it.declarations));
        let is_awaited = || {
            !self.cursor.is_in_body
                && info.predicate.builtin(self.scope.dialect).is_none()
                && info.spans(|it| &it.calls).any(|it| it != self.word && !it.file.is_library(db))
        };
        info.rows > 0 || definitions.any(|span| span != self.word) || is_awaited()
    }

    /// The constants written at this argument, then those that rules pass to it.
    fn constants(&self) -> Vec<Completion> {
        let Some((name, position)) = self.cursor.calls().next() else { return Vec::new() };
        if (name, position, self.scope.dialect) == ("evidence", 1, Dialect::Problog) {
            return ["true", "false"]
                .map(|it| Completion::word(CompletionKind::Keyword, it))
                .into();
        }
        let constants = self.arguments(name, position).flat_map(|(name, position, arguments)| {
            let written = arguments.into_iter().flat_map(|(placed, argument)| {
                argument.constants.iter().map(move |&range| placed.span(range))
            });
            let written =
                written.filter(|&span| span != self.word).map(|it| it.text(self.scope.db).into());
            written.chain(self.cells(name, position))
        });
        let mut seen = FxHashSet::default();
        let names = constants.filter(|name| matches(self.typed, name) && seen.insert(name.clone()));
        // A name that is typed in full must not be crowded out by longer ones.
        let (mut close, far): (Vec<_>, Vec<_>) = names
            .take(if self.typed.is_empty() { MAX_ITEMS } else { 50 * MAX_ITEMS })
            .partition(|name| name.trim_start_matches(['"', '\'']).starts_with(self.typed));
        if close.len() > MAX_ITEMS && !self.typed.is_empty() {
            close.sort_by_key(|name| name.len());
        }
        let names = close.into_iter().chain(far).take(MAX_ITEMS);
        names.map(|name| Completion::word(CompletionKind::Constant, &name)).collect()
    }

    /// The values in a column of each table for a predicate, as a program spells them. Decimals
    /// are measurements, which nobody looks a row up by.
    fn cells<'s>(&'s self, name: &'s str, position: usize) -> impl Iterator<Item = Cow<'s, str>> {
        let tables = self.scope.tables.iter().filter(move |it| it.predicate.name == name);
        let atoms = tables.map(|it| it.block).flat_map(|block| {
            let heads = block.statements().iter().flat_map(|statement| match *statement {
                Statement::Clause { heads, .. } => block.heads(heads),
                _ => &[],
            });
            heads.map(|head| block.term(head.atom))
        });
        atoms.filter_map(move |atom| match atom.arguments().get(position)?.shape() {
            Shape::Leaf(Leaf::Atom(name)) => Some(atom_spelling(name)),
            Shape::Leaf(Leaf::String(text)) => Some(format!("\"{text}\"").into()),
            Shape::Leaf(Leaf::Integer(value)) => Some(value.to_string().into()),
            _ => None,
        })
    }

    /// An argument and then those that it gets values from, each with every chunk's record of it.
    fn arguments<'s>(
        &'s self,
        name: &'s str,
        position: usize,
    ) -> impl Iterator<Item = (&'s str, usize, Vec<(PlacedEntry<'s>, &'s Argument)>)> {
        let mut pending = VecDeque::from([(name, position)]);
        let mut seen = FxHashSet::from_iter([(name, position)]);
        let next = move || {
            let (name, position) = pending.pop_front()?;
            let entries = self.scope.own_entries().filter(|it| it.entry.predicate.name == name);
            let arguments: Vec<_> =
                entries.filter_map(|it| Some((it, it.entry.arguments.get(position)?))).collect();
            for (placed, argument) in &arguments {
                for &(entry, position) in &argument.sources {
                    let source = (&*placed.index.entries[entry].predicate.name, position);
                    if seen.len() < MAX_SOURCES && seen.insert(source) {
                        pending.push_back(source);
                    }
                }
            }
            Some((name, position, arguments))
        };
        std::iter::from_fn(next)
    }
}

impl Completion {
    fn word(kind: CompletionKind, word: &str) -> Self {
        let (detail, documentation, placeholders) = Default::default();
        Self { kind, label: word.into(), detail, documentation, text: word.into(), placeholders }
    }

    fn call(label: String, signature: Signature, detail: String) -> Self {
        let Signature { label: text, parameters: placeholders, documentation } = signature;
        Self { kind: CompletionKind::Predicate, label, detail, documentation, text, placeholders }
    }

    /// What to insert if the editor has no placeholders: the name alone.
    pub fn without_placeholders(&self) -> &str {
        self.placeholders.first().map_or(&self.text, |first| &self.text[..first.start - "(".len()])
    }
}
