//! Weights that are learned from examples.
//!
//! `t(0.3, X)` is the computed weight `'$tunable'(0.3, X)`. The first argument is the start, or an
//! atom if none is written. The others are the key: the clause has one parameter per tunable head
//! for each of their values. All the tunable heads of a clause have the same key.

use super::terms::{Notation, TermId, Terms};
use crate::program::{Block, Head, Leaf, Shape, Weight};

/// The name of the term that stands for a tunable weight.
pub const TUNABLE: &str = "$tunable";

/// What a [`Host`](super::Host) says of a tunable weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// It is being learned, so the grounding leaves it open.
    Open,
    Fitted(f64),
    Unfitted(Unfitted),
}

/// Why a tunable weight has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfitted {
    /// The program names no examples.
    NoExamples,
    /// No example bears on it.
    NoData,
    /// The examples, or what they reach, have an error.
    Failed,
    /// Learning ran into a limit.
    Unfinished,
}

/// A tunable weight as it is written.
pub struct Tunable<'a> {
    pub start: Option<f64>,
    /// The variables of the key.
    pub variables: Vec<&'a str>,
}

impl<'a> Tunable<'a> {
    /// The weight of a head of `block`, if it is tunable.
    pub fn of(block: &'a Block, head: &Head) -> Option<Self> {
        let Weight::Computed(node) = head.weight else { return None };
        let weight = Some(block.term(node)).filter(|it| it.shape() == Shape::Compound(TUNABLE))?;
        let start = match weight.arguments()[0].shape() {
            Shape::Leaf(Leaf::Float(start)) => Some(start),
            _ => None,
        };
        Some(Self { start, variables: weight.variables().collect() })
    }
}

/// The key of an instance of a tunable weight, as text, which means the same in every grounding.
pub(super) fn key(terms: &Terms, weight: TermId) -> Vec<String> {
    let values = terms.arguments(weight).iter().skip(1);
    values.map(|it| terms.display(*it, Notation::Prolog).to_string()).collect()
}
