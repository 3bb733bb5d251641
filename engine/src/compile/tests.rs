//! Seeded comparisons with the enumeration of worlds.

use std::cell::Cell;
use std::time::Duration;

use super::part::Part;
use super::*;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Outcome};
use crate::real::Probability;
use crate::worlds::{self, World};

pub(super) struct Case {
    pub(super) seed: u64,
    pub(super) problem: Problem,
    probabilities: Vec<f64>,
    worlds: Vec<World>,
}

pub(super) fn cases(count: u64) -> impl Iterator<Item = Case> {
    (0..count).map(|seed| {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (logic, probabilities) = worlds::random_logic(rng);
        let worlds = worlds::enumerate(&logic, &probabilities);
        let literal = |rng: &mut fastrand::Rng| {
            let subject = match rng.u8(..20) {
                0 => Literal::TRUE,
                1..4 => Outcome(rng.u32(..logic.outcome_count() as u32)).into(),
                _ => Atom(rng.u32(..logic.atom_count() as u32)).into(),
            };
            subject.negated_if(rng.u8(..3) == 0)
        };
        // Most observations agree with one world, so that most evidence is possible.
        let actual = &worlds[rng.usize(..worlds.len())];
        let evidence: Vec<_> = (0..rng.usize(..8).saturating_sub(2))
            .map(|_| (literal(rng), rng.u8(..8) > 0))
            .map(|(literal, agrees)| literal.negated_if(agrees && !actual.holds(literal)))
            .collect();
        let fewest = if rng.bool() { 0 } else { evidence.len() };
        let questions = (0..rng.usize(1..=5))
            .map(|_| Question { literal: literal(rng), given: rng.usize(fewest..=evidence.len()) })
            .collect();
        Case { seed, problem: Problem { logic, questions, evidence }, probabilities, worlds }
    })
}

impl Case {
    fn is_possible(&self, literals: &[Literal]) -> bool {
        worlds::weight(&self.worlds, literals) > 0.0
    }

    /// The first part must have all the evidence, and each question must be in one.
    pub(super) fn check_parts(&self, parts: impl Iterator<Item = Part>) {
        let (Problem { questions, evidence, .. }, mut answered) = (&self.problem, 0);
        for (position, part) in parts.enumerate() {
            for (index, odds) in part.questions.iter().zip(part.odds(&self.probabilities)) {
                self.check(questions[*index], Probability::from_odds(odds.holds, odds.fails));
                answered += 1;
            }
            if position == 0 && !evidence.is_empty() {
                assert_eq!(part.has_world(), self.is_possible(evidence), "seed {}", self.seed);
                let mut posteriors = vec![Probability::CERTAIN; self.probabilities.len()];
                posteriors::condition(&part.circuit, &self.probabilities, &mut posteriors);
                for outcome in part.circuit.coins().iter().filter(|_| part.has_world()) {
                    let question = Question { literal: (*outcome).into(), given: evidence.len() };
                    self.check(question, Some(posteriors[outcome.index()]));
                }
            }
        }
        assert_eq!(answered, questions.len());
    }

    #[track_caller]
    fn check(&self, Question { literal, given }: Question, answer: Option<Probability>) {
        let given = &self.problem.evidence[..given];
        let total = worlds::weight(&self.worlds, given);
        assert_eq!(answer.is_some(), total > 0.0, "seed {}", self.seed);
        let Some(Probability { holds, fails }) = answer else { return };
        for (literal, actual) in [(literal, holds), (!literal, fails)] {
            let expected = worlds::weight(&self.worlds, &[given, &[literal]].concat()) / total;
            let is_close = (actual.to_f64() - expected).abs() <= 1e-12 * expected;
            assert!(is_close, "seed {}: {literal:?} is {expected}, not {actual:?}", self.seed);
        }
    }
}

#[test]
fn answers_and_posteriors_match_the_worlds() {
    for case in cases(1000) {
        let Problem { logic, questions, evidence } = &case.problem;
        let compiled = compile(&case.problem, &Budget::untimed()).unwrap();
        for (question, answer) in questions.iter().zip(compiled.answers(&case.probabilities)) {
            case.check(*question, answer);
        }
        assert_eq!(compiled.is_consistent(), case.is_possible(evidence), "seed {}", case.seed);
        assert_eq!(compiled.circuit().is_some(), questions.len() == 1 && evidence.is_empty());
        let given = if compiled.is_consistent() { evidence.len() } else { 0 };
        let posteriors = compiled.posteriors(&case.probabilities);
        assert_eq!(posteriors.len(), logic.outcome_count());
        for (outcome, posterior) in (0..).map(Outcome).zip(posteriors) {
            case.check(Question { literal: outcome.into(), given }, Some(posterior));
        }
    }
}

#[test]
fn groups_answer_as_the_whole_does() {
    for case in cases(400).filter(|case| case.is_possible(&case.problem.evidence)) {
        let Problem { logic, questions, evidence } = &case.problem;
        let (mut asked, mut observed) = (Vec::new(), Vec::new());
        for group in split(logic, questions, evidence) {
            let local = group.outcomes.iter().map(|it| case.probabilities[it.index()]);
            let compiled = compile(&group.problem, &Budget::untimed()).unwrap();
            let answers = compiled.answers(&local.collect::<Vec<_>>());
            for (index, answer) in group.questions.iter().zip(answers) {
                case.check(questions[*index], answer);
            }
            asked.extend(group.questions);
            observed.extend(group.evidence);
        }
        asked.sort_unstable();
        observed.sort_unstable();
        assert!(asked.into_iter().eq(0..questions.len()));
        assert!(observed.into_iter().eq(0..evidence.len()));
    }
}

#[test]
fn a_circuit_is_reduced_and_ordered_with_a_root_for_each_conjunction() {
    for case in cases(400) {
        let Problem { logic, questions, evidence } = &case.problem;
        let conjunctions = [evidence.clone(), vec![questions[0].literal], evidence.clone()];
        let circuit = circuit(logic, &conjunctions, &Budget::untimed()).unwrap();
        let values = circuit.values(&circuit.weights(&case.probabilities));
        assert_eq!(circuit.roots().len(), 3);
        assert_eq!(circuit.roots()[0], circuit.roots()[2]);
        for (root, literals) in circuit.roots().iter().zip(&conjunctions) {
            let expected = worlds::weight(&case.worlds, literals);
            assert!((values[root.index()].to_f64() - expected).abs() < 1e-12, "{}", case.seed);
        }
        let mut seen = std::collections::HashSet::new();
        for node in &circuit.nodes()[2..] {
            assert!(node.low != node.high && seen.insert(node), "seed {}", case.seed);
            assert!(node.coin < circuit.node(node.low).coin.min(circuit.node(node.high).coin));
        }
    }
}

#[test]
fn a_conflict_is_minimal_and_ends_at_the_first_impossible_observation() {
    let mut longest = 0;
    for case in cases(1500) {
        let evidence = &case.problem.evidence;
        let first = (0..evidence.len()).find(|last| !case.is_possible(&evidence[..=*last]));
        if first.is_none() && case.seed > 50 {
            continue;
        }
        let clash = conflict(&case.problem, &Budget::untimed()).unwrap();
        assert_eq!(clash.last().copied(), first, "seed {}", case.seed);
        let without = |left_out| -> Vec<_> {
            clash.iter().filter(|it| Some(**it) != left_out).map(|it| evidence[*it]).collect()
        };
        assert_eq!(case.is_possible(&without(None)), clash.is_empty(), "seed {}", case.seed);
        assert!(clash.iter().all(|it| case.is_possible(&without(Some(*it)))), "{}", case.seed);
        longest = longest.max(clash.len());
    }
    assert!(longest >= 3);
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
    let doubled = compile(&complete_graph(4, true), &budget).unwrap();
    let single = compile(&complete_graph(4, false), &budget).unwrap();
    for compiled in [doubled, single] {
        assert_eq!(compiled.answers(&[0.5; 16])[0].unwrap().to_f64(), 0.75);
    }
}

#[test]
fn hard_work_stops_at_either_limit_and_when_cancelled() {
    for problem in [complete_graph(16, false), complete_graph(10, true)] {
        let brief = Budget::new(Duration::from_millis(50), 1 << 30, &|| ());
        assert_eq!(compile(&problem, &brief), Err(Stop::Time));
        let small = Budget::new(Duration::from_secs(60), 1 << 16, &|| ());
        assert_eq!(compile(&problem, &small), Err(Stop::Memory));
        let checks = Cell::new(0);
        let cancel = || {
            if checks.replace(checks.get() + 1) == 40 {
                std::panic::resume_unwind(Box::new("cancelled"));
            }
        };
        let work = || compile(&problem, &Budget::new(Duration::MAX, 1 << 30, &cancel));
        let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"cancelled"));
    }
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
    let work = move || {
        let compile = |meter: &mut meter::Meter| worklist::compile(&problem, &order, meter);
        meter::Meter::run(&Budget::untimed(), compile).unwrap().into_plain()
    };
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
    let small = Budget::new(Duration::MAX, 400 * STEPS as usize, &|| ());
    let compiled = compile(&Problem { logic, questions, evidence }, &small).unwrap();
    let mut belief = 0.0;
    for (step, answer) in compiled.answers(&[0.5; 4 * STEPS as usize]).into_iter().enumerate() {
        let prior = 0.5 + 0.25 * belief;
        let faulty = prior * if step % 3 == 0 { 0.75 } else { 0.25 };
        belief = faulty / (faulty + (1.0 - prior) * 0.5);
        assert!((answer.unwrap().to_f64() - belief).abs() < 1e-12, "step {step}");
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
