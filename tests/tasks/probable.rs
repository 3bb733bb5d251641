use super::{assert_best, problens};

#[test]
fn the_coin_of_a_rule_whose_body_fails_does_not_count() {
    let text = "0.15::spam. 0.5::flagged :- spam. 0.1::flagged :- \\+ spam. evidence(flagged).";
    assert_best("mpe", text, 0.53125, &["flagged"]);
}

#[test]
fn an_explanation_covers_what_queries_reach_and_sums_out_no_head() {
    assert_best("mpe", "0.3::a. 0.6::b. c :- a, b. query(c).", 0.42, &["b"]);
    assert_best("mpe", "0.4::a; 0.3::b; 0.3::c. query(a).", 0.4, &["a"]);
    assert_best("mpe", "0.3::a. 0.6::b.", 1.0, &[]);
}

#[test]
fn a_coin_counts_even_where_its_head_is_inhibited() {
    assert_best("mpe", "0.4::s. 0.6::a. \\+a :- s. query(a).", 0.36, &["a"]);
    assert_best("mpe", "0.8::a. 0.6::\\+a. query(a).", 0.48, &["a", "\\+a"]);
    assert_best("mpe", "0.4::s. 0.6::a(1). \\+a(1) :- s. query(a(_)).", 0.36, &["a(1)"]);
}

#[test]
fn a_coin_counts_even_where_its_head_is_certain() {
    let text = "e(1, 2). 0.6::e(1, 3). e(2, 3). evidence(p(1, 3)).
        p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), p(Y, Z).";
    assert_best("mpe", text, 0.6, &["e(1,3)"]);
}

#[test]
fn a_head_with_the_weight_one_is_taken_where_its_body_holds() {
    let text = "0.8::rain(yes); 0.2::rain(no). 1.0::lawn(wet); 0.0::lawn(dry) :- rain(yes).
        0.1::lawn(wet); 0.9::lawn(dry) :- rain(no). 1::slip :- rain(no). plain :- lawn(wet).
        query(plain). query(slip).";
    assert_best("mpe", text, 0.8, &["rain(yes)", "lawn(wet)"]);
    let text = "1.0::sky(grey). 0.6::rain :- sky(grey). P::wet :- rain, P is 2 - 1. query(wet).";
    assert_best("mpe", text, 0.6, &["sky(grey)", "rain", "wet"]);
}

#[test]
fn two_atoms_cannot_explain_each_other() {
    let text = "0.1::spark(barn). 0.04::spark(shed). fire(B) :- spark(B).
        0.6::fire(shed) :- fire(barn). 0.9::fire(barn) :- fire(shed), wind. 0.3::wind.
        evidence(fire(barn)). evidence(fire(shed)).";
    assert_best("mpe", text, 0.56533931576, &["spark(barn)", "fire(shed)"]);
}

#[test]
fn the_best_pair_is_not_the_pair_of_the_best() {
    let text =
        "0.4::flu. 0.45::cold. cough :- flu; cold. evidence(cough). query(flu). query(cold).";
    assert_best("map", text, 0.27 / 0.67, &["cold"]);
}

#[test]
fn map_sums_out_what_is_not_asked() {
    let text = "0.4::insider. 0.34::way(door); 0.33::way(roof); 0.33::way(drain) :- \\+ insider.
        0.9::gone :- insider. 0.8::gone :- way(_). evidence(gone). query(insider).";
    assert_best("map", text, 4.0 / 7.0, &[]);
}

#[test]
fn independent_atoms_are_solved_apart() {
    let text = "0.6::c(X) :- between(1, 2000, X). query(c(_)).";
    let json = problens("map", text, &["--json"]).json();
    assert!((json["log10"].as_f64().unwrap() - 2000.0 * 0.6f64.log10()).abs() < 1e-9);
    assert_eq!(json["exact"], true);
}

#[test]
fn only_a_certain_state_has_probability_one() {
    for command in ["mpe", "map"] {
        let output = problens(command, "1e-20::a. 2e-20::b. c :- a; b. query(a). query(c).", &[]);
        assert!(output.stdout.ends_with(": 1 - 3.0e-20\n"), "{}", output.stdout);
        let output = problens(command, "0.3::a. evidence(a). query(a).", &[]);
        assert!(output.stdout.ends_with(": 1\n"), "{}", output.stdout);
    }
}

#[test]
fn an_error_or_a_decision_leaves_no_result() {
    for command in ["mpe", "map", "sample"] {
        for text in [
            "0.5::a. evidence(a). evidence(\\+a). query(a).",
            "a :- b. query(a).",
            "?::a. query(a).",
        ] {
            let output = problens(command, text, &[]);
            assert_eq!((output.status, &*output.stdout), (1, ""), "{command} {text}");
        }
    }
}

#[test]
fn the_likeliest_states_of_a_long_chain_are_those_of_viterbi() {
    const MOVES: [[f64; 3]; 3] = [[0.5, 0.3, 0.2], [0.25, 0.4, 0.35], [0.3, 0.25, 0.45]];
    const BEEPS: [f64; 3] = [0.7, 0.5, 0.2];
    let mut text = "0.5::s(0, 0); 0.3::s(0, 1); 0.2::s(0, 2).\n".to_owned();
    for (state, ([a, b, c], beep)) in MOVES.into_iter().zip(BEEPS).enumerate() {
        text += &format!(
            "{a}::s(T, 0); {b}::s(T, 1); {c}::s(T, 2) :- T > 0, U is T - 1, s(U, {state}).
            {beep}::beep(T) :- s(T, {state}).\n"
        );
    }
    let (mut rng, mut best, mut all) =
        (fastrand::Rng::with_seed(1), [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    for time in 0..50 {
        let beeps = rng.bool();
        text += &format!("evidence(beep({time}), {beeps}). query(s({time}, _)).\n");
        let step = |before: [f64; 3], join: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|to| {
                let reached = (0..3).map(|from| before[from] * MOVES[from][to]).fold(0.0, join);
                reached * if beeps { BEEPS[to] } else { 1.0 - BEEPS[to] }
            })
        };
        (best, all) = (step(best, f64::max), step(all, |a, b| a + b));
    }
    let right = best.into_iter().fold(0.0, f64::max) / all.iter().sum::<f64>();
    let json = problens("map", &text, &["--json", "--timeout", "1000"]).json();
    assert!((json["probability"].as_f64().unwrap() / right - 1.0).abs() < 1e-9, "{json}");
    assert_eq!(json["exact"], true);
}

#[test]
fn a_search_that_runs_out_of_time_gives_the_best_found_and_a_bound() {
    // The mood changes no probability, but links all the states.
    let text = "0.5::s(0). 0.5::mood(up); 0.5::mood(down).
        0.55::s(N) :- between(1, 150, N), M is N - 1, s(M), mood(_).
        0.48::s(N) :- between(1, 150, N), M is N - 1, \\+ s(M).
        query(s(N)) :- between(0, 150, N).";
    let output = problens("map", text, &["--json", "--timeout", "3"]);
    let (json, best) = (output.json(), 0.5 * 0.55f64.powi(150));
    assert_eq!((output.status, &json["exact"]), (3, &false.into()), "{json}");
    let [found, upper] = ["probability", "upper"].map(|key| json[key].as_f64().unwrap());
    assert!(0.0 < found && found <= best * (1.0 + 1e-9) && best <= upper, "{json}");
}
