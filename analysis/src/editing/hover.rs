//! A hover: what grounding, inference and the text itself say of the place under the cursor.

use super::instances::describe_instances;
use super::names::Predicate;
use super::navigation::at_name;
use super::scope::Scope;
use super::signature::Signature;
use crate::inference::Analysis as Inference;
use crate::live::{self, Hover};
use crate::markup::Markup;
use crate::phrase::abridge;
use crate::settings::Settings;
use crate::source::TextSize;

const LONGEST_SIGNATURE: usize = 200;
const LONGEST_COMMENT: usize = 1500;

/// A variable's values or a weight's coins, then the atom's probability, then its predicate.
pub fn hover(
    scope: &Scope<'_>,
    offset: TextSize,
    inference: Option<&Inference>,
    settings: &Settings,
    markup: Markup,
) -> Option<Hover> {
    let queried = inference.map(|inference| &inference.grounding);
    let parts = [
        describe_instances(scope, offset, queried, settings.limits(), markup),
        live::hover(scope.db, scope.file, inference, offset, settings, markup),
        describe_predicate(scope, offset, markup),
    ];
    let separator = match markup {
        Markup::Markdown => "\n\n---\n\n",
        Markup::Plain => "\n\n",
    };
    let join =
        |first: Hover, next: Hover| Hover { text: first.text + separator + &next.text, ..first };
    parts.into_iter().flatten().reduce(join)
}

/// Describes the predicate whose name is at the cursor.
fn describe_predicate(scope: &Scope<'_>, offset: TextSize, markup: Markup) -> Option<Hover> {
    at_name(scope, offset, |_, mention| {
        let (signature, origin) = signature_and_origin(scope, mention.predicate()?)?;
        let label = markup.code(&abridge(&signature.label, LONGEST_SIGNATURE));
        let mut text = format!("{label}: {origin}");
        if !signature.documentation.is_empty() {
            text += "\n\n";
            text += &markup.block("text", &abridge(&signature.documentation, LONGEST_COMMENT));
        }
        Some(Hover { range: mention.range(), text })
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
