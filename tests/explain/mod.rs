//! Explanations on the command line, in hovers and over LSP.

mod hovers;
mod measures;
mod parts;
mod pictures;
mod protocol;
mod reasons;
mod rows;
mod semirings;
mod witnesses;
mod worlds;

use serde_json::Value;

use crate::support::command::{Folder, Output};

const CITATIONS: &str = "\
0.9::cites(p3, p2).
0.8::cites(p2, p1).
0.5::cites(p3, p1).
reach(X, Y) :- cites(X, Y).
reach(X, Z) :- cites(X, Y), reach(Y, Z).
query(reach(p3, p1)).
";

const ALARM: &str = "\
0.1::burglary.
0.2::earthquake.
0.9::alarm :- burglary.
0.3::alarm :- earthquake.
0.7::awake(john).
calls(X) :- alarm, awake(X).
evidence(calls(john)).
query(burglary).
";

/// Constants that would be markup if they were not kept as text.
const MARKUP: &str = r#"0.5::tag("<img onerror=alert(1)>").
0.4::tag("*a*|b").
0.3::tag('a\\"]; &amp; `x`').
tagged :- tag(_).
query(tagged).
"#;

fn explain(text: &str, arguments: &[&str]) -> Output {
    Folder::with(&[("m.pl", text)]).problens(&[&["explain", "m.pl"], arguments].concat())
}

#[track_caller]
fn text(program: &str, atom: &str) -> String {
    let output = explain(program, &[atom]);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    output.stdout
}

fn json(program: &str, atom: &str) -> Value {
    explain(program, &[atom, "--json"]).json()
}

/// Each witness or cut as `probability: fact@line not fact@line`.
fn sets(sets: &Value) -> Vec<String> {
    let fact = |it: &Value| {
        let sign = if it["holds"] == true { "" } else { "not " };
        format!("{sign}{}@{}", it["atom"].as_str().unwrap(), it["line"])
    };
    let set = |it: &Value| {
        let facts: Vec<_> = it["facts"].as_array().unwrap().iter().map(fact).collect();
        format!("{:.4}: {}", it["probability"].as_f64().unwrap(), facts.join(" "))
    };
    sets.as_array().unwrap().iter().map(set).collect()
}

/// `layers` rows of `width` nodes between `src` and `sink`, each joined to all of the next.
fn layered(layers: usize, width: usize) -> String {
    let row = |layer| (0..width).map(|it| format!("n{layer}_{it}")).collect::<Vec<_>>();
    let ends = |name: &str| [vec![name.to_owned()]];
    let rows: Vec<_> =
        ends("src").into_iter().chain((0..layers).map(row)).chain(ends("sink")).collect();
    let mut text = String::new();
    for pair in rows.windows(2) {
        for (from, to) in pair[0].iter().flat_map(|a| pair[1].iter().map(move |b| (a, b))) {
            text += &format!("0.9::edge({from}, {to}).\n");
        }
    }
    text + "path(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).\nquery(path(src, sink)).\n"
}

#[track_caller]
fn assert_close(value: &Value, expected: f64) {
    assert!(
        value.as_f64().is_some_and(|it| (it - expected).abs() < 1e-9),
        "{value} is not {expected}"
    );
}
