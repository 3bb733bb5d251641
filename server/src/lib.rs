//! The `problens` command line and language server.
//!
//! This is no library for others: what is public serves the binary, the tests and the fuzzer.
//! `ARCHITECTURE.md` maps the modules.

pub mod checks;
pub mod cli;
pub mod diagnostic;
mod editing;
mod explain;
mod folders;
pub mod inference;
pub mod live;
mod lock;
mod lsp;
pub mod markup;
mod number;
mod phrase;
mod reasons;
pub mod settings;
pub mod source;
