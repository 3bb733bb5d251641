//! Interns the terms of a program.

use smallvec::SmallVec;

use super::{TermId, Terms};
use crate::fraction::Fraction;
use crate::program::{Leaf, Shape, Term};

impl Terms {
    /// Interns `term`, whose variables keep their numbers.
    pub(in crate::ground) fn import(&mut self, term: Term<'_>) -> TermId {
        let mut finished = SmallVec::<[TermId; 8]>::new();
        if let Some(leaves) = term.leaf_arguments() {
            leaves.for_each(|leaf| finished.push(self.import_node(leaf, &[])));
            return self.import_node(term.shape(), &finished);
        }
        // The node at which each finished term starts.
        let mut starts = SmallVec::<[u32; 8]>::new();
        for node in term.postfix() {
            let start = node.postfix().next().unwrap_or(node).id.0;
            let kept = starts.iter().rposition(|&it| it < start).map_or(0, |last| last + 1);
            let imported = self.import_node(node.shape(), &finished[kept..]);
            finished.truncate(kept);
            starts.truncate(kept);
            finished.push(imported);
            starts.push(start);
        }
        finished[0]
    }

    #[inline]
    fn import_node(&mut self, shape: Shape<'_>, arguments: &[TermId]) -> TermId {
        match (shape, arguments) {
            (Shape::Leaf(leaf), _) => self.import_leaf(leaf),
            (Shape::List { has_tail: true }, [items @ .., tail]) => self.list(items, *tail),
            (Shape::List { .. }, items) => self.list(items, TermId::NIL),
            (Shape::Compound(name @ ("," | ";")), [goals @ .., last]) if !goals.is_empty() => {
                let name = self.atom(name);
                goals.iter().rfold(*last, |rest, &goal| self.compound(name, &[goal, rest]))
            }
            (Shape::Compound(name), _) => {
                let name = self.atom(name);
                self.compound(name, arguments)
            }
        }
    }

    #[inline]
    fn import_leaf(&mut self, leaf: Leaf<'_>) -> TermId {
        match leaf {
            Leaf::Variable { index, .. } => TermId::variable(index),
            Leaf::Integer(value) => self.integer(value),
            Leaf::BigInteger(digits) => self.big_integer(&digits.parse().unwrap_or_default()),
            Leaf::Float(value) => match Fraction::from_f64(value) {
                Some(value) => self.float(&value),
                None => self.non_finite(value),
            },
            Leaf::Decimal(text) => self.float(&Fraction::parse(text).unwrap_or(Fraction::ZERO)),
            Leaf::String(text) => self.string(text),
            Leaf::Atom(text) => self.atom(text),
        }
    }
}
