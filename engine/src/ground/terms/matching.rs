//! Matches and rewrites interned terms.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{TermId, Terms};
use crate::program::{Shape, Term};

impl Terms {
    /// `term` with each outermost part replaced for which `replace` has a term.
    pub(in crate::ground) fn rewrite(
        &mut self,
        term: TermId,
        mut replace: impl FnMut(&mut Self, TermId) -> Option<TermId>,
    ) -> TermId {
        let (mut pending, mut finished) = (vec![(term, false)], Vec::new());
        while let Some((term, has_arguments_finished)) = pending.pop() {
            if has_arguments_finished {
                let (name, arguments) = self.parts(term);
                let arguments = finished.split_off(finished.len() - arguments.len());
                finished.push(self.compound(name, &arguments));
            } else if let Some(replacement) = replace(self, term) {
                finished.push(replacement);
            } else {
                pending.push((term, true));
                pending.extend(self.arguments(term).iter().rev().map(|&it| (it, false)));
            }
        }
        finished[0]
    }

    /// The values that make `pattern` equal to `term`, whose own variables stay as they are.
    pub(in crate::ground) fn matching(
        &self,
        pattern: TermId,
        term: TermId,
    ) -> Option<FxHashMap<u32, TermId>> {
        let mut values = FxHashMap::default();
        let mut pending: SmallVec<[_; 8]> = smallvec![(pattern, term)];
        while let Some((pattern, term)) = pending.pop() {
            let agrees = match pattern.as_variable() {
                Some(number) => *values.entry(number).or_insert(term) == term,
                None if pattern.is_ground() => pattern == term,
                None => {
                    let ((name, patterns), (other, terms)) =
                        (self.parts(pattern), self.parts(term));
                    pending.extend(patterns.iter().copied().zip(terms.iter().copied()));
                    name == other && patterns.len() == terms.len()
                }
            };
            if !agrees {
                return None;
            }
        }
        Some(values)
    }

    /// The parts of `term` that stand where the arguments of `pattern` do. A program's lists
    /// and conjunctions are flat, and interned ones are nested.
    pub(in crate::ground) fn parts_like(&self, pattern: Term<'_>, mut term: TermId) -> Vec<TermId> {
        if !matches!(pattern.shape(), Shape::List { .. } | Shape::Compound("," | ";")) {
            return self.arguments(term).to_vec();
        }
        let ends_with_rest = pattern.shape() != Shape::List { has_tail: false };
        let mut parts = Vec::new();
        for _ in usize::from(ends_with_rest)..pattern.arguments().len() {
            let &[first, rest] = self.arguments(term) else { return parts };
            parts.push(first);
            term = rest;
        }
        parts.push(term);
        parts
    }
}
