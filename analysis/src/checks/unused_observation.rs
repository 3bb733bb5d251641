//! `unused-observation`: in Probalog an observation conditions only the queries below it.

use problens_engine::program::Statement;
use problens_syntax::TextRange;

use super::{MAX_PER_CODE, Whole, wording};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::source::{Dialect, Span};

pub(super) fn check(whole: &Whole<'_>) -> Vec<Diagnostic> {
    if whole.dialect != Dialect::Probalog || !whole.has_query {
        return Vec::new();
    }
    let mut observations = Vec::new();
    for piece in whole.assembly.pieces.iter().rev() {
        for (index, statement) in piece.part.block.statements().iter().enumerate().rev() {
            let span = || piece.span(piece.part.map.statement(index));
            match statement {
                Statement::Observation { .. } => observations.push(span()),
                // It may be a query that is still being typed.
                Statement::Broken { .. } => return Vec::new(),
                Statement::Query { .. } => {
                    let unused = observations.into_iter().rev().take(MAX_PER_CODE);
                    return unused.map(|it| diagnostic(whole, it, span())).collect();
                }
                _ => {}
            }
        }
    }
    Vec::new()
}

fn diagnostic(whole: &Whole<'_>, observation: Span, query: Span) -> Diagnostic {
    let line_end = wording::line_end(query.file.text(whole.db));
    let above = Span { range: TextRange::empty(query.range.start()), ..query };
    let edits = vec![
        Edit { span: above, text: format!("{}{line_end}", observation.text(whole.db)) },
        Edit { span: observation.with_line(whole.db), text: String::new() },
    ];
    let message = "this observation changes no answer: it applies only to the queries below it";
    Diagnostic::new(Code::UnusedObservation, observation, message)
        .with_related(query, "this is the last query")
        .with_fixes([Fix { title: "Move it above the last query".to_owned(), edits }])
}
