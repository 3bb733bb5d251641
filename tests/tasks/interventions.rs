use super::problens;
use crate::support::command::{Folder, run};

const CHAIN: &str = "0.5::a. 0.5::b :- a. 0.8::c :- b.\n";

#[test]
fn effects_change_and_causes_do_not() {
    let output = run("m.pl", &format!("{CHAIN} do(b). query(a). query(b). query(c)."));
    output.assert_answers(&[("a", 0.5), ("b", 1.0), ("c", 0.8)]);
    assert_eq!(output.codes(), [""; 0]);
    let output = run("m.pl", &format!("{CHAIN} do(\\+b). query(c)."));
    output.assert_answers(&[("c", 0.0)]);
    assert_eq!(output.codes(), [""; 0]);
}

#[test]
fn evidence_is_about_the_actual_world() {
    let text = "0.5::a. 0.5::b. c :- a. c :- b. evidence(c). do(a, false). query(c).";
    run("m.pl", text).assert_answers(&[("c", 2.0 / 3.0)]);
    let text = "0.0::forced. open :- forced. evidence(open). do(forced). query(open).";
    assert_eq!(run("m.pl", text).status, 1);
}

#[test]
fn only_one_instance_is_set_also_of_a_closure_or_a_general_fact() {
    let text = "e(1, 2). e(2, 3). 0.5::e(1, 3). p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z).
        do(p(1, 2), false). query(p(1, _)). query(p(2, 3)).";
    run("m.pl", text).assert_answers(&[("p(1,3)", 0.5), ("p(2,3)", 1.0)]);
    let text = "0.5::c(_). do(c(1)). both :- c(1), c(2). query(both).";
    run("m.pl", text).assert_answers(&[("both", 0.5)]);
}

#[test]
fn a_variable_of_a_network_is_left_with_one_state() {
    let network = "variable Rain { type discrete [ 3 ] { yes, no, hail }; }
        variable Lawn { type discrete [ 2 ] { wet, dry }; }
        probability ( Rain ) { table 0.2, 0.8, 0; }
        probability ( Lawn | Rain ) { (yes) 0.9, 0.1; (no) 0.3, 0.7; (hail) 0.6, 0.4; }";
    let folder = Folder::with(&[("n.bif", network)]);
    let ask = |options: &[&str]| {
        folder.problens(&[&["run", "n.bif", "--json", "--query", "'Lawn'(_)"], options].concat())
    };
    let lawn = |wet| [("'Lawn'(dry)", 1.0 - wet), ("'Lawn'(wet)", wet)];
    ask(&["--do", "'Rain'(yes)"]).assert_answers(&lawn(0.9));
    ask(&["--do", "'Rain'(hail)"]).assert_answers(&lawn(0.6));
    ask(&["--do", "'Rain'(no)", "--do", "\\+'Rain'(yes)"]).assert_answers(&lawn(0.3));
    ask(&["--do", "'Rain'(yes)", "--evidence", "'Rain'(no)"]).assert_answers(&lawn(0.9));
    assert_eq!(
        ask(&["--do", "'Rain'(yes)", "--do", "'Rain'(no)"]).codes(),
        ["malformed-statement@2"]
    );
    assert_eq!(ask(&["--do", "'Rain'(snow)"]).codes(), ["malformed-statement@1"]);
}

#[test]
fn an_action_overrides_negated_heads_and_reaches_new_clauses() {
    let text = "a. \\+a :- true. 0.3::b :- a. do(a). query(b).";
    run("m.pl", text).assert_answers(&[("b", 0.3)]);
    run("m.pl", "0.3::b :- input. do(input). query(b).").assert_answers(&[("b", 0.3)]);
}

#[test]
fn findall_sees_the_atom_once_or_not_at_all() {
    let text = "0.5::p(1). p(2). p(3). n(N) :- findall(X, p(X), L), length(L, N).
        do(p(1)). do(p(2), false). do(p(4)). query(n(_)).";
    run("m.pl", text).assert_answers(&[("n(3)", 1.0)]);
}

#[test]
fn a_program_that_calls_do_keeps_its_meaning() {
    let text = "0.5::a. do(a). do(go, 0). b :- do(a), do(go, 0). query(a). query(b).";
    run("m.pl", text).assert_answers(&[("a", 0.5), ("b", 1.0)]);
    problens("run", text, &["--json", "--do", "a"]).assert_answers(&[("a", 1.0), ("b", 1.0)]);
}

#[test]
fn what_cannot_be_obeyed_withholds_every_answer() {
    for (action, code) in [
        ("do(b, flase).", "malformed-statement@2"),
        ("do(p(_)).", "malformed-statement@2"),
        (":- do(b).", "malformed-statement@2"),
        ("do(b) :- a.", "malformed-statement@2"),
        ("do(b). do(b, false).", "malformed-statement@2"),
        ("do(b c).", "syntax-error@2"),
        ("do(b). c :- subquery(b, P), P > 0.9.", "unsupported@2"),
        ("p(1). do(p(2)). evidence(p(_)).", "unsupported@2"),
    ] {
        let output = run("m.pl", &format!("{CHAIN}{action}\nquery(c)."));
        assert!(output.status == 1 && output.codes().contains(&code.into()), "{}", output.stdout);
        assert_eq!(output.answers(), [], "{action}");
    }
    assert_eq!(
        run("m.pl", &format!("{CHAIN}do(bb).\nquery(c).")).codes(),
        ["undefined-predicate@2"]
    );
}

#[test]
fn a_bad_action_is_not_ignored_in_a_file_with_no_query() {
    let text = "0.5::a(1). 0.5::b :- a(1). do(a(_)).";
    let output = problens("run", text, &["--json", "--query", "b"]);
    assert_eq!((output.codes(), output.answers()), (vec!["malformed-statement@1".into()], vec![]));
    assert_eq!(problens("run", "do(ann, chores).", &["--json"]).status, 0);
}

#[test]
fn options_observe_and_intervene_in_both_dialects() {
    let probalog = "A(1)::0.5.\nN(1)::0.5.\nB(x) :- A(x), N(x).\n? A(1).\n? B(1).\n";
    let folder = Folder::with(&[("m.probalog", probalog)]);
    let ask =
        |options: &[&str]| folder.problens(&[&["run", "--json", "m.probalog"], options].concat());
    ask(&["--evidence", "B(1)"]).assert_answers(&[("A(1)", 1.0), ("B(1)", 1.0)]);
    ask(&["--do", "B(1)"]).assert_answers(&[("A(1)", 0.5), ("B(1)", 1.0)]);
    ask(&["--evidence", "~B(1)", "--do", "A(1)"])
        .assert_answers(&[("A(1)", 1.0), ("B(1)", 1.0 / 3.0)]);

    let options = ["--json", "--query", "c", "--evidence", "\\+b", "--do", "a"];
    problens("run", CHAIN, &options).assert_answers(&[("c", 0.8 / 3.0)]);
    assert_eq!(problens("run", CHAIN, &["--evidence", "a). query(b"]).status, 2);
    assert_eq!(problens("run", CHAIN, &["--query", "a", "--evidence", "typo"]).status, 1);
}

#[test]
fn an_explanation_leaves_out_the_causes_that_are_cut_off() {
    let json = problens("explain", CHAIN, &["c", "--json", "--do", "b"]).json();
    assert_eq!(json["probability"], 0.8);
    let facts = json["witnesses"][0]["facts"].as_array().unwrap();
    assert_eq!(facts.iter().map(|it| it["atom"].as_str().unwrap()).collect::<Vec<_>>(), ["c"]);
    let text = problens("explain", &format!("{CHAIN}do(b, false)."), &["c"]).stdout;
    assert!(text.contains("line 2: this intervention makes it false"), "{text}");
}

#[test]
fn an_action_that_nothing_matches_is_a_warning() {
    let codes = |rest: &str| run("m.pl", &format!("0.5::w(rain).\n{rest} query(a).")).codes();
    assert_eq!(codes("a :- w(rain). do(w(rian))."), ["unmatched-constant@2"]);
    assert_eq!(codes("a :- w(rain). do(w(rain), false)."), [""; 0]);
    assert_eq!(codes("a :- w(_). do(w(hail))."), [""; 0]);
    assert_eq!(codes("a :- w(rain); w(hail). do(w(hail))."), [""; 0]);
}
