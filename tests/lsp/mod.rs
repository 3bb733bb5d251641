//! The real binary as a language server, over standard input and output.

mod session;
