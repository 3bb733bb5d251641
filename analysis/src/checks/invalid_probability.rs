//! `invalid-probability`: a written probability, or a sum of them, that cannot be one.

use problens_syntax::TextRange;

use super::{ChunkContext, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Flaw;

pub(super) fn check(context: &mut ChunkContext<'_>) {
    for flaw in context.flaws {
        let about = |weight: TextRange, problem: &str| {
            let message = format!("`{}` {problem}", wording::brief(&context.text[weight]));
            context.diagnostic(Code::InvalidProbability, weight, message)
        };
        context.report(match *flaw {
            Flaw::OutOfRange { weight, value } => out_of_range(context, weight, value),
            Flaw::NotANumber { weight } => about(weight, "has no value as a number"),
            Flaw::Excessive { ref weights, sum } => excessive(context, weights, sum),
            _ => continue,
        });
    }
}

fn out_of_range(context: &ChunkContext<'_>, weight: TextRange, value: f64) -> Diagnostic {
    let written = wording::brief(&context.text[weight]);
    let is_literal = written.parse::<f64>().is_ok();
    let subject = match is_literal {
        true => format!("`{written}`"),
        false => format!("`{written}` is {value:?}, which"),
    };
    let message = format!("{subject} is not a probability: it must be from 0 to 1");
    let is_percentage = is_literal && (2.0..=100.0).contains(&value);
    let fix = is_percentage.then(|| context.change(weight, &wording::number(value / 100.0)));
    context.diagnostic(Code::InvalidProbability, weight, message).with_fixes(fix)
}

fn excessive(context: &ChunkContext<'_>, weights: &[TextRange], sum: f64) -> Diagnostic {
    let all = weights.iter().copied().reduce(TextRange::cover).unwrap_or_default();
    let message = format!(
        "the probabilities of this choice add up to {}, but at most one of its heads holds",
        wording::number(sum)
    );
    context.diagnostic(Code::InvalidProbability, all, message)
}
