use expect_test::expect;

use super::{assert_best, problens};

#[track_caller]
fn assert_decides(text: &str, value: f64, taken: &[&str]) {
    assert_best("decide", text, value, taken);
}

#[test]
fn each_utility_counts_once() {
    assert_decides("?::d. utility(d, 2). utility(\\+d, 3).", 3.0, &[]);
    assert_decides("?::d. utility(d, 2). utility(d, 1). utility(d, 1 + 1).", 3.0, &["d"]);
    assert_decides("n(1). n(2). ?::d(X) :- n(X). utility(d(_), 1).", 2.0, &["d(1)", "d(2)"]);
    assert_decides("?::d. 0.3::r. w :- d, r. utility(not w, -10). utility(d, -1).", -8.0, &["d"]);
    assert_decides("?::d(-1). ?::d(2). utility(d(N), 3 * N).", 6.0, &["d(2)"]);
    assert_decides("0.3::r. utility(r, 10).", 3.0, &[]);
}

#[test]
fn an_lpad_writes_its_utilities_with_an_arrow() {
    let lpad = ":- begin_lpad. rain:0.3. ? :: umbrella. dry :- umbrella. dry :- \\+ rain.
        dry => 60. umbrella => -2. :- end_lpad.";
    assert_decides(lpad, 58.0, &["umbrella"]);
}

#[test]
fn a_declared_decision_replaces_a_weighted_fact() {
    assert_decides("0.5::d. decision(d). utility(d, -1). utility(\\+d, 1).", 1.0, &[]);
    assert_decides("n(1). n(2). decision(d(X)) :- n(X). utility(d(2), 1).", 1.0, &["d(2)"]);
}

#[test]
fn a_declared_decision_replaces_just_the_instances_that_it_names() {
    let prices = "utility(d(1), -1). utility(d(2), -10).";
    for facts in ["0.5::d(1). 0.5::d(2).", "0.5::d(_).", "1/2::d(_)."] {
        for declared in ["decision(d(1)).", "p(1). decision(d(X)) :- p(X)."] {
            assert_decides(&format!("{facts} {declared} {prices}"), -5.0, &[]);
        }
        assert_decides(&format!("{facts} decision(d(_)). {prices}"), 0.0, &[]);
    }
}

#[test]
fn a_price_with_variables_is_paid_for_each_decision_that_is_taken() {
    let text = "?::visit(_). town(ely, 0.5). town(rye, 0.1). P::sale(T) :- town(T, P), visit(T).
        utility(visit(_), -1). utility(sale(_), 4). utility(visit(ely), -1).";
    assert_decides(text, 1.0, &["visit(ely)"]);
}

#[test]
fn decisions_are_listed_in_the_order_of_their_terms() {
    let text = "?::d(_).\nutility(d(N), N) :- between(9, 10, N).";
    expect![[r#"
        d(9): taken (line 1)
        d(10): taken (line 1)
        expected utility: 19
    "#]]
    .assert_eq(&problens("decide", text, &[]).stdout);
}

#[test]
fn a_disjunction_takes_exactly_one_head() {
    assert_decides("?::a; ?::b. utility(a, -1). utility(b, -2).", -1.0, &["a"]);
    assert_decides("?::a; ?::b; ?::c. utility(a, -1). utility(b, -2).", 0.0, &["c"]);
}

#[test]
fn evidence_conditions_each_strategy_and_forbids_some() {
    let observed = "?::d. 0.3::r. w :- d, r. evidence(r). utility(w, 10). utility(d, -4).";
    assert_decides(observed, 6.0, &["d"]);
    let forbidden = "?::d. ?::e. x :- d, e. evidence(x, false). utility(d, 1). utility(e, 2).";
    assert_decides(forbidden, 2.0, &["e"]);
}

#[test]
fn each_rule_is_a_decision_of_its_own() {
    let text = "0.3::r.\n?::d :- r.\n?::d :- \\+r.\nw :- d, r. utility(w, 10). utility(d, -1).";
    expect![[r#"
        d: taken (line 2)
        d: not taken (line 3)
        expected utility: 2.7
    "#]]
    .assert_eq(&problens("decide", text, &[]).stdout);
}

#[test]
fn a_rare_catastrophe_does_not_drown_small_gains() {
    let text =
        "?::d. ?::e. 1e-15::ruin :- d, e. utility(ruin, -1e14). utility(d, 0.3). utility(e, 0.2).";
    assert_decides(text, 0.4, &["d", "e"]);
}

#[test]
fn decisions_that_share_only_chance_are_solved_apart() {
    let text = "0.3::storm. trip(T) :- between(1, 60, T).
        ?::sail(T); ?::fly(T); ?::stay(T) :- trip(T).
        late(T) :- sail(T), storm. late(T) :- stay(T).
        utility(late(T), -10) :- trip(T). utility(fly(T), -4) :- trip(T).";
    let json = problens("decide", text, &["--json"]).json();
    assert!((json["expected_utility"].as_f64().unwrap() + 180.0).abs() < 1e-9, "{json}");
    assert_eq!(json["exact"], true);
}

#[test]
fn mistakes_in_a_decision_problem_are_errors_for_check_too() {
    for (text, code) in [
        ("?::a; 0.5::b.\nutility(a, 1).", "unsupported@1"),
        ("?::a(_).\nutility(a(_), 1).", "unsafe-rule@1"),
        ("0.5::a. open(a).\ndecision(D) :- open(D). utility(a, 1).", "malformed-statement@2"),
        ("?::a.\nutility(a, much).", "evaluation-error@2"),
        ("?::a.\n0.5::utility(a, 1).", "malformed-statement@2"),
        ("?::a.\nutility(aa, 1).", "undefined-predicate@2"),
        ("?::a.\nb :- subquery(a, P), P > 0.1.\nutility(b, 1).", "unsupported@2"),
        ("?::a.\nutility(a, 1).\nutility(a, 2", "syntax-error@3"),
    ] {
        for command in ["check", "decide"] {
            let output = problens(command, text, &["--json"]);
            assert!(
                output.status == 1 && output.codes().contains(&code.into()),
                "{}",
                output.stdout
            );
            assert!(output.json()["expected_utility"].is_null());
        }
    }
}

#[test]
fn run_gives_no_exact_number_that_depends_on_a_decision() {
    let text = "?::d. 0.3::r. w :- d, r. utility(w, 10). query(w). query(r).";
    let output = problens("run", text, &[]);
    assert_eq!((output.status, &*output.stdout), (3, "w: between 0 and 1\nr: 0.3\n"));
    assert!(output.stderr.contains("problens decide"));
    assert!(problens("decide", text, &[]).stdout.contains("w under this strategy: 0.3\n"));
    assert_eq!(problens("check", text, &["--json"]).codes(), [""; 0]);
}

#[test]
fn running_a_program_of_decisions_suggests_deciding() {
    let note = |text| problens("run", text, &[]).stderr;
    assert!(note("?::d. utility(d, 1).").contains("`problens decide`"));
    assert!(note("?::d. utility(d, 1). query(d).").contains("`problens decide`"));
    assert!(note("0.5::a.").contains("--query"));
}

#[test]
fn an_open_decision_is_not_called_a_random_choice() {
    let error = |text| problens("decide", text, &[]).stderr;
    assert!(error("?::d(X). utility(d(X), 1).").contains("when this decision is reached"));
    assert!(
        error("?::d. 0.5::c(X). utility(c(X), 1).").contains("when this random choice is made")
    );
}
