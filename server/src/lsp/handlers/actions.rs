//! Requests that change the text: code actions, renaming and formatting.

use problens_analysis::{Action, ActionKind, FileId, Span};
use tower_lsp_server::ls_types::*;

use super::{Reply, lenses};
use crate::lsp::diagnostics;
use crate::lsp::snapshot::Snapshot;

pub(crate) fn code_actions(
    snapshot: &Snapshot,
    file: FileId,
    params: &CodeActionParams,
) -> Reply<CodeActionResponse> {
    let (analysis, range) = (&snapshot.analysis, snapshot.text_range(file, params.range));
    let edits = analysis.actions(file, range, snapshot.inference.as_deref())?;
    let mut actions: Vec<_> = edits.into_iter().filter_map(|it| action(snapshot, it)).collect();
    let explain =
        analysis.lens_at(file, range.start())?.and_then(|it| lenses::command(snapshot, it));
    actions.extend(explain.map(|command| CodeAction {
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

fn action(snapshot: &Snapshot, Action { kind, fix }: Action) -> Option<CodeAction> {
    let (kind, mended) = match kind {
        ActionKind::Mend(diagnostic) => (CodeActionKind::QUICKFIX, Some(diagnostic)),
        ActionKind::Rewrite => (CodeActionKind::REFACTOR_REWRITE, None),
        ActionKind::Add => (CodeActionKind::REFACTOR, None),
    };
    Some(CodeAction {
        edit: Some(snapshot.workspace_edit(&fix.edits).ok()?),
        title: fix.title,
        kind: Some(kind),
        diagnostics: mended.map(|diagnostic| vec![diagnostics::convert(snapshot, &diagnostic)]),
        ..Default::default()
    })
}

pub(crate) fn prepare_rename(
    snapshot: &Snapshot,
    file: FileId,
    position: &Position,
) -> Reply<PrepareRenameResponse> {
    let range = snapshot.analysis.renamable(file, snapshot.offset(file, *position))?;
    Ok(Some(PrepareRenameResponse::Range(snapshot.range(Span { file, range }))))
}

pub(crate) fn rename(
    snapshot: &Snapshot,
    file: FileId,
    (position, new_name): &(Position, String),
) -> Reply<WorkspaceEdit> {
    let edits = snapshot.analysis.rename(file, snapshot.offset(file, *position), new_name)?;
    snapshot.workspace_edit(&edits).map(Some)
}

/// Formats a range, or else the whole file.
pub(crate) fn format(
    snapshot: &Snapshot,
    file: FileId,
    range: &Option<Range>,
) -> Reply<Vec<TextEdit>> {
    snapshot.editable(file)?;
    let edits = snapshot.analysis.format(file, snapshot.text_range_or_all(file, *range))?;
    Ok(Some(edits.iter().map(|edit| snapshot.text_edit(edit)).collect()))
}
