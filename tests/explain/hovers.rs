//! What a hover says after its numbers.

use expect_test::expect;

use super::{ALARM, CITATIONS, MARKUP, layered};
use crate::support::editor::Editor;

/// The hover without its headline and its part about the predicate.
fn hover(program: &str, needle: &str) -> String {
    let hover = Editor::on("m.pl", program).hover("m.pl", needle);
    let paragraphs = hover.split("\n\n").skip(1).take_while(|it| *it != "---");
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

#[test]
fn witnesses_their_overlap_and_the_largest_influence() {
    expect![[r#"
        Holds if any of these 2 sets of facts holds
        1. **0.72**  `cites(p3,p2)` line 1 · `cites(p2,p1)` line 2
        2. **0.5**  `cites(p3,p1)` line 3

        They overlap, so their sum (1.22) is not the probability.

        Depends most on `cites(p2,p1)` line 2: 0.95 with it, 0.5 without"#]]
    .assert_eq(&hover(CITATIONS, "reach(p3"));
}

#[test]
fn a_fact_says_nothing_of_itself_twice() {
    assert!(!hover(CITATIONS, "cites(p3, p2)").contains("Holds"));
}

#[test]
fn an_observation_shows_the_most_probable_world() {
    expect![[r#"
        Holds if any of these 2 sets of facts holds
        1. prior **0.063**  `burglary` line 1 · rule for `alarm` line 3 · `awake(john)` line 5
        2. prior **0.042**  `earthquake` line 2 · rule for `alarm` line 4 · `awake(john)` line 5

        They overlap, so their sum (0.105) is not the probability.

        Most probable world, 0.4979 given the evidence: `burglary` line 1 · rule for `alarm` line 3 · `awake(john)` line 5 · not `earthquake` line 2"#]]
        .assert_eq(&hover(ALARM, "calls(john)"));
}

#[test]
fn many_long_witnesses_are_counted_and_cut() {
    expect![[r#"
        Holds if any of 531,441 sets of facts holds; the 3 likeliest:
        1. **0.2542**  `edge(src,n0_0)` line 1 · `edge(n0_0,n1_0)` line 4 · `edge(n1_0,n2_0)` line 13 · `edge(n2_0,n3_0)` line 22 · `edge(n3_0,n4_0)` line 31 · and 8 more
        2. **0.2542**  `edge(n0_2,n1_0)` line 10 · `edge(src,n0_2)` line 3 · `edge(n1_0,n2_0)` line 13 · `edge(n2_0,n3_0)` line 22 · `edge(n3_0,n4_0)` line 31 · and 8 more
        3. **0.2542**  `edge(n0_2,n1_1)` line 11 · `edge(n1_1,n2_0)` line 16 · `edge(src,n0_2)` line 3 · `edge(n2_0,n3_0)` line 22 · `edge(n3_0,n4_0)` line 31 · and 8 more

        Depends most on `edge(src,n0_0)` line 1: 0.999 with it, 0.9888 without"#]].assert_eq(&hover(&layered(12, 3), "path(src"));
}

#[test]
fn a_certain_atom_has_a_proof_and_an_impossible_one_a_reason() {
    let program =
        "e(a, b).\ne(b, c).\np(X, Z) :- e(X, Y), e(Y, Z).\nquery(p(a, c)).\nquery(p(a, d)).\n";
    expect![[r#"
        Certain, by this proof
        - `p(a,c)` line 3
          - `e(a,b)` line 1
          - `e(b,c)` line 2"#]]
    .assert_eq(&hover(program, "p(a, c)"));
    expect![[r#"
        Holds in no world
        - line 3: this rule stops at `e(b,d)`, which matches no fact or rule"#]]
    .assert_eq(&hover(program, "p(a, d)"));
}

#[test]
fn the_users_text_stays_in_code_spans() {
    expect![[r#"
        Holds if any of these 3 sets of facts holds
        1. **0.5**  `tag("<img onerror=alert(1)>")` line 1
        2. **0.4**  `tag("*a*|b")` line 2
        3. **0.3**  ``tag('a\\"]; &amp; `x`')`` line 3

        They overlap, so their sum (1.2) is not the probability.

        Depends most on `tag("<img onerror=alert(1)>")` line 1: 1 with it, 0.58 without"#]]
    .assert_eq(&hover(MARKUP, "tagged)"));
}
