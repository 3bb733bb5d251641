use crate::support::command::{Folder, Output, run};

fn example(name: &str, command: &[&str]) -> Output {
    let path = format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"));
    Folder::with(&[]).problens(&[&[command[0], "--json", &path], &command[1..]].concat())
}

#[test]
fn no_example_has_an_error_or_a_warning() {
    let checked = example("", &["check"]);
    let diagnostics = checked.json()["diagnostics"].as_array().unwrap().clone();
    assert!(diagnostics.iter().all(|it| it["severity"] == "hint"), "{diagnostics:?}");
    assert_eq!(checked.status, 0);
}

#[test]
fn advisors() {
    example("advisors.probalog", &["run"]).assert_answers(&[
        (r#"GrandAdvisor("alice", "carol")"#, 0.81),
        (r#"GrandAdvisor("alice", "carol")"#, 0.81),
        (r#"GrandAdvisor("alice", "dave")"#, 0.765),
        (r#"HasGrandStudent("alice")"#, 0.8865),
    ]);
}

#[test]
fn citations_with_and_without_the_direct_one() {
    let text = include_str!("../../examples/citations.problog");
    run("m.pl", text).assert_answers(&[("reach(p3,p1)", 0.86)]);
    run("m.pl", &text.replace("0.5::cites(p3, p1).", "")).assert_answers(&[("reach(p3,p1)", 0.72)]);
}

/// ProbLog 2.3.0 agrees to the eight digits that it prints, here and for the network.
#[test]
fn diagnosis() {
    example("diagnosis.problog", &["run"]).assert_answers(&[
        ("flat_battery", 0.236031924198),
        ("bad_starter", 0.74121255545),
        ("tank(empty)", 0.0356883249363),
        ("tank(full)", 0.866611663688),
        ("tank(low)", 0.0977000113757),
    ]);
}

/// These come from enumerating the 72 joint states.
#[test]
fn network_from_a_bif_file() {
    example("greenhouse.problog", &["run"])
        .assert_answers(&[("'Pump'(broken)", 0.216786399109), ("needs_visit", 0.351281590037)]);
}

#[test]
fn network_from_a_table() {
    example("network.problog", &["run"]).assert_answers(&[
        ("connected(lisbon,vienna)", 0.996233276226),
        ("connected(london,milan)", 0.998606410232),
    ]);
}

/// These come from enumerating the 256 worlds.
#[test]
fn taint() {
    example("taint.probalog", &["run"]).assert_answers(&[
        (r#"Injection("db.execute")"#, 0.301704),
        (r#"Injection("db.execute")"#, 0.4461),
        (r#"Flow("session", "cache")"#, 0.6875),
    ]);
}
