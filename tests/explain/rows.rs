//! The rows of a table are facts like any other.

use expect_test::expect;
use serde_json::{Value, json};

use super::assert_close;
use crate::support::command::Folder;
use crate::support::editor::Editor;

const EVENTS: &str =
    "event,description,rate,hours\nCW-A-P,Cooling pump,4.36e-07,720\nDG,Diesel,1e-3,24\n";
const GATES: &str = "gate,input\nTOP,CW-A-P\nTOP,DG\n";
const TREE: &str = ":- csv_load('events.csv', event).
:- csv_load('gates.csv', input).
P::basic(E) :- event(E, _, Rate, T), P is 1 - exp(-Rate * T).
top :- forall(input('TOP', E), basic(E)).
query(top).
";
const LINKS: &str =
    ":- csv_load('links.csv', link).\nP::up(A, B) :- link(A, B, P).\nq :- up(_, _).\n";

fn editor_with(files: &[(&str, &str)], model: &str) -> Editor {
    Editor::among(&[&[("m.pl", model)], files].concat())
}

fn what_if(editor: &mut Editor, atom: &str, fact: &str, value: f64) -> Value {
    let changes = json!([{"fact": fact, "value": value}]);
    editor.request(
        "problens/whatIf",
        json!({"uri": editor.uri("m.pl"), "atom": atom, "changes": changes}),
    )
}

/// The text of a table after the edit of a reply, which must be in ASCII.
fn edited(editor: &Editor, name: &str, text: &str, reply: &Value) -> String {
    let mut lines: Vec<_> = text.split('\n').map(str::to_owned).collect();
    for edit in editor.edits(name, &reply["edit"]).iter().rev() {
        let at = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
        let columns = at("start", "character")..at("end", "character");
        lines[at("start", "line")].replace_range(columns, edit["newText"].as_str().unwrap());
    }
    lines.join("\n")
}

#[test]
fn a_row_has_its_name_its_weight_and_its_line() {
    let files = [("events.csv", EVENTS), ("gates.csv", GATES), ("m.pl", TREE)];
    expect![[r#"
        top: 7.443e-6

        Holds if all of these facts hold
        1. 7.443e-6
          top line 4
            basic('CW-A-P') events.csv line 2 (0.0003139)
            basic('DG') events.csv line 3 (0.02371)

        Fails if any of these 2 sets of facts holds
        1. 0.9997
          not basic('CW-A-P') events.csv line 2 (0.0003139)
        2. 0.9763
          not basic('DG') events.csv line 3 (0.02371)

        Depends most on
          derivative  if true    if false  weight     fact
          +0.02371    0.02371    0         0.0003139  basic('CW-A-P') events.csv line 2
          +0.0003139  0.0003139  0         0.02371    basic('DG') events.csv line 3
    "#]]
    .assert_eq(&Folder::with(&files).problens(&["explain", "m.pl", "top"]).stdout);
    expect![[r#"
        `top` **7.443e-6**

        Holds if all of these facts hold
        1. **7.443e-6**  `basic('CW-A-P')` `events.csv` line 2 (0.0003139) · `basic('DG')` `events.csv` line 3 (0.02371)

        Depends most on `basic('CW-A-P')` `events.csv` line 2 (0.0003139): 0.02371 with it, 0 without

        ---

        `top`: 1 rule"#]].assert_eq(&editor_with(&files[..2], TREE).hover("m.pl", "top)"));
}

#[test]
fn a_picture_shows_only_what_is_uncertain() {
    let files = [("events.csv", EVENTS), ("gates.csv", GATES), ("m.pl", TREE)];
    let dot = Folder::with(&files).problens(&["explain", "m.pl", "top", "--format", "dot"]).stdout;
    let labels: Vec<_> =
        dot.split("label=\"").skip(1).map(|it| it.split(['"', '\\']).next().unwrap()).collect();
    assert_eq!(labels, ["top", "", "basic('CW-A-P')", "basic('DG')"]);
}

#[test]
fn a_computed_weight_has_a_slider_and_a_posterior_but_cannot_be_written() {
    let model = format!("{TREE}any :- basic(_).\nevidence(any).\n");
    let mut editor = editor_with(&[("events.csv", EVENTS), ("gates.csv", GATES)], &model);
    let reply =
        editor.request("problens/explain", json!({"uri": editor.uri("m.pl"), "atom": "top"}));
    let pump = &reply["weights"][0];
    let shown =
        ["atom", "value_text", "posterior_text", "file_name"].map(|it| pump[it].as_str().unwrap());
    assert_eq!(shown, ["basic('CW-A-P')", "0.0003139", "0.01307", "events.csv"]);
    assert_eq!(
        (&pump["location"]["range"]["start"]["line"], &pump["writable"]),
        (&json!(1), &json!(false))
    );
    let reply = what_if(&mut editor, "top", "basic('CW-A-P')", 1.0);
    assert_close(&reply["probability"], 1.0 - (-0.024f64).exp());
    assert!(reply["edit"].is_null() && reply["edit_refusal"].is_string());
}

#[test]
fn a_slider_writes_only_its_cell_and_as_the_table_does() {
    for (before, after) in [
        ("a,b,p\nx,y,0.5\nu,v,0.5\n", "a,b,p\nx,y,0.5\nu,v,0.071\n"),
        (
            "a,b,p\r\n\"x,\"\"1\",y,0.5\r\n\"u\", v ,\" 0.25 \"\r\n",
            "a,b,p\r\n\"x,\"\"1\",y,0.5\r\n\"u\", v ,\" 0.071 \"\r\n",
        ),
        ("a;b;p\nx;y;50%\nu;v;87,5%\n", "a;b;p\nx;y;50%\nu;v;7,1%\n"),
        ("a;b;p\nx;y;0,5\nu;v;1\n", "a;b;p\nx;y;0,5\nu;v;0,071\n"),
        ("a\tb\tp\nx\ty\t0.5\n\tv\t0\n", "a\tb\tp\nx\ty\t0.5\n\tv\t0.071\n"),
        ("sep=|\na|b|p\nx|y|0.5\n5\" pipe|v|1e-3\n", "sep=|\na|b|p\nx|y|0.5\n5\" pipe|v|7.1e-2\n"),
    ] {
        let mut editor = editor_with(&[("links.csv", before)], LINKS);
        let reply = what_if(&mut editor, "q", "up(_, v)", 0.071);
        assert_close(&reply["probability"], 1.0 - 0.5 * 0.929);
        assert_eq!(edited(&editor, "links.csv", before, &reply), after);
    }
}

#[test]
fn a_cell_that_serves_for_more_than_a_weight_is_not_written() {
    let table = "a,b,p\nx,y,0.5\nu,v,0.2\n";
    for (rest, is_written) in [
        ("node(A) :- link(A, _, _).", true),
        ("good :- link(_, _, P), P > 0.4.", false),
        ("good :- link(_, _, 0.5).", false),
        ("good :- call(link(u, v), P), P > 0.4.", false),
        ("link(u, v, 0.2).", false),
    ] {
        let mut editor = editor_with(&[("links.csv", table)], &format!("{LINKS}{rest}\n"));
        let reply = what_if(&mut editor, "q", "up(u, v)", 0.6);
        assert_close(&reply["probability"], 0.8);
        assert_eq!(reply["edit"].is_object(), is_written, "{rest}");
    }
}

#[test]
fn coins_that_share_a_cell_move_together() {
    let table = "kind,p\npump,0.1\nvalve,0.2\n";
    let model = ":- csv_load('rates.csv', rate).\nkind(a, pump). kind(b, pump). kind(c, valve).
        P::broken(X) :- kind(X, K), rate(K, P).\nq :- broken(a), broken(b).\n";
    let mut editor = editor_with(&[("rates.csv", table)], model);
    let reply = what_if(&mut editor, "q", "broken(a)", 0.5);
    assert_close(&reply["probability"], 0.25);
    assert_eq!(edited(&editor, "rates.csv", table, &reply), table.replace("0.1", "0.5"));
}

#[test]
fn the_cells_of_a_disjunction_give_way_to_each_other() {
    let table = "day,sun,rain\nmon,0.7,0.3\ntue,0.7,0.3\n";
    let model = ":- csv_load('days.csv', day).\nS::sky(D, sun); R::sky(D, rain) :- day(D, S, R).\n";
    let mut editor = editor_with(&[("days.csv", table)], model);
    let reply = what_if(&mut editor, "sky(tue,rain)", "sky(tue, rain)", 0.9);
    assert_close(&reply["probability"], 0.9);
    assert_eq!(
        edited(&editor, "days.csv", table, &reply),
        "day,sun,rain\nmon,0.7,0.3\ntue,0.1,0.9\n"
    );
}

#[test]
fn completion_offers_the_values_of_a_table_through_rules() {
    let model = format!("{TREE}evidence(basic(cw)).\n% end\n");
    let mut editor = editor_with(&[("events.csv", EVENTS), ("gates.csv", GATES)], &model);
    let reply = editor.request("textDocument/completion", editor.at("m.pl", ")).\n% end"));
    let labels: Vec<_> = reply["items"].as_array().unwrap().iter().map(|it| &it["label"]).collect();
    assert_eq!(labels, ["'CW-A-P'"]);
}
