//! `open-evidence`: `evidence(v(BP, low))` observes every `v(_, low)`, where `'BP'` was meant.

use problens_syntax::Form;

use super::passage::lone_variables;
use super::{Passage, wording};
use crate::diagnostic::Code;
use crate::source::Dialect;

pub(super) fn check(passage: &mut Passage<'_>) {
    if passage.dialect != Dialect::Problog {
        return;
    }
    passage.for_each_statement(|passage, statement| {
        let Some(Form::Observation { goal, body: None, .. }) = statement.form() else { return };
        // A variable that stands twice, as in `evidence(edge(X, X), false)`, is meant as one.
        for variable in lone_variables(goal) {
            let message = format!(
                "`{}` is a variable, so this observes every instance of `{}`",
                wording::brief(variable.text()),
                wording::brief(&passage.text[goal.range()])
            );
            let fixes = [passage.quote(variable.range()), passage.change(variable.range(), "_")];
            let diagnostic = passage.diagnostic(Code::OpenEvidence, variable.range(), message);
            passage.report(diagnostic.with_fixes(fixes));
        }
    });
}
