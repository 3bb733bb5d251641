//! What to ground, and what the grounder may ask of its caller.

use super::tunable::{Tuning, Unfitted};
use crate::program::{Site, Term, Weights};

#[derive(Clone, Copy)]
pub struct GroundRequest<'a> {
    pub goals: Goals<'a>,
    /// Whether to ground the program's observations too.
    pub observations: bool,
    pub detail: Detail,
}

#[derive(Clone, Copy)]
pub enum Goals<'a> {
    /// The program's own queries and directives.
    Queries,
    /// One query for each term, under all the observations. They may come from any block.
    These(&'a [Term<'a>]),
}

/// How closely the ground program follows the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Certain atoms become `Literal::TRUE`, and rules may be rewritten.
    Simplified,
    /// Every fact and rule instance is kept, with its body in source order.
    AsWritten,
}

/// The weight that the heads which are some ground atom have in place of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetWeight {
    To(f64),
    /// It stays, but is an outcome even at 0 or 1, so that any other needs no new grounding.
    Open,
}

impl SetWeight {
    pub fn value(self) -> Option<f64> {
        if let Self::To(value) = self { Some(value) } else { None }
    }
}

/// The world outside the program's structure.
pub trait Host {
    /// Asked for only when the ground program depends on a written probability.
    fn weights(&self) -> Weights;

    /// The tunable weight of a head, under these values of its key.
    fn tuning(&self, _head: Site, _key: &[String]) -> Tuning {
        Tuning::Unfitted(Unfitted::NoExamples)
    }

    /// Other weights for some ground atoms. A head that is written as certain or impossible keeps
    /// its own.
    fn set_weights(&self) -> Vec<(Term<'_>, SetWeight)> {
        Vec::new()
    }

    /// Asked when a computed weight is 0 or 1: whether its head is still a coin, which other weights
    /// can then be tried for.
    fn keeps_constant_coin(&self) -> bool {
        false
    }

    /// Takes what the program prints.
    fn print(&self, text: &str);
}

/// A host that drops what is printed.
impl Host for Weights {
    fn weights(&self) -> Weights {
        self.clone()
    }

    fn print(&self, _: &str) {}
}
