//! Asking a program more without editing it.

use expect_test::expect;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::command::{Folder, Output};
use crate::support::programs::{FILE_NAMES, random_program};

const WET: &str = "0.5::rain.\n0.2::hose.\nwet :- rain.\nwet :- hose.\nquery(rain).\nquery(wet).\n";

fn run(files: &[(&str, &str)], options: &[&str]) -> Output {
    Folder::with(files).problens(&[&["run", files[0].0], options].concat())
}

fn with_weights(text: &str, weights: &[&str]) -> Output {
    let options = weights.iter().flat_map(|it| ["--set", it]);
    run(&[("m.pl", text)], &options.chain(["--json"]).collect::<Vec<_>>())
}

#[test]
fn several_files_are_one_program_and_each_is_read_once() {
    let files = [("a.pl", ":- consult(b).\nquery(x)."), ("b.pl", "0.5::x."), ("c.pl", "0.5::x.")];
    run(&files, &["b.pl", "c.pl", "a.pl", "--json"]).assert_answers(&[("x", 0.75)]);
    let explained = Folder::with(&files).problens(&["explain", "b.pl", "c.pl", "x", "--json"]);
    assert_eq!(explained.json()["probability"], 0.75);

    let mixed = run(&[("a.pl", "a."), ("b.probalog", "A().")], &["b.probalog"]);
    assert!(mixed.status == 2 && mixed.stderr.contains("different dialects"), "{}", mixed.stderr);
}

#[test]
fn a_network_answers_every_variable_unless_another_file_asks() {
    let network = "network n {}\nvariable A { type discrete [ 2 ] { on, off }; }\nprobability ( A ) { table 0.25, 0.75; }";
    let files =
        [("n.bif", network), ("seen.pl", "evidence('A'(on))."), ("q.pl", "query('A'(off)).")];
    run(&files, &["seen.pl", "--json"]).assert_answers(&[("'A'(on)", 1.0)]);
    run(&files, &["q.pl", "--json", "--set", "'A'(on)=0.4"]).assert_answers(&[("'A'(off)", 0.6)]);
}

#[test]
fn a_set_weight_gives_what_writing_it_would() {
    for (text, weights, expected) in [
        ("0.5::a. q :- a.", &["a=0.1"][..], 0.1),
        ("0::a. q :- a.", &["a=0.1"], 0.1),
        ("e(1). e(2). q :- e(1), e(2).", &["e(2) = 1e-3"], 0.001),
        ("0.5::a. q :- \\+a.", &["a=0"], 1.0),
        ("0.5::b. 1.0::q :- b.", &["q=0.5"], 0.25),
        ("0.1::f(_). q :- f(1), f(2).", &["f(2)=0.5"], 0.05),
        ("r(x, 0). r(y, 1). P::f(X) :- r(X, P). q :- f(x), f(y).", &["f(x)=0.5", "f(y)=0.5"], 0.25),
        ("0.2::a; 0.3::b. q :- a; b.", &["a=0.5"], 0.8),
        ("0.2::a; 0.2::q; 0.6::c.", &["a=0.5"], 0.125),
        ("1::a; 0::q.", &["a=0.75"], 0.25),
        ("0.5::a. q :- subquery(a, P), P > 0.6.", &["a=0.7"], 1.0),
        ("0.5::a. 0.5::b. do(b). q :- a, b.", &["a=0.2", "b=0.1"], 0.2),
    ] {
        with_weights(&format!("{text} query(q)."), weights).assert_answers(&[("q", expected)]);
    }
    let probalog = run(&[("m.probalog", "A(\"x\") :: 0.5.\n?A(y).")], &["--set", "A(\"x\")=0.1"]);
    assert_eq!(probalog.stdout, "A(\"x\"): 0.1\n");
}

#[test]
fn a_weight_of_0_can_contradict_the_evidence() {
    let output = with_weights("0.5::a.\nevidence(a).", &["a=0"]);
    assert_eq!((output.status, output.codes()), (1, vec!["contradictory-evidence@2".to_owned()]));
}

#[test]
fn a_weight_that_would_change_nothing_or_is_unclear_is_refused() {
    let text =
        "r(x, 0.5).\nP::f(X) :- r(X, P).\n0.2::a; 0.3::b.\n0.5::c :- a.\n0.5::c :- b.\nd :- c.";
    let refusals =
        [&["f(y)=0.1"][..], &["d=0.1"], &["c=0.1"], &["a=0.8"], &["f(X)=0.1"], &["a=0", "a=0.1"]]
            .map(|weights| with_weights(text, weights))
            .map(|it| format!("{} {}", it.status, it.stderr));
    expect![[r#"
        2 error: cannot weigh `f(y)`: it is no fact, nor the head of a weighted rule that applies
        2 error: cannot weigh `d`: it is no fact, nor the head of a weighted rule that applies
        2 error: cannot weigh `c`: it has several weights, as on lines 4 and 5
        2 error: cannot weigh `a`: the heads of its disjunction would add up to 1.1, more than 1
        2 error: cannot weigh `f(X)`: `X` is a variable
        2 error: cannot weigh `a`: it is given two weights
    "#]]
    .assert_eq(&refusals.concat());
    for bad in ["a", "a=2", "a=nan", "a=1e-400"] {
        assert_eq!(with_weights(text, &[bad]).status, 2, "{bad}");
    }
}

#[test]
fn an_observation_of_several_atoms_needs_parentheses() {
    let observe = |text| run(&[("m.pl", WET)], &["--json", "--evidence", text]);
    observe("(wet, \\+hose)").assert_answers(&[("rain", 1.0), ("wet", 1.0)]);
    for text in ["wet, hose", "\\+wet, hose", "rain; hose"] {
        let output = observe(text);
        assert!(output.status == 2 && output.stderr.contains("in parentheses"), "{text}");
    }
}

#[test]
fn the_tasks_take_other_weights_too() {
    let folder = Folder::with(&[("m.pl", WET)]);
    let mpe = folder.problens(&["mpe", "m.pl", "--evidence", "wet", "--set", "rain=0.01"]);
    assert!(mpe.stdout.contains("hose: taken") && mpe.stdout.contains("rain: not taken"));
    let samples = folder.problens(&["sample", "m.pl", "-n", "2", "--set", "rain=1"]);
    assert_eq!(samples.stdout, "rain,wet\ntrue,true\ntrue,true\n");
}

#[test]
fn an_assertion_fails_unless_it_is_proved() {
    let text = "0.1::a; 0.2::b. c :- a; b. 1e-20::d. e :- \\+d. 0.1::p(1). 0.4::p(2).";
    for (claim, status) in [
        ("c < 0.31", 0),
        ("c < 0.3", 1),
        ("c <= 0.3", 0),
        ("c =< 0.3", 0),
        ("c >= 0.3", 0),
        ("c > 0.3", 1),
        ("d > 0", 0),
        ("d < 1e-400", 1),
        ("e >= 1", 1),
        ("e > 0.9999999999999999999", 0),
        ("p(X) < 0.2", 1),
        ("p(X) < 0.5", 0),
        ("misspelt < 0.5", 1),
        ("c < 2", 2),
        ("c", 2),
    ] {
        assert_eq!(run(&[("m.pl", text)], &["--assert", claim]).status, status, "{claim}");
    }
    let output = run(&[("m.pl", text)], &["--assert", "c<0.5", "--assert", "p(X) < 0.2", "--json"]);
    let verdicts = json!([{"assertion": "c<0.5", "proved": true}, {"assertion": "p(X) < 0.2", "proved": false}]);
    assert_eq!(output.json()["assertions"], verdicts);
    let unknown = run(&[("m.pl", "?::d. a :- d. utility(a, 1).")], &["--assert", "a < 0.9"]);
    assert_eq!(unknown.status, 1);
}

#[test]
fn a_table_of_answers_has_plain_numbers_and_no_formula() {
    let text = "0.1::p(1,2). 1e-12::b. c :- \\+b. 0.5::(-). query(p(_,_)). query(b). query(c). query(p(3,3)). query(-).";
    let output = run(&[("m.pl", text)], &["--format", "csv", "--sort", "probability"]);
    expect![[r#"
        atom,probability
        c,0.999999999999
        (-),0.5
        "p(1,2)",0.1
        b,1.0e-12
        "p(3,3)",0
    "#]]
    .assert_eq(&output.stdout);
}

#[test]
fn an_impossible_case_is_named_and_spoils_no_other() {
    let rows = "day,wet,hose\n=1+1,yes,\n\"x;=2\",no,yes\nunknown,,\n,,\n";
    let output = run(&[("m.pl", WET), ("rows.csv", rows)], &["--cases", "rows.csv", "--id", "day"]);
    assert_eq!(output.status, 1);
    expect![[r#"
        day,rain,wet,likelihood
        '=1+1,0.83333333,1,0.6
        "x;=2",,,0
        unknown,0.5,0.6,1
        error[contradictory-evidence]: case `x;=2` is impossible: it cannot be that `wet` is false and `hose` is true
         --> rows.csv:3:1
          |
        3 | "x;=2",no,yes
          | ^^^^^^^^^^^^^

    "#]].assert_eq(&(output.stdout + &output.stderr));
}

#[test]
fn cases_combine_with_the_other_options() {
    let files = [("m.pl", WET), ("rows.csv", "wet\ntrue\nfalse\n")];
    let options =
        ["--cases", "rows.csv", "--set", "rain=0.1", "--evidence", "\\+hose", "--do", "wet"];
    let output = run(&files, &[&options[..], &["--assert", "rain < 0.5"]].concat());
    assert_eq!(output.status, 1);
    expect![[r#"
        case,rain,wet,likelihood
        1,1,1,0.08
        2,0,1,0.72
        error: `rain < 0.5` is not proved: in case 1, rain: 1
    "#]]
    .assert_eq(&(output.stdout + &output.stderr));
}

#[test]
fn a_mistake_in_the_cases_has_its_place() {
    for (rows, code) in
        [("wet\ntrue\nperhaps\n", "unreadable-file@3"), ("wet,hose\ntrue\n", "unreadable-file@2")]
    {
        let output = run(&[("m.pl", WET), ("rows.csv", rows)], &["--cases", "rows.csv", "--json"]);
        assert_eq!((output.status, output.codes()), (1, vec![code.to_owned()]));
    }
    let cases = |rows| run(&[("m.pl", WET), ("rows.csv", rows)], &["--cases", "rows.csv"]);
    let outputs = ["damp\ntrue\n", "day,wet\nMonday,true\n"].map(cases);
    expect![[r#"
        1 error[undefined-predicate]: `damp/0` is not defined
         --> rows.csv:1:1
          |
        1 | damp
          | ^^^^

        1 error[unreadable-file]: column `day` is no atom of the program; remove it, or if it names the cases, say so with `--id`
         --> rows.csv:2:1
          |
        2 | Monday,true
          | ^^^^^^^^^^^

    "#]].assert_eq(&outputs.map(|it| format!("{} {}", it.status, it.stderr)).concat());
}

#[test]
fn cases_are_read_as_spreadsheets_and_pandas_save_them() {
    for rows in [
        "wet\r\nTRUE\r\n\r\nFALSE\r\n\r\n",
        "wet\n1.0\n\"\"\n0.0\n",
        "wet;hose\nyes;\n;\n  \n\nno;\n",
    ] {
        let output = run(&[("m.pl", WET), ("rows.csv", rows)], &["--cases", "rows.csv"]);
        let expected = "case,rain,wet,likelihood\n1,0.83333333,1,0.6\n2,0.5,0.6,1\n3,0,0,0.4\n";
        assert_eq!(output.stdout, expected, "{rows:?}");
    }
}

#[test]
fn a_name_that_the_program_lacks_is_a_warning_where_it_has_no_effect() {
    let text = "part(pump). spare(valve). 0.1::fails(X) :- part(X). down :- part(X), fails(X).
        0.5::hot(_). any :- fails(_). query(down).";
    let files = [("m.pl", text), ("rows.csv", "fails(pmup),hot(pump)\nfalse,true\n")];
    let warnings = |options: &[&str]| {
        let output = run(&files, options);
        assert_eq!(output.status, 0, "{}", output.stderr);
        let lines = output.stderr.lines().filter(|it| it.contains("warning") || it.contains("-->"));
        lines.map(|it| format!("{it}\n")).collect::<String>()
    };
    let slips: [&[&str]; 6] = [
        &["--evidence", "\\+fails(pmup)"],
        &["--do", "fails('Pmup')"],
        &["--assert", "fails(pmup) < 0.01"],
        &["--query", "fails(pmup)", "--query", "fails(valve)"],
        &["--cases", "rows.csv"],
        &["--cases", "rows.csv", "--assert", "fails(vlave) < 0.01"],
    ];
    expect![[r#"
        warning[unmatched-constant]: `pmup` is nowhere in the program, so observing this atom tells nothing
         --> m.pl <evidence>:1:10
        warning[unmatched-constant]: `'Pmup'` is nowhere in the program, so setting this atom changes no answer
         --> m.pl <do>:1:10
        warning: `pmup` is nowhere in the program, so the atom of `fails(pmup) < 0.01` never holds
        warning: `pmup` is nowhere in the program, so `fails(pmup)` never holds
        warning[unmatched-constant]: `pmup` is nowhere in the program, so observing this atom tells nothing
         --> rows.csv:1:1
        warning[unmatched-constant]: `pmup` is nowhere in the program, so observing this atom tells nothing
         --> rows.csv:1:1
        warning: `vlave` is nowhere in the program, so the atom of `fails(vlave) < 0.01` never holds
    "#]].assert_eq(&slips.map(warnings).concat());
    for meant in [
        &["--evidence", "\\+fails(valve)", "--assert", "fails(valve) < 0.01"][..],
        &["--evidence", "\\+hot(tank)", "--assert", "hot(boiler) < 0.6"],
        &["--do", "part(tank)"],
        &["--do", "fails(tank)", "--query", "any"],
    ] {
        assert_eq!(warnings(meant), "", "{meant:?}");
    }
}

#[test]
fn each_atom_of_a_table_can_be_asked_as_it_is_printed() {
    let rows = "C:\\src\\new.c\t0.1\nC:\\src\\\t0.2\nC:\\src\\\\\t0.3\nit's\t0.4\na\\'b\t0.5\n";
    let text = ":- csv_load('t.facts', t). P::up(X) :- t(X, P). query(up(_)).";
    let files = [("m.pl", text), ("t.facts", rows)];
    let answers = run(&files, &["--json"]).answers();
    assert_eq!(answers.len(), 5);
    for (atom, probability) in answers {
        run(&files, &["--json", "--query", &atom]).assert_answers(&[(&atom, probability)]);
    }
}

#[test]
fn a_cell_of_a_case_means_what_it_does_in_a_table() {
    let cells = ["C:\\src", "C:\\new", "C:\\src\\", "a\\'b", "a\tb", "it's", "[]"];
    let rows = format!("up\n{}\n", cells.join("\n"));
    let text = ":- csv_load('t.csv', t). 0.25::up(X) :- t(X).";
    let files = [("m.pl", text), ("t.csv", &*rows)];
    let output = run(&files, &["--cases", "t.csv"]);
    let likelihoods: Vec<_> =
        output.stdout.lines().skip(1).map(|it| it.rsplit(',').next()).collect();
    assert_eq!(likelihoods, cells.map(|_| Some("0.25")), "{}", output.stderr);

    let text = r"0.25::up('C:\src'); 0.5::up('D:\\src'); 0.125::up([]).";
    let files = [("m.pl", text), ("t.csv", "up\nC:\\src\nD:\\src\n[]\n")];
    let output = run(&files, &["--cases", "t.csv"]);
    assert_eq!(output.stdout, "case,likelihood\n1,0.25\n2,0.5\n3,0.125\n", "{}", output.stderr);
}

#[test]
fn an_observation_written_as_an_equation_is_refused_with_its_atom() {
    let output = run(&[("m.pl", WET)], &["--evidence", "Lawn=dry"]);
    expect![[r#"
        error: cannot assume `Lawn=dry`: a variable in a state is written `'Lawn'(dry)`
    "#]]
    .assert_eq(&output.stderr);
    assert_eq!(output.stdout, "");
}

#[test]
fn a_mistake_in_a_goal_of_the_command_line_is_shown_in_that_goal() {
    let options = ["--query", "dry(1)", "--query", "damp", "--assert", "cold < 0.5"];
    expect![[r#"
        error[undefined-predicate]: `dry/1` is not defined
         --> <goal>:1:1
          |
        1 | dry(1)
          | ^^^^^^

        error[undefined-predicate]: `damp/0` is not defined
         --> <goal>:1:1
          |
        1 | damp
          | ^^^^

        error[undefined-predicate]: `cold/0` is not defined
         --> <goal>:1:1
          |
        1 | cold
          | ^^^^

        2 queries are not answered, since an error could change their answers
        error: `cold < 0.5` is not proved: there is no answer
    "#]]
    .assert_eq(&run(&[("m.pl", WET)], &options).stderr);
}

#[test]
fn a_slip_in_the_tables_of_the_fault_tree_withholds_its_answer() {
    let names = ["plant.problog", "events.csv", "gates.csv", "inputs.csv"];
    let texts = [
        include_str!("../../examples/fault-tree/plant.problog"),
        include_str!("../../examples/fault-tree/events.csv"),
        include_str!("../../examples/fault-tree/gates.csv"),
        include_str!("../../examples/fault-tree/inputs.csv"),
    ];
    for (right, wrong, message) in [
        ("COOLING,CW-TANK", "COOLING,CW-TNAK", "unknown input CW-TNAK"),
        ("COOLING,CW-TANK", "COOLNIG,CW-TANK", "unknown gate COOLNIG"),
        ("COOLING,CW-TANK", "", "input to no gate CW-TANK"),
        ("TRAINS,and", "TRAINS,vote", "unknown kind of gate vote"),
        ("TRAINS,and", "TRAINS,and\nSPARE,or", "no input to the gate SPARE"),
    ] {
        let texts = texts.map(|it| it.replace(right, wrong));
        let files: Vec<_> = names.into_iter().zip(texts.iter().map(|it| &**it)).collect();
        let output = run(&files, &[]);
        assert!(output.stdout.is_empty() && output.stderr.contains(message), "{}", output.stderr);
    }
}

#[test]
fn cases_are_compiled_once() {
    let rows = format!("wet,hose\n{}", "true,\nfalse,false\n,true\n".repeat(50));
    let output =
        run(&[("m.pl", WET), ("rows.csv", &rows)], &["--cases", "rows.csv", "--json", "--stats"]);
    let json = output.json();
    assert_eq!(json["cases"].as_array().unwrap().len(), 150);
    assert_eq!([&json["stats"]["ground"]["runs"], &json["stats"]["compile"]["runs"]], [1, 1]);
}

/// Each pair of 60 coins may be seen to be both heads, which no method can compile with switches.
#[test]
fn cases_that_are_hard_together_are_answered_one_by_one() {
    let pairs = || (0..60).flat_map(|a| (0..a).map(move |b| (a, b)));
    let header: Vec<_> = pairs().map(|(a, b)| format!("\"both({a},{b})\"")).collect();
    let row =
        |seen| Vec::from_iter(pairs().map(|it| if it == seen { "false" } else { "" })).join(",");
    let rows = [header.join(","), row((1, 0)), row((59, 2))].join("\n");
    let text = "0.5::heads(_). both(A, B) :- heads(A), heads(B). query(heads(0)).";
    let output =
        run(&[("m.pl", text), ("rows.csv", &rows)], &["--cases", "rows.csv", "--timeout", "1000"]);
    assert_eq!(output.stdout, "case,heads(0),likelihood\n1,0.33333333,0.75\n2,0.5,0.75\n");
}

#[test]
fn each_case_has_the_answers_of_a_run_under_its_observations() {
    let (mut random, mut compared) = (Rng::with_seed(17), 0);
    for name in FILE_NAMES.repeat(8) {
        let is_problog = name == FILE_NAMES[0];
        let (header, observed) = match is_problog {
            true => ("b,a(b),c", ["b(VALUE)", "a(b)", "c"]),
            false => (
                "B,\"A(\"\"b\"\")\",\"P(\"\"a\"\", \"\"b\"\")\"",
                ["B(\"VALUE\")", "A(\"b\")", "P(\"a\", \"b\")"],
            ),
        };
        let mut cell = |values: [&'static str; 3]| random.choice(values).unwrap();
        let rows: Vec<_> = (0..4)
            .map(|_| [cell(["", "a", "b"]), cell(["", "1", "0"]), cell(["", "", "0"])])
            .collect();
        let table = rows.iter().fold(header.to_owned(), |text, row| text + "\n" + &row.join(","));
        let text = random_program(name, &mut random);
        let folder = Folder::with(&[(name, &text), ("rows.csv", &table)]);
        let action = if is_problog { "a(b)" } else { "A(\"b\")" };
        let shared =
            [&["run", name, "--json"][..], &["--do", action][..2 * random.usize(..2)]].concat();
        let all = folder.problens(&[&shared[..], &["--cases", "rows.csv"]].concat()).json();
        for (row, case) in rows.iter().zip(all["cases"].as_array().unwrap()) {
            let literals =
                row.iter().zip(observed).filter(|it| !it.0.is_empty()).map(|(cell, atom)| {
                    format!(
                        "--evidence={}{}",
                        if *cell == "0" { "\\+" } else { "" },
                        atom.replace("VALUE", cell)
                    )
                });
            let literals: Vec<_> = literals.collect();
            let arguments = shared.iter().copied().chain(literals.iter().map(|it| &**it));
            let alone = folder.problens(&arguments.collect::<Vec<_>>());
            let likelihood = &case["evidence"]["probability"];
            assert!(
                is_close(likelihood, &alone.json()["evidence"]["probability"]),
                "{text}{row:?}"
            );
            if likelihood != 0.0 {
                let columns = all["atoms"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .zip(case["probabilities"].as_array().unwrap());
                let columns: Vec<_> = columns.filter(|it| it.1 != 0.0).collect();
                for (atom, probability) in alone.answers().into_iter().filter(|it| it.1 > 0.0) {
                    let is_same = |it: &(&Value, &Value)| {
                        *it.0 == atom && is_close(it.1, &json!(probability))
                    };
                    assert!(columns.iter().any(is_same), "{atom} in {row:?} of\n{text}");
                    compared += 1;
                }
                assert_eq!(
                    columns.len(),
                    alone.answers().iter().filter(|it| it.1 > 0.0).count(),
                    "{text}"
                );
            }
        }
    }
    assert!(compared > 40, "only {compared} answers were compared");
}

fn is_close(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-12 * b)
}
