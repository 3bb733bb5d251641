//! The verdicts on `--assert`.

use problens_analysis::{AnswerValue, Assertion};
use serde::Serialize;

use super::{Status, report};

/// How many of the answers that fail an assertion are named.
const MOST_NAMED: usize = 10;

#[derive(Serialize)]
pub(super) struct AssertionVerdict {
    assertion: String,
    proved: bool,
    /// Why it may hold only by a slip of the pen.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    /// The first answers that do not prove it, in words.
    #[serde(skip)]
    failures: Vec<String>,
}

impl AssertionVerdict {
    /// `has_answers` is false if an error withholds them. `foreign_name` is a name in its goal that
    /// the program lacks, which is reported unless some answer is above 0.
    pub(super) fn new(
        assertion: &Assertion,
        has_answers: bool,
        foreign_name: Option<String>,
    ) -> Self {
        let warning = foreign_name.filter(|_| has_answers).map(|name| {
            format!("{name} is nowhere in the program, so the atom of `{assertion}` never holds")
        });
        let failures = Vec::from_iter((!has_answers).then(|| "there is no answer".to_owned()));
        Self { assertion: assertion.to_string(), proved: has_answers, warning, failures }
    }

    /// Holds one more answer to the assertion. `words` says what it is.
    pub(super) fn check(
        &mut self,
        assertion: &Assertion,
        value: &AnswerValue,
        words: impl FnOnce() -> String,
    ) {
        if value.bounds().is_some_and(|[_, upper]| upper > 0.0) {
            self.warning = None;
        }
        if !assertion.is_proved_by(value) {
            self.proved = false;
            match self.failures.len() {
                ..MOST_NAMED => self.failures.push(words()),
                MOST_NAMED => self.failures.push("and more".to_owned()),
                _ => {}
            }
        }
    }
}

/// Tells which assertions are not proved, unless JSON has.
pub(super) fn conclude(verdicts: &[AssertionVerdict], is_json: bool) -> Status {
    let mut status = Status::Fine;
    if !is_json {
        verdicts.iter().filter_map(|it| it.warning.as_deref()).for_each(report::warning);
    }
    for AssertionVerdict { assertion, failures, .. } in verdicts.iter().filter(|it| !it.proved) {
        if !is_json {
            report::failure(&format!("`{assertion}` is not proved: {}", failures.join("; ")));
        }
        status = Status::ProgramError;
    }
    status
}
