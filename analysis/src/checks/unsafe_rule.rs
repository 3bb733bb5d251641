//! `unsafe-rule`: a Probalog variable that nothing binds. In ProbLog a caller may bind it, so
//! there only running the program can tell.

use problens_syntax::{SyntaxKind, TextRange, tokens};

use super::{ChunkContext, MAX_PER_CODE, wording};
use crate::diagnostic::{Code, Fix};
use crate::source::{Flaw, UnboundIn};

/// How far into a statement a misspelt variable's twin is looked for.
const MAX_TOKENS: usize = 300;

pub(super) fn check(context: &mut ChunkContext<'_>) {
    let unbound = context.flaws.iter().filter_map(|flaw| match *flaw {
        Flaw::Unbound { variable, place, statement } => Some((variable, place, statement)),
        _ => None,
    });
    for (variable, place, statement) in unbound.take(MAX_PER_CODE) {
        let message = message(&wording::brief(&context.text[variable]), place);
        let diagnostic = context.diagnostic(Code::UnsafeRule, variable, message);
        context.report(diagnostic.with_fixes(fixes(context, variable, place, statement)));
    }
}

fn message(name: &str, place: UnboundIn) -> String {
    match place {
        UnboundIn::Fact => format!("`{name}` is a variable, but a fact takes only constants"),
        UnboundIn::Observation => {
            format!("`{name}` is a variable, but an observation takes only constants")
        }
        UnboundIn::Head => {
            format!("`{name}` is in the head, but no positive atom of the body binds it")
        }
        UnboundIn::Negation => {
            format!("`{name}` is in a negation, but no positive atom of the body binds it")
        }
        UnboundIn::Comparison => {
            format!("`{name}` is compared, but no positive atom of the body binds it")
        }
    }
}

fn fixes(
    context: &ChunkContext<'_>,
    variable: TextRange,
    place: UnboundIn,
    statement: TextRange,
) -> Vec<Fix> {
    let (name, text) = (&context.text[variable], &context.text[statement]);
    let mut fixes = Vec::new();
    let is_in_rule = !matches!(place, UnboundIn::Fact | UnboundIn::Observation);
    if is_in_rule {
        let tokens = tokens(context.dialect, text).take(MAX_TOKENS);
        let variables = tokens.filter(|token| token.kind == SyntaxKind::Variable);
        let meant = wording::nearest_variable(name, variables.map(|token| &text[token.range]));
        fixes.extend(meant.map(|meant| context.change(variable, meant)));
    }
    if place == UnboundIn::Negation {
        fixes.push(context.change(variable, "_"));
    }
    if !name.starts_with('_') && (name.len() > 1 || !is_in_rule) {
        fixes.push(context.quote(variable));
    }
    fixes
}
