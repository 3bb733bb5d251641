//! Why an atom does not hold, and why observations clash.

use expect_test::expect;

use super::{CITATIONS, text};
use crate::support::command::run;

#[test]
fn each_rule_shows_where_it_stops() {
    expect![[]].assert_eq(&text(CITATIONS, "reach(p3, p4)"));
    expect![[]].assert_eq(&text(CITATIONS, "cites(p1, p3)"));
}

#[test]
fn a_rule_can_stop_at_a_test_a_negation_or_a_clash() {
    let program = "\
age(bo, 16).
banned(bo).
0.5::heads; 0.5::tails.
0::waiver(bo).
enters(P) :- age(P, A), A >= 18.
enters(P) :- age(P, _), \\+banned(P).
enters(_) :- heads, tails.
enters(P) :- waiver(P).
enters(al) :- heads.
";
    expect![[]].assert_eq(&text(program, "enters(bo)"));
}

#[test]
fn a_negated_head_rules_an_atom_out() {
    let program =
        "bird(tux). penguin(tux).\n0.9::flies(X) :- bird(X).\n\\+flies(X) :- penguin(X).\n";
    expect![[]].assert_eq(&text(program, "flies(tux)"));
}

#[test]
fn only_the_observations_that_rule_it_out_are_named() {
    let program = "0.5::a. 0.5::b. 0.5::c.\nq :- a.\nq :- b.\nevidence(a, false).\nevidence(c).\nevidence(b, false).\n";
    expect![[]].assert_eq(&text(program, "q"));
}

#[test]
fn a_contradiction_gives_its_reason() {
    let cases = [
        (
            "0.1::pump_broken. 0.1::valve_stuck.\ndry_tank :- pump_broken.\ndry_tank :- valve_stuck.\n\
             evidence(pump_broken, false). evidence(dry_tank). evidence(valve_stuck, false).",
            "`dry_tank` needs `pump_broken` or `valve_stuck`, and both are observed false",
        ),
        (
            "0.5::rain. wet :- rain. evidence(rain). evidence(wet, false).",
            "`wet` follows from `rain`, and it is observed true",
        ),
        (
            "0.5::rain. wet :- rain. dry :- \\+rain. evidence(wet). evidence(dry).",
            "`wet` needs `rain`, which `dry` rules out",
        ),
        (
            "0.5::a; 0.3::b. evidence(a). evidence(b).",
            "`a` and `b` are heads of one choice, which picks at most one",
        ),
        (
            "0.5::a; 0.5::b. evidence(a, false). evidence(b, false).",
            "one of `a` and `b` must hold, since their probabilities sum to 1",
        ),
        ("p(a). evidence(p(b)).", "nothing derives `p(b)`"),
    ];
    for (program, reason) in cases {
        let diagnostics = run("m.pl", program).json()["diagnostics"].to_string();
        assert!(diagnostics.contains(reason), "{diagnostics}");
    }
}
