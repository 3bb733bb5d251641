//! A file as queries see it: its text, and the chunks that it is parsed in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use line_index::LineIndex;
use problens_engine::ground::SetWeight;
use problens_engine::program::{Block, NodeId};
use problens_syntax::{Dialect, LINE_BREAKS, Parse, TextRange, TextSize, parse};
use serde::{Deserialize, Serialize};

use super::block::LoweredBlock;
use super::contents::ReadError;
use super::file_system::FileSystem;
use super::library::Library;
use super::text::{Encoding, LineEnds, Positions, Text};

/// What queries need of the database.
#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// The open buffer at a path, or else the stored file, which is read when first asked for.
    fn file(&self, path: &Path) -> FileId;

    /// The text of an embedded library.
    fn library(&self, library: Library) -> FileId;

    /// A text that only shows a goal which is asked from outside the program.
    fn goal(&self, text: String, dialect: Dialect) -> FileId;

    fn input(&self, file: FileId) -> FileInput;

    fn file_system(&self) -> &dyn FileSystem;
}

/// An open text, a stored file or an embedded library. It means something only to the
/// [`AnalysisHost`](crate::AnalysisHost) that gave it out, and stays the same while the file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileId(pub(super) u32);

/// What salsa knows of a file. A query with no other argument must take this, not a [`FileId`].
#[salsa::input(debug)]
pub(crate) struct FileInput {
    #[returns(copy)]
    pub id: FileId,
    #[returns(deref)]
    pub(super) path: PathBuf,
    #[returns(copy)]
    is_library: bool,
    /// A network is read whole, so it has no chunks.
    #[returns(copy)]
    pub(super) is_network: bool,
    #[returns(copy)]
    pub(super) dialect: Dialect,
    pub(super) text: Text,
    #[returns(as_ref)]
    pub(super) refusal: Option<ReadError>,
    #[returns(deref)]
    pub(super) placed_chunks: Vec<(TextRange, Chunk)>,
    /// Salsa never frees an input, so a chunk that is no longer needed waits here.
    #[returns(deref)]
    pub(super) spare_chunks: Vec<Chunk>,
    /// Texts of observations from outside the program: some to observe, and some to bring about.
    #[returns(copy)]
    #[default]
    pub(super) assumptions: [Option<FileId>; 2],
    /// More programs, which are read after this one as if it consulted them.
    #[default]
    pub(super) included: Vec<FileId>,
    /// Facts that come as data, each with a text that shows them.
    #[default]
    pub(super) facts: Vec<(FileId, Arc<LoweredBlock>)>,
    /// Ground atoms whose heads have another weight.
    #[default]
    pub(super) set_weights: Vec<(Block, NodeId, SetWeight)>,
}

/// Whole lines holding whole statements. A query keyed on one reruns only when it is edited.
#[salsa::input(debug)]
pub(crate) struct Chunk {
    #[returns(copy)]
    pub dialect: Dialect,
    #[returns(copy)]
    pub is_library: bool,
    #[returns(deref)]
    pub text: String,
}

/// A range of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The bytes of its text.
    pub range: TextRange,
}

impl Span {
    /// Where a message goes that is about no one place in a file.
    pub(crate) fn start_of(file: FileId) -> Self {
        Self { file, range: TextRange::default() }
    }
}

impl FileId {
    /// As it was opened, or else first named. A library's is `library(lists)`.
    pub(crate) fn path(self, db: &dyn Db) -> &Path {
        db.input(self).path(db)
    }

    /// The last part of the path.
    pub(crate) fn name(self, db: &dyn Db) -> String {
        self.path(db).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn is_library(self, db: &dyn Db) -> bool {
        db.input(self).is_library(db)
    }

    pub(crate) fn dialect(self, db: &dyn Db) -> Dialect {
        db.input(self).dialect(db)
    }

    pub(crate) fn text(self, db: &dyn Db) -> &str {
        &db.input(self).text(db).string
    }

    /// Why the file gives no program. It then has no chunks.
    pub(crate) fn refusal(self, db: &dyn Db) -> Option<&ReadError> {
        db.input(self).refusal(db)
    }
}

/// Whether a path names a Bayesian network in the BIF format.
pub fn is_network(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bif"))
}

/// The chunks of a file, in order, each with the range that it covers.
pub(crate) fn chunks(db: &dyn Db, file: FileId) -> &[(TextRange, Chunk)] {
    db.input(file).placed_chunks(db)
}

/// The syntax tree of a chunk. Its ranges count from the chunk's start.
#[salsa::tracked]
pub(crate) fn tree(db: &dyn salsa::Database, chunk: Chunk) -> Parse {
    parse(chunk.dialect(db), chunk.text(db))
}

/// The chunks that touch a range of a file.
pub(crate) fn chunks_in(
    db: &dyn Db,
    file: FileId,
    range: TextRange,
) -> impl Iterator<Item = &(TextRange, Chunk)> {
    chunks(db, file).iter().filter(move |(own, _)| own.intersect(range).is_some())
}

/// The trees that touch a range of a file, each with the offset at which it starts.
pub(crate) fn trees(
    db: &dyn Db,
    file: FileId,
    range: TextRange,
) -> impl Iterator<Item = (TextSize, &Parse)> {
    chunks_in(db, file, range).map(move |&(own, chunk)| (own.start(), tree(db, chunk)))
}

/// Turns offsets into lines and columns, and back.
pub(crate) fn line_index(db: &dyn Db, file: FileId) -> &LineIndex {
    db.input(file).text(db).lines()
}

pub(crate) fn positions(
    db: &dyn Db,
    file: FileId,
    encoding: Encoding,
    ends: LineEnds,
) -> Positions<'_> {
    db.input(file).text(db).positions(encoding, ends)
}

impl Span {
    /// The text that this covers.
    pub(crate) fn text(self, db: &dyn Db) -> &str {
        &self.file.text(db)[self.range]
    }

    /// The whole line, if this has the line to itself: what to delete to remove a statement.
    pub(crate) fn with_line(self, db: &dyn Db) -> Self {
        let text = self.file.text(db);
        let before = text[..self.range.start().into()].trim_end_matches([' ', '\t']);
        let after = text[self.range.end().into()..].trim_start_matches([' ', '\t']);
        let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(LINE_BREAKS));
        match next_line.filter(|_| before.is_empty() || before.ends_with(LINE_BREAKS)) {
            Some(rest) => {
                let end = TextSize::of(text) - TextSize::of(rest);
                Self { range: TextRange::new(TextSize::of(before), end), ..self }
            }
            None => self,
        }
    }
}
