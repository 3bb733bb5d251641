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
mod changes;
mod contents;
mod database;
mod disk;
mod file;
mod file_system;
mod flaw;
mod library;
mod lower;
mod network;
mod part;
mod places;
mod roots;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod usage;

pub use assembly::{Assembly, Piece, Problem, assemble, dependencies, files, libraries, links};
pub use assembly::{program, weights};
pub use builtins::{builtins, is_builtin};
pub use contents::{MAX_FILE_BYTES, ReadError, decode};
pub use database::Database;
pub use disk::Disk;
pub use file::{Chunk, Db, FileId, FileId as File, FileInput, Span, line_index, positions};
pub use file::{chunks, is_network, trees};
pub use file_system::{FileSystem, MemoryFiles};
pub use flaw::{Extension, Flaw, Malformation, Place};
pub use library::Library;
pub use lower::{Foreign, lower_goal, lowered};
pub use network::network_as_problog;
pub use places::{
    AtomAt, PlacedStatement, atom_at, line, span, statement_span, statements_in, weight_span,
};
pub use problens_syntax::{Dialect, Role, TextRange, TextSize};
pub use roots::{parts_of_models, roots};
pub use text::{Encoding, LineEnds, Position, Positions, clamp};
pub use usage::Usage;
