//! The `problens` command line and language server.

pub mod checks;
pub mod cli;
pub mod diagnostic;
pub mod editing;
pub mod explain;
mod folders;
pub mod inference;
pub mod live;
pub mod lsp;
pub mod markup;
pub mod number;
mod phrase;
pub mod reasons;
pub mod settings;
pub mod source;
