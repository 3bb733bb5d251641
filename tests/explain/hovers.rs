//! What a hover says after its numbers.

use expect_test::expect;

use super::{ALARM, CITATIONS, MARKUP, layered};
use crate::support::editor::Editor;

fn hover(program: &str, needle: &str) -> String {
    Editor::on("m.pl", program).hover("m.pl", needle)
}

#[test]
fn witnesses_their_overlap_and_the_largest_influence() {
    expect!["`reach(p3, p1)` **0.86**"].assert_eq(&hover(CITATIONS, "reach(p3"));
}

#[test]
fn a_fact_says_nothing_of_itself_twice() {
    assert!(!hover(CITATIONS, "cites(p3, p2)").contains("Holds"));
}

#[test]
fn an_observation_shows_the_most_probable_world() {
    expect!["`calls(john)` observed true; prior of being true **0.1012**"]
        .assert_eq(&hover(ALARM, "calls(john)"));
}

#[test]
fn many_long_witnesses_are_counted_and_cut() {
    expect!["`path(src, sink)` **0.9979**"].assert_eq(&hover(&layered(12, 3), "path(src"));
}

#[test]
fn a_certain_atom_has_a_proof_and_an_impossible_one_a_reason() {
    let program =
        "e(a, b).\ne(b, c).\np(X, Z) :- e(X, Y), e(Y, Z).\nquery(p(a, c)).\nquery(p(a, d)).\n";
    expect!["`p(a, c)` **1**"].assert_eq(&hover(program, "p(a, c)"));
    expect!["`p(a, d)` **0**"].assert_eq(&hover(program, "p(a, d)"));
}

#[test]
fn the_users_text_stays_in_code_spans() {
    expect!["`tagged` **0.79**"].assert_eq(&hover(MARKUP, "tagged)"));
}
