//! The editor's buffers, and the database that holds their text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database as _;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::positions::{Encoding, Positions};
use super::uri;
use problens_analysis::inference;
use problens_analysis::settings::Limits;
use problens_analysis::source::{self, Database, Dialect, File};

/// A clone reads the database as it is now, and holds up edits until it is dropped.
#[derive(Clone)]
pub(super) struct Documents {
    pub(super) db: Database,
    encoding: Encoding,
    open: Arc<FxHashMap<PathBuf, Document>>,
    /// The programs in the editor's folders when they were last looked for.
    pub(super) workspace: Arc<[File]>,
}

#[derive(Clone)]
struct Document {
    uri: Uri,
    file: File,
    version: i32,
    /// The dialect that the editor's language id names.
    language: Option<Dialect>,
    /// False for a table, or for a text whose dialect is not known.
    is_program: bool,
}

impl Documents {
    pub(super) fn new(encoding: Encoding) -> Self {
        Self { db: Database::default(), encoding, open: Arc::default(), workspace: Arc::default() }
    }

    pub(super) fn open(&mut self, item: TextDocumentItem) -> File {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let (path, language) = (uri::path(&uri), Dialect::from_name(&language_id));
        let dialect = language.or_else(|| Dialect::detect(&path, &text));
        let file = self.db.open(self.unshared(&path), dialect.unwrap_or(Dialect::Problog), text);
        let document = Document { uri, file, version, language, is_program: dialect.is_some() };
        Arc::make_mut(&mut self.open).insert(path, document);
        file
    }

    /// Applies an edit, unless the document is not open.
    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<File> {
        let path = uri::path(&params.text_document.uri);
        let Document { file, language, .. } = *self.open.get(&path)?;
        for change in params.content_changes {
            match change.range.map(|range| self.positions(file).text_range(range)) {
                Some(range) => self.db.edit(file, range, &change.text),
                None => self.replace(file, file.dialect(&self.db), change.text),
            }
        }
        // The edit may have been to a `#lang` line.
        let dialect = language.or_else(|| Dialect::detect(&path, file.text(&self.db)));
        if let Some(dialect) = dialect.filter(|&dialect| dialect != file.dialect(&self.db)) {
            self.replace(file, dialect, file.text(&self.db).to_owned());
        }
        let document = Arc::make_mut(&mut self.open).get_mut(&path)?;
        (document.version, document.is_program) = (params.text_document.version, dialect.is_some());
        Some(file)
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Option<File> {
        let file = Arc::make_mut(&mut self.open).remove(&uri::path(uri))?.file;
        self.db.close(file);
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
        let document = self.open.get(&uri::path(uri))?;
        document.is_program.then_some(document.file)
    }

    /// The open programs, in the order of their paths.
    pub(super) fn programs(&self) -> Vec<File> {
        let mut programs: Vec<_> = self.open.iter().filter(|(_, it)| it.is_program).collect();
        programs.sort_by_key(|&(path, _)| path);
        programs.into_iter().map(|(_, document)| document.file).collect()
    }

    /// A file that is open or has been read.
    pub(super) fn known_file(&self, uri: &Uri) -> Option<File> {
        self.program(uri).or_else(|| self.db.known_file(&uri::path(uri)))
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
        Positions::new(&self.db, file, self.encoding)
    }

    fn document(&self, file: File) -> Option<&Document> {
        self.open.values().find(|document| document.file == file)
    }

    fn replace(&mut self, file: File, dialect: Dialect, text: String) {
        let path = file.path(&self.db).to_owned();
        self.db.open(path, dialect, text);
    }

    /// A file that is open twice, through a link, has two texts and so needs two paths.
    fn unshared(&self, path: &Path) -> PathBuf {
        if let Some(document) = self.open.get(path) {
            return document.file.path(&self.db).to_owned();
        }
        let mut path = path.to_owned();
        while self.db.known_file(&path).is_some_and(|file| self.document(file).is_some()) {
            path.as_mut_os_string().push(" (again)");
        }
        path
    }
}
