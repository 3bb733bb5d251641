//! Why a literal holds, how it could fail, and what its probability depends on.
//!
//! Numbers and minimal sets are passes over a [`Diagram`]. Proofs and provenance follow the
//! rules of the ground logic, and need no compiling.

mod derivations;
mod diagram;
mod falls;
mod influence;
mod model;
mod paths;
mod proof;
mod readers;
pub mod semiring;
mod sets;
#[cfg(test)]
mod tests;
mod world;

pub use derivations::Derivations;
pub use diagram::{Diagram, Event};
pub use influence::{Cases, Influence, Slope};
pub use model::{Evaluator, Model};
pub use proof::Proof;
pub(crate) use readers::Readers;
pub use sets::{Count, MinimalSet, MinimalSets, Search};
pub use world::{Pick, World};
