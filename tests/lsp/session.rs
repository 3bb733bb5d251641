//! The main job, from `initialize` to `exit`.

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::{Editor, code_and_line, full_client, labels};

const CITES: &str = "\
0.9::cites(p3, p2).
0.8::cites(p2, p1).
reach(X, Y) :- cites(X, Y).
reach(X, Z) :- reach(X, Y), cites(Y, Z).
query(reach(p3, p1)).
";

const CONTRADICTION: &str = "0.5::a.\nb :- a.\nevidence(a).\nevidence(b, false).\n";

#[test]
fn numbers_follow_edits() {
    let mut editor = Editor::on("m.pl", CITES);
    assert_eq!(editor.hints("m.pl"), ["5: = 0.72"]);
    assert_eq!(editor.codes("m.pl"), [""; 0]);

    editor.replace("m.pl", "reach(X, Y) :-", "0.5::cites(p3, p1).\nreach(X, Y) :-");
    assert_eq!(editor.hints("m.pl"), ["6: = 0.86"]);
    let hover = editor.hover("m.pl", "reach(p3");
    assert!(hover.starts_with("`reach(p3, p1)` **0.86**"), "{hover}");

    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), 0);
}

#[test]
fn a_hint_request_waits_for_the_current_text() {
    let mut editor = Editor::on("m.pl", "0.1::a.\nquery(a).\n");
    for tenths in 2..9 {
        editor.edit("m.pl", 2..3, &tenths.to_string());
        let hints = editor.request("textDocument/inlayHint", editor.throughout("m.pl"));
        assert_eq!(labels(&hints), [format!("2: = 0.{tenths}")]);
    }
}

#[test]
fn a_change_without_a_range_replaces_the_text() {
    let mut editor = Editor::on("m.pl", "0.1::a.\nquery(a).\n");
    let document = json!({"uri": editor.uri("m.pl"), "version": 2});
    let changes = json!([
        {"text": "0.2::a.\nquery(a).\n"},
        {"text": "5", "range": editor.range("m.pl", 3..3)},
    ]);
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": changes}),
    );
    assert_eq!(editor.hints("m.pl"), ["2: = 0.25"]);
}

#[test]
fn each_observation_of_a_contradiction_is_marked_and_has_its_fix() {
    let mut editor = Editor::on("m.pl", CONTRADICTION);
    assert_eq!(editor.codes("m.pl"), ["contradictory-evidence@3", "contradictory-evidence@4"]);

    let start = CONTRADICTION.find("evidence(a)").unwrap();
    let mut params = editor.document("m.pl");
    params["range"] = editor.range("m.pl", start..start);
    params["context"] = json!({ "diagnostics": [], "only": ["quickfix"] });
    let actions = editor.request("textDocument/codeAction", params);
    let [action] = &actions.as_array().unwrap()[..] else { panic!("{actions}") };
    let mended = editor.applied("m.pl", &editor.edits("m.pl", &action["edit"]));
    assert_eq!(mended, CONTRADICTION.replace("evidence(a).\n", ""));
}

#[test]
fn diagnostics_carry_versions_and_related_places() {
    let mut editor = Editor::on("m.pl", CONTRADICTION);
    let diagnostics = editor.diagnostics("m.pl");
    assert_eq!(code_and_line(&diagnostics[1]), "contradictory-evidence@4");
    let related = &diagnostics[1]["relatedInformation"][0]["location"];
    assert_eq!(
        (editor.name(&related["uri"]), &related["range"]["start"]["line"]),
        ("m.pl".into(), &json!(2))
    );

    editor.replace("m.pl", "evidence(b, false).", "query(b).");
    assert_eq!(editor.codes("m.pl"), [""; 0]);
    assert_eq!(editor.published("m.pl").last().unwrap()["version"], 2);
    assert_eq!(editor.params_of("problens/status").last().unwrap()["state"], "ready");
}

#[test]
fn closing_a_file_clears_its_diagnostics() {
    let mut editor = Editor::on("m.pl", "a(.\n");
    assert_eq!(editor.codes("m.pl"), ["syntax-error@1"]);
    assert_eq!(editor.params_of("problens/status").last().unwrap()["state"], "error");
    editor.close("m.pl");
    assert_eq!(editor.codes("m.pl"), [""; 0]);
}

#[test]
fn unused_facts_are_tagged() {
    let mut editor = Editor::on("m.pl", "0.5::a.\n0.5::spare.\nquery(a).\n");
    let diagnostics = editor.diagnostics("m.pl");
    assert_eq!(
        (&diagnostics[0]["code"], &diagnostics[0]["tags"]),
        (&json!("unused-predicate"), &json!([1]))
    );
}

#[test]
fn a_plain_client_gets_only_the_plain_protocol() {
    let mut editor = Editor::start(Folder::with(&[]), json!({"capabilities": {}}));
    editor.open("m.pl", &format!("{CONTRADICTION}0.5::spare.\nquery(a).\n"));
    editor.request("textDocument/inlayHint", editor.throughout("m.pl"));
    let hover = editor.request("textDocument/hover", editor.at("m.pl", "spare"));
    assert_eq!(hover["contents"]["kind"], "plaintext");
    editor.wait_until(|it| {
        it.published("m.pl").iter().any(|it| it.to_string().contains("contradictory"))
    });

    assert!(editor.received.iter().all(|it| it["method"] == "textDocument/publishDiagnostics"));
    let published = json!(editor.published("m.pl")).to_string();
    for optional in ["relatedInformation", "tags", "version"] {
        assert!(!published.contains(optional), "{published}");
    }
}

#[test]
fn settings_apply_at_once() {
    let mut client = full_client();
    client["initializationOptions"] = json!({"digits": 6});
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.open("m.pl", "1/3::a.\nquery(a).\n");
    assert_eq!(editor.hints("m.pl"), ["2: = 0.333333"]);

    let pushed = json!({"settings": {"problens": {"hints": {"queries": false}}}});
    editor.notify("workspace/didChangeConfiguration", pushed);
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").count() == 1);
    assert_eq!(editor.hints("m.pl"), [""; 0]);

    editor.configuration = json!({"digits": 5, "timeout": 3});
    editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").count() == 2);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.33333"]);
}

#[test]
fn bad_settings_are_reported_and_not_applied() {
    let mut editor = Editor::on("m.pl", "1/3::a.\nquery(a).\n");
    let pushed = json!({"settings": {"problens": {"digits": "many"}}});
    editor.notify("workspace/didChangeConfiguration", pushed);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.3333"]);
    let shown = editor.params_of("window/showMessage").next().unwrap();
    assert!(shown["message"].as_str().unwrap().contains("many"), "{shown}");
}

#[test]
fn what_a_program_prints_goes_to_the_log() {
    let mut editor = Editor::on("m.pl", "a :- write(hello), nl.\nquery(a).\n");
    assert_eq!(editor.hints("m.pl"), ["2: = 1"]);
    let logged: Vec<_> = editor.params_of("window/logMessage").map(|it| &it["message"]).collect();
    assert_eq!(logged, ["hello"]);
}

#[test]
fn settings_are_pulled_at_the_start() {
    for (pulled, hint) in [(json!({"digits": 5}), "2: = 0.33333"), (json!({}), "2: = 0.333333")] {
        let mut client = full_client();
        client["initializationOptions"] = json!({"digits": 6});
        let mut editor = Editor::start(Folder::with(&[]), client);
        editor.configuration = pulled;
        editor.wait_until(|it| it.params_of("workspace/configuration").next().is_some());
        editor.open("m.pl", "1/3::a.\nquery(a).\n");
        assert_eq!(editor.hints("m.pl"), [hint]);
    }
}
