use serde_json::{Value, json};

use super::fixture::{Fixture, items, probalog, problog, string};

fn offered(fixture: &mut Fixture) -> Vec<Value> {
    items(&fixture.try_ask("completion", Value::Null).unwrap()["items"])
}

fn labels(mut fixture: Fixture) -> Vec<String> {
    offered(&mut fixture).iter().map(|item| string(&item["label"]).to_owned()).collect()
}

/// The last line after accepting the first item.
fn accepted(mut fixture: Fixture) -> String {
    let edit = offered(&mut fixture)[0]["textEdit"].clone();
    fixture.editor.applied(&fixture.names[0], &[edit]).lines().last().unwrap().to_owned()
}

const GRAPH: &str = "0.5::edge(a, b).\n0.5::edge(b, c).\npath(From, To) :- edge(From, To).\n";

#[test]
fn a_predicate_comes_with_placeholders_named_by_its_rules() {
    assert_eq!(
        accepted(problog(&format!("{GRAPH}far(X) :- pat‸"))),
        "far(X) :- path(${1:From}, ${2:To})"
    );
    assert_eq!(accepted(probalog("Edge(1, 2).\n? E‸")), "? Edge(${1:arg1}, ${2:arg2})");
    assert_eq!(accepted(probalog("Rain() :: 0.5.\n! ~R‸")), "! ~Rain()");
}

#[test]
fn only_the_name_is_inserted_before_a_bracket_or_without_snippets() {
    assert_eq!(accepted(problog(&format!("{GRAPH}query(pa‸(a, b))."))), "query(path(a, b)).");
    let plain = json!({"capabilities": {}});
    assert_eq!(
        accepted(Fixture::for_client(&[("m.pl", &format!("{GRAPH}q :- pat‸"))], plain)),
        "q :- path"
    );
}

#[test]
fn a_new_statement_offers_keywords_and_what_is_still_undefined() {
    let labels = labels(problog(&format!("{GRAPH}q :- exit(a), e =.. L.\ne‸")));
    assert_eq!(labels, ["query", "evidence", "edge/2", "exit/1"]);
    assert_eq!(accepted(problog("evi‸")), "evidence(${1:Goal}, ${2:true}).");
}

#[test]
fn an_argument_offers_variables_and_the_constants_seen_there() {
    assert_eq!(labels(problog(&format!("{GRAPH}far(X, Y) :- edge(X, ‸"))), ["X", "Y", "b", "c"]);
    assert_eq!(labels(problog(&format!("{GRAPH}query(edge(‸, c))."))), ["a", "b"]);
    assert_eq!(labels(problog("a.\nevidence(a, ‸")), ["true", "false"]);
}

#[test]
fn constants_are_followed_through_rules() {
    assert_eq!(labels(problog(&format!("{GRAPH}query(path(a, ‸"))), ["b", "c"]);
}

#[test]
fn a_string_is_completed_whether_or_not_it_is_closed() {
    let facts = "Likes(\"zoë\", \"tea\").\n";
    assert_eq!(accepted(probalog(&format!("{facts}? Likes(\"z‸"))), "? Likes(\"zoë\"");
    assert_eq!(
        accepted(probalog(&format!("{facts}? Likes(\"zoë\", \"‸\")."))),
        "? Likes(\"zoë\", \"tea\")."
    );
}

#[test]
fn a_body_offers_builtins_and_loaded_libraries() {
    assert_eq!(accepted(problog("n(X) :- betw‸")), "n(X) :- between(${1:Low}, ${2:High}, ${3:X})");
    assert_eq!(
        labels(problog(":- use_module(library(lists)).\nn(X) :- memberc‸")),
        ["memberchk/2"]
    );
    assert_eq!(labels(problog("n(X) :- memberc‸")), [""; 0]);
    assert_eq!(labels(probalog("N(x) :- Betw‸")), [""; 0]);
}

#[test]
fn a_goal_inside_a_builtin_is_a_goal() {
    assert_eq!(labels(problog(&format!("{GRAPH}all(L) :- findall(X, edg‸"))), ["edge/2"]);
}

#[test]
fn consulted_files_and_tables_count() {
    let files = [
        ("m.pl", ":- consult(graph).\n:- csv_load('t.csv', edible).\nquery(ed‸"),
        ("graph.pl", GRAPH),
        ("t.csv", "food\nkale\n"),
    ];
    assert_eq!(labels(Fixture::new(&files)), ["edible/1", "edge/2"]);
}

#[test]
fn a_comment_or_a_closing_quote_offers_nothing() {
    assert_eq!(labels(probalog("P(\"a\"). ? P(\"a\"‸")), [""; 0]);
    assert_eq!(labels(problog(&format!("{GRAPH}% ed‸"))), [""; 0]);
}

#[test]
fn a_long_list_is_cut_and_narrows_with_typing() {
    let facts: String = (0..2000).rev().map(|number| format!("node(n{number}).\n")).collect();
    let list = problog(&format!("{facts}query(node(‸")).try_ask("completion", Value::Null).unwrap();
    assert_eq!((items(&list["items"]).len(), &list["isIncomplete"]), (200, &json!(true)));
    assert_eq!(labels(problog(&format!("{facts}query(node(n1‸")))[0], "n1");
}
