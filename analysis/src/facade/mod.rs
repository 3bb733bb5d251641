//! The objects through which every front end works.

mod batch;
mod editing;
mod host;
mod inference;
mod learning;
mod model;
mod snapshot;
mod tasks;

pub use batch::{Batch, BatchRequest};
pub use host::AnalysisHost;
pub use learning::Learned;
pub use model::CompiledModel;
pub use snapshot::{Analysis, CancellationToken, Dependency, Error, Result};
