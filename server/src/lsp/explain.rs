//! `problens/explain` and `problens/whatIf`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use problens_analysis::{Explained, FileId, PanelRequest, Result, Span, WeightChange, WhatIf};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Position, Uri, WorkspaceEdit};

use super::snapshot::Snapshot;

#[derive(Deserialize)]
pub(super) struct ExplainParams {
    pub(super) uri: Uri,
    atom: Option<String>,
    position: Option<Position>,
    #[serde(flatten)]
    request: PanelRequest,
}

#[derive(Deserialize)]
pub(super) struct WhatIfParams {
    pub(super) uri: Uri,
    atom: String,
    changes: Vec<WeightChange>,
}

#[derive(Serialize)]
pub(super) struct WhatIfReply {
    #[serde(flatten)]
    answer: WhatIf,
    edit: Option<WorkspaceEdit>,
    /// Why there is no edit.
    edit_refusal: Option<String>,
}

/// What the last explanation compiled.
#[derive(Clone, Default)]
pub(super) struct LastExplained(Arc<Mutex<Option<Arc<Explained>>>>);

impl LastExplained {
    fn lock(&self) -> MutexGuard<'_, Option<Arc<Explained>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn explanation(
    snapshot: &Snapshot,
    file: FileId,
    (params, last): &(ExplainParams, LastExplained),
) -> Result<Option<Value>> {
    let analysis = &snapshot.analysis;
    let atom = match (&params.atom, params.position) {
        (None, Some(at)) => analysis
            .lens_at(file, snapshot.offset(file, at))?
            .map(|it| analysis.text(file)[it.atom.range].to_owned()),
        (atom, _) => atom.clone(),
    };
    let Some(atom) = atom else { return Ok(None) };
    let locate = &|span: Span| serde_json::to_value(snapshot.location(span)?).ok();
    let (explanation, explained) = analysis.explain(file, &atom, params.request.options(locate))?;
    *last.lock() = explained.map(Arc::new);
    let mut reply = explanation.for_panel(analysis.settings().digits);
    reply["lines"] = json!(explanation.lines());
    Ok(Some(reply))
}

pub(super) fn what_if(
    snapshot: &Snapshot,
    file: FileId,
    (params, last): &(WhatIfParams, LastExplained),
) -> Result<Option<WhatIfReply>> {
    let mut explained = last.lock().clone();
    let answer = snapshot.analysis.what_if(file, &params.atom, &params.changes, &mut explained);
    *last.lock() = explained;
    let answer = answer?;
    let edit = answer.edits.clone().and_then(|it| Ok(snapshot.workspace_edit(&it)?));
    Ok(Some(WhatIfReply { edit_refusal: edit.as_ref().err().cloned(), edit: edit.ok(), answer }))
}
