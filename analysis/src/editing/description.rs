//! What the text itself says of the name at an offset, for hovers.

use super::names::{Meaning, Predicate};
use super::navigation::at_name;
use super::scope::Scope;
use super::signature::Signature;
use crate::source::{TextRange, TextSize};

/// The named variable at an offset.
pub(crate) fn variable_at(scope: &Scope<'_>, offset: TextSize) -> Option<(TextRange, String)> {
    at_name(scope, offset, |_, mention| match mention.meaning {
        Meaning::Variable(name) if name != "_" => Some((mention.range(), name.to_owned())),
        _ => None,
    })
}

/// The name of the predicate or builtin at an offset, how to call it, and what defines it.
pub(crate) fn predicate_at(
    scope: &Scope<'_>,
    offset: TextSize,
) -> Option<(TextRange, Signature, String)> {
    at_name(scope, offset, |_, mention| {
        let (signature, origin) = signature_and_origin(scope, mention.predicate()?)?;
        Some((mention.range(), signature, origin))
    })
}

fn signature_and_origin(
    scope: &Scope<'_>,
    predicate: &Predicate<'_>,
) -> Option<(Signature, String)> {
    let info = scope.predicate_info(predicate)?;
    if !info.is_defined()
        && let Some(builtin) = predicate.builtin(scope.dialect)
    {
        return Some((Signature::of_builtin(builtin), "built in".to_owned()));
    }
    // Probalog's comparisons are not predicates that a program could define.
    let is_word = predicate.name.starts_with(char::is_alphabetic);
    (is_word || info.is_defined()).then(|| (Signature::of(scope, &info), info.summary(scope.db)))
}
