//! The derivation graph: goals point at what they derive, and a witness's proof is highlighted.

mod dot;
mod folding;
mod svg;

pub use dot::dot;
pub(super) use folding::graph;
pub use svg::svg;

use crate::source::Span;

/// Few enough nodes to take in at a glance. The first is the goal.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
}

pub struct Node {
    kind: Kind,
    label: String,
    probability: Option<problens_engine::real::Probability>,
    is_witness: bool,
    pub place: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Atom,
    Fact,
    /// Joins the goals of one rule.
    Rule,
    /// An atom whose rules are not drawn, or a stand-in for some of them.
    Folded,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Edge {
    from: usize,
    to: usize,
    is_negated: bool,
    is_witness: bool,
}

const INK: &str = "#24292f";
const LINE: &str = "#8c959f";
const WITNESS_LINE: &str = "#0969da";

impl Node {
    /// Its lines of text. A control character would break a line, or the whole file.
    fn lines(&self, digits: usize) -> Vec<String> {
        let label = crate::phrase::abridge(&self.label, 36).replace(
            |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'),
            "\u{fffd}",
        );
        let probability = self.probability.map(|it| crate::number::probability(it, digits));
        Some(label).filter(|it| !it.is_empty()).into_iter().chain(probability).collect()
    }

    fn fill(&self) -> &'static str {
        match self.kind {
            _ if self.is_witness => "#ddf4ff",
            Kind::Fact => "#f6f8fa",
            _ => "#ffffff",
        }
    }
}

/// The colour and width of an outline or an edge.
fn stroke(is_witness: bool) -> (&'static str, u8) {
    if is_witness { (WITNESS_LINE, 2) } else { (LINE, 1) }
}
