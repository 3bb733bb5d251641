//! The real binary as a language server, over standard input and output.

mod consulting;
mod documents;
mod edits;
mod line_ends;
mod long_work;
mod robustness;
mod session;
mod typing;
