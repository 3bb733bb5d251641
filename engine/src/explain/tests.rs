//! Every explanation of small random programs, checked against their worlds.

use std::collections::BTreeSet;

use super::semiring::{
    self, Confidence, FactToken, Labels, NoValue, Polynomial, Viterbi, Which, Why,
};
use super::*;
use crate::budget::Budget;
use crate::compile::{Compiled, CompiledForm, Event, Problem, Question, circuit, compile};
use crate::logic::{Atom, Literal, Logic, Outcome, OutcomeWeights, Rule, Subject};
use crate::real::{Probability, Real};
use crate::worlds::{self, enumerate, random_logic, weight};

struct Sample {
    logic: Logic,
    probabilities: Vec<f64>,
    worlds: Vec<worlds::World>,
    goal: Literal,
    evidence: Vec<Literal>,
    weights: OutcomeWeights,
    diagram: Diagram,
}

fn samples(count: u64) -> impl Iterator<Item = (u64, Sample)> {
    (0..count).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (logic, probabilities) = random_logic(&mut rng);
        let atoms = logic.atom_count() as u32;
        let observe = |_| Literal::from(Atom(rng.u32(..atoms))).negated_if(rng.bool());
        let evidence = (0..seed % 3).map(observe).collect();
        (seed, Sample::new(logic, probabilities, Atom(atoms - 1).into(), evidence))
    })
}

/// The goal with no evidence, and then with it.
fn compiled(logic: &Logic, literal: Literal, evidence: &[Literal]) -> Compiled {
    let questions = [0, evidence.len()].map(|given| Question { literal, given }).to_vec();
    let problem = Problem { logic: logic.clone(), questions, evidence: evidence.to_vec() };
    compile(&problem, &Budget::untimed()).unwrap()
}

/// The diagram of the goal alone, cut out of a circuit that has the evidence too, if there is one.
fn diagram(logic: &Logic, goal: Literal, evidence: &[Literal]) -> Diagram {
    let (compiled, alone) = (compiled(logic, goal, evidence), [vec![goal]]);
    let afresh = || std::borrow::Cow::Owned(circuit(logic, &alone, &Budget::untimed()).unwrap());
    Diagram::of(&compiled.circuit(0).unwrap_or_else(afresh), logic, |it| it, &Budget::untimed())
        .unwrap()
}

fn influences(
    logic: &Logic,
    goal: Literal,
    evidence: &[Literal],
    weights: &OutcomeWeights,
) -> Vec<Influence> {
    let compiled = compiled(logic, goal, evidence);
    let [holds, fails] = [true, false]
        .map(|holds| compiled.likelihoods(Event::Answer { question: 1, holds }, weights, &|| ()));
    Influence::all(logic, weights, &holds, &fails)
}

impl Sample {
    fn new(logic: Logic, probabilities: Vec<f64>, goal: Literal, evidence: Vec<Literal>) -> Self {
        let (diagram, worlds) =
            (diagram(&logic, goal, &evidence), enumerate(&logic, &probabilities));
        let weights = OutcomeWeights::from_probabilities(&logic, &probabilities);
        Self { logic, probabilities, worlds, goal, evidence, weights, diagram }
    }

    fn search(&self, goal: Literal, top: usize, steps: u64) -> SetSearch<'_> {
        SetSearch { top, steps, ..SetSearch::new(&self.logic, &self.weights, goal) }
    }

    /// The goal and its opposite, whose minimal sets are the witnesses and the cuts.
    fn sides(&self) -> [(Literal, DiagramSide<'_>); 2] {
        [true, false].map(|it| (self.goal.negated_if(!it), self.diagram.side(&self.logic, it)))
    }

    fn suffices(&self, literals: &[Literal], goal: Literal) -> bool {
        let fits = |world: &&worlds::World| literals.iter().all(|it| world.holds(*it));
        self.worlds.iter().any(|it| fits(&it))
            && self.worlds.iter().filter(fits).all(|it| it.holds(goal))
    }

    fn is_minimal(&self, literals: &[Literal], goal: Literal) -> bool {
        let without = |at: usize| [&literals[..at], &literals[at + 1..]].concat();
        self.suffices(literals, goal)
            && !(0..literals.len()).any(|at| self.suffices(&without(at), goal))
    }

    /// The literals about outcomes that `goal` reaches.
    fn vocabulary(&self, goal: Literal) -> Vec<Literal> {
        let (mut seen, mut stack) = (BTreeSet::new(), vec![goal]);
        while let Some(literal) = stack.pop() {
            if let Some(atom) = literal.atom().filter(|_| !seen.contains(&literal)) {
                stack.extend(
                    self.logic.bodies(atom).iter().map(|it| it.negated_if(literal.is_negated())),
                );
            }
            seen.insert(literal);
        }
        seen.into_iter().filter(|it| matches!(it.subject(), Subject::Outcome(_))).collect()
    }

    /// All minimal sets by trying every subset of the vocabulary, unless it is too large.
    fn minimal_sets(&self, goal: Literal) -> Option<BTreeSet<Vec<Literal>>> {
        let words = Some(self.vocabulary(goal)).filter(|it| it.len() <= 8)?;
        let subset = |mask: u32| -> Vec<Literal> {
            (0..words.len()).filter(|it| mask >> it & 1 == 1).map(|it| words[it]).collect()
        };
        // Denying all the other outcomes of a choice is left to the set that affirms the last.
        let is_roundabout = |set: &Vec<Literal>| {
            words.iter().any(|it| !it.is_negated() && !set.contains(it) && self.suffices(set, *it))
        };
        let sets = (0..1 << words.len()).map(subset);
        Some(sets.filter(|set| self.is_minimal(set, goal) && !is_roundabout(set)).collect())
    }

    fn answer(&self, probabilities: &[f64], given: &[Literal]) -> Option<f64> {
        let (worlds, given) =
            (enumerate(&self.logic, probabilities), [&self.evidence, given].concat());
        let total = weight(&worlds, &given);
        (total > 0.0).then(|| weight(&worlds, &[&given[..], &[self.goal]].concat()) / total)
    }
}

#[track_caller]
fn assert_close(got: f64, expected: f64, seed: u64) {
    assert!((got - expected).abs() < 1e-7, "seed {seed}: {got} is not {expected}");
}

#[test]
fn witnesses_and_cuts_are_all_the_minimal_sets() {
    let (budget, mut checked) = (Budget::untimed(), 0);
    for (seed, sample) in samples(700) {
        for (goal, side) in sample.sides() {
            let Some(expected) = sample.minimal_sets(goal) else { continue };
            let all = sample.search(goal, 1000, u64::MAX).exact(side, &budget).unwrap();
            let found: BTreeSet<_> = all.sets.iter().map(|it| it.literals.clone()).collect();
            assert_eq!(found, expected, "seed {seed}");
            assert_eq!(all.count, Some(expected.len().into()), "seed {seed}");
            for set in &all.sets {
                assert_close(set.probability.to_f64(), weight(&sample.worlds, &set.literals), seed);
            }
            let top = sample.search(goal, 2, u64::MAX).exact(side, &budget).unwrap();
            assert!(top.is_ranked && top.count == all.count, "seed {seed}");
            assert_eq!(top.sets.len(), all.sets.len().min(2), "seed {seed}");
            for (a, b) in top.sets.iter().zip(&all.sets) {
                assert_close(a.probability.to_f64(), b.probability.to_f64(), seed);
            }
            for steps in [u64::MAX, side.root.into()] {
                let search = SetSearch { order: SetOrder::Size, ..sample.search(goal, 2, steps) };
                let smallest = search.exact(side, &budget).unwrap();
                let mut sizes: Vec<_> = expected.iter().map(Vec::len).collect();
                sizes.sort();
                let mut found = smallest.sets.iter().zip(sizes);
                assert!(!smallest.is_ranked || found.all(|(set, size)| set.literals.len() == size));
            }
            checked += usize::from(expected.len() > 1);
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn sets_stay_minimal_when_they_cannot_be_counted() {
    let budget = Budget::untimed();
    for (seed, sample) in samples(700) {
        for (goal, side) in sample.sides() {
            let all = sample.search(goal, 1000, u64::MAX).exact(side, &budget).unwrap();
            let some = sample.search(goal, 3, side.root.into()).exact(side, &budget).unwrap();
            assert_eq!(some.sets.is_empty(), all.sets.is_empty(), "seed {seed}");
            assert!(some.count.is_none() || some.count == all.count, "seed {seed}");
            for (set, best) in some.sets.iter().zip(&all.sets) {
                assert!(all.sets.iter().any(|it| it.literals == set.literals), "seed {seed}");
                assert!(sample.is_minimal(&set.literals, goal), "seed {seed}");
                if some.is_ranked {
                    assert_close(set.probability.to_f64(), best.probability.to_f64(), seed);
                }
            }
        }
    }
}

#[test]
fn rough_witnesses_suffice() {
    let mut found = 0;
    for (seed, sample) in samples(500) {
        for set in sample.search(sample.goal, 3, 0).rough(&Budget::untimed()).sets {
            assert!(sample.suffices(&set.literals, sample.goal), "seed {seed}");
            found += usize::from(!set.literals.is_empty());
        }
    }
    assert!(found > 150, "{found}");
}

#[test]
fn witnesses_have_proofs() {
    let budget = Budget::untimed();
    for (seed, sample) in samples(500) {
        let (logic, goal) = (&sample.logic, sample.goal);
        let evaluator = Evaluator::new(logic);
        for set in
            sample.search(goal, 5, u64::MAX).exact(sample.sides()[0].1, &budget).unwrap().sets
        {
            let proof = Proof::shortest(&evaluator, goal, &set.literals, &sample.weights, &budget);
            let proof = proof.unwrap().unwrap_or_else(|| panic!("seed {seed}"));
            let steps = proof.derivations().literals(logic, goal);
            assert!(
                weight(&sample.worlds, &[&set.literals[..], &steps].concat()) > 0.0,
                "seed {seed}"
            );
            for step in steps.into_iter().filter(|it| proof.is_given(*it)) {
                assert!(sample.suffices(&set.literals, step), "seed {seed}");
            }
        }
    }
}

#[test]
fn derivatives_match_finite_differences() {
    for (seed, sample) in samples(300) {
        let (logic, probabilities) = (&sample.logic, &sample.probabilities);
        let answer = sample.answer(probabilities, &[]);
        let assert_same = |got: Option<Probability>, given: &[Literal]| {
            let expected = sample.answer(probabilities, given);
            assert_close(got.map_or(-1.0, Probability::to_f64), expected.unwrap_or(-1.0), seed);
        };
        let influences = influences(logic, sample.goal, &sample.evidence, &sample.weights);
        for outcome in (0..probabilities.len() as u32).map(Outcome).filter(|_| answer.is_some()) {
            let nudged = |step: f64| {
                let (mut nudged, old) = (probabilities.clone(), probabilities[outcome.index()]);
                if logic.is_exhaustive(logic.choice_of(outcome)) {
                    for other in logic.outcomes(logic.choice_of(outcome)) {
                        nudged[other.index()] *= (1.0 - old - step) / (1.0 - old);
                    }
                }
                nudged[outcome.index()] = old + step;
                sample.answer(&nudged, &[]).unwrap()
            };
            let influence = influences.iter().find(|it| it.outcome == outcome);
            let derivative = influence.and_then(|it| it.derivative.value());
            let expected = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
            assert_close(derivative.map_or(0.0, Real::to_f64), expected, seed);
            assert!(derivative.is_none() || expected.abs() > 1e-9, "seed {seed}: noise is shown");
            if let Some(influence) = influence {
                assert_same(influence.if_true, &[outcome.into()]);
                assert_same(influence.if_false, &[!Literal::from(outcome)]);
                let without = sample.answer(probabilities, &[!Literal::from(outcome)]);
                let share =
                    without.zip(answer.filter(|it| *it > 0.0)).map(|(it, all)| 1.0 - it / all);
                let found = influence.fussell_vesely.map(|it| it.value().map_or(0.0, Real::to_f64));
                assert_close(found.unwrap_or(2.0), share.unwrap_or(2.0), seed);
            }
        }
    }
}

/// Layers of `width` parallel facts in series: `width ^ layers` witnesses and `layers` cuts.
fn layered(layers: u32, width: u32) -> (Logic, Literal) {
    let mut logic = Logic::default();
    for layer in 0..layers {
        for position in 0..width {
            logic.push_choice(1, false);
            let before = layer.checked_sub(1).map(|it| Literal::from(Atom(it)));
            logic.push_rule(before.into_iter().chain([Outcome(layer * width + position).into()]));
        }
        logic.finish_atom();
    }
    (logic, Atom(layers - 1).into())
}

#[test]
fn counts_are_exact_past_any_machine_number() {
    let ((logic, goal), budget) = (layered(77, 10), Budget::untimed());
    let (diagram, weights) =
        (diagram(&logic, goal, &[]), OutcomeWeights::filled(&logic, 0.5.into()));
    let side = diagram.side(&logic, true);
    let search = SetSearch { top: 3, steps: 1 << 20, ..SetSearch::new(&logic, &weights, goal) };
    let witnesses = search.exact(side, &budget).unwrap();
    assert_eq!(witnesses.count.unwrap().to_string(), format!("1{}", "0".repeat(77)));
    assert_eq!(witnesses.sets.iter().map(|it| it.literals.len()).collect::<Vec<_>>(), [77; 3]);
    let cuts =
        SetSearch { goal: !goal, ..search }.exact(diagram.side(&logic, false), &budget).unwrap();
    assert_eq!(cuts.count, Some(77u8.into()));
}

#[test]
fn tiny_derivatives_keep_their_digits() {
    let (logic, goal) = layered(1, 400);
    let influences =
        influences(&logic, goal, &[], &OutcomeWeights::from_probabilities(&logic, &[0.9; 400]));
    assert_eq!(influences.len(), 400);
    for influence in influences {
        assert_close(influence.derivative.value().unwrap().log10(), -399.0, 0);
        assert!(influence.if_true.unwrap().is_certain());
        assert_close(influence.if_false.unwrap().fails.log10(), -399.0, 0);
    }
}

/// Each outcome is a token, and negated goals never hold.
struct Outcomes<'a>(&'a [f64]);

impl Labels for Outcomes<'_> {
    fn is_possible(&self, leaf: Literal) -> bool {
        !leaf.is_negated()
    }

    fn leaf(&self, leaf: Literal) -> Option<FactToken> {
        let outcome = leaf.outcome()?;
        Some(FactToken { rank: outcome.0, probability: self.0[outcome.index()].into() })
    }

    fn rule(&self, _: Rule) -> Option<FactToken> {
        None
    }
}

#[test]
fn the_semirings_are_images_of_the_polynomial() {
    let (budget, mut cycles, mut sums) = (Budget::untimed(), 0, 0);
    for seed in 0..1000 {
        let (logic, probabilities) = random_logic(&mut fastrand::Rng::with_seed(seed));
        if probabilities.len() > 4 {
            continue;
        }
        let (goal, labels) = (Atom(logic.atom_count() as u32 - 1).into(), Outcomes(&probabilities));
        let why = semiring::evaluate::<Why>(&logic, goal, &labels, &budget).unwrap();
        let Some(why) = why.filter(|it| !it.is_cut) else { continue };
        let which: Which = semiring::evaluate(&logic, goal, &labels, &budget).unwrap().unwrap();
        assert_eq!(BTreeSet::from_iter(which.facts), why.sets.concat().into_iter().collect());
        let confidence: Confidence =
            semiring::evaluate(&logic, goal, &labels, &budget).unwrap().unwrap();
        let weakest =
            |set: &Vec<u32>| set.iter().map(|it| probabilities[*it as usize]).fold(1.0, f64::min);
        assert_close(confidence.0.to_f64(), why.sets.iter().map(weakest).fold(0.0, f64::max), seed);
        let viterbi: Viterbi = semiring::evaluate(&logic, goal, &labels, &budget).unwrap().unwrap();
        match semiring::evaluate::<Polynomial>(&logic, goal, &labels, &budget) {
            Ok(Some(polynomial)) if !polynomial.is_cut => {
                let terms = || polynomial.terms.iter().map(|term| &term.0);
                let set = |facts: &Vec<u32>| BTreeSet::from_iter(facts.iter().copied());
                assert_eq!(
                    BTreeSet::from_iter(terms().map(set)),
                    why.sets.iter().map(set).collect()
                );
                let product =
                    |facts: &Vec<u32>| facts.iter().map(|it| probabilities[*it as usize]).product();
                assert_close(viterbi.0.to_f64(), terms().map(product).fold(0.0, f64::max), seed);
                sums += usize::from(polynomial.terms.len() > 1);
            }
            Err(NoValue::Cycle(atoms)) => {
                for (atom, next) in atoms.iter().zip(atoms.iter().cycle().skip(1)) {
                    assert!(logic.bodies(*atom).contains(&(*next).into()), "seed {seed}");
                }
                cycles += 1;
            }
            other => assert!(matches!(other, Ok(Some(_))), "seed {seed}"),
        }
    }
    assert!(cycles > 20 && sums > 20, "{cycles} {sums}");
}
