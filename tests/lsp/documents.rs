//! Positions, URIs and dialects.

use serde_json::json;

use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client, labels};

fn empty_editor() -> Editor {
    Editor::start(Folder::with(&[]), full_client())
}

#[test]
fn columns_are_right_beyond_ascii_in_both_encodings() {
    for (offered, column) in [(json!(["utf-16"]), 32), (json!(["utf-8", "utf-16"]), 38)] {
        let mut client = full_client();
        client["capabilities"]["general"] = json!({"positionEncodings": offered});
        let mut editor = Editor::start(Folder::with(&[]), client);
        assert_eq!(editor.server["capabilities"]["positionEncoding"], offered[0]);

        editor.open("m.probalog", "É(\"😀\") :: 0.5.\r\nÉ(\"😀\") :: 0.5. ? É(\"😀\"). ? Q().\r\n");
        editor.replace("m.probalog", "5. ?", "875000. ?");
        assert_eq!(editor.hints("m.probalog")[0], "2: = 0.9375");
        let hints = editor.request("textDocument/inlayHint", editor.throughout("m.probalog"));
        assert_eq!(hints[0]["position"], json!({"line": 1, "character": column - 1}));

        let diagnostics = editor.diagnostics("m.probalog");
        let undefined = diagnostics.iter().find(|it| it["code"] == "undefined-predicate").unwrap();
        assert_eq!(
            &editor.text("m.probalog")[editor.bytes("m.probalog", &undefined["range"])],
            "Q()"
        );
    }
}

#[test]
fn an_edit_past_the_end_of_a_line_stays_on_that_line() {
    let mut editor = Editor::on("m.pl", "0.5::a. 0.5::a\r\nquery(a).\r\n");
    let far = json!({"line": 0, "character": 4_000_000_000_u32});
    let changes = json!([{"range": {"start": far, "end": far}, "text": "."}]);
    let document = json!({"uri": editor.uri("m.pl"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": changes}),
    );
    assert_eq!(editor.hints("m.pl"), ["2: = 0.75"]);
}

#[test]
fn every_spelling_of_a_uri_names_one_document() {
    let mut editor = empty_editor();
    for (opened, asked) in [
        ("file:///nowhere/[x] é.pl", "file:///nowhere/%5bx%5d%20%c3%a9.pl"),
        ("file:///c%3A/models/m.pl", "file:///C:/models/m.pl"),
        ("untitled:Untitled-1", "untitled:Untitled-1"),
    ] {
        editor.open_as(opened, "problog", "0.5::a.\nquery(a).\n");
        let mut params = editor.throughout(opened);
        params["textDocument"]["uri"] = asked.into();
        assert_eq!(labels(&editor.request("textDocument/inlayHint", params)), ["2: = 0.5"]);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_open_twice_through_a_link_has_two_texts() {
    let mut editor = Editor::on("m.pl", "0.5::a.\nquery(a).\n");
    std::os::unix::fs::symlink("m.pl", editor.folder.path("link.pl")).unwrap();
    editor.open("link.pl", "0.5::a.\nquery(a).\n");
    editor.replace("link.pl", "0.5", "0.25");
    assert_eq!([editor.hints("m.pl"), editor.hints("link.pl")], [["2: = 0.5"], ["2: = 0.25"]]);
}

#[test]
fn the_dialect_is_the_language_id_or_the_lang_line_or_the_extension() {
    let (mut editor, probalog) = (empty_editor(), "A() :: 0.5.\n? A().\n");
    editor.open_as("by-id.pl", "probalog", probalog);
    assert_eq!(editor.hints("by-id.pl"), ["2: = 0.5"]);

    editor.open_as("by-line.pl", "prolog", probalog);
    assert_eq!(editor.codes("by-line.pl")[0], "syntax-error@1");
    editor.edit("by-line.pl", 0..0, "#lang probalog\n");
    assert_eq!(editor.hints("by-line.pl"), ["3: = 0.5"]);

    editor.open("notes.txt", probalog);
    assert_eq!((editor.hints("notes.txt"), editor.codes("notes.txt")), (vec![], vec![]));
    let advice = editor.params_of("window/showMessage").next().unwrap().to_string();
    assert!(advice.contains("The dialect of notes.txt is not known"), "{advice}");
    editor.edit("notes.txt", 0..0, "#lang probalog\n");
    assert_eq!(editor.hints("notes.txt"), ["3: = 0.5"]);
}

#[test]
fn different_uris_are_different_documents() {
    let mut editor = empty_editor();
    let file = editor.uri("m.pl");
    let uris = [
        file.clone(),
        file.replace("file://", "git:") + "?ref=old",
        file.replace("file://", "git:") + "?ref=older",
        file + "#part",
        "untitled:a/b".to_owned(),
        "untitled:a//b".to_owned(),
        "untitled://1".to_owned(),
        "untitled://2".to_owned(),
    ];
    for (number, uri) in (1..).zip(&uris) {
        editor.open_as(uri, "problog", &format!("0.{number}::a.\nquery(a).\n"));
    }
    for (number, uri) in (1..).zip(&uris) {
        assert_eq!(editor.hints(uri), [format!("2: = 0.{number}")], "{uri}");
    }
}

#[test]
fn closing_an_untitled_buffer_clears_its_diagnostics() {
    let mut editor = empty_editor();
    editor.open_as("untitled:Untitled-1", "problog", "a(.\n");
    assert_eq!(editor.codes("untitled:Untitled-1"), ["syntax-error@1"]);
    editor.close("untitled:Untitled-1");
    assert_eq!(editor.codes("untitled:Untitled-1"), [""; 0]);
}

#[test]
fn a_file_that_is_not_saved_yet_loads_from_its_folder() {
    let mut editor = empty_editor();
    editor.folder.write("coin.pl", "0.3::heads.");
    let uri = editor.uri("new.pl").replace("file://", "untitled:");
    editor.open_as(&uri, "problog", ":- consult(coin).\nquery(heads).\n");
    assert_eq!(editor.hints(&uri), ["2: = 0.3"]);
}
