//! Fits of random programs, against the likelihood that enumerating their worlds gives.

use std::fmt::Write;

use fastrand::Rng;

use super::{examples, learn, log_likelihood, values};

const ATOMS: usize = 5;
/// Atoms below this may be negated, and depend only on each other.
const LOWER: usize = 2;
/// The weight of every head that is not tunable.
const FIXED: f64 = 0.2;

struct Clause {
    /// Each atom, and whether its weight is tunable.
    heads: Vec<(usize, bool)>,
    body: Vec<(usize, bool)>,
}

fn random_clause(rng: &mut Rng, head: usize) -> Clause {
    let stratum = if head < LOWER { 0..LOWER } else { LOWER..ATOMS };
    let mut heads = vec![(head, rng.u8(..4) > 0)];
    heads.extend(
        (0..[0, 0, 1, 2][rng.usize(..4)]).map(|_| (rng.usize(stratum.clone()), rng.u8(..4) > 0)),
    );
    let size = rng.usize(..3);
    let mut goal = |_| {
        let atom = rng.usize(..stratum.end);
        (atom, atom >= stratum.start || rng.bool())
    };
    Clause { heads, body: (0..size).map(&mut goal).collect() }
}

fn text(clauses: &[Clause]) -> String {
    let mut text = String::new();
    for Clause { heads, body } in clauses {
        let head = |&(atom, is_tunable): &(usize, bool)| match is_tunable {
            true => format!("t(_)::a{atom}"),
            false => format!("{FIXED}::a{atom}"),
        };
        let goal =
            |&(atom, holds): &(usize, bool)| format!(", {}a{atom}", if holds { "" } else { "\\+" });
        let heads = heads.iter().map(head).collect::<Vec<_>>().join("; ");
        writeln!(text, "{heads} :- true{}.", body.iter().map(goal).collect::<String>()).unwrap();
    }
    text
}

/// The probability of each set of true atoms, by its bits. `None` if the weights are not sound.
fn distribution(clauses: &[Clause], tunable: &[f64]) -> Option<Vec<f64>> {
    let (mut worlds, mut tunable) = (vec![(Vec::new(), 1.0)], tunable.iter().copied());
    for clause in clauses {
        let weight =
            |it: &(usize, bool)| (Some(it.0), if it.1 { tunable.next().unwrap() } else { FIXED });
        let mut ways: Vec<_> = clause.heads.iter().map(weight).collect();
        ways.push((None, 1.0 - ways.iter().map(|it| it.1).sum::<f64>()));
        ways.iter().all(|it| it.1 > -1e-12).then_some(())?;
        let extended = worlds.iter().flat_map(|(taken, weight)| {
            ways.iter().map(move |way| ([taken, &[way.0][..]].concat(), weight * way.1.max(0.0)))
        });
        worlds = extended.collect();
    }
    let mut distribution = vec![0.0; 1 << ATOMS];
    for (taken, weight) in worlds {
        let mut model = 0;
        for end in [LOWER, LOWER, ATOMS, ATOMS, ATOMS] {
            for (clause, head) in clauses.iter().zip(&taken) {
                let fires =
                    clause.body.iter().all(|&(atom, holds)| (model >> atom & 1 == 1) == holds);
                model |= head.filter(|it| fires && *it < end).map_or(0, |it| 1 << it);
            }
        }
        distribution[model] += weight;
    }
    Some(distribution)
}

#[test]
fn the_likelihood_is_right_and_no_nearby_weights_are_better() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let clauses: Vec<_> = (0..=ATOMS).map(|it| random_clause(&mut rng, it % ATOMS)).collect();
        let count = clauses.iter().flat_map(|it| &it.heads).filter(|it| it.1).count();
        let possible = distribution(&clauses, &vec![0.25; count]).unwrap();
        let possible: Vec<_> = (0..1 << ATOMS).filter(|it| possible[*it] > 0.0).collect();
        // Each example is a set of true atoms, and the set of those that are observed.
        let data: Vec<_> =
            (0..12).map(|_| (*rng.choice(&possible).unwrap(), rng.usize(1..1 << ATOMS))).collect();
        let written = data.iter().map(|&(model, seen)| {
            let atoms = (0..ATOMS).filter(|it| seen >> it & 1 == 1);
            atoms.map(|it| format!("{}a{it} ", ["-", ""][model >> it & 1])).collect::<String>()
        });
        let written = examples(&written.collect::<Vec<_>>().join("|"));
        let score = |weights: &[f64]| {
            let distribution = distribution(&clauses, weights)?;
            let probability = |&(model, seen): &(usize, usize)| -> f64 {
                (0..1 << ATOMS)
                    .filter(|it| (it ^ model) & seen == 0)
                    .map(|it| distribution[it])
                    .sum()
            };
            Some(data.iter().map(|it| probability(it).ln()).sum::<f64>())
        };

        let output = learn(&text(&clauses), ("d", &written), &["--json", "--timeout", "600"]);
        let context = format!("seed {seed}:\n{}{}", text(&clauses), output.stdout);
        let (weights, best) = (values(&output), log_likelihood(&output));
        assert!(output.status == 0 && (score(&weights).unwrap() - best).abs() < 1e-8, "{context}");
        for _ in 0..2 * count {
            // One weight moves alone, or at the cost of the next.
            let (mut near, moved, step) =
                (weights.clone(), rng.usize(..count), 2e-3 * rng.f64() - 1e-3);
            near[moved] += step;
            near[(moved + 1) % count] -= if rng.bool() { step } else { 0.0 };
            assert!(
                score(&near).is_none_or(|it| it < best + 1e-7),
                "{near:?} is better, {context}"
            );
        }
    }
}
