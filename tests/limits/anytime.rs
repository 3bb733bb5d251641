use serde_json::Value;

use crate::support::command::{Folder, Output};
use crate::support::editor::Editor;

/// Paths across a 30 by 30 grid of two-way links, far beyond any exact method.
const GRID: &str = "n(X) :- between(1, 30, X).
0.6::link(X-Y, V-Y) :- n(X), n(Y), V is X + 1, n(V).
0.6::link(X-Y, X-W) :- n(X), n(Y), W is Y + 1, n(W).
reach(1-1).
reach(B) :- reach(A), (link(A, B) ; link(B, A)).
";

fn run_briefly(queries: &str, options: &[&str]) -> Output {
    let folder = Folder::with(&[("m.pl", &format!("{GRID}{queries}"))]);
    folder.problens(&[&["run", "m.pl", "--timeout", "4"], options].concat())
}

#[test]
fn a_hard_query_gets_bounds_and_starves_no_other() {
    let queries = "query(reach(30-30)).\nquery(link(1-1, 2-1)).\n0.3::coin.\nquery(coin).\n";
    let output = run_briefly(queries, &["--json"]);
    assert_eq!((output.status, output.codes()), (3, vec!["limit-exceeded@6".to_owned()]));
    let json = output.json();
    let [hard, shared, apart] = &json["answers"].as_array().unwrap()[..] else { panic!("{json}") };
    let [lower, estimate, upper] =
        ["lower", "probability", "upper"].map(|key| hard[key].as_f64().unwrap());
    // The last corner has two links, so 0.84 is the first bound there is.
    assert!(
        0.0 < lower && lower <= estimate && estimate <= upper && upper <= 0.84 + 1e-12,
        "{hard}"
    );
    assert_eq!(
        [hard, shared, apart].map(|it| &it["exact"]),
        [false, true, true].map(Value::from).each_ref()
    );
    assert_eq!([shared, apart].map(|it| it["probability"].as_f64().unwrap()), [0.6, 0.3]);
}

#[test]
fn bounds_do_not_look_like_an_exact_answer() {
    let output = run_briefly("query(reach(30-30)).\n", &["--memory", "100"]);
    assert!(output.stdout.starts_with("reach(30-30): between "), "{}", output.stdout);
    assert_eq!(output.status, 3);
}

#[test]
fn the_editor_shows_easy_answers_while_a_hard_one_is_at_work() {
    let mut editor =
        Editor::on("m.pl", &format!("{GRID}query(reach(30-30)).\n0.3::coin.\nquery(coin).\n"));
    for (old, new) in [("0.3", "0.4"), ("0.4", "0.7")] {
        editor.replace("m.pl", old, new);
        let hints = loop {
            let hints = editor.hints("m.pl");
            if hints[1] != "8: computing…" {
                break hints;
            }
        };
        assert!(hints[0].starts_with("6: between") || hints[0] == "6: computing…", "{hints:?}");
        assert_eq!(hints[1], format!("8: = {new}"));
    }
}
