//! An editor for tests: drives `problens lsp` over stdio, on files in a scratch folder.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use problens_syntax::with_newlines;
use serde_json::{Value, json};

use super::command::{BINARY, Folder};

/// Long enough for a debug build on a busy machine; only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Editor {
    pub(crate) folder: Folder,
    /// The result of `initialize`.
    pub(crate) server: Value,
    /// Every notification and request from the server that has been read so far.
    pub(crate) received: Vec<Value>,
    /// The answer to `workspace/configuration`.
    pub(crate) configuration: Value,
    process: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    responses: HashMap<i64, Value>,
    buffers: HashMap<String, Buffer>,
    last_id: i64,
}

struct Buffer {
    text: String,
    version: i64,
}

/// The `initialize` parameters of an editor that supports everything, in UTF-16.
pub(crate) fn full_client() -> Value {
    json!({"capabilities": {
        "textDocument": {
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "publishDiagnostics":
                {"relatedInformation": true, "versionSupport": true, "tagSupport": {"valueSet": [1]}},
            "completion": {"completionItem": {"snippetSupport": true}},
            "signatureHelp":
                {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
            "rename": {"prepareSupport": true},
        },
        "workspace": {
            "configuration": true,
            "workspaceEdit": {"documentChanges": true},
            "inlayHint": {"refreshSupport": true},
            "didChangeWatchedFiles": {"dynamicRegistration": true},
        },
        "window": {"workDoneProgress": true},
        "experimental": {"problensStatus": true, "problensExplain": true, "loadedFiles": true},
    }})
}

impl Editor {
    /// A [`full_client`] with one file open.
    pub(crate) fn on(name: &str, text: &str) -> Self {
        Self::among(&[(name, text)])
    }

    /// A [`full_client`] with these files on disk and the first one open.
    pub(crate) fn among(files: &[(&str, &str)]) -> Self {
        let mut editor = Self::start(Folder::with(files), full_client());
        editor.open(files[0].0, files[0].1);
        editor
    }

    pub(crate) fn start(folder: Folder, initialize: Value) -> Self {
        let mut process = Command::new(BINARY);
        process.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = process.spawn().unwrap();
        let mut editor = Self {
            folder,
            server: Value::Null,
            received: Vec::new(),
            configuration: Value::Null,
            input: process.stdin.take(),
            output: read_messages(process.stdout.take().unwrap()),
            process,
            responses: HashMap::new(),
            buffers: HashMap::new(),
            last_id: 0,
        };
        editor.server = editor.request("initialize", initialize);
        editor.notify("initialized", json!({}));
        editor
    }

    // Buffers. A name is a file in the folder, or a whole URI.

    pub(crate) fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.to_owned();
        }
        self.folder.uri(name)
    }

    /// The name of the file with this URI.
    pub(crate) fn name(&self, uri: &Value) -> String {
        let uri = uri.as_str().unwrap();
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).to_owned()
    }

    /// The text of a buffer, or else of the file.
    pub(crate) fn text(&self, name: &str) -> String {
        let buffer = self.buffers.get(name).map(|buffer| buffer.text.clone());
        buffer.unwrap_or_else(|| std::fs::read_to_string(self.folder.path(name)).unwrap())
    }

    /// Opens a buffer, leaving the server to tell its dialect.
    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.open_as(name, "plaintext", text);
    }

    pub(crate) fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.buffers.insert(name.to_owned(), Buffer { text: text.to_owned(), version: 1 });
        let document =
            json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    /// Replaces the first `old` with `new`.
    #[track_caller]
    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.offset_of(name, old);
        self.edit(name, start..start + old.len(), new);
    }

    /// Replaces a range of bytes.
    pub(crate) fn edit(&mut self, name: &str, bytes: std::ops::Range<usize>, text: &str) {
        let range = self.range(name, bytes.clone());
        let buffer = self.buffers.get_mut(name).unwrap();
        buffer.text.replace_range(bytes, text);
        buffer.version += 1;
        let document = json!({"version": buffer.version, "uri": self.uri(name)});
        let changes = json!([{"range": range, "text": text}]);
        let params = json!({"textDocument": document, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    // Positions, in the encoding that the server chose.

    pub(crate) fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    /// The parameters of a request at the start of the first `needle`.
    #[track_caller]
    pub(crate) fn at(&self, name: &str, needle: &str) -> Value {
        self.at_offset(name, self.offset_of(name, needle))
    }

    pub(crate) fn at_offset(&self, name: &str, offset: usize) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}, "position": self.position(name, offset)})
    }

    /// The parameters of a request about all of a document.
    pub(crate) fn throughout(&self, name: &str) -> Value {
        let range = self.range(name, 0..self.text(name).len());
        json!({"textDocument": {"uri": self.uri(name)}, "range": range})
    }

    pub(crate) fn range(&self, name: &str, bytes: std::ops::Range<usize>) -> Value {
        json!({"start": self.position(name, bytes.start), "end": self.position(name, bytes.end)})
    }

    /// The bytes that an LSP range covers.
    pub(crate) fn bytes(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let text = self.text(name);
        let newlines = with_newlines(&text);
        let offset = |position: &Value| {
            let lines =
                newlines.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
            let start: usize = lines.map(str::len).sum();
            let mut ends = (start..=text.len()).filter(|&end| text.is_char_boundary(end));
            ends.find(|&end| position["character"] == self.width(&text[start..end])).unwrap()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// The text edits that a workspace edit has for a file.
    pub(crate) fn edits(&self, name: &str, edit: &Value) -> Vec<Value> {
        let mut changes = edit["documentChanges"].as_array().into_iter().flatten();
        let own = changes.find(|change| change["textDocument"]["uri"] == self.uri(name));
        own.map_or(Vec::new(), |change| change["edits"].as_array().unwrap().clone())
    }

    /// The text of a file after some text edits.
    pub(crate) fn applied(&self, name: &str, edits: &[Value]) -> String {
        let mut edits: Vec<_> =
            edits.iter().map(|it| (self.bytes(name, &it["range"]), &it["newText"])).collect();
        edits.sort_by_key(|(bytes, _)| bytes.start);
        let mut text = self.text(name);
        for (bytes, new) in edits.into_iter().rev() {
            text.replace_range(bytes, new.as_str().unwrap());
        }
        text
    }

    fn position(&self, name: &str, offset: usize) -> Value {
        let text = self.text(name);
        let before = &with_newlines(&text)[..offset];
        let line = before.rsplit('\n').next().unwrap();
        json!({"line": before.matches('\n').count(), "character": self.width(line)})
    }

    fn width(&self, text: &str) -> usize {
        let is_utf8 = self.server["capabilities"]["positionEncoding"] == "utf-8";
        if is_utf8 { text.len() } else { text.encode_utf16().count() }
    }

    #[track_caller]
    fn offset_of(&self, name: &str, needle: &str) -> usize {
        self.text(name).find(needle).unwrap_or_else(|| panic!("no {needle:?} in {name}"))
    }

    // What the user sees once inference has ended.

    /// The hover at the start of the first `needle`, or an empty string.
    #[track_caller]
    pub(crate) fn hover(&mut self, name: &str, needle: &str) -> String {
        self.settle();
        let hover = self.request("textDocument/hover", self.at(name, needle));
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// Each inlay hint as `line: label`, with lines from 1.
    pub(crate) fn hints(&mut self, name: &str) -> Vec<String> {
        self.settle();
        labels(&self.request("textDocument/inlayHint", self.throughout(name)))
    }

    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.settle();
        let published = self.published(name);
        published.last().map_or(Vec::new(), |it| it["diagnostics"].as_array().unwrap().clone())
    }

    /// Each diagnostic as `code@line`, with lines from 1.
    pub(crate) fn codes(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(code_and_line).collect()
    }

    /// Every `publishDiagnostics` read so far for a file.
    pub(crate) fn published(&self, name: &str) -> Vec<&Value> {
        let all = self.params_of("textDocument/publishDiagnostics");
        all.filter(|params| params["uri"] == self.uri(name)).collect()
    }

    /// The parameters of every message read so far with this method.
    pub(crate) fn params_of(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.received.iter().filter(move |it| it["method"] == method).map(|it| &it["params"])
    }

    /// Waits until no file is being computed.
    pub(crate) fn settle(&mut self) {
        // The server answers a request only after it has reported on all earlier edits.
        self.request("textDocument/foldingRange", self.document("untitled:never-opened"));
        self.wait_until(|editor| {
            let statuses = editor.params_of("problens/status");
            let latest: HashMap<_, _> = statuses.map(|it| (&it["uri"], &it["state"])).collect();
            latest.values().all(|state| **state != "computing")
        });
    }

    // Messages.

    /// The result of a request that must succeed.
    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    pub(crate) fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send_request(method, params);
        self.response(id)
    }

    pub(crate) fn send_request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Waits for the result or the error.
    pub(crate) fn response(&mut self, id: i64) -> Result<Value, Value> {
        self.wait_until(|editor| editor.responses.contains_key(&id));
        let response = self.responses.remove(&id).unwrap();
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub(crate) fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.input.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    /// Reads messages, answering the server's requests, until `condition` holds.
    pub(crate) fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        while !condition(self) {
            let message = self.output.recv_timeout(PATIENCE).expect("the server should go on");
            if message.get("method").is_none()
                && let Some(id) = message["id"].as_i64()
            {
                self.responses.insert(id, message);
                continue;
            }
            if let Some(id) = message.get("id").filter(|id| !id.is_null()) {
                let pulls = message["method"] == "workspace/configuration";
                self.send(json!({"id": id, "result": pulls.then_some([&self.configuration])}));
            }
            self.received.push(message);
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    // The end.

    /// Closes the server's input, as an editor that dies does.
    pub(crate) fn hang_up(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    pub(crate) fn exit_status(&mut self) -> i32 {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(status) = self.process.try_wait().unwrap() {
                return status.code().expect("the server should not die of a signal");
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the server is still running");
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// The result of an inlay hint request, as `line: label` with lines from 1.
pub(crate) fn labels(hints: &Value) -> Vec<String> {
    let label = |it: &Value| {
        let line = it["position"]["line"].as_u64().unwrap() + 1;
        format!("{line}: {}", it["label"].as_str().unwrap())
    };
    hints.as_array().into_iter().flatten().map(label).collect()
}

/// A diagnostic as `code@line`, with lines from 1.
pub(crate) fn code_and_line(diagnostic: &Value) -> String {
    let line = diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1;
    format!("{}@{line}", diagnostic["code"].as_str().unwrap())
}

fn read_messages(output: ChildStdout) -> Receiver<Value> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut output = BufReader::new(output);
        std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
    });
    receiver
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
