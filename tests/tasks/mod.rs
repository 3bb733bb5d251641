//! The most probable states, decisions, interventions and samples.

mod decisions;
mod distributions;
mod editor;
mod interventions;
mod probable;
mod properties;
mod samples;

use crate::support::command::{Folder, Output};

/// Runs a command on a ProbLog text.
fn problens(command: &str, text: &str, options: &[&str]) -> Output {
    Folder::with(&[("m.pl", text)]).problens(&[&[command, "m.pl"], options].concat())
}

/// Checks the number that a task maximises, and the atoms that it takes.
#[track_caller]
fn assert_best(command: &str, text: &str, value: f64, taken: &[&str]) {
    let output = problens(command, text, &["--json"]);
    let json = output.json();
    let found = json[if command == "decide" { "expected_utility" } else { "probability" }].as_f64();
    assert!(found.is_some_and(|it| (it - value).abs() <= 1e-9 * value.abs()), "{json}");
    let holding = json["assignment"].as_array().unwrap().iter().filter(|it| it["holds"] == true);
    assert_eq!(holding.map(|it| it["atom"].as_str().unwrap()).collect::<Vec<_>>(), taken);
    let is_quiet = json["diagnostics"].as_array().unwrap().is_empty();
    assert!(output.status == 0 && json["exact"] == true && is_quiet, "{json}");
}
