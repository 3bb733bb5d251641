//! What a live panel asks for and gets, whether a language server or a page is between.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ExplainOptions, Explanation, ExplanationPart, SetOrder};
use super::{SourcePlace, SweepValues};
use crate::source::Span;

/// The most that a reply holds of one list.
const MOST_ENTRIES: usize = 1000;

/// The choices of `problens/explain`, as `docs/protocol.md` has them.
#[derive(Deserialize)]
pub struct PanelRequest {
    top: Option<usize>,
    parts: Option<Vec<ExplanationPart>>,
    #[serde(default)]
    by_size: bool,
    #[serde(default)]
    observable: Vec<String>,
    sweep: Option<String>,
}

#[derive(Serialize)]
struct PanelReply<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    nodes: Vec<NodePlace<'a>>,
    svg: Option<String>,
}

#[derive(Serialize)]
struct NodePlace<'a> {
    #[serde(flatten)]
    place: Option<&'a SourcePlace>,
}

impl PanelRequest {
    /// A panel can fold long sets, and counts less since it asks again after each edit.
    pub fn options<'a>(&'a self, locate: &'a dyn Fn(Span) -> Option<Value>) -> ExplainOptions<'a> {
        let usual = ExplainOptions::default();
        let top = self.top.unwrap_or(usual.top).min(MOST_ENTRIES);
        let parts = self.parts.as_deref().unwrap_or(usual.parts);
        ExplainOptions {
            parts,
            top,
            order: if self.by_size { SetOrder::Size } else { SetOrder::Probability },
            facts: 200,
            counting: 1_000_000,
            observable: &self.observable,
            sweep: self.sweep.as_deref().map(|it| (it, SweepValues::Around)),
            picture: top > 0 && parts.contains(&ExplanationPart::Proofs),
            locate,
            ..usual
        }
    }
}

impl Explanation {
    /// Its own fields, with its picture and the places of that picture's nodes.
    pub fn for_panel(&self, digits: usize) -> Value {
        let graph = self.graph.as_ref();
        let nodes = graph.iter().flat_map(|it| it.places()).map(|place| NodePlace { place });
        let (nodes, svg) = (nodes.collect(), graph.map(|it| it.svg(digits)));
        serde_json::json!(PanelReply { explanation: self, nodes, svg })
    }
}
