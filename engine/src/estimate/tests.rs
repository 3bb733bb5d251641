use super::*;
use crate::compile::Question;
use crate::logic::{Atom, Choice, Literal};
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
        let mut sampler = RejectionSampler::new(&case.problem, &case.weights);
        sampler.run(4096, &Budget::untimed()).unwrap();
        let Some(sample) = sampler.sample(0) else { continue };
        let answer = case.answer(0).expect("impossible evidence leaves no sample");
        assert!((sample.mean - answer).abs() < 1.2 * (sample.high - sample.low), "seed {seed}");
        intervals += 1;
        hits += usize::from((sample.low..=sample.high).contains(&answer));
    }
    assert!(intervals > 100 && hits * 100 >= intervals * 90, "{hits} of {intervals}");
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
            assert!(matches!(known, Marginal::Estimate(Estimate { sample: None, .. })));
        }
    }
}

#[test]
fn refining_goes_from_knowing_nothing_to_the_exact_answer() {
    let mut refined = 0;
    for case in (0..100).map(random_case) {
        let Some(answer) = case.answer(0) else { continue };
        let mut estimator = Estimator::new(case.problem, Arc::new(case.weights));
        assert_eq!(estimator.marginals()[0], Marginal::UNKNOWN);
        estimator.refine(&Budget::untimed().turn(200_000));
        let exact = estimator.marginals()[0].exact().expect("a small problem is solved at once");
        assert!((exact.to_f64() - answer).abs() < 1e-12);
        refined += 1;
    }
    assert!(refined > 50);
}
