//! Holds truncated groundings and single worlds to the full grounding, on programs that have one.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::compile::{self, Question};
use problens_engine::estimate::{Marginal, truncated_marginals};
use problens_engine::ground::{self, Goals, Grounding, Index, Notation, Unfolding, WorldReport};
use problens_engine::program::Weights;
use rustc_hash::FxHashMap;

use crate::inference::OWN_QUERIES;
use crate::source::{self, Database, Dialect};

/// `p` and `r` recurse four deep through every kind of control, and `s` on its own answers.
fn random_program(rng: &mut fastrand::Rng) -> String {
    let deeper = [
        "r(M, X)",
        "r(M, Y), X is (Y + 1) mod 3",
        "p(M), X = 1",
        "\\+ p(M), X = 2",
        "\\+ r(M, _), X = 0",
        "\\+ r(M, 1), X = 1",
        "r(M, X), !",
        "p(M), !, X = 2",
        "(r(M, Y) -> X = Y ; X = 0)",
        "(p(M) -> X = 0 ; r(M, X))",
        "(r(M, X) *-> true ; X = 1)",
        "(r(M, Y) -> true), X is 2 - Y",
        "all_or_none(Y, r(M, Y), L), length(L, K), X is K mod 3",
        "findall(Y, r(M, Y), [X])",
        "setof(Y, (between(0, 1, Y), (c(N, Y) ; p(M))), [0, 1]), X = 2",
        "at_least(2, Y, r(M, Y)), X = 0",
        "aggregate_all(max(Y), r(M, Y), X)",
        "forall(r(M, Y), Y > 0), X = 1",
        "G = r(M, X), call(G)",
        "'$draw'(N, true, [0, 1, 2], X, _), p(M)",
        "r(M, _), c(N, X)",
        "s(Y), Y > 2, X is Y mod 3",
    ];
    let mut text = "0.4::a(_). 0.7::b(_). 0.3::c(N, 0); 0.5::c(N, 1) :- between(0, 4, N).
        s(0). s(X) :- s(Y), Y < 5, b(Y), X is Y + 1.\n"
        .to_owned();
    for head in ["p(N)", "p(N)", "p(N)", "r(N, X)", "r(N, X)", "r(N, X)"] {
        let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
        let guard = pick(&["true", "a(N)", "\\+ a(N)", "b(N)", "c(N, 1)"]);
        text += &match pick(&["", "", "0.6::", "base"]) {
            "base" => format!("{head} :- {guard}, c(N, X).\n"),
            "" => format!("{head} :- N < 3, M is N + 1, {guard}, {}.\n", pick(&deeper)),
            weight => format!("{weight}{head} :- N < 3, M is N + 1, {}.\n", pick(&deeper[..6])),
        };
    }
    let extras = [
        "",
        "",
        "evidence(p(1)).",
        "evidence(r(1, _), false).",
        "evidence(r(0, 1)).",
        "0.5::\\+p(2).",
        "evidence(a(1)). do(a(1), false).",
    ];
    format!(
        "{text}r(3, X) :- c(3, X). {} query(p(0)). query(r(0, _)).",
        extras[rng.usize(..extras.len())]
    )
}

/// A program that has no fault and possible evidence.
struct Finite {
    text: String,
    weights: Weights,
    unfolding: Unfolding,
    /// For each query, the probability of each instance.
    answers: Vec<FxHashMap<String, f64>>,
}

fn random_finite(seed: u64) -> Option<Finite> {
    finite(random_program(&mut fastrand::Rng::with_seed(seed)), seed)
}

fn finite(text: String, seed: u64) -> Option<Finite> {
    let mut db = Database::default();
    let (root, budget) = (db.open("/model.pl", Dialect::Problog, &text), Budget::untimed());
    let index = Arc::new(Index::new(source::program(&db, root), &|| ()));
    let weights = source::weights(&db, root).clone();
    let grounding = ground::ground(&index, &OWN_QUERIES, &weights, &budget.turn(1 << 17));
    let (outcomes, evidence) =
        (grounding.weights(&weights), grounding.evidence(grounding.observations.len()));
    let answer = |literal| {
        let question = Question { literal, given: evidence.len() };
        let answer = compile::answer(&grounding.logic, &outcomes, question, &evidence, &budget);
        Some(answer.unwrap()?.to_f64())
    };
    answer(problens_engine::logic::Literal::TRUE).filter(|_| grounding.faults.is_empty())?;
    let answers = grounding.queries.iter().map(|query| {
        query
            .instances
            .iter()
            .map(|it| (name(&grounding, it.term), answer(it.literal).unwrap()))
            .collect()
    });
    let queries = Vec::from_iter(&grounding.queries);
    let unfolding =
        Unfolding::new(&index, (Goals::Queries, &grounding), (&queries, seed), &weights, &budget);
    Some(Finite { answers: answers.collect(), text, weights, unfolding })
}

fn name(grounding: &Grounding, term: ground::TermId) -> String {
    grounding.display(term, Notation::Prolog).to_string()
}

#[test]
fn bounds_hold_at_every_depth_and_meet_past_the_last() {
    let (budget, mut informative) = (Budget::untimed(), 0);
    for Finite { text, weights, unfolding, answers } in (0..100).filter_map(random_finite) {
        for (query, depth) in
            [0, 1].into_iter().flat_map(|it| [1, 2, 3, 12].map(|depth| (it, depth)))
        {
            let truncated = unfolding.to_depth(query, depth, &weights, &budget).unwrap();
            let (grounding, asked) = (&truncated.grounding, &truncated.grounding.queries[0]);
            assert_eq!(grounding.faults, [], "depth {depth} of {text}");
            let marginals = truncated_marginals(&truncated, &weights, &budget).unwrap();
            let range = |marginal| match marginal {
                Marginal::Exact(it) => (it.to_f64(), it.to_f64()),
                Marginal::Estimate(it) if depth < 12 => (it.lower.to_f64(), it.upper.to_f64()),
                _ => panic!("{marginal:?} at depth {depth} of {text}"),
            };
            let names = asked.instances.iter().map(|it| name(grounding, it.term));
            let mut ranges: FxHashMap<_, _> = names.zip(marginals.into_iter().map(range)).collect();
            let rest =
                if asked.is_ground { None } else { ranges.remove(&name(grounding, asked.term)) };
            for atom in ranges.keys().chain(answers[query].keys()) {
                let (lower, upper) = ranges.get(atom).copied().or(rest).unwrap_or_default();
                let answer = answers[query].get(atom).copied().unwrap_or(0.0);
                let is_within = lower - 1e-12 <= answer && answer <= upper + 1e-12;
                assert!(
                    is_within,
                    "{atom} is {answer}, not {lower}..{upper} at depth {depth} of {text}"
                );
                informative += usize::from((1e-9..0.9).contains(&(upper - lower)));
            }
        }
    }
    assert!(informative > 200, "{informative}");
}

#[test]
fn what_lies_beyond_the_horizon_may_hold_with_any_outcome() {
    let text = "0.5::side(1); 0.5::side(2). deep(5). deep(N) :- N < 5, M is N + 1, deep(M).
                seen(X) :- side(X). seen(1) :- deep(0).
                both :- setof(X, (between(1, 2, X), seen(X)), [1, 2]). query(both).";
    let Finite { weights, unfolding, answers, .. } = finite(text.to_owned(), 0).unwrap();
    assert_eq!(answers[0]["both"], 0.5);
    let budget = Budget::untimed();
    let truncated = unfolding.to_depth(0, 2, &weights, &budget).unwrap();
    let marginals = truncated_marginals(&truncated, &weights, &budget).unwrap();
    let [Marginal::Estimate(bounds)] = &marginals[..] else { panic!("{marginals:?}") };
    assert_eq!([bounds.lower, bounds.upper].map(|it| it.to_f64()), [0.0, 0.5]);
}

#[test]
fn forward_samples_follow_the_exact_answers() {
    let (budget, mut compared) = (Budget::untimed(), 0);
    for Finite { text, weights, mut unfolding, answers } in (0..30).filter_map(random_finite) {
        let (mut accepted, mut counts) = (0.0, FxHashMap::<_, f64>::default());
        for _ in 0..300 {
            for seen in unfolding.in_next_world(&[true; 2], u64::MAX, &weights, &budget) {
                match seen {
                    WorldReport::Nothing => {}
                    WorldReport::Instances { holding, .. } => {
                        accepted += 0.5;
                        holding.iter().for_each(|it| *counts.entry(it.0).or_default() += 1.0);
                    }
                    WorldReport::Unfinished(_) | WorldReport::Faulty(_) => {
                        panic!("a world has no result: {text}")
                    }
                }
            }
        }
        let names = unfolding.listing(Vec::new());
        let mut counts: FxHashMap<_, _> =
            counts.into_iter().map(|it| (name(&names, it.0), it.1)).collect();
        for (atom, chance) in answers.iter().flatten() {
            let (count, expected) = (counts.remove(atom).unwrap_or(0.0), chance * accepted);
            let deviation = (expected * (1.0 - chance)).max(0.0).sqrt();
            let allowed = if deviation > 1e-3 { 4.5 * deviation + 1.0 } else { 0.5 };
            assert!(
                (count - expected).abs() < allowed,
                "{atom}: {count}, not {expected}, in {text}"
            );
            compared += usize::from(deviation > 1.0);
        }
        assert!(counts.is_empty(), "{counts:?} cannot hold in {text}");
    }
    assert!(compared > 30, "{compared}");
}
