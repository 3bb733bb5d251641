//! Keeps the host's files in step with the editor's buffers.

use std::path::PathBuf;
use std::sync::Arc;

use problens_analysis::{AnalysisHost, Dialect, Disk, FileId, is_network};
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::snapshot::{Buffer, Buffers, Snapshot};
use super::support::Support;
use super::uri::{self, Key};

/// The host is changed before the buffers, so that by then no snapshot shares them.
pub(super) struct Documents {
    pub(super) host: AnalysisHost,
    buffers: Arc<Buffers>,
    support: Support,
}

impl Documents {
    pub(super) fn new(support: Support) -> Self {
        Self { host: AnalysisHost::new(Disk), buffers: Arc::default(), support }
    }

    /// It must be dropped before the next change.
    pub(super) fn snapshot(&self) -> Snapshot {
        let analysis = self.host.analysis();
        Snapshot {
            buffers: self.buffers.clone(),
            support: self.support,
            inference: None,
            is_stopped: false,
            analysis,
        }
    }

    pub(super) fn open(&mut self, item: TextDocumentItem) -> FileId {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let (path, buffer) = (self.path(&uri), Buffer { uri, version, language_id });
        let file = self.host.open(path, dialect(&buffer, &text), text);
        let buffers = Arc::make_mut(&mut self.buffers);
        buffers.by_uri.insert(Key::of(&buffer.uri), file);
        buffers.by_file.insert(file, buffer);
        file
    }

    /// Applies an edit, unless the document is not open.
    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<FileId> {
        let file = self.buffers.file(&params.text_document.uri)?;
        for change in params.content_changes {
            let range = change.range.map(|range| self.snapshot().text_range(file, range));
            match range {
                Some(range) => self.host.edit(file, range, &change.text),
                None => self.host.replace(file, change.text),
            }
        }
        // The edit may have been to a `#lang` line.
        let dialect = dialect(&self.buffers.by_file[&file], self.host.analysis().text(file));
        self.host.set_dialect(file, dialect);
        Arc::make_mut(&mut self.buffers).by_file.get_mut(&file)?.version =
            params.text_document.version;
        Some(file)
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Option<FileId> {
        let file = self.buffers.file(uri)?;
        self.host.close(file);
        let buffers = Arc::make_mut(&mut self.buffers);
        buffers.by_uri.remove(&Key::of(uri));
        buffers.by_file.remove(&file);
        Some(file)
    }

    /// Whether a file is open, and neither its language id nor its name tells what it is.
    pub(super) fn is_of_unknown_kind(&self, file: FileId) -> bool {
        let is_other = self.buffers.by_file.get(&file).is_some_and(|buffer| !is_data(buffer));
        is_other && !self.host.analysis().is_program(file)
    }

    /// Two documents have two texts, and so need two paths even if a link makes them one file.
    fn path(&self, uri: &Uri) -> PathBuf {
        let analysis = self.host.analysis();
        if let Some(file) = self.buffers.file(uri) {
            return analysis.path(file).to_owned();
        }
        let mut path = uri::path(uri);
        while analysis.file(&path).is_some_and(|file| self.buffers.by_file.contains_key(&file)) {
            path.as_mut_os_string().push(" (again)");
        }
        path
    }
}

/// The dialect that the language id names, or else the `#lang` line or the extension.
fn dialect(buffer: &Buffer, text: &str) -> Option<Dialect> {
    let detected = || Dialect::detect(&uri::path(&buffer.uri), text).filter(|_| !is_data(buffer));
    Dialect::from_name(&buffer.language_id).or_else(detected)
}

/// Whether it is a table or a network, which only matters to the programs that load it.
fn is_data(buffer: &Buffer) -> bool {
    let path = uri::path(&buffer.uri);
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_kind = |kind| buffer.language_id == kind || extension == kind;
    is_network(&path) || is_kind("csv") || is_kind("tsv")
}
