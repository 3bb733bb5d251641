use serde_json::Value;

use crate::support::command::{Folder, Output};
use crate::support::editor::Editor;

/// `first(1, N)` holds of the first toss that is heads.
const TOSSES: &str = "0.5::heads(_).
first(I, I) :- heads(I).
first(I, N) :- \\+ heads(I), J is I + 1, first(J, N).
";

/// Little memory ends the full grounding soon, and the time never ends.
fn problens(command: &str, text: &str, options: &[&str]) -> Output {
    let arguments = [command, "m.pl", "--memory", "8", "--timeout", "1000"];
    Folder::with(&[("m.pl", text)]).problens(&[&arguments, options].concat())
}

#[track_caller]
fn assert_pinned(answer: &Value, expected: f64) {
    let [lower, upper] = ["lower", "upper"].map(|key| answer[key].as_f64().unwrap());
    let is_within = lower - 1e-14 <= expected && expected <= upper + 1e-14;
    assert!(answer["exact"] == false && is_within && upper - lower < 1e-9, "{answer}");
}

#[test]
fn bounds_meet_at_the_closed_form() {
    let late = "late :- first(1, N), N > 2. evidence(late).";
    let walk = "0.4::up(T); 0.6::down(T).";
    for (text, expected) in [
        (format!("{TOSSES} q :- first(1, N), N mod 2 =:= 0."), 1.0 / 3.0),
        (format!("{TOSSES} odd :- first(1, N), N mod 2 =:= 1. q :- \\+ odd."), 1.0 / 3.0),
        (format!("{TOSSES} {late} q :- first(1, 4)."), 0.25),
        (format!("{TOSSES} {late} do(heads(3), false). q :- first(1, 4)."), 0.5),
        (format!("{TOSSES} q :- findall(N, (first(1, N), N < 3), [_])."), 0.75),
        ("0.1::p(_). 0.5::p(N) :- M is N + 1, p(M). q :- p(0).".to_owned(), 0.1 / 0.55),
        ("0.7::on(_). n(N, N). n(N, X) :- M is N + 1, n(M, X). stop(X) :- n(0, X), \\+ on(X), !. q :- stop(X), X > 1.".to_owned(), 0.49),
        (format!("{walk} at(1, 0). at(Y, U) :- at(X, T), X > 0, X < 3, U is T + 1, (up(T), Y is X + 1 ; down(T), Y is X - 1). q :- at(3, _)."), 0.16 / 0.76),
    ] {
        let output = problens("run", &format!("{text} query(q)."), &["--json"]);
        assert_eq!(output.status, 3, "{text}");
        assert_pinned(&output.json()["answers"][0], expected);
    }
}

#[test]
fn a_query_with_variables_lists_its_likeliest_instances_and_then_the_others() {
    let json = problens("run", &format!("{TOSSES} query(first(1, _))."), &["--json"]).json();
    let [listed @ .., others] = &json["answers"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!((listed.len(), &listed[2]["atom"]), (50, &"first(1,3)".into()));
    assert_pinned(&listed[2], 0.125);
    assert!(others["lower"] == 0.0 && others["upper"].as_f64().unwrap() >= 0.5f64.powi(51));
}

#[test]
fn an_answer_that_is_all_but_certain_is_not_shown_as_one() {
    let output = problens("run", &format!("{TOSSES} q :- first(1, _). query(q)."), &[]);
    assert!(output.stdout.starts_with("q: between 1 - "), "{}", output.stdout);
}

#[test]
fn a_mistake_deep_in_an_endless_recursion_is_reported() {
    let text = format!("{TOSSES}q :- first(1, N), 1 / (N - 3) > 0.\nquery(q).");
    let output = problens("run", &text, &["--json"]);
    assert_eq!((output.status, output.answers()), (1, Vec::new()));
    assert!(output.codes().contains(&"evaluation-error@4".to_owned()), "{}", output.stdout);
}

#[test]
fn an_endless_program_is_sampled_with_no_warning() {
    let text = format!("{TOSSES} evidence(heads(1), false). query(first(1, _)).");
    let output = problens("sample", &text, &["-n", "2000", "--format", "facts"]);
    assert_eq!((output.status, &*output.stderr), (0, ""));
    let count = |row| output.stdout.lines().filter(|it| *it == row).count();
    assert_eq!((count("first(1,1)."), count("---")), (0, 2000));
    assert!(
        (900..1100).contains(&count("first(1,2).")) && (420..580).contains(&count("first(1,3)."))
    );
}

#[test]
fn a_world_that_does_not_end_leaves_no_samples() {
    let text = "0.5::a. up(N) :- M is N + 1, up(M).\nq :- a, up(0).\nquery(q).";
    let output = problens("sample", text, &["-n", "50"]);
    assert_eq!((output.status, &*output.stdout), (3, ""));
    assert!(output.stderr.contains("in one sampled world, grounding `q`"), "{}", output.stderr);
}

#[test]
fn the_editor_shows_the_bounds_in_hints_and_hovers() {
    let text = format!("{TOSSES}even :- first(1, N), N mod 2 =:= 0.\nquery(even).\n");
    let mut client = crate::support::editor::full_client();
    client["initializationOptions"] = serde_json::json!({ "memory": 8, "timeout": 1000 });
    let mut editor = Editor::start(Folder::with(&[]), client);
    editor.open("m.pl", &text);
    editor.settle();
    assert_eq!(editor.hints("m.pl"), ["5: between 0.3333 and 0.3334"]);
    assert!(editor.hover("m.pl", "even).").contains("between 0.3333 and 0.3334"));
}
