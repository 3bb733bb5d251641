//! Seeded comparisons with the enumeration of worlds.

mod cycles;
mod networks;
mod passes;
mod scale;

use super::part::CircuitPart;
use super::*;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::{Probability, Real};
use crate::worlds::{self, World};

pub(super) struct Case {
    pub(super) seed: u64,
    pub(super) problem: Problem,
    probabilities: Vec<f64>,
    worlds: Vec<World>,
    method: Option<Method>,
}

pub(super) fn cases(count: u64) -> impl Iterator<Item = Case> {
    cases_of(count, worlds::random_logic, None)
}

/// Cases for diagrams, the same for the other forms, and for each of those some of its own kind.
fn cases_by_each_form(count: u64) -> impl Iterator<Item = Case> {
    let trees = Some(Method::Elimination);
    let networks = cases_of(count, |rng| networks::random_network(rng, 4), trees);
    let chaining = Some(Method::ForwardChaining);
    (cases(count).chain(cases_of(count, worlds::random_logic, trees)).chain(networks))
        .chain(cases_of(count, worlds::random_logic, chaining))
        .chain(cases_of(count / 2, cycles::random_cycle, chaining))
}

fn compile_by(problem: &Problem, method: Option<Method>) -> Compiled {
    finish(&mut Compilation::new(problem.clone().into(), method), &Budget::untimed()).unwrap()
}

fn finish(compilation: &mut Compilation, budget: &Budget) -> Result<Compiled, Stop> {
    loop {
        if let Some(compiled) = compilation.advance(budget)? {
            return Ok(compiled);
        }
    }
}

fn cases_of(
    count: u64,
    generate: fn(&mut fastrand::Rng) -> (Logic, Vec<f64>),
    method: Option<Method>,
) -> impl Iterator<Item = Case> {
    (0..count).map(move |seed| {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (logic, probabilities) = generate(rng);
        let worlds = worlds::enumerate(&logic, &probabilities);
        let literal = |rng: &mut fastrand::Rng| {
            let subject = match rng.u8(..20) {
                0 => Literal::TRUE,
                1..4 if logic.outcome_count() > 0 => {
                    Outcome(rng.u32(..logic.outcome_count() as u32)).into()
                }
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
        Case {
            seed,
            problem: Problem { logic, questions, evidence },
            probabilities,
            worlds,
            method,
        }
    })
}

impl Case {
    fn compile(&self, problem: &Problem) -> Compiled {
        compile_by(problem, self.method)
    }

    fn compiled(&self) -> Compiled {
        self.compile(&self.problem)
    }

    fn weights(&self) -> OutcomeWeights {
        OutcomeWeights::from_probabilities(&self.problem.logic, &self.probabilities)
    }

    #[track_caller]
    fn assert_close(&self, actual: f64, expected: f64) {
        let is_close = (actual - expected).abs() <= 1e-12 * expected;
        assert!(is_close, "seed {}: {actual} is not {expected}", self.seed);
    }

    fn is_possible(&self, literals: &[Literal]) -> bool {
        worlds::weight(&self.worlds, literals) > 0.0
    }

    /// The part must have all the evidence and every question.
    pub(super) fn check_part(&self, part: &CircuitPart) {
        let Problem { questions, evidence, .. } = &self.problem;
        let (weight, marginals) = part.counts(&self.weights(), &|| ());
        assert_eq!(part.questions.len(), questions.len());
        for (index, marginal) in part.questions.iter().zip(marginals) {
            self.check(questions[*index], marginal);
        }
        if !evidence.is_empty() {
            assert_eq!(part.has_world(), self.is_possible(evidence), "seed {}", self.seed);
            self.assert_close(weight.to_f64(), worlds::weight(&self.worlds, evidence));
        }
    }

    #[track_caller]
    fn check(&self, Question { literal, given }: Question, answer: Option<Probability>) {
        let given = &self.problem.evidence[..given];
        let total = worlds::weight(&self.worlds, given);
        assert_eq!(answer.is_some(), total > 0.0, "seed {}", self.seed);
        let Some(Probability { holds, fails }) = answer else { return };
        for (literal, actual) in [(literal, holds), (!literal, fails)] {
            let expected = worlds::weight(&self.worlds, &[given, &[literal]].concat()) / total;
            self.assert_close(actual.to_f64(), expected);
        }
    }
}

#[test]
fn marginals_and_the_evidence_match_the_worlds() {
    for case in cases_by_each_form(1000) {
        let Problem { questions, evidence, .. } = &case.problem;
        let compiled = case.compiled();
        assert_eq!(compiled.is_consistent(), case.is_possible(evidence), "seed {}", case.seed);
        let counts = compiled.counts(&case.weights(), &|| ());
        for (question, marginal) in questions.iter().zip(counts.marginals) {
            case.check(*question, marginal);
        }
        case.assert_close(counts.evidence.to_f64(), worlds::weight(&case.worlds, evidence));
    }
}

#[test]
fn weights_too_small_for_doubles_match_the_worlds() {
    let mut underflows = 0;
    for case in cases_by_each_form(200) {
        let Problem { logic, questions, evidence } = &case.problem;
        let (mut weights, rng) = (case.weights(), &mut fastrand::Rng::with_seed(case.seed));
        for choice in logic.choices() {
            let ways: Vec<_> = weights.ways(logic, choice).filter(|it| !it.1.is_zero()).collect();
            let likely = rng.usize(..ways.len());
            for (index, (way, weight)) in ways.into_iter().enumerate() {
                let tiny = weight * Real::from(10f64.powi(-rng.i32(100..300)));
                weights.set(choice, way, if index == likely { Real::ONE } else { tiny });
            }
        }
        let weight = |literals: &[Literal]| {
            let agreeing = case.worlds.iter().filter(|it| literals.iter().all(|l| it.holds(*l)));
            let picks = agreeing.map(|world| logic.choices().zip(&world.picks));
            let each = picks.map(|it| it.fold(Real::ONE, |all, it| all * weights.of(it.0, *it.1)));
            each.fold(Real::ZERO, |sum, it| sum + it)
        };
        let marginals = case.compiled().counts(&weights, &|| ()).marginals;
        for (question, marginal) in questions.iter().zip(marginals) {
            let given = &evidence[..question.given];
            assert_eq!(marginal.is_some(), !weight(given).is_zero(), "seed {}", case.seed);
            let Some(Probability { holds, fails }) = marginal else { continue };
            for (literal, actual) in [(question.literal, holds), (!question.literal, fails)] {
                let joint = weight(&[given, &[literal]].concat());
                assert_eq!(actual.is_zero(), joint.is_zero(), "seed {}", case.seed);
                if !joint.is_zero() {
                    case.assert_close((actual * weight(given) / joint).to_f64(), 1.0);
                    underflows += usize::from(joint.to_f64() == 0.0);
                }
            }
        }
    }
    assert!(underflows > 200, "{underflows}");
}

#[test]
fn groups_answer_as_the_whole_does() {
    for case in cases(400).filter(|case| case.is_possible(&case.problem.evidence)) {
        let Problem { logic, questions, evidence } = &case.problem;
        let (mut asked, mut observed) = (Vec::new(), Vec::new());
        for group in split(logic, questions, evidence) {
            let weights = case.weights().select(&group.outcomes, &group.choices(logic));
            let compiled = compile(&group.problem, &Budget::untimed()).unwrap();
            let answers = compiled.counts(&weights, &|| ()).marginals;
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
        let values = counting::NodeWeights::up(&circuit, &case.weights(), |a, b| a + b, &|| ());
        assert_eq!(circuit.roots().len(), 3);
        assert_eq!(circuit.roots()[0], circuit.roots()[2]);
        for (root, literals) in circuit.roots().iter().zip(&conjunctions) {
            let expected = worlds::weight(&case.worlds, literals);
            assert!(
                (values.weight(*root, true).to_f64() - expected).abs() < 1e-12,
                "{}",
                case.seed
            );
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
