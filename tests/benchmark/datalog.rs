//! A taint analysis in plain Datalog, beside clingo's grounder.

use std::process::Command;

use fastrand::Rng;

use crate::support::command::Folder;
use crate::{median, milliseconds, timed};

/// Field-sensitive points-to, in the syntax that both systems read.
const RULES: &str = "points(V,H) :- new(V,H).
points(V,H) :- copy(V,W), points(W,H).
heap(B,F,H) :- store(X,F,Y), points(X,B), points(Y,H).
points(V,H) :- load(V,X,F), points(X,B), heap(B,F,H).
alarm(V) :- sink(V), points(V,H), source(H).
";
const VARIABLES: usize = 40;
/// How far back a function's callees are.
const CALL_REACH: usize = 30;

pub(crate) fn table(filter: &str) {
    println!("\n| Workload | problens, ms | clingo, ms |\n|---|--:|--:|");
    for (name, functions) in [("taint 100", 100), ("taint 200", 200)] {
        if !name.contains(filter) {
            continue;
        }
        let program = facts(functions) + RULES;
        let folder = Folder::with(&[
            ("model.pl", &format!("{program}query(alarm(_)).\n")),
            ("model.lp", &format!("{program}#show alarm/1.\n")),
        ]);
        let answers = folder.problens(&["run", "--json", "model.pl"]).answers();
        assert!(!answers.is_empty() && answers.iter().all(|it| it.1 == 1.0), "{name}");
        let time = median(|_| assert_eq!(folder.problens(&["run", "model.pl"]).status, 0));
        let alarms = answers.into_iter().map(|it| it.0).collect();
        println!("| {name} | {} | {} |", milliseconds(time), clingo(&folder, alarms));
    }
}

fn clingo(folder: &Folder, mut expected: Vec<String>) -> String {
    let python = |arguments: &[&str]| {
        Command::new("python3").args(arguments).current_dir(folder.path("")).output()
    };
    if !python(&["-c", "import clingo"]).is_ok_and(|it| it.status.success()) {
        return "not installed".to_owned();
    }
    let (output, time) = timed(|| python(&["-m", "clingo", "model.lp"]).unwrap());
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut alarms: Vec<_> =
        printed.split_whitespace().filter(|it| it.starts_with("alarm(")).collect();
    alarms.sort_unstable();
    expected.sort_unstable();
    assert_eq!(alarms, expected);
    milliseconds(time)
}

/// Each function allocates, copies in loops, uses fields, and calls some before it.
fn facts(functions: usize) -> String {
    let (rng, mut facts) = (&mut Rng::with_seed(7), Vec::new());
    for function in 0..functions {
        let own = function * VARIABLES;
        facts.extend((own..own + 4).map(|it| format!("new({it},h{it}).")));
        for variable in own + 4..own + VARIABLES {
            let earlier = rng.usize(own.max(variable.saturating_sub(10))..variable);
            facts.push(format!("copy({variable},{earlier})."));
        }
        let mut local = || own + rng.usize(..VARIABLES);
        let [a, b, c, d, e, f] = [(); 6].map(|()| local());
        facts.push(format!("copy({a},{b}). load({c},{d},f{}). store({e},f{},{f}).", a % 6, b % 6));
        for _ in 0..4 {
            let later = rng.usize(10..VARIABLES);
            facts.push(format!("copy({},{}).", own + later, own + rng.usize(..later)));
        }
        for call in 0..3 {
            let callee = VARIABLES * rng.usize(function.saturating_sub(CALL_REACH)..=function);
            let [result, returned] = [own + rng.usize(4..20), callee + rng.usize(20..VARIABLES)];
            facts.push(format!("copy({result},{returned})."));
            // Passing an argument closes a cycle through the callee.
            let [parameter, argument] = [callee + rng.usize(4..20), own + rng.usize(20..VARIABLES)];
            facts.extend((call == 0).then(|| format!("copy({parameter},{argument}).")));
        }
        facts.push(format!("sink({}).", own + VARIABLES - 1));
        facts.extend((function % 5 == 0).then(|| format!("source(h{own}).")));
    }
    rng.shuffle(&mut facts);
    facts.join("\n") + "\n"
}
