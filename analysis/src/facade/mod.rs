//! The two objects through which every front end works.

mod editing;
mod host;
mod inference;
mod learning;
mod snapshot;
mod tasks;

pub use host::AnalysisHost;
pub use learning::Learned;
pub use snapshot::{Analysis, CancellationToken, Dependency, Error, Result};
