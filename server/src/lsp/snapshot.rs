//! What a request or a job sees: everything as it was when the work began.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};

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

    pub(super) fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let mut by_file: FxHashMap<File, Vec<TextEdit>> = FxHashMap::default();
        for Edit { span, text } in edits {
            let edit = TextEdit::new(self.range(*span), text.clone());
            by_file.entry(span.file).or_default().push(edit);
        }
        let with_uri = |(file, edits)| Some((self.documents.uri(file)?, edits));
        WorkspaceEdit::new(by_file.into_iter().filter_map(with_uri).collect::<HashMap<Uri, _>>())
    }
}
