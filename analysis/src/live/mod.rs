//! Editor features that show probabilities.

mod hints;
mod hover;
mod inquiry;

pub use hints::{Hint, hints};
pub use hover::{Hover, hover};
