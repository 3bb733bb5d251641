//! What the editor supports, and what the server offers in return.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::handlers::tokens;
use super::positions::{Encoding, Lines};
use problens_analysis::markup::Markup;

/// The editors that, whatever the protocol says, show a lone `\r` as a character of its line.
const NEWLINE_ONLY: &[&str] = &["Neovim", "Eglot", "emacs", "helix"];

/// The optional parts of the protocol that the editor has asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) encoding: Encoding,
    pub(super) lines: Lines,
    /// Whether each change is to bring the whole text. Neovim's incremental changes go astray
    /// when `fileformat` is set, which alters every line end without a word to the server.
    whole_texts: bool,
    pub(super) versioned_edits: bool,
    pub(super) hover_markup: Markup,
    pub(super) related_information: bool,
    pub(super) diagnostic_tags: bool,
    pub(super) diagnostic_versions: bool,
    pub(super) snippets: bool,
    pub(super) parameter_offsets: bool,
    pub(super) nested_symbols: bool,
    pub(super) most_folds: usize,
    pub(super) code_actions: bool,
    pub(super) prepare_rename: bool,
    pub(super) hint_refresh: bool,
    pub(super) configuration: bool,
    pub(super) file_watching: bool,
    pub(super) progress: bool,
    pub(super) status: bool,
    pub(super) explain: bool,
    pub(super) loaded_files: bool,
}

impl Support {
    pub(super) fn of(editor: &InitializeParams) -> Self {
        let name = editor.client_info.as_ref().map_or("", |info| &info.name);
        let capabilities = serde_json::to_value(&editor.capabilities).unwrap_or_default();
        let at = |path: &str| capabilities.pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| *at(path) == true;
        let lists =
            |path: &str, item: Value| at(path).as_array().is_some_and(|all| all.contains(&item));
        let markup = |path: &str| {
            if at(path)[0] == "markdown" { Markup::Markdown } else { Markup::Plain }
        };
        let offers_utf8 = lists("/general/positionEncodings", "utf-8".into());
        let signatures = "/textDocument/signatureHelp/signatureInformation";
        let most_folds = at("/textDocument/foldingRange/rangeLimit").as_u64();
        Self {
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            lines: if NEWLINE_ONLY.contains(&name) { Lines::NewlineOnly } else { Lines::Protocol },
            whole_texts: name == "Neovim",
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            hover_markup: markup("/textDocument/hover/contentFormat"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            diagnostic_tags: lists(
                "/textDocument/publishDiagnostics/tagSupport/valueSet",
                1.into(),
            ),
            diagnostic_versions: has("/textDocument/publishDiagnostics/versionSupport"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            parameter_offsets: has(&format!(
                "{signatures}/parameterInformation/labelOffsetSupport"
            )),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            most_folds: most_folds.map_or(usize::MAX, |most| most as usize),
            code_actions: at("/textDocument/codeAction/codeActionLiteralSupport").is_object(),
            prepare_rename: has("/textDocument/rename/prepareSupport"),
            hint_refresh: has("/workspace/inlayHint/refreshSupport"),
            configuration: has("/workspace/configuration"),
            file_watching: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            progress: has("/window/workDoneProgress"),
            status: has("/experimental/problensStatus"),
            explain: has("/experimental/problensExplain"),
            loaded_files: has("/experimental/loadedFiles"),
        }
    }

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
