use super::problens;
use crate::support::command::Folder;

#[test]
fn evidence_that_rejection_would_never_meet_is_no_harder() {
    let text = "1e-200::a. 3e-200::b. c :- a; b. evidence(c). query(a). query(b).";
    let rows = problens("sample", text, &["-n", "4000"]).stdout;
    let count = |row| rows.lines().filter(|it| *it == row).count();
    assert_eq!((count("a,b"), count("true,false") + count("false,true")), (1, 4000));
    assert!((880..1120).contains(&count("true,false")));
}

#[test]
fn a_seed_fixes_the_samples_whatever_their_number() {
    let text = "0.5::c(X) :- between(1, 30, X). query(c(_)).";
    let draw = |count, seed| problens("sample", text, &["-n", count, "--seed", seed]).stdout;
    assert!(draw("5", "7").starts_with(&draw("2", "7")));
    assert_ne!(draw("2", "7"), draw("2", "8"));
}

#[test]
fn examples_list_the_false_instances_too() {
    let text = "0.5::p(1). 0.5::p(2). evidence(p(1)). evidence(\\+p(2)). query(p(_)).";
    let output = problens("sample", text, &["--format", "examples"]);
    assert_eq!(output.stdout, "evidence(p(1), true).\nevidence(p(2), false).\n---\n");
    let json = problens("sample", text, &["--json", "-n", "2"]).json();
    assert_eq!(json["samples"], serde_json::json!([[true, false], [true, false]]));
}

#[test]
fn a_header_stays_text_in_a_spreadsheet() {
    let text = "-(cmd). e(\"a\", b). query(-(cmd)). query(e(_, _)).";
    let output = problens("sample", text, &[]);
    assert_eq!(output.stdout, "(-cmd),\"e(\"\"a\"\",b)\"\ntrue,true\n");
}

#[test]
fn learning_recovers_the_weights_that_samples_were_drawn_with() {
    let text = "0.3::a. 0.8::b :- a. 0.1::b :- \\+ a. query(a). query(b).";
    let examples = problens("sample", text, &["-n", "3000", "--format", "examples"]).stdout;
    // Examples are of the actual world, whatever the model goes on to ask.
    let model = "t(_)::a. t(_)::b :- a. t(_)::b :- \\+ a. do(a). query(b).";
    let folder = Folder::with(&[("m.pl", model), ("m.examples", &examples)]);
    let json = folder.problens(&["learn", "--json", "m.pl", "m.examples"]).json();
    for (position, weight) in [0.3, 0.8, 0.1].into_iter().enumerate() {
        let fitted = json["parameters"][position]["value"].as_f64().unwrap();
        assert!((fitted - weight).abs() < 0.04, "{json}");
    }
    folder.write("m.pl", "?::a. t(_)::b :- a. utility(b, 1).");
    let output = folder.problens(&["learn", "--json", "m.pl", "m.examples"]);
    assert_eq!((output.status, output.codes()), (1, vec!["unsupported@1".to_owned()]));
}

#[test]
fn an_endless_program_is_sampled_under_its_evidence() {
    let text = "0.5::heads(_). first(I, I) :- heads(I).
        first(I, N) :- \\+ heads(I), J is I + 1, first(J, N).
        evidence(heads(1), false). query(first(1, _)).";
    let options = ["-n", "2000", "--json", "--timeout", "100000"];
    let json = problens("sample", text, &options).json();
    assert_eq!(json["atoms"][0], "first(1,2)");
    let second = json["samples"].as_array().unwrap().iter().filter(|it| it[0] == true).count();
    assert!((900..1100).contains(&second), "{second}");
}

#[test]
fn a_large_grounding_is_finished_where_rejection_would_fail() {
    let text = "1e-12::rare. evidence(rare).
        0.5::c(_). any :- between(1, 3000000, N), N > 2999999, c(N). query(any). query(rare).";
    let output = problens("sample", text, &["--timeout", "1000"]);
    assert!(output.stdout.ends_with(",true\n") && output.stderr.is_empty(), "{}", output.stderr);
}
