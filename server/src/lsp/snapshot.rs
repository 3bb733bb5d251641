//! What a request or a job sees: everything as it was when the work began.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use problens_analysis::{self as library, Analysis, Edit, Error, FileId, Inference, LineEnds};
use problens_analysis::{Encoding, Result, Span, TextRange, TextSize};
use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::*;

use super::support::Support;
use super::uri::{self, Key};

/// It holds up edits until it is dropped, and an edit cancels its work.
pub(super) struct Snapshot {
    pub(super) buffers: Arc<Buffers>,
    pub(super) support: Support,
    /// The latest result for the current text of the request's document, if there is one yet.
    pub(super) inference: Option<Arc<Inference>>,
    /// Whether the user has cancelled the inference, so that what is pending will not come.
    pub(super) is_stopped: bool,
    pub(super) analysis: Analysis,
}

/// The documents that the editor has open.
#[derive(Clone, Default)]
pub(super) struct Buffers {
    pub(super) by_uri: FxHashMap<Key, FileId>,
    pub(super) by_file: FxHashMap<FileId, Buffer>,
}

#[derive(Clone)]
pub(super) struct Buffer {
    pub(super) uri: Uri,
    pub(super) version: i32,
    pub(super) language_id: String,
}

impl Buffers {
    pub(super) fn file(&self, uri: &Uri) -> Option<FileId> {
        self.by_uri.get(&Key::of(uri)).copied()
    }
}

/// Files and their URIs.
impl Snapshot {
    /// The open program with this URI.
    pub(super) fn program(&self, uri: &Uri) -> Option<FileId> {
        self.buffers.file(uri).filter(|&file| self.analysis.is_program(file))
    }

    /// A file that is open or has been read.
    pub(super) fn known_file(&self, uri: &Uri) -> Option<FileId> {
        self.buffers.file(uri).or_else(|| self.analysis.file(&uri::path(uri)))
    }

    /// The editor's own spelling for an open file. An embedded library has no URI.
    pub(super) fn uri(&self, file: FileId) -> Option<Uri> {
        let open = self.buffers.by_file.get(&file).map(|buffer| buffer.uri.clone());
        open.or_else(|| uri::of_path(self.path_on_disk(file)?))
    }

    pub(super) fn version(&self, file: FileId) -> Option<i32> {
        Some(self.buffers.by_file.get(&file)?.version)
    }

    /// Where a file is read from, if that is the disk.
    pub(super) fn path_on_disk(&self, file: FileId) -> Option<&Path> {
        let is_on_disk = self.version(file).is_none() && !self.analysis.is_library(file);
        is_on_disk.then(|| self.analysis.path(file))
    }
}

/// Between byte offsets and the editor's lines and columns.
impl Snapshot {
    pub(super) fn offset(&self, file: FileId, Position { line, character }: Position) -> TextSize {
        self.positions(file).offset(library::Position { line, column: character })
    }

    pub(super) fn text_range(&self, file: FileId, range: Range) -> TextRange {
        TextRange::empty(self.offset(file, range.start)).cover_offset(self.offset(file, range.end))
    }

    /// Like [`Self::text_range`], with the whole file for `None`.
    pub(super) fn text_range_or_all(&self, file: FileId, range: Option<Range>) -> TextRange {
        let all = TextRange::up_to(TextSize::of(self.analysis.text(file)));
        range.map_or(all, |range| self.text_range(file, range))
    }

    pub(super) fn position(&self, file: FileId, offset: TextSize) -> Position {
        let library::Position { line, column } = self.positions(file).position(offset);
        Position::new(line, column)
    }

    pub(super) fn range(&self, Span { file, range }: Span) -> Range {
        Range::new(self.position(file, range.start()), self.position(file, range.end()))
    }

    /// `None` in an embedded library.
    pub(super) fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.uri(span.file)?, self.range(span)))
    }

    fn positions(&self, file: FileId) -> library::Positions<'_> {
        let ends = self.line_ends(file).unwrap_or(LineEnds::Any);
        self.analysis.positions(file, self.support.encoding, ends)
    }

    /// What ends a line of a file for the editor. If only `\n` does, a text with only `\r` is one
    /// line or many, depending on a setting that the editor does not send.
    fn line_ends(&self, file: FileId) -> Option<LineEnds> {
        let (ends, end) = (self.support.line_ends, TextSize::of(self.analysis.text(file)));
        let has_lines =
            |ends| self.analysis.positions(file, Encoding::Utf8, ends).position(end).line > 0;
        (has_lines(ends) || !has_lines(LineEnds::Any)).then_some(ends)
    }
}

/// Edits.
impl Snapshot {
    pub(super) fn text_edit(&self, Edit { span, text }: &Edit) -> TextEdit {
        TextEdit::new(self.range(*span), text.clone())
    }

    /// Each document is named with the version that the edits are for, if the editor checks that.
    pub(super) fn workspace_edit(&self, edits: &[Edit]) -> Result<WorkspaceEdit> {
        let mut by_file: BTreeMap<FileId, Vec<TextEdit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.span.file).or_default().push(self.text_edit(edit));
        }
        let mut changes = Vec::new();
        for (file, edits) in by_file {
            changes.push((self.editable(file)?, self.version(file), edits));
        }
        if !self.support.versioned_edits {
            let changes = changes.into_iter().map(|(uri, _, edits)| (uri, edits));
            return Ok(WorkspaceEdit::new(changes.collect()));
        }
        let versioned = |(uri, version, edits): (_, _, Vec<_>)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        };
        let changes = DocumentChanges::Edits(changes.into_iter().map(versioned).collect());
        Ok(WorkspaceEdit { document_changes: Some(changes), ..Default::default() })
    }

    /// The URI of a file, unless the editor might read its text or positions otherwise than we do.
    pub(super) fn editable(&self, file: FileId) -> Result<Uri> {
        let (name, text) = (self.analysis.name(file), self.analysis.text(file));
        let uri = if self.version(file).is_none() && text.contains(char::REPLACEMENT_CHARACTER) {
            Err(format!("{name} is not valid UTF-8; open it in its own encoding first"))
        } else if self.line_ends(file).is_none() {
            Err(format!("The lines of {name} end in CR alone; convert them to LF or CRLF first"))
        } else {
            self.uri(file).ok_or_else(|| format!("{name} cannot be edited"))
        };
        uri.map_err(Error::Refused)
    }
}
