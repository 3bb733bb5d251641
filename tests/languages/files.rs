//! Whole files: modules, LPADs, and what Probalog loads.

use crate::support::command::{Folder, Output};

/// Runs the first file.
fn run(files: &[(&str, &str)]) -> Output {
    Folder::with(files).problens(&["run", "--json", files[0].0])
}

#[test]
fn each_module_keeps_its_private_predicates() {
    let main = ":- use_module(first). :- use_module(second). :- use_module(library(lists)).
        0.1::h. c :- member(2, [1, 2]).
        query(a). query(b). query(h). query(c).";
    let first = ":- module(first, [a/0]).
        0.5::h. member(1, _). a :- findall(x, h, [_]), \\+ member(2, [2]).";
    let second = ":- module(second, [b/0]). 0.2::h. b :- call(h).";
    let output = run(&[("main.pl", main), ("first.pl", first), ("second.pl", second)]);
    output.assert_answers(&[("a", 0.5), ("b", 0.2), ("h", 0.1), ("c", 1.0)]);
    assert_eq!(output.codes(), [""; 0]);
}

#[test]
fn a_mistake_in_a_private_predicate_withholds_its_module_s_answers() {
    let main = ":- use_module(dice).\n0.1::h.\nquery(a). query(h).";
    let output =
        run(&[("main.pl", main), ("dice.pl", ":- module(dice, [a/0]).\nh.\n2::h.\na :- h.")]);
    output.assert_answers(&[("h", 0.1)]);
}

#[test]
fn an_lpad_s_drawing_code_need_not_run() {
    let main = ":- begin_lpad.\na:0.5.\n:- end_lpad.\nshow :- draw(edge(a -> b)).\nquery(a).";
    let output = run(&[("main.pl", main)]);
    output.assert_answers(&[("a", 0.5)]);
    assert_eq!(output.codes(), [""; 0]);
}

#[test]
fn probalog_loads_programs_tables_and_facts_files() {
    let main = r#":- consult("rules").
        :- csv_load("edge.facts", Edge).
        :- csv_load("none.facts", Cleaned).
        :- csv_load("source.csv", LoadTarget).
        :- csv_load("sink.csv", Sink, no_header).
        ? Leak(x)."#;
    let rules = "Taint(x) :: p :- LoadTarget(x, p).
        Taint(y) :- Taint(x), Edge(x, y), ~Cleaned(y).
        Leak(x) :- Taint(x), Sink(x).";
    let output = run(&[
        ("main.probalog", main),
        ("rules.probalog", rules),
        ("edge.facts", "<a: f(\"x\", y)>\t7\r\nin\t<a: f(\"x\", y)>\n7\tout\n7\t008\n"),
        ("none.facts", ""),
        ("source.csv", "name,chance\nin,40%\n"),
        ("sink.csv", "out\n008\nother\n"),
    ]);
    output.assert_answers(&[("Leak(\"008\")", 0.4), ("Leak(\"out\")", 0.4)]);
    assert_eq!(output.codes(), [""; 0]);
}

#[test]
fn racket_loads_nothing_and_weighs_no_rule() {
    let main = "#lang probalog\n:- csv_load(\"e.facts\", E).\nA() :: 0.5 :- E(1).\n? A().";
    let output = run(&[("main.rkt", main), ("e.facts", "1\n")]);
    output.assert_answers(&[("A()", 0.5)]);
    assert_eq!(output.codes(), ["not-portable@2", "not-portable@3"]);
}

#[test]
fn a_table_gives_its_predicate_s_arity() {
    let main = "A() :- E(1).\n:- csv_load(\"e.facts\", E).\nB() :- E(1, 2).\n? A().\n? B().";
    let output = run(&[("main.probalog", main), ("e.facts", "1\t2\n")]);
    output.assert_answers(&[("B()", 1.0)]);
    assert_eq!(output.codes(), ["arity-mismatch@1"]);
}

#[test]
fn a_table_may_have_no_header() {
    let main = ":- csv_load('t.csv', t, no_header).\nquery(t(_, _)).";
    let output = run(&[("main.pl", main), ("t.csv", "a;0,5\nb;2\n")]);
    output.assert_answers(&[("t(a,0.5)", 1.0), ("t(b,2.0)", 1.0)]);
}
