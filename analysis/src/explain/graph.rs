//! The derivation graph as data, and the looks that its renderings share.

use problens_engine::real::Probability;

use super::place::SourcePlace;
use crate::number;
use crate::phrase::abridge;

/// Few enough nodes to take in at a glance. The first is the goal.
#[derive(Default)]
pub struct DerivationGraph {
    pub(super) nodes: Vec<GraphNode>,
    pub(super) edges: Vec<GraphEdge>,
}

pub(super) struct GraphNode {
    pub(super) kind: GraphNodeKind,
    pub(super) label: String,
    pub(super) probability: Option<Probability>,
    pub(super) is_witness: bool,
    pub(super) place: Option<SourcePlace>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GraphNodeKind {
    Atom,
    Fact,
    /// Joins the goals of one rule.
    Rule,
    /// An atom whose rules are not drawn, or a stand-in for some of them.
    Folded,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct GraphEdge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) is_negated: bool,
    pub(super) is_witness: bool,
}

pub(super) const INK: &str = "#24292f";
pub(super) const LINE: &str = "#8c959f";
pub(super) const WITNESS_LINE: &str = "#0969da";

impl DerivationGraph {
    /// The place of each node, by its number in the SVG.
    pub fn places(&self) -> impl Iterator<Item = Option<&SourcePlace>> {
        self.nodes.iter().map(|node| node.place.as_ref())
    }
}

impl GraphNode {
    /// Its lines of text. A control character would break a line, or the whole file.
    pub(super) fn lines(&self, digits: usize) -> Vec<String> {
        let label = abridge(&self.label, 36).replace(
            |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'),
            "\u{fffd}",
        );
        let probability = self.probability.map(|it| number::probability(it, digits));
        Some(label).filter(|it| !it.is_empty()).into_iter().chain(probability).collect()
    }

    pub(super) fn fill(&self) -> &'static str {
        match self.kind {
            _ if self.is_witness => "#ddf4ff",
            GraphNodeKind::Fact => "#f6f8fa",
            _ => "#ffffff",
        }
    }
}

/// The colour and width of an outline or an edge.
pub(super) fn stroke(is_witness: bool) -> (&'static str, u8) {
    if is_witness { (WITNESS_LINE, 2) } else { (LINE, 1) }
}
