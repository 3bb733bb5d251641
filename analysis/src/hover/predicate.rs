//! The section on a predicate or a builtin: what the text itself says of it.

use super::page::{Page, Section};
use crate::editing;
use crate::phrase::abridge;

const LONGEST_SIGNATURE: usize = 200;
const LONGEST_COMMENT: usize = 1500;

impl Page<'_> {
    pub(super) fn predicate(&self) -> Option<Section> {
        let (range, signature, origin) = editing::predicate_at(self.scope, self.offset)?;
        let label = self.markup.code(&abridge(&signature.label, LONGEST_SIGNATURE));
        let mut text = format!("{label}: {origin}");
        if !signature.documentation.is_empty() {
            text += "\n\n";
            text += &self.markup.block("text", &abridge(&signature.documentation, LONGEST_COMMENT));
        }
        Some((range, text))
    }
}
