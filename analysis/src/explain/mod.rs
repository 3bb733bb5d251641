//! Explanations: why an atom holds or does not, how it could fail, and what it depends on.
//!
//! [`explain`] gathers an [`Explanation`] as plain data, which serialises as JSON and renders as
//! text or as a picture. Hovers take the parts that they have time for from the same [`ExplainedGoal`].

mod data;
mod gather;
mod graph;
mod names;
mod picture;
mod place;
mod proofs;
mod provenance;
mod rows;
mod subject;
mod text;
mod weights;
mod what_if;
pub(crate) mod wording;

pub use data::{Annotation, Provenance, SemiringName};
pub use data::{
    Explanation, Fact, FactInfluence, FactSet, FactSets, GoalInstance, TreeLine, WrittenWeight,
};
pub use gather::ExplainOptions;
pub(crate) use gather::explain;
pub use graph::DerivationGraph;
pub(crate) use names::Namer;
pub use place::SourcePlace;
pub(crate) use proofs::Prover;
pub use rows::WeightId;
pub(crate) use subject::ExplainedGoal;
pub use text::Line;
pub use what_if::{Explained, WeightValue, WhatIf};
