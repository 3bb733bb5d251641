//! `problens/explain` and `problens/whatIf`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use problens_analysis::{Error, Result};
use problens_engine::budget::Budget;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Position, Uri};

use super::snapshot::Snapshot;
use problens_analysis::explain::{
    self, Explanation, Options, Recounter, WeightId, Wording, picture, text,
};
use problens_analysis::lock::lock;
use problens_analysis::source::{self, File, Span, TextSize};
use problens_analysis::{inference, number};

/// The most that a reply holds of one list, of one set's facts and of one proof's steps.
const MOST_ENTRIES: usize = 1000;
const MOST_FACTS: usize = 200;
const MOST_STEPS: usize = 28;
/// A view asks again after each edit, so counting gets less than on the command line.
const COUNTING_STEPS: usize = 1_000_000;

#[derive(Deserialize)]
pub(super) struct ExplainParams {
    pub(super) uri: Uri,
    atom: Option<String>,
    position: Option<Position>,
    top: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct WhatIfParams {
    pub(super) uri: Uri,
    atom: String,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    id: String,
    value: f64,
}

/// What the last explanation compiled, with its file and atom.
#[derive(Clone, Default)]
pub(super) struct LastExplained(Arc<Mutex<Option<Arc<Explained>>>>);

struct Explained {
    file: File,
    atom: String,
    recounter: Recounter,
}

pub(super) fn explanation(
    snapshot: &Snapshot,
    file: File,
    (params, last): &(ExplainParams, LastExplained),
) -> Result<Option<Value>> {
    let under_cursor = || {
        Some(goal_at(snapshot, file, snapshot.offset(file, params.position?))?.text(snapshot.db()))
    };
    let Some(atom) = params.atom.as_deref().or_else(under_cursor) else { return Ok(None) };
    let top = params.top.unwrap_or(5).min(MOST_ENTRIES);
    let (explanation, _) = last.explain(snapshot, file, atom, top)?;

    let wording = Wording { db: snapshot.db(), root: file, digits: snapshot.settings.digits };
    let locate = |span: Span| snapshot.location(span).map(|location| json!(location));
    let located = |mut object: Value, place: Option<Span>| {
        if let Some(location) = place.and_then(locate) {
            object["location"] = location;
        }
        object
    };
    let lines = text::lines(&explanation, wording).into_iter();
    let nodes = explanation.graph.iter().flat_map(|graph| &graph.nodes);
    let mut reply = Value::Object(explain::json::object(&explanation, wording, &locate));
    reply["lines"] = lines.map(|line| located(json!({"text": line.text}), line.place)).collect();
    reply["nodes"] = nodes.map(|node| located(json!({}), node.place)).collect();
    reply["svg"] = explanation.graph.as_ref().map(|it| picture::svg(it, wording.digits)).into();
    Ok(Some(reply))
}

pub(super) fn what_if(
    snapshot: &Snapshot,
    file: File,
    (params, last): &(WhatIfParams, LastExplained),
) -> Result<Option<Value>> {
    let db = snapshot.db();
    let change = |Change { id, value }: &Change| {
        Ok((
            WeightId::parse(id)
                .ok_or_else(|| Error::Invalid(format!("there is no weight {id}")))?,
            *value,
        ))
    };
    let changes = params.changes.iter().map(change).collect::<Result<BTreeMap<_, _>>>()?;
    let known = lock(&last.0).clone();
    let explained = match known
        .filter(|it| it.file == file && it.atom == params.atom && it.recounter.is_current(db, file))
    {
        Some(known) => Some(known),
        None => last.explain(snapshot, file, &params.atom, 0)?.1,
    };
    let explained = explained
        .ok_or_else(|| Error::Invalid("the atom has no exact answer to count again".to_owned()))?;
    let recount = |budget: &Budget| explained.recounter.what_if(db, file, &changes, budget);
    let answer =
        inference::budget(db, snapshot.settings.limits(), recount).map_err(Error::Invalid)?;
    let shown = answer.probability.map(|it| number::probability(it, snapshot.settings.digits));
    Ok(Some(json!({
        "probability": answer.probability.map(|it| it.to_f64()),
        "probability_text": shown.as_deref().unwrap_or("no answer: the evidence is impossible"),
        "weights": answer.values.iter().map(|(id, value)| json!({"id": id.to_string(), "value": value})).collect::<Value>(),
        "edit": snapshot.workspace_edit(&answer.edits).ok(),
    })))
}

impl LastExplained {
    fn explain(
        &self,
        snapshot: &Snapshot,
        file: File,
        atom: &str,
        top: usize,
    ) -> Result<(Explanation, Option<Arc<Explained>>)> {
        let limits = snapshot.settings.limits();
        let options = Options {
            top,
            facts: MOST_FACTS,
            steps: MOST_STEPS,
            counting: COUNTING_STEPS,
            semiring: None,
            picture: top > 0,
            limits,
        };
        let (explanation, recounter) =
            explain::explain(snapshot.db(), file, atom, options).map_err(Error::Invalid)?;
        let explained = recounter.map(|recounter| {
            Arc::new(Explained { file, atom: explanation.atom.clone(), recounter })
        });
        lock(&self.0).clone_from(&explained);
        Ok((explanation, explained))
    }
}

fn goal_at(snapshot: &Snapshot, file: File, offset: TextSize) -> Option<Span> {
    Some(Span { file, range: source::atom_at(snapshot.db(), file, file, offset)?.range })
}
