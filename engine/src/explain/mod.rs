//! Why a literal holds, how it could fail, and what its probability depends on.
//!
//! Minimal sets are read off a [`Diagram`], and influence off any compiled form. Proofs and
//! provenance follow the rules of the ground logic, and need no compiling.

mod derivations;
mod diagram;
mod influence;
mod information;
mod model;
mod proof;
mod readers;
pub mod semiring;
mod sets;
#[cfg(test)]
mod tests;

pub use derivations::Derivations;
pub use diagram::{Diagram, DiagramSide};
pub use influence::{Influence, Slope};
pub use information::Information;
pub use model::{Evaluator, PartialModel};
pub use proof::Proof;
pub(crate) use readers::Readers;
pub use sets::{MinimalSet, MinimalSets, SetCount, SetEvidence, SetOrder, SetSearch};
