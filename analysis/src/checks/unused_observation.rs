//! `unused-observation`: in Probalog an observation conditions only the queries below it.

use problens_engine::program::Statement;
use problens_syntax::TextRange;

use super::{MAX_PER_CODE, ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::source::{Dialect, Span};

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    if context.dialect != Dialect::Probalog || !context.has_query {
        return Vec::new();
    }
    let mut observations = Vec::new();
    for placed in context.assembly.blocks.iter().rev() {
        for (index, statement) in placed.lowered.block.statements().iter().enumerate().rev() {
            let span = || placed.span(placed.lowered.map.statement(index));
            match statement {
                Statement::Observation { .. } => observations.push(span()),
                // It may be a query that is still being typed.
                Statement::Broken { .. } => return Vec::new(),
                Statement::Query { .. } => {
                    let unused = observations.into_iter().rev().take(MAX_PER_CODE);
                    return unused.map(|it| diagnostic(context, it, span())).collect();
                }
                _ => {}
            }
        }
    }
    Vec::new()
}

fn diagnostic(context: &ProgramContext<'_>, observation: Span, query: Span) -> Diagnostic {
    let line_end = wording::line_end(query.file.text(context.db));
    let above = Span { range: TextRange::empty(query.range.start()), ..query };
    let edits = vec![
        Edit { span: above, text: format!("{}{line_end}", observation.text(context.db)) },
        Edit { span: observation.with_line(context.db), text: String::new() },
    ];
    let message = "this observation changes no answer: it applies only to the queries below it";
    Diagnostic::new(Code::UnusedObservation, observation, message)
        .with_related(query, "this is the last query")
        .with_fixes([Fix { title: "Move it above the last query".to_owned(), edits }])
}
