//! Explanations: why an atom holds or does not, how it could fail, and what it depends on.
//!
//! [`explain`] gathers an [`Explanation`] as plain data, which [`text`], [`json`] and [`picture`]
//! render. [`hover_summary`] tells the part of it that fits a hover, in less time.

mod data;
mod facts;
mod findings;
mod gather;
mod hover;
pub mod json;
pub mod picture;
mod proofs;
mod provenance;
mod subject;
pub mod text;
mod what_if;
mod wording;

pub use data::{Explanation, Options};
pub use gather::explain;
pub use hover::hover_summary;
pub use provenance::Semiring;
pub use subject::Subject;
pub use what_if::{Recounter, WeightId};
pub use wording::Wording;
