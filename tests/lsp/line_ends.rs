//! Lines end where the editor ends them.

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client, labels};

fn editor_named(name: &str, text: &str) -> Editor {
    let mut client = full_client();
    client["clientInfo"] = json!({"name": name});
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.open("m.pl", text);
    editor
}

/// Replaces what lies between two places, each a line and a column.
fn change(editor: &mut Editor, [start, end]: [(u32, u32); 2], text: &str) {
    let [start, end] =
        [start, end].map(|(line, column)| json!({"line": line, "character": column}));
    let document = json!({"uri": editor.uri("m.pl"), "version": 2});
    let changes = json!([{"range": {"start": start, "end": end}, "text": text}]);
    let params = json!({"textDocument": document, "contentChanges": changes});
    editor.notify("textDocument/didChange", params);
}

fn hints(editor: &mut Editor) -> Vec<String> {
    editor.settle();
    labels(&editor.request("textDocument/inlayHint", editor.throughout("m.pl")))
}

#[test]
fn every_kind_of_line_end_ends_a_line_and_a_comment() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["% a coin", "0.29::a.", "b('x).", "c :- a, d('y').", "query(a).", ""].join(end);
        let mut editor = Editor::on("m.pl", &text);
        editor.replace("m.pl", "29", "95");
        assert_eq!(editor.hints("m.pl"), ["5: = 0.95"], "{end:?}");
        assert_eq!(editor.codes("m.pl")[0], "syntax-error@3", "{end:?}");
        assert!(editor.codes("m.pl").contains(&"undefined-predicate@4".to_owned()), "{end:?}");
    }
}

#[test]
fn line_ends_may_be_mixed() {
    let mut editor = Editor::on("m.pl", "% one\r% two\r\r\n0.29::a.\nquery(a).\r");
    change(&mut editor, [(3, 2), (3, 4)], "95");
    assert_eq!(hints(&mut editor), ["5: = 0.95"]);
}

#[test]
fn some_editors_keep_a_carriage_return_within_its_line() {
    let mut editor = editor_named("Eglot", "% one\r% two\r\n0.29::a.\nquery(a).\n");
    change(&mut editor, [(1, 2), (1, 4)], "95");
    assert_eq!(hints(&mut editor), ["3: = 0.95"]);
    change(&mut editor, [(0, 12), (0, 12)], "0.8::a.");
    assert_eq!(hints(&mut editor), ["3: = 0.99"]);
}

#[test]
fn neovim_sends_whole_texts_and_gets_no_edit_that_it_might_misplace() {
    let mut editor = editor_named("Neovim", "0.5::a.\rquery( a ).\r");
    assert_eq!(editor.server["capabilities"]["textDocumentSync"]["change"], 1);
    let mut params = editor.document("m.pl");
    params["options"] = json!({"tabSize": 4, "insertSpaces": true});
    let refusal: Value = editor.try_request("textDocument/formatting", params).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("end in CR alone"), "{refusal}");
}
