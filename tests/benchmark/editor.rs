//! What a person waits for in the editor, over the real protocol.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client};
use crate::workloads::Workload;
use crate::{assert_close, median, milliseconds, timed};

const FILE: &str = "model.pl";

pub(crate) fn table(workloads: &[Workload]) {
    println!(
        "\n| Workload | Open | Edit a probability | Add a fact | Hover | Completion | Definition | Tokens |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for workload in workloads {
        println!("| {} | {} |", workload.name, measure(workload).map(milliseconds).join(" | "));
    }
}

/// Each is the name of a network, and a model that asks and observes something of it.
pub(crate) fn network_table(networks: &[(&str, String)]) {
    println!("\n| Network | Lines | Open | Edit a probability | Add an observation |");
    println!("|---|--:|--:|--:|--:|");
    for (name, model) in networks {
        let times = measure_network(name, model).map(milliseconds).join(" | ");
        println!("| {name} | {} | {times} |", model.lines().count());
    }
}

/// The gate is in the same part as the evidence, so an edit of it counts the whole network again.
fn measure_network(name: &str, model: &str) -> [Duration; 3] {
    let observations = model.lines().filter(|line| line.starts_with("evidence("));
    let mut held: Vec<_> = observations.take(6).collect();
    let observed =
        held.pop().unwrap().strip_prefix("evidence(").unwrap().strip_suffix(").").unwrap();
    let head = format!("query(goal).\ngoal :- gate, {observed}.\n0.5::gate.\n");
    let rest: Vec<_> = model.lines().filter(|line| !held.contains(line)).collect();
    let (mut editor, open) = timed(|| open(name, &(head.clone() + &rest.join("\n")), 0.5));
    let tenths = head.len() - "5::gate.\n".len();
    let probability = median(|run| {
        editor.edit(FILE, tenths..tenths + 1, &(run + 1).to_string());
        assert_close(name, hint(&mut editor), (run + 1) as f64 / 10.0, 1e-3);
    });
    // The gate changes too, or the old hint would pass for the new one.
    let observation = median(|run| {
        editor.edit(FILE, tenths..head.len(), &format!("{}::gate.\n{}\n", run + 1, held[run]));
        assert_close(name, hint(&mut editor), (run + 1) as f64 / 10.0, 1e-3);
    });
    [open, probability, observation]
}

fn open(name: &str, text: &str, expected: f64) -> Editor {
    let mut editor = Editor::start(Folder::with(&[(FILE, text)]), full_client());
    editor.open(FILE, text);
    assert_close(name, hint(&mut editor), expected, 1e-3);
    editor
}

/// The query is behind a gate, so that every edit of the gate shows in its hint.
fn measure(workload: &Workload) -> [Duration; 7] {
    let head = format!("query(goal).\ngoal :- gate, {}.\n0.5::gate.\n", workload.goal);
    let text = head.clone() + &workload.model();
    let expect = |editor: &mut Editor, gate: f64| {
        assert_close(&workload.name, hint(editor), gate * workload.total, 1e-3)
    };
    let (mut editor, open) = timed(|| open(&workload.name, &text, 0.5 * workload.total));
    let (tenths, mut gate) = (head.len() - "5::gate.\n".len(), 0.5);
    let probability = median(|run| {
        editor.edit(FILE, tenths..tenths + 1, &(run + 1).to_string());
        gate = (run + 1) as f64 / 10.0;
        expect(&mut editor, gate);
    });
    let fact = median(|_| {
        editor.edit(FILE, head.len()..head.len(), "0.2::gate.\n");
        gate += (1.0 - gate) * 0.2;
        expect(&mut editor, gate);
    });
    let document = json!({"uri": editor.uri(FILE)});
    let mut request = |method: &str, params: Value| {
        median(|_| {
            editor.edit(FILE, head.len()..head.len(), "% a keystroke\n");
            assert!(!editor.request(&format!("textDocument/{method}"), params.clone()).is_null());
        })
    };
    let at = |line: u32, character: u32| json!({"textDocument": document, "position": {"line": line, "character": character}});
    let hover = request("hover", at(0, 7));
    let completion = request("completion", at(1, 10));
    let definition = request("definition", at(1, 10));
    let tokens = request("semanticTokens/range", lines(&document, 60));
    [open, probability, fact, hover, completion, definition, tokens]
}

fn lines(document: &Value, count: u32) -> Value {
    let range =
        json!({"start": {"line": 0, "character": 0}, "end": {"line": count, "character": 0}});
    json!({"textDocument": document, "range": range})
}

/// The number in the hint on the first line, once it is exact.
fn hint(editor: &mut Editor) -> f64 {
    loop {
        let hints =
            editor.request("textDocument/inlayHint", lines(&json!({"uri": editor.uri(FILE)}), 1));
        if let Some(number) = hints[0]["label"].as_str().unwrap().strip_prefix("= ") {
            return number.parse().unwrap();
        }
    }
}
