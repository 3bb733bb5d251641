//! `problens/explain`, `problens/whatIf`, code lenses and the code action.

use serde_json::{Value, json};

use super::{ALARM, CITATIONS, assert_close};
use crate::support::editor::Editor;

const FILE: &str = "m.pl";

fn explain(editor: &mut Editor, atom: &str) -> Value {
    editor.request("problens/explain", json!({"uri": editor.uri(FILE), "atom": atom}))
}

/// Sets the weight of each head, as written, to a value.
fn what_if(editor: &mut Editor, atom: &str, changes: &[(&str, f64)]) -> Result<Value, Value> {
    let explanation = explain(editor, atom);
    let change = |(head, value): &(&str, f64)| {
        let weight =
            explanation["weights"].as_array().unwrap().iter().find(|it| it["atom"] == *head);
        json!({"id": weight.map_or(json!("9:9"), |it| it["id"].clone()), "value": value})
    };
    let changes: Value = changes.iter().map(change).collect();
    editor.try_request(
        "problens/whatIf",
        json!({"uri": editor.uri(FILE), "atom": atom, "changes": changes}),
    )
}

fn written(editor: &Editor, location: &Value) -> String {
    editor.text(FILE)[editor.bytes(FILE, &location["range"])].to_owned()
}

fn apply(editor: &mut Editor, reply: &Value) {
    let edits = editor.edits(FILE, &reply["edit"]);
    for edit in edits.iter().rev() {
        editor.edit(FILE, editor.bytes(FILE, &edit["range"]), edit["newText"].as_str().unwrap());
    }
}

#[test]
fn a_lens_leads_to_an_explanation_with_locations() {
    let mut editor = Editor::on(FILE, CITATIONS);
    let lenses = editor.request("textDocument/codeLens", editor.document(FILE));
    assert_eq!(lenses[0]["command"]["command"], "problens.explain");
    let reply = editor.request("problens/explain", lenses[0]["command"]["arguments"][0].clone());
    assert_eq!(
        (&reply["atom"], &reply["probability_text"]),
        (&json!("reach(p3,p1)"), &json!("0.86"))
    );
    assert_eq!(written(&editor, &reply["witnesses"][1]["facts"][0]["location"]), "cites(p3, p1)");
    assert_eq!(written(&editor, &reply["weights"][0]["location"]), "0.8");
    let jump = reply["lines"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["text"].as_str().unwrap().contains("cites(p2,p1)"));
    assert_eq!(jump.unwrap()["location"]["range"]["start"]["line"], 1);
    let svg = reply["svg"].as_str().unwrap();
    assert_eq!(svg.matches("data-node").count(), reply["nodes"].as_array().unwrap().len());
}

#[test]
fn queries_and_observations_have_lenses_and_any_atom_an_action() {
    let mut editor = Editor::on(FILE, &format!("{ALARM}evidence(\\+earthquake).\n"));
    let lenses = editor.request("textDocument/codeLens", editor.document(FILE));
    let atoms: Vec<_> = lenses
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["command"]["arguments"][0]["atom"])
        .collect();
    assert_eq!(atoms, ["burglary", "calls(john)", "earthquake"]);
    let position = editor.at(FILE, "awake(X)")["position"].clone();
    let mut params = editor.document(FILE);
    params["range"] = json!({"start": position, "end": position});
    params["context"] = json!({"diagnostics": []});
    assert!(
        editor.request("textDocument/codeAction", params).to_string().contains("Explain awake(X)")
    );
}

#[test]
fn the_atom_of_a_reply_follows_edits() {
    let mut editor = Editor::on(FILE, CITATIONS);
    let position = editor.at(FILE, "reach(Y, Z)")["position"].clone();
    let first =
        editor.request("problens/explain", json!({"uri": editor.uri(FILE), "position": position}));
    assert_close(&first["probability"], 0.99);
    editor.replace(FILE, "0.5::cites(p3, p1).", "");
    assert_close(&explain(&mut editor, first["atom"].as_str().unwrap())["probability"], 0.98);
    editor.replace(FILE, "cites(X, Y).", "cites(X Y).");
    assert!(explain(&mut editor, "reach(p3,p1)")["withheld"].is_string());
}

#[test]
fn bad_requests_are_refused() {
    let mut editor = Editor::on(FILE, CITATIONS);
    let nowhere = json!({"uri": editor.uri(FILE), "position": {"line": 99, "character": 0}});
    assert_eq!(editor.request("problens/explain", nowhere), Value::Null);
    let unfinished = json!({"uri": editor.uri(FILE), "atom": "reach("});
    assert_eq!(editor.try_request("problens/explain", unfinished).unwrap_err()["code"], -32602);
    for change in [("cites(p3, p1)", 1.5), ("unknown", 0.5)] {
        assert_eq!(what_if(&mut editor, "reach(p3,p1)", &[change]).unwrap_err()["code"], -32602);
    }
}

#[test]
fn what_if_gives_what_writing_the_value_gives() {
    let mut editor = Editor::on(FILE, ALARM);
    let reply =
        what_if(&mut editor, "burglary", &[("earthquake", 0.45), ("burglary", 0.25)]).unwrap();
    apply(&mut editor, &reply);
    assert!(editor.text(FILE).starts_with("0.25::burglary.\n0.45::earthquake.\n"));
    assert_close(
        &explain(&mut editor, "burglary")["probability"],
        reply["probability"].as_f64().unwrap(),
    );
}

#[test]
fn what_if_takes_zero_and_one() {
    let mut editor = Editor::on(FILE, ALARM);
    assert_eq!(
        what_if(&mut editor, "burglary", &[("earthquake", 0.0)]).unwrap()["probability_text"],
        "1"
    );
    let impossible =
        what_if(&mut editor, "burglary", &[("earthquake", 0.0), ("burglary", 0.0)]).unwrap();
    assert!(impossible["probability"].is_null());
}

#[test]
fn a_disjunction_never_passes_one() {
    let mut editor = Editor::on(FILE, "0.2::a; 0.2::b; 0.6::c.\n0.2::d; 0.7::e.\nq :- a, d.\n");
    let reply = what_if(&mut editor, "q", &[("a", 0.6), ("d", 0.9)]).unwrap();
    assert_close(&reply["probability"], 0.18);
    apply(&mut editor, &reply);
    assert!(editor.text(FILE).starts_with("0.6::a; 0.1::b; 0.3::c.\n0.3::d; 0.7::e.\n"));
}

#[test]
fn the_head_that_was_moved_last_stays_where_it_is_put() {
    for (program, changes, result) in [
        ("0.2::a; 0.3::b.", &[("b", 0.1), ("a", 0.85)][..], "0.85::a; 0.1::b."),
        ("0.2::a; 0.3::b.", &[("b", 0.5), ("a", 0.85)], "0.85::a; 0.15::b."),
        ("0.4::a; 0.6::b.", &[("b", 0.1), ("a", 0.5)], "0.5::a; 0.5::b."),
        ("0.2::a; 0.3::b; 0.5::c.", &[("a", 0.6), ("b", 0.7)], "0.3::a; 0.7::b; 0::c."),
        (
            "0.2::a; 0.3::b; 0.5::c.",
            &[("c", 0.1), ("b", 0.1), ("a", 0.5)],
            "0.5::a; 0.1::b; 0.4::c.",
        ),
        ("1.0::a; 0::b; 0::c.", &[("a", 0.5)], "0.5::a; 0.25::b; 0.25::c."),
        ("0::a.", &[("a", 0.5)], "0.5::a."),
    ] {
        let mut editor = Editor::on(FILE, program);
        let reply = what_if(&mut editor, "a", changes).unwrap();
        apply(&mut editor, &reply);
        assert_eq!(editor.text(FILE), result);
        assert_eq!(explain(&mut editor, "a")["probability_text"], reply["probability_text"]);
    }
}

#[test]
fn the_lens_of_a_negated_query_explains_the_negation() {
    let mut editor = Editor::on(FILE, "0.3::a.\nquery(\\+a).\n");
    let lenses = editor.request("textDocument/codeLens", editor.document(FILE));
    let reply = editor.request("problens/explain", lenses[0]["command"]["arguments"][0].clone());
    assert_eq!((&reply["atom"], &reply["probability_text"]), (&json!("\\+a"), &json!("0.7")));
    assert_eq!(explain(&mut editor, "\\+a")["probability_text"], "0.7");
}

#[test]
fn heads_that_come_to_one_leave_no_trace_of_a_chance() {
    let mut editor = Editor::on(FILE, "0.7::a; 0.2::b; 0.05::c.\nq :- a; b; c.\n");
    assert_eq!(what_if(&mut editor, "q", &[("c", 0.1)]).unwrap()["probability_text"], "1");
}

#[test]
fn probalog_has_lenses_and_sliders_too() {
    let program = "#lang probalog\nEdge(\"é\", \"b\") :: 0.5.\nPath(x, y) :- Edge(x, y).\n? Path(\"é\", y).\n";
    let mut editor = Editor::on(FILE, program);
    let lenses = editor.request("textDocument/codeLens", editor.document(FILE));
    let atom = lenses[0]["command"]["arguments"][0]["atom"].as_str().unwrap();
    let reply = what_if(&mut editor, atom, &[("Edge(\"é\", \"b\")", 0.125)]).unwrap();
    assert_close(&reply["probability"], 0.125);
    apply(&mut editor, &reply);
    assert_eq!(editor.text(FILE), program.replace("0.5", "0.125"));
}

#[test]
fn no_weight_is_varied_under_a_subquery_however_that_is_called() {
    let text = "0.5::a. P::b :- call(subquery, a, P). q :- a, b. r :- a. query(q).";
    let mut editor = Editor::on(FILE, text);
    let id = explain(&mut editor, "r")["weights"][0]["id"].clone();
    assert_eq!(explain(&mut editor, "q")["weights"], json!([]));
    let params =
        json!({"uri": editor.uri(FILE), "atom": "q", "changes": [{"id": id, "value": 0.9}]});
    let refusal = editor.try_request("problens/whatIf", params).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("subquery"), "{refusal}");
    assert_eq!(what_if(&mut editor, "r", &[("a", 0.9)]).unwrap()["probability"], 0.9);
}
