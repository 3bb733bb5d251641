//! `unused-predicate`: facts that nothing reads.

use super::{MAX_PER_CODE, Whole, wording};
use crate::diagnostic::{Code, Diagnostic};

pub(super) fn check(whole: &Whole<'_>) -> Vec<Diagnostic> {
    let asks = whole.assembly.pieces.iter().any(|piece| piece.part.has_query);
    let builds_goals =
        whole.usages().any(|(_, it)| matches!(&*it.name, "call" | "=.." | "functor"));
    // Otherwise the program is data or a sketch, or its readers cannot all be seen.
    if !asks || builds_goals || whole.has_broken {
        return Vec::new();
    }
    let unused = whole.usages().filter_map(|(piece, usage)| {
        let (span, predicate) = (piece.span(usage.definition?), whole.predicate(usage));
        let is_first = span.file == whole.root && predicate.definition == Some(span);
        (is_first && !predicate.has_rules && !predicate.is_read).then(|| {
            let name = wording::predicate(whole.dialect, &usage.name, usage.arity);
            let advice = match (&*usage.name, usage.arity) {
                ("do", 1 | 2) => ": it is an ordinary fact, not an intervention",
                ("utility", 2) => ": decisions are not supported",
                (":" | "-", 2) => ": was `::` or `:-` meant?",
                _ => "",
            };
            let message = format!("no rule, query or observation reads `{name}`{advice}");
            Diagnostic::new(Code::UnusedPredicate, span, message)
        })
    });
    unused.take(MAX_PER_CODE).collect()
}
