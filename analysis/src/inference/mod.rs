//! From a program to its answers.
//!
//! ```text
//! program -> index -> grounding -> plan -> a circuit for each part -> numbers
//!                                                          weights -----^
//! ```
//!
//! Salsa remembers each step, so a new comment costs nothing here and a new probability only
//! the last step. An edit to one part leaves the circuits of the others as they are.

mod analysis;
mod evidence;
mod faults;
mod findings;
mod grounding;
mod plan;
mod queries;
mod schedule;
#[cfg(test)]
mod tests;
mod value;
mod warnings;
mod work;

pub use analysis::{Analysis, analyze};
pub use analysis::{answer, forget, solve};
pub use faults::diagnostic as fault_diagnostic;
pub use grounding::{Goal, ask, ask_queries, budget, notation};
pub use value::{Doubt, Value};
