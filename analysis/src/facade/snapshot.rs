//! The side that reads: a snapshot, its files, and its cancellation.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;
use salsa::Database as _;
use serde::Serialize;

use crate::settings::Settings;
use crate::source::{self, Database, Db, Dialect, Encoding, FileId, LineEnds, Positions};

/// The files as they were when [`AnalysisHost::analysis`](crate::AnalysisHost::analysis) was
/// called, with a method for each feature.
///
/// Offsets count bytes. One that is past the end or inside a character is moved back.
/// A [`FileId`] must come from the same host: with any other, a method may panic.
pub struct Analysis {
    pub(super) settings: Settings,
    pub(super) programs: Arc<FxHashSet<FileId>>,
    pub(super) workspace: Arc<[FileId]>,
    /// Salsa forgets a cancellation at the end of each call, and this does not.
    pub(super) is_cancelled: Arc<AtomicBool>,
    /// Last, so that a waiting change goes ahead only once the rest is dropped.
    pub(super) db: Database,
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Error {
    /// A file has changed, or the snapshot was cancelled. Ask a new snapshot.
    Cancelled,
    /// An argument makes no sense, such as a goal that does not parse.
    Invalid(String),
    /// It cannot be done safely, such as a rename that could change an answer.
    Refused(String),
}

/// The result of a question.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Stops the work of one [`Analysis`] from another thread, and holds up no change.
#[derive(Clone)]
pub struct CancellationToken {
    running: salsa::CancellationToken,
    is_cancelled: Arc<AtomicBool>,
}

/// How a program depends on another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependency {
    /// It consults the file.
    Program,
    /// It loads the file's rows as facts.
    Table,
    /// It looked for the file, and found it missing or unreadable.
    Sought,
}

impl Analysis {
    /// The settings of the host when the snapshot was taken.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A way to stop this snapshot's work.
    pub fn cancellation_token(&self) -> CancellationToken {
        let is_cancelled = self.is_cancelled.clone();
        CancellationToken { running: self.db.cancellation_token(), is_cancelled }
    }

    /// The file at a path, if it has been opened or loaded.
    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.db.known_file(path)
    }

    /// A file's path as it was opened, or else first named. A library's is like `library(lists)`.
    pub fn path(&self, file: FileId) -> &Path {
        file.path(&self.db)
    }

    /// The last part of a file's path.
    pub fn name(&self, file: FileId) -> String {
        file.name(&self.db)
    }

    /// A file's text, which is empty if it could not be read.
    pub fn text(&self, file: FileId) -> &str {
        file.text(&self.db)
    }

    /// The language that a file is read in.
    pub fn dialect(&self, file: FileId) -> Dialect {
        file.dialect(&self.db)
    }

    /// Whether a file is open as a program.
    pub fn is_program(&self, file: FileId) -> bool {
        self.programs.contains(&file)
    }

    /// Whether a file is one of the libraries that are built in.
    pub fn is_library(&self, file: FileId) -> bool {
        file.is_library(&self.db)
    }

    /// Turns a file's offsets into lines and columns, and back.
    pub fn positions(&self, file: FileId, encoding: Encoding, ends: LineEnds) -> Positions<'_> {
        source::positions(&self.db, file, encoding, ends)
    }

    /// Every other file whose change could change a program.
    pub fn dependencies(&self, root: FileId) -> Result<Vec<(FileId, Dependency)>> {
        self.with_db(|db| {
            let programs: FxHashSet<_> = source::files(db, root).iter().collect();
            let found: FxHashSet<_> = source::links(db, root).iter().map(|link| link.1).collect();
            let kind = |file: &FileId| match (programs.contains(file), found.contains(file)) {
                (true, _) => (*file, Dependency::Program),
                (false, true) => (*file, Dependency::Table),
                (false, false) => (*file, Dependency::Sought),
            };
            source::dependencies(db, root).iter().map(kind).collect()
        })
    }

    /// Those of some programs that no other of them consults, in order.
    pub fn roots(&self, files: &[FileId]) -> Result<Vec<FileId>> {
        self.with_db(|db| source::roots(db, files))
    }

    /// Those of some programs that are probabilistic, or are loaded with one that is. This tells
    /// a model's file of plain rules from a Prolog program, which may look just the same.
    pub fn parts_of_models(&self, files: &[FileId]) -> Result<Vec<FileId>> {
        let parts = self.with_db(|db| source::parts_of_models(db, files))?;
        Ok(files.iter().copied().filter(|file| parts.contains(file)).collect())
    }

    /// A BIF file as the text of a ProbLog program. If there is none, its diagnostics say why.
    pub fn network_as_problog(&self, file: FileId) -> Option<String> {
        source::network_as_problog(&self.db, file)
    }

    /// Runs queries, and turns the unwinding of a cancellation into an error.
    pub(super) fn with_db<T>(&self, work: impl FnOnce(&dyn Db) -> T) -> Result<T> {
        if self.is_cancelled.load(Ordering::SeqCst) {
            return Err(Error::Cancelled);
        }
        // Unless the database is attached, salsa forgets a cancellation after each query.
        let attached = AssertUnwindSafe(|| self.db.attach(|db| work(db)));
        salsa::Cancelled::catch(attached).map_err(|_| Error::Cancelled)
    }
}

impl CancellationToken {
    /// Makes the running call, and every later one, return [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::SeqCst);
        self.running.cancel();
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Cancelled => "the work was cancelled",
            Self::Invalid(reason) | Self::Refused(reason) => reason,
        })
    }
}

impl std::error::Error for Error {}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}
