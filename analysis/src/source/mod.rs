//! Files, their syntax trees, and the programs lowered from them.
//!
//! ```text
//! File -> Chunk -> Parse -> LoweredChunk -> Assembly -> program | weights | places
//! ```
//!
//! A file is held as chunks of a few hundred statements, and an edit changes only the chunks
//! that it touches. Each chunk is lowered alone. A root's assembly joins the blocks of its chunks
//! with those of every program, table and network that it loads.

mod assembly;
mod block;
mod builtins;
mod changes;
mod constant;
mod contents;
mod database;
mod disk;
mod file;
mod file_system;
mod flaw;
mod library;
mod lower;
mod network;
mod places;
mod roots;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod usage;
mod vocabulary;

pub(crate) use assembly::{
    Assembly, AssemblyError, PlacedBlock, assemble, dependencies, files, libraries, links,
};
pub(crate) use assembly::{assumptions, example_files, is_assumed, program, set_weights, weights};
pub(crate) use builtins::{builtins, is_builtin};
pub use constant::Constant;
pub use contents::{MAX_FILE_BYTES, ReadError, decode};
pub(crate) use database::Database;
pub use disk::Disk;
pub(crate) use file::{Chunk, Db, FileInput, line_index, positions};
pub use file::{FileId, Span, is_network};
pub(crate) use file::{chunks, chunks_in, trees};
pub use file_system::{FileSystem, MemoryFiles};
pub(crate) use flaw::{Extension, Flaw, Malformation, UnboundIn};
pub(crate) use library::Library;
pub(crate) use lower::{Foreign, lower_argument, lower_goal, lower_program, lowered};
pub(crate) use network::network_as_problog;
pub(crate) use places::{
    AtomAt, PlacedStatement, atom_at, declared_states, has_weight, is_table, line, span,
    statement_span, statements_in, weight_span,
};
pub(crate) use problens_syntax::Role;
pub use problens_syntax::{Dialect, TextRange, TextSize};
pub(crate) use roots::{parts_of_models, roots};
pub use table::{Cases, Cell};
pub(crate) use table::{ColumnNames, rewrite_cell};
pub(crate) use text::clamp;
pub use text::{Encoding, LineEnds, Position, Positions};
pub(crate) use usage::Usage;
pub(crate) use vocabulary::KnownNames;
