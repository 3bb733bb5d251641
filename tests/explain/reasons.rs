//! Why an atom does not hold, and why observations clash.

use expect_test::expect;

use super::{CITATIONS, text};
use crate::support::command::run;

#[test]
fn each_rule_shows_where_it_stops() {
    expect![[r#"
        reach(p3,p4): 0

        Holds in no world
          line 4: this rule stops at `cites(p3,p4)`, which matches no fact or rule
          line 5: this rule stops at `reach(p1,p4)` and `reach(p2,p4)`, each of which has no proof
            line 4: this rule stops at `cites(p1,p4)` and `cites(p2,p4)`, each of which matches no fact or rule
            line 5: this rule stops at `reach(p1,p4)`, which has no proof
    "#]].assert_eq(&text(CITATIONS, "reach(p3, p4)"));
    expect![[r#"
        cites(p1,p3): 0

        Holds in no world
          it matches no fact or rule
    "#]]
    .assert_eq(&text(CITATIONS, "cites(p1, p3)"));
}

#[test]
fn a_cut_or_a_condition_can_be_the_reason() {
    let program = "\
0.5::ticket(bo).
banned(bo).
enters(P) :- (banned(P) -> fail ; ticket(P)).
enters(P) :- banned(P), !, fail.
enters(P) :- ticket(P).
";
    expect![[r#"
        enters(bo): 0

        Holds in no world
          line 3: this rule stops at `banned(bo)->fail; ticket(bo)`, which fails in the branch that is taken
          line 4: this rule stops at `fail`, which fails
          line 5: this alone would give `enters(bo)`, but a cut in an earlier clause comes first
    "#]]
    .assert_eq(&text(program, "enters(bo)"));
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
    expect![[r#"
        enters(bo): 0

        Holds in no world
          line 5: this rule stops at `16>=18`, which fails
          line 6: this rule stops at `\+banned(bo)`, which negates something certain
          line 7: this rule stops at `tails`, which cannot hold together with the goals before it
          line 8: this rule stops at `waiver(bo)`, which has no proof
            line 4: `waiver(bo)` has probability 0 here

        Depends most on
          derivative  if true  if false  fact
          +1          1        0         waiver(bo) line 4
    "#]]
    .assert_eq(&text(program, "enters(bo)"));
}

#[test]
fn a_negated_head_rules_an_atom_out() {
    let program =
        "bird(tux). penguin(tux).\n0.9::flies(X) :- bird(X).\n\\+flies(X) :- penguin(X).\n";
    expect![[r#"
        flies(tux): 0

        Holds in no world
          line 2: this alone would give `flies(tux)`
          line 3: this negated head rules out `flies(tux)`
    "#]]
    .assert_eq(&text(program, "flies(tux)"));
}

#[test]
fn only_the_observations_that_rule_it_out_are_named() {
    let program = "0.5::a. 0.5::b. 0.5::c.\nq :- a.\nq :- b.\nevidence(a, false).\nevidence(c).\nevidence(b, false).\n";
    expect![[r#"
        q: 0 given the evidence, prior 0.75

        The evidence rules it out
          a line 4 (observed false)
          b line 6 (observed false)

        Holds if any of these 2 sets of facts holds
        1. prior 0.5, ruled out by the evidence
          q line 2
            a line 1 (0.5)
        2. prior 0.5, ruled out by the evidence
          q line 3
            b line 1 (0.5)
        They overlap, so their sum (1) is not the probability.

        Fails if all of these facts hold
        1. prior 0.25
          not a line 1
          not b line 1

        Most probable world, 1 given the evidence
          c line 1
          not a line 1
          not b line 1
    "#]]
    .assert_eq(&text(program, "q"));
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
