//! The outline, the search for symbols, and the call hierarchy.

use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;
use problens_analysis::editing::{self, Call, Scope, Symbol};
use problens_analysis::source::{File, Span, TextSize};

/// The editor asks again as more is typed.
const MAX_FOUND: usize = 500;

#[expect(deprecated, reason = "the protocol's type has a field that nobody should set")]
pub(crate) fn outline(snapshot: &Snapshot, file: File, (): &()) -> Reply<DocumentSymbolResponse> {
    let (symbols, positions) = (editing::outline(&snapshot.scope(file)), snapshot.positions(file));
    let nested = |symbol: Symbol| DocumentSymbol {
        kind: kind(&symbol),
        range: positions.range(symbol.span.range),
        selection_range: positions.range(symbol.focus),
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
    let in_file = |file| editing::search(&Scope::new(snapshot.db(), file, &[]), query);
    let mut symbols: Vec<_> = snapshot.program_files().into_iter().flat_map(in_file).collect();
    symbols.sort_by_key(|symbol| !symbol.name.starts_with(query));
    let at_name = |it: Symbol| Symbol { span: Span { range: it.focus, ..it.span }, ..it };
    let symbols = symbols.into_iter().take(MAX_FOUND).filter_map(|it| flat(snapshot, at_name(it)));
    Ok(Some(WorkspaceSymbolResponse::Flat(symbols.collect())))
}

pub(crate) fn callable(
    snapshot: &Snapshot,
    file: File,
    position: &Position,
) -> Reply<Vec<CallHierarchyItem>> {
    let symbol = editing::callable_at(&snapshot.scope(file), snapshot.offset(file, *position));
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
    let calls = editing::incoming_calls(&snapshot.workspace_scope(file), offset);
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
    let calls = editing::outgoing_calls(&snapshot.scope(file), offset);
    Ok(Some(calls.into_iter().filter_map(convert).collect()))
}

/// An item may be in a consulted file that is not open.
fn place(snapshot: &Snapshot, item: &CallHierarchyItem) -> Option<(File, TextSize)> {
    let file = snapshot.documents.known_file(&item.uri)?;
    Some((file, snapshot.offset(file, item.selection_range.start)))
}

/// The protocol has room for the places in one file only.
fn ranges_in(snapshot: &Snapshot, file: File, places: &[Span]) -> Vec<Range> {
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
        editing::SymbolKind::Rules => SymbolKind::FUNCTION,
        editing::SymbolKind::Facts => SymbolKind::CONSTANT,
        editing::SymbolKind::Query => SymbolKind::PROPERTY,
        editing::SymbolKind::Observation => SymbolKind::BOOLEAN,
    }
}
