//! The derivation graph: goals point at what they derive, and a witness's proof is highlighted.

mod dot;
mod folding;
mod svg;

pub(super) use folding::graph;
