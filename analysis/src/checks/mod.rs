//! The mistakes that show without running the program.
//!
//! Each diagnostic has a file, and a line in one of the two lists below. A check of one chunk
//! reruns only when that chunk is edited. A check of the whole program reruns on every edit, so
//! it reads summaries and not statements.

mod arguments;
mod arity_mismatch;
mod chunk_context;
mod duplicate_fact;
mod invalid_probability;
mod malformed_statement;
mod not_portable;
mod one_choice;
mod open_evidence;
mod program_context;
mod singleton_variable;
mod syntax_error;
mod unbound_negation;
mod undefined_predicate;
mod unevaluated_arithmetic;
mod unreadable_file;
mod unsafe_rule;
mod unsupported;
mod unused_observation;
mod unused_predicate;
mod variables;
mod wording;

use rustc_hash::FxHashMap;

use self::arguments::Conditions;
use self::chunk_context::{ChunkContext, Suspicion};
use self::program_context::ProgramContext;
pub(crate) use self::unsupported::needed_source;
pub(crate) use self::wording::{line_end, predicate};
use crate::diagnostic::{Diagnostic, Fix};
use crate::source::{self, Chunk, Db, Dialect, FileId, Span};

/// How many diagnostics of one code are reported. More would only slow the editor down.
const MAX_PER_CODE: usize = 1000;

const CHUNK_CHECKS: &[fn(&mut ChunkContext<'_>)] = &[
    syntax_error::check,
    unsafe_rule::check,
    invalid_probability::check,
    malformed_statement::check,
    unsupported::check_heads,
    open_evidence::check,
    unbound_negation::check,
    unevaluated_arithmetic::check,
    not_portable::check,
    singleton_variable::check,
];

const PROGRAM_CHECKS: &[fn(&ProgramContext<'_>) -> Vec<Diagnostic>] = &[
    unreadable_file::check,
    unsupported::check_loads,
    arity_mismatch::check,
    undefined_predicate::check,
    unused_observation::check,
    unused_predicate::check,
    duplicate_fact::check,
];

/// Every syntax error and static mistake of a root and what it loads, by file and then by place.
pub(crate) fn diagnostics(db: &dyn Db, root: FileId) -> Vec<Diagnostic> {
    all_diagnostics(db, db.input(root)).clone()
}

/// The changes on offer at a place that belong to no diagnostic.
pub(crate) fn assists(db: &dyn Db, root: FileId, at: Span) -> Vec<Fix> {
    one_choice::assist(db, root, at).into_iter().collect()
}

#[salsa::tracked]
fn all_diagnostics(db: &dyn Db, input: source::FileInput) -> Vec<Diagnostic> {
    let root = input.id(db);
    let files = source::files(db, root);
    let mut conditions = Conditions::new(db, files);
    let mut counts = FxHashMap::default();
    let mut has_room = |diagnostic: &Diagnostic| {
        let count = counts.entry(diagnostic.code).or_insert(0);
        *count += 1;
        *count <= MAX_PER_CODE
    };
    let mut diagnostics = Vec::new();
    for &file in files {
        let is_racket = Dialect::from_lang_line(file.text(db)).is_some();
        for &(range, chunk) in source::chunks(db, file) {
            let suspicions = suspicions(db, file, chunk, is_racket).iter();
            let real =
                suspicions.filter(|it| conditions.hold(&it.conditions) && has_room(&it.diagnostic));
            diagnostics.extend(real.map(|suspicion| suspicion.placed(range.start())));
        }
    }
    let context = ProgramContext::new(db, root);
    diagnostics.extend(PROGRAM_CHECKS.iter().flat_map(|check| check(&context)).filter(has_room));
    diagnostics.sort_by_cached_key(|Diagnostic { span, severity, .. }| {
        (files.iter().position(|&file| file == span.file), span.range.start(), *severity)
    });
    diagnostics
}

#[salsa::tracked]
fn suspicions(db: &dyn Db, file: FileId, chunk: Chunk, is_racket: bool) -> Vec<Suspicion> {
    let mut context = ChunkContext::new(db, file, chunk, is_racket);
    for check in CHUNK_CHECKS {
        db.unwind_if_revision_cancelled();
        check(&mut context);
    }
    context.into_suspicions()
}
