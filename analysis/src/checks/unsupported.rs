//! `unsupported`: what is known without running the program to be something that is never run.

use super::{ChunkContext, ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{
    self, AssemblyError, Db, Dialect, Extension, FileId, Flaw, Foreign, Library, Span,
};

pub(super) fn check_heads(context: &mut ChunkContext<'_>) {
    for flaw in context.flaws {
        let &Flaw::Unsupported { range, extension } = flaw else { continue };
        let what = match extension {
            Extension::NeuralPredicate => "declares a neural predicate of DeepProbLog",
            Extension::Distribution => "is a distribution of a kind or in a place",
            Extension::DistributionalClause => "is a distributional clause",
        };
        let written = wording::brief(&context.text[range]);
        let joint = if extension == Extension::Distribution { " that" } else { ", which" };
        let message = format!("`{written}` {what}{joint} problens does not support");
        context.report(context.diagnostic(Code::Unsupported, range, message));
    }
}

pub(super) fn check_loads(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let diagnostics = context.assembly.errors.iter().filter_map(|error| match error {
        AssemblyError::Foreign { at, source } => {
            Some(foreign(*at, source).with_severity(Severity::Warning))
        }
        AssemblyError::Task { at, reason } => {
            Some(Diagnostic::new(Code::MalformedStatement, *at, (*reason).to_owned()))
        }
        AssemblyError::IdleIntervention { at } => {
            let message = "nothing in the program matches this atom, so setting it changes nothing";
            Some(Diagnostic::new(Code::UnmatchedConstant, *at, message))
        }
        AssemblyError::Shared { at, name, arity, other } => {
            let name = wording::predicate(Dialect::Problog, name, *arity);
            let message =
                format!("a module exports its `{name}`, or has the name as data, so it cannot be kept apart from the other; rename one of them");
            let diagnostic = Diagnostic::new(Code::Unsupported, *at, message);
            Some(diagnostic.with_related(*other, "also defined here"))
        }
        _ => None,
    });
    diagnostics.collect()
}

/// The error for a foreign source that is loaded at `place`, once an answer turns out to need it.
pub(crate) fn needed_source(db: &dyn Db, root: FileId, place: Span) -> Option<Diagnostic> {
    source::assemble(db, root).errors.iter().find_map(|error| match error {
        AssemblyError::Foreign { at, source } if *at == place => Some(foreign(place, source)),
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
