//! Explanations: why an atom holds or does not, how it could fail, and what it depends on.
//!
//! [`explain`] gathers an [`Explanation`] as plain data, which [`text`], [`json`] and [`picture`]
//! render. [`hover_summary`] tells the part of it that fits a hover, in less time.

mod data;
mod facts;
mod findings;
mod gather;
mod hover;
pub(crate) mod json;
pub(crate) mod picture;
mod proofs;
mod provenance;
mod subject;
pub(crate) mod text;
mod what_if;
mod wording;

pub(crate) use data::{Explanation, Options};
pub(crate) use gather::explain;
pub(crate) use hover::hover_summary;
pub(crate) use provenance::Semiring;
pub(crate) use subject::Subject;
pub(crate) use what_if::{Recounter, WeightId};
pub(crate) use wording::Wording;
