//! `undefined-predicate`: a call that no clause, builtin or loaded library answers.

use problens_syntax::{SyntaxKind, TextRange, TextSize, atom_spelling, tokens};

use super::{MAX_PER_CODE, ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic, Fix, Severity};
use crate::source::{self, AssemblyError, Db, Dialect, Library, PlacedBlock, Span, Usage};

/// How many pairs of names are compared in all, so that a huge program stays quick.
const MAX_COMPARISONS: usize = 50_000;

/// What was most likely meant.
enum Guess<'a> {
    Library(Library),
    Arity(usize, Option<Span>),
    Name(&'a str, Option<Span>),
}

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    // A file that cannot be read may define anything.
    if context.assembly.errors.iter().any(|it| matches!(it, AssemblyError::Unreadable { .. })) {
        return Vec::new();
    }
    let mut diagnostics = Vec::new();
    let mut comparisons = 0;
    for (placed, usage) in context.usages().filter(|(_, usage)| is_undefined(context, usage)) {
        comparisons += context.predicates.len();
        let may_guess = (diagnostics.is_empty() || comparisons <= MAX_COMPARISONS)
            && !usage.name.starts_with('~');
        let guess = may_guess.then(|| guess(context, usage)).flatten();
        let calls = usage.calls.iter().filter(|&&it| !is_after_lpad(context, placed.span(it)));
        let calls = calls.take(MAX_PER_CODE - diagnostics.len());
        diagnostics
            .extend(calls.map(|&call| diagnostic(context, placed, usage, call, guess.as_ref())));
    }
    diagnostics
}

/// Such a call is reported only if a query reaches it.
fn is_after_lpad(context: &ProgramContext<'_>, call: Span) -> bool {
    let mut ends = context.assembly.lpad_ends.iter();
    ends.any(|&(file, end)| file == call.file && end <= call.range.start())
}

fn is_undefined<'a>(context: &ProgramContext<'a>, usage: &'a Usage) -> bool {
    let is_mismatch = |error: &AssemblyError| matches!(error, AssemblyError::Arity { name, .. } if **name == *usage.name);
    !usage.calls.is_empty()
        && context.predicate(usage).definition.is_none()
        && !context.broken_names.contains(&*usage.name)
        && !source::is_builtin(&usage.name, usage.arity)
        && !context.assembly.errors.iter().take(MAX_PER_CODE).any(is_mismatch)
}

fn guess<'a>(context: &ProgramContext<'a>, usage: &Usage) -> Option<Guess<'a>> {
    let is_problog = context.dialect == Dialect::Problog;
    // Outside cplint, a missing `prob/2` is more likely the program's own.
    let mut libraries = Library::ALL.into_iter().filter(|it| is_problog && it.name != "pita");
    if let Some(library) = libraries.find(|it| defines(context.db, *it, usage)) {
        return Some(Guess::Library(library));
    }
    let defined = context.predicates.iter().filter(|(_, it)| it.definition.is_some());
    let own = defined.map(|(&(name, arity), it)| {
        (name, arity, it.definition.filter(|span| !span.file.is_library(context.db)))
    });
    let builtins =
        source::builtins().filter(|_| is_problog).map(|(name, arity)| (name, arity, None));
    let candidates = own.chain(builtins).filter_map(|(name, arity, definition)| {
        let slips = if *name == *usage.name { 0 } else { wording::slips(&usage.name, name)? + 1 };
        let rank = (slips, definition.is_none(), arity.abs_diff(usage.arity), name, arity);
        (slips == 0 || arity == usage.arity).then_some((rank, definition))
    });
    let ((slips, _, _, name, arity), definition) = candidates.min_by_key(|&(rank, _)| rank)?;
    Some(if slips == 0 { Guess::Arity(arity, definition) } else { Guess::Name(name, definition) })
}

fn defines(db: &dyn Db, library: Library, call: &Usage) -> bool {
    let chunks = source::chunks(db, db.library(library)).iter();
    let mut usages = chunks.flat_map(|&(_, chunk)| source::lowered(db, chunk).usages());
    usages.any(|it| it.definition.is_some() && it.name == call.name && it.arity == call.arity)
}

fn diagnostic(
    context: &ProgramContext<'_>,
    placed: &PlacedBlock,
    usage: &Usage,
    call: TextRange,
    guess: Option<&Guess<'_>>,
) -> Diagnostic {
    let name = |name, arity| wording::predicate(context.dialect, name, arity);
    let (span, undefined) = (placed.span(call), name(&usage.name, usage.arity));
    let (advice, definition, fix) = match guess {
        Some(&Guess::Library(library)) => (
            format!("; it is in `library({})`", library.name),
            None,
            Some(load(context, span, library)),
        ),
        Some(&Guess::Arity(arity, definition)) => {
            (format!(", but `{}` is", name(&usage.name, arity)), definition, None)
        }
        Some(&Guess::Name(meant, definition)) => {
            let advice = format!("; did you mean `{}`?", name(meant, usage.arity));
            (advice, definition, rename(context, span, meant))
        }
        None if usage.name.starts_with('~') => {
            ("; problens does not support distributional clauses".to_owned(), None, None)
        }
        None => (String::new(), None, None),
    };
    let message = format!("`{undefined}` is not defined{advice}");
    let mut diagnostic = Diagnostic::new(Code::UndefinedPredicate, span, message)
        .with_fixes(fix.into_iter().chain(declaration(context, placed, usage, call)));
    if context.dialect == Dialect::Problog && context.assembly.undefined_fails {
        diagnostic.severity = Severity::Hint;
    }
    definition.into_iter().fold(diagnostic, |it, span| it.with_related(span, "defined here"))
}

fn load(context: &ProgramContext<'_>, call: Span, library: Library) -> Fix {
    let line_end = wording::line_end(call.file.text(context.db));
    let directive = format!(":- use_module(library({})).{line_end}", library.name);
    // A shebang must stay on the first line.
    let first_line = call.file.text(context.db).split_inclusive('\n').next();
    let shebang = first_line.filter(|line| line.starts_with("#!")).unwrap_or_default();
    let start = Span { range: TextRange::empty(TextSize::of(shebang)), ..call };
    Fix::replace(format!("Load `library({})`", library.name), start, directive)
}

fn rename(context: &ProgramContext<'_>, call: Span, meant: &str) -> Option<Fix> {
    let text = call.text(context.db);
    let name = tokens(context.dialect, text).next().filter(|it| it.kind == SyntaxKind::Name)?;
    let span = Span { range: name.range + call.range.start(), ..call };
    let meant =
        if context.dialect == Dialect::Problog { atom_spelling(meant) } else { meant.into() };
    Some(Fix::replace(format!("Change to `{meant}`"), span, meant))
}

/// A rule that proves nothing, which unlike `:- dynamic` also runs in ProbLog and in Racket.
fn declaration(
    context: &ProgramContext<'_>,
    placed: &PlacedBlock,
    usage: &Usage,
    call: TextRange,
) -> Option<Fix> {
    let Usage { name, arity, .. } = usage;
    let rule = match context.dialect {
        Dialect::Problog if *arity == 0 => format!("{} :- fail.", atom_spelling(name)),
        Dialect::Problog => {
            format!("{}({}) :- fail.", atom_spelling(name), vec!["_"; *arity].join(", "))
        }
        Dialect::Probalog => {
            let variables: Vec<_> = (1..=*arity).map(|index| format!("x{index}")).collect();
            format!("{name}({0}) :- {name}({0}).", variables.join(", "))
        }
    };
    let statement = placed.lowered.map.statement(placed.lowered.map.statements_in(call).next()?);
    let before = placed.span(TextRange::empty(statement.start()));
    let title = format!("Declare `{}` as empty", wording::predicate(context.dialect, name, *arity));
    Some(Fix::replace(title, before, rule + wording::line_end(placed.file.text(context.db))))
}
