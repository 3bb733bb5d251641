//! Diagnostics as annotated source and as JSON.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use problens_analysis::{
    Analysis, Code, Diagnostic, Encoding, LineEnds, Severity, Span, Stats, TextRange,
};
use problens_syntax::{LINE_BREAKS, with_newlines};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Status, print_json};

/// A terminal shows this many diagnostics of a file; `--json` has them all.
const MOST_SHOWN: usize = 100;
const MOST_RELATED: usize = 20;
const MOST_FIXES: usize = 3;

/// Reports something that kept a command from running.
pub(super) fn failure(message: &str) -> Status {
    headline(Level::ERROR, message);
    Status::BadUsage
}

/// Reports a likely mistake that has no place in a file.
pub(super) fn warning(message: &str) {
    headline(Level::WARNING, message);
}

fn headline(level: Level, message: &str) {
    let group = annotate_snippets::Group::with_title(level.primary_title(message));
    note(&Renderer::styled().render(&[group]));
}

/// Writes a line to standard error, in colour only where that is wanted.
pub(super) fn note(text: &str) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Passes on what a program printed.
pub(super) fn printed(text: &str) {
    if !text.is_empty() {
        note(text.trim_end_matches('\n'));
    }
}

/// Adds those of `more` that are not `known`, as when a second run finds the same mistakes.
pub(super) fn merge(known: &mut Vec<Diagnostic>, more: &[Diagnostic]) {
    let seen: FxHashSet<_> = known.iter().map(|it| (it.code, it.span)).collect();
    known.extend(more.iter().filter(|it| !seen.contains(&(it.code, it.span))).cloned());
}

pub(super) fn status<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Status {
    let has_error = diagnostics.into_iter().any(|it| it.severity == Severity::Error);
    if has_error { Status::ProgramError } else { Status::Fine }
}

/// Writes diagnostics to standard error. If there are too many, the gravest are kept.
pub(super) fn annotate<'a>(
    analysis: &Analysis,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) {
    let mut shown: Vec<_> = diagnostics.into_iter().collect();
    let left_out = shown.len().saturating_sub(MOST_SHOWN);
    if left_out > 0 {
        shown.sort_by_key(|it| it.severity);
        shown.truncate(MOST_SHOWN);
    }
    for diagnostic in shown {
        note(&format!("{}\n", annotated(analysis, diagnostic, &Renderer::styled())));
    }
    if left_out > 0 {
        note(&format!("{left_out} more diagnostics are not shown; --json lists them all\n"));
    }
}

/// A diagnostic as the command line shows it, without colour.
pub fn annotated_source(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    annotated(analysis, diagnostic, &Renderer::plain())
}

fn annotated(analysis: &Analysis, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let mut marks = vec![(diagnostic.span, AnnotationKind::Primary, None)];
    let related = diagnostic.related.iter().take(MOST_RELATED);
    marks.extend(related.map(|it| (it.span, AnnotationKind::Context, Some(&*it.message))));

    let mut group = annotate_snippets::Group::with_title(
        level.primary_title(&diagnostic.message).id(diagnostic.code.name()),
    );
    while let Some(&(Span { file, .. }, ..)) = marks.first() {
        let here: Vec<_> = marks.extract_if(.., |(span, ..)| span.file == file).collect();
        // The renderer scans all the text that it is given, so it gets only the lines involved.
        let covered =
            here.iter().map(|(span, ..)| span.range).reduce(TextRange::cover).unwrap_or_default();
        let text = analysis.text(file);
        let start =
            analysis.positions(file, Encoding::Utf8, LineEnds::Any).position(covered.start());
        let first = usize::from(covered.start()) - start.column as usize;
        let end = text[covered.end().into()..]
            .find(LINE_BREAKS)
            .map_or(text.len(), |rest| usize::from(covered.end()) + rest + 1);
        let annotations = here.into_iter().map(|(span, kind, label)| {
            kind.span(
                usize::from(span.range.start()) - first..usize::from(span.range.end()) - first,
            )
            .label(label)
        });
        let snippet =
            Snippet::source(with_newlines(&text[first..end])).line_start(start.line as usize + 1);
        group = group
            .element(snippet.path(analysis.path(file).to_string_lossy()).annotations(annotations));
    }
    if let more @ 1.. = diagnostic.related.len().saturating_sub(MOST_RELATED) {
        group = group.element(
            Level::NOTE.message(format!("{more} more places are involved; --json lists them all")),
        );
    }
    for fix in diagnostic.fixes.iter().take(MOST_FIXES) {
        group = group.element(Level::HELP.with_name("fix").message(&fix.title));
    }
    renderer.render(&[group])
}

#[derive(Serialize)]
pub struct JsonDiagnostic<'a> {
    code: Code,
    severity: Severity,
    #[serde(flatten)]
    remark: Remark<'a>,
    related: Vec<Remark<'a>>,
}

/// A message about a place. Columns count characters.
#[derive(Serialize)]
struct Remark<'a> {
    message: &'a str,
    file: std::borrow::Cow<'a, str>,
    line: u32,
    column: u32,
}

/// Diagnostics as `--json` writes them.
pub fn diagnostics_json<'a>(
    analysis: &'a Analysis,
    diagnostics: &'a [Diagnostic],
) -> Vec<JsonDiagnostic<'a>> {
    let remark = |span: Span, message: &'a str| {
        let positions = analysis.positions(span.file, Encoding::Utf32, LineEnds::Any);
        let start = positions.position(span.range.start());
        Remark {
            message,
            file: analysis.path(span.file).to_string_lossy(),
            line: start.line + 1,
            column: start.column + 1,
        }
    };
    let describe = |it: &'a Diagnostic| JsonDiagnostic {
        code: it.code,
        severity: it.severity,
        remark: remark(it.span, &it.message),
        related: it.related.iter().map(|it| remark(it.span, &it.message)).collect(),
    };
    diagnostics.iter().map(describe).collect()
}

#[derive(Serialize)]
struct JsonResult<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    diagnostics: Vec<JsonDiagnostic<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<Stats>,
}

/// Prints a command's result with its diagnostics and statistics: as one JSON object, or else
/// with `print_text` between them.
pub(super) fn result(
    analysis: &Analysis,
    is_json: bool,
    result: &impl Serialize,
    diagnostics: &[Diagnostic],
    stats: Option<Stats>,
    print_text: impl FnOnce() -> Result<(), String>,
) -> Result<(), String> {
    if is_json {
        return print_json(&JsonResult {
            result,
            diagnostics: diagnostics_json(analysis, diagnostics),
            stats,
        });
    }
    annotate(analysis, diagnostics.iter().filter(|it| it.severity != Severity::Hint));
    print_text()?;
    stats.inspect(|stats| note(stats.to_string().trim_end()));
    Ok(())
}
