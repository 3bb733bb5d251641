//! Explanations: why an atom holds or does not, how it could fail, and what it depends on.
//!
//! [`explain`] gathers an [`Explanation`] as plain data, which serialises as JSON and renders as
//! text, as tables or as a picture. Hovers take the parts that they have time for from the same
//! [`ExplainedGoal`].

mod cells;
mod certainty;
mod constants;
mod data;
mod disjunction;
mod gather;
mod graph;
mod grounding;
pub(crate) mod influence;
mod names;
mod observations;
mod options;
mod panel;
mod picture;
mod place;
mod proofs;
mod provenance;
mod rows;
mod semirings;
mod subject;
mod sweep;
mod tables;
mod text;
mod weight_id;
mod weights;
mod what_if;
pub(crate) mod wording;

pub use data::{EvidenceAtom, SweepPoint, Telling, TreeLine, WeightSweep, WrittenWeight};
pub use data::{Explanation, Fact, FactInfluence, FactSet, FactSets, GoalInstance, SetSize};
pub(crate) use gather::explain;
pub use graph::DerivationGraph;
pub(crate) use names::Namer;
pub use options::{ExplainOptions, ExplanationPart, SetOrder, SweepValues};
pub use panel::PanelRequest;
pub use place::SourcePlace;
pub(crate) use proofs::Prover;
pub(crate) use rows::CoinRows;
pub use semirings::{Annotation, Provenance, SemiringName};
pub(crate) use subject::ExplainedGoal;
pub use tables::{ExplanationRow, ExplanationTable};
pub use text::Line;
pub use weight_id::WeightId;
pub use what_if::{Explained, WeightChange, WeightValue, WhatIf};
