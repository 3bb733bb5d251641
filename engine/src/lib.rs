//! Exact inference for probabilistic logic programs under the distribution semantics.

pub mod budget;
pub mod compile;
pub mod estimate;
pub mod explain;
pub mod ground;
pub mod logic;
pub mod program;
pub mod real;
pub mod worlds;
