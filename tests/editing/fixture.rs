//! Files with a cursor, and readable forms of what the server says about them.

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client};

const CURSOR: &str = "‸";

/// A folder that is the editor's workspace, with its first file open.
pub(super) struct Fixture {
    pub(super) editor: Editor,
    pub(super) names: Vec<String>,
    cursor: usize,
}

pub(super) fn problog(text: &str) -> Fixture {
    Fixture::new(&[("m.pl", text)])
}

pub(super) fn probalog(text: &str) -> Fixture {
    Fixture::new(&[("m.probalog", text)])
}

impl Fixture {
    pub(super) fn new(files: &[(&str, &str)]) -> Self {
        Self::for_client(files, full_client())
    }

    pub(super) fn for_client(files: &[(&str, &str)], mut client: Value) -> Self {
        let (folder, (name, marked)) = (Folder::with(files), files[0]);
        let text = marked.replace(CURSOR, "");
        folder.write(name, &text);
        client["rootUri"] = folder.uri("").into();
        let mut editor = Editor::start(folder, client);
        editor.open(name, &text);
        let names = files.iter().map(|file| file.0.to_owned()).collect();
        Self { editor, names, cursor: marked.find(CURSOR).unwrap_or(0) }
    }

    /// Sends `textDocument/METHOD` with the document, the cursor and `more`.
    pub(super) fn try_ask(&mut self, method: &str, more: Value) -> Result<Value, Value> {
        let mut params = self.editor.at_offset(&self.names[0], self.cursor);
        params["range"] = self.editor.range(&self.names[0], self.cursor..self.cursor);
        params["positions"] = json!([params["position"]]);
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.editor.try_request(&format!("textDocument/{method}"), params)
    }

    pub(super) fn ask(&mut self, method: &str, more: Value) -> Vec<Value> {
        items(&self.try_ask(method, more).unwrap())
    }

    /// The text of a range of the open file.
    pub(super) fn text_of(&self, range: &Value) -> String {
        self.editor.text(&self.names[0])[self.editor.bytes(&self.names[0], range)].to_owned()
    }

    /// The files that have some of these locations, with each marked.
    pub(super) fn marked(&self, locations: &[Value]) -> String {
        self.each_file(|name| {
            let uri = self.editor.uri(name);
            let own = locations.iter().filter(|it| it.get("uri").is_none_or(|other| *other == uri));
            let mark = |it: &Value| {
                let text = &self.editor.text(name)[self.editor.bytes(name, &it["range"])];
                json!({"range": it["range"], "newText": format!("«{text}»")})
            };
            own.map(mark).collect()
        })
    }

    /// The files that a workspace edit changes, as they are afterwards.
    pub(super) fn edited(&self, edit: &Value) -> String {
        self.each_file(|name| self.editor.edits(name, edit))
    }

    fn each_file(&self, edits: impl Fn(&str) -> Vec<Value>) -> String {
        let file = |name: &String| {
            let edits = Some(edits(name)).filter(|edits| !edits.is_empty())?;
            let title = if self.names.len() > 1 { format!("[{name}] ") } else { String::new() };
            Some(title + &self.editor.applied(name, &edits))
        };
        self.names.iter().filter_map(file).collect::<Vec<_>>().join("\n")
    }
}

/// The items of an array, none for null, and otherwise the value alone.
pub(super) fn items(value: &Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        other => vec![other.clone()],
    }
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
