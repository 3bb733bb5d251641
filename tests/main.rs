//! Tests of the real binary, through its command line and over LSP.

mod cli;
mod diagnostics;
mod docs;
mod editing;
mod explain;
mod languages;
mod layers;
mod learn;
mod library;
mod limits;
mod live;
mod lsp;
mod support;
mod tasks;
