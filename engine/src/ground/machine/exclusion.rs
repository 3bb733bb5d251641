//! Finds the items of a `findall` that cannot hold together, since they need two heads of one choice.
//!
//! With `0.5::die(1); 0.5::die(2).` and `seen(X) :- die(X), awake.`, the *cases* of `seen(1)` are
//! `{die(1)}` and those of `seen(2)` are `{die(2)}`. Each case of one clashes with each of the
//! other, so the two are *rivals*, and no list has both. Whenever an item holds, so does one of its
//! cases. They are only a necessary condition, so any of them may be weakened to save work.

use std::collections::hash_map::Entry;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Machine;
use crate::ground::fault::Limit;
use crate::ground::formula::Formula;
use crate::logic::{Atom, Choice, Literal, Outcome};

/// Each pair of items is compared.
const MOST_ITEMS: usize = 1 << 13;
/// The most cases of an atom, and outcomes of a case.
const MOST_CASES: usize = 256;
const MOST_OUTCOMES: usize = 8;
/// The most comparisons of two cases for one list.
const MOST_COMPARISONS: usize = MOST_ITEMS * MOST_ITEMS;
/// Deriving cases stops at this much work, which keeps it in proportion to the grounding.
const FREE_WORK: usize = 1 << 20;
const WORK_PER_RULE: usize = 16;

/// Outcomes of different choices, in order.
type OutcomeCase = SmallVec<[(Choice, Outcome); 2]>;

/// The cases of the atoms that have been looked at.
#[derive(Default)]
pub(super) struct OutcomeCases {
    of_atoms: FxHashMap<Atom, Vec<OutcomeCase>>,
    bytes: usize,
    work: usize,
}

impl OutcomeCases {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// An atom that is still being looked at, in a cycle, needs nothing.
    fn of(&self, formula: &Formula, literal: Literal) -> Vec<OutcomeCase> {
        let literal = formula.resolve(literal);
        let known = positive_atom(literal).and_then(|it| self.of_atoms.get(&it));
        let outcome = literal.outcome().filter(|_| !literal.is_negated());
        let rivalled = outcome.and_then(|it| Some((formula.wide_choice_of(it)?, it)));
        known.cloned().unwrap_or_else(|| vec![rivalled.into_iter().collect()])
    }

    /// The cases of an atom, from those of the literals in its rules, with the work that they took.
    fn derive(&self, formula: &Formula, atom: Atom) -> (Vec<OutcomeCase>, usize) {
        let (mut all, mut work) = (Vec::new(), 0);
        for (body, _) in formula.rules(atom) {
            let mut cases = vec![OutcomeCase::new()];
            for &literal in body {
                let mut more = self.of(formula, literal);
                if cases.len() * more.len() > MOST_CASES {
                    more = vec![common(&more)];
                }
                let pairs = cases.iter().flat_map(|own| more.iter().map(move |it| (own, it)));
                cases = pairs.filter(|(own, it)| !clash(own, it)).map(joined).collect();
                work += cases.len() + more.len();
            }
            all.append(&mut cases);
        }
        all.sort_unstable();
        all.dedup();
        if all.len() > MOST_CASES || all.first().is_some_and(|it| it.is_empty()) {
            all = vec![common(&all)];
        }
        (all, work)
    }
}

impl Machine<'_> {
    /// For each item, a bit for each later one that is its rival. The items have all their rules.
    pub(super) fn rivals(&mut self, items: &[Literal]) -> Result<Vec<BigUint>, Limit> {
        let mut rivals = vec![BigUint::ZERO; items.len()];
        let uncertain: Vec<usize> =
            (0..items.len()).filter(|&it| self.formula.truth(items[it]).is_none()).collect();
        if uncertain.len() < 2 || items.len() > MOST_ITEMS || !self.formula.has_wide_choice() {
            return Ok(rivals);
        }
        // It has no rules, and yet may hold in any case.
        self.cases.of_atoms.extend(self.reached_unknown().map(|it| (it, vec![OutcomeCase::new()])));
        let mut bound = Vec::new();
        for position in uncertain {
            let cases = self.cases_of(items[position])?;
            bound.extend(cases.iter().all(|it| !it.is_empty()).then_some((position, cases)));
        }
        let mut comparisons = 0;
        for (rank, (position, own)) in bound.iter().enumerate() {
            let before = comparisons;
            for (other, cases) in bound[rank + 1..].iter().rev() {
                let mut pairs = own.iter().flat_map(|own| cases.iter().map(move |it| (own, it)));
                if pairs.by_ref().inspect(|_| comparisons += 1).all(|(own, it)| clash(own, it)) {
                    rivals[*position].set_bit(*other as u64, true);
                }
            }
            self.tick((comparisons - before) / 4)?;
            if comparisons > MOST_COMPARISONS {
                break;
            }
        }
        Ok(rivals)
    }

    fn cases_of(&mut self, literal: Literal) -> Result<Vec<OutcomeCase>, Limit> {
        let root = positive_atom(self.formula.resolve(literal));
        let mut pending: Vec<_> = root.map(|it| (it, false)).into_iter().collect();
        while let Some((atom, is_ready)) = pending.pop() {
            if self.cases.work > FREE_WORK + WORK_PER_RULE * self.formula.rule_count() {
                break;
            } else if is_ready {
                let (cases, work) = self.cases.derive(&self.formula, atom);
                self.cases.bytes += size_of_val(&cases[..]) + size_of::<(Atom, Vec<OutcomeCase>)>();
                self.cases.of_atoms.insert(atom, cases);
                self.cases.work += work;
                self.tick(1 + work)?;
            } else if let Entry::Vacant(unseen) = self.cases.of_atoms.entry(atom) {
                unseen.insert(vec![OutcomeCase::new()]);
                pending.push((atom, true));
                let used = self.formula.rules(atom).flat_map(|rule| rule.0);
                let used = used.filter_map(|&it| positive_atom(self.formula.resolve(it)));
                pending.extend(used.map(|it| (it, false)));
            }
        }
        Ok(self.cases.of(&self.formula, literal))
    }
}

fn positive_atom(literal: Literal) -> Option<Atom> {
    literal.atom().filter(|_| !literal.is_negated())
}

fn clash(left: &OutcomeCase, right: &OutcomeCase) -> bool {
    left.iter().any(|own| right.iter().any(|it| it.0 == own.0 && it.1 != own.1))
}

/// The latest choices are kept, as those nearest to the items.
fn joined((left, right): (&OutcomeCase, &OutcomeCase)) -> OutcomeCase {
    let mut both: OutcomeCase = left.iter().chain(right).copied().collect();
    both.sort_unstable();
    both.dedup();
    both.drain(..both.len().saturating_sub(MOST_OUTCOMES));
    both
}

/// What all the cases need.
fn common(cases: &[OutcomeCase]) -> OutcomeCase {
    let needed = cases.first().into_iter().flatten().copied();
    needed.filter(|outcome| cases.iter().all(|it| it.contains(outcome))).collect()
}
