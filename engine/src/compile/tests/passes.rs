//! The pass down and the descent, also under weights of exactly 0 and 1.

use super::{Case, cases_by_each_form};
use crate::compile::{CompiledForm, Event, Pick, Problem};
use crate::logic::{Literal, OutcomeWeights};
use crate::real::{Probability, Real};
use crate::worlds::World;

impl Case {
    /// Its own weights, but with some choices sure to come out one way.
    fn hardened_weights(&self) -> OutcomeWeights {
        let (logic, mut weights) = (&self.problem.logic, self.weights());
        let rng = &mut fastrand::Rng::with_seed(self.seed);
        for choice in logic.choices() {
            let sure = rng.usize(..4 * logic.ways(choice).count());
            for (position, way) in logic.ways(choice).enumerate() {
                if sure < logic.ways(choice).count() {
                    weights.set(choice, way, f64::from(position == sure).into());
                }
            }
        }
        weights
    }

    /// Each event, with the worlds that are in it.
    fn events(&self) -> Vec<(Event, Vec<&World>)> {
        let Problem { questions, evidence, .. } = &self.problem;
        let worlds = |literals: &[Literal]| {
            self.worlds.iter().filter(|world| literals.iter().all(|it| world.holds(*it))).collect()
        };
        let mut events = vec![(Event::Evidence, worlds(evidence))];
        for ((question, it), holds) in questions.iter().enumerate().zip([true, false].repeat(3)) {
            let literals = [&evidence[..it.given], &[it.literal.negated_if(!holds)]].concat();
            events.push((Event::Answer { question, holds }, worlds(&literals)));
        }
        events
    }

    fn weight(&self, world: &World, weights: &OutcomeWeights) -> f64 {
        let picks = self.problem.logic.choices().zip(&world.picks);
        picks.map(|(choice, way)| weights.of(choice, *way).to_f64()).product()
    }
}

#[test]
fn a_likelihood_is_the_count_with_one_choice_made_sure() {
    for case in cases_by_each_form(300) {
        let (logic, compiled, weights) =
            (&case.problem.logic, case.compiled(), case.hardened_weights());
        for (event, worlds) in case.events() {
            let count = |weights: &_| worlds.iter().map(|it| case.weight(it, weights)).sum::<f64>();
            let (total, likelihoods) = compiled.likelihoods(event, &weights, &|| ());
            case.assert_close(total.to_f64(), count(&weights));
            for (choice, way) in
                logic.choices().flat_map(|it| logic.ways(it).map(move |way| (it, way)))
            {
                let mut sure = weights.clone();
                logic.ways(choice).for_each(|it| sure.set(choice, it, f64::from(it == way).into()));
                case.assert_close(likelihoods.of(choice, way).to_f64(), count(&sure));
            }
        }
    }
}

#[test]
fn a_descent_picks_the_heaviest_world_of_an_event() {
    for case in cases_by_each_form(500) {
        let (compiled, weights) = (case.compiled(), case.hardened_weights());
        for (event, worlds) in case.events() {
            let heaviest = worlds.iter().map(|it| case.weight(it, &weights)).fold(0.0, f64::max);
            let picked = compiled.pick(event, &weights, Pick::Heaviest, &|| ());
            assert_eq!(picked.len(), usize::from(heaviest > 0.0), "seed {}", case.seed);
            for picks in picked {
                let world = worlds.iter().find(|it| it.picks == picks).expect("it is in the event");
                case.assert_close(case.weight(world, &weights), heaviest);
            }
        }
    }
}

#[test]
fn random_descents_draw_each_world_as_often_as_it_weighs() {
    const COUNT: usize = 2000;
    let mut checked = 0;
    for case in cases_by_each_form(60).filter(|case| case.worlds.len() <= 32) {
        let (compiled, weights) = (case.compiled(), case.hardened_weights());
        for (event, worlds) in case.events() {
            let total: f64 = worlds.iter().map(|it| case.weight(it, &weights)).sum();
            let pick = Pick::Random { count: COUNT, rng: &mut fastrand::Rng::with_seed(case.seed) };
            let drawn = compiled.pick(event, &weights, pick, &|| ());
            let mut in_event = 0;
            for world in worlds.iter().filter(|_| total > 0.0) {
                let expected = COUNT as f64 * case.weight(world, &weights) / total;
                let count = drawn.iter().filter(|it| **it == world.picks).count();
                assert!(
                    (count as f64 - expected).abs() <= 5.0 * expected.sqrt(),
                    "seed {}",
                    case.seed
                );
                (in_event, checked) = (in_event + count, checked + 1);
            }
            assert_eq!(in_event, drawn.len(), "seed {}", case.seed);
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn switches_turn_observations_on_and_off_in_one_compiled_form() {
    for case in cases_by_each_form(300) {
        let Problem { mut logic, mut questions, evidence: observed } = case.problem.clone();
        let evidence: Vec<_> = observed.iter().map(|it| logic.push_switch(*it).1).collect();
        questions.iter_mut().for_each(|question| question.given = evidence.len());
        let problem = Problem { logic, questions, evidence };
        let compiled = case.compile(&problem);
        for given in 0..=observed.len() {
            let mut weights = case.weights();
            (0..observed.len())
                .for_each(|it| weights.push_coin(Probability::from(f64::from(it < given))));
            let counts = compiled.counts(&weights, &|| ());
            assert_eq!(counts.evidence == Real::ZERO, !case.is_possible(&observed[..given]));
            for (question, marginal) in problem.questions.iter().zip(counts.marginals) {
                case.check(crate::compile::Question { given, ..*question }, marginal);
            }
        }
    }
}
