//! The ways in which a new name for a predicate or a constant could change an answer.

use std::ops::ControlFlow;

use problens_syntax::{Element, Form, StatementView, SyntaxKind, called_argument, is_connective};

use crate::editing::names::{Meaning, Mention, Predicate, builtins, mentions};
use crate::editing::scope::Scope;
use crate::editing::text::{ChunkTree, has_word};
use crate::source::{self, Dialect, FileId, Span};

/// Atoms that mean something to arithmetic, observations, lists or `compare`.
pub(super) const RESERVED_ATOMS: &[&str] = &[
    "true", "false", "none", "fail", "pi", "e", "inf", "nan", "epsilon", "[]", "?", "<", "=", ">",
];
/// Names whose clauses are not ordinary clauses.
const RESERVED_PREDICATES: &[&str] = &["query", "evidence"];
/// Predicates that turn data into goals or goals into data, in ways that the text does not show.
const REFLECTIVE: &[&str] =
    &["=..", "functor", "clause", "subquery", "aggregate", "convlist", "foldl_noinit", ":"];
/// Builtins that turn a constant into text or into the name of a term, or the other way round.
/// So does every predicate of `library(string)`.
const SPELLING: &[&str] = &[
    "$join",
    "$characters",
    "atom_number",
    "=..",
    "functor",
    "atom_length",
    "string_length",
    "atom_chars",
    "atom_codes",
    "atom_string",
    "string_to_atom",
    "string_chars",
    "string_codes",
    "number_chars",
    "number_codes",
    "char_code",
    "upcase_atom",
    "downcase_atom",
    "string_upper",
    "string_lower",
    "atom_concat",
    "string_concat",
    "sub_atom",
    "sub_string",
    "atomic_list_concat",
];
/// Builtins and library predicates whose results depend on the order of names.
const ORDERING: &[&str] = &[
    "@<",
    "@>",
    "@=<",
    "@>=",
    "compare",
    "sort",
    "msort",
    "keysort",
    "setof",
    "bagof",
    "aggregate_all",
    "all",
    "all_or_none",
    "max_member",
    "min_member",
    "list_to_set",
    "cut",
];

pub(super) fn check_predicate(
    scope: &Scope<'_>,
    old: &Predicate<'_>,
    new: &Predicate<'_>,
) -> Result<(), String> {
    let (dialect, label) = (scope.dialect, new.label(scope.dialect));
    let is_reserved =
        RESERVED_PREDICATES.contains(&&*new.name) || is_connective(&new.name, new.arity);
    if is_reserved || new.builtin(dialect).is_some() {
        return Err(format!("`{label}` is built in"));
    }
    let clashes = |other: &Predicate<'_>| {
        other.name == new.name && (other.arity == new.arity || dialect == Dialect::Probalog)
    };
    if !scope.predicates(clashes).is_empty() {
        return Err(format!("`{label}` is already a predicate of this program"));
    }
    check_readable(scope, &old.name)?;
    // With `=..` and `functor` alone, a predicate's name must be written somewhere as data.
    if calls_data(scope) {
        check_unspelt(scope, |name| !REFLECTIVE.contains(&name))?;
    }
    let as_data = |name: &str| {
        find(scope, name, |it| match &it.meaning {
            Meaning::Atom(other) => other == name,
            Meaning::Functor(other, arity) => other == name && *arity <= old.arity,
            _ => false,
        })
    };
    match as_data(&old.name).or_else(|| as_data(&new.name)) {
        Some(data) if calls_data(scope) => Err(could_be_called(scope, data)),
        _ => Ok(()),
    }
}

pub(super) fn check_constant(
    scope: &Scope<'_>,
    old: &Meaning<'_>,
    new: &Meaning<'_>,
) -> Result<(), String> {
    let db = scope.db;
    if let Some(other) = find(scope, new.name(), |it| it.meaning == *new) {
        return Err(format!("`{}` is already a constant, {}", other.text(db), place(scope, other)));
    }
    check_readable(scope, old.name())?;
    for constant in [old, new] {
        check_meaningless(scope, constant)?;
    }
    check_unspelt(scope, |_| true)?;
    let orders = |predicate: &Predicate<'_>| match scope.dialect {
        Dialect::Probalog => predicate.name.starts_with(['<', '>']),
        Dialect::Problog => ORDERING.contains(&&*predicate.name),
    };
    let mut entries = scope.own_entries();
    let ordering = entries.find(|it| orders(&it.entry.predicate) && !it.entry.calls.is_empty());
    match ordering
        .and_then(|it| Some((&it.entry.predicate.name, passed_constant(scope, old, new)?)))
    {
        Some((ordering, passed)) => Err(format!(
            "The program orders names with `{ordering}`, and this one would move past `{}`",
            passed.text(db)
        )),
        None => Ok(()),
    }
}

/// Refuses a constant that means something outside the text that is renamed.
fn check_meaningless(scope: &Scope<'_>, constant: &Meaning<'_>) -> Result<(), String> {
    let (db, name) = (scope.db, constant.name());
    let in_library = scope.search(&scope.libraries, name, |_, statement| {
        let is_there = mentions(statement).iter().any(|it| it.meaning == *constant);
        if is_there { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    // `atom_number` reads a quoted number.
    let is_special = RESERVED_ATOMS.contains(&name) || name.parse::<f64>().is_ok();
    if in_library.is_some() || matches!(constant, Meaning::Atom(_)) && is_special {
        return Err(format!("`{name}` has a meaning of its own in ProbLog"));
    }

    let mut data_files = scope.tables.chunk_by(|a, b| a.file == b.file).map(|same| &same[0]);
    if let Some(table) = data_files.find(|table| has_word(table.file.text(db), name)) {
        return Err(format!("`{name}` is also in the table {}", table.file.name(db)));
    }
    let is_predicate = !scope.predicates(|predicate| predicate.name == name).is_empty()
        || builtins(scope.dialect).any(|builtin| builtin.name == name);
    if is_predicate && calls_data(scope) {
        return Err(format!("`{name}` is also a predicate, and the program calls data as goals"));
    }
    Ok(())
}

/// Refuses if the program builds names or takes them apart, with a predicate that `matters`.
/// Which names it does that to is only known once it runs.
fn check_unspelt(scope: &Scope<'_>, matters: impl Fn(&str) -> bool) -> Result<(), String> {
    if scope.dialect != Dialect::Problog {
        return Ok(());
    }
    let infos = scope.predicates(|_| true);
    let of_library = infos.iter().filter(|it| it.library(scope.db) == Some("library(string)"));
    let names = SPELLING.iter().copied().chain(of_library.map(|it| &*it.predicate.name));
    let is_use = |mention: &Mention<'_>| match mention.predicate() {
        Some(predicate) => scope
            .predicate_info(predicate)
            .is_none_or(|info| !info.is_defined() || info.is_library(scope.db)),
        None => calls_data(scope),
    };
    for name in names.filter(|name| matters(name)) {
        if let Some(used) = find(scope, name, |it| it.meaning.name() == name && is_use(it)) {
            return Err(format!(
                "The program builds or takes apart names with `{name}` {}, so a new name could \
                 change its answers",
                place(scope, used)
            ));
        }
    }
    Ok(())
}

/// Refuses a name that is written where a syntax error hides its meaning.
fn check_readable(scope: &Scope<'_>, name: &str) -> Result<(), String> {
    let db = scope.db;
    let mut examples = scope.files.iter().flat_map(|&file| source::example_files(db, file));
    if let Some(file) = examples.find(|file| has_word(file.text(db), name)) {
        return Err(format!("The examples in {} have this name too", file.name(db)));
    }
    let asks = |file: &FileId| {
        file.text(scope.db).split_once("<examples>").is_some_and(|it| has_word(it.1, name))
    };
    if scope.files.iter().any(asks) {
        return Err(format!("`{name}` is also in a comment of `<examples>`; rename it by hand"));
    }
    let hidden = scope.search(&scope.files, name, |file, statement| {
        let text = file.text(scope.db);
        let hides = statement.is_broken() && text[statement.range()].contains(name);
        let span = Span { file, range: statement.range() };
        if hides { ControlFlow::Break(span) } else { ControlFlow::Continue(()) }
    });
    hidden.map_or(Ok(()), |it| Err(format!("Mend the syntax error {} first", place(scope, it))))
}

/// A constant of the same kind that sorts between two names.
fn passed_constant(scope: &Scope<'_>, old: &Meaning<'_>, new: &Meaning<'_>) -> Option<Span> {
    let (low, high) = (old.name().min(new.name()), old.name().max(new.name()));
    find(scope, "", |it| {
        let is_alike = std::mem::discriminant(&it.meaning) == std::mem::discriminant(old);
        is_alike && low < it.meaning.name() && it.meaning.name() < high
    })
}

/// Whether the program has a goal or a head that is only known once it runs.
fn calls_data(scope: &Scope<'_>) -> bool {
    let db = scope.db;
    let chunks = scope.files.iter().flat_map(|&file| source::chunks(db, file));
    let mut trees = chunks.map(|&(range, chunk)| ChunkTree::new(db, range.start(), chunk));
    // The atom of a `utility` or a `decision` may come from its body, as data.
    let mut programs = scope.files.iter().map(|&file| source::program(db, file));
    programs.any(|it| it.has_utilities || it.has_interventions())
        || scope.dialect == Dialect::Problog
            && trees.any(|tree| tree.statements().any(has_unknown_goal))
}

fn has_unknown_goal(statement: StatementView<'_>) -> bool {
    let goals = match statement.form() {
        Some(Form::Clause { heads, body }) => heads.heads().map(|it| it.atom).chain(body).collect(),
        Some(Form::Query { goal, body } | Form::Observation { goal, body, .. }) => {
            body.into_iter().chain([goal]).collect()
        }
        Some(Form::Directive(goal)) => vec![goal],
        None => Vec::new(),
    };
    goals.into_iter().any(is_unknown_goal)
}

fn is_unknown_goal(goal: Element<'_>) -> bool {
    let goal = goal.without_parentheses();
    let Some(name) = goal.name() else { return goal.kind() == SyntaxKind::Variable };
    let arity = goal.arity();
    let mut called =
        goal.arguments().enumerate().filter(|it| called_argument(&name, arity, it.0).is_some());
    // The closure in `maplist(call, Goals)`.
    let is_bare_call = name == "call" && arity == 0;
    REFLECTIVE.contains(&&*name)
        || is_bare_call
        || called.any(|(_, argument)| is_unknown_goal(argument))
}

fn could_be_called(scope: &Scope<'_>, data: Span) -> String {
    let (name, place) = (data.text(scope.db), place(scope, data));
    format!("`{name}` is also data {place}, and the program calls data as goals")
}

/// The first mention that `is_wanted`, of those whose name may be `word`.
fn find(scope: &Scope<'_>, word: &str, is_wanted: impl Fn(&Mention<'_>) -> bool) -> Option<Span> {
    scope.search(&scope.files, word, |file, statement| {
        let found = scope.mentions(statement).iter().find(|it| is_wanted(it)).map(Mention::range);
        found.map_or(ControlFlow::Continue(()), |range| ControlFlow::Break(Span { file, range }))
    })
}

/// `on line 3`, with the file if it is another.
fn place(scope: &Scope<'_>, span: Span) -> String {
    let line = source::line_index(scope.db, span.file).line_col(span.range.start()).line + 1;
    match span.file == scope.file {
        true => format!("on line {line}"),
        false => format!("on line {line} of {}", span.file.name(scope.db)),
    }
}
