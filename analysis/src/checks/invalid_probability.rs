//! `invalid-probability`: a written probability, or a sum of them, that cannot be one.

use problens_syntax::TextRange;

use super::{Passage, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Flaw;

pub(super) fn check(passage: &mut Passage<'_>) {
    for flaw in passage.flaws {
        let about = |weight: TextRange, problem: &str| {
            let message = format!("`{}` {problem}", wording::brief(&passage.text[weight]));
            passage.diagnostic(Code::InvalidProbability, weight, message)
        };
        passage.report(match *flaw {
            Flaw::OutOfRange { weight, value } => out_of_range(passage, weight, value),
            Flaw::NotANumber { weight } => about(weight, "has no value as a number"),
            Flaw::Excessive { ref weights, sum } => excessive(passage, weights, sum),
            _ => continue,
        });
    }
}

fn out_of_range(passage: &Passage<'_>, weight: TextRange, value: f64) -> Diagnostic {
    let written = wording::brief(&passage.text[weight]);
    let is_literal = written.parse::<f64>().is_ok();
    let subject = match is_literal {
        true => format!("`{written}`"),
        false => format!("`{written}` is {value:?}, which"),
    };
    let message = format!("{subject} is not a probability: it must be from 0 to 1");
    let is_percentage = is_literal && (2.0..=100.0).contains(&value);
    let fix = is_percentage.then(|| passage.change(weight, &wording::number(value / 100.0)));
    passage.diagnostic(Code::InvalidProbability, weight, message).with_fixes(fix)
}

fn excessive(passage: &Passage<'_>, weights: &[TextRange], sum: f64) -> Diagnostic {
    let all = weights.iter().copied().reduce(TextRange::cover).unwrap_or_default();
    let message = format!(
        "the probabilities of this choice add up to {}, but at most one of its heads holds",
        wording::number(sum)
    );
    passage.diagnostic(Code::InvalidProbability, all, message)
}
