//! What the server offers to an editor.

use problens_analysis::Encoding;
use tower_lsp_server::ls_types::*;

use super::handlers::tokens;
use super::support::Support;

impl Support {
    pub(super) fn server_capabilities(&self) -> ServerCapabilities {
        let synchronization = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(match self.whole_texts {
                true => TextDocumentSyncKind::FULL,
                false => TextDocumentSyncKind::INCREMENTAL,
            }),
            save: Some(true.into()),
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
                Encoding::Utf32 => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(synchronization.into()),
            code_lens_provider: self.explain.then_some(CodeLensOptions { resolve_provider: None }),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: characters("(\""),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: characters("(,"),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            rename_provider: Some(self.rename_provider()),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            call_hierarchy_provider: Some(true.into()),
            folding_range_provider: Some(true.into()),
            selection_range_provider: Some(true.into()),
            semantic_tokens_provider: Some(semantic_tokens().into()),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            code_action_provider: self.code_actions.then(|| code_actions().into()),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            workspace: Some(workspace()),
            ..Default::default()
        }
    }

    fn rename_provider(&self) -> OneOf<bool, RenameOptions> {
        if !self.prepare_rename {
            return OneOf::Left(true);
        }
        let work_done_progress_options = Default::default();
        OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options })
    }
}

fn characters(all: &str) -> Option<Vec<String>> {
    Some(all.chars().map(String::from).collect())
}

fn semantic_tokens() -> SemanticTokensOptions {
    SemanticTokensOptions {
        legend: tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    }
}

fn code_actions() -> CodeActionOptions {
    let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR];
    CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }
}

fn workspace() -> WorkspaceServerCapabilities {
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }
}
