//! What the editor supports, and what the server offers in return.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::positions::Encoding;
use crate::markup::Markup;

/// The optional parts of the protocol that the editor has asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) encoding: Encoding,
    pub(super) hover_markup: Markup,
    pub(super) related_information: bool,
    pub(super) diagnostic_tags: bool,
    pub(super) diagnostic_versions: bool,
    pub(super) hint_refresh: bool,
    pub(super) configuration: bool,
    pub(super) file_watching: bool,
    pub(super) progress: bool,
    pub(super) status: bool,
    pub(super) explain: bool,
}

impl Support {
    pub(super) fn of(capabilities: &ClientCapabilities) -> Self {
        let capabilities = serde_json::to_value(capabilities).unwrap_or_default();
        let at = |path: &str| capabilities.pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| *at(path) == true;
        let lists =
            |path: &str, item: Value| at(path).as_array().is_some_and(|all| all.contains(&item));
        let markup = |path: &str| {
            if at(path)[0] == "markdown" { Markup::Markdown } else { Markup::Plain }
        };
        let offers_utf8 = lists("/general/positionEncodings", "utf-8".into());
        Self {
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            hover_markup: markup("/textDocument/hover/contentFormat"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            diagnostic_tags: lists(
                "/textDocument/publishDiagnostics/tagSupport/valueSet",
                1.into(),
            ),
            diagnostic_versions: has("/textDocument/publishDiagnostics/versionSupport"),
            hint_refresh: has("/workspace/inlayHint/refreshSupport"),
            configuration: has("/workspace/configuration"),
            file_watching: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            progress: has("/window/workDoneProgress"),
            status: has("/experimental/problensStatus"),
            explain: has("/experimental/problensExplain"),
        }
    }

    pub(super) fn server_capabilities(&self) -> ServerCapabilities {
        let synchronization = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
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
            folding_range_provider: Some(true.into()),
            ..Default::default()
        }
    }
}
