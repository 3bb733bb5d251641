//! The salsa database, and every way in which its files change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use problens_syntax::{Dialect, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::disk::{ReadError, read_text};
use super::{File, Library};
use crate::lock::lock;

/// What queries need of the database.
#[salsa::db]
pub trait Db: salsa::Database {
    /// The open buffer at a path, or else the file on disk, which is read when first asked for.
    fn file(&self, path: &Path) -> File;

    /// The text of an embedded library.
    fn library(&self, library: Library) -> File;
}

/// Every file, and everything computed from them. A change waits until all clones are dropped.
#[salsa::db]
#[derive(Clone, Default)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Mutex<Files>>,
}

#[derive(Default)]
struct Files {
    by_identity: FxHashMap<PathBuf, File>,
    libraries: FxHashMap<Library, File>,
    open: FxHashSet<File>,
}

impl Database {
    /// A database that tells `log` of each salsa event, such as a query being run.
    pub fn with_event_log(log: impl Fn(salsa::Event) + Send + Sync + 'static) -> Self {
        Self { storage: salsa::Storage::new(Some(Box::new(log))), files: Arc::default() }
    }

    /// Reads a file from disk. Without a dialect, its `#lang` line or extension must give one.
    pub fn read(&mut self, path: &Path, dialect: Option<Dialect>) -> Result<File, ReadError> {
        let text = read_text(path)?;
        let dialect = dialect.or_else(|| Dialect::detect(path, &text));
        Ok(self.open(path, dialect.ok_or(ReadError::UnknownDialect)?, text))
    }

    /// Makes `text` the contents of a path, in place of what is on disk, until it is closed.
    /// Opening an open file replaces its text, at the cost of only what differs.
    pub fn open(
        &mut self,
        path: impl AsRef<Path>,
        dialect: Dialect,
        text: impl Into<String>,
    ) -> File {
        let (path, contents) = (path.as_ref(), Ok(text.into()));
        let file = match self.known_file(path) {
            Some(file) => {
                if file.path(self) != path {
                    file.set_path(self).to(path.to_owned());
                }
                file.replace(self, dialect, contents);
                file
            }
            None => File::create(self, path.to_owned(), false, dialect, contents),
        };
        let mut files = self.files();
        files.by_identity.insert(identity(path), file);
        files.open.insert(file);
        file
    }

    /// Replaces a range of a file. The range is first clamped to the text.
    pub fn edit(&mut self, file: File, range: TextRange, inserted: &str) {
        let text = file.text(self);
        let clamp =
            |offset: TextSize| TextSize::new(text.floor_char_boundary(offset.into()) as u32);
        let range = TextRange::new(clamp(range.start()), clamp(range.end()));
        file.edit(self, range, inserted);
    }

    /// Lets the disk speak for a file again.
    pub fn close(&mut self, file: File) {
        self.files().open.remove(&file);
        self.reload(file);
    }

    /// Reads a path again, unless it is open or was never read, and says whether it changed.
    /// If it did not, no running query is cancelled.
    pub fn changed_on_disk(&mut self, path: &Path) -> bool {
        let file = self.known_file(path).filter(|file| !self.files().open.contains(file));
        file.is_some_and(|file| self.reload(file))
    }

    /// The file at a path, if it has been opened or loaded.
    pub fn known_file(&self, path: &Path) -> Option<File> {
        self.files().by_identity.get(&identity(path)).copied()
    }

    fn reload(&mut self, file: File) -> bool {
        let (dialect, contents) = load(file.path(self));
        file.replace(self, dialect, contents)
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        lock(&self.files)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        *self.files().by_identity.entry(identity(path)).or_insert_with(|| {
            let (dialect, contents) = load(path);
            File::create(self, path.to_owned(), false, dialect, contents)
        })
    }

    fn library(&self, library: Library) -> File {
        *self.files().libraries.entry(library).or_insert_with(|| {
            let path = format!("library({})", library.name).into();
            File::create(self, path, true, Dialect::Problog, Ok(library.text.to_owned()))
        })
    }
}

/// Only ProbLog loads files, so a file that does not say otherwise is ProbLog.
fn load(path: &Path) -> (Dialect, Result<String, ReadError>) {
    let contents = read_text(path);
    let dialect = Dialect::detect(path, contents.as_deref().unwrap_or_default());
    (dialect.unwrap_or(Dialect::Problog), contents)
}

/// One name for all the ways to reach a file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(path)
}
