//! `singleton-variable`: a variable that stands once, which is often a typo.

use problens_syntax::{Element, Form, StatementView, TextRange};
use rustc_hash::FxHashSet;

use super::variables::{lone_variables, variables};
use super::{ChunkContext, wording};
use crate::diagnostic::Code;
use crate::source::Flaw;

/// A statement with more variables than this was not typed by hand.
const MAX_VARIABLES: usize = 100;

pub(super) fn check(context: &mut ChunkContext<'_>) {
    let errors: FxHashSet<TextRange> = (context.flaws.iter())
        .filter_map(|flaw| match flaw {
            Flaw::Unbound { variable, .. } => Some(*variable),
            _ => None,
        })
        .collect();
    context.for_each_statement(|context, statement| {
        if !joins_variables(statement) {
            return;
        }
        let lone = lone_variables(statement.element());
        if lone.is_empty() {
            return;
        }
        let names: FxHashSet<_> = variables(statement.element()).map(Element::text).collect();
        if names.len() > MAX_VARIABLES {
            return;
        }
        for variable in lone.into_iter().filter(|it| !errors.contains(&it.range())) {
            let meant = wording::nearest_variable(variable.text(), names.iter().copied());
            report(context, variable, meant);
        }
    });
}

/// In a query, and in `0.5::coin(C).`, a lone variable is the usual way to say "each".
fn joins_variables(statement: StatementView<'_>) -> bool {
    match statement.form() {
        Some(Form::Clause { heads, body }) => {
            body.is_some() || heads.heads().all(|head| head.weight.is_none())
        }
        Some(Form::Query { body, .. } | Form::Observation { body, .. }) => body.is_some(),
        _ => false,
    }
}

fn report(context: &mut ChunkContext<'_>, variable: Element<'_>, meant: Option<&str>) {
    let (name, range) = (wording::brief(variable.text()), variable.range());
    let message = match meant {
        Some(meant) => format!("`{name}` stands only once; did you mean `{meant}`?"),
        // Racket has no `_`, so there a lone variable is how to ignore an argument.
        None if context.is_racket => return,
        None => format!("`{name}` stands only once, so it matches anything"),
    };
    let mut fixes = Vec::from_iter(meant.map(|meant| context.change(range, meant)));
    if !context.is_racket {
        fixes.push(context.change(range, "_"));
    }
    if name.chars().count() > 1 {
        fixes.push(context.quote(range));
    }
    context.report(context.diagnostic(Code::SingletonVariable, range, message).with_fixes(fixes));
}
