//! Witnesses, proofs, cuts, influence and the most probable world, on the command line.

use expect_test::expect;

use super::{ALARM, CITATIONS, assert_close, explain, json, layered, sets, text};
use crate::support::command::Folder;

#[test]
fn tells_why_how_it_could_fail_and_what_matters() {
    expect![[r#"
        reach(p3,p1): 0.86

        Holds if any of these 2 sets of facts holds
        1. 0.72
          reach(p3,p1) line 5
            cites(p3,p2) line 1 (0.9)
            reach(p2,p1) line 4
              cites(p2,p1) line 2 (0.8)
        2. 0.5
          reach(p3,p1) line 4
            cites(p3,p1) line 3 (0.5)
        They overlap, so their sum (1.22) is not the probability.

        Fails if any of these 2 sets of facts holds
        1. 0.1
          not cites(p2,p1) line 2
          not cites(p3,p1) line 3
        2. 0.05
          not cites(p3,p2) line 1
          not cites(p3,p1) line 3

        Depends most on
          derivative  if true  if false  fact
          +0.45       0.95     0.5       cites(p2,p1) line 2
          +0.4        0.9      0.5       cites(p3,p2) line 1
          +0.28       1        0.72      cites(p3,p1) line 3
    "#]]
    .assert_eq(&text(CITATIONS, "reach(p3, p1)"));
}

#[test]
fn json_has_the_published_keys() {
    let reply = json(CITATIONS, "reach(p3,p1)");
    assert_eq!(reply["atom"], "reach(p3,p1)");
    assert_close(&reply["probability"], 0.86);
    assert_eq!(reply["witness_count"], 2);
    assert_eq!(
        sets(&reply["witnesses"]),
        ["0.7200: cites(p3,p2)@1 cites(p2,p1)@2", "0.5000: cites(p3,p1)@3"]
    );
    assert_eq!(
        sets(&reply["cuts"]),
        [
            "0.1000: not cites(p2,p1)@2 not cites(p3,p1)@3",
            "0.0500: not cites(p3,p2)@1 not cites(p3,p1)@3"
        ]
    );
    for (influence, (line, derivative)) in
        reply["influence"].as_array().unwrap().iter().zip([(2, 0.45), (1, 0.4), (3, 0.28)])
    {
        assert_eq!(influence["line"], line);
        assert_close(&influence["derivative"], derivative);
    }
    let top = explain(CITATIONS, &["reach(p3,p1)", "--json", "--top", "1"]).json();
    assert_eq!(
        ["witnesses", "cuts", "influence"].map(|it| top[it].as_array().unwrap().len()),
        [1; 3]
    );
}

#[test]
fn an_atom_with_variables_is_any_instance() {
    let program = r#"#lang probalog
Advises("alice", "bob") :: 0.9.
Advises("bob", "carol") :: 0.9.
Advises("bob", "dave") :: 0.85.
Grand(x, z) :- Advises(x, y), Advises(y, z).
"#;
    expect![[r#"
        Grand("alice", z): 0.8865 for any instance
          Grand("alice", "carol"): 0.81
          Grand("alice", "dave"): 0.765

        Holds if any of these 2 sets of facts holds
        1. 0.81
          Grand("alice", "carol") line 5
            Advises("alice", "bob") line 2 (0.9)
            Advises("bob", "carol") line 3 (0.9)
        2. 0.765
          Grand("alice", "dave") line 5
            Advises("alice", "bob") line 2 (0.9)
            Advises("bob", "dave") line 4 (0.85)
        They overlap, so their sum (1.575) is not the probability.

        Fails if any of these 2 sets of facts holds
        1. 0.1
          not Advises("alice", "bob") line 2
        2. 0.015
          not Advises("bob", "carol") line 3
          not Advises("bob", "dave") line 4

        Depends most on
          derivative  if true  if false  fact
          +0.985      0.985    0         Advises("alice", "bob") line 2
          +0.135      0.9      0.765     Advises("bob", "carol") line 3
          +0.09       0.9      0.81      Advises("bob", "dave") line 4
    "#]]
    .assert_eq(&text(program, r#"Grand("alice", z)"#));
}

#[test]
fn evidence_moves_the_derivatives_and_has_a_most_probable_world() {
    expect![[r#"
        burglary: 0.6266 given the evidence, prior 0.1

        Holds if this holds
        1. prior 0.1
          burglary line 1 (0.1)

        Fails if this holds
        1. prior 0.9
          not burglary line 1

        Depends most on
          derivative  if true  if false  fact
          +2.6        1        0         burglary line 1
          -1.162      0.2562   1         earthquake line 2
          -0.7748     0.3382   1         rule for alarm line 4
          +0.2428     0.6494   0.1       rule for alarm line 3

        Most probable world, 0.4979 given the evidence
          burglary line 1
          rule for alarm line 3
          awake(john) line 5
          not earthquake line 2
    "#]]
    .assert_eq(&text(ALARM, "burglary"));
}

#[test]
fn it_says_so_if_a_query_has_less_evidence() {
    let output = text("#lang probalog\nA() :: 0.5.\n? A().\n! A().\n", "A()");
    assert!(
        output.starts_with("A(): 1 given the evidence") && output.contains("only those above it")
    );
}

#[test]
fn a_witness_that_the_evidence_rules_out_is_marked() {
    let reply = json(&format!("{CITATIONS}evidence(reach(p2, p1), false).\n"), "reach(p3,p1)");
    assert_close(&reply["probability"], 0.5);
    assert_close(&reply["prior"], 0.86);
    assert_eq!([0, 1].map(|it| reply["witnesses"][it]["ruled_out"].clone()), [false, true]);
}

#[test]
fn under_negation_a_witness_may_hold_only_by_cases() {
    let program = "0.3::rain.\n0.6::hat.\n0.5::coat.\nok :- rain, coat.\nok :- \\+rain, hat.\n";
    let reply = json(program, "ok");
    assert_eq!(
        sets(&reply["witnesses"]),
        ["0.4200: not rain@1 hat@2", "0.3000: hat@2 coat@3", "0.1500: rain@1 coat@3"]
    );
    expect![[r#"
        ok: 0.57

        Holds if any of these 3 sets of facts holds
        1. 0.42
          not rain line 1
          hat line 2
          by this proof
            ok line 5
              \+rain
              hat line 2 (0.6)
        2. 0.3
          hat line 2
          coat line 3
          by this proof
            ok line 5
              \+rain (one case of several)
              hat line 2 (0.6)
        3. 0.15
          ok line 4
            rain line 1 (0.3)
            coat line 3 (0.5)
        They overlap, so their sum (0.87) is not the probability.

        Fails if any of these 3 sets of facts holds
        1. 0.28
          not rain line 1
          not hat line 2
        2. 0.2
          not hat line 2
          not coat line 3
        3. 0.15
          rain line 1
          not coat line 3

        Depends most on
          derivative  if true  if false  fact
          +0.7        0.85     0.15      hat line 2
          +0.3        0.72     0.42      coat line 3
          -0.1        0.5      0.6       rain line 1
    "#]]
    .assert_eq(&text(program, "ok"));
}

#[test]
fn a_proof_names_the_negated_head_that_does_not_apply() {
    let program = "0.6::penguin.\n0.9::flies.\n0.8::\\+flies :- penguin.\n";
    assert!(text(program, "flies").contains("no inhibition by penguin line 3"));
}

#[test]
fn heads_of_a_disjunction_exclude_each_other() {
    let program = "0.2::die(1); 0.3::die(2); 0.5::die(3).\nodd :- die(1).\nodd :- die(3).\nboth :- die(1), die(3).\n";
    let reply = json(program, "odd");
    assert_eq!(sets(&reply["witnesses"]), ["0.5000: die(3)@1", "0.2000: die(1)@1"]);
    assert_eq!(sets(&reply["cuts"]), ["0.3000: not die(1)@1 not die(3)@1"]);
    assert_eq!(json(program, "both")["witness_count"], 0);
}

#[test]
fn the_coins_of_one_rule_are_told_apart_and_summed() {
    let program = "knows(a, b). knows(a, c).\n0.3::hears(X) :- knows(X, Y).\n";
    expect![[r#"
        hears(a): 0.51

        Holds if any of these 2 sets of facts holds
        1. 0.3
          hears(a) line 2 (0.3)
            knows(a,b) line 1
        2. 0.3
          hears(a) line 2 (0.3)
            knows(a,c) line 1
        They overlap, so their sum (0.6) is not the probability.

        Fails if all of these facts hold
        1. 0.49
          rule for hears(a) [Y = b] line 2 does not fire
          rule for hears(a) [Y = c] line 2 does not fire

        Depends most on
          derivative  if true  if false  fact
          +0.7        1        0.3       rule for hears(a) [Y = b] line 2
          +0.7        1        0.3       rule for hears(a) [Y = c] line 2

        By written probability
          derivative  value  coins  head
          +1.4        0.3    2      hears(X) line 2
    "#]]
    .assert_eq(&text(program, "hears(a)"));
}

#[test]
fn a_certain_atom_shows_its_shortest_proof() {
    let program =
        "e(a, b). e(b, c). e(c, d).\ne(a, c).\np(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), p(Y, Z).\n";
    expect![[r#"
        p(a,d): 1

        Certain, by this proof
          p(a,d) line 4
            p(a,c) line 3
              e(a,c) line 2
            p(c,d) line 3
              e(c,d) line 1
    "#]]
    .assert_eq(&text(program, "p(a, d)"));
}

#[test]
fn a_deep_proof_is_cut_visibly() {
    let program = "0.5::n(0).\nn(X) :- X > 0, Y is X - 1, n(Y).\n";
    let output = text(program, "n(5000)");
    assert!(output.contains("(and so on, not shown)") && output.lines().count() < 50, "{output}");
}

#[test]
fn counts_keep_all_their_digits() {
    let output = explain(&layered(100, 2), &["path(src,sink)", "--json", "--top", "1"]);
    assert!(
        output.stdout.contains(&format!("\"witness_count\":{},", 1u128 << 100)),
        "{}",
        output.stdout
    );
    assert_eq!(output.json()["witness_count_text"], "about 1.268e30");
}

#[test]
fn facts_in_other_files_have_their_names() {
    let folder = Folder::with(&[
        ("m.pl", ":- consult('facts.pl').\nq :- a.\n"),
        ("facts.pl", "\n0.5::a.\n"),
    ]);
    assert!(folder.problens(&["explain", "m.pl", "q"]).stdout.contains("a facts.pl line 2"));
}

#[test]
fn an_answer_that_an_error_could_change_is_withheld() {
    let program = "0.5::a.\n0.5::b.\nq :- a.\nq :- b c.\nr :- a.\n";
    let output = explain(program, &["q"]);
    assert_eq!((output.status, output.stdout.as_str()), (1, ""));
    assert!(output.stderr.contains("syntax-error") && output.stderr.contains("no explanation"));
    let reply = json(program, "q");
    assert!(
        reply["probability"].is_null()
            && reply["withheld"].is_string()
            && reply["witnesses"][0].is_null()
    );
    let unaffected = explain(program, &["r"]);
    assert_eq!((unaffected.status, unaffected.stdout.lines().next()), (1, Some("r: 0.5")));
    let contradicted = explain("0.5::a.\nevidence(a).\nevidence(a, false).\n", &["a"]);
    assert_eq!((contradicted.status, contradicted.stdout.as_str()), (1, ""));
}

#[test]
fn an_option_may_stand_between_the_file_and_the_atom() {
    let printed = |arguments| explain("0.25::a.", arguments).stdout;
    assert!(printed(&["--digits", "4", "a"]).starts_with("a: 0.25"));
    assert_eq!(
        explain("0.25::a.", &[]).stderr,
        "error: expected an atom to explain after the file\n"
    );
}

#[test]
fn bad_usage_is_status_two() {
    assert_eq!(explain(CITATIONS, &["reach(p3,"]).status, 2);
    assert_eq!(explain(CITATIONS, &["reach(p3,p1)", "--semiring", "tropical"]).status, 2);
    assert_eq!(Folder::with(&[]).problens(&["explain", "missing.pl", "a"]).status, 2);
}

#[test]
fn out_of_reach_it_still_gives_witnesses() {
    let mut program = String::from(
        "e(X, Y) :- link(X, Y).\ne(X, Y) :- link(Y, X).\nr(0).\nr(Y) :- r(X), e(X, Y).\n",
    );
    for (from, to) in (0..22).flat_map(|a| (a + 1..22).map(move |b| (a, b))) {
        program += &format!("0.1::link({from}, {to}).\n");
    }
    let output = explain(&program, &["r(21)", "--json", "--timeout", "3", "--top", "1"]);
    let reply = output.json();
    assert_eq!((output.status, &reply["exact"]), (3, &false.into()));
    assert_eq!(sets(&reply["witnesses"]), ["0.1000: link(0,21)@25"]);
    assert!(reply["lower"].as_f64() < reply["upper"].as_f64());
}

#[test]
fn a_recursion_down_a_long_list_is_explained_within_the_memory_limit() {
    let program = "0.9999::step([_|T]) :- step(T). step([]).
        q :- findall(X, between(1, 5000, X), L), step(L).";
    let output = super::explain(program, &["q", "--json", "--memory", "20", "--timeout", "120"]);
    assert!(output.stdout.len() < 10_000_000, "{} bytes", output.stdout.len());
    let explanation = output.json();
    let witness = &explanation["witnesses"][0];
    assert_eq!((&witness["size"], &explanation["partial"]), (&5000.into(), &true.into()));
    assert!(witness["facts"][0]["atom"].as_str().unwrap().chars().count() <= 2001);
}
