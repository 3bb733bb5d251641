//! `unsafe-rule`: a Probalog variable that nothing binds. In ProbLog a caller may bind it, so
//! there only running the program can tell.

use problens_syntax::{SyntaxKind, TextRange, tokens};

use super::{MAX_PER_CODE, Passage, wording};
use crate::diagnostic::{Code, Fix};
use crate::source::{Flaw, Place};

/// How far into a statement a misspelt variable's twin is looked for.
const MAX_TOKENS: usize = 300;

pub(super) fn check(passage: &mut Passage<'_>) {
    let unbound = passage.flaws.iter().filter_map(|flaw| match *flaw {
        Flaw::Unbound { variable, place, statement } => Some((variable, place, statement)),
        _ => None,
    });
    for (variable, place, statement) in unbound.take(MAX_PER_CODE) {
        let message = message(&wording::brief(&passage.text[variable]), place);
        let diagnostic = passage.diagnostic(Code::UnsafeRule, variable, message);
        passage.report(diagnostic.with_fixes(fixes(passage, variable, place, statement)));
    }
}

fn message(name: &str, place: Place) -> String {
    match place {
        Place::Fact => format!("`{name}` is a variable, but a fact takes only constants"),
        Place::Observation => {
            format!("`{name}` is a variable, but an observation takes only constants")
        }
        Place::Head => {
            format!("`{name}` is in the head, but no positive atom of the body binds it")
        }
        Place::Negation => {
            format!("`{name}` is in a negation, but no positive atom of the body binds it")
        }
        Place::Comparison => {
            format!("`{name}` is compared, but no positive atom of the body binds it")
        }
    }
}

fn fixes(
    passage: &Passage<'_>,
    variable: TextRange,
    place: Place,
    statement: TextRange,
) -> Vec<Fix> {
    let (name, text) = (&passage.text[variable], &passage.text[statement]);
    let mut fixes = Vec::new();
    let is_in_rule = !matches!(place, Place::Fact | Place::Observation);
    if is_in_rule {
        let tokens = tokens(passage.dialect, text).take(MAX_TOKENS);
        let variables = tokens.filter(|token| token.kind == SyntaxKind::Variable);
        let meant = wording::nearest_variable(name, variables.map(|token| &text[token.range]));
        fixes.extend(meant.map(|meant| passage.change(variable, meant)));
    }
    if place == Place::Negation {
        fixes.push(passage.change(variable, "_"));
    }
    if !name.starts_with('_') && (name.len() > 1 || !is_in_rule) {
        fixes.push(passage.quote(variable));
    }
    fixes
}
