//! The weights that come out.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{examples, learn, log_likelihood, values};
use crate::support::command::{Folder, Output};

fn fit(model: &str, shorthand: &str) -> Output {
    learn(model, ("d.examples", &examples(shorthand)), &["--json"])
}

#[track_caller]
fn check(model: &str, shorthand: &str, expected: &[f64]) {
    let output = fit(model, shorthand);
    assert_eq!((values(&output), output.status), (expected.to_vec(), 0), "{}", output.stdout);
}

/// Each case has the largest log-likelihood, and the weights if no others have it too.
#[test]
fn cases() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/learn/cases");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths.filter(|path| path.extension().unwrap() == "pl").collect();
    assert!(models.len() >= 8);
    for model in models {
        let read = |extension| fs::read_to_string(model.with_extension(extension)).unwrap();
        let output = learn(&read("pl"), ("d.examples", &read("examples")), &["--json"]);
        let expected: Value = serde_json::from_str(&read("json")).unwrap();
        let weights = expected["parameters"].as_array().into_iter().flatten();
        let agree =
            weights.zip(values(&output)).all(|it| (it.0.as_f64().unwrap() - it.1).abs() < 1e-5);
        let gap = log_likelihood(&output) - expected["log_likelihood"].as_f64().unwrap();
        assert!(agree && gap.abs() < 1e-6, "{}: {}", model.display(), output.stdout);
    }
}

#[test]
fn facts_and_rules() {
    check("t(_)::a.", "3*a | -a", &[0.75]);
    check("t(1/3)::c(_).", "c(1) c(2) -c(3) | c(1)", &[0.75]);
    check("0.8::a. t(_)::\\+a.", "a | -a", &[0.375]);
    check("t(0.5)::c(_). q :- c(1).", "q | -q", &[0.5]);
    check("0.5::b. t(0.5)::c. a :- b, c.", "3*b a | b -a | 6*-b -a", &[0.75]);
    check("t(_)::a. evidence(a, false). query(a).", "3*a | -a", &[0.75]);
}

#[test]
fn a_rule_has_a_coin_for_each_binding_as_in_inference() {
    check("n(1). n(2). t(_)::a :- n(X).", "3*a | -a", &[0.5]);
}

#[test]
fn further_arguments_give_a_parameter_for_each_value() {
    let data = "c(1) c(2) -c(3) | c(1) -c(2)";
    check("t(_, X)::c(X).", data, &[1.0, 0.5, 0.0]);
    let last = json!({"atom": "c(3)", "line": 1, "value": 0.0, "key": {"X": "3"}, "fitted": true});
    assert_eq!(fit("t(X)::c(X).", data).json()["parameters"][2], last);
}

#[test]
fn disjunctions_share_what_the_fixed_heads_leave() {
    check("t(_)::a; t(_)::b; t(_)::c.", "2*a | b | c", &[0.5, 0.25, 0.25]);
    check("1/5::a; t(_)::b; t(_)::c.", "a | 3*b | c", &[0.6, 0.2]);
    check("t(0.5)::a; t(0.5)::b.", "2*a | b | -a -b", &[0.5, 0.25]);
    check("0.5::a; t(_)::b.", "3*b | -b", &[0.5]);
    check("0.5::a; t(_)::b.", "a | b | 2*-a -b", &[0.166667]);
    check("w(0.5). P::a; t(_)::b :- w(P).", "a | b | -a -b", &[0.25]);
}

#[test]
fn heads_leave_nothing_over_unless_the_examples_ask_for_it() {
    check("t(_)::a; t(_)::b.", "a | 3*-a", &[0.25, 0.75]);
    check("t(_)::a; t(_)::b. t(_)::c; t(_)::d.", "a c | a d | 2*-a -c -d", &[0.5, 0.5, 0.25, 0.25]);
    let hidden = fit("t(_)::h(1); t(_)::h(2). t(_, X)::o :- h(X).", "o | -o");
    assert!((values(&hidden)[..2].iter().sum::<f64>() - 1.0).abs() < 1e-12, "{}", hidden.stdout);
}

#[test]
fn no_start_is_a_trap() {
    check("t(0.0)::a. t(1)::b.", "3*a b | -a -b", &[0.75, 0.75]);
    let rules = "t(S)::h. t(S)::o :- h. t(S)::o :- \\+h. t(S)::p :- h. t(S)::p :- \\+h.";
    for start in ["0.5", "_"] {
        let found = log_likelihood(&fit(&rules.replace('S', start), "2*o p | 2*-o -p"));
        assert!((found - 4.0 * 0.5_f64.ln()).abs() < 1e-9, "from {start}: {found}");
    }
}

#[test]
fn a_flat_peak_at_zero_is_reached_in_few_steps() {
    let output = fit("t(0.5)::h. 0.8::o :- h. 0.5::o :- \\+h.", "o | -o");
    assert_eq!(values(&output), [0.0]);
    assert!(output.json()["steps"].as_u64().unwrap() < 100, "{}", output.stdout);
}

#[test]
fn an_example_may_be_less_likely_than_any_double() {
    let atom = |index| format!("{}c({index}) ", if index % 4 == 0 { "-" } else { "" });
    let example: String = (0..2000).map(atom).collect();
    check("0.5::h. t(0.5)::c(_) :- h. 0.01::c(_) :- \\+h.", &example, &[0.75]);
}

#[test]
fn the_seed_decides_where_on_a_ridge_the_fit_ends() {
    let (model, data) = ("t(_)::a. t(_)::b. c :- a. c :- b.", examples("3*c | -c"));
    let fits = ["1", "1", "2"].map(|it| learn(model, ("d", &data), &["--json", "--seed", it]));
    let [first, again, other] = fits.each_ref().map(values);
    assert!(first == again && first != other, "{first:?} {again:?} {other:?}");
    assert!(((1.0 - other[0]) * (1.0 - other[1]) - 0.25).abs() < 1e-5);
}

#[test]
fn a_weight_that_no_example_bears_on_keeps_its_start_and_is_named() {
    let model = "t(0.3)::a.\nt(0.3)::b.\nt(_)::c :- a, \\+ a.\nt(_, X)::d(X).\n";
    let output = fit(model, "3*a -c | -a");
    assert_eq!(values(&output), [0.75, 0.3, 0.5]);
    assert_eq!(output.json()["parameters"][1]["fitted"], false);
    assert_eq!(output.codes(), ["unfitted-weight@2", "unfitted-weight@3", "unfitted-weight@4"]);
}

#[test]
fn an_impossible_example_is_an_error_with_its_conflict_unless_it_is_skipped() {
    let (model, data) = ("t(_)::a. t(_)::c. b :- a.", examples("a b c | -a -b -c | a c -b"));
    let output = learn(model, ("d", &data), &["--json"]);
    assert_eq!((output.codes(), output.status), (vec!["contradictory-evidence@11".into()], 1));
    let related = &output.json()["diagnostics"][0]["related"];
    assert_eq!((related.as_array().unwrap().len(), &related[0]["line"]), (1, &json!(9)));
    assert!(output.json()["log_likelihood"].is_null() && values(&output).is_empty());

    let skipped = learn(model, ("d", &data), &["--json", "--skip-impossible"]);
    assert_eq!((values(&skipped), skipped.status), (vec![0.5, 0.5], 0));
    let none_left = learn(model, ("d", &examples("a -b")), &["--skip-impossible"]);
    assert_eq!((&*none_left.stdout, none_left.status), ("", 1));
}

#[test]
fn mistakes_in_the_model_stop_the_fit() {
    assert_eq!(fit("t(1.5)::a.", "a").codes(), ["invalid-probability@1"]);
    assert_eq!(fit("t(_)::a.\nb :- subquery(a, P), P > 0.5.", "b").codes(), ["unsupported@2"]);
    assert_eq!(fit("t(_)::a.", "a | b").codes(), ["undefined-predicate@3"]);
}

#[test]
fn a_fit_that_runs_out_of_time_says_so() {
    let output = learn("t(_)::a.", ("d", &examples("a")), &["--json", "--timeout", "1e-9"]);
    assert_eq!((&output.json()["converged"], output.status), (&json!(false), 3));
    assert_eq!(output.codes(), ["limit-exceeded@1"]);
}

#[test]
fn queries_use_fitted_weights_and_never_a_start() {
    let model =
        "t(0.3)::a.\nt(0.3)::b.\nt(_, X)::c(X).\nquery(a). query(b). query(c(1)). query(c(2)).\n";
    let named = format!("{model}:- learn_from('d.examples').\n");
    let data = examples("3*a -c(1) | -a c(1)");
    let folder = Folder::with(&[("bare.pl", model), ("m.pl", &named), ("d.examples", &data)]);
    let bare = folder.problens(&["run", "bare.pl"]);
    assert_eq!((&*bare.stdout, bare.status), ("", 1));
    let fitted = folder.problens(&["run", "--json", "m.pl"]);
    fitted.assert_answers(&[("a", 0.75), ("c(1)", 0.25)]);
    assert_eq!(fitted.codes(), ["unfitted-weight@2", "unfitted-weight@3"]);
    assert_eq!(values(&folder.problens(&["learn", "--json", "m.pl"])), [0.75, 0.3, 0.25]);
    assert_eq!(folder.problens(&["learn", "bare.pl"]).status, 2);
}

#[test]
fn weights_are_recovered_from_samples() {
    let model = |[a, b, c, d]: [&str; 4]| {
        format!("{a}::s(x); {b}::s(y). {c}::h :- s(x). {d}::o :- s(y). 0.9::o :- h. 0.5::p :- h.")
    };
    let true_model = model(["0.5", "0.3", "0.7", "0.2"]) + " query(s(_)). query(o). query(p).";
    let folder = Folder::with(&[("true.pl", &true_model), ("m.pl", &model(["t(_)"; 4]))]);
    for format in ["csv", "examples"] {
        let name = format!("drawn.{format}");
        folder.write(
            &name,
            folder.problens(&["sample", "true.pl", "-n5000", "--format", format]).stdout,
        );
        let found = values(&folder.problens(&["learn", "--json", "m.pl", &name]));
        let is_near = |(found, right): (&f64, f64)| (found - right).abs() < 0.04;
        assert!(
            found.len() == 4 && found.iter().zip([0.5, 0.3, 0.7, 0.2]).all(is_near),
            "{found:?}"
        );
    }
}
