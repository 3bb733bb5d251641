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
            Extension::Distribution => "is a distribution to sample values from",
            Extension::DistributionalClause => "is a distributional clause",
        };
        let written = wording::brief(&context.text[range]);
        let message = format!("`{written}` {what}, which problens does not support");
        context.report(context.diagnostic(Code::Unsupported, range, message));
    }
}

pub(super) fn check_loads(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let diagnostics = context.assembly.errors.iter().filter_map(|error| match error {
        AssemblyError::Foreign { at, source } => {
            Some(foreign(*at, source).with_severity(Severity::Warning))
        }
        AssemblyError::Shared { at, name, arity, other } => {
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
pub(super) fn check_tasks(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let ignored = context.usages().filter_map(|(placed, usage)| {
        let task = match (&*usage.name, usage.arity) {
            ("do", 1 | 2) if context.has_query => "interventions",
            ("utility", 2) | ("decision", 1) => "decisions",
            _ => return None,
        };
        let (span, predicate) = (placed.span(usage.definition?), context.predicate(usage));
        // Alone, `decision/1` is as likely to be the conclusion of an ordinary model.
        let is_task =
            &*usage.name != "decision" || context.predicates.contains_key(&("utility", 2));
        let is_ignored = is_task && predicate.definition == Some(span) && !predicate.is_read;
        let name = wording::predicate(context.dialect, &usage.name, usage.arity);
        let message = format!("problens does not support {task}, so `{name}` has no effect");
        is_ignored.then(|| {
            Diagnostic::new(Code::Unsupported, span, message).with_severity(Severity::Warning)
        })
    });
    ignored.collect()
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
