//! `unreadable-file` and `unsupported`: what a directive asks for and does not get.

use super::{Whole, wording};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{Dialect, Foreign, Library, Problem};

pub(super) fn check(whole: &Whole<'_>) -> Vec<Diagnostic> {
    whole.assembly.problems.iter().filter_map(diagnostic).collect()
}

fn diagnostic(problem: &Problem) -> Option<Diagnostic> {
    match problem {
        Problem::Unreadable { at, name, reason, row } => {
            let message = format!("cannot read `{}`: {reason}", wording::brief(name));
            let diagnostic = Diagnostic::new(Code::UnreadableFile, *at, message);
            Some(row.iter().fold(diagnostic, |it, &row| it.with_related(row, "this is the row")))
        }
        Problem::Foreign { at, source, is_needed } => {
            let severity = if *is_needed { Severity::Error } else { Severity::Warning };
            Some(Diagnostic::new(Code::Unsupported, *at, message(source)).with_severity(severity))
        }
        Problem::Shared { at, name, arity, other } => {
            let name = wording::predicate(Dialect::Problog, name, *arity);
            let message =
                format!("modules cannot keep their own `{name}` apart; rename one of them");
            let diagnostic = Diagnostic::new(Code::Unsupported, *at, message);
            Some(diagnostic.with_related(*other, "also defined here"))
        }
        Problem::Arity { .. } => None,
    }
}

fn message(source: &Foreign) -> String {
    match source {
        Foreign::Python(name) => {
            format!("the Python module `{name}` is not supported: Python is never run")
        }
        Foreign::Database(name) => {
            format!("the SQLite database `{name}` is not supported; use `csv_load`")
        }
        Foreign::Library(name) => {
            let names = Library::ALL.map(|library| format!("`{}`", library.name)).join(", ");
            format!("`library({name})` is not supported; the libraries are {names}")
        }
    }
}
