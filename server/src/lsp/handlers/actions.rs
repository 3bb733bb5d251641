//! Requests that change the text: code actions, renaming and formatting.

use problens_syntax::{Respacing, respacings};
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::{diagnostics, explain};
use problens_analysis::diagnostic::Fix;
use problens_analysis::source::{File, Span, TextRange};
use problens_analysis::{checks, editing};

const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub(crate) fn code_actions(
    snapshot: &Snapshot,
    file: File,
    params: &CodeActionParams,
) -> Reply<CodeActionResponse> {
    let at = Span { file, range: snapshot.positions(file).text_range(params.range) };
    let mut actions = quick_fixes(snapshot, at);
    let assists = checks::assists(snapshot.db(), file, at).into_iter();
    actions
        .extend(assists.filter_map(|fix| action(snapshot, &fix, CodeActionKind::REFACTOR_REWRITE)));
    let additions = editing::actions(&snapshot.scope(file), at.range.start()).into_iter();
    actions.extend(additions.filter_map(|fix| action(snapshot, &fix, CodeActionKind::REFACTOR)));
    actions.extend(explain::action(snapshot, file, at.range.start()).map(|command| CodeAction {
        title: command.title.clone(),
        command: Some(command),
        ..Default::default()
    }));
    if let Some(only) = &params.context.only {
        let kind = |action: &CodeAction| action.kind.clone().unwrap_or(CodeActionKind::EMPTY);
        actions
            .retain(|it| only.iter().any(|wanted| kind(it).as_str().starts_with(wanted.as_str())));
    }
    Ok(Some(actions.into_iter().map(Into::into).collect()))
}

/// The fixes of the diagnostics that touch a span.
fn quick_fixes(snapshot: &Snapshot, at: Span) -> Vec<CodeAction> {
    let checked;
    let all = match &snapshot.analysis {
        Some(analysis) => &analysis.diagnostics,
        None => {
            checked = checks::diagnostics(snapshot.db(), at.file);
            &checked
        }
    };
    let touched = all
        .iter()
        .filter(|it| it.span.file == at.file && it.span.range.intersect(at.range).is_some());
    let fixes = touched.flat_map(|diagnostic| {
        diagnostic.fixes.iter().filter_map(|fix| {
            Some(CodeAction {
                diagnostics: Some(vec![diagnostics::convert(snapshot, diagnostic)]),
                ..action(snapshot, fix, CodeActionKind::QUICKFIX)?
            })
        })
    });
    fixes.collect()
}

fn action(snapshot: &Snapshot, fix: &Fix, kind: CodeActionKind) -> Option<CodeAction> {
    let edit = Some(snapshot.workspace_edit(&fix.edits).ok()?);
    Some(CodeAction { title: fix.title.clone(), kind: Some(kind), edit, ..Default::default() })
}

pub(crate) fn prepare_rename(
    snapshot: &Snapshot,
    file: File,
    position: &Position,
) -> Reply<PrepareRenameResponse> {
    let offset = snapshot.offset(file, *position);
    let range = editing::renamable(&snapshot.scope(file), offset).map_err(refusal)?;
    Ok(Some(PrepareRenameResponse::Range(snapshot.range(Span { file, range }))))
}

pub(crate) fn rename(
    snapshot: &Snapshot,
    file: File,
    (position, new_name): &(Position, String),
) -> Reply<WorkspaceEdit> {
    let offset = snapshot.offset(file, *position);
    let edits =
        editing::rename(&snapshot.workspace_scope(file), offset, new_name).map_err(refusal)?;
    snapshot.workspace_edit(&edits).map(Some).map_err(refusal)
}

fn refusal(reason: String) -> Error {
    Error { code: REQUEST_FAILED, message: reason.into(), data: None }
}

/// Formats a range, or else the whole file.
pub(crate) fn format(
    snapshot: &Snapshot,
    file: File,
    range: &Option<Range>,
) -> Reply<Vec<TextEdit>> {
    let (db, positions) = (snapshot.db(), snapshot.positions(file));
    if let Some(reason) = file.refusal(db) {
        return Err(refusal(format!("This file cannot be formatted: {reason}")));
    }
    snapshot.editable(file).map_err(refusal)?;
    let range = range.map(|range| positions.text_range(range));
    let is_wanted =
        |it: &Respacing| range.is_none_or(|range: TextRange| range.contains_range(it.range));
    let changes = respacings(file.dialect(db), file.text(db)).into_iter().filter(is_wanted);
    Ok(Some(changes.map(|it| TextEdit::new(positions.range(it.range), it.text)).collect()))
}
