//! `arity-mismatch`: in Probalog a name has one arity, that of its first use.

use super::{Whole, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{self, Problem};

pub(super) fn check(whole: &Whole<'_>) -> Vec<Diagnostic> {
    let mismatches = whole.assembly.problems.iter().filter_map(|problem| {
        let Problem::Arity { at, name, arity, first, first_arity } = problem else { return None };
        let line = source::line_index(whole.db, first.file).line_col(first.range.start()).line + 1;
        let (here, there) = (wording::arguments(*arity), wording::arguments(*first_arity));
        let message = format!("`{name}` has {here} here, but {there} on line {line}");
        let diagnostic = Diagnostic::new(Code::ArityMismatch, *at, message);
        Some(diagnostic.with_related(*first, format!("first used with {there}")))
    });
    mismatches.take(super::MAX_PER_CODE).collect()
}
