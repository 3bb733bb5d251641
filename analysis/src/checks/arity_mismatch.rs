//! `arity-mismatch`: in Probalog a name has one arity, that of its first use.

use super::{ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{self, AssemblyError};

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let mismatches = context.assembly.errors.iter().filter_map(|error| {
        let AssemblyError::Arity { at, name, arity, first, first_arity } = error else {
            return None;
        };
        let line =
            source::line_index(context.db, first.file).line_col(first.range.start()).line + 1;
        let (here, there) = (wording::arguments(*arity), wording::arguments(*first_arity));
        let message = format!("`{name}` has {here} here, but {there} on line {line}");
        let diagnostic = Diagnostic::new(Code::ArityMismatch, *at, message);
        Some(diagnostic.with_related(*first, format!("first used with {there}")))
    });
    mismatches.take(super::MAX_PER_CODE).collect()
}
