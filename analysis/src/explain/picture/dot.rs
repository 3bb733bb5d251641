//! The graph in Graphviz's language.

use crate::explain::graph::{DerivationGraph, GraphEdge, GraphNode, GraphNodeKind, INK, stroke};

impl DerivationGraph {
    /// The graph as Graphviz source, with probabilities to this many digits.
    pub fn dot(&self, digits: usize) -> String {
        dot(self, digits)
    }
}

fn dot(graph: &DerivationGraph, digits: usize) -> String {
    let nodes = graph.nodes.iter().enumerate().map(|(index, it)| node(index, it, digits));
    let statements: String = nodes.chain(graph.edges.iter().map(edge)).collect();
    let defaults = format!("fontname=\"monospace\", fontsize=11, fontcolor=\"{INK}\"");
    format!("digraph derivations {{\n  rankdir=BT;\n  node [{defaults}];\n{statements}}}\n")
}

fn node(index: usize, node: &GraphNode, digits: usize) -> String {
    let lines: Vec<String> = node.lines(digits).iter().map(|it| escape(it)).collect();
    let shape = match node.kind {
        GraphNodeKind::Atom => "shape=box, style=\"filled,rounded\"",
        GraphNodeKind::Fact => "shape=box, style=filled",
        GraphNodeKind::Rule => "shape=ellipse, style=filled, width=0.15, height=0.15, margin=0",
        GraphNodeKind::Folded => "shape=box, style=\"filled,rounded,dashed\"",
    };
    let ((color, width), label, fill) = (stroke(node.is_witness), lines.join("\\n"), node.fill());
    format!(
        "  n{index} [label=\"{label}\", {shape}, fillcolor=\"{fill}\", color=\"{color}\", penwidth={width}];\n"
    )
}

fn edge(edge: &GraphEdge) -> String {
    let (color, width) = stroke(edge.is_witness);
    let negation = if edge.is_negated { ", style=dashed, label=\"not\"" } else { "" };
    format!("  n{} -> n{} [color=\"{color}\", penwidth={width}{negation}];\n", edge.from, edge.to)
}

/// Graphviz reads backslash escapes and HTML entities even in a quoted label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
