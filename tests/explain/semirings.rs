//! Provenance.

use serde_json::{Value, json};

use super::{CITATIONS, assert_close, explain, layered};

fn value(program: &str, atom: &str, semiring: &str) -> Value {
    explain(program, &[atom, "--json", "--semiring", semiring]).json()["value"].clone()
}

#[test]
fn the_citation_example_in_each_semiring() {
    let value = |semiring| value(CITATIONS, "reach(p3,p1)", semiring);
    let (r, s, t) = ("cites(p3,p2)", "cites(p2,p1)", "cites(p3,p1)");
    assert_eq!(value("boolean"), true);
    assert_eq!(value("which"), json!([s, t, r]));
    assert_eq!(value("why"), json!([[s, r], [t]]));
    assert_eq!(value("polynomial"), format!("{t} + {s}·{r}"));
    assert_close(&value("confidence"), 0.8);
    assert_close(&value("viterbi"), 0.72);
}

#[test]
fn an_atom_with_no_derivation_is_zero() {
    let values = ["boolean", "which", "why", "polynomial", "confidence", "viterbi"]
        .map(|it| value(CITATIONS, "reach(p1,p3)", it));
    assert_eq!(json!(values), json!([false, [], [], "0", 0.0, 0.0]));
}

#[test]
fn certain_facts_are_tokens_and_rules_count_as_written() {
    let program = "e(a, b). e(b, c). e(c, d).\np(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), p(Y, Z).\nq :- e(a, b), p(a, b).\n";
    assert_eq!(value(program, "p(a,d)", "polynomial"), "2·e(a,b)·e(b,c)·e(c,d)");
    assert_eq!(value(program, "q", "polynomial"), "e(a,b)^2");
}

#[test]
fn on_a_cycle_only_the_polynomial_is_infinite() {
    let program = "0.9::r. 0.5::s. 0.4::t.\na :- r.\na :- b, s.\nb :- a, t.\n";
    assert_eq!(value(program, "b", "why"), json!([["r", "s", "t"], ["r", "t"]]));
    assert_eq!(value(program, "b", "which"), json!(["r", "s", "t"]));
    assert_close(&value(program, "b", "viterbi"), 0.36);
    let polynomial = value(program, "b", "polynomial");
    let cycles = ["a <- b <- a", "b <- a <- b"]
        .map(|it| format!("infinitely many derivations, through the cycle {it}"));
    assert!(cycles.iter().any(|it| polynomial == *it), "{polynomial}");
}

#[test]
fn an_uncertain_negation_is_a_token() {
    let program = "0.9::r. 0.3::s. t. u :- fail.\nq :- r, \\+s, \\+u.\nq :- r, \\+t.\n";
    assert_eq!(value(program, "q", "polynomial"), "\\+s·r");
    assert_close(&value(program, "q", "viterbi"), 0.63);
}

#[test]
fn a_huge_value_is_cut_off_visibly() {
    let reply =
        explain(&layered(8, 2), &["path(src,sink)", "--json", "--semiring", "polynomial"]).json();
    assert_eq!(reply["value_cut"], true);
    assert_eq!(reply["value"].as_str().unwrap().matches(" + ").count(), 100);
    assert!(reply["value"].as_str().unwrap().ends_with(" + …"));
}
