//! An edit applies only to the text that it was computed from.

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::Editor;

const MAIN: &str = ":- consult(rules).\nquery(wet).\n";
const RULES: &str = "0.5::rain.\nwet :- rain.\n";

fn rename(editor: &mut Editor) -> Result<Value, Value> {
    let mut params = editor.at("m.pl", "wet");
    params["newName"] = "damp".into();
    editor.try_request("textDocument/rename", params)
}

fn versions(edit: &Value) -> Vec<Value> {
    let changes = edit["documentChanges"].as_array().unwrap().iter();
    changes.map(|change| change["textDocument"].get("version").unwrap().clone()).collect()
}

#[test]
fn an_open_file_is_edited_as_its_buffer_is_whatever_its_language() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("rules.pl", RULES)]);
    editor.open_as("rules.pl", "perl", RULES);
    editor.edit("rules.pl", 0..0, "% new\n");
    let edit = rename(&mut editor).unwrap();
    assert_eq!(versions(&edit), [1, 2]);
    let renamed = editor.applied("rules.pl", &editor.edits("rules.pl", &edit));
    assert_eq!(renamed, "% new\n0.5::rain.\ndamp :- rain.\n");
}

#[test]
fn a_file_on_disk_is_read_again_first() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("rules.pl", RULES)]);
    editor.settle();
    editor.folder.write("rules.pl", "wet :- rain.\n0.5::rain.\n");
    let edit = rename(&mut editor).unwrap();
    assert_eq!(versions(&edit), [json!(1), Value::Null]);
    let renamed = editor.applied("rules.pl", &editor.edits("rules.pl", &edit));
    assert_eq!(renamed, "damp :- rain.\n0.5::rain.\n");
}

#[test]
fn code_actions_and_what_if_name_versions_too() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("rules.pl", RULES)]);
    let mut params = editor.document("m.pl");
    (params["range"], params["context"]) =
        (editor.range("m.pl", 25..25), json!({"diagnostics": []}));
    assert_eq!(versions(&editor.request("textDocument/codeAction", params)[0]["edit"]), [1]);

    let mut asked = json!({"uri": editor.uri("m.pl"), "atom": "wet"});
    let id = editor.request("problens/explain", asked.clone())["weights"][0]["id"].clone();
    asked["changes"] = json!([{"id": id, "value": 0.25}]);
    editor.folder.write("rules.pl", format!("% new\n{RULES}"));
    let edit = &editor.request("problens/whatIf", asked)["edit"];
    let written = editor.applied("rules.pl", &editor.edits("rules.pl", edit));
    assert_eq!(written, "% new\n0.25::rain.\nwet :- rain.\n");
}

#[test]
fn an_editor_without_document_changes_gets_changes() {
    let folder = Folder::with(&[("rules.pl", RULES)]);
    let mut editor = Editor::start(folder, json!({"capabilities": {}}));
    editor.open("m.pl", MAIN);
    let edit = rename(&mut editor).unwrap();
    assert_eq!(edit["changes"][editor.uri("rules.pl")][0]["newText"], "damp");
    assert!(edit.get("documentChanges").is_none());
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("rules.pl", "\u{feff}wet.\n")]);
    let edit = rename(&mut editor).unwrap();
    let start = &editor.edits("rules.pl", &edit)[0]["range"]["start"];
    assert_eq!(*start, json!({"line": 0, "character": 0}));
}

#[test]
fn a_file_that_is_not_utf8_is_edited_only_once_the_editor_has_decoded_it() {
    let mut editor = Editor::on("m.pl", MAIN);
    editor.folder.write("rules.pl", b"/* caf\xe9 */ wet.\n");
    editor.settle();
    let refusal = rename(&mut editor).unwrap_err();
    assert_eq!(
        refusal["message"],
        "rules.pl is not valid UTF-8; open it in its own encoding first"
    );

    editor.open("rules.pl", "/* café */ wet.\n");
    let edit = rename(&mut editor).unwrap();
    assert_eq!(editor.applied("rules.pl", &editor.edits("rules.pl", &edit)), "/* café */ damp.\n");
}
