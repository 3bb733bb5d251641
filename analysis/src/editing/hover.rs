//! What the text itself says of a predicate or a builtin.

use super::names::Predicate;
use super::navigation::at_name;
use super::scope::Scope;
use super::signature::Signature;
use crate::markup::Markup;
use crate::phrase::abridge;
use crate::source::{TextRange, TextSize};

const LONGEST_SIGNATURE: usize = 200;
const LONGEST_COMMENT: usize = 1500;

/// Part of a hover.
pub struct Description {
    pub range: TextRange,
    pub text: String,
}

/// Describes the predicate whose name is at the cursor.
pub fn describe_predicate(
    scope: &Scope<'_>,
    offset: TextSize,
    markup: Markup,
) -> Option<Description> {
    at_name(scope, offset, |_, mention| {
        let (signature, origin) = signature_and_origin(scope, mention.predicate()?)?;
        let label = markup.code(&abridge(&signature.label, LONGEST_SIGNATURE));
        let mut text = format!("{label}: {origin}");
        if !signature.documentation.is_empty() {
            text += "\n\n";
            text += &markup.block("text", &abridge(&signature.documentation, LONGEST_COMMENT));
        }
        Some(Description { range: mention.range(), text })
    })
}

fn signature_and_origin(
    scope: &Scope<'_>,
    predicate: &Predicate<'_>,
) -> Option<(Signature, String)> {
    let profile = scope.profile(predicate)?;
    if !profile.is_defined()
        && let Some(builtin) = predicate.builtin(scope.dialect)
    {
        return Some((Signature::of_builtin(builtin), "built in".to_owned()));
    }
    // Probalog's comparisons are not predicates that a program could define.
    let is_word = predicate.name.starts_with(char::is_alphabetic);
    (is_word || profile.is_defined())
        .then(|| (Signature::of(scope, &profile), profile.summary(scope.db)))
}
