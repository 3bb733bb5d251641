//! `unsupported`: what is known without running the program to be something that is never run.

use super::{Passage, Whole, wording};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{self, Db, Dialect, Extension, FileId, Flaw, Foreign, Library, Problem, Span};

pub(super) fn check_heads(passage: &mut Passage<'_>) {
    for flaw in passage.flaws {
        let &Flaw::Unsupported { range, extension } = flaw else { continue };
        let what = match extension {
            Extension::NeuralPredicate => "declares a neural predicate of DeepProbLog",
            Extension::Distribution => "is a distribution to sample values from",
            Extension::DistributionalClause => "is a distributional clause",
        };
        let written = wording::brief(&passage.text[range]);
        let message = format!("`{written}` {what}, which problens does not support");
        passage.report(passage.diagnostic(Code::Unsupported, range, message));
    }
}

pub(super) fn check_loads(whole: &Whole<'_>) -> Vec<Diagnostic> {
    let diagnostics = whole.assembly.problems.iter().filter_map(|problem| match problem {
        Problem::Foreign { at, source } => {
            Some(foreign(*at, source).with_severity(Severity::Warning))
        }
        Problem::Shared { at, name, arity, other } => {
            let name = wording::predicate(Dialect::Problog, name, *arity);
            let message =
                format!("modules cannot keep their own `{name}` apart; rename one of them");
            let diagnostic = Diagnostic::new(Code::Unsupported, *at, message);
            Some(diagnostic.with_related(*other, "also defined here"))
        }
        _ => None,
    });
    diagnostics.collect()
}

/// Facts that set a task other than finding probabilities, unless the program reads them itself.
pub(super) fn check_tasks(whole: &Whole<'_>) -> Vec<Diagnostic> {
    let ignored = whole.usages().filter_map(|(piece, usage)| {
        let task = match (&*usage.name, usage.arity) {
            ("do", 1 | 2) if whole.has_query => "interventions",
            ("utility", 2) | ("decision", 1) => "decisions",
            _ => return None,
        };
        let (span, predicate) = (piece.span(usage.definition?), whole.predicate(usage));
        // Alone, `decision/1` is as likely to be the conclusion of an ordinary model.
        let is_task = &*usage.name != "decision" || whole.predicates.contains_key(&("utility", 2));
        let is_ignored = is_task && predicate.definition == Some(span) && !predicate.is_read;
        let name = wording::predicate(whole.dialect, &usage.name, usage.arity);
        let message = format!("problens does not support {task}, so `{name}` has no effect");
        is_ignored.then(|| {
            Diagnostic::new(Code::Unsupported, span, message).with_severity(Severity::Warning)
        })
    });
    ignored.collect()
}

/// The error for a foreign source that is loaded at `place`, once an answer turns out to need it.
pub(crate) fn needed_source(db: &dyn Db, root: FileId, place: Span) -> Option<Diagnostic> {
    source::assemble(db, root).problems.iter().find_map(|problem| match problem {
        Problem::Foreign { at, source } if *at == place => Some(foreign(place, source)),
        _ => None,
    })
}

fn foreign(at: Span, source: &Foreign) -> Diagnostic {
    let message = match source {
        Foreign::Python(name) => {
            format!("the Python module `{name}` is not supported: Python is never run")
        }
        Foreign::Database(name) => {
            format!("the SQLite database `{name}` is not supported; use `csv_load`")
        }
        Foreign::Library(name) if name == "aproblog" => {
            "`library(aproblog)` is not supported: weights can only be probabilities".to_owned()
        }
        Foreign::Library(name) => {
            let names = Library::ALL.map(|library| format!("`{}`", library.name)).join(", ");
            format!("`library({name})` is not supported; the libraries are {names}")
        }
    };
    Diagnostic::new(Code::Unsupported, at, message)
}
