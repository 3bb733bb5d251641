//! The outline, the search for symbols, and the call hierarchy.

use problens_analysis::{self as library, Call, FileId, Span, Symbol, TextSize};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

#[expect(deprecated, reason = "the protocol's type has a field that nobody should set")]
pub(crate) fn outline(snapshot: &Snapshot, file: FileId, (): &()) -> Reply<DocumentSymbolResponse> {
    let symbols = snapshot.analysis.outline(file)?;
    let nested = |symbol: Symbol| DocumentSymbol {
        kind: kind(&symbol),
        range: snapshot.range(symbol.span),
        selection_range: snapshot.range(Span { file, range: symbol.focus }),
        name: symbol.name,
        detail: Some(symbol.detail),
        tags: None,
        deprecated: None,
        children: None,
    };
    Ok(Some(match snapshot.support.nested_symbols {
        true => symbols.into_iter().map(nested).collect::<Vec<_>>().into(),
        false => symbols.into_iter().filter_map(|it| flat(snapshot, it)).collect::<Vec<_>>().into(),
    }))
}

pub(crate) fn search(snapshot: &Snapshot, query: &str) -> Reply<WorkspaceSymbolResponse> {
    let at_name = |it: Symbol| Symbol { span: Span { range: it.focus, ..it.span }, ..it };
    let symbols =
        snapshot.analysis.search(query)?.into_iter().filter_map(|it| flat(snapshot, at_name(it)));
    Ok(Some(WorkspaceSymbolResponse::Flat(symbols.collect())))
}

pub(crate) fn callable(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<Vec<CallHierarchyItem>> {
    let symbol = snapshot.analysis.callable_at(file, snapshot.offset(file, *position))?;
    Ok(symbol.and_then(|symbol| item(snapshot, symbol)).map(|item| vec![item]))
}

pub(crate) fn callers(
    snapshot: &Snapshot,
    callee: &CallHierarchyItem,
) -> Reply<Vec<CallHierarchyIncomingCall>> {
    let Some((file, offset)) = place(snapshot, callee) else { return Ok(None) };
    let convert = |Call { other, places }| {
        let from_ranges = ranges_in(snapshot, other.span.file, &places);
        Some(CallHierarchyIncomingCall { from: item(snapshot, other)?, from_ranges })
    };
    let calls = snapshot.analysis.incoming_calls(file, offset)?;
    Ok(Some(calls.into_iter().filter_map(convert).collect()))
}

pub(crate) fn callees(
    snapshot: &Snapshot,
    caller: &CallHierarchyItem,
) -> Reply<Vec<CallHierarchyOutgoingCall>> {
    let Some((file, offset)) = place(snapshot, caller) else { return Ok(None) };
    let convert = |Call { other, places }| {
        let from_ranges = ranges_in(snapshot, file, &places);
        Some(CallHierarchyOutgoingCall { to: item(snapshot, other)?, from_ranges })
    };
    let calls = snapshot.analysis.outgoing_calls(file, offset)?;
    Ok(Some(calls.into_iter().filter_map(convert).collect()))
}

/// An item may be in a consulted file that is not open.
fn place(snapshot: &Snapshot, item: &CallHierarchyItem) -> Option<(FileId, TextSize)> {
    let file = snapshot.known_file(&item.uri)?;
    Some((file, snapshot.offset(file, item.selection_range.start)))
}

/// The protocol has room for the places in one file only.
fn ranges_in(snapshot: &Snapshot, file: FileId, places: &[Span]) -> Vec<Range> {
    places.iter().filter(|place| place.file == file).map(|&place| snapshot.range(place)).collect()
}

fn item(snapshot: &Snapshot, symbol: Symbol) -> Option<CallHierarchyItem> {
    let Location { uri, range } = snapshot.location(symbol.span)?;
    Some(CallHierarchyItem {
        kind: kind(&symbol),
        uri,
        range,
        selection_range: snapshot.range(Span { range: symbol.focus, ..symbol.span }),
        name: symbol.name,
        detail: Some(symbol.detail),
        tags: None,
        data: None,
    })
}

#[expect(deprecated, reason = "the protocol's type has a field that nobody should set")]
fn flat(snapshot: &Snapshot, symbol: Symbol) -> Option<SymbolInformation> {
    Some(SymbolInformation {
        kind: kind(&symbol),
        location: snapshot.location(symbol.span)?,
        name: symbol.name,
        tags: None,
        deprecated: None,
        container_name: None,
    })
}

/// Every editor knows these kinds.
fn kind(symbol: &Symbol) -> SymbolKind {
    match symbol.kind {
        library::SymbolKind::Rules => SymbolKind::FUNCTION,
        library::SymbolKind::Facts => SymbolKind::CONSTANT,
        library::SymbolKind::Query => SymbolKind::PROPERTY,
        library::SymbolKind::Observation => SymbolKind::BOOLEAN,
    }
}
