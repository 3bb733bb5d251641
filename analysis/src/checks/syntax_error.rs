//! `syntax-error`: what the parser reported.

use super::ChunkContext;
use crate::diagnostic::{Code, Fix};

pub(super) fn check(context: &mut ChunkContext<'_>) {
    for error in context.errors {
        let repair = error.repair.as_ref();
        let fix = repair.map(|it| Fix::replace(&it.title, context.span(it.range), &it.text));
        let diagnostic = context.diagnostic(Code::SyntaxError, error.range, &error.message);
        context.report(diagnostic.with_fixes(fix));
    }
}
