//! `problens/explain` and `problens/whatIf`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use problens_analysis::ExplanationPart;
use problens_analysis::{Error, ExplainOptions, Explained, Explanation, FileId, Line, SourcePlace};
use problens_analysis::{Result, SetOrder, Span, SweepValues, WeightChange, WhatIf};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp_server::ls_types::{Position, Uri, WorkspaceEdit};

use super::snapshot::Snapshot;

/// The most that a reply holds of one list.
const MOST_ENTRIES: usize = 1000;

#[derive(Deserialize)]
pub(super) struct ExplainParams {
    pub(super) uri: Uri,
    atom: Option<String>,
    position: Option<Position>,
    top: Option<usize>,
    parts: Option<Vec<ExplanationPart>>,
    #[serde(default)]
    by_size: bool,
    #[serde(default)]
    observable: Vec<String>,
    sweep: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct WhatIfParams {
    pub(super) uri: Uri,
    atom: String,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Change {
    Listed { id: String, value: f64 },
    Named { fact: String, value: f64 },
}

#[derive(Serialize)]
struct ExplainReply<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    lines: Vec<Line<'a>>,
    nodes: Vec<NodePlace<'a>>,
    svg: Option<String>,
}

#[derive(Serialize)]
struct NodePlace<'a> {
    #[serde(flatten)]
    place: Option<&'a SourcePlace>,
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
    let defaults = ExplainOptions::live();
    let top = params.top.unwrap_or(defaults.top).min(MOST_ENTRIES);
    let locate = &|span: Span| serde_json::to_value(snapshot.location(span)?).ok();
    let parts = params.parts.as_deref().unwrap_or(defaults.parts);
    let options = ExplainOptions {
        parts,
        top,
        order: if params.by_size { SetOrder::Size } else { SetOrder::Probability },
        observable: &params.observable,
        sweep: params.sweep.as_deref().map(|it| (it, SweepValues::Around)),
        picture: top > 0 && parts.contains(&ExplanationPart::Proofs),
        locate,
        ..defaults
    };
    let (explanation, explained) = analysis.explain(file, &atom, options)?;
    *last.lock() = explained.map(Arc::new);
    let (explanation, graph) = (&explanation, explanation.graph.as_ref());
    let nodes = graph.iter().flat_map(|it| it.places()).map(|place| NodePlace { place }).collect();
    let svg = graph.map(|it| it.svg(analysis.settings().digits));
    let reply = ExplainReply { explanation, lines: explanation.lines(), nodes, svg };
    Ok(serde_json::to_value(reply).ok())
}

pub(super) fn what_if(
    snapshot: &Snapshot,
    file: FileId,
    (params, last): &(WhatIfParams, LastExplained),
) -> Result<Option<WhatIfReply>> {
    let change = |it: &Change| match *it {
        Change::Listed { ref id, value } => {
            Ok(WeightChange::Listed(id.parse().map_err(Error::Invalid)?, value))
        }
        Change::Named { ref fact, value } => Ok(WeightChange::Named(fact.clone(), value)),
    };
    let changes = params.changes.iter().map(change).collect::<Result<Vec<_>>>()?;
    let mut explained = last.lock().clone();
    let answer = snapshot.analysis.what_if(file, &params.atom, &changes, &mut explained);
    *last.lock() = explained;
    let answer = answer?;
    let edit = answer.edits.clone().and_then(|it| Ok(snapshot.workspace_edit(&it)?));
    Ok(Some(WhatIfReply { edit_refusal: edit.as_ref().err().cloned(), edit: edit.ok(), answer }))
}
