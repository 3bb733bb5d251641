//! Turns the part of a program that some goals reach into a ground program.
//!
//! [`Index::new`] interns a program and compiles its rules. [`ground`] runs the tabled
//! `machine` on each query and observation, and hands back the rules that it recorded.

mod arithmetic;
mod bindings;
mod builtins;
mod chains;
mod datalog;
mod decisions;
mod distributions;
mod fault;
mod formula;
mod grounding;
mod index;
mod machine;
mod origins;
mod request;
mod roots;
mod schedule;
mod terms;
mod tunable;
mod twin;
mod unfolding;
mod warning;

pub use arithmetic::{MAX_INTEGER_BITS, evaluate};
pub use builtins::{BUILTINS, Builtin, escaped, unescaped};
pub use distributions::is_distribution;
pub use fault::{Caller, CycleStep, EvaluationError, Fault, FaultKind, Limit};
pub use grounding::{GroundObservation, GroundQuery, GroundUtility, Grounding, Instance};
pub use index::Index;
pub use machine::{MAX_ANSWERS, MAX_DEPTH};
pub use origins::{Chance, Origin};
pub use request::{Detail, Goals, GroundRequest, Host, SetWeight};
pub use schedule::ground;
pub use terms::{MAX_TERM_SIZE, Notation, TermId};
pub use tunable::{TUNABLE, Tunable, Tuning, Unfitted};
pub use unfolding::{Truncated, Unfolding, WorldReport};
pub use warning::{NearMiss, Warning};
