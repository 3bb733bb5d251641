use expect_test::expect;

use crate::support::command::Folder;

#[test]
fn shows_each_mistake_in_its_source() {
    let text = "0.1::pump.\n0.5::night.\ndry :- pump.\nevidence(dry).\nevidence(night).\nevidence(pump, false).\n";
    let output = Folder::with(&[("tank.pl", text)]).problens(&["check", "tank.pl"]);
    assert_eq!((output.status, &*output.stdout), (1, ""));
    expect![[r#"
        error[contradictory-evidence]: observing that `pump` is false contradicts an earlier observation: `dry` needs `pump`, and it is observed false
         --> tank.pl:6:1
          |
        4 | evidence(dry).
          | -------------- observed here: `dry` is true
        5 | evidence(night).
        6 | evidence(pump, false).
          | ^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: Remove the observation that `pump` is false
          = fix: Remove the observation that `dry` is true

        1 file: 1 error
    "#]].assert_eq(&output.stderr);
}

#[test]
fn a_folder_is_searched_and_a_shared_file_reported_once() {
    let folder = Folder::with(&[
        ("a.pl", ":- consult('deep/shared').\nquery(x)."),
        ("deep/shared.pl", "x.\n1.5::y."),
        ("other.rkt", "#lang racket\n(+ 1 2)"),
        ("notes.txt", "a(."),
        ("node_modules/tool.pl", "a(."),
    ]);
    let output = folder.problens(&["check", "--json", "."]);
    assert_eq!(
        output.codes().iter().filter(|it| !it.starts_with("unused")).collect::<Vec<_>>(),
        ["invalid-probability@2"]
    );
}

#[test]
fn an_unreadable_file_does_not_hide_the_mistakes_of_others() {
    let output =
        Folder::with(&[("a.pl", "a(.")]).problens(&["check", "--json", "absent.pl", "a.pl"]);
    assert_eq!((output.status, output.codes()), (2, vec!["syntax-error@1".to_owned()]));
}

#[test]
fn columns_count_characters() {
    let output = Folder::with(&[("a.pl", "'été😀'. 2::b.")]).problens(&["check", "--json", "a.pl"]);
    let diagnostics = output.json()["diagnostics"].as_array().unwrap().clone();
    assert_eq!(diagnostics.iter().find(|it| it["severity"] == "error").unwrap()["column"], 9);
}

#[test]
fn of_two_observations_that_imply_each_other_only_one_is_redundant() {
    let text = "0.5::a.\n0.5::c.\nb :- a.\nevidence(a).\nevidence(b).\nevidence(c).\nquery(a).\n";
    let output = Folder::with(&[("a.pl", text)]).problens(&["check", "--json", "a.pl"]);
    assert_eq!(output.codes(), ["redundant-evidence@5"]);
}

#[test]
fn in_probalog_a_later_observation_does_not_make_an_earlier_one_redundant() {
    let text = "A() :: 0.5. B() :: 0.5. C() :- A(). C() :- B().\n! C().\n? A().\n! B().\n? A().\n";
    let output = Folder::with(&[("a.pdl", text)]).problens(&["check", "--json", "a.pdl"]);
    assert_eq!(output.codes(), [""; 0]);
}

#[test]
fn a_consulted_file_is_judged_as_part_of_its_program() {
    let folder = Folder::with(&[
        ("facts.pl", "0.5::rain."),
        ("main.pl", ":- consult(facts), consult(questions)."),
        ("questions.pl", ":- consult(rules).\nquery(wet)."),
        ("rules.pl", "wet :- rain."),
    ]);
    let output = folder.problens(&["check", "."]);
    assert_eq!((output.status, &*output.stderr), (0, "4 files: no mistakes found\n"));
}

#[test]
fn files_in_other_languages_are_neither_judged_nor_rewritten() {
    let others = [
        ("tool.pl", "use strict;\n\n\n\nprint <<END;\n0.5 :: a.\nquery( a ).\nEND\n"),
        ("prolog.pl", "main:-missing( 1 )."),
    ];
    let folder = Folder::with(&others);
    folder.write("model.pl", "#!/usr/bin/env problog\n:- consult(rules).\n0.5 :: a.\nquery(b).");
    folder.write("rules.pl", "b:-a.");
    assert_eq!(folder.problens(&["check", "."]).stderr, "2 files: no mistakes found\n");
    assert_eq!(folder.problens(&["fmt", "."]).status, 0);
    assert_eq!(folder.problens(&["fmt", "tool.pl"]).status, 2);
    let model = "#!/usr/bin/env problog\n:- consult(rules).\n0.5::a.\nquery(b).\n";
    for (name, text) in others.into_iter().chain([("model.pl", model), ("rules.pl", "b :- a.\n")]) {
        assert_eq!(std::fs::read_to_string(folder.path(name)).unwrap(), text);
    }
}

#[test]
fn an_observation_below_the_last_query_is_used_by_a_query_from_outside() {
    let folder = Folder::with(&[("a.pdl", "A() :: 0.3.\nB() :- A().\n? A().\n! B().\n")]);
    assert_eq!(folder.problens(&["run", "--json", "a.pdl"]).codes(), ["unused-observation@4"]);
    assert_eq!(folder.problens(&["run", "--json", "a.pdl", "--query", "A()"]).codes(), [""; 0]);
}

#[test]
fn every_redundant_observation_among_many_is_found() {
    let pair = |it| format!("0.5::a{it}. b{it} :- a{it}, c. evidence(b{it}). evidence(a{it}).\n");
    let text = format!("0.5::c.\n{}query(c).\n", (0..12).map(pair).collect::<String>());
    let output = Folder::with(&[("a.pl", &text)]).problens(&["check", "--json", "a.pl"]);
    let expected: Vec<_> = (2..14).map(|line| format!("redundant-evidence@{line}")).collect();
    assert_eq!(output.codes(), expected);
}
