//! What a request or a job sees: everything as it was when the work began.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::*;

use super::capabilities::Support;
use super::documents::Documents;
use super::positions::Positions;
use problens_analysis::diagnostic::Edit;
use problens_analysis::editing::Scope;
use problens_analysis::inference::Analysis;
use problens_analysis::settings::Settings;
use problens_analysis::source::{self, Database, File, Span, TextSize};

/// An edit unwinds whatever is reading one.
pub(super) struct Snapshot {
    pub(super) documents: Documents,
    pub(super) settings: Settings,
    pub(super) support: Support,
    /// The latest result for the current text of the request's document, if there is one yet.
    pub(super) analysis: Option<Arc<Analysis>>,
    /// Whether the user has cancelled the inference, so that what is pending will not come.
    pub(super) is_stopped: bool,
}

impl Snapshot {
    pub(super) fn db(&self) -> &Database {
        &self.documents.db
    }

    /// `file` among the open programs, which may consult it.
    pub(super) fn scope(&self, file: File) -> Scope<'_> {
        Scope::new(self.db(), file, &self.documents.programs())
    }

    /// `file` among all the programs of the workspace.
    pub(super) fn workspace_scope(&self, file: File) -> Scope<'_> {
        Scope::new(self.db(), file, &self.program_files())
    }

    /// The open programs, what they consult, and the other programs of the workspace.
    pub(super) fn program_files(&self) -> Vec<File> {
        let open = self.documents.programs().into_iter();
        let consulted = open.flat_map(|program| source::files(self.db(), program));
        let mut seen = FxHashSet::default();
        consulted.chain(&*self.documents.workspace).copied().filter(|&it| seen.insert(it)).collect()
    }

    pub(super) fn positions(&self, file: File) -> Positions<'_> {
        self.documents.positions(file)
    }

    pub(super) fn offset(&self, file: File, position: Position) -> TextSize {
        self.positions(file).offset(position)
    }

    pub(super) fn range(&self, span: Span) -> Range {
        self.positions(span.file).range(span.range)
    }

    /// `None` in an embedded library.
    pub(super) fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.documents.uri(span.file)?, self.range(span)))
    }

    /// Each document is named with the version that the edits are for, if the editor checks that.
    pub(super) fn workspace_edit(&self, edits: &[Edit]) -> Result<WorkspaceEdit, String> {
        let mut by_file: FxHashMap<File, Vec<TextEdit>> = FxHashMap::default();
        for Edit { span, text } in edits {
            let edit = TextEdit::new(self.range(*span), text.clone());
            by_file.entry(span.file).or_default().push(edit);
        }
        let mut changes = Vec::new();
        for (file, edits) in by_file {
            changes.push((self.editable(file)?, self.documents.version(file), edits));
        }
        if !self.support.versioned_edits {
            let changes = changes.into_iter().map(|(uri, _, edits)| (uri, edits));
            return Ok(WorkspaceEdit::new(changes.collect()));
        }
        changes.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
        let versioned = |(uri, version, edits): (_, _, Vec<_>)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        };
        let changes = DocumentChanges::Edits(changes.into_iter().map(versioned).collect());
        Ok(WorkspaceEdit { document_changes: Some(changes), ..Default::default() })
    }

    /// The URI of a file, unless the editor might read its text or positions otherwise than we do.
    pub(super) fn editable(&self, file: File) -> Result<Uri, String> {
        let (name, text) = (self.documents.name(file), file.text(self.db()));
        let is_open = self.documents.version(file).is_some();
        if !is_open && text.contains(char::REPLACEMENT_CHARACTER) {
            Err(format!("{name} is not valid UTF-8; open it in its own encoding first"))
        } else if self.support.lines.are_ambiguous(text) {
            Err(format!("The lines of {name} end in CR alone; convert them to LF or CRLF first"))
        } else {
            self.documents.uri(file).ok_or_else(|| format!("{name} cannot be edited"))
        }
    }
}
