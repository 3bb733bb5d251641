//! Runs the programs in `cases/` and `coursework/` through the command line.
//!
//! A line `%%% title` starts a new program. `%> atom: probability` is its next answer, and
//! `%! code@line` an error, with lines counted from the title as 1.

use std::path::Path;

use crate::support::command::run;

macro_rules! fixtures {
    ($($test:ident $path:literal,)*) => {$(
        #[test]
        fn $test() {
            check($path);
        }
    )*};
}

fixtures! {
    choices "cases/choices.pl",
    queries_and_evidence "cases/queries.pl",
    negation_and_recursion "cases/negation.pl",
    general_answers "cases/general.pl",
    exact_numbers "cases/numbers.pl",
    cuts_and_conditions "cases/control.pl",
    aggregates "cases/aggregates.pl",
    text "cases/text.pl",
    cplint "cases/cplint.pl",
    all_solutions "cases/solutions.pl",
    builtins "cases/builtins.pl",
    libraries "cases/libraries.pl",
    faults "cases/faults.pl",
    probalog "cases/datalog.probalog",
    coursework "coursework",
}

fn check(path: &str) {
    check_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/languages").join(path));
}

fn check_path(path: &Path) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check_path(&entry.unwrap().path()));
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    for case in text.split("%%%").skip(1) {
        check_case(name, &format!("%{case}"));
    }
}

fn check_case(name: &str, program: &str) {
    let marked = |mark| program.lines().filter_map(move |line| line.strip_prefix(mark));
    let answers: Vec<(&str, f64)> = marked("%> ")
        .map(|line| line.rsplit_once(": ").unwrap())
        .map(|(atom, probability)| (atom, probability.parse().unwrap()))
        .collect();
    let errors: Vec<_> = marked("%! ").collect();
    assert!(answers.len() + errors.len() > 0, "{name} expects nothing of\n{program}");

    let output = run(name, program);
    let (json, found) = (output.json(), output.answers());
    let diagnostics = json["diagnostics"].as_array().unwrap();
    let is_error = |it: &(String, &serde_json::Value)| it.1["severity"] == "error";
    let found_errors: Vec<_> =
        output.codes().into_iter().zip(diagnostics).filter(is_error).map(|it| it.0).collect();
    let is_close = |(got, want): (&(String, f64), &(&str, f64))| {
        got.0 == want.0 && (got.1 - want.1).abs() <= 1e-7 * want.1
    };
    let agrees = found.len() == answers.len() && found.iter().zip(&answers).all(is_close);
    assert!(agrees && found_errors == errors, "{name}\n{program}\ngot {found:?}\n{diagnostics:#?}");
}
