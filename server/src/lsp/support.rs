//! What the editor supports.

use problens_analysis::{Encoding, LineEnds, Markup};
use serde_json::Value;
use tower_lsp_server::ls_types::InitializeParams;

/// The editors that, whatever the protocol says, show a lone `\r` as a character of its line.
const NEWLINE_ONLY: &[&str] = &["Neovim", "Eglot", "emacs", "helix"];

/// The optional parts of the protocol that the editor has asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) encoding: Encoding,
    pub(super) line_ends: LineEnds,
    /// Whether each change is to bring the whole text. Neovim's incremental changes go astray
    /// when `fileformat` is set, which alters every line end without a word to the server.
    pub(super) whole_texts: bool,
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
    pub(super) hover_links: bool,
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
            line_ends: if NEWLINE_ONLY.contains(&name) { LineEnds::Newline } else { LineEnds::Any },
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
            hover_links: has("/experimental/hoverLinks"),
        }
    }
}
