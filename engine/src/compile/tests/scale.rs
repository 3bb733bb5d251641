//! Programs that are too large to enumerate.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use super::finish;
use crate::budget::{Budget, Stop};
use crate::compile::form::CompiledForm;
use crate::compile::frontier::FrontierSweep;
use crate::compile::order::{OrderPlanner, RECIPES};
use crate::compile::part::CircuitPart;
use crate::compile::race::Race;
use crate::compile::simplify::simplify;
use crate::compile::steps::Steps;
use crate::compile::{
    Compilation, Method, Problem, Question, compile, split, substitution, worklist,
};
use crate::logic::{Atom, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;

/// Blocks of atoms with linear cycles inside, guarded by earlier blocks. Some bodies are long.
fn layered_problem(rng: &mut fastrand::Rng) -> Problem {
    let mut logic = Logic::default();
    let (count, block) = (rng.u32(8..48), rng.u32(1..12));
    for head in 0..count {
        let start = head - head % block;
        for _ in 0..rng.usize(1..=3) {
            let mut body = Vec::new();
            if rng.u8(..4) > 0 {
                body.push(Atom(rng.u32(start.saturating_sub(2)..count.min(start + block))).into());
            }
            let is_long = rng.u8(..25) == 0;
            for _ in 0..if is_long { 4 } else { usize::from(rng.u8(..3) == 0) }.min(start as usize)
            {
                let guard = Atom(rng.u32(start.saturating_sub(8)..start));
                body.push(Literal::from(guard).negated_if(rng.bool()));
            }
            for _ in 0..if is_long { rng.usize(3..10) } else { 1 } {
                if logic.outcome_count() == 0 || rng.u8(..5) > 0 {
                    let outcomes = [1, 1, 1, 3][rng.usize(..4)];
                    logic.push_choice(outcomes, outcomes > 1 && rng.bool());
                }
                let outcomes = logic.outcome_count() as u32;
                body.push(Outcome(rng.u32(outcomes.saturating_sub(2)..outcomes)).into());
            }
            logic.push_rule(body);
        }
        logic.finish_atom();
    }
    let literal =
        |rng: &mut fastrand::Rng| Literal::from(Atom(rng.u32(..count))).negated_if(rng.bool());
    let evidence: Vec<_> = (0..rng.usize(..4)).map(|_| literal(rng)).collect();
    let questions = (0..rng.usize(1..8))
        .map(|_| Question { literal: literal(rng), given: rng.usize(..=evidence.len()) })
        .collect();
    Problem { logic, questions, evidence }
}

#[test]
fn the_sweep_agrees_with_substitution() {
    const SEEDS: u64 = 150;
    let (budget, mut compared) = (&Budget::untimed(), 0);
    for seed in 0..SEEDS {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let problem = &simplify(&layered_problem(rng), budget).unwrap().trimmed().problem;
        let probabilities: Vec<f64> =
            (0..problem.logic.outcome_count()).map(|_| 0.05 + 0.25 * rng.f64()).collect();
        let (steps, is_plain) = (Steps::of(problem), problem.is_plain());
        let planner = OrderPlanner::new(&steps);
        let turn = || budget.turn(200_000);
        let atoms = steps.atoms_in(&planner.recipe(0, budget).unwrap().steps, &problem.logic);
        let order = planner.recipe(seed as usize % RECIPES, budget).unwrap();
        assert!(steps.is_linear);
        let Some(mut sweep) = FrontierSweep::new(&problem.logic, &steps, order, is_plain) else {
            continue;
        };
        let circuits = sweep.advance(u64::MAX, &turn()).and_then(|swept| {
            Ok([swept.unwrap(), substitution::compile(problem, &atoms, is_plain, &turn())?])
        });
        if circuits == Err(Stop::Steps) {
            continue;
        }
        let weights = OutcomeWeights::from_probabilities(&problem.logic, &probabilities);
        let sides = |circuit| {
            let (evidence, marginals) =
                CircuitPart::new(problem, circuit, Method::Frontier).counts(&weights, &|| ());
            marginals
                .flatten()
                .flat_map(|it| [it.holds, it.fails])
                .chain([evidence])
                .map(Real::to_f64)
        };
        let [swept, substituted] = circuits.unwrap();
        for (first, second) in sides(swept).zip(sides(substituted)) {
            assert!((first - second).abs() <= 1e-12 * first, "seed {seed}: {first}, {second}");
        }
        compared += 1;
    }
    assert!(compared > SEEDS * 3 / 4, "{compared}");
}

fn coin(logic: &mut Logic) -> Literal {
    let choice = logic.push_choice(1, false);
    logic.outcomes(choice).next().unwrap().into()
}

fn ask(logic: Logic, atom: Atom) -> Problem {
    Problem {
        logic,
        questions: vec![Question { literal: atom.into(), given: 0 }],
        evidence: vec![],
    }
}

fn with_fair_coins(problem: &Problem, budget: &Budget) -> Vec<f64> {
    let weights = OutcomeWeights::filled(&problem.logic, 0.5.into());
    let marginals = compile(problem, budget).unwrap().counts(&weights, &|| ()).marginals;
    marginals.into_iter().map(|it| it.unwrap().to_f64()).collect()
}

#[test]
fn two_choices_of_thousands_of_values_can_be_compared() {
    const VALUES: u32 = 2100;
    let mut logic = Logic::default();
    (0..2).for_each(|_| _ = logic.push_choice(VALUES as usize, true));
    (0..VALUES).for_each(|it| _ = logic.push_rule([it, VALUES + it].map(|it| Outcome(it).into())));
    let same = logic.finish_atom();
    let problem = ask(logic, same);
    let weights = OutcomeWeights::filled(&problem.logic, (1.0 / f64::from(VALUES)).into());
    let counts = super::compile_by(&problem, Some(Method::Elimination)).counts(&weights, &|| ());
    assert!((counts.marginals[0].unwrap().to_f64() * f64::from(VALUES) - 1.0).abs() < 1e-9);
}

/// Paths between all of `count` nodes. With `doubles`, a path may join two others.
fn complete_graph(count: u32, doubles: bool) -> Problem {
    let mut logic = Logic::default();
    let edges: Vec<Literal> = (0..count * count).map(|_| coin(&mut logic)).collect();
    let path = |from: u32, to: u32| Literal::from(Atom(from * count + to));
    for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
        logic.push_rule([edges[(from * count + to) as usize]]);
        for via in 0..count {
            let last = if doubles { path(via, to) } else { edges[(via * count + to) as usize] };
            logic.push_rule([path(from, via), last]);
        }
        logic.finish_atom();
    }
    ask(logic, Atom(count - 1))
}

#[test]
fn a_dense_cycle_gives_one_circuit_every_time_and_one_answer_by_any_rules() {
    let budget = Budget::untimed();
    let linear = compile(&complete_graph(5, false), &budget).unwrap();
    assert_eq!(linear, compile(&complete_graph(5, false), &budget).unwrap());
    for doubles in [true, false] {
        assert_eq!(with_fair_coins(&complete_graph(4, doubles), &budget), [0.75]);
    }
}

#[test]
fn hard_work_stops_at_either_limit_and_when_cancelled() {
    for problem in [complete_graph(16, false), complete_graph(10, true)] {
        let time = Cell::new(Duration::ZERO);
        let clock = || time.replace(time.get() + Duration::from_millis(1));
        let brief = Budget::new(Duration::from_millis(50), 1 << 30, &clock);
        assert_eq!(compile(&problem, &brief), Err(Stop::Time));
        let small = Budget::new(Duration::from_secs(60), 1 << 16, &|| Duration::ZERO);
        assert_eq!(compile(&problem, &small), Err(Stop::Memory));
        let checks = Cell::new(0);
        let cancel = || {
            if checks.replace(checks.get() + 1) == 40 {
                std::panic::resume_unwind(Box::new("cancelled"));
            }
            Duration::ZERO
        };
        let work = || compile(&problem, &Budget::new(Duration::MAX, 1 << 30, &cancel));
        let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"cancelled"));
    }
}

/// Who is reached from node 0, with the atoms and the edges numbered by `shuffle`.
fn shuffled_graph(shuffle: &mut fastrand::Rng) -> Problem {
    const NODES: u32 = 10;
    let rng = &mut fastrand::Rng::with_seed(0);
    let pairs = (0..NODES).flat_map(|from| (0..NODES).map(move |to| (from, to)));
    let mut edges: Vec<_> = pairs.filter(|(from, to)| from != to && rng.u8(..5) < 2).collect();
    let mut nodes: Vec<u32> = (0..NODES).collect();
    shuffle.shuffle(&mut edges);
    shuffle.shuffle(&mut nodes);
    let atom = |node| Atom(nodes.iter().position(|it| *it == node).unwrap() as u32);
    let mut logic = Logic::default();
    for node in &nodes {
        for (from, _) in edges.iter().filter(|(_, to)| to == node) {
            let edge = coin(&mut logic);
            logic.push_rule([edge, if *from == 0 { Literal::TRUE } else { atom(*from).into() }]);
        }
        logic.finish_atom();
    }
    ask(logic, atom(NODES - 1))
}

#[test]
fn the_order_of_facts_changes_neither_the_steps_nor_the_answer() {
    let run = |seed| {
        let problem = shuffled_graph(&mut fastrand::Rng::with_seed(seed));
        let budget = Budget::untimed();
        let compiled = compile(&problem, &budget).unwrap();
        let probabilities = vec![0.3; problem.logic.outcome_count()];
        let weights = OutcomeWeights::from_probabilities(&problem.logic, &probabilities);
        (budget.spent(), compiled.counts(&weights, &|| ()).marginals)
    };
    for seed in 1..4 {
        assert_eq!(run(seed), run(0));
    }
}

/// Problems that take several rounds, and that different methods win.
fn slow_problems() -> impl Iterator<Item = Arc<Problem>> {
    let layered = (0..24).map(|seed| layered_problem(&mut fastrand::Rng::with_seed(seed)));
    layered.chain([complete_graph(6, false), complete_graph(4, true)]).map(Arc::new)
}

#[test]
fn a_compilation_gives_the_same_circuits_wherever_it_is_interrupted() {
    let mut interruptions = 0;
    for problem in slow_problems() {
        let expected = compile(&problem, &Budget::untimed()).unwrap();
        let mut compilation = Compilation::new(problem, None);
        // Turns that end early alternate with cancellations, and both come later and later.
        let compiled = (1..).find_map(|attempt: u64| {
            let checks = Cell::new(0);
            let cancel = || {
                if attempt.is_multiple_of(2) && checks.replace(checks.get() + 1) == 1 + attempt / 4
                {
                    std::panic::resume_unwind(Box::new("cancelled"));
                }
                Duration::ZERO
            };
            let budget = Budget::new(Duration::MAX, 1 << 30, &cancel).turn(50 * attempt.pow(3));
            let work = std::panic::AssertUnwindSafe(|| finish(&mut compilation, &budget));
            interruptions += 1;
            std::panic::catch_unwind(work).ok()?.ok()
        });
        assert_eq!(compiled, Some(expected));
    }
    assert!(interruptions > 60, "{interruptions}");
}

#[test]
fn a_sweep_resumes_rather_than_restarts() {
    let problem = Arc::new(complete_graph(6, false));
    let new = || Compilation::new(problem.clone(), Some(Method::Frontier));
    let (mut whole, mut halves) = (new(), new());
    finish(&mut whole, &Budget::untimed()).unwrap();
    assert_eq!(
        finish(&mut halves, &Budget::untimed().turn(whole.steps() * 3 / 4)),
        Err(Stop::Steps)
    );
    assert!(halves.bytes() > 0);
    finish(&mut halves, &Budget::untimed()).unwrap();
    assert!(halves.steps() < whole.steps() * 5 / 4, "{} {}", halves.steps(), whole.steps());
}

#[test]
fn a_compilation_that_ran_out_of_memory_finishes_in_more() {
    let mut compilation = Compilation::new(Arc::new(complete_graph(6, false)), None);
    assert_eq!(
        finish(&mut compilation, &Budget::untimed().beside((1 << 30) - 2000)),
        Err(Stop::Memory)
    );
    assert!(finish(&mut compilation, &Budget::untimed()).is_ok());
}

#[test]
fn a_forced_method_wins_wherever_it_applies() {
    let winner = |problem: Problem, method| {
        let budget = &Budget::untimed();
        let mut race = Race::new(&problem, true, Some(method), budget).unwrap();
        std::iter::repeat_with(|| race.take_turn(&problem, budget).unwrap())
            .flatten()
            .next()
            .unwrap()
            .0
    };
    let simple = |doubles| {
        simplify(&complete_graph(3, doubles), &Budget::untimed()).unwrap().trimmed().problem
    };
    for method in Method::ALL
        .into_iter()
        .filter(|it| ![Method::Elimination, Method::ForwardChaining].contains(it))
    {
        assert_eq!(winner(simple(false), method), method);
    }
    assert_ne!(winner(simple(true), Method::Frontier), Method::Frontier);
}

#[test]
fn a_deep_diagram_fits_a_small_stack() {
    const COINS: usize = 20_000;
    let mut logic = Logic::default();
    let coins: Vec<Literal> = (0..COINS).map(|_| coin(&mut logic)).collect();
    logic.push_rule(coins);
    let all = logic.finish_atom();
    logic.push_rule([!Literal::from(all)]);
    let not_all = logic.finish_atom();
    let problem = ask(logic, not_all);
    let order: Vec<_> = problem.logic.choices().collect();
    let work =
        move || worklist::compile(&problem, &order, &Budget::untimed()).unwrap().into_plain();
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap().nodes().len(), COINS + 2);
}

#[test]
fn a_long_chain_with_a_question_after_each_observation_has_a_small_circuit() {
    const STEPS: u32 = 300;
    let (mut logic, mut questions, mut evidence) = (Logic::default(), Vec::new(), Vec::new());
    let mut before = Literal::FALSE;
    for step in 0..STEPS {
        let [starts, stays, detects, glitch] = [(); 4].map(|()| coin(&mut logic));
        logic.push_rule([starts]);
        logic.push_rule([before, stays]);
        before = logic.finish_atom().into();
        logic.push_rule([before, detects]);
        logic.push_rule([glitch]);
        evidence.push(Literal::from(logic.finish_atom()).negated_if(step % 3 > 0));
        questions.push(Question { literal: before, given: evidence.len() });
    }
    let small = Budget::new(Duration::MAX, 400 * STEPS as usize, &|| Duration::ZERO);
    let answers = with_fair_coins(&Problem { logic, questions, evidence }, &small);
    let mut belief = 0.0;
    for (step, answer) in answers.into_iter().enumerate() {
        let prior = 0.5 + 0.25 * belief;
        let faulty = prior * if step % 3 == 0 { 0.75 } else { 0.25 };
        belief = faulty / (faulty + (1.0 - prior) * 0.5);
        assert!((answer - belief).abs() < 1e-12, "step {step}");
    }
}

#[test]
fn questions_about_facts_are_one_group_and_an_edit_elsewhere_leaves_a_group_equal() {
    let groups = |facts: u32| {
        let mut logic = Logic::default();
        for _ in 0..facts + 2 {
            let coin = coin(&mut logic);
            logic.push_rule([coin]);
            logic.finish_atom();
        }
        logic.push_rule([Atom(facts).into(), Atom(facts + 1).into()]);
        logic.finish_atom();
        let ask = |atom: Atom| Question { literal: atom.into(), given: 0 };
        split(&logic, &logic.atoms().map(ask).collect::<Vec<_>>(), &[])
    };
    let (few, many) = (groups(1), groups(100));
    assert_eq!([few.len(), many.len()], [2, 2]);
    assert_eq!(few[1].problem, many[1].problem);
}
