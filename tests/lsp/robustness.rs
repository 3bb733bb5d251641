//! Odd messages and odd editors do no harm.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::command::{BINARY, Folder};
use crate::support::editor::{Editor, full_client};

const COIN: &str = "0.5::a.\nquery(a).\n";

const METHODS: &[&str] = &[
    "hover",
    "inlayHint",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "documentLink",
    "documentSymbol",
    "prepareRename",
    "rename",
    "codeAction",
    "codeLens",
    "formatting",
    "rangeFormatting",
    "prepareCallHierarchy",
    "foldingRange",
    "selectionRange",
    "semanticTokens/full",
    "semanticTokens/range",
];

/// Sends every request about one place, and checks that each is answered or refused in good order.
pub(super) fn ask_everything(editor: &mut Editor, name: &str, position: &Value) {
    let params = json!({
        "textDocument": {"uri": editor.uri(name)},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": {"line": 0, "character": 1}},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "options": {"tabSize": 4, "insertSpaces": true},
        "newName": "fresh",
    });
    for method in METHODS {
        let response = editor.try_request(&format!("textDocument/{method}"), params.clone());
        if let Err(error) = response {
            assert_eq!(
                error["code"],
                -32803,
                "{method} at {position}: {error}\n{}",
                editor.text(name)
            );
        }
    }
}

#[test]
fn any_position_in_any_document_gets_an_answer() {
    let files = [
        ("m.pl", "p('😀') :- q(\"é\r\n"),
        ("empty.pl", ""),
        ("binary.pl", "a\0b"),
        ("closed.pl", COIN),
    ];
    let mut editor = Editor::among(&files);
    files[1..].iter().for_each(|(name, text)| editor.open(name, text));
    editor.close("closed.pl");
    for name in files.map(|file| file.0).into_iter().chain(["never-opened.pl"]) {
        for (line, character) in [(0, 0), (0, 4), (0, 999), (1, 0), (7, 7), (u32::MAX, u32::MAX)] {
            ask_everything(&mut editor, name, &json!({"line": line, "character": character}));
        }
    }
    assert_eq!(editor.codes("binary.pl"), ["unreadable-file@1"]);
    assert_eq!(editor.params_of("window/showMessage").count(), 0);
}

#[test]
fn edits_to_a_closed_document_are_ignored() {
    let mut editor = Editor::on("m.pl", COIN);
    let document = json!({"uri": editor.uri("other.pl"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": [{"text": "("}]}),
    );
    editor.notify("textDocument/didClose", editor.document("other.pl"));
    assert_eq!((editor.hints("m.pl"), editor.codes("other.pl")), (vec!["2: = 0.5".into()], vec![]));
}

#[test]
fn a_burst_of_edits_and_cancelled_requests_ends_right() {
    let mut editor = Editor::on("m.pl", "0.0001::a.\nquery(a).\n");
    let mut requests = Vec::new();
    for number in 1..=1000 {
        editor.edit("m.pl", 2..6, &format!("{number:04}"));
        if number % 10 == 0 {
            requests.push(editor.send_request("textDocument/hover", editor.at("m.pl", "a)")));
        }
        if number % 20 == 0 {
            editor.notify("$/cancelRequest", json!({"id": requests.last()}));
        }
    }
    assert_eq!(editor.hints("m.pl"), ["2: = 0.1"]);
    for error in requests.into_iter().filter_map(|id| editor.response(id).err()) {
        assert!(error["code"] == -32800 || error["code"] == -32801, "{error}");
    }
}

#[test]
fn fifty_files_each_get_their_own_answer() {
    let mut editor = Editor::start(Folder::with(&[]), full_client());
    for number in 10..60 {
        editor.open(&format!("{number}.pl"), &format!("0.{number}1::a.\nquery(a).\n"));
    }
    for number in 10..60 {
        assert_eq!(editor.hints(&format!("{number}.pl")), [format!("2: = 0.{number}1")]);
    }
}

#[test]
fn malformed_messages_are_answered_and_the_session_goes_on() {
    let mut editor = Editor::on("m.pl", COIN);
    editor.send_bytes(b"{not json");
    editor.send_bytes(b"[]");
    assert_eq!(editor.try_request("no/such", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.try_request("textDocument/hover", json!({})).unwrap_err()["code"], -32602);
    let errors: Vec<_> =
        editor.received.iter().filter_map(|it| it["error"]["code"].as_i64()).collect();
    assert_eq!(errors, [-32700, -32600]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);
}

#[test]
fn a_buffer_need_not_be_valid_unicode() {
    let mut editor = Editor::on("m.pl", COIN);
    let document = json!({"uri": editor.uri("m.pl"), "version": 2});
    let params = json!({"textDocument": document, "contentChanges": [{"text": "0.25::a. % HALF\nquery(a)."}]});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    let message = message.to_string();
    let (before, after) = message.split_once("HALF").unwrap();
    editor.send_bytes(&[before.as_bytes(), b"\\ud83d caf\xe9", after.as_bytes()].concat());
    assert_eq!(editor.hints("m.pl"), ["2: = 0.25"]);
}

#[test]
fn a_closed_output_pipe_ends_the_server_quietly() {
    let mut command = Command::new(BINARY);
    command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    drop(server.stdout.take());
    let body = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
    let mut input = server.stdin.take().unwrap();
    write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    let output = server.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_ends_when_its_editors_process_does() {
    let mut parent = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let client = json!({"processId": parent.id(), "capabilities": {}});
    let mut editor = Editor::start(Folder::with(&[]), client);
    parent.wait().unwrap();
    assert_eq!(editor.exit_status(), 1);
}

#[test]
fn an_unknown_trace_level_and_an_unknown_dollar_request_do_no_harm() {
    let client = json!({"capabilities": {}, "trace": "compact"});
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.notify("$/setTrace", json!({"value": "compact"}));
    assert_eq!(editor.try_request("$/unknown", json!({})).unwrap_err()["code"], -32601);
}
