//! Hints and hovers with probabilities, as an editor gets them.

use expect_test::expect;

use crate::support::editor::Editor;

const LAWN: &str = "0.3::rain.
0.5::sprinkler.
0.2::sky(grey); 0.8::sky(blue).
0.4::unrelated.
wet :- rain, sky(grey).
wet :- sprinkler.
evidence(wet).
query(rain).
query(sky(_)).
query(unrelated).
";

#[test]
fn hints_show_answers_priors_and_moved_facts() {
    expect![[r#"
        1: → 0.3396
        2: → 0.9434
        3: → 0.2453
        3: → 0.7547
        7: prior 0.53
        8: = 0.3396
        9: sky(blue): 0.7547 · sky(grey): 0.2453
        10: = 0.4"#]]
    .assert_eq(&Editor::on("m.pl", LAWN).hints("m.pl").join("\n"));
}

#[test]
fn a_hover_needs_no_query_and_puts_the_prior_beside_the_posterior() {
    let mut editor = Editor::on("m.pl", LAWN);
    expect![[r#"
        `sprinkler` **0.9434** given the evidence, prior 0.5

        ---

        `sprinkler`: 1 fact"#]]
    .assert_eq(&editor.hover("m.pl", "sprinkler.\n0.2"));
    expect![[r#"
        `wet` observed true; prior of being true **0.53**

        Holds if any of these 2 sets of facts holds
        1. prior **0.5**  `sprinkler` line 2
        2. prior **0.06**  `rain` line 1 · `sky(grey)` line 3

        They overlap, so their sum (0.56) is not the probability.

        Most probable world, 0.5283 given the evidence: `sprinkler` line 2 · `sky(blue)` line 3 · not `rain` line 1

        ---

        `wet`: 2 rules"#]].assert_eq(&editor.hover("m.pl", "wet)"));
}

#[test]
fn a_hover_with_variables_lists_instances_and_the_chance_of_any() {
    let mut editor = Editor::on("m.probalog", include_str!("../examples/advisors.probalog"));
    expect![[r#"
        `GrandAdvisor("alice", z)` any instance: **0.8865**

        - `z = "carol"`: 0.81
        - `z = "dave"`: 0.765

        Holds if any of these 2 sets of facts holds
        1. **0.81**  `Advises("alice", "bob")` line 2 · `Advises("bob", "carol")` line 3
        2. **0.765**  `Advises("alice", "bob")` line 2 · `Advises("bob", "dave")` line 4

        They overlap, so their sum (1.575) is not the probability.

        Depends most on `Advises("alice", "bob")` line 2: 0.985 with it, 0 without

        ---

        `GrandAdvisor(x, z)`: 1 rule"#]]
    .assert_eq(&editor.hover("m.probalog", r#"GrandAdvisor("alice", z)"#));
}

#[test]
fn a_probalog_query_is_hovered_under_the_observations_above_it() {
    let text = "A(1) :: 0.5. B() :: 0.5. C() :- A(1). C() :- B().\n? A(x).\n! C().\n? A(y).\n";
    let mut editor = Editor::on("m.probalog", text);
    assert!(editor.hover("m.probalog", "A(x)").starts_with("`A(x)` any instance: **0.5**\n"));
    assert!(
        editor.hover("m.probalog", "A(y)").contains("**0.6667** given the evidence, prior 0.5")
    );
}

#[test]
fn a_rule_that_needs_its_caller_shows_the_instances_that_queries_reach() {
    let text = "0.5::c(_).\nall(0).\nall(N) :- N > 0, c(N), M is N - 1, all(M).\nquery(all(2)).\n";
    expect![[r#"
        `all(N)` as the queries reach it

        - `N = 0`: 1
        - `N = 1`: 0.5
        - `N = 2`: 0.25

        ---

        `all(N)`: 1 fact, 1 rule"#]]
    .assert_eq(&Editor::on("m.pl", text).hover("m.pl", "all(N)"));
}

#[test]
fn an_answer_that_an_error_could_change_is_marked_or_missing() {
    let mut editor = Editor::on("m.pl", "0.5::a.\n0.2::b.\na :- (.\nquery(a).\nquery(b).\n");
    assert_eq!(editor.hints("m.pl"), ["4: ? 0.5 (ignoring an error)", "5: = 0.2"]);
    assert!(editor.hover("m.pl", "a).").starts_with("**Not to be trusted:**"));
    editor.replace("m.pl", "a :- (.", "evidence(a). evidence(a, false).");
    assert_eq!(editor.hints("m.pl")[2..], ["4: no answer", "5: no answer"]);
}

#[test]
fn a_coin_from_a_table_is_named_by_its_row() {
    let text = "row(a, 0.9).\nP::up(X) :- row(X, P).\nok :- up(a).\nquery(ok).\n";
    let hover = Editor::on("m.pl", text).hover("m.pl", "ok)");
    assert!(hover.contains("1. **0.9**  `up(a)` line 1 (0.9)\n"), "{hover}");
}
