//! Files, their syntax trees, and the programs lowered from them.
//!
//! ```text
//! File -> Chunk -> Parse -> Lowered -> Assembly -> program | weights | places
//! ```
//!
//! A file is held as chunks of a few hundred statements, and an edit changes only the chunks
//! that it touches. Each chunk is lowered alone. A root's assembly strings the results together
//! with those of everything that it loads.

mod assembly;
mod builtins;
mod database;
mod disk;
mod file;
mod flaw;
mod library;
mod lower;
mod part;
mod places;
mod table;
#[cfg(test)]
mod tests;
mod usage;

pub use assembly::{Assembly, Piece, Problem, assemble, dependencies, files, libraries, links};
pub use assembly::{program, weights};
pub use builtins::{builtins, is_builtin};
pub use database::{Database, Db};
pub use disk::{MAX_FILE_BYTES, ReadError};
pub use disk::{decode, read_bytes};
pub use file::{Chunk, File, Span, line_index, newline_index};
pub use file::{chunks, trees};
pub use flaw::{Extension, Flaw, Malformation, Place};
pub use library::Library;
pub use lower::{Foreign, lower_goal, lowered};
pub use places::{
    AtomAt, PlacedStatement, atom_at, line, span, statement_span, statements_in, weight_span,
};
pub use problens_syntax::{Dialect, Role, TextRange, TextSize};
pub use usage::Usage;
