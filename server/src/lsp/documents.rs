//! The editor's buffers, and the database that holds their text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database as _;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::capabilities::Support;
use super::positions::Positions;
use super::uri::{self, Key};
use problens_analysis::inference;
use problens_analysis::settings::Limits;
use problens_analysis::source::{self, Database, Dialect, File};

/// A clone reads the database as it is now, and holds up edits until it is dropped.
#[derive(Clone)]
pub(super) struct Documents {
    pub(super) db: Database,
    support: Support,
    by_uri: Arc<BTreeMap<Key, File>>,
    open: Arc<FxHashMap<File, Document>>,
    /// The programs in the editor's folders when they were last looked for.
    pub(super) workspace: Arc<[File]>,
}

#[derive(Clone)]
struct Document {
    uri: Uri,
    version: i32,
    language_id: String,
    /// False for a table, or for a text whose dialect is not known.
    is_program: bool,
}

impl Document {
    /// The dialect that the language id names, or else the `#lang` line or the extension.
    fn dialect(&self, text: &str) -> Option<Dialect> {
        let detected = || Dialect::detect(&uri::path(&self.uri), text).filter(|_| !self.is_table());
        Dialect::from_name(&self.language_id).or_else(detected)
    }

    fn is_table(&self) -> bool {
        let extension = uri::path(&self.uri).extension().unwrap_or_default().to_ascii_lowercase();
        ["csv", "tsv"].into_iter().any(|kind| self.language_id == kind || extension == kind)
    }
}

impl Documents {
    pub(super) fn new(support: Support) -> Self {
        let (db, by_uri, open, workspace) = Default::default();
        Self { db, support, by_uri, open, workspace }
    }

    pub(super) fn open(&mut self, item: TextDocumentItem) -> File {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let path = match self.buffer(&uri) {
            Some(file) => file.path(&self.db).to_owned(),
            None => self.unshared(&uri::path(&uri)),
        };
        let document = Document { uri, version, language_id, is_program: false };
        let dialect = document.dialect(&text);
        let file = self.db.open(path, dialect.unwrap_or(Dialect::Problog), text);
        Arc::make_mut(&mut self.by_uri).insert(Key::of(&document.uri), file);
        let document = Document { is_program: dialect.is_some(), ..document };
        Arc::make_mut(&mut self.open).insert(file, document);
        file
    }

    /// Applies an edit, unless the document is not open.
    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<File> {
        let file = self.buffer(&params.text_document.uri)?;
        for change in params.content_changes {
            match change.range.map(|range| self.positions(file).text_range(range)) {
                Some(range) => self.db.edit(file, range, &change.text),
                None => self.replace(file, file.dialect(&self.db), change.text),
            }
        }
        // The edit may have been to a `#lang` line.
        let dialect = self.open[&file].dialect(file.text(&self.db));
        if let Some(dialect) = dialect.filter(|&dialect| dialect != file.dialect(&self.db)) {
            self.replace(file, dialect, file.text(&self.db).to_owned());
        }
        let document = Arc::make_mut(&mut self.open).get_mut(&file)?;
        (document.version, document.is_program) = (params.text_document.version, dialect.is_some());
        Some(file)
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Option<File> {
        let file = self.buffer(uri)?;
        self.db.close(file);
        Arc::make_mut(&mut self.by_uri).remove(&Key::of(uri));
        Arc::make_mut(&mut self.open).remove(&file);
        Some(file)
    }

    /// Empties a program that is about to be closed, which frees what was computed from it.
    pub(super) fn forget_results(&mut self, file: File, limits: Limits) {
        let chunks = source::chunks(&self.db, file).to_vec();
        self.replace(file, file.dialect(&self.db), String::new());
        chunks.into_iter().for_each(|(_, emptied)| _ = source::lowered(&self.db, emptied));
        inference::forget(&self.db, file, limits);
    }

    /// Reads a file that is not open again, and says whether it has changed.
    pub(super) fn reload(&mut self, file: File) -> bool {
        self.path_on_disk(file).is_some_and(|path| self.db.changed_on_disk(&path))
    }

    pub(super) fn cancel_all_work(&mut self) {
        self.db.trigger_cancellation();
    }

    /// The open program with this URI.
    pub(super) fn program(&self, uri: &Uri) -> Option<File> {
        self.buffer(uri).filter(|file| self.open[file].is_program)
    }

    /// The open programs, in the order of their URIs.
    pub(super) fn programs(&self) -> Vec<File> {
        self.by_uri.values().copied().filter(|file| self.open[file].is_program).collect()
    }

    /// Whether a file is open, and neither its language id nor its name tells what it is.
    pub(super) fn is_of_unknown_kind(&self, file: File) -> bool {
        self.document(file).is_some_and(|it| !it.is_program && !it.is_table())
    }

    /// A file that is open or has been read.
    pub(super) fn known_file(&self, uri: &Uri) -> Option<File> {
        self.buffer(uri).or_else(|| self.db.known_file(&uri::path(uri)))
    }

    /// The editor's own spelling for an open file. An embedded library has no URI.
    pub(super) fn uri(&self, file: File) -> Option<Uri> {
        let open = self.document(file).map(|document| document.uri.clone());
        open.or_else(|| Uri::from_file_path(self.path_on_disk(file)?))
    }

    pub(super) fn version(&self, file: File) -> Option<i32> {
        Some(self.document(file)?.version)
    }

    pub(super) fn name(&self, file: File) -> String {
        file.path(&self.db).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where a file is read from, if that is the disk.
    pub(super) fn path_on_disk(&self, file: File) -> Option<PathBuf> {
        let is_on_disk = self.document(file).is_none() && !file.is_library(&self.db);
        is_on_disk.then(|| file.path(&self.db).to_owned())
    }

    pub(super) fn positions(&self, file: File) -> Positions<'_> {
        Positions::new(&self.db, file, self.support.encoding, self.support.lines)
    }

    fn document(&self, file: File) -> Option<&Document> {
        self.open.get(&file)
    }

    fn buffer(&self, uri: &Uri) -> Option<File> {
        self.by_uri.get(&Key::of(uri)).copied()
    }

    fn replace(&mut self, file: File, dialect: Dialect, text: String) {
        let path = file.path(&self.db).to_owned();
        self.db.open(path, dialect, text);
    }

    /// Two documents have two texts, and so need two paths even if a link makes them one file.
    fn unshared(&self, path: &Path) -> PathBuf {
        let mut path = path.to_owned();
        while self.db.known_file(&path).is_some_and(|file| self.document(file).is_some()) {
            path.as_mut_os_string().push(" (again)");
        }
        path
    }
}
