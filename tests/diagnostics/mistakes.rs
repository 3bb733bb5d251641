//! Whole programs with the mistakes that modellers make. Each line of a `.expected` file is
//! `error` (the exit status is 1), `withheld` (no answer is given), `code@line`, or
//! an atom, a tab and its probability.

use std::path::Path;

use crate::support::command::run;

#[test]
fn each_mistake_is_caught_and_each_answer_is_right() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/diagnostics/mistakes");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| path.extension().unwrap() == "pl").collect();
    assert!(!programs.is_empty());
    programs.iter().for_each(|program| check(program));
}

fn check(program: &Path) {
    let output = run("model.pl", &std::fs::read_to_string(program).unwrap());
    let expected = std::fs::read_to_string(program.with_extension("expected")).unwrap();
    let context = format!("{}: {}", program.display(), output.stdout);
    assert_eq!(output.status, i32::from(expected.lines().any(|line| line == "error")), "{context}");
    for line in expected.lines().filter(|&line| line != "error") {
        let is_met = match line.split_once('\t') {
            Some((atom, wanted)) => output.answers().iter().any(|(own, probability)| {
                let wanted: f64 = wanted.parse().unwrap();
                own == atom && (probability - wanted).abs() <= 1e-7 * wanted
            }),
            None if line == "withheld" => output.answers().is_empty(),
            None => output.codes().iter().any(|code| code == line),
        };
        assert!(is_met, "no `{line}` for {context}");
    }
}
