//! Learning, from the command line and in the editor.

mod editor;
mod files;
mod fits;
mod worlds;

use crate::support::command::{Folder, Output};

/// A file of examples from a shorthand: `3*a -b | b` is three in which `a` is true and `b` false,
/// and one in which `b` is true.
fn examples(shorthand: &str) -> String {
    let example = |text: &str| {
        let (times, atoms) = text.split_once('*').unwrap_or(("1", text));
        let observation = |atom: &str| match atom.strip_prefix('-') {
            Some(atom) => format!("evidence({atom}, false).\n"),
            None => format!("evidence({atom}, true).\n"),
        };
        let lines: String = atoms.split_whitespace().map(observation).collect();
        (lines + "---\n").repeat(times.trim().parse().unwrap())
    };
    shorthand.split('|').map(example).collect()
}

/// `problens learn m.pl NAME OPTIONS...`, where the file of that name has `data`.
fn learn(model: &str, (name, data): (&str, &str), options: &[&str]) -> Output {
    Folder::with(&[("m.pl", model), (name, data)])
        .problens(&[&["learn", "m.pl", name], options].concat())
}

fn values(output: &Output) -> Vec<f64> {
    let json = output.json();
    json["parameters"].as_array().unwrap().iter().map(|it| it["value"].as_f64().unwrap()).collect()
}

fn log_likelihood(output: &Output) -> f64 {
    output.json()["log_likelihood"].as_f64().unwrap_or_else(|| panic!("{}", output.stdout))
}
