use serde_json::{Value, json};

use super::fixture::{Fixture, items, probalog, problog, string};

fn outline(mut fixture: Fixture) -> Vec<String> {
    let symbols = fixture.ask("documentSymbol", Value::Null);
    let line = |it: &Value| {
        let [name, detail] = [&it["name"], &it["detail"]].map(string);
        format!("{name} [{detail}] {}", fixture.text_of(&it["range"]))
    };
    symbols.iter().map(line).collect()
}

#[test]
fn the_outline_has_each_predicate_once_and_each_query() {
    assert_eq!(
        outline(problog(
            "e(1). e(2). p(X) :- e(X). e(3). 0.5::h; 0.5::t. evidence(h). query(p(1))."
        )),
        [
            "e/1 [3 facts] e(1). e(2).",
            "p/1 [1 rule] p(X) :- e(X).",
            "h/0 [1 fact] 0.5::h; 0.5::t.",
            "t/0 [1 fact] 0.5::h; 0.5::t.",
            "evidence(h) [] evidence(h).",
            "query(p(1)) [] query(p(1)).",
        ]
    );
    assert_eq!(
        outline(probalog("E(1) :: 0.5. ? E(1).")),
        ["E [1 fact] E(1) :: 0.5.", "? E(1) [] ? E(1)."]
    );
}

#[test]
fn a_plain_client_gets_locations() {
    let mut fixture = Fixture::for_client(&[("m.pl", "a. b.")], json!({"capabilities": {}}));
    let symbols = fixture.ask("documentSymbol", Value::Null);
    let locations: Vec<_> = symbols.iter().map(|symbol| symbol["location"].clone()).collect();
    assert_eq!(fixture.marked(&locations), "«a.» «b.»");
}

#[test]
fn the_search_covers_the_workspace_as_it_is_on_disk_now() {
    let files = [
        ("m.pl", "smokes(ann). stress."),
        ("other/n.probalog", "Smoker(1)."),
        (".git/x.pl", "smog."),
    ];
    let mut fixture = Fixture::new(&files);
    let search = |fixture: &mut Fixture| {
        let found = items(&fixture.editor.request("workspace/symbol", json!({"query": "smo"})));
        fixture.marked(&found.iter().map(|symbol| symbol["location"].clone()).collect::<Vec<_>>())
    };
    assert_eq!(
        search(&mut fixture),
        "[m.pl] «smokes»(ann). stress.\n[other/n.probalog] «Smoker»(1)."
    );
    fixture.editor.folder.write("other/n.probalog", "Drinker(1).");
    assert_eq!(search(&mut fixture), "[m.pl] «smokes»(ann). stress.");
}
