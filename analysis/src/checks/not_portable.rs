//! `not-portable`: our extensions to Probalog, in a file that is meant for Racket too.

use problens_syntax::{Element, Form, Statement, SyntaxKind};

use super::Passage;
use crate::diagnostic::{Code, Fix};
use crate::source::Dialect;

pub(super) fn check(passage: &mut Passage<'_>) {
    if passage.dialect == Dialect::Probalog && passage.is_racket {
        passage.for_each_statement(check_statement);
    }
}

fn check_statement(passage: &mut Passage<'_>, statement: Statement<'_>) {
    let form = statement.form();
    if let Some(Form::Clause { body: Some(body), .. }) = form {
        for literal in std::iter::once(body).chain(body.arguments()) {
            match literal.kind() {
                SyntaxKind::Prefix => report(passage, literal, "negation in a rule", None),
                SyntaxKind::Infix => report(passage, literal, "comparisons", None),
                _ => {}
            }
        }
    }
    let is_query = matches!(form, Some(Form::Query { .. }));
    for token in statement.element().tokens() {
        match (token.kind(), token.text()) {
            (SyntaxKind::Variable, _) if is_query => {
                report(passage, token, "variables in a query", None);
            }
            (SyntaxKind::Variable, name) if name.starts_with('_') => {
                report(passage, token, "variables that start with `_`", None);
            }
            (SyntaxKind::Float, number) if number.contains(['e', 'E']) => {
                let fix = in_full(number).map(|plain| passage.change(token.range(), &plain));
                report(passage, token, "exponents", fix);
            }
            _ => {}
        }
    }
}

fn report(passage: &mut Passage<'_>, at: Element<'_>, feature: &str, fix: Option<Fix>) {
    let message = format!("Racket's Probalog does not accept {feature}");
    passage.report(passage.diagnostic(Code::NotPortable, at.range(), message).with_fixes(fix));
}

fn in_full(number: &str) -> Option<String> {
    let plain = number.parse::<f64>().ok().filter(|value| value.is_normal())?.to_string();
    Some(if plain.contains('.') { plain } else { plain + ".0" })
}
