use expect_test::expect;
use serde_json::json;

use crate::support::editor::Editor;

const TRIP: &str = "0.3::storm.
?::insure.
?::route(ferry); ?::route(tunnel).
town(ely). town(rye).
?::stall(T) :- town(T).
late :- route(ferry), storm.
loss :- late, \\+ insure.
utility(loss, -30).
utility(insure, -4).
utility(route(tunnel), -5).
utility(stall(ely), 2).
utility(stall(rye), -1).
query(late).
query(storm).
";

#[test]
fn hints_tell_the_best_strategy_and_follow_edits() {
    let mut editor = Editor::on("m.pl", TRIP);
    expect![[r#"
        2: take
        3: take
        3: leave
        5: take stall(ely)
        8: expected 0
        9: expected -4
        10: expected 0
        11: expected 2
        12: expected 0
        13: = 0.3 under the best strategy
        14: = 0.3"#]]
    .assert_eq(&editor.hints("m.pl").join("\n"));
    editor.replace("m.pl", "0.3::storm", "0.1::storm");
    editor.settle();
    assert_eq!(editor.hints("m.pl")[..2], ["2: leave", "3: take"]);
    assert_eq!(editor.codes("m.pl"), [""; 0]);
}

#[test]
fn a_hover_tells_what_the_other_choice_would_cost() {
    let mut editor = Editor::on("m.pl", TRIP);
    let mut first_section =
        |needle| editor.hover("m.pl", needle).split("\n\n---").next().unwrap().to_owned();
    expect![[r#"
        `insure` **take**; leaving it would cost 5

        Expected utility of the best strategy: **-2**"#]]
    .assert_eq(&first_section("insure.\n?"));
    expect![[r#"
        `route(ferry)` **take**; taking `route(tunnel)` instead would cost 5

        Expected utility of the best strategy: **-2**"#]]
    .assert_eq(&first_section("route(ferry);"));
    expect![[r#"
        - `stall(ely)` **take**; leaving it would cost 2
        - `stall(rye)` **leave**; taking it would cost 1

        Expected utility of the best strategy: **-2**"#]]
    .assert_eq(&first_section("stall(T)"));
    expect![[r#"
        `insure` is worth -4, and expected to bring **-4**

        Expected utility of the best strategy: **-2**"#]]
    .assert_eq(&first_section("utility(insure"));
}

#[test]
fn a_distribution_is_no_coin() {
    let mut editor = Editor::on("m.pl", "normal(0, 1)::x.\nquery(x).\n");
    assert_eq!(editor.hover("m.pl", "normal"), "This draws a value for the atom in each world");
}

const TUTOR: &str = "0.3::struggles.
0.8::tutor :- struggles.
0.1::tutor :- \\+ struggles.
0.5::passes :- struggles, tutor.
0.9::passes :- \\+ struggles.
query(passes).
";

#[test]
fn a_hover_under_do_sets_doing_beside_seeing() {
    let mut editor = Editor::on("m.pl", &format!("{TUTOR}do(tutor).\n"));
    assert_eq!(editor.hints("m.pl"), ["6: = 0.78"]);
    let hover = editor.hover("m.pl", "passes).");
    assert!(hover.contains("If we do `tutor`: 0.78. If we see it instead: 0.5903."), "{hover}");
}

#[test]
fn an_observation_is_hovered_in_the_actual_world() {
    let mut editor = Editor::on("m.pl", &format!("{TUTOR}do(tutor).\nevidence(tutor, false).\n"));
    let hover = editor.hover("m.pl", "tutor, false");
    assert!(hover.starts_with("`tutor` observed false; prior of being true **0.31**"), "{hover}");
}

/// The text after the action that makes `tutor` true, if that is on offer.
fn intervened(editor: &mut Editor) -> Option<String> {
    let at = editor.at("m.pl", "tutor :-");
    let range = json!({"start": at["position"], "end": at["position"]});
    let params =
        json!({"textDocument": at["textDocument"], "range": range, "context": {"diagnostics": []}});
    let actions = editor.request("textDocument/codeAction", params);
    let action =
        actions.as_array()?.iter().find(|it| it["title"] == "Intervene: make tutor true")?;
    Some(editor.applied("m.pl", &editor.edits("m.pl", &action["edit"])))
}

#[test]
fn an_atom_offers_to_intervene_unless_the_program_calls_do() {
    let edited = intervened(&mut Editor::on("m.pl", TUTOR)).unwrap();
    assert_eq!(edited, TUTOR.replace("query", "do(tutor, true).\nquery"));
    assert_eq!(intervened(&mut Editor::on("m.pl", &format!("{TUTOR}do(x). y :- do(x).\n"))), None);
}

#[test]
fn intervening_again_replaces_the_earlier_intervention() {
    let mut editor = Editor::on("m.pl", &format!("{TUTOR}do( \\+ tutor ). % none\n"));
    assert_eq!(intervened(&mut editor).unwrap(), format!("{TUTOR}do(tutor, true). % none\n"));
}

#[test]
fn a_query_that_depends_on_a_decision_is_hovered_under_the_strategy() {
    let hover = Editor::on("m.pl", TRIP).hover("m.pl", "late).");
    assert!(hover.starts_with("`late` **0.3** under the best strategy"), "{hover}");
}
