//! A quick test for programs that are one narrow chain, like a hidden state over time.
//!
//! The frontier search compiles those in half the time that a join tree takes, and its diagram
//! also serves witnesses. Finding a variable order would tell as much, but costs too much where
//! the answer is no.
//!
//! Each atom gets a level, just below its first reader, or else just above what it reads. It is
//! live from there to its last reader. In `s(1) :- s(0), x.  o(1) :- s(1).  s(2) :- s(1), y.`
//! each level has one `s` and one `o`. The coins `x` and `y` are read once, and do not count.

use crate::logic::{Atom, Components, Logic, Subject};

/// With more atoms and outcomes live at one level than this, a join tree is quicker.
const WIDEST: i32 = 4;
/// So few atoms have no need of more literals each than this.
const MOST_LITERALS_PER_ATOM: usize = 16;

/// The levels at which something is read, and how often it is.
#[derive(Clone, Copy)]
struct Readings {
    first: usize,
    last: usize,
    count: u32,
}

/// Whether few things are live at each level. `logic` has no cycle.
pub(super) fn is_narrow(logic: &Logic, components: &Components) -> bool {
    let literals: usize = logic.atoms().map(|atom| logic.bodies(atom).len()).sum();
    if literals > MOST_LITERALS_PER_ATOM * logic.atom_count() {
        return false;
    }
    let inputs = |atom: Atom| logic.bodies(atom).iter().filter_map(|literal| literal.atom());
    let mut depths = vec![0; logic.atom_count()];
    for atom in components.iter().flatten() {
        depths[atom.index()] = inputs(*atom).map(|it| depths[it.index()] + 1).max().unwrap_or(0);
    }
    // How many more things are live at each level than at the one before.
    let mut changes = vec![0; depths.iter().max().map_or(0, |deepest| deepest + 2)];
    let mut add_live = |first: usize, end: usize| {
        changes[first] += 1;
        changes[end] -= 1;
    };
    let unread = Readings { first: usize::MAX, last: 0, count: 0 };
    let mut atoms = vec![unread; logic.atom_count()];
    let mut outcomes = vec![unread; logic.outcome_count()];
    for atom in components.iter().rev().flatten() {
        let (Readings { first, last, count }, depth) = (atoms[atom.index()], depths[atom.index()]);
        let level = if count == 0 { depth } else { first - 1 };
        if count != 1 || depth > 0 {
            add_live(level, last.max(level + 1));
        }
        for literal in logic.bodies(*atom) {
            let it = match literal.subject() {
                Subject::True => continue,
                Subject::Atom(atom) => &mut atoms[atom.index()],
                Subject::Outcome(outcome) => &mut outcomes[outcome.index()],
            };
            (it.first, it.last, it.count) = (it.first.min(level), it.last.max(level), it.count + 1);
        }
    }
    outcomes.iter().filter(|it| it.count > 1).for_each(|it| add_live(it.first, it.last + 1));
    let mut widths = changes.iter().scan(0, |width, change| {
        *width += change;
        Some(*width)
    });
    widths.all(|width| width <= WIDEST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Literal;

    /// Layers of atoms, each of which may follow from any in the layer before.
    fn layers(width: usize) -> Logic {
        let (mut logic, mut layer) = (Logic::default(), vec![Literal::TRUE]);
        for _ in 0..50 {
            let next = (0..width).map(|_| {
                for before in &layer {
                    let choice = logic.push_choice(1, false);
                    let coin = logic.outcomes(choice).map(Literal::from);
                    logic.push_rule(coin.chain([*before]));
                }
                logic.finish_atom().into()
            });
            layer = next.collect();
        }
        logic
    }

    #[test]
    fn a_chain_is_narrow_however_long_it_is() {
        let narrow = |logic: Logic| is_narrow(&logic, &logic.components());
        assert_eq!([1, 4, 5].map(layers).map(narrow), [true, true, false]);
    }
}
