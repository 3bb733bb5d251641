//! Why a literal holds, how it could fail, and what its probability depends on.

mod derivations;
mod readers;

pub use derivations::Derivations;
