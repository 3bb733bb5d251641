//! Hints and hovers.

use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;
use problens_analysis::editing::{self, Description};
use problens_analysis::inference::Value;
use problens_analysis::live;
use problens_analysis::markup::Markup;
use problens_analysis::source::{File, Span};

pub(crate) fn hints(snapshot: &Snapshot, file: File, range: &Range) -> Reply<Vec<InlayHint>> {
    let Some(analysis) = &snapshot.analysis else { return Ok(Some(Vec::new())) };
    let positions = snapshot.positions(file);
    let range = positions.text_range(*range);
    let pending = Value::Pending.display(snapshot.settings.digits);
    let label = |label: String| {
        if snapshot.is_stopped { label.replace(&pending, "stopped") } else { label }
    };
    let hint = |hint: live::Hint| InlayHint {
        position: positions.position(hint.offset),
        label: label(hint.label).into(),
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

/// A variable's values or a weight's coins, then the atom's probability, then its predicate.
pub(crate) fn hover(snapshot: &Snapshot, file: File, position: &Position) -> Reply<Hover> {
    let (scope, offset) = (snapshot.scope(file), snapshot.offset(file, *position));
    let (settings, markup) = (&snapshot.settings, snapshot.support.hover_markup);
    let analysis = snapshot.analysis.as_deref();
    let queried = analysis.map(|analysis| &analysis.grounding);
    let parts = [
        editing::describe_instances(&scope, offset, queried, settings.limits(), markup),
        live::hover(snapshot.db(), file, analysis, offset, settings, markup)
            .map(|live::Hover { range, text }| Description { range, text }),
        editing::describe_predicate(&scope, offset, markup),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let Some(range) = parts.first().map(|first| first.range) else { return Ok(None) };
    let (kind, separator) = match markup {
        Markup::Markdown => (MarkupKind::Markdown, "\n\n---\n\n"),
        Markup::Plain => (MarkupKind::PlainText, "\n\n"),
    };
    let value = parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join(separator);
    Ok(Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value }),
        range: Some(snapshot.range(Span { file, range })),
    }))
}
