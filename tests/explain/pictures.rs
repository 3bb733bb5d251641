//! The derivation graph as DOT and SVG.

use expect_test::expect;

use super::{CITATIONS, MARKUP, explain, layered};

fn picture(program: &str, atom: &str, format: &str) -> String {
    let output = explain(program, &[atom, "--format", format]);
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

#[test]
fn dot_has_probabilities_and_highlights_the_top_witness() {
    expect![[r##"
        digraph derivations {
          rankdir=BT;
          node [fontname="monospace", fontsize=11, fontcolor="#24292f"];
          n0 [label="reach(p3,p1)\n0.86", shape=box, style="filled,rounded", fillcolor="#ddf4ff", color="#0969da", penwidth=2];
          n1 [label="", shape=ellipse, style=filled, width=0.15, height=0.15, margin=0, fillcolor="#ddf4ff", color="#0969da", penwidth=2];
          n2 [label="cites(p3,p2)\n0.9", shape=box, style=filled, fillcolor="#ddf4ff", color="#0969da", penwidth=2];
          n3 [label="reach(p2,p1)\n0.8", shape=box, style="filled,rounded", fillcolor="#ddf4ff", color="#0969da", penwidth=2];
          n4 [label="cites(p2,p1)\n0.8", shape=box, style=filled, fillcolor="#ddf4ff", color="#0969da", penwidth=2];
          n5 [label="cites(p3,p1)\n0.5", shape=box, style=filled, fillcolor="#f6f8fa", color="#8c959f", penwidth=1];
          n1 -> n0 [color="#0969da", penwidth=2];
          n2 -> n1 [color="#0969da", penwidth=2];
          n3 -> n1 [color="#0969da", penwidth=2];
          n4 -> n3 [color="#0969da", penwidth=2];
          n5 -> n0 [color="#8c959f", penwidth=1];
        }
    "##]].assert_eq(&picture(CITATIONS, "reach(p3,p1)", "dot"));
}

#[test]
fn svg_has_classes_and_no_inline_style() {
    let svg = picture(CITATIONS, "reach(p3,p1)", "svg");
    assert_eq!(svg.matches("class=\"node fact witness\"").count(), 2);
    assert_eq!(svg.matches("class=\"node fact\"").count(), 1);
    assert!(svg.contains(">0.86</text>") && !svg.contains("style"), "{svg}");
}

#[test]
fn the_users_text_stays_text() {
    let svg = picture(MARKUP, "tagged", "svg");
    assert!(svg.contains("&lt;img onerror=alert(1)&gt;") && !svg.contains("<img"), "{svg}");
    assert!(svg.contains("*a*|b") && svg.contains("&amp;amp;"), "{svg}");
    let dot = picture(MARKUP, "tagged", "dot");
    assert!(dot.contains(r#"label="tag(\"<img onerror=alert(1)>\")\n0.5""#), "{dot}");
    assert!(dot.contains(r#"\\\"]; &amp;amp; `x`"#), "{dot}");
}

#[test]
fn a_large_graph_is_folded() {
    let svg = picture(&layered(12, 3), "path(src,sink)", "svg");
    assert!(svg.matches("class=\"node").count() < 60 && svg.contains("node folded"), "{svg}");
}

#[test]
fn cycles_and_atoms_with_no_proof_can_be_drawn() {
    let program = "0.5::r.\na :- r.\na :- a.\na :- b, \\+c.\nb :- a.\n0.5::c.\nd :- fail.\n";
    assert!(picture(program, "a", "svg").contains("edge negated"));
    assert!(picture(program, "d", "svg").contains(">0</text>"));
}
