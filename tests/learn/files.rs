//! Reading examples, and writing the fitted program.

use std::fs;

use super::{examples, learn, values};
use crate::support::command::Folder;

#[test]
fn every_way_to_write_an_example() {
    let data = "--------\r\n% one\r\nevidence(a).\r\n\r\nevidence(\\+b).\r\n  --- two\r\n\
        observe(a). evidence(b, none).\n---\n---\nevidence(not a, false). evidence(not(b)).\n---\n\
        evidence(a,false). query(a). evidence(b, 'true'). evidence(\\+ c(_), true).\n-----";
    let output = learn("t(_)::a. t(_)::b. c(1) :- a.", ("d.pl", data), &["--json"]);
    assert_eq!((values(&output), output.codes()), (vec![0.75, 0.333333], vec![]));
}

#[test]
fn an_example_is_a_program_of_its_own() {
    let data = "n(1). n(2). n(3).\nevidence(c(X)) :- n(X).\n---\nv(1, false).\nevidence(c(X), T) :- v(X, T).";
    assert_eq!(values(&learn("t(_)::c(_).", ("d", data), &["--json"])), [0.75]);
    let output = learn("n(1). t(_)::c(_).", ("d", "evidence(c(X)) :- n(X)."), &["--json"]);
    assert_eq!((output.codes(), output.status), (vec!["undefined-predicate@1".into()], 1));
}

#[test]
fn mistakes_in_examples_have_their_places() {
    let codes = |data| learn("t(_)::a.", ("d", data), &["--json"]).codes();
    let data = "evidence(a, 1).\n---\nevidence(a true).\n---\nevidence(3).\n---\na.\n";
    let malformed = |line| format!("malformed-statement@{line}");
    assert_eq!(codes(data), [malformed(1), "syntax-error@3".into(), malformed(5), malformed(7)]);
    assert_eq!(codes("evidence(a).\nevidense(a, false).\n"), [malformed(2)]);
    assert_eq!(codes("evidence(a).\ndo(a).\n"), ["unsupported@2"]);
    assert_eq!(codes("---\n"), ["unreadable-file@1"]);
}

#[test]
fn rows_of_a_table_are_examples() {
    let model = "t(_)::sky('Clear'); t(_)::sky(dull). t(_, S)::wet(1, a) :- sky(S). t(_)::n(2); t(_)::n('3').";
    let rows = "sky,\"wet(1, a)\",n\nClear,FALSE,2\nClear,,3\ndull,true,3\nClear,0,3\n,,2\n";
    let output = learn(model, ("d.csv", rows), &["--json"]);
    assert_eq!(values(&output), [0.75, 0.25, 0.0, 1.0, 0.4, 0.6], "{}", output.stdout);
    let codes = |rows| learn("t(_)::a. t(_)::b.", ("d.csv", rows), &["--json"]).codes();
    assert_eq!(codes("a,b\ntrue,false\ntrue,maybe\n"), ["unreadable-file@3"]);
    assert_eq!(codes("a,c\ntrue,false\n"), ["undefined-predicate@2"]);
    assert_eq!(codes("a,b\n1.0,0.0\n,1.0\n"), [""; 0]);
}

#[test]
fn several_files_are_joined() {
    let files =
        [("m.pl", "t(_)::a."), ("one", "evidence(a)."), ("two.csv", "a\nfalse\ntrue\ntrue\n")];
    assert_eq!(
        Folder::with(&files).problens(&["learn", "m.pl", "one", "two.csv"]).stdout,
        "0.75::a."
    );
}

#[test]
fn check_judges_examples_as_part_of_their_model() {
    let files = [("m.pl", ":- learn_from('d.pl').\nt(_)::a."), ("d.pl", &examples("a | a -a"))];
    let output = Folder::with(&files).problens(&["check", "--json", "."]);
    assert_eq!(output.codes(), ["contradictory-evidence@4"]);
}

#[test]
fn writing_changes_only_the_weights() {
    let folder = Folder::with(&[("d", &examples("3*a b | -a b"))]);
    folder.write(
        "m.pl",
        b"\xEF\xBB\xBF% caf\xE9 t(_)\r\nt(_) :: a. % \xC3\xA9\xFF\r\nt( 0.1 )::b.\r\nquery(a).",
    );
    assert_eq!(folder.problens(&["learn", "m.pl", "d", "-o", "new.pl"]).stdout, "");
    assert_eq!(folder.problens(&["learn", "m.pl", "d", "-o", "m.pl"]).status, 0);
    let fitted = b"\xEF\xBB\xBF% caf\xE9 t(_)\r\n0.75 :: a. % \xC3\xA9\xFF\r\n1.0::b.\r\nquery(a).";
    for name in ["m.pl", "new.pl"] {
        assert_eq!(fs::read(folder.path(name)).unwrap(), fitted);
    }
}

#[test]
fn nothing_is_written_over_the_examples_or_after_an_error() {
    let files = [("m.pl", "t(_)::a."), ("d", "evidence(a)."), ("bad", "evidence(b).")];
    let folder = Folder::with(&files);
    assert_eq!(folder.problens(&["learn", "m.pl", "d", "-o", "./d"]).status, 2);
    assert_eq!(folder.problens(&["learn", "m.pl", "bad", "-o", "m.pl"]).status, 1);
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path(name)).unwrap(), text);
    }
}

#[test]
fn a_clause_with_a_key_becomes_one_for_each_value_and_stays_for_the_others() {
    let written = |model, data| learn(model, ("d", &examples(data)), &[]).stdout;
    assert_eq!(
        written("n(a). n(-1).\nt(_, X)::c(X) :- n(X). % c\n", "c(a) -c(-1)"),
        "n(a). n(-1).\n0.0::c((-1)) :- n((-1)).\n1.0::c(a) :- n(a). % c\n"
    );
    assert_eq!(
        written("n(1). m(2).\nt(_, X)::a :- X \\== 1, n(X), \\+ m(X).", "a"),
        "n(1). m(2).\n1.0::a :- X \\== 1, n(X), \\+ m(X), X == 1."
    );
    assert_eq!(
        written("n(1).\nt(_, X)::a :- findall(X, n(X), [_]), n(X).", "a"),
        "n(1).\n1.0::a :- findall(X, n(X), [_]), n(X), X == 1."
    );
    assert_eq!(written("t(_, X)::c(X).", "c(1)"), "1.0::c(1).\nt(_, X)::c(X) :- X \\== 1.");
    assert_eq!(
        written("n(1). m(2).\nt(_, X, Y)::c(X, Y) :- n(X); m(Y).", "-c(1,1)"),
        "n(1). m(2).\n0.0::c(1, 1) :- n(1); m(1).\nt(_, X, Y)::c(X, Y) :- (n(X); m(Y)), [X, Y] \\== [1, 1]."
    );
}
