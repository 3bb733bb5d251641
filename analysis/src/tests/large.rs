//! Long, deep and endless programs, and the shapes that planning and rewriting must tame.

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, FaultKind, Grounding, Instance, Limit, Notation};
use problens_engine::logic::Literal;

use super::ground_text;

fn simplified(text: &str) -> Grounding {
    let grounding = ground_text(text, Detail::Simplified, &Budget::untimed()).0;
    assert_eq!(grounding.faults, []);
    grounding
}

/// The only answer of the only query, which must be certain.
fn only_answer(grounding: &Grounding) -> String {
    let [instance] = grounding.queries[0].instances[..] else { panic!("not one answer") };
    assert_eq!(instance.literal, Literal::TRUE);
    grounding.display(instance.term, Notation::Prolog).to_string()
}

fn repeated(count: usize, part: impl Fn(usize) -> String, separator: &str) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn deep_terms_are_built_compared_and_printed() {
    let answer = only_answer(&simplified(
        "nest(0, z). nest(N, s(X)) :- N > 0, M is N - 1, nest(M, X).
         q(X) :- nest(200000, X), nest(199999, Y), Y @< X. query(q(_)).",
    ));
    assert_eq!(answer, format!("q({}z{})", "s(".repeat(200_000), ")".repeat(200_000)));
}

/// Checks that a program of four times the size takes about four times the steps.
fn assert_linear_work(program: impl Fn(usize) -> String, answer: impl Fn(usize) -> usize) {
    let [small, large] = [5_000, 20_000].map(|size| {
        let budget = Budget::untimed();
        let grounding = ground_text(&program(size), Detail::Simplified, &budget).0;
        assert_eq!(only_answer(&grounding), format!("q({})", answer(size)));
        budget.spent()
    });
    assert!((3 * small..5 * small).contains(&large), "{small} steps grew to {large}");
}

#[test]
fn a_long_list_costs_linear_work() {
    let program = |size| {
        let items = repeated(size, |it| it.to_string(), ",");
        format!(
            ":- use_module(library(lists)). items([{items}]).
             q(Sum) :- items(L), findall(X, member(X, L), Copy), append(Copy, Tail, Open),
                       Tail = [], sum_list(Open, Sum).
             query(q(_))."
        )
    };
    assert_linear_work(program, |size| (0..size).sum());
}

#[test]
fn a_walk_down_a_long_list_copies_no_answers() {
    let items = repeated(20_000, |it| it.to_string(), ",");
    let program = format!(
        "in(X, [X|_]). in(X, [_|Rest]) :- in(X, Rest). 0.5::p(_).
         q(X) :- in(X, [{items}]), X mod 9999 =:= 1, p(X). query(q(_))."
    );
    let grounding = simplified(&program);
    let name = |it: &Instance| grounding.display(it.term, Notation::Prolog).to_string();
    let names: Vec<_> = grounding.queries[0].instances.iter().map(name).collect();
    assert_eq!(names, ["q(1)", "q(10000)", "q(19999)"]);
}

#[test]
fn a_long_body_costs_linear_work() {
    let program = |size| {
        let goals = repeated(size, |it| format!("next(X{it}, X{})", it + 1), ", ");
        format!("next(X, Y) :- Y is X + 1. q(X{size}) :- X0 = 0, {goals}. query(q(_)).")
    };
    assert_linear_work(program, |size| size);
}

#[test]
fn endless_queries_starve_no_other() {
    let program =
        "0.5::before. 0.5::after. count(N) :- M is N + 1, count(M). grow(X) :- grow(f(X, X)).
                   query(before). query(count(0)). query(grow(a)). query(after).";
    let budget = Budget::new(std::time::Duration::MAX, 1 << 20, &Default::default);
    let grounding = ground_text(program, Detail::Simplified, &budget).0;
    let limit = |fault: &usize| match grounding.faults[*fault].kind {
        FaultKind::Limit { limit, .. } => Some(limit),
        _ => None,
    };
    let results: Vec<_> = grounding
        .queries
        .iter()
        .map(|it| (it.instances.len(), it.faults.first().and_then(limit)))
        .collect();
    assert_eq!(
        results,
        [(1, None), (0, Some(Limit::Memory)), (0, Some(Limit::TermSize)), (1, None)]
    );
}

#[test]
fn a_join_starts_from_what_is_bound() {
    let tree = repeated(1022, |it| format!("0.9::up({}, {}).", it + 2, it / 2 + 1), "\n");
    let rules = "0.9::flat(1, 1). down(P, C) :- up(C, P). same(X, Y) :- flat(X, Y).
                 same(X, Y) :- up(X, A), same(A, B), down(B, Y). query(same(512, 1023)).";
    assert_eq!(simplified(&format!("{tree} {rules}")).logic.choice_count(), 2 * 9 + 1);
}

#[test]
fn a_closure_is_linear_however_it_is_written() {
    let ring = repeated(50, |it| format!("0.9::edge({it}, {}).", (it + 1) % 50), "\n");
    for recursion in ["path(X, Y), path(Y, Z)", "edge(X, Y), path(Y, Z)", "path(X, Y), edge(Y, Z)"]
    {
        for query in ["path(0, N)", "path(N, 0)"] {
            let queries =
                repeated(50, |it| format!("query({}).", query.replace('N', &it.to_string())), " ");
            let rules = format!("path(X, Y) :- edge(X, Y). path(X, Z) :- {recursion}.");
            let rules = simplified(&format!("{ring} {rules} {queries}")).logic.rule_count();
            assert!(rules <= 101, "{rules} rules for {query} by {recursion}");
        }
    }
}

#[test]
fn each_answer_of_a_whole_closure_depends_on_one_start() {
    let edges = repeated(
        12,
        |it| format!("0.9::edge({it}, {}). 0.9::edge({it}, {}).", it + 1, it + 2),
        " ",
    );
    let rules =
        "path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z). query(path(_, _)).";
    let grounding = simplified(&format!("{edges} {rules}"));
    let start = |atom| {
        let text = grounding.display(grounding.atom_term(atom)?, Notation::Prolog).to_string();
        Some(text.strip_prefix("path(")?.split_once(',')?.0.to_owned())
    };
    let logic = &grounding.logic;
    let uses =
        logic.atoms().flat_map(|head| logic.bodies(head).iter().map(move |it| (head, it.atom())));
    let starts: Vec<_> =
        uses.filter_map(|(head, used)| Some((start(head)?, start(used?)?))).collect();
    assert!(!starts.is_empty() && starts.iter().all(|(head, used)| head == used), "{starts:?}");
}

#[test]
fn counting_uncertain_solutions_is_quadratic() {
    let program =
        "0.5::p(_). q(N) :- findall(X, (between(1, 40, X), p(X)), L), length(L, N). query(q(_)).";
    let grounding = simplified(program);
    assert_eq!(grounding.queries[0].instances.len(), 41);
    assert!(grounding.logic.atom_count() < 40 * 40);
}

#[test]
fn certain_atoms_keep_their_rules_only_as_written() {
    let program =
        "e(1, 2). e(2, 1). p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z). query(p(1, _)).";
    assert_eq!(simplified(program).logic.rule_count(), 0);
    let written = ground_text(program, Detail::AsWritten, &Budget::untimed()).0;
    assert_eq!((written.logic.atom_count(), written.logic.rule_count()), (4, 5));
}
