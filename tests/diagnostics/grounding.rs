//! The warnings that need grounding: where they fire, and the right programs where they must not.

use crate::support::command::{Folder, run};

fn warns(code: &str, program: &str) -> bool {
    let output = run("m.pl", program);
    assert_eq!(output.status, 0, "{program}\n{}", output.stdout);
    output.codes().iter().any(|it| it.starts_with(code))
}

#[test]
fn a_solution_is_repeated_only_if_two_uncertain_proofs_can_hold_at_once() {
    let facts =
        "0.5::a(1). 0.5::b(1). 0.5::a(2). e(1, x). e(1, y). c(1). c(1). 0.2::l(1); 0.8::r(1).
        either(X) :- a(X) ; b(X).";
    for (body, is_repeated) in [
        ("findall(X, (a(X) ; b(X)), L), length(L, N)", true),
        ("findall(X, (a(X) ; b(X)), L), length(L, N), L = [_|_]", true),
        ("findall(X, (c(X), a(X)), L), length(L, N)", true),
        ("findall(X, (a(X) ; b(X)), N)", false),
        ("all(X, (a(X) ; b(X)), L), length(L, N)", false),
        ("findall(X, (l(X) ; r(X)), L), length(L, N)", false),
        ("findall(X, (a(X), b(X) ; a(X), \\+ b(X)), L), length(L, N)", false),
        ("findall(X, (a(X), e(X, _)), L), length(L, N)", false),
        ("findall(one, (a(X), X > 0), L), length(L, N)", false),
        ("findall(X, c(X), L), length(L, N)", false),
        ("aggregate_all(count, c(_), N)", false),
        ("findall(X, either(X), L), length(L, 0)", false),
        ("findall(X, either(X), L), length(L, K), K > 0, 1 =< K", false),
        ("findall(X, either(X), L), length(L, K), K > 1", true),
        ("findall(X, either(X), L), length(L, N), N > 0", true),
        ("findall(X, either(X), L), length(L, K), (K =:= 0 -> N = no ; N = yes)", false),
        ("findall(X, either(X), L), length(L, K), \\+ K = 0", false),
        ("findall(X, either(X), L), length(L, K), (K = 0 -> N = 0 ; N = K)", true),
        ("\\+ b(1), findall(X, either(X), L), length(L, N)", false),
        ("a(2), findall(X, either(X), L), length(L, N)", true),
        ("findall(one, (a(1) ; b(1)), L), length(L, N)", false),
        ("findall(X, either(X), L), sum_list(L, S), length(L, K), N = S / K", false),
        ("aggregate_all(count, either(_), 0)", false),
        ("aggregate_all(count, either(_), N)", true),
    ] {
        let program =
            format!(":- use_module(library(lists)). {facts} q(N) :- {body}. query(q(_)).");
        assert_eq!(warns("repeated-solution", &program), is_repeated, "{body}");
    }
}

#[test]
fn a_constant_is_unmatched_only_beside_a_lookalike() {
    for (stated, called, is_alike) in [
        ("'Oslo'", "oslo", true),
        ("'P-1'", "p1", true),
        ("'new york '", "new_york", true),
        ("'caf\u{e9}'", "'cafe\u{301}'", true),
        ("'007'", "7", true),
        ("1.5", "\"1.5\"", true),
        ("\"pump\"", "pump", true),
        ("oslo", "olso", false),
        ("'A'", "a", false),
        ("'AB-'", "'AB'", false),
        ("'C++'", "'C'", false),
        ("n1_12", "n11_2", false),
        ("'-1'", "'1'", false),
        ("15", "1.5", false),
    ] {
        for rest in ["q :- k(#). query(q).", "q :- \\+ k(#). query(q).", "query(k(#))."] {
            let program = format!("0.5::k({stated}). {}", rest.replace('#', called));
            assert_eq!(warns("unmatched-constant", &program), is_alike, "{program}");
        }
    }
    assert!(!warns("unmatched-constant", "k('Oslo'). k(oslo). query(k(oslo))."));
    assert!(!warns("unmatched-constant", "k('Oslo', 1). query(k(oslo, 2))."));
    assert!(warns("unmatched-constant", "k('Oslo', 'Rome'). query(k(oslo, rome))."));
}

#[test]
fn both_rows_of_a_mismatched_key_are_marked() {
    let program = ":- csv_load('parts.csv', part). :- csv_load('uses.csv', uses).
                   P::fails :- uses(Part), part(Part, P).
                   query(fails).";
    let parts = "part,p\nfan,0.5\nPSU 2,1e-400\n";
    let folder =
        Folder::with(&[("m.pl", program), ("parts.csv", parts), ("uses.csv", "part\nfan\nPSU2\n")]);
    let output = folder.problens(&["run", "m.pl"]);
    for place in ["warning[unmatched-constant]", "m.pl:2", "parts.csv:3", "uses.csv:3"] {
        assert!(output.stderr.contains(place), "no {place} in\n{}", output.stderr);
    }
    assert_eq!(output.stdout, "fails: 0.5\n");
}

#[test]
fn a_directive_is_reported_if_it_fails_by_mistake() {
    for (directive, is_reported) in [
        ("n(3)", true),
        ("fail", true),
        ("never", true),
        ("n(1)", false),
        ("maybe", false),
        ("n(X), writeln(X), fail", false),
        ("show", false),
        ("report", false),
        ("show, n(1)", true),
        ("refuse", true),
        ("n(X), X > 1, error(X)", false),
        ("check", false),
        ("(n(1) -> show ; true)", false),
        ("(n(1) -> fail ; true)", true),
    ] {
        let program = format!(
            "n(1). 0.5::maybe. 0.0::never. show :- n(X), writeln(X), fail. report :- nl, show.
             refuse :- writeln(no), !, fail. check :- n(X), X > 1, error(X).
             :- {directive}. query(maybe)."
        );
        assert_eq!(warns("failed-directive", &program), is_reported, "{directive}");
    }
}
