//! Formatting and renaming never change an answer.

use fastrand::Rng;
use serde_json::{Value, json};

use super::fixture::Fixture;
use crate::support::command::run;
use crate::support::programs::{FILE_NAMES, random_program};

/// The probabilities of the answers, in order of size, since renaming may reorder instances.
fn probabilities(name: &str, text: &str) -> (i32, Vec<f64>) {
    let output = run(name, text);
    let mut probabilities: Vec<_> = output.answers().into_iter().map(|answer| answer.1).collect();
    probabilities.sort_by(f64::total_cmp);
    (output.status, probabilities)
}

/// A rename at a random word, to a new name or to another word of the program.
fn try_rename(fixture: &mut Fixture, text: &str, random: &mut Rng) -> Option<Vec<Value>> {
    let name = fixture.names[0].clone();
    let words: Vec<_> =
        text.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let new_name =
        if random.bool() { random.choice(&words)? } else { random.choice(["zed", "Zed", "aa"])? };
    let (offset, _) = random.choice(text.match_indices(char::is_alphabetic).collect::<Vec<_>>())?;
    let mut params = fixture.editor.at_offset(&name, offset);
    params["newName"] = new_name.into();
    let edit = fixture.editor.try_request("textDocument/rename", params).ok()?;
    Some(fixture.editor.edits(&name, &edit)).filter(|edits| !edits.is_empty())
}

#[test]
fn formatting_and_renaming_keep_every_answer() {
    let (mut random, mut renames) = (Rng::with_seed(11), 0);
    for name in FILE_NAMES.into_iter().cycle().take(30) {
        let text = random_program(name, &mut random);
        let mut fixture = Fixture::new(&[(name, &text)]);
        let formatting =
            fixture.ask("formatting", json!({"options": {"tabSize": 4, "insertSpaces": true}}));
        let mut changes = vec![formatting];
        changes.extend((0..8).filter_map(|_| try_rename(&mut fixture, &text, &mut random)));
        renames += changes.len() - 1;

        let (status, expected) = probabilities(name, &text);
        for changed in changes.iter().map(|edits| fixture.editor.applied(name, edits)) {
            let after = probabilities(name, &changed);
            let is_close = after.1.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 1e-12);
            assert!(
                is_close && (after.0, after.1.len()) == (status, expected.len()),
                "{text}\nbecame\n{changed}"
            );
        }
    }
    assert!(renames > 40, "only {renames} renames were allowed");
}
