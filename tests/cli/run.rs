use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect;
use serde_json::json;

use crate::support::command::{BINARY, Folder, Output, run};

const WET: &str = "0.5::rain.\n0.2::sprinkler.\nwet :- rain.\nwet :- sprinkler.\n";

fn printed(name: &str, text: &str, options: &[&str]) -> Output {
    Folder::with(&[(name, text)]).problens(&[&["run", name], options].concat())
}

#[test]
fn prints_answers_in_the_order_of_the_queries() {
    let output = printed(
        "m.pl",
        &format!("{WET}evidence(wet).\nquery(sprinkler).\nquery(rain).\nquery(rain)."),
        &[],
    );
    assert_eq!(
        (output.status, &*output.stdout, &*output.stderr),
        (0, "sprinkler: 0.33333333\nrain: 0.83333333\n", "")
    );
}

#[test]
fn json_has_the_documented_shape() {
    let output = run("m.pl", "0.1::a.\nquery(a).\n");
    let answer = json!({"atom": "a", "line": 2, "probability": 0.1, "log10": -1.0, "exact": true});
    let evidence = json!({"probability": 1.0, "log10": 0.0});
    assert_eq!(
        output.json(),
        json!({"answers": [answer], "evidence": evidence, "diagnostics": []})
    );
}

#[test]
fn json_gives_the_probability_of_all_the_evidence_however_small() {
    let text = "0.5::a. 0.01::s(_). evidence(a, false). evidence(s(N)) :- between(1, 200, N).";
    let evidence = &run("m.pl", text).json()["evidence"];
    assert!((evidence["log10"].as_f64().unwrap() - (0.5f64.log10() - 400.0)).abs() < 1e-9);
}

#[test]
fn probalog_conditions_on_the_observations_above() {
    let text =
        "A() :: 0.5. B() :: 0.5. C() :- A(). C() :- B().\n? A(). ! C(). ? A(). ! ~B(). ? A().";
    run("m.probalog", text).assert_answers(&[("A()", 0.5), ("A()", 2.0 / 3.0), ("A()", 1.0)]);
}

#[test]
fn other_queries_are_asked_under_all_the_evidence() {
    let text = "? A(). A() :: 0.5. B() :: 0.5. C() :- A(). C() :- B(). ! C().";
    let output = printed("m.pdl", text, &["--query", "B()", "--query", "C()", "--digits", "4"]);
    assert_eq!(output.stdout, "B(): 0.6667\nC(): 1\n");
}

#[test]
fn asking_for_an_unknown_predicate_is_an_error() {
    let output = printed("m.pl", WET, &["--query", "wett"]);
    assert_eq!((output.status, &*output.stdout), (1, ""));
    assert!(output.stderr.contains("wett"), "{}", output.stderr);
}

#[test]
fn extreme_values_are_not_rounded_to_certainty() {
    let text = "0.01::s(_).\nall(0).\nall(N) :- N > 0, s(N), M is N-1, all(M).\nquery(all(200)).\nquery(\\+all(6)).";
    assert_eq!(printed("m.pl", text, &[]).stdout, "all(200): 1.0e-400\n\\+all(6): 1 - 1.0e-12\n");
    let log10 = run("m.pl", text).json()["answers"][0]["log10"].as_f64().unwrap();
    assert!((log10 + 400.0).abs() < 1e-9, "{log10}");
}

#[test]
fn an_answer_that_a_broken_statement_could_change_is_withheld() {
    let output = run("m.pl", &format!("{WET}wet :- hose(.\nquery(wet).\nquery(rain).\n"));
    output.assert_answers(&[("rain", 0.5)]);
    assert_eq!((output.status, output.codes()), (1, vec!["syntax-error@5".to_owned()]));
}

#[test]
fn a_contradiction_withholds_even_unrelated_answers_that_it_conditions() {
    let text = "A() :: 0.5.\nB() :: 0.3.\n! A().\n? B().\n! ~A().\n? B().\n";
    let output = run("m.probalog", text);
    output.assert_answers(&[("B()", 0.3)]);
    assert_eq!((output.status, output.codes()), (1, vec!["contradictory-evidence@5".to_owned()]));
}

#[test]
fn a_contradiction_is_not_claimed_while_a_broken_rule_could_lift_it() {
    let output =
        run("m.pl", "0.5::a.\nb :- a.\nb :- (.\nevidence(b).\nevidence(a, false).\nquery(a).\n");
    assert_eq!((output.answers(), output.codes()), (vec![], vec!["syntax-error@3".to_owned()]));
}

#[test]
fn bad_usage_and_unreadable_files_exit_with_2() {
    let folder = Folder::with(&[("m.txt", WET), ("m.pl", WET)]);
    let complaint = |arguments: &[&str]| {
        let output = folder.problens(arguments);
        assert_eq!((output.status, &*output.stdout), (2, ""));
        output.stderr.lines().next().unwrap().to_owned() + "\n"
    };
    let complaints = [
        complaint(&["run", "absent.pl"]),
        complaint(&["run", "m.txt"]),
        complaint(&["run", "."]),
        complaint(&["run", "m.pl", "--query", "wet("]),
        complaint(&["run", "m.pl", "--timeout", "0"]),
    ];
    expect![[r#"
        error: cannot read absent.pl: there is no such file
        error: cannot read m.txt: its name does not tell its dialect; pass --dialect probalog or --dialect problog
        error: cannot read .: it is a directory
        error: cannot ask `wet(`: expected a term
        error: invalid value '0' for '--timeout <SECONDS>': expected a number above 0
    "#]].assert_eq(&complaints.concat());
}

fn piped(arguments: &[&str], text: &str) -> std::process::Child {
    let mut command = Command::new(BINARY);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.spawn().unwrap();
    process.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    process
}

#[test]
fn reads_standard_input() {
    let output =
        piped(&["run", "-"], "#lang probalog\nA() :: 0.25.\n? A().").wait_with_output().unwrap();
    assert_eq!(output.stdout, b"A(): 0.25\n");
}

#[test]
fn a_closed_output_pipe_does_no_harm() {
    let mut process =
        piped(&["run", "-", "--dialect", "problog"], "n(X) :- between(1, 30000, X). query(n(_)).");
    drop(process.stdout.take());
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::with(&[("m.pl", "a(.")]);
    let is_coloured = |variables: &[&str]| {
        let mut command = Command::new(BINARY);
        command.arg("run").arg(folder.path("m.pl")).env_remove("NO_COLOR");
        Output::of(command.envs(variables.iter().map(|name| (name, "1")))).stderr.contains('\u{1b}')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_name_the_commands() {
    let script = Folder::with(&[]).problens(&["completions", "bash"]).stdout;
    assert!(script.contains("--timeout") && script.contains("explain"));
}
