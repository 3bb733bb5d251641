//! `unused-predicate`: facts that nothing reads.

use super::{MAX_PER_CODE, ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{Dialect, Usage};

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    if context.has_broken {
        return Vec::new();
    }
    // Without a query the program is data or a sketch, and built goals may read anything.
    let asks = context.has_query;
    let builds_goals =
        context.usages().any(|(_, it)| matches!(&*it.name, "call" | "=.." | "functor"));
    let unused = context.usages().filter_map(|(placed, usage)| {
        let (span, predicate) = (placed.span(usage.definition?), context.predicate(usage));
        if span.file != context.root || predicate.definition != Some(span) || predicate.is_read {
            return None;
        }
        let report = |advice: &str| {
            let name = wording::predicate(context.dialect, &usage.name, usage.arity);
            let message = format!("no rule, query or observation reads `{name}`{advice}");
            Diagnostic::new(Code::UnusedPredicate, span, message)
        };
        match meant(usage, asks).filter(|_| context.dialect == Dialect::Problog) {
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
