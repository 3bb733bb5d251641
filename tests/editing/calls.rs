use serde_json::{Value, json};

use super::fixture::{Fixture, items, string};

const FILES: [(&str, &str); 2] = [
    ("m.pl", ":- consult(lib).\nloop(X) :- ‸path(X, X), X \\= a.\nquery(path(a, b))."),
    ("lib.pl", "edge(a, b).\npath(X, Y) :- edge(X, Y).\npath(X, Z) :- edge(X, Y), path(Y, Z)."),
];

/// Each other end with its number of calls, and the items themselves.
fn calls(fixture: &mut Fixture, direction: &str, item: &Value) -> (Vec<String>, Vec<Value>) {
    let method = format!("callHierarchy/{direction}Calls");
    let calls = items(&fixture.editor.request(&method, json!({"item": item})));
    let describe = |call: &Value| {
        let other = call.get("from").unwrap_or(&call["to"]);
        let (name, file) = (string(&other["name"]), fixture.editor.name(&other["uri"]));
        (format!("{name} in {file} x{}", items(&call["fromRanges"]).len()), other.clone())
    };
    calls.iter().map(describe).unzip()
}

#[test]
fn callers_and_callees_cross_files() {
    let mut fixture = Fixture::new(&FILES);
    let path = fixture.ask("prepareCallHierarchy", Value::Null).remove(0);
    assert_eq!(
        calls(&mut fixture, "outgoing", &path).0,
        ["edge/2 in lib.pl x2", "path/2 in lib.pl x1"]
    );

    let (callers, items) = calls(&mut fixture, "incoming", &path);
    assert_eq!(
        callers,
        ["path/2 in lib.pl x1", "loop/1 in m.pl x1", "query(path(a, b)) in m.pl x1"]
    );
    assert_eq!(calls(&mut fixture, "outgoing", &items[2]).0, ["path/2 in lib.pl x1"]);
    assert_eq!(calls(&mut fixture, "incoming", &items[2]).0, [""; 0]);
}
