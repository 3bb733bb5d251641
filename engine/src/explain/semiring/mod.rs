//! Provenance: the sum over a goal's derivations of the product of their base facts.
//!
//! With `p :- a, b.  p :- c.` the provenance of `p` is `a × b + c`. Reading + as the greater of two
//! probabilities gives its best derivation, and reading both + and × as union the facts that take
//! part (Green, Karvounarakis and Tannen, "Provenance semirings", 2007).
//!
//! A new semiring is one implementation of [`Semiring`]; the evaluator needs no change.

mod evaluation;
mod kinds;

pub use evaluation::{Labels, NoValue, evaluate};
pub use kinds::{BestScore, Boolean, Confidence, Polynomial, Viterbi, Which, Why};

/// A base fact.
#[derive(Clone, Copy, Debug)]
pub struct FactToken {
    /// Its place in the order in which facts are printed.
    pub rank: u32,
    pub probability: crate::real::Real,
}

/// Values for derivations. There is no zero, since only goals that have a derivation get a value.
pub trait Semiring: Clone + PartialEq {
    /// Whether adding derivations that go round a cycle comes to an end.
    const CONVERGES: bool = true;

    fn one() -> Self;

    fn token(token: FactToken) -> Self;

    /// Either derivation.
    fn plus(&self, other: &Self) -> Self;

    /// Both goals.
    fn times(&self, other: &Self) -> Self;

    /// About how many words it holds, for budgets.
    fn size(&self) -> usize {
        1
    }
}
