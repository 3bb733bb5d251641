//! Exact inference: a ground program in, circuits and numbers out.
//!
//! [`split`] cuts the questions into independent [`Problem`]s. [`compile`] prices `elimination`
//! along join trees for one, and `selection` weighs that against decision diagrams. For those it
//! simplifies the problem, turns its rules into `steps`, looks for an `order` of them, and runs a
//! `race` between the top-down `frontier` sweep, `substitution` and the `worklist` on a BDD
//! library, and `enumeration`. Probabilities come in only afterwards, when [`Compiled`] is counted.

mod answer;
mod bdd;
mod canonical;
mod chaining;
mod circuit;
mod compilation;
mod compiled;
mod conflict;
mod counting;
mod diagrams;
mod elimination;
mod enumeration;
mod form;
mod frontier;
mod groups;
mod method;
mod narrow;
mod order;
mod part;
mod problem;
mod race;
mod selection;
mod sets;
mod simplify;
mod split;
mod steps;
mod substitution;
#[cfg(test)]
mod tests;
mod worklist;

pub use answer::answer;
pub(crate) use answer::answers;
pub use bdd::ENVIRONMENT;
pub use circuit::{Chain, Circuit, CircuitNode, CircuitNodeId};
pub(crate) use compilation::diagrams;
pub use compilation::{Compilation, circuit, compile};
pub use compiled::Compiled;
pub use conflict::conflict;
pub use form::{Assignment, CompiledForm, Counts, Event, Pick};
pub use method::Method;
pub use problem::{Group, Problem, Question};
pub(crate) use sets::Partition;
pub use split::split;
