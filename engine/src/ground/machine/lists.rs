//! Builds the lists that uncertain items make, one item at a time.

use std::cell::OnceCell;
use std::cmp::Ordering;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::basis::Basis;
use super::collect::{Instances, certain};
use super::{Halt, Machine};
use crate::ground::arithmetic::Number;
use crate::ground::grounding::Instance;
use crate::ground::index::ListFold;
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};

/// From this many items on, they are counted in blocks of the second size. Counting is quadratic,
/// and that leaves a fraction of the atoms and half the rules.
const MANY_ITEMS: usize = 128;
const BLOCK_ITEMS: usize = 8;
/// A [`Basis`] is looked for with this many uncertain items, or this many more lists than items.
const MANY_LISTS: usize = 64;

/// The list of the items so far in some worlds, with what those say of the later items.
struct PartialList {
    instance: Instance,
    known: KnownItems,
}

/// A bit for each item that must be absent, and for each that must be present.
#[derive(Clone, Default)]
struct KnownItems {
    absent: BigUint,
    present: BigUint,
}

/// One way to get a list: from an earlier one, where a literal holds.
struct ListStep {
    from: Literal,
    condition: Literal,
    to: usize,
}

impl Machine<'_> {
    /// Each list that the items make in some world. Equal lists are merged after each item.
    pub(super) fn lists(&mut self, items: &[Instance], fold: ListFold) -> Instances {
        let are_numbers =
            || items.iter().all(|item| Number::of(self.terms.view(item.term)).is_some());
        let fold = if fold == ListFold::Count || are_numbers() { fold } else { ListFold::Items };
        let mut items = items.to_vec();
        // A list grows at its front, and a sum must round as it would from the left.
        if fold == ListFold::Items {
            items.reverse();
        }
        let holding: Vec<_> = items.iter().map(|it| it.literal).collect();
        let uncertain = holding.iter().filter(|&&it| self.formula.truth(it).is_none()).count();
        let basis = OnceCell::new();
        if uncertain >= MANY_LISTS
            && self.detail == Detail::Simplified
            && let Some(basis) = self.small_basis(&basis, &holding, uncertain)
        {
            return self.lists_of_states(basis, &items, fold);
        }
        let failing: Vec<_> = holding.iter().map(|&it| !it).collect();
        let (rivals, backups) = (self.rivals(&holding)?, self.rivals(&failing)?);
        let is_count = fold == ListFold::Count
            || fold == ListFold::Sum && items.iter().all(|it| it.term == items[0].term);
        if is_count
            && items.len() >= MANY_ITEMS
            && self.detail == Detail::Simplified
            && rivals.iter().chain(&backups).all(|it| *it == BigUint::ZERO)
        {
            return self.counted_lists(&holding, items[0].term, fold);
        }
        let mut lists =
            vec![PartialList { instance: certain(TermId::NIL), known: KnownItems::default() }];
        for (position, &item) in items.iter().enumerate() {
            self.tick(lists.len())?;
            if lists.len() > items.len() + MANY_LISTS
                && let Some(basis) = self.small_basis(&basis, &holding, lists.len())
            {
                return self.lists_of_states(basis, &items, fold);
            }
            if item.literal == Literal::TRUE {
                for list in &mut lists {
                    list.instance.term = self.extend(list.instance.term, item.term, fold)?;
                }
            } else {
                let implied = [&rivals[position], &backups[position]];
                lists = self.branch_lists(lists, (position, item), implied, fold)?;
            }
        }
        Ok(lists.into_iter().map(|it| it.instance).collect())
    }

    /// The basis of the items, if it has fewer states than there would be `lists`.
    fn small_basis<'b>(
        &self,
        basis: &'b OnceCell<Basis>,
        holding: &[Literal],
        lists: usize,
    ) -> Option<&'b Basis> {
        // Beyond a horizon, one atom stands for many that may differ.
        let is_whole = self.reached_unknown().is_none();
        let basis = is_whole.then(|| basis.get_or_init(|| Basis::of(&self.formula, holding)));
        basis.filter(|it| it.state_count() < lists)
    }

    /// The list for each number of equal items, each of which is there where its literal holds.
    fn counted_lists(&mut self, holding: &[Literal], item: TermId, fold: ListFold) -> Instances {
        let uncertain: Vec<_> = holding.iter().copied().filter(|&it| it != Literal::TRUE).collect();
        let mut counts = vec![Literal::TRUE];
        for block in uncertain.chunks(BLOCK_ITEMS) {
            let mut own = vec![Literal::TRUE];
            for &literal in block {
                own = self.add_counts(&own, &[!literal, literal])?;
            }
            counts = self.add_counts(&counts, &own)?;
        }
        let (mut lists, mut term) = (Vec::new(), TermId::NIL);
        for count in 0..=holding.len() {
            let beyond_certain = count.checked_sub(holding.len() - uncertain.len());
            lists.extend(beyond_certain.map(|it| Instance { term, literal: counts[it] }));
            term = self.extend(term, item, fold)?;
        }
        Ok(lists)
    }

    /// Each has a literal for every count from 0, of which one holds. So has their sum.
    fn add_counts(&mut self, left: &[Literal], right: &[Literal]) -> Result<Vec<Literal>, Halt> {
        self.tick(left.len() * right.len())?;
        let sum = |total: usize| {
            let atom = self.formula.atom(None);
            for part in total.saturating_sub(left.len() - 1)..right.len().min(total + 1) {
                self.formula.rule(atom, [left[total - part], right[part]], None);
            }
            atom.into()
        };
        Ok((0..left.len() + right.len() - 1).map(sum).collect())
    }

    /// The lists with an uncertain item, which rules its `rivals` out, and those without it, which
    /// have its `backups`.
    fn branch_lists(
        &mut self,
        lists: Vec<PartialList>,
        (position, item): (usize, Instance),
        [rivals, backups]: [&BigUint; 2],
        fold: ListFold,
    ) -> Result<Vec<PartialList>, Halt> {
        let may_be_absent = self.formula.truth(item.literal).is_none();
        let (mut branched, mut steps) = (Vec::<PartialList>::new(), Vec::new());
        let mut places = FxHashMap::with_capacity_and_hasher(lists.len() + 1, Default::default());
        let mut add = |instance: Instance, condition, known: KnownItems| {
            let to = *places.entry(instance.term).or_insert(branched.len());
            match branched.get_mut(to) {
                Some(list) => {
                    list.known.absent &= known.absent;
                    list.known.present &= known.present;
                }
                None => branched.push(PartialList { instance, known }),
            }
            steps.push(ListStep { from: instance.literal, condition, to });
        };
        for PartialList { instance, mut known } in lists {
            if known.absent.bit(position as u64) {
                add(instance, Literal::TRUE, known);
                continue;
            }
            self.tick(3)?;
            let longer =
                Instance { term: self.extend(instance.term, item.term, fold)?, ..instance };
            if known.present.bit(position as u64) {
                add(longer, Literal::TRUE, known);
                continue;
            }
            add(
                longer,
                item.literal,
                KnownItems { absent: &known.absent | rivals, present: known.present.clone() },
            );
            if may_be_absent {
                known.present |= backups;
                add(instance, !item.literal, known);
            }
        }
        // A list that comes from one other in all its worlds keeps that one's literal.
        let mut atoms = vec![None::<Atom>; branched.len()];
        for step in &steps {
            let list = &branched[step.to].instance;
            if atoms[step.to].is_none()
                && (step.condition, step.from) != (Literal::TRUE, list.literal)
            {
                atoms[step.to] = Some(self.formula.atom(None));
            }
        }
        for ListStep { from, condition, to } in steps {
            let Some(atom) = atoms[to] else { continue };
            branched[to].instance.literal = atom.into();
            self.formula.rule(atom, [from, condition], None);
            if !may_be_absent && self.formula.truth(from) == Some(true) {
                self.formula.set_truth(atom, true);
            }
        }
        Ok(branched)
    }

    /// A list that reads, for `fold`, like `list` with one more item.
    pub(super) fn extend(
        &mut self,
        list: TermId,
        item: TermId,
        fold: ListFold,
    ) -> Result<TermId, Halt> {
        let number = |term| Number::of(self.terms.view(term));
        let zero = TermId::ZERO;
        let (first, rest) = match (fold, self.terms.arguments(list)) {
            (ListFold::Count, _) => (zero, list),
            (ListFold::Items, _) => (item, list),
            (_, &[first, rest])
                if let (Some(so_far), Some(next)) = (number(first), number(item)) =>
            {
                let folded = match fold {
                    ListFold::Max => so_far.extreme(&next, Ordering::Greater),
                    ListFold::Min => so_far.extreme(&next, Ordering::Less),
                    _ => so_far.add(&next)?,
                };
                let padding = if fold == ListFold::SumAndCount { &[zero][..] } else { &[] };
                (folded.intern(&mut self.terms), self.terms.list(padding, rest))
            }
            _ => (item, list),
        };
        Ok(self.terms.list(&[first], rest))
    }
}
