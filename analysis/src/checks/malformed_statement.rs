//! `malformed-statement`: a statement that parses but means nothing, or not what it seems to.

use problens_syntax::{Element, Form, TextRange, parse};

use super::{ChunkContext, wording};
use crate::diagnostic::{Code, Fix};
use crate::source::{Flaw, Malformation};

pub(super) fn check(context: &mut ChunkContext<'_>) {
    for flaw in context.flaws {
        if let &Flaw::Malformed { range, malformation } = flaw {
            let message = message(&wording::brief(&context.text[range]), malformation);
            let diagnostic = context.diagnostic(Code::MalformedStatement, range, message);
            context.report(diagnostic.with_fixes(fix(context, range, malformation)));
        }
    }
}

fn message(text: &str, malformation: Malformation) -> String {
    let reason = match malformation {
        Malformation::HeadIsData => "cannot be a fact or a head: it names no predicate",
        Malformation::HeadIsControl => "cannot be a fact or a head: write one atom per statement",
        Malformation::HeadIsBuiltin => "is built into the language, and cannot be defined",
        Malformation::HeadLacksWeight => "needs a probability, as every head of a choice does",
        Malformation::SingleColon => "has `:` where a probability takes `::`",
        Malformation::NegatedFact => {
            "cannot be stated false; to observe that it is, use `evidence` with `false`"
        }
        Malformation::PrologQuery => "asks nothing; a query is written `query(...)`",
        Malformation::QueryOfSeveral => "asks nothing: `query` takes one atom",
        Malformation::WeightedRequest => "must be a statement of its own, with no probability",
        Malformation::Truth => "is not a truth value: it must be `true` or `false`",
        Malformation::GoalIsData => "cannot be a goal: it names no predicate",
        Malformation::WeightInBody => {
            "has a probability, which only a head may; is a full stop missing before it?"
        }
        Malformation::RequestInBody => {
            "must be a statement of its own; is a full stop missing before it?"
        }
        Malformation::FileName => "is not a name; write it as an atom or a string",
        Malformation::Indicator => "does not name a predicate as `name/arity`",
        Malformation::UnknownMode => {
            "is not a way to treat undefined predicates: use `fail` or `error`"
        }
        Malformation::TableOption => "is not an option of `csv_load`: there is only `no_header`",
        Malformation::NumberTooLarge => "is too large a number",
    };
    format!("`{text}` {reason}")
}

fn fix(context: &ChunkContext<'_>, range: TextRange, malformation: Malformation) -> Option<Fix> {
    let text = format!("{}.", &context.text[range]);
    let tree = parse(context.dialect, &text);
    let Form::Clause { heads: term, .. } = tree.statements().next()?.form()? else { return None };
    let arguments: Vec<_> = term.arguments().map(|it: Element<'_>| &text[it.range()]).collect();
    let mended = match (malformation, &arguments[..]) {
        (Malformation::Truth, _) => truth(&context.text[range])?.to_owned(),
        (Malformation::SingleColon, [weight, atom]) => format!("{weight}::{atom}"),
        (Malformation::PrologQuery, [_, goal]) => format!("query({goal})"),
        (Malformation::QueryOfSeveral, goals) => {
            let queries: Vec<_> = goals.iter().map(|goal| format!("query({goal})")).collect();
            let separator = format!(".{}", wording::line_end(context.text));
            let title = "Ask each in a query of its own";
            return Some(Fix::replace(title, context.span(range), queries.join(&separator)));
        }
        _ => return None,
    };
    Some(context.change(range, &mended))
}

fn truth(written: &str) -> Option<&'static str> {
    match written.trim_matches('"') {
        "true" | "1" | "t" | "yes" => Some("true"),
        "false" | "0" | "f" | "no" | "fail" => Some("false"),
        other => wording::nearest(other, ["true", "false"]),
    }
}
