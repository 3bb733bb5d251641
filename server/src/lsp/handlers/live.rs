//! Hints and hovers.

use problens_analysis::{FileId, Hint, Markup, Span};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

pub(crate) fn hints(snapshot: &Snapshot, file: FileId, range: &Range) -> Reply<Vec<InlayHint>> {
    let Some(inference) = &snapshot.inference else { return Ok(Some(Vec::new())) };
    let convert = |hint: Hint| InlayHint {
        position: snapshot.position(file, hint.offset),
        label: hint.label.into(),
        tooltip: hint.tooltip.map(Into::into),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        padding_right: None,
        data: None,
    };
    let range = snapshot.text_range(file, *range);
    let hints = snapshot.analysis.hints(file, range, inference, snapshot.is_stopped)?;
    Ok(Some(hints.into_iter().map(convert).collect()))
}

pub(crate) fn hover(snapshot: &Snapshot, file: FileId, position: &Position) -> Reply<Hover> {
    let (offset, markup) = (snapshot.offset(file, *position), snapshot.support.hover_markup);
    let kind = match markup {
        Markup::Markdown => MarkupKind::Markdown,
        Markup::Plain => MarkupKind::PlainText,
    };
    let link = |span| {
        let Location { uri, range } =
            snapshot.location(span).filter(|_| snapshot.support.hover_links)?;
        Some(format!("{}#L{},{}", uri.as_str(), range.start.line + 1, range.start.character + 1))
    };
    let inference = snapshot.inference.as_deref();
    let hover = snapshot.analysis.hover_with_links(file, offset, inference, markup, &link)?;
    Ok(hover.map(|hover| Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value: hover.text }),
        range: Some(snapshot.range(Span { file, range: hover.range })),
    }))
}
