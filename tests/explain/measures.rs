//! Each measure of an explanation against brute force, on seeded random programs with evidence,
//! negation and disjunctions, over join trees and over decision diagrams.

use std::collections::BTreeMap;

use fastrand::Rng;
use problens_analysis::{
    AnalysisHost, Dialect, ExplainOptions, Explanation, ExplanationPart, Fact,
};
use problens_analysis::{FactSet, Method, SetOrder, Settings, SweepValues};

use crate::support::model::{ATOMS, Features, Model, Picks, Weight, written};

const SEEDS: u64 = 150;

/// A program, an atom of it that the evidence leaves uncertain, and a way to compile it.
struct Case {
    model: Model,
    goal: usize,
    method: Method,
    worlds: Vec<(Picks, f64, [bool; ATOMS])>,
}

fn cases() -> impl Iterator<Item = Case> {
    (0..SEEDS).filter_map(|seed| {
        let features = Features { negated_heads: seed % 3 == 0, ..Features::default() };
        let mut model = Model::random(&mut Rng::with_seed(seed), features);
        // Observing the head of a weighted clause rules out many sets.
        model.evidence.push((model.clauses[0].heads[0], seed % 5 == 0));
        let worlds = model.observed_worlds();
        let is_open = |atom: &usize| worlds.iter().any(|it| it.2[*atom] != worlds[0].2[*atom]);
        let method = [Method::Elimination, Method::Substitution][seed as usize % 2];
        Some(Case { goal: (0..ATOMS).rfind(is_open)?, model, method, worlds })
    })
}

impl Case {
    fn explain(&self, options: ExplainOptions) -> Explanation {
        let mut host = AnalysisHost::default();
        host.set_settings(Settings {
            method: Some(self.method),
            timeout: 600.0,
            ..Settings::default()
        });
        let root = host.open("m.pl", Dialect::Problog, self.model.text());
        host.analysis().explain(root, &written((self.goal, true)), options).unwrap().0
    }

    fn all(&self, part: ExplanationPart) -> Explanation {
        self.explain(ExplainOptions {
            parts: &[part],
            top: usize::MAX,
            facts: usize::MAX,
            ..Default::default()
        })
    }

    fn weight(&self, is_kept: impl Fn(&Picks, &[bool; ATOMS]) -> bool) -> f64 {
        self.worlds.iter().filter(|it| is_kept(&it.0, &it.2)).map(|it| it.1).sum()
    }

    /// The goal's probability in some of the worlds of the evidence, if there are any.
    fn answer(&self, is_kept: impl Fn(&Picks, &[bool; ATOMS]) -> bool) -> Option<f64> {
        let total = Some(self.weight(&is_kept)).filter(|it| *it > 0.0)?;
        Some(self.weight(|picks, truth| truth[self.goal] && is_kept(picks, truth)) / total)
    }

    /// The clause of a fact, and the position of its head there.
    fn head(&self, fact: &Fact) -> (usize, usize) {
        let clause = fact.place.as_ref().unwrap().line as usize - 1;
        let is_own = |atom: &usize| fact.atom.ends_with(&written((*atom, true)));
        (clause, self.model.clauses[clause].heads.iter().position(is_own).unwrap())
    }

    fn holds(&self, fact: &Fact, picks: &Picks) -> bool {
        let (clause, head) = self.head(fact);
        (picks[clause] == Some(head)) == fact.holds
    }

    #[track_caller]
    fn assert_close(&self, found: Option<f64>, right: Option<f64>) {
        let is_close = |(a, b): (f64, f64)| (a - b).abs() < 1e-9 * b.abs().max(1.0);
        let agree = found.zip(right).map_or(found == right, is_close);
        assert!(agree, "{found:?} is not {right:?} for a{}\n{}", self.goal, self.model.text());
    }
}

#[test]
fn importance_measures_are_ratios_of_conditional_probabilities() {
    let mut checked = 0;
    for case in cases() {
        let answer = case.answer(|_, _| true).unwrap();
        for it in case.all(ExplanationPart::Importance).importance {
            let [with, without] = [true, false]
                .map(|truth| case.answer(|picks, _| case.holds(&it.fact, picks) == truth));
            let posterior =
                case.weight(|picks, _| case.holds(&it.fact, picks)) / case.weight(|_, _| true);
            case.assert_close(Some(it.posterior), Some(posterior));
            case.assert_close(it.fussell_vesely, without.map(|it| 1.0 - it / answer));
            case.assert_close(it.risk_achievement, with.map(|it| it / answer));
            case.assert_close(
                it.risk_reduction,
                without.filter(|it| *it > 0.0).map(|it| answer / it),
            );
            assert_eq!(it.risk_reduction_text == "inf", without == Some(0.0));
            checked += 1;
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn an_observation_tells_the_expected_fall_in_entropy() {
    let entropy = |p: f64| [p, 1.0 - p].map(|it| if it > 0.0 { -it * it.log2() } else { 0.0 });
    let (entropy, mut checked) = (|p| entropy(p).iter().sum::<f64>(), 0);
    for case in cases() {
        let ranked = case.all(ExplanationPart::Observations).observations.unwrap();
        assert!(ranked.is_sorted_by(|a, b| a.bits >= b.bits - 1e-8));
        for atom in (0..ATOMS).filter(|it| *it != case.goal) {
            let seen = case.weight(|_, truth| truth[atom]) / case.weight(|_, _| true);
            let [with, without] =
                [true, false].map(|holds| case.answer(|_, truth| truth[atom] == holds));
            let after =
                seen * with.map_or(0.0, entropy) + (1.0 - seen) * without.map_or(0.0, entropy);
            let bits = entropy(case.answer(|_, _| true).unwrap()) - after;
            let found = ranked.iter().find(|it| it.atom == written((atom, true)));
            case.assert_close(Some(found.map_or(0.0, |it| it.bits)), Some(bits));
            if let Some(it) = found {
                for (found, right) in
                    [(it.probability, Some(seen)), (it.if_true, with), (it.if_false, without)]
                {
                    case.assert_close(Some(found), right);
                }
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn a_sweep_and_a_curve_give_what_editing_the_weight_gives() {
    for mut case in cases() {
        let fact = case.all(ExplanationPart::Influence).influence.remove(0).fact;
        let (clause, head) = case.head(&fact);
        let name = format!("a{}@{}", case.model.clauses[clause].heads[head], clause + 1);
        let sweep = Some((&*name, SweepValues::These(&[0.0, 0.3, 1.0])));
        let swept = case.explain(ExplainOptions { parts: &[], sweep, ..Default::default() });
        let weights = case.all(ExplanationPart::Curves).weights.into_iter();
        let own = weights
            .filter(|it| it.place.line == clause as u32 + 1 && fact.atom.ends_with(&it.atom));
        let curve: Vec<_> = own.flat_map(|it| it.curve).collect();
        assert!(!curve.is_empty());
        for point in swept.sweep.unwrap().curve.into_iter().chain(curve.into_iter().step_by(5)) {
            let Weight::Chances(chances) = &mut case.model.clauses[clause].weight else { panic!() };
            chances[head] = point.value;
            assert!(chances.iter().sum::<f64>() < 1.0 + 1e-12);
            case.worlds = case.model.observed_worlds();
            case.worlds.retain(|it| it.1 > 1e-15 * f64::from(point.value > 0.0));
            case.assert_close(point.probability, case.answer(|_, _| true));
        }
    }
}

#[test]
fn sets_that_the_evidence_allows_come_first_in_either_order() {
    let (mut ruled_out, mut cut_short) = (0, 0);
    let sides = [ExplanationPart::Witnesses, ExplanationPart::Cuts];
    for (case, part) in cases().zip(sides.into_iter().flat_map(|it| [it; 2]).cycle()) {
        let sets = |it: Explanation| if part == sides[0] { it.witnesses } else { it.cuts };
        let mut all = sets(case.all(part)).sets;
        let mut sizes = BTreeMap::<_, usize>::new();
        for set in &all {
            let shared = case.weight(|picks, _| set.facts.iter().all(|it| case.holds(it, picks)));
            assert_eq!(set.ruled_out, shared == 0.0, "{}", case.model.text());
            *sizes.entry(set.size).or_default() += 1;
            ruled_out += usize::from(set.ruled_out);
        }
        for order in [SetOrder::Probability, SetOrder::Size] {
            let size = |it: &FactSet| if order == SetOrder::Size { it.size } else { 0 };
            let key =
                |it: &FactSet| (it.ruled_out, size(it), -(it.probability * 1e12).round() as i64);
            all.sort_by_key(key);
            let first = sets(case.explain(ExplainOptions {
                parts: &[part],
                top: 1,
                order,
                ..Default::default()
            }));
            assert!(
                first.is_ranked && key(&first.sets[0]) == key(&all[0]),
                "{}",
                case.model.text()
            );
            let counted = first
                .sizes
                .unwrap()
                .into_iter()
                .map(|it| (it.size, it.count_digits.parse().unwrap()));
            assert_eq!(counted.collect::<BTreeMap<_, usize>>(), sizes);
        }
        cut_short += usize::from(all.len() > 1);
    }
    assert!(ruled_out > 10 && cut_short > 30, "{ruled_out} {cut_short}");
}
