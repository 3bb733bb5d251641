//! The salsa database, and every way in which its files change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use problens_engine::ground::SetWeight;
use problens_engine::program::{Block, NodeId};
use problens_syntax::{Dialect, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::constant::{self, Constant};
use super::contents::{ReadError, decode};
use super::file::{Db, FileId, FileInput, is_network};
use super::file_system::FileSystem;
use super::library::Library;
use super::text::clamp;
use problens_engine::lock::lock;

/// Every file, and everything computed from them. A change waits until all clones are dropped.
#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    file_system: Arc<dyn FileSystem>,
    /// By [`FileId`]. Reading takes no lock, and adding is done under that of `files`.
    inputs: Arc<boxcar::Vec<FileInput>>,
    files: Arc<Mutex<Files>>,
}

#[derive(Default)]
struct Files {
    by_canonical_path: FxHashMap<PathBuf, FileId>,
    libraries: FxHashMap<Library, FileId>,
    goals: FxHashMap<String, FileId>,
    open: FxHashSet<FileId>,
}

type Contents = Result<String, ReadError>;

#[cfg(test)]
impl Default for Database {
    fn default() -> Self {
        Self::new(super::disk::Disk)
    }
}

impl Database {
    pub(crate) fn new(file_system: impl FileSystem) -> Self {
        let (storage, inputs, files) = Default::default();
        Self { storage, file_system: Arc::new(file_system), inputs, files }
    }

    /// A database that calls `checkpoint` wherever it looks for cancellation.
    pub(crate) fn with_checkpoint(
        files: impl FileSystem,
        checkpoint: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let listen = move |event: salsa::Event| {
            if matches!(event.kind, salsa::EventKind::WillCheckCancellation) {
                checkpoint();
            }
        };
        Self { storage: salsa::Storage::new(Some(Box::new(listen))), ..Self::new(files) }
    }

    /// A database that tells `log` of each salsa event, such as a query being run.
    #[cfg(test)]
    pub(crate) fn with_event_log(log: impl Fn(salsa::Event) + Send + Sync + 'static) -> Self {
        Self { storage: salsa::Storage::new(Some(Box::new(log))), ..Self::default() }
    }

    /// Opens a stored file. Without a dialect, its `#lang` line or extension must give one.
    pub(crate) fn read(
        &mut self,
        path: &Path,
        dialect: Option<Dialect>,
    ) -> Result<FileId, ReadError> {
        let text = self.stored_text(path)?;
        let dialect = is_network(path).then_some(Dialect::Problog).or(dialect);
        let dialect = dialect.or_else(|| Dialect::detect(path, &text));
        Ok(self.open(path, dialect.ok_or(ReadError::UnknownDialect)?, text))
    }

    /// Gives a root more observations and interventions, each a text of observations if there are any.
    pub(crate) fn assume(&mut self, root: FileId, texts: [String; 2]) {
        let [evidence, interventions] = texts;
        let files = [("<evidence>", evidence), ("<do>", interventions)].map(|(label, text)| {
            let (path, dialect) =
                (format!("{} {label}", root.path(self).display()), root.dialect(self));
            (!text.is_empty()).then(|| self.open(path, dialect, text))
        });
        self.input(root).set_assumptions(self).to(files);
    }

    pub(crate) fn include(&mut self, root: FileId, files: &[FileId]) {
        self.input(root).set_included(self).to(files.to_vec());
    }

    /// Gives a root a fact of `predicate` for each of some rows, which are all `arity` long.
    pub(crate) fn add_facts(
        &mut self,
        root: FileId,
        predicate: &str,
        arity: usize,
        rows: &[Vec<Constant>],
    ) {
        let dialect = root.dialect(self);
        let (text, block) = constant::facts(predicate, arity, rows, dialect);
        let mut all = self.input(root).facts(self).clone();
        let path = format!("<facts {} of {predicate}>", all.len() + 1);
        all.push((self.open(path, dialect, text), block));
        self.input(root).set_facts(self).to(all);
    }

    pub(crate) fn set_weights(&mut self, root: FileId, weights: Vec<(Block, NodeId, SetWeight)>) {
        if *self.input(root).set_weights(self) != weights {
            self.input(root).set_set_weights(self).to(weights);
        }
    }

    /// Makes `text` the contents of a path, in place of what is stored, until it is closed.
    /// Opening an open file replaces its text, at the cost of only what differs.
    pub(crate) fn open(
        &mut self,
        path: impl AsRef<Path>,
        dialect: Dialect,
        text: impl Into<String>,
    ) -> FileId {
        let (path, mut text) = (path.as_ref(), Some(text.into()));
        let file = self.file_or_else(path, || (dialect, Ok(text.take().unwrap_or_default())));
        if file.path(self) != path {
            self.input(file).set_path(self).to(path.to_owned());
        }
        if let Some(text) = text {
            self.replace(file, dialect, text);
        }
        self.files().open.insert(file);
        file
    }

    pub(crate) fn replace(&mut self, file: FileId, dialect: Dialect, text: String) {
        self.input(file).replace(self, dialect, Ok(text));
    }

    /// Replaces a range of a file. The range is first clamped to the text.
    pub(crate) fn edit(&mut self, file: FileId, range: TextRange, inserted: &str) {
        let text = file.text(self);
        let range = TextRange::new(clamp(text, range.start()), clamp(text, range.end()));
        self.input(file).edit(self, range, inserted);
    }

    /// Goes back to the stored text of a file.
    pub(crate) fn close(&mut self, file: FileId) {
        self.files().open.remove(&file);
        self.reload(file);
    }

    /// Reads a file again, unless it is open or a library, and says whether it has changed.
    /// If it has not, no running query is cancelled.
    pub(crate) fn reload(&mut self, file: FileId) -> bool {
        if file.is_library(self) || self.files().open.contains(&file) {
            return false;
        }
        let (dialect, contents) = self.load(file.path(self));
        self.input(file).replace(self, dialect, contents)
    }

    /// The file at a path, if it has been opened or loaded.
    pub(crate) fn known_file(&self, path: &Path) -> Option<FileId> {
        self.files().by_canonical_path.get(&self.file_system.canonical(path)).copied()
    }

    fn file_or_else(&self, path: &Path, load: impl FnOnce() -> (Dialect, Contents)) -> FileId {
        let canonical = self.file_system.canonical(path);
        let create = || self.create(path.to_owned(), false, load());
        *self.files().by_canonical_path.entry(canonical).or_insert_with(create)
    }

    fn create(
        &self,
        path: PathBuf,
        is_library: bool,
        (dialect, text): (Dialect, Contents),
    ) -> FileId {
        let id = FileId(self.inputs.count() as u32);
        self.inputs.push(FileInput::create(self, id, path, is_library, dialect, text));
        id
    }

    /// Only ProbLog loads files, so a file that does not say otherwise is ProbLog.
    fn load(&self, path: &Path) -> (Dialect, Contents) {
        let contents = self.stored_text(path);
        let dialect = Dialect::detect(path, contents.as_deref().unwrap_or_default());
        (dialect.unwrap_or(Dialect::Problog), contents)
    }

    fn stored_text(&self, path: &Path) -> Contents {
        decode(&self.file_system.read(path)?)
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        lock(&self.files)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> FileId {
        self.file_or_else(path, || self.load(path))
    }

    fn library(&self, library: Library) -> FileId {
        *self.files().libraries.entry(library).or_insert_with(|| {
            let path = format!("library({})", library.name).into();
            self.create(path, true, (Dialect::Problog, Ok(library.text.to_owned())))
        })
    }

    fn goal(&self, text: String, dialect: Dialect) -> FileId {
        let create =
            |text: &String| self.create("<goal>".into(), false, (dialect, Ok(text.clone())));
        *self.files().goals.entry(text).or_insert_with_key(create)
    }

    fn input(&self, file: FileId) -> FileInput {
        self.inputs[file.0 as usize]
    }

    fn file_system(&self) -> &dyn FileSystem {
        &*self.file_system
    }
}
