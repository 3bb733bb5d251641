use serde_json::{Value, json};

use super::fixture::{Fixture, probalog, problog};

fn definitions(mut fixture: Fixture) -> String {
    let found = fixture.ask("definition", Value::Null);
    fixture.marked(&found)
}

fn references(mut fixture: Fixture, with_definitions: bool) -> String {
    let found =
        fixture.ask("references", json!({"context": {"includeDeclaration": with_definitions}}));
    fixture.marked(&found)
}

#[test]
fn a_predicate_is_defined_by_the_clauses_of_its_arity() {
    assert_eq!(
        definitions(problog("p(1). p(1, 2). 0.5::q; 0.5::p(2). p(X) :- r(X). query(‸p(1)).")),
        "«p»(1). p(1, 2). 0.5::q; 0.5::«p»(2). «p»(X) :- r(X). query(p(1))."
    );
    assert_eq!(definitions(probalog("É(\"😀\"). É(1). ? É‸(1).")), "«É»(\"😀\"). «É»(1). ? É(1).");
    assert_eq!(definitions(problog(":- dynamic p/1. q :- ‸p(1).")), ":- dynamic «p»/1. q :- p(1).");
}

#[test]
fn a_variable_is_defined_at_its_first_place_and_a_constant_at_its_first_fact() {
    assert_eq!(
        definitions(problog("o(X). p(X) :- q(Y), r(Y, ‸X).")),
        "o(X). p(«X») :- q(Y), r(Y, X)."
    );
    assert_eq!(definitions(problog("query(p(‸a)). p(a). q(a).")), "query(p(a)). p(«a»). q(a).");
}

#[test]
fn definitions_lead_into_consulted_files_and_tables() {
    let with = |main| Fixture::new(&[("m.pl", main), ("lib.pl", "p(1)."), ("t.csv", "n\n1")]);
    assert_eq!(definitions(with(":- consult(lib). query(‸p(1)).")), "[lib.pl] «p»(1).");
    assert_eq!(definitions(with(":- consult(‸lib).")), "[lib.pl] «»p(1).");
    assert_eq!(definitions(with(":- csv_load('t.csv', t). query(‸t(1)).")), "[t.csv] «»n\n1");
}

#[test]
fn the_definition_of_a_variable_of_a_network_is_its_table() {
    let network = "variable A { type discrete [1] { a }; } probability ( A ) { table 1; }";
    let files = [("m.pl", ":- consult('n.bif'). query(‸'A'(a))."), ("n.bif", network)];
    assert_eq!(
        definitions(Fixture::new(&files)),
        "[n.bif] variable A { type discrete [1] { a }; } «probability ( A )» { table 1; }"
    );
}

#[test]
fn references_tell_predicates_from_data() {
    let text =
        "‸rain. wet :- \\+ rain, findall(rain, 'rain', L), maplist(rain, L). evidence(rain).";
    assert_eq!(
        references(problog(text), false),
        "rain. wet :- \\+ «rain», findall(rain, «'rain'», L), maplist(rain, L). evidence(«rain»)."
    );
    assert_eq!(
        references(problog("a(‸a, \"a\", a(1)). b([a])."), true),
        "a(«a», \"a\", a(1)). b([«a»])."
    );
}

#[test]
fn references_reach_closed_programs_that_consult_the_file() {
    let files = [
        ("lib.pl", "‸p(1)."),
        ("user.pl", ":- consult(lib). query(p(1))."),
        ("stranger.pl", "p(2). query(p(2))."),
    ];
    assert_eq!(
        references(Fixture::new(&files), true),
        "[lib.pl] «p»(1).\n[user.pl] :- consult(lib). query(«p»(1))."
    );
}

#[test]
fn highlights_keep_a_variable_to_its_statement() {
    let mut fixture = problog("o(X). p(X, _) :- q(‸X, _).");
    let found = fixture.ask("documentHighlight", Value::Null);
    assert_eq!(fixture.marked(&found), "o(X). p(«X», _) :- q(«X», _).");
    assert_eq!([&found[0]["kind"], &found[1]["kind"]], [3, 2]);

    let mut fixture = problog("p(‸_, _).");
    let found = fixture.ask("documentHighlight", Value::Null);
    assert_eq!(fixture.marked(&found), "p(«_», _).");
}

#[test]
fn consulted_files_are_links() {
    let main = ":- use_module(library(lists)), consult('sub/lib.pl'), csv_load('t.csv', t).";
    let mut fixture = Fixture::new(&[("m.pl", main), ("sub/lib.pl", ""), ("t.csv", "n\n")]);
    let links = fixture.ask("documentLink", Value::Null);
    let link = |it: &Value| {
        format!("{} {}", fixture.text_of(&it["range"]), fixture.editor.name(&it["target"]))
    };
    assert_eq!(
        links.iter().map(link).collect::<Vec<_>>(),
        ["'sub/lib.pl' sub/lib.pl", "'t.csv' t.csv"]
    );
}
