//! Each task against brute force, on seeded random programs.

use std::collections::BTreeMap;

use fastrand::Rng;
use problens_analysis::{Analysis, AnalysisHost, Assigned, Dialect, Doubt, FileId, Sampled};

use crate::support::model::{ATOMS, Features, Model, Picks, Weight, literal, written};

const SEEDS: u64 = 100;

fn check(features: Features, property: impl Fn(&Model, &mut Rng) -> Result<(), String>) {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let model = Model::random(&mut rng, features);
        property(&model, &mut rng).unwrap_or_else(|why| panic!("{why}\n{}", model.text()));
    }
}

fn open(text: String) -> (Analysis, FileId) {
    let mut host = AnalysisHost::default();
    let root = host.open("m.pl", Dialect::Problog, text);
    (host.analysis(), root)
}

fn all_atoms() -> Vec<String> {
    (0..ATOMS).map(|it| written((it, true))).collect()
}

/// `None` on both sides is for impossible evidence.
fn agree(what: &str, found: Option<f64>, right: Option<f64>) -> Result<(), String> {
    let is_close = found.zip(right).map_or(found == right, |(a, b)| (a - b).abs() < 1e-9);
    if is_close { Ok(()) } else { Err(format!("{what} is {found:?}, not {right:?}")) }
}

fn possible<T>(result: Result<T, Doubt>) -> Option<T> {
    result.inspect_err(|doubt| assert_eq!(*doubt, Doubt::Contradicted)).ok()
}

fn most<K>(values: &BTreeMap<K, f64>) -> Option<f64> {
    values.values().copied().reduce(f64::max)
}

/// The position of the head that the clause at an index takes, if it is listed at all.
fn pick(model: &Model, assignment: &[Assigned], index: usize) -> Option<Option<usize>> {
    let own: Vec<_> = assignment.iter().filter(|it| it.line == Some(index as u32 + 1)).collect();
    let is_taken =
        |atom: &usize| own.iter().any(|it| it.holds && it.atom == written((*atom, true)));
    (!own.is_empty()).then(|| model.clauses[index].heads.iter().position(is_taken))
}

#[test]
fn the_most_probable_explanation_is_the_likeliest_run_of_the_active_clauses() {
    check(Features::default(), |model, _| {
        let (worlds, mut runs) = (model.observed_worlds(), BTreeMap::new());
        let evidence: f64 = worlds.iter().map(|it| it.1).sum();
        for (picks, weight, truth) in &worlds {
            let run = model.clauses.iter().zip(picks).map(|(clause, pick)| {
                (clause.weight != Weight::Certain && clause.is_active(truth)).then_some(*pick)
            });
            *runs.entry(run.collect::<Vec<_>>()).or_default() += weight / evidence;
        }
        let (analysis, root) = open(model.text());
        let found = possible(analysis.mpe(root, &all_atoms()).unwrap().result);
        agree("the probability", found.as_ref().and_then(|it| it.probability), most(&runs))?;
        let picks = |all: &[_]| (0..model.clauses.len()).map(|it| pick(model, all, it)).collect();
        let run: Option<Vec<_>> = found.map(|it| picks(&it.assignment));
        agree("that of the listed heads", run.and_then(|it| runs.get(&it).copied()), most(&runs))
    });
}

#[test]
fn marginal_map_is_the_likeliest_truth_of_the_queries() {
    check(Features { negated_heads: true, ..Features::default() }, |model, rng| {
        let asked: Vec<_> = (0..ATOMS).filter(|it| *it == 0 || rng.u8(..3) > 0).collect();
        let (worlds, mut joint) = (model.observed_worlds(), BTreeMap::new());
        let evidence: f64 = worlds.iter().map(|it| it.1).sum();
        for (_, weight, truth) in &worlds {
            let values: Vec<_> = asked.iter().map(|it| truth[*it]).collect();
            *joint.entry(values).or_default() += weight / evidence;
        }
        let (analysis, root) = open(model.text());
        let goals: Vec<_> = asked.iter().map(|it| written((*it, true))).collect();
        let found = possible(analysis.map(root, &goals).unwrap().result);
        agree("the probability", found.as_ref().and_then(|it| it.probability), most(&joint))?;
        let values = found.map(|it| it.assignment.iter().map(|it| it.holds).collect::<Vec<_>>());
        agree("that of the values", values.and_then(|it| joint.get(&it).copied()), most(&joint))
    });
}

#[test]
fn a_counterfactual_reads_evidence_in_the_actual_world_and_queries_in_the_changed_one() {
    check(Features { negated_heads: true, ..Features::default() }, |model, rng| {
        let mut set = vec![literal(rng), literal(rng)];
        set.dedup_by_key(|it| it.0);
        let actions: String = set.iter().map(|it| format!("do(a{}, {}).\n", it.0, it.1)).collect();
        let (analysis, root) = open(model.text() + &actions);
        let inference = analysis.ask(root, &all_atoms()).unwrap();
        let answers = analysis.answers(root, &inference).unwrap().answers;
        let worlds = model.observed_worlds();
        let changed: Vec<_> = worlds.iter().map(|it| (it.1, model.truth(&it.0, &set))).collect();
        let evidence: f64 = worlds.iter().map(|it| it.1).sum();
        (0..ATOMS).try_for_each(|atom| {
            let holds: f64 = changed.iter().filter(|it| it.1[atom]).map(|it| it.0).sum();
            let right = (evidence > 0.0).then(|| holds / evidence);
            agree(
                &format!("{actions}a{atom}"),
                answers.get(atom).and_then(|it| it.probability),
                right,
            )
        })
    });
}

/// The first clauses are the decisions.
fn check_decisions(features: Features) {
    check(features, |model, rng| {
        // In a linear model, gains on atoms and prices on first steps make the sum submodular.
        let utility = |_| match (features.is_linear, rng.bool()) {
            (true, true) => ((rng.usize(..ATOMS), true), rng.i8(1..10)),
            (true, false) => {
                ((model.clauses[rng.usize(..features.decisions)].heads[0], true), rng.i8(-6..0))
            }
            (false, _) => (literal(rng), rng.i8(-9..10)),
        };
        let mut utilities: Vec<_> = (0..6).map(utility).collect();
        utilities.sort_unstable();
        utilities.dedup();
        let mut sums: BTreeMap<Picks, [f64; 2]> = BTreeMap::new();
        for (picks, weight, truth) in model.observed_worlds() {
            let met = utilities.iter().filter(|((atom, holds), _)| truth[*atom] == *holds);
            let sum = sums.entry(picks[..features.decisions].to_vec()).or_default();
            *sum = [sum[0] + weight * met.map(|it| f64::from(it.1)).sum::<f64>(), sum[1] + weight];
        }
        let values: BTreeMap<_, _> =
            sums.into_iter().map(|(key, it)| (key, it[0] / it[1])).collect();

        let text: String =
            utilities.iter().map(|it| format!("utility({}, {}).\n", written(it.0), it.1)).collect();
        let (analysis, root) = open(model.text() + &text);
        let found = possible(analysis.decide(root).unwrap().result);
        let value = found.as_ref().and_then(|it| it.expected_utility);
        agree(&format!("{text}the expected utility"), value, most(&values))?;
        let strategy = found.map(|it| {
            let way = |index| {
                pick(model, &it.assignment, index).unwrap_or(model.clauses[index].ways()[0].0)
            };
            (0..features.decisions).map(way).collect::<Picks>()
        });
        let value = strategy.and_then(|it| values.get(&it).copied());
        agree(&format!("{text}that of the strategy"), value, most(&values))
    });
}

#[test]
fn no_strategy_beats_the_one_that_is_found() {
    check_decisions(Features { decisions: 4, ..Features::default() });
}

#[test]
fn nor_does_any_where_returns_diminish() {
    check_decisions(Features { decisions: 4, is_linear: true, ..Features::default() });
}

#[test]
fn samples_follow_the_joint_distribution_given_the_evidence() {
    const COUNT: usize = 1000;
    check(Features { negated_heads: true, ..Features::default() }, |model, rng| {
        let (worlds, mut joint) = (model.observed_worlds(), BTreeMap::<_, f64>::new());
        let evidence: f64 = worlds.iter().map(|it| it.1).sum();
        worlds.iter().for_each(|it| *joint.entry(it.2.to_vec()).or_default() += it.1 / evidence);
        let (analysis, root) = open(model.text());
        let samples =
            possible(analysis.sample(root, &all_atoms(), COUNT, rng.u64(..)).unwrap().result);
        assert_eq!(samples.is_none(), worlds.is_empty());
        let mut counts = BTreeMap::<_, f64>::new();
        samples
            .into_iter()
            .flatten()
            .map(|row| row.iter().map(|it| *it == Sampled::Truth(true)).collect::<Vec<_>>())
            .for_each(|it| *counts.entry(it).or_default() += 1.0);
        if let Some(row) = counts.keys().find(|it| !joint.contains_key(*it)) {
            return Err(format!("{row:?} is impossible"));
        }
        joint.iter().try_for_each(|(row, chance)| {
            let (count, expected) =
                (counts.get(row).copied().unwrap_or(0.0), chance * COUNT as f64);
            let is_near = (count - expected).abs() < 5.0 * expected.sqrt() + 3.0;
            is_near.then_some(()).ok_or(format!("{row:?} came {count} times, not about {expected}"))
        })
    });
}
