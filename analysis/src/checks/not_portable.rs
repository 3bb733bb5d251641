//! `not-portable`: our extensions to Probalog, in a file that is meant for Racket too.

use problens_syntax::{Element, Form, StatementView, SyntaxKind};

use super::ChunkContext;
use crate::diagnostic::{Code, Fix};
use crate::source::Dialect;

pub(super) fn check(context: &mut ChunkContext<'_>) {
    if context.dialect == Dialect::Probalog && context.is_racket {
        context.for_each_statement(check_statement);
    }
}

fn check_statement(context: &mut ChunkContext<'_>, statement: StatementView<'_>) {
    let form = statement.form();
    if let Some(Form::Directive(load)) = form {
        return report(context, load, "loading files", None);
    }
    if let Some(Form::Clause { heads, body: Some(body) }) = form {
        if let Some(weight) = heads.heads().find_map(|head| head.weight) {
            report(context, weight, "a probability on a rule", None);
        }
        for literal in std::iter::once(body).chain(body.arguments()) {
            match literal.kind() {
                SyntaxKind::Prefix => report(context, literal, "negation in a rule", None),
                SyntaxKind::Infix => report(context, literal, "comparisons", None),
                _ => {}
            }
        }
    }
    let is_query = matches!(form, Some(Form::Query { .. }));
    for token in statement.element().tokens() {
        match (token.kind(), token.text()) {
            (SyntaxKind::Variable, _) if is_query => {
                report(context, token, "variables in a query", None);
            }
            (SyntaxKind::Variable, name) if name.starts_with('_') => {
                report(context, token, "variables that start with `_`", None);
            }
            (SyntaxKind::Float, number) if number.contains(['e', 'E']) => {
                let fix = in_full(number).map(|plain| context.change(token.range(), &plain));
                report(context, token, "exponents", fix);
            }
            _ => {}
        }
    }
}

fn report(context: &mut ChunkContext<'_>, at: Element<'_>, feature: &str, fix: Option<Fix>) {
    let message = format!("Racket's Probalog does not accept {feature}");
    context.report(context.diagnostic(Code::NotPortable, at.range(), message).with_fixes(fix));
}

fn in_full(number: &str) -> Option<String> {
    let plain = number.parse::<f64>().ok().filter(|value| value.is_normal())?.to_string();
    Some(if plain.contains('.') { plain } else { plain + ".0" })
}
