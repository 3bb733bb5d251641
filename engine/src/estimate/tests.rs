use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bounds::RelaxedBounds;
use super::sampling::RejectionSampler;
use super::weighted::WeightedSampler;
use super::*;
use crate::budget::Budget;
use crate::compile::{self, Problem, Question};
use crate::logic::{Atom, Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Probability;
use crate::worlds::{self, World};

struct Case {
    problem: Arc<Problem>,
    weights: OutcomeWeights,
    worlds: Vec<World>,
}

fn random_case(seed: u64) -> Case {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (logic, probabilities) = worlds::random_logic(&mut rng);
    let (observations, questions) = (rng.usize(..3), rng.usize(1..3));
    let mut literal =
        || Literal::from(Atom(rng.u32(..logic.atom_count() as u32))).negated_if(rng.u8(..4) == 0);
    let evidence = (0..observations).map(|_| literal()).collect();
    let questions =
        (0..questions).map(|_| Question { literal: literal(), given: observations }).collect();
    let worlds = worlds::enumerate(&logic, &probabilities);
    let weights = OutcomeWeights::from_probabilities(&logic, &probabilities);
    Case { problem: Arc::new(Problem { logic, questions, evidence }), weights, worlds }
}

impl Case {
    fn joint(&self, question: usize) -> Vec<Literal> {
        [&self.problem.evidence[..], &[self.problem.questions[question].literal]].concat()
    }

    fn answer(&self, question: usize) -> Option<f64> {
        let evidence = worlds::weight(&self.worlds, &self.problem.evidence);
        (evidence > 0.0).then(|| worlds::weight(&self.worlds, &self.joint(question)) / evidence)
    }
}

#[test]
fn any_set_of_kept_choices_gives_true_bounds() {
    for seed in 0..400 {
        let case = random_case(seed);
        let (logic, target) = (&case.problem.logic, case.joint(0));
        let weight = worlds::weight(&case.worlds, &target);
        let mut choices: Vec<Choice> = logic.choices().collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut choices);
        for (holds, truth) in [(true, weight), (false, 1.0 - weight)] {
            for kept in 0..=choices.len() {
                let floor = relaxation::guaranteed(
                    logic,
                    &case.weights,
                    (&target, holds),
                    &choices[..kept],
                    &Budget::untimed(),
                );
                let gap = truth - floor.unwrap().to_f64();
                assert!(gap > -1e-12, "seed {seed}, {kept} kept");
                assert!(kept < choices.len() || gap < 1e-12, "seed {seed}");
            }
        }
    }
}

#[test]
fn bounds_contain_the_answer_at_every_budget_and_then_meet() {
    let mut bounded = 0;
    for seed in 0..200 {
        let case = random_case(seed);
        let Some(answer) = case.answer(0) else { continue };
        let (problem, untimed) = (&case.problem, Budget::untimed());
        let derivations =
            ranking::likeliest_derivations(&problem.logic, &case.weights, &untimed).unwrap();
        let mut bounds = RelaxedBounds::new(problem.questions[0]);
        for steps in (0..30).map(|doublings| 1 << doublings) {
            bounds.tighten(problem, &case.weights, &derivations, &untimed.turn(steps));
            let (lower, upper) = bounds.interval();
            assert!(
                lower.to_f64() - 1e-12 <= answer && answer <= upper.to_f64() + 1e-12,
                "seed {seed}"
            );
            if bounds.exact().is_some() {
                break;
            }
            bounded += 1;
        }
        assert!((bounds.exact().unwrap().to_f64() - answer).abs() < 1e-12, "seed {seed}");
    }
    assert!(bounded > 0);
}

#[test]
fn most_sampled_intervals_contain_the_answer() {
    let (mut intervals, mut hits) = (0, 0);
    for seed in 0..600 {
        let case = random_case(seed);
        let mut sampler = RejectionSampler::new(&case.problem, &case.weights, seed);
        sampler.run(4096, &Budget::untimed()).unwrap();
        let Some(sample) = sampler.sample(0) else { continue };
        let answer = case.answer(0).expect("impossible evidence leaves no sample");
        let [mean, low, high] = [sample.mean, sample.low, sample.high].map(|it| it.to_f64());
        assert!((mean - answer).abs() < 1.2 * (high - low), "seed {seed}");
        intervals += 1;
        hits += usize::from((low..=high).contains(&answer));
    }
    assert!(intervals > 100 && hits * 100 >= intervals * 90, "{hits} of {intervals}");
}

/// How many of the weighted estimates of some cases' first questions have the answer in their
/// interval, and how many there are. Each is the first that its case gives, and so the least
/// sure. None may be far off.
fn weighted_coverage(
    cases: impl Iterator<Item = (Case, Option<Probability>)>,
    steps: u64,
) -> (usize, usize) {
    let (mut hits, mut intervals) = (0, 0);
    for ((case, answer), seed) in cases.zip(0..) {
        let (question, budget) = (case.problem.questions[0], Budget::untimed().turn(steps));
        let mut sampler =
            WeightedSampler::new(&case.problem, &case.weights, (question.given, seed), &budget)
                .unwrap();
        while sampler.sample(question.literal).is_none()
            && sampler.run(&[question.literal], &budget.turn(1 << 14)).is_err()
            && budget.check().is_ok()
        {}
        let Some(sample) = sampler.sample(question.literal) else { continue };
        let answer = answer.expect("impossible evidence leaves no sample");
        let [truth, mean, low, high] =
            [answer, sample.mean, sample.low, sample.high].map(|it| (it.holds / it.fails).log10());
        assert!(
            (mean - truth).abs() < 1.5 * (high - low),
            "seed {seed}: {sample:?} for {answer:?}"
        );
        hits += usize::from((low..=high).contains(&truth));
        intervals += 1;
    }
    (hits, intervals)
}

fn with_exact_answer(case: Case) -> (Case, Option<Probability>) {
    let Problem { logic, questions, evidence } = &*case.problem;
    let answer = compile::answer(logic, &case.weights, questions[0], evidence, &Budget::untimed());
    (case, answer.unwrap())
}

/// Paths across a 3 by 3 grid of two-way links, of which each works with the chance `link`. Each
/// reading is of whether some node is reached, and is right four times in five.
fn grid(link: f64, readings: &[(u32, bool)]) -> Case {
    const SIDE: u32 = 3;
    let (mut logic, mut chances, mut links) = (Logic::default(), Vec::new(), FxHashMap::default());
    let mut coin = |logic: &mut Logic, chance| {
        logic.push_choice(1, false);
        chances.push(chance);
        Literal::from(Outcome(chances.len() as u32 - 1))
    };
    for node in 0..SIDE * SIDE {
        let is_next =
            |it: &u32| (it / SIDE).abs_diff(node / SIDE) + (it % SIDE).abs_diff(node % SIDE) == 1;
        for other in (0..SIDE * SIDE).filter(is_next) {
            let works = *links
                .entry((node.min(other), node.max(other)))
                .or_insert_with(|| coin(&mut logic, link));
            logic.push_rule([Atom(other).into(), works].into_iter().filter(|_| node > 0));
        }
        logic.finish_atom();
    }
    let read = |&(node, says): &(u32, bool)| {
        for (chance, is_negated) in [(0.8, false), (0.2, true)] {
            let fires = coin(&mut logic, chance);
            logic.push_rule([Literal::from(Atom(node)).negated_if(is_negated), fires]);
        }
        Literal::from(logic.finish_atom()).negated_if(!says)
    };
    let evidence: Vec<_> = readings.iter().map(read).collect();
    let questions = vec![Question { literal: Atom(SIDE * SIDE - 1).into(), given: evidence.len() }];
    let weights = OutcomeWeights::from_probabilities(&logic, &chances);
    Case { problem: Arc::new(Problem { logic, questions, evidence }), weights, worlds: Vec::new() }
}

#[test]
fn weighted_intervals_cover_rare_answers_and_those_under_unlikely_evidence() {
    const SEEDS: usize = 16;
    let kinds: [fn(u64) -> Case; 5] = [
        |right| grid(0.5, &Vec::from_iter((0..60).map(|it| (8, it < 20 + right)))),
        |seed| {
            let mut rng = fastrand::Rng::with_seed(seed);
            grid(0.5, &Vec::from_iter((0..40).map(|_| (rng.u32(..9), rng.bool()))))
        },
        |_| grid(0.99999, &[]),
        |_| grid(0.01, &[]),
        // No plain draw reaches the middle, but the readings make that all but sure.
        |_| grid(0.001, &[(4, true); 30]),
    ];
    let cases = |kind| (0..SEEDS as u64).map(kind).map(with_exact_answer);
    let found = kinds.map(|kind| weighted_coverage(cases(kind), 1 << 24));
    let hits: usize = found.iter().map(|it| it.0).sum();
    assert!(
        found.iter().all(|it| it.1 == SEEDS) && hits * 100 >= 92 * SEEDS * kinds.len(),
        "{found:?}"
    );
}

#[test]
fn weighted_intervals_cover_the_answers_of_random_programs_with_extreme_weights() {
    let extreme = |seed| {
        let (mut case, mut rng) = (random_case(seed), fastrand::Rng::with_seed(seed));
        let logic = &case.problem.logic;
        for choice in logic.choices() {
            let ways: Vec<_> = logic.ways(choice).map(|it| (it, 1e-6f64.powf(rng.f64()))).collect();
            let total: f64 = ways.iter().map(|it| it.1).sum();
            ways.iter().for_each(|it| case.weights.set(choice, it.0, (it.1 / total).into()));
        }
        with_exact_answer(case)
    };
    let (hits, intervals) = weighted_coverage((0..300).map(extreme), 1 << 16);
    assert!(intervals > 40 && hits * 100 >= intervals * 92, "{hits} of {intervals}");
}

#[test]
fn impossible_evidence_gives_no_answer() {
    let impossible: Vec<Case> =
        (0..100).map(random_case).filter(|it| it.answer(0).is_none()).collect();
    assert!(impossible.len() > 5);
    for case in impossible {
        let mut estimator = Estimator::new(case.problem, Arc::new(case.weights));
        estimator.refine(&Budget::untimed().turn(100_000));
        for known in estimator.marginals() {
            assert!(matches!(known, Marginal::Estimate(it) if it.sample.is_none()));
        }
    }
}

#[test]
fn refining_goes_from_knowing_nothing_to_the_exact_answer() {
    let mut refined = 0;
    for case in (0..100).map(random_case) {
        let Some(answer) = case.answer(0) else { continue };
        let mut estimator = Estimator::new(case.problem, Arc::new(case.weights));
        assert_eq!(estimator.marginals()[0], Marginal::unknown());
        estimator.refine(&Budget::untimed().turn(200_000));
        let exact = estimator.marginals()[0].exact().expect("a small problem is solved at once");
        assert!((exact.to_f64() - answer).abs() < 1e-12);
        refined += 1;
    }
    assert!(refined > 50);
}

/// The solver estimates even the easiest problem while another thread is compiling it.
#[test]
fn a_problem_that_leaves_nothing_to_chance_is_estimated_exactly() {
    let mut logic = Logic::default();
    logic.push_rule([]);
    let [holds, fails] = [logic.finish_atom(), logic.finish_atom()].map(Literal::from);
    let weights = Arc::new(OutcomeWeights::from_probabilities(&logic, &[]));
    for (evidence, expected) in [
        (vec![], [Some(1.0), Some(0.0)]),
        (vec![holds, !fails], [Some(1.0), Some(0.0)]),
        (vec![fails], [None, None]),
    ] {
        let questions = [holds, fails].map(|literal| Question { literal, given: evidence.len() });
        let problem = Problem { logic: logic.clone(), questions: questions.into(), evidence };
        let mut estimator = Estimator::new(Arc::new(problem), weights.clone());
        estimator.refine(&Budget::untimed().turn(100_000));
        let found = estimator.marginals().into_iter().map(|it| it.exact().map(|it| it.to_f64()));
        assert_eq!(Vec::from_iter(found), expected);
    }
}

#[test]
fn estimating_and_compiling_agree_where_every_weight_is_0_or_1() {
    for seed in 0..300 {
        let (mut case, mut rng) = (random_case(seed), fastrand::Rng::with_seed(seed));
        let logic = &case.problem.logic;
        for choice in logic.choices() {
            let sure = rng.usize(..logic.ways(choice).count());
            for (position, way) in logic.ways(choice).enumerate() {
                case.weights.set(choice, way, f64::from(position == sure).into());
            }
        }
        let (case, answer) = with_exact_answer(case);
        let mut estimator = Estimator::new(case.problem, Arc::new(case.weights));
        estimator.refine(&Budget::untimed().turn(100_000));
        assert_eq!(estimator.marginals()[0].exact(), answer, "seed {seed}");
    }
}
