use serde_json::Value;

use super::fixture::{Fixture, probalog, problog, string};

/// The parts of a hover, which rules divide.
fn parts(mut fixture: Fixture) -> Vec<String> {
    let hover = fixture.try_ask("hover", Value::Null).unwrap();
    string(&hover["contents"]["value"]).split("\n\n---\n\n").map(str::to_owned).collect()
}

fn first(fixture: Fixture) -> String {
    parts(fixture).remove(0)
}

fn last(fixture: Fixture) -> String {
    parts(fixture).pop().unwrap()
}

const PEOPLE: &str = "person(ann). person(bob). person(cy).\nfriend(ann, bob).\nfriend(cy, bob).\n";

#[test]
fn a_predicate_shows_its_comment_and_counts() {
    let text = "\
% Not this one.

% Who *reaches* whom,
% in any <b>number</b> of steps.
path(X, Y) :- edge(X, Y). % nor this
path(a, a).
edge(a, b).
query(pa‸th(a, b)).";
    assert_eq!(
        last(problog(text)),
        "`path(X, Y)`: 1 fact, 1 rule\n\n```text\nWho *reaches* whom,\nin any <b>number</b> of steps.\n```"
    );
}

#[test]
fn counts_take_in_consulted_files_and_tables() {
    let files = [
        ("m.pl", ":- consult(more).\n:- csv_load('t.csv', food).\nquery(‸food(What))."),
        ("more.pl", "food(rice)."),
        ("t.csv", "name\nkale\nleek\n"),
    ];
    assert_eq!(last(Fixture::new(&files)), "`food(What)`: 3 facts");
}

#[test]
fn a_broken_statement_still_has_a_hover() {
    assert_eq!(parts(probalog("Edge(1, 2).\nP(x) :- ‸Edge(x, y), ")), ["`Edge(x, y)`: 1 fact"]);
}

#[test]
fn builtins_and_library_predicates_are_documented() {
    assert!(
        last(problog("n(X) :- X ‸is 1 + 2."))
            .starts_with("`X is Expression`: built in\n\n```text\n")
    );
    let member = last(problog(":- use_module(library(lists)).\nn(X) :- ‸member(X, [1])."));
    assert!(member.contains(": library(lists)\n\n```text\nX is an item"), "{member}");
}

#[test]
fn a_variable_shows_the_values_that_satisfy_the_body() {
    let rule = "social(‸X) :- person(X), friend(X, Y), person(Y).";
    assert_eq!(first(problog(&format!("{PEOPLE}{rule}"))), "`X` takes 2 values: `ann`, `cy`");
    assert_eq!(first(probalog("N(1) :: 0.5.\n? N(‸n).")), "`n` takes 1 value: `1`");
    assert_eq!(
        first(problog("n(‸N) :- between(10, 21, N).")),
        "`N` takes 12 values: `10`, `11`, `12`, `13`, `14`, `15`, `16`, `17`, `18`, `19` and 2 more"
    );
}

#[test]
fn a_variable_that_needs_a_caller_shows_what_the_queries_pass() {
    assert_eq!(
        first(problog("big(‸N) :- N > 1.\nquery(big(2)).\nquery(big(3)).")),
        "As the queries call this predicate, `N` takes 2 values: `2`, `3`"
    );
}

#[test]
fn a_weight_shows_how_many_coins_it_makes() {
    assert_eq!(
        first(problog(&format!("{PEOPLE}0.‸3::popular(Y) :- friend(X, Y)."))),
        "This rule makes 2 independent coins, one for each instance of `Y`, `X`"
    );
    assert_eq!(
        first(problog(&format!("{PEOPLE}0.5::tea(P); ‸0.5::coffee(P) :- person(P)."))),
        "This rule makes 3 independent choices, one for each instance of `P`"
    );
    assert_eq!(
        first(problog("‸0.5::heads(N).\nquery(heads(1)).\nquery(heads(2)).")),
        "As the queries call it, this rule makes 2 independent coins, one for each instance of `N`"
    );
    assert_eq!(first(problog("‸0.5::rain.")), "This makes one coin");
}
