//! Seeded comparisons with the enumeration of worlds.

mod scale;

use super::part::Part;
use super::*;
use crate::budget::Budget;
use crate::logic::{Atom, Literal, Outcome};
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
