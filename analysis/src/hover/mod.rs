//! A hover: what grounding, inference and the text itself say of the place under the cursor.

mod approximation;
mod atom;
mod decision;
mod instances;
mod intervention;
mod page;
mod predicate;
mod why;

use std::time::Duration;

use serde::Serialize;

use self::page::Page;
use crate::editing::Scope;
use crate::inference::{self, Grounder, Inference};
use crate::markup::Markup;
use crate::settings::Settings;
use crate::source::{Db, FileId, Span, TextRange, TextSize};

/// Nobody holds the pointer still for longer.
const PATIENCE: Duration = Duration::from_millis(1500);

/// Text about a range of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hover {
    /// What it is about.
    pub range: TextRange,
    /// In the markup that was asked for.
    pub text: String,
}

/// A variable's values or a weight's coins, then the atom's probability, then its predicate.
/// `inference` must be of the current text.
pub(crate) fn hover(
    (db, root): (&dyn Db, FileId),
    scope: &Scope<'_>,
    offset: TextSize,
    inference: Option<&Inference>,
    settings: &Settings,
    markup: Markup,
    link: &dyn Fn(Span) -> Option<String>,
) -> Option<Hover> {
    let limits = settings.limits();
    let sections = inference::budget(db, limits, |budget| {
        let (grounder, budget) = (Grounder::new(db, root, limits), budget.at_most(PATIENCE));
        let locate = &|span| link(span).map(Into::into);
        let page =
            Page { db, root, scope, offset, grounder, inference, settings, markup, locate, budget };
        match page.decision().or_else(|| page.utility()).or_else(|| page.decided_query()) {
            None => [page.variable().or_else(|| page.weight()), page.atom(), page.predicate()],
            decision => [None, decision, page.predicate()],
        }
    });
    let (ranges, texts): (Vec<_>, Vec<_>) = sections.into_iter().flatten().unzip();
    let separator = match markup {
        Markup::Markdown => "\n\n---\n\n",
        Markup::Plain => "\n\n",
    };
    Some(Hover { range: *ranges.first()?, text: texts.join(separator) })
}
