use std::process::Command;

use crate::support::command::{BINARY, Folder, Output};

/// `run --json` in 4 GB of address space, with time enough for a debug build.
fn confined(folder: &Folder, options: &[&str]) -> Output {
    let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { BINARY });
    if cfg!(target_os = "linux") {
        command.args(["-c", r#"ulimit -v 4000000 && exec "$0" "$@""#, BINARY]);
    }
    Output::of(command.args(["run", "--json", "m.pl"]).args(options).current_dir(folder.path("")))
}

fn run(text: &str) -> Output {
    confined(&Folder::with(&[("m.pl", text)]), &["--timeout", "120"])
}

fn joined(count: usize, item: impl Fn(usize) -> String, separator: &str) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn an_empty_file_has_no_answers() {
    let output = run("");
    assert_eq!((output.status, output.answers(), output.codes()), (0, vec![], vec![]));
}

#[test]
fn a_list_of_50_000_items() {
    let items = joined(50_000, |it| it.to_string(), ",");
    let rules =
        "size([], 0).\nsize([_|T], N) :- size(T, M), N is M + 1.\nq(N) :- items(L), size(L, N).";
    run(&format!("items([{items}]).\n{rules}\nquery(q(_)).")).assert_answers(&[("q(50000)", 1.0)]);
}

#[test]
fn a_body_of_20_000_goals() {
    let body = joined(20_000, |it| format!("c({it})"), ", ");
    run(&format!("0.9999::c(_).\nq :- {body}.\nquery(q)."))
        .assert_answers(&[("q", 0.9999f64.powi(20_000))]);
}

#[test]
fn recursion_200_000_deep() {
    let text =
        "0.99999::c(_).\nall(0).\nall(N) :- N > 0, c(N), M is N - 1, all(M).\nquery(all(200000)).";
    run(text).assert_answers(&[("all(200000)", 0.99999f64.powi(200_000))]);
}

#[test]
fn endless_grounding_is_given_up_and_the_rest_answered() {
    let text = "n(0).\nn(Y) :- n(X), Y is X + 1.\nquery(n(_)).\n0.3::coin.\nquery(coin).\n";
    let output = confined(&Folder::with(&[("m.pl", text)]), &["--timeout", "2"]);
    assert_eq!((output.status, output.codes()), (3, vec!["limit-exceeded@3".to_owned()]));
    assert_eq!(output.json()["diagnostics"][0]["related"][0]["line"], 2, "the costly rule");
    let json = output.json();
    let [.., others, coin] = &json["answers"].as_array().unwrap()[..] else { panic!("{json}") };
    assert!(others["exact"] == false && others["probability"].is_null(), "{json}");
    assert!(coin["exact"] == true && coin["probability"] == 0.3, "{json}");
}

#[test]
fn a_huge_power_is_refused() {
    let output = run("q(X) :- X is 9**(9**9).\nquery(q(_)).");
    assert_eq!((output.status, output.codes()), (1, vec!["evaluation-error@1".to_owned()]));
}

#[test]
fn deep_nesting_is_refused() {
    let output = run(&format!("p({}a{}).\n", "f(".repeat(100_000), ")".repeat(100_000)));
    assert_eq!((output.status, output.codes()), (1, vec!["syntax-error@1".to_owned()]));
}

#[test]
fn binary_and_oversized_files_are_refused() {
    let folder = Folder::with(&[("m.pl", "\u{7f}ELF\0\0\0")]);
    let binary = confined(&folder, &[]);
    assert!(binary.status == 2 && binary.stderr.contains("binary"), "{}", binary.stderr);
    std::fs::File::create(folder.path("m.pl")).unwrap().set_len(200 << 20).unwrap();
    let oversized = confined(&folder, &[]);
    assert!(
        oversized.status == 2 && oversized.stderr.contains("larger than"),
        "{}",
        oversized.stderr
    );
}

#[cfg(unix)]
#[test]
fn consulting_what_is_no_regular_file_is_refused() {
    let text = ":- consult(absent).\n:- consult('folder.pl').\n:- consult('pipe.pl').\n:- consult('/dev/zero').\n";
    let folder = Folder::with(&[("m.pl", text), ("folder.pl/inside", "")]);
    assert!(Command::new("mkfifo").arg(folder.path("pipe.pl")).status().unwrap().success());
    let output = confined(&folder, &[]);
    assert_eq!(output.codes(), [1, 2, 3, 4].map(|line| format!("unreadable-file@{line}")));
    assert_eq!(output.status, 1);
}
