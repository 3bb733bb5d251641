//! Minimal sets of outcomes that make a goal hold whatever the other choices do.
//!
//! They are the witnesses of the goal, and the cuts of its opposite. A set affirms an outcome only
//! if the goal can gain from it, and denies one only if the goal can lose by it, so that a goal
//! with no negation has witnesses with none. No literal can be dropped from a set.

mod exact;
mod family;
mod paths;
mod primes;
mod ranking;
mod rough;
mod search;
mod shrinking;
mod unambiguous;
mod vocabulary;

pub use search::{MinimalSet, MinimalSets, SetCount, SetEvidence, SetOrder, SetSearch};
