//! What the rules below a table say about the true atoms of a cycle that it still has.

use super::super::tree::MOST_ATOMS;

/// The first bit of each row of a matrix.
const COLUMN: u64 = 0x0101_0101_0101_0101;

/// An atom, and the set of atoms that together imply it.
type Implication = (u8, u8);

/// The minimal implications among some atoms, by their numbers. Sets of atoms are bit masks.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct State {
    /// The atoms that have a derivation. They are in no implication.
    founded: u8,
    /// For each atom, a byte with the atoms that imply it alone.
    singles: u64,
    /// The implications with several premises, in order.
    others: Vec<Implication>,
}

impl State {
    pub(super) fn of(implications: impl IntoIterator<Item = Implication>) -> Self {
        let mut state = Self::default();
        for (head, premises) in implications {
            match premises.count_ones() {
                0 => state.founded |= 1 << head,
                1 => state.singles |= u64::from(premises) << (8 * head),
                _ => state.others.push((head, premises)),
            }
        }
        state.others.sort_unstable();
        state
    }

    /// The same state, with a new number for each atom.
    pub(super) fn renumbered(&self, numbers: &[u8]) -> Self {
        let set = |set: u8| members(set).fold(0, |set, atom| set | 1 << numbers[usize::from(atom)]);
        Self::of(
            self.implications().map(|(head, premises)| (numbers[usize::from(head)], set(premises))),
        )
    }

    /// What follows from both states.
    #[inline]
    pub(super) fn united(&self, other: &Self) -> Self {
        if !(self.others.is_empty() && other.others.is_empty()) {
            return Self::of(resolvents(
                self.implications().collect(),
                other.implications().collect(),
            ));
        }
        // Warshall's transitive closure, a whole matrix at a time.
        let mut singles = self.singles | other.singles;
        for atom in 0..MOST_ATOMS {
            singles |= (singles >> atom & COLUMN) * (singles >> (8 * atom) & 0xff);
        }
        let mut founded = self.founded | other.founded;
        let mut rows = singles.to_le_bytes();
        for (atom, row) in rows.iter_mut().enumerate() {
            founded |= u8::from(*row & founded != 0) << atom;
            *row = if founded >> atom & 1 == 1 { 0 } else { *row & !(1 << atom) };
        }
        Self { founded, singles: u64::from_le_bytes(rows), others: Vec::new() }
    }

    /// Whether each of `atoms` would have a derivation if all of `open` had one.
    #[inline]
    pub(super) fn may_found(&self, atoms: u8, open: u8) -> bool {
        members(atoms & !self.founded & !open).all(|atom| {
            self.singles.to_le_bytes()[usize::from(atom)] & open != 0
                || self.others.iter().any(|(head, premises)| *head == atom && premises & !open == 0)
        })
    }

    /// Forgets all but the first `count` atoms.
    #[inline]
    pub(super) fn truncate(&mut self, count: usize) {
        let kept = ((1_u32 << count) - 1) as u8;
        self.founded &= kept;
        self.singles &= (COLUMN * u64::from(kept)) & ((1_u128 << (8 * count)) - 1) as u64;
        self.others.retain(|(head, premises)| usize::from(*head) < count && premises & !kept == 0);
    }

    /// The steps that uniting it with another state takes.
    pub(super) fn work(&self) -> usize {
        1 + 8 * self.others.len()
    }

    fn implications(&self) -> impl Iterator<Item = Implication> {
        let rows = (0..).zip(self.singles.to_le_bytes());
        let singles = rows.flat_map(|(head, row)| members(row).map(move |atom| (head, 1 << atom)));
        members(self.founded)
            .map(|head| (head, 0))
            .chain(singles)
            .chain(self.others.iter().copied())
    }
}

/// Adds `pending` to a set that is closed under resolution, and keeps it so and minimal.
fn resolvents(mut closed: Vec<Implication>, mut pending: Vec<Implication>) -> Vec<Implication> {
    let subsumes = |a: Implication, b: Implication| a.0 == b.0 && a.1 & !b.1 == 0;
    while let Some(new) = pending.pop() {
        if new.1 >> new.0 & 1 == 1 || closed.iter().any(|old| subsumes(*old, new)) {
            continue;
        }
        closed.retain(|old| !subsumes(new, *old));
        for (first, second) in closed.iter().flat_map(|old| [(*old, new), (new, *old)]) {
            if second.1 >> first.0 & 1 == 1 {
                pending.push((second.0, second.1 & !(1 << first.0) | first.1));
            }
        }
        closed.push(new);
    }
    closed
}

#[inline]
fn members(mut set: u8) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        first
    })
}
