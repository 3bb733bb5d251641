//! Questions other than marginals: the most probable states, the best strategy, and samples.
//!
//! Each grounds the program and checks its evidence as `run` does, so it finds the same mistakes.

mod decide;
mod probable;
mod sample;
mod setup;

pub(crate) use decide::{Choices, decide};
pub use decide::{Share, Strategy};
pub use probable::MostProbable;
pub(crate) use probable::{most_probable_truth, most_probable_world};
pub(crate) use sample::sample;
pub use sample::{Sampled, Samples};
pub use setup::{Assigned, Solved};
