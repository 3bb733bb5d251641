//! A model that names its examples is fitted as it is edited.

use serde_json::json;

use super::examples;
use crate::support::editor::Editor;

const MODEL: &str = ":- learn_from('d.examples').\nt(_)::a.\nt(0.1)::b :- a.\nquery(b).\n";

fn editor() -> Editor {
    Editor::among(&[("m.pl", MODEL), ("d.examples", &examples("a b | 2*a -b | -a"))])
}

#[test]
fn hints_follow_the_model_and_the_examples() {
    let mut editor = editor();
    assert_eq!(editor.hints("m.pl"), ["2: = 0.75", "3: = 0.3333", "4: = 0.25"]);

    editor.open_as("d.examples", "plaintext", &examples("a b | a -b"));
    assert_eq!(editor.hints("m.pl"), ["2: = 1", "3: = 0.5", "4: = 0.5"]);
    editor.replace("d.examples", "b, false", "b, true");
    assert_eq!(editor.hints("m.pl"), ["2: = 1", "3: = 1", "4: = 1"]);
    editor.close("d.examples");

    editor.replace("m.pl", "t(0.1)::b :- a.", "% Now apart.\nt(_)::b. t(_)::c.");
    assert_eq!(editor.hints("m.pl"), ["2: = 0.75", "4: = 0.3333", "4: no data", "5: = 0.3333"]);
    assert!(editor.hover("m.pl", "b).").contains("0.3333"));
}

#[test]
fn a_key_gives_a_value_for_each_and_a_table_is_followed() {
    let model = ":- learn_from('d.csv').\nt(_, X)::c(X).\n";
    let mut editor =
        Editor::among(&[("m.pl", model), ("d.csv", "c(1),c(2)\ntrue,false\nfalse,\n")]);
    assert_eq!(editor.hints("m.pl"), ["2: 1: 0.5 · 2: 0"]);
    editor.open_as("d.csv", "csv", "c(1),c(2)\ntrue,false\ntrue,true\n");
    assert_eq!(editor.hints("m.pl"), ["2: 1: 1 · 2: 0.5"]);
}

#[test]
fn the_examples_get_diagnostics_and_leave_no_number_standing() {
    let mut editor = editor();
    editor.open_as("d.examples", "plaintext", &examples("a | -a b"));
    assert_eq!(
        editor.codes("d.examples"),
        ["contradictory-evidence@3", "contradictory-evidence@4"]
    );
    assert_eq!(editor.hints("m.pl"), ["4: no answer"]);
    editor.replace("d.examples", "b, true", "c, true");
    assert_eq!(editor.codes("d.examples"), ["undefined-predicate@4"]);
    editor.replace("d.examples", "c, true", "b, false");
    assert_eq!(editor.codes("d.examples"), [""; 0]);
    editor.replace("m.pl", "d.examples", "lost.examples");
    assert!(editor.codes("m.pl").contains(&"unreadable-file@1".to_owned()));
}

#[test]
fn examples_in_a_pl_file_are_not_judged_as_a_program() {
    let model = ":- learn_from('d.pl').\nt(_)::a.\n";
    let mut editor = Editor::among(&[("d.pl", &examples("a | -a"))]);
    assert!(!editor.codes("d.pl").is_empty());
    editor.open("m.pl", model);
    assert_eq!(editor.codes("d.pl"), [""; 0]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);
}

#[test]
fn a_rename_that_would_leave_the_examples_behind_is_refused() {
    let mut editor = editor();
    let mut params = editor.at("m.pl", "b :-");
    params["newName"] = json!("c");
    let error = editor.try_request("textDocument/rename", params).unwrap_err();
    assert_eq!(error["message"], "The examples in d.examples have this name too");
}

#[test]
fn an_action_writes_the_weights() {
    let mut editor = editor();
    editor.settle();
    let start = MODEL.find("t(_)").unwrap();
    let mut params = editor.document("m.pl");
    (params["range"], params["context"]) =
        (editor.range("m.pl", start..start), json!({"diagnostics": []}));
    let actions = editor.request("textDocument/codeAction", params);
    let mut actions = actions.as_array().unwrap().iter();
    let action = actions.find(|it| it["title"] == "Write the fitted weights").unwrap();
    let written = editor.applied("m.pl", &editor.edits("m.pl", &action["edit"]));
    assert_eq!(written, MODEL.replace("t(_)", "0.75").replace("t(0.1)", "0.333333"));
}
