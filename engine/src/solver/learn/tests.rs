//! Conditioning against world enumeration. Whole fits are held to it in `tests/learn`.

use super::conditioning::Conditioner;
use crate::logic::{Atom, Literal, Outcome};
use crate::worlds::{enumerate, random_logic, weight};

#[test]
fn the_pieces_of_an_example_multiply_to_its_probability() {
    let (mut possible, mut settled) = (0, 0);
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (logic, probabilities) = random_logic(&mut rng);
        let (worlds, mut conditioner) =
            (enumerate(&logic, &probabilities), Conditioner::new(&logic));
        for _ in 0..4 {
            let world = &worlds[rng.usize(..worlds.len())];
            let mut observe = |_| {
                let subject = match rng.u8(..8) {
                    0 => Literal::from(Outcome(rng.u32(..logic.outcome_count() as u32))),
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
