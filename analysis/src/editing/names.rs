//! What each name in a statement means.

use std::borrow::Cow;

use problens_engine::ground::{BUILTINS, Builtin};
use problens_syntax::{
    Element, Form, Role, StatementView, SyntaxKind, atom_name, atom_spelling, string_text,
};

use crate::source::{Dialect, TextRange};

/// Two names with equal meanings are the same thing, variables only within one statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning<'a> {
    Predicate(Predicate<'a>),
    Variable(&'a str),
    Atom(Cow<'a, str>),
    String(Cow<'a, str>),
    Number(&'a str),
    /// The name of a compound that is data.
    Functor(Cow<'a, str>, usize),
    /// A name past a syntax error.
    Unknown(Cow<'a, str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Predicate<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) arity: usize,
}

/// One token that names something.
#[derive(Clone, Debug)]
pub(super) struct Mention<'a> {
    pub(super) meaning: Meaning<'a>,
    pub(super) token: Element<'a>,
    /// The term that the token names, with its arguments.
    pub(super) term: Element<'a>,
    pub(super) usage: MentionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MentionKind {
    Goal(Role),
    /// The `p` of `p/2` in a directive.
    Declaration,
    Data,
}

impl Meaning<'_> {
    /// The name without its quotes.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Predicate(Predicate { name, .. }) | Self::Functor(name, _) => name,
            Self::Atom(name) | Self::String(name) | Self::Unknown(name) => name,
            Self::Variable(name) | Self::Number(name) => name,
        }
    }
}

impl Predicate<'_> {
    pub(super) fn into_owned(self) -> Predicate<'static> {
        Predicate { name: self.name.into_owned().into(), arity: self.arity }
    }

    /// The name as a program writes it.
    pub(super) fn spelling(&self, dialect: Dialect) -> Cow<'_, str> {
        match dialect {
            Dialect::Probalog => Cow::Borrowed(&self.name),
            Dialect::Problog => atom_spelling(&self.name),
        }
    }

    /// `edge/2`, or in Probalog, where a name has one arity, `Edge`.
    pub(super) fn label(&self, dialect: Dialect) -> String {
        match dialect {
            Dialect::Probalog => self.name.to_string(),
            Dialect::Problog => format!("{}/{}", self.spelling(dialect), self.arity),
        }
    }

    pub(super) fn builtin(&self, dialect: Dialect) -> Option<&'static Builtin> {
        Builtin::find(&self.name, self.arity).filter(|_| dialect == Dialect::Problog)
    }
}

impl<'a> Mention<'a> {
    pub(super) fn range(&self) -> TextRange {
        self.token.range()
    }

    pub(super) fn predicate(&self) -> Option<&Predicate<'a>> {
        if let Meaning::Predicate(predicate) = &self.meaning { Some(predicate) } else { None }
    }

    pub(super) fn is_head(&self) -> bool {
        matches!(self.usage, MentionKind::Goal(Role::Fact | Role::Head))
    }
}

/// The builtins that a program may name.
pub(super) fn builtins(dialect: Dialect) -> impl Iterator<Item = &'static Builtin> {
    BUILTINS.iter().filter(move |it| dialect == Dialect::Problog && !it.name.starts_with('$'))
}

/// Every mention in a statement, in the order written.
pub(super) fn mentions(statement: StatementView<'_>) -> Vec<Mention<'_>> {
    let mut found: Vec<_> = statement.goals().into_iter().filter_map(goal).collect();
    match statement.form() {
        Some(Form::Directive(goal)) => directive(goal, &mut found),
        Some(Form::Clause { heads, .. }) => aggregates(heads, &mut found),
        _ => {}
    }
    // The sort is stable, so a token's meaning as a predicate comes before its meaning as data.
    data(statement.element(), &mut found);
    found.sort_by_key(|mention| mention.range().start());
    found.dedup_by_key(|mention| mention.range());
    let keywords = keywords(statement);
    found.retain(|it| !keywords.iter().any(|keyword| keyword.contains_range(it.range())));
    found
}

/// The atom that a `do`, a `utility` or a `decision` is about, with which of those it is.
/// Only the whole program tells whether that is a goal or data.
pub(super) fn task_atom(statement: StatementView<'_>) -> Option<(Cow<'_, str>, Mention<'_>)> {
    let Form::Clause { heads, .. } = statement.form()? else { return None };
    let task = heads.name()?;
    if !matches!((&*task, heads.arity()), ("do", 1 | 2) | ("utility", 2) | ("decision", 1)) {
        return None;
    }
    let atom = heads.arguments().next()?.without_negations().0;
    let usage = MentionKind::Goal(Role::Query);
    let is_atom = matches!(atom.kind(), SyntaxKind::Name | SyntaxKind::Compound);
    Some((task, predicate(atom.name_token().filter(|_| is_atom)?, atom, atom.arity(), usage)?))
}

fn goal(goal: problens_syntax::GoalView<'_>) -> Option<Mention<'_>> {
    predicate(goal.term.name_token()?, goal.term, goal.arity, MentionKind::Goal(goal.role))
}

fn predicate<'a>(
    token: Element<'a>,
    term: Element<'a>,
    arity: usize,
    usage: MentionKind,
) -> Option<Mention<'a>> {
    let meaning = Meaning::Predicate(Predicate { name: atom_name(token.text()), arity });
    let is_name = matches!(token.kind(), SyntaxKind::Name | SyntaxKind::Operator);
    is_name.then_some(Mention { meaning, token, term, usage })
}

/// `total(sum<X>)` calls `sum/2` on the list of values.
fn aggregates<'a>(heads: Element<'a>, found: &mut Vec<Mention<'a>>) {
    let arguments = heads.heads().flat_map(|head| head.atom.arguments());
    let aggregates = arguments.filter(|it| it.kind() == SyntaxKind::Aggregate);
    let call = |it: Element<'a>| predicate(it.name_token()?, it, 2, MentionKind::Goal(Role::Body));
    found.extend(aggregates.filter_map(call));
}

/// Finds each `name/arity` and `name/arity as alias` of a declaration or an import.
fn directive<'a>(goal: Element<'a>, found: &mut Vec<Mention<'a>>) {
    let indicator = |term: Element<'a>| {
        let mut sides = term.arguments();
        let (name, arity) = (sides.next()?, sides.next()?.text().parse().ok()?);
        (term.name()? == "/").then_some((name, arity))
    };
    let mut pending: Vec<_> = goal.conjuncts().filter(|&goal| is_declaration(goal)).collect();
    while let Some(term) = pending.pop() {
        if let Some((name, arity)) = indicator(term) {
            found.extend(predicate(name, term, arity, MentionKind::Declaration));
        } else if term.name().as_deref() == Some("as")
            && let Some((_, arity)) = term.arguments().next().and_then(indicator)
            && let Some(alias) = term.arguments().nth(1)
        {
            found.extend(predicate(alias, term, arity, MentionKind::Declaration));
        }
        pending.extend(term.arguments());
    }
}

fn data<'a>(term: Element<'a>, found: &mut Vec<Mention<'a>>) {
    let is_skipped = term.kind() == SyntaxKind::Skipped;
    for (index, token) in term.children().enumerate() {
        let text = token.text();
        let meaning = match token.kind() {
            SyntaxKind::Name if is_skipped => Meaning::Unknown(atom_name(text)),
            SyntaxKind::Name if index == 0 && term.negated_goal().is_some() => continue,
            SyntaxKind::Name if index == 0 && term.kind() == SyntaxKind::Compound => {
                Meaning::Functor(atom_name(text), term.arity())
            }
            SyntaxKind::Name => Meaning::Atom(atom_name(text)),
            SyntaxKind::Variable => Meaning::Variable(text),
            SyntaxKind::String => Meaning::String(string_text(text)),
            SyntaxKind::Integer | SyntaxKind::Float => Meaning::Number(text),
            _ => {
                data(token, found);
                continue;
            }
        };
        let term = if matches!(meaning, Meaning::Functor(..)) { term } else { token };
        found.push(Mention { meaning, token, term, usage: MentionKind::Data });
    }
}

/// Where words belong to the language: `query`, `evidence` and its truth value, and the
/// names of files and libraries.
fn keywords(statement: StatementView<'_>) -> Vec<TextRange> {
    let mut keywords = Vec::new();
    match statement.form() {
        Some(Form::Query { goal, .. }) => keywords.push(before(statement, goal)),
        Some(Form::Observation { goal, truth, .. }) => {
            keywords.push(before(statement, goal));
            keywords.extend(truth.filter(|it| it.kind() == SyntaxKind::Name).map(Element::range));
        }
        Some(Form::Directive(goals)) => keywords.extend(goals.conjuncts().filter_map(loaded)),
        _ => {}
    }
    keywords
}

fn before(statement: StatementView<'_>, part: Element<'_>) -> TextRange {
    TextRange::new(statement.range().start(), part.range().start())
}

/// The part of a directive's goal that names files or a mode.
fn loaded(goal: Element<'_>) -> Option<TextRange> {
    if goal.kind() == SyntaxKind::List {
        return Some(goal.range());
    }
    let mut arguments = goal.arguments().map(Element::range);
    match &*goal.name()? {
        "consult" | "use_module" | "ensure_loaded" | "module" | "unknown" => arguments.next(),
        "csv_load" | "learn_from" | "sqlite_load" => arguments.reduce(TextRange::cover),
        _ => None,
    }
}

fn is_declaration(goal: Element<'_>) -> bool {
    let name = goal.name().unwrap_or_default();
    matches!(&*name, "dynamic" | "table" | "discontiguous" | "module" | "use_module")
}
