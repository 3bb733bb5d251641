//! An explanation as one page that needs nothing else.
//!
//! `page.html` is the VS Code panel's own code, bundled by `editors/vscode/report.mjs`. It is
//! committed so that building needs only Rust, and `editors/lint` checks that it is current.

use std::io::{self, Write};

use problens_analysis::{Explanation, Scenario};
use serde_json::{Value, json};

const PAGE: &str = include_str!("page.html");

/// `top` is the length that the lists were cut to, and `command` tells how the page was made.
pub(super) fn write(
    out: &mut dyn Write,
    (explanation, scenario): (&Explanation, &Scenario),
    (top, digits): (usize, usize),
    command: &str,
) -> io::Result<()> {
    let mut data = serde_json::to_value(explanation)?;
    drop_paths(&mut data);
    data["svg"] = json!(explanation.graph.as_ref().map(|it| it.svg(digits)));
    data["nodes"] = json!([]);
    let premise = premise(scenario);
    data["notes"] = json!(Vec::from_iter(premise.iter().chain(&explanation.notes)));
    let report = json!({"explanation": data, "entries": top, "command": command}).to_string();
    let lines = premise.into_iter().chain(explanation.lines().into_iter().map(|it| it.text));
    let text: String = lines.map(|it| it + "\n").collect();
    let (start, rest) = PAGE.split_once("{{report}}").expect("the page has a place for its data");
    let (middle, end) = rest.split_once("{{text}}").expect("and one for readers without scripts");
    // Neither can then end its element, whatever the user wrote.
    let (report, text) =
        (report.replace('<', "\\u003c"), text.replace('&', "&amp;").replace('<', "&lt;"));
    write!(out, "{start}{report}{middle}{text}{end}")
}

/// What the options change in the model, which a reader must know before any number.
fn premise(Scenario { interventions, weights, .. }: &Scenario) -> Option<String> {
    let forced = interventions.iter().map(|it| format!("{it} is made to hold"));
    let weighed = weights.iter().map(|(atom, value)| format!("{atom} has the weight {value}"));
    let changes: Vec<_> = forced.chain(weighed).collect();
    (!changes.is_empty()).then(|| format!("The model is changed: {}.", changes.join("; ")))
}

/// The page is for other people, who have no use for the folders of its author.
fn drop_paths(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("file");
            fields.values_mut().for_each(drop_paths);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_paths),
        _ => {}
    }
}
