//! `unused-predicate`: facts that nothing reads.

use super::{MAX_PER_CODE, Whole, wording};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{Dialect, Usage};

pub(super) fn check(whole: &Whole<'_>) -> Vec<Diagnostic> {
    if whole.has_broken {
        return Vec::new();
    }
    // Without a query the program is data or a sketch, and built goals may read anything.
    let asks = whole.has_query;
    let builds_goals =
        whole.usages().any(|(_, it)| matches!(&*it.name, "call" | "=.." | "functor"));
    let unused = whole.usages().filter_map(|(piece, usage)| {
        let (span, predicate) = (piece.span(usage.definition?), whole.predicate(usage));
        if span.file != whole.root || predicate.definition != Some(span) || predicate.is_read {
            return None;
        }
        let report = |advice: &str| {
            let name = wording::predicate(whole.dialect, &usage.name, usage.arity);
            let message = format!("no rule, query or observation reads `{name}`{advice}");
            Diagnostic::new(Code::UnusedPredicate, span, message)
        };
        match meant(usage, asks).filter(|_| whole.dialect == Dialect::Problog) {
            Some(meant) => {
                Some(report(&format!(": was {meant} meant?")).with_severity(Severity::Warning))
            }
            None => (asks && !builds_goals && !predicate.has_rules).then(|| report("")),
        }
    });
    unused.take(MAX_PER_CODE).collect()
}

/// What was likely meant, where a slip has turned a rule or a request into an idle fact.
fn meant(usage: &Usage, asks: bool) -> Option<&'static str> {
    let is_slip_for = |word| wording::slips(&usage.name, word).is_some_and(|slips| slips <= 1);
    match (&*usage.name, usage.arity) {
        (":" | "-" | "-->" | "=>", 2) if asks && !usage.has_rules => Some("`::` or `:-`"),
        (_, 1) if is_slip_for("query") => Some("`query(Atom)`"),
        (_, 1..) if asks && is_slip_for("evidence") => Some("`evidence(Atom, Truth)`"),
        _ => None,
    }
}
