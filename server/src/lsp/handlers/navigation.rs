//! Definitions, references, highlights and links.

use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;
use problens_analysis::editing::{self, Reference};
use problens_analysis::source::{self, File, Span};

pub(crate) fn definition(
    snapshot: &Snapshot,
    file: File,
    position: &Position,
) -> Reply<GotoDefinitionResponse> {
    let spans = editing::definitions(&snapshot.scope(file), snapshot.offset(file, *position));
    Ok(Some(locations(snapshot, spans).into()))
}

pub(crate) fn references(
    snapshot: &Snapshot,
    file: File,
    (position, context): &(Position, ReferenceContext),
) -> Reply<Vec<Location>> {
    let all =
        editing::references(&snapshot.workspace_scope(file), snapshot.offset(file, *position));
    let wanted = all.into_iter().filter(|it| context.include_declaration || !it.is_definition);
    Ok(Some(locations(snapshot, wanted.map(|reference| reference.span))))
}

pub(crate) fn highlights(
    snapshot: &Snapshot,
    file: File,
    position: &Position,
) -> Reply<Vec<DocumentHighlight>> {
    let positions = snapshot.positions(file);
    let highlight = |Reference { span, is_definition }| DocumentHighlight {
        range: positions.range(span.range),
        kind: Some(if is_definition {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    let all = editing::highlights(&snapshot.scope(file), positions.offset(*position));
    Ok(Some(all.into_iter().map(highlight).collect()))
}

pub(crate) fn links(snapshot: &Snapshot, file: File, (): &()) -> Reply<Vec<DocumentLink>> {
    let link = |&(span, target): &(Span, File)| DocumentLink {
        range: snapshot.range(span),
        target: snapshot.documents.uri(target),
        tooltip: None,
        data: None,
    };
    let own = source::links(snapshot.db(), file).iter().filter(|(span, _)| span.file == file);
    Ok(Some(own.map(link).filter(|link| link.target.is_some()).collect()))
}

fn locations(snapshot: &Snapshot, spans: impl IntoIterator<Item = Span>) -> Vec<Location> {
    spans.into_iter().filter_map(|span| snapshot.location(span)).collect()
}
