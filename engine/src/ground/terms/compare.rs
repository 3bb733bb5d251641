//! Orders, matches and rewrites interned terms.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Notation, TermId, Terms, View};
use crate::program::{Shape, Term};

impl Terms {
    /// The standard order, looking no deeper than names and arities: variables, numbers,
    /// strings, atoms, compounds.
    pub(in crate::ground) fn compare_tops(&self, left: TermId, right: TermId) -> Ordering {
        let rank = |view| match view {
            View::Variable(_) => 0,
            View::Float(_) => 1,
            View::Integer(_) | View::BigInteger(_) => 2,
            View::String(_) => 3,
            View::Atom(_) => 4,
            View::Compound(..) => 5,
        };
        match (self.view(left), self.view(right)) {
            (View::Integer(a), View::Integer(b)) => a.cmp(&b),
            (View::Atom(a), View::Atom(b)) | (View::String(a), View::String(b)) => a.cmp(b),
            (View::Compound(_, a), View::Compound(_, b)) => {
                a.len().cmp(&b.len()).then_with(|| self.name(left).cmp(&self.name(right)))
            }
            (a, b) => {
                let by_value = approximate(a).zip(approximate(b)).map(|(a, b)| a.total_cmp(&b));
                let by_kind = rank(a).cmp(&rank(b));
                by_value
                    .unwrap_or(Ordering::Equal)
                    .then(by_kind)
                    .then_with(|| exact(a).cmp(&exact(b)))
            }
        }
    }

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

    /// Sorts by the text of the name and then of each argument, writing each of those once.
    pub(in crate::ground) fn sort_as_text<T: Copy>(
        &self,
        items: &mut [T],
        term: impl Fn(&T) -> TermId,
    ) {
        if items.len() < 2 {
            return;
        }
        let (mut numbers, mut distinct) = (FxHashMap::default(), Vec::new());
        let (mut keys, mut rows) = (Vec::new(), Vec::with_capacity(items.len()));
        for item in items.iter() {
            let (start, (name, arguments)) = (keys.len(), self.parts(term(item)));
            keys.extend(std::iter::once(&name).chain(arguments).map(|&part| {
                *numbers.entry(part).or_insert_with(|| {
                    distinct.push((part, distinct.len()));
                    distinct.len() as u32 - 1
                })
            }));
            rows.push((0u64, start as u32, keys.len() as u32, *item));
        }
        distinct.sort_by_cached_key(|(part, _)| self.display(*part, Notation::Prolog).to_string());
        let mut ranks = vec![0; distinct.len()];
        for (rank, (_, number)) in distinct.iter().enumerate() {
            ranks[*number] = rank as u32 + 1;
        }
        keys.iter_mut().for_each(|key| *key = ranks[*key as usize]);
        let key = |start: u32, end: u32| &keys[start as usize..end as usize];
        // The first ranks are packed into one word, which settles most comparisons.
        let bits = distinct.len().ilog2() + 1;
        for (packed, start, end, _) in &mut rows {
            let ranks = key(*start, *end).iter().chain(std::iter::repeat(&0));
            *packed =
                ranks.take(64 / bits as usize).fold(0, |all, &it| all << bits | u64::from(it));
        }
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| key(a.1, a.2).cmp(key(b.1, b.2))));
        items.iter_mut().zip(rows).for_each(|(item, row)| *item = row.3);
    }
}

fn approximate(view: View<'_>) -> Option<f64> {
    match view {
        View::Float(value) => Some(value),
        View::Integer(value) => Some(value as f64),
        View::BigInteger(value) => value.to_f64(),
        _ => None,
    }
}

fn exact(view: View<'_>) -> Option<BigInt> {
    match view {
        View::Integer(value) => Some(value.into()),
        View::BigInteger(value) => Some(value.clone()),
        _ => None,
    }
}
