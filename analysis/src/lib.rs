//! Everything that problens knows about a program, for any front end.

pub mod checks;
mod clock;
pub mod diagnostic;
pub mod editing;
pub mod explain;
pub mod inference;
pub mod live;
pub mod lock;
pub mod markup;
pub mod number;
pub mod phrase;
pub mod reasons;
pub mod settings;
pub mod source;
