//! Definitions, references, highlights and links.

use problens_analysis::{FileId, Link, Reference, Span};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

pub(crate) fn definition(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<GotoDefinitionResponse> {
    let spans = snapshot.analysis.definitions(file, snapshot.offset(file, *position))?;
    Ok(Some(locations(snapshot, spans).into()))
}

pub(crate) fn references(
    snapshot: &Snapshot,
    file: FileId,
    (position, context): &(Position, ReferenceContext),
) -> Reply<Vec<Location>> {
    let all = snapshot.analysis.references(file, snapshot.offset(file, *position))?;
    let wanted = all.into_iter().filter(|it| context.include_declaration || !it.is_definition);
    Ok(Some(locations(snapshot, wanted.map(|reference| reference.span))))
}

pub(crate) fn highlights(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<Vec<DocumentHighlight>> {
    let highlight = |Reference { span, is_definition }| DocumentHighlight {
        range: snapshot.range(span),
        kind: Some(if is_definition {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    let all = snapshot.analysis.highlights(file, snapshot.offset(file, *position))?;
    Ok(Some(all.into_iter().map(highlight).collect()))
}

pub(crate) fn links(snapshot: &Snapshot, file: FileId, (): &()) -> Reply<Vec<DocumentLink>> {
    let link = |Link { range, target }| DocumentLink {
        range: snapshot.range(Span { file, range }),
        target: snapshot.uri(target),
        tooltip: None,
        data: None,
    };
    let links = snapshot.analysis.links(file)?.into_iter();
    Ok(Some(links.map(link).filter(|link| link.target.is_some()).collect()))
}

fn locations(snapshot: &Snapshot, spans: impl IntoIterator<Item = Span>) -> Vec<Location> {
    spans.into_iter().filter_map(|span| snapshot.location(span)).collect()
}
