use super::problens;

const COUNT: usize = 4000;

#[test]
fn each_distribution_has_its_mean_and_variance() {
    let weibull_mean = 2.0 * std::f64::consts::PI.sqrt() / 2.0;
    let cases = [
        ("normal(3, 2)", 3.0, 4.0),
        ("uniform(-1, 5)", 2.0, 3.0),
        ("in_range(1, 6)", 3.5, 35.0 / 12.0),
        ("poisson(40)", 40.0, 40.0),
        ("exponential(4)", 0.25, 0.0625),
        ("beta(2, 6)", 0.25, 12.0 / 576.0),
        ("gamma(3, 2)", 6.0, 12.0),
        ("weibull(2, 2)", weibull_mean, 4.0 - weibull_mean * weibull_mean),
        ("triangular(0, 9, 3)", 4.0, 3.5),
        // Nearly normal, with a variance of one over the concentration.
        ("vonmises(3, 400)", 3.0, 0.0025),
        ("vonmises(0, 0)", std::f64::consts::PI, std::f64::consts::PI.powi(2) / 3.0),
    ];
    let fact = |(at, case): (usize, &(&str, _, _))| format!("{}::x({at}).\n", case.0);
    let text = cases.iter().enumerate().map(fact).collect::<String>() + "query(x(_)).";
    let json = problens("sample", &text, &["--json", "-n", &COUNT.to_string()]).json();
    for (at, (name, mean, variance)) in cases.into_iter().enumerate() {
        let offsets =
            json["samples"].as_array().unwrap().iter().map(|it| it[at].as_f64().unwrap() - mean);
        let [shift, spread] = [1, 2]
            .map(|power| offsets.clone().map(|it| it.powi(power)).sum::<f64>() / COUNT as f64);
        assert!(shift.abs() < 4.0 * (variance / COUNT as f64).sqrt(), "{name} is off by {shift}");
        assert!((spread / variance - 1.0).abs() < 0.17, "{name} has the variance {spread}");
    }
}

#[test]
fn a_value_is_drawn_once_in_a_world_and_a_seed_fixes_it() {
    let text = "normal(0, 1)::x. fixed(f(V))::y :- sample(x, V). 0.0::z.
        same :- value(y, f(V)), V =:= x, \\+ x < V. query(x). query(same). query(z).";
    let draw = |count, seed| problens("sample", text, &["-n", count, "--seed", seed]).stdout;
    assert!(draw("5", "7").starts_with(&draw("2", "7")) && draw("2", "7") != draw("2", "8"));
    assert!(draw("5", "7").lines().skip(1).all(|it| it.ends_with(",true,false")));
}

#[test]
fn run_marks_an_estimate_and_keeps_other_answers_exact() {
    let text = "uniform(0, 10)::a. 0.5::b. c :- value(a, A), A >= 3; b. sure :- a < 11.
        query(b). query(c). query(sure).";
    let output = problens("run", text, &["--timeout", "1000"]);
    assert_eq!((output.status, &*output.stderr), (3, ""));
    let [b, c, sure] = output.stdout.lines().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((b, sure), ("b: 0.5", "sure: over 0.9998 (95%)"));
    let mean = c.strip_prefix("c: between 0.5 and 1, about ").unwrap().split(' ').next().unwrap();
    assert!((mean.parse::<f64>().unwrap() - 0.85).abs() < 0.007, "{c}");
}

#[test]
fn evidence_moves_a_continuous_parameter() {
    let text = "uniform(0, 1)::bias. P::heads(_) :- value(bias, P).
        evidence(heads(1)). evidence(heads(2)). query(heads(3)).";
    let rows = problens("sample", text, &["-n", "3000"]).stdout;
    // Laplace's rule of succession gives three in four.
    assert!((2150..2350).contains(&rows.lines().filter(|it| *it == "true").count()));
}

#[test]
fn arithmetic_names_an_atom_in_observations_queries_and_built_goals_too() {
    let text = "uniform(0, 10)::e. evidence(e > 8). evidence(e * 2 >= 18, false).
        built :- Goal = (Half is e / 2), call(Goal), Half > 4, Half < 4.5.
        query(built). query(e < 9). query(e < 8).";
    let rows = problens("sample", text, &["-N", "20"]).stdout;
    assert_eq!(rows.lines().skip(1).collect::<Vec<_>>(), ["true,true,false"; 20]);
}

#[test]
fn an_estimate_for_a_query_with_variables_says_that_it_is_of_each_instance() {
    let output = problens("run", "uniform(0, 1)::u. query(value(u, _)).", &["--timeout", "1000"]);
    assert!(output.stdout.ends_with(" (95%) for each instance not listed\n"), "{}", output.stdout);
}

#[test]
fn evidence_that_rejection_never_meets_ends_with_a_message() {
    let text = "normal(0, 1)::x. one :- value(x, 1.0).\nevidence(one).\nquery(x).";
    for command in ["sample", "run"] {
        let output = problens(command, text, &["--timeout", "1", "--json"]);
        assert!(
            output.status == 3 && output.codes()[0].starts_with("limit-exceeded"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_misused_distribution_is_an_error_at_its_place() {
    for (text, code) in [
        ("normal(0, -1)::x.\nq :- x > 0.", "evaluation-error@1"),
        ("normal(0, 1)::x.\nnormal(1, 1)::x.\nq :- x > 0.", "evaluation-error@2"),
        ("0.5::x :- true.\nq :- value(x, _).", "evaluation-error@2"),
        ("normal(0, 1)::x; 0.5::y.\nq :- y.", "unsupported@1"),
        ("normal(0, 1)::x. 0.5::y.\nq :- subquery(y, P), x > P.", "unsupported@2"),
    ] {
        for command in ["run", "sample"] {
            let output = problens(command, &format!("{text} query(q)."), &["--json"]);
            assert_eq!(
                (output.status, output.codes()),
                (1, vec![code.to_owned()]),
                "{command} {text}"
            );
        }
    }
}

#[test]
fn a_program_may_define_value_for_itself() {
    let text = "0.5::value(a, 3). sample(X, V) :- value(X, V). query(sample(a, _)).";
    problens("run", text, &["--json"]).assert_answers(&[("sample(a,3)", 0.5)]);
}
