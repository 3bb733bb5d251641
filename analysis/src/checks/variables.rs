//! The named variables of a term.

use problens_syntax::{Element, SyntaxKind};
use rustc_hash::FxHashMap;

/// Each occurrence of a variable other than `_`.
pub(super) fn variables(term: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    term.tokens().filter(|token| token.kind() == SyntaxKind::Variable && token.text() != "_")
}

/// The variables that stand once in a term, but for those whose names say so with a `_`.
pub(super) fn lone_variables(term: Element<'_>) -> Vec<Element<'_>> {
    let mut counts = FxHashMap::default();
    for variable in variables(term) {
        *counts.entry(variable.text()).or_insert(0) += 1;
    }
    let is_lone = |it: &Element<'_>| counts[it.text()] == 1 && !it.text().starts_with('_');
    if counts.values().all(|&count| count > 1) {
        return Vec::new();
    }
    variables(term).filter(is_lone).collect()
}
