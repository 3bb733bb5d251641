//! Hints and hovers.

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use crate::live;
use crate::lsp::snapshot::Snapshot;
use crate::markup::Markup;
use crate::source::{File, Span};

pub(in crate::lsp) fn hints(
    snapshot: &Snapshot,
    file: File,
    range: &Range,
) -> Result<Option<Vec<InlayHint>>> {
    let Some(analysis) = &snapshot.analysis else { return Ok(Some(Vec::new())) };
    let positions = snapshot.positions(file);
    let range = positions.text_range(*range);
    let hint = |hint: live::Hint| InlayHint {
        position: positions.position(hint.offset),
        label: hint.label.into(),
        tooltip: hint.tooltip.map(Into::into),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        padding_right: None,
        data: None,
    };
    let hints = live::hints(snapshot.db(), file, analysis, range, &snapshot.settings);
    Ok(Some(hints.into_iter().map(hint).collect()))
}

pub(in crate::lsp) fn hover(
    snapshot: &Snapshot,
    file: File,
    position: &Position,
) -> Result<Option<Hover>> {
    let (db, markup) = (snapshot.db(), snapshot.support.hover_markup);
    let (offset, analysis) = (snapshot.offset(file, *position), snapshot.analysis.as_deref());
    let hover = live::hover(db, file, analysis, offset, &snapshot.settings, markup);
    Ok(hover.map(|hover| Hover {
        contents: HoverContents::Markup(markup_content(markup, hover.text)),
        range: Some(snapshot.range(Span { file, range: hover.range })),
    }))
}

pub(super) fn markup_content(markup: Markup, value: String) -> MarkupContent {
    let kind = match markup {
        Markup::Markdown => MarkupKind::Markdown,
        Markup::Plain => MarkupKind::PlainText,
    };
    MarkupContent { kind, value }
}
