//! `syntax-error`: what the parser reported.

use super::Passage;
use crate::diagnostic::{Code, Fix};

pub(super) fn check(passage: &mut Passage<'_>) {
    for error in passage.errors {
        let repair = error.repair.as_ref();
        let fix = repair.map(|it| Fix::replace(&it.title, passage.span(it.range), &it.text));
        let diagnostic = passage.diagnostic(Code::SyntaxError, error.range, &error.message);
        passage.report(diagnostic.with_fixes(fix));
    }
}
