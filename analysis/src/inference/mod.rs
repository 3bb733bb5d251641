//! From a program to its answers.
//!
//! ```text
//! program -> index -> grounding -> plan -> solver -> marginals and diagnostics
//!                                  weights --^
//! ```
//!
//! Salsa remembers each step, so a new comment costs nothing here and a new probability only a
//! count. After any other edit, the solver finds the parts that are unchanged already compiled.

mod answers;
mod approximation;
mod doubt;
mod faults;
mod findings;
mod grounding;
mod queries;
mod run;
mod schedule;
mod stats;
#[cfg(test)]
mod tests;
mod warnings;

pub use answers::{Answer, AnswerValue, Answers, Bounds, Likelihood};
pub(crate) use answers::{Listed, Listing};
pub(crate) use approximation::Approximating;
pub use doubt::Doubt;
pub(crate) use faults::{diagnostic as fault_diagnostic, learning_diagnostics, query_span};
pub(crate) use grounding::{Grounded, Grounder, OWN_QUERIES, budget, index, notation};
pub use run::Inference;
pub(crate) use run::{answer, conclude, forget, infer};
pub use stats::Stats;
