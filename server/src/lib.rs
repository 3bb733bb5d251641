//! The `problens` command line and language server: two thin views of `problens-analysis`.

pub mod cli;
mod lsp;
