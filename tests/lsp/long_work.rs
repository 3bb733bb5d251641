//! The editor stays live and truthful while inference is out of reach.

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client, labels};

/// Reachability across a wide undirected grid, which no exact method finishes.
fn hard_program() -> String {
    let cells = (0..30).flat_map(|row| (0..30).map(move |column| (row, column)));
    let edges = cells.map(|(r, c)| {
        format!("0.5::e(n({r},{c}), n({},{c})). 0.5::e(n({r},{c}), n({r},{})).\n", r + 1, c + 1)
    });
    let rules = "query(r(n(29,29))).\nr(n(0,0)).\nr(Y) :- r(X), e(X, Y).\nr(Y) :- r(X), e(Y, X).\n";
    rules.to_owned() + &edges.collect::<String>()
}

/// An editor whose time limit is far longer than any test waits.
fn patient_editor() -> Editor {
    let mut client = full_client();
    client["initializationOptions"] = json!({"timeout": 3600});
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.open("hard.pl", &hard_program());
    editor
}

fn hints_now(editor: &mut Editor, name: &str) -> Vec<String> {
    labels(&editor.request("textDocument/inlayHint", editor.throughout(name)))
}

fn progress<'a>(editor: &'a Editor, kind: &str) -> Option<&'a Value> {
    editor.params_of("$/progress").find(|params| params["value"]["kind"] == kind)
}

#[test]
fn an_interim_hint_does_not_look_exact_and_an_edit_ends_the_work() {
    let mut editor = patient_editor();
    let interim = hints_now(&mut editor, "hard.pl");
    assert!(interim.len() == 1 && !interim[0].starts_with("1: = "), "{interim:?}");

    editor.replace("hard.pl", "query(r(n(29,29)))", "query(e(n(0,0), n(0,1)))");
    assert_eq!(editor.hints("hard.pl"), ["1: = 0.5"]);
}

#[test]
fn work_starts_again_after_a_change_to_the_same_text() {
    let mut editor = patient_editor();
    hints_now(&mut editor, "hard.pl");
    editor.open("hard.pl", &hard_program());
    assert_eq!(hints_now(&mut editor, "hard.pl").len(), 1);
}

#[test]
fn hard_files_starve_neither_another_file_nor_static_diagnostics() {
    let mut editor = patient_editor();
    editor.open("easy.pl", "0.5::a.\nquery(a).\n");
    for name in ["second.pl", "third.pl"] {
        editor.open(name, &(hard_program() + "oops(.\n"));
    }
    assert_eq!(hints_now(&mut editor, "easy.pl"), ["2: = 0.5"]);
    for name in ["second.pl", "third.pl"] {
        editor.wait_until(|it| json!(it.published(name)).to_string().contains("syntax-error"));
    }
}

#[test]
fn long_work_shows_progress_that_the_user_can_cancel() {
    let mut editor = patient_editor();
    hints_now(&mut editor, "hard.pl");
    editor.wait_until(|it| progress(it, "begin").is_some());
    let begun = progress(&editor, "begin").unwrap().clone();
    assert_eq!(
        (&begun["value"]["title"], &begun["value"]["cancellable"]),
        (&json!("Computing hard.pl"), &json!(true))
    );

    editor.notify("window/workDoneProgress/cancel", json!({"token": begun["token"]}));
    editor.wait_until(|it| progress(it, "end").is_some());
    let hints = editor.hints("hard.pl");
    let [hint] = &hints[..] else { panic!("the query should have one hint: {hints:?}") };
    assert!(!hint.starts_with("1: = ") && !hint.contains("computing"), "{hint}");
}

#[test]
fn a_shorter_time_limit_applies_to_running_work_and_refreshes_the_hints() {
    let mut editor = patient_editor();
    hints_now(&mut editor, "hard.pl");
    let settings = json!({"settings": {"problens": {"timeout": 0.2}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    assert!(editor.codes("hard.pl").iter().any(|code| code.starts_with("limit-exceeded")));
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").next().is_some());
}

#[test]
fn a_held_request_can_be_cancelled_or_outdated() {
    let client = json!({"capabilities": {}, "initializationOptions": {"timeout": 3600}});
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.open("hard.pl", &hard_program());
    let held: Vec<_> = (0..20)
        .map(|_| editor.send_request("textDocument/inlayHint", editor.throughout("hard.pl")))
        .collect();

    editor.notify("$/cancelRequest", json!({"id": held[0]}));
    assert_eq!(editor.response(held[0]).unwrap_err()["code"], -32800);
    editor.edit("hard.pl", 0..0, "\n");
    assert_eq!(editor.response(held[19]).unwrap_err()["code"], -32801);
}

#[test]
fn the_server_exits_in_the_middle_of_work() {
    let mut told = patient_editor();
    told.send_request("textDocument/hover", told.at("hard.pl", "r(n(29"));
    told.request("shutdown", Value::Null);
    told.notify("exit", Value::Null);
    assert_eq!(told.exit_status(), 0);

    let mut abandoned = patient_editor();
    abandoned.send_request("textDocument/inlayHint", abandoned.throughout("hard.pl"));
    abandoned.hang_up();
    assert_eq!(abandoned.exit_status(), 1);
}
