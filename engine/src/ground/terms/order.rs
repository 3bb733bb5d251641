//! The standard order of terms: variables, numbers, strings, atoms, compounds.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{TermId, TermView, Terms};
use crate::fraction::Fraction;

impl Terms {
    /// The standard order, looking no deeper than names and arities.
    pub(in crate::ground) fn compare_tops(&self, left: TermId, right: TermId) -> Ordering {
        let rank = |view| match view {
            TermView::Variable(_) => 0,
            TermView::NonFinite(value) if value.is_nan() => 1,
            TermView::NonFinite(..0.0) => 2,
            TermView::Float(_) | TermView::Integer(_) | TermView::BigInteger(_) => 3,
            TermView::NonFinite(_) => 4,
            TermView::String(_) => 5,
            TermView::Atom(_) => 6,
            TermView::Compound(..) => 7,
        };
        // A float comes before the integer of the same value.
        let number = |view| match view {
            TermView::Float(value) => Some((value.clone(), None)),
            TermView::Integer(value) => Some((Fraction::from(value), Some(value.into()))),
            TermView::BigInteger(value) => Some((Fraction::from(value), Some(value.clone()))),
            _ => None,
        };
        match (self.view(left), self.view(right)) {
            (TermView::Variable(a), TermView::Variable(b)) => a.cmp(&b),
            (TermView::Integer(a), TermView::Integer(b)) => a.cmp(&b),
            (TermView::Atom(a), TermView::Atom(b)) | (TermView::String(a), TermView::String(b)) => {
                a.cmp(b)
            }
            (TermView::Compound(_, a), TermView::Compound(_, b)) => {
                a.len().cmp(&b.len()).then_with(|| self.name(left).cmp(&self.name(right)))
            }
            (a, b) => rank(a).cmp(&rank(b)).then_with(|| number(a).cmp(&number(b))),
        }
    }

    pub(in crate::ground) fn compare(&self, left: TermId, right: TermId) -> Ordering {
        let mut pending: SmallVec<[_; 8]> = smallvec![(left, right)];
        while let Some((left, right)) = pending.pop() {
            if left == right {
                continue;
            }
            let order = self.compare_tops(left, right);
            if order.is_ne() {
                return order;
            }
            let pairs = self.arguments(left).iter().zip(self.arguments(right));
            pending.extend(pairs.rev().map(|(&a, &b)| (a, b)));
        }
        Ordering::Equal
    }

    /// Sorts in the standard order. Answers share most of their arguments, so the distinct ones
    /// are ranked first and the items compared by rank.
    pub(in crate::ground) fn sort<T: Clone>(&self, items: &mut [T], term: impl Fn(&T) -> TermId) {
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
            rows.push((0u64, start as u32, keys.len() as u32, item.clone()));
        }
        distinct.sort_by(|a, b| self.compare(a.0, b.0));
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
        rows.sort_unstable_by(|a, b| {
            let by_arity = (a.2 - a.1).cmp(&(b.2 - b.1));
            by_arity.then(a.0.cmp(&b.0)).then_with(|| key(a.1, a.2).cmp(key(b.1, b.2)))
        });
        items.iter_mut().zip(rows).for_each(|(item, row)| *item = row.3);
    }
}
