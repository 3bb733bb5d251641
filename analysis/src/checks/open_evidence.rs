//! `open-evidence`: `evidence(v(BP, low))` observes every `v(_, low)`, where `'BP'` was meant.

use problens_syntax::Form;

use super::variables::lone_variables;
use super::{ChunkContext, wording};
use crate::diagnostic::Code;
use crate::source::Dialect;

pub(super) fn check(context: &mut ChunkContext<'_>) {
    if context.dialect != Dialect::Problog {
        return;
    }
    context.for_each_statement(|context, statement| {
        let Some(Form::Observation { goal, body: None, .. }) = statement.form() else { return };
        // A variable that stands twice, as in `evidence(edge(X, X), false)`, is meant as one.
        for variable in lone_variables(goal) {
            let message = format!(
                "`{}` is a variable, so this observes every instance of `{}`",
                wording::brief(variable.text()),
                wording::brief(&context.text[goal.range()])
            );
            let fixes = [context.quote(variable.range()), context.change(variable.range(), "_")];
            let diagnostic = context.diagnostic(Code::OpenEvidence, variable.range(), message);
            context.report(diagnostic.with_fixes(fixes));
        }
    });
}
