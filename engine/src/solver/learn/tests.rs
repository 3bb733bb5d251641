//! Conditioning against world enumeration. Whole fits are held to it in `tests/learn`.

use super::conditioning::Conditioner;
use crate::logic::{Atom, Literal, Logic, Outcome};
use crate::worlds::{enumerate, random_logic, weight};

/// Three variables of two values, atoms `2n` and `2n + 1`, each of which depends on the one before.
/// With `slip`, some rules depend on any atom instead, and the values may then hold together.
fn chain(mut slip: impl FnMut() -> Option<Atom>) -> Logic {
    let mut logic = Logic::default();
    for variable in 0..3_u32 {
        let parents = if variable == 0 { 0..1 } else { 2 * variable - 2..2 * variable };
        let rows: Vec<_> = parents.map(|it| (Atom(it), logic.push_choice(2, false))).collect();
        for value in 0..2 {
            for &(parent, choice) in &rows {
                let outcome = Literal::from(logic.outcomes(choice).nth(value).unwrap());
                let parent = slip().or((variable > 0).then_some(parent));
                logic.push_rule(parent.map(Literal::from).into_iter().chain([outcome]));
            }
            logic.finish_atom();
        }
    }
    logic
}

fn random_chain(rng: &mut fastrand::Rng) -> (Logic, Vec<f64>) {
    let logic = chain(|| (rng.u8(..8) == 0).then(|| Atom(rng.u32(..6))));
    let probabilities = (0..logic.outcome_count()).map(|_| 0.05 + 0.4 * rng.f64()).collect();
    (logic, probabilities)
}

#[test]
fn an_observed_value_cuts_a_variable_off_from_its_hidden_parent() {
    let logic = chain(|| None);
    let residue = Conditioner::new(&logic).condition(&[Atom(2).into(), Atom(5).into()]).unwrap();
    assert_eq!(residue.settled, [Outcome(7).into()]);
    assert_eq!(residue.logic.choice_count(), 3);
}

#[test]
fn the_pieces_of_an_example_multiply_to_its_probability() {
    let (mut possible, mut settled) = (0, 0);
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (logic, probabilities) =
            if seed % 10 == 0 { random_chain(&mut rng) } else { random_logic(&mut rng) };
        let (worlds, mut conditioner) =
            (enumerate(&logic, &probabilities), Conditioner::new(&logic));
        for _ in 0..4 {
            let world = &worlds[rng.usize(..worlds.len())];
            let mut observe = |_| {
                let subject = match rng.u8(..8) {
                    0 if logic.outcome_count() > 0 => {
                        Literal::from(Outcome(rng.u32(..logic.outcome_count() as u32)))
                    }
                    _ => Atom(rng.u32(..logic.atom_count() as u32)).into(),
                };
                subject.negated_if(world.holds(subject) == (rng.u8(..12) == 0))
            };
            let example: Vec<_> = (0..=seed % 7).map(&mut observe).collect();
            let found = conditioner.condition(&example).map_or(0.0, |residue| {
                let own: Vec<_> =
                    residue.outcomes.iter().map(|it| probabilities[it.index()]).collect();
                let rest = weight(&enumerate(&residue.logic, &own), &residue.evidence);
                settled += residue.settled.len();
                residue.settled.iter().map(|it| weight(&worlds, &[*it])).product::<f64>() * rest
            });
            let expected = weight(&worlds, &example);
            assert!((found - expected).abs() < 1e-12, "seed {seed}: {found}, not {expected}");
            possible += usize::from(expected > 0.0);
        }
    }
    assert!(possible > 3000 && settled > 1000, "{possible} possible, {settled} settled");
}
