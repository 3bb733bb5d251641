//! The meaning of a ground program, spelt out world by world: the reference for every test.

use crate::logic::{Atom, Literal, Logic, Outcome, Subject};

/// One way for all the choices to fall, with its least model.
#[derive(Clone, Debug)]
pub struct World {
    pub weight: f64,
    /// How each choice fell.
    pub picks: Vec<Option<Outcome>>,
    derived: Vec<bool>,
}

impl World {
    pub fn holds(&self, literal: Literal) -> bool {
        literal.is_negated()
            != match literal.subject() {
                Subject::True => true,
                Subject::Atom(atom) => self.derived[atom.index()],
                Subject::Outcome(outcome) => self.picks.contains(&Some(outcome)),
            }
    }
}

/// Every world of `logic`. There are exponentially many.
pub fn enumerate(logic: &Logic, probabilities: &[f64]) -> Vec<World> {
    let derived = vec![false; logic.atom_count()];
    let mut worlds = vec![World { weight: 1.0, picks: Vec::new(), derived }];
    for choice in logic.choices() {
        let mut falls: Vec<_> =
            logic.outcomes(choice).map(|it| (Some(it), probabilities[it.index()])).collect();
        if !logic.is_exhaustive(choice) {
            falls.push((None, 1.0 - falls.iter().map(|fall| fall.1).sum::<f64>()));
        }
        let extend = |world: &World, (pick, weight): (Option<Outcome>, f64)| {
            let mut world = world.clone();
            world.picks.push(pick);
            world.weight *= weight;
            world
        };
        worlds = worlds.iter().flat_map(|it| falls.iter().map(|fall| extend(it, *fall))).collect();
    }
    let components = logic.components();
    for world in &mut worlds {
        for atoms in components.iter() {
            while let Some(atom) = atoms.iter().find(|atom| is_newly_derived(logic, world, **atom))
            {
                world.derived[atom.index()] = true;
            }
        }
    }
    worlds
}

fn is_newly_derived(logic: &Logic, world: &World, atom: Atom) -> bool {
    !world.derived[atom.index()]
        && logic.rules(atom).any(|rule| logic.body(rule).iter().all(|it| world.holds(*it)))
}

/// The weight of the worlds in which all of `literals` hold.
pub fn weight(worlds: &[World], literals: &[Literal]) -> f64 {
    let agrees = |world: &&World| literals.iter().all(|literal| world.holds(*literal));
    worlds.iter().filter(agrees).map(|world| world.weight).sum()
}

/// A small random program with its probabilities. It may have cycles, stratified negation,
/// disjunctions and duplicate facts; some seeds give only positive or only linear rules, or no choice.
pub fn random_logic(rng: &mut fastrand::Rng) -> (Logic, Vec<f64>) {
    let (mut logic, mut probabilities) = (Logic::default(), Vec::new());
    let (negates, linear, disjoins) = (rng.bool(), rng.u8(..3) == 0, rng.bool());
    let choices = rng.usize(0..=if disjoins { 5 } else { 8 });
    for _ in 0..choices {
        let outcomes = if disjoins { rng.usize(1..=3) } else { 1 };
        let exhaustive = outcomes > 1 && rng.bool();
        let shares: Vec<f64> =
            (0..outcomes + usize::from(!exhaustive)).map(|_| rng.f64() + 0.05).collect();
        let total: f64 = shares.iter().sum();
        probabilities.extend(shares[..outcomes].iter().map(|share| share / total));
        logic.push_choice(outcomes, exhaustive);
    }
    let (atoms, stratum_size) = (rng.u32(1..=9), rng.u32(1..=9));
    for atom in 0..atoms {
        let below = atom - atom % stratum_size;
        let visible = atoms.min(below + stratum_size);
        for _ in 0..[0, 1, 1, 2, 2, 2, 3, 4][rng.usize(..8)] {
            let mut body = Vec::new();
            for _ in 0..rng.usize(0..=if linear { 1 } else { 2 }) {
                let negated = negates && below > 0 && rng.u8(..3) == 0;
                let other = Atom(rng.u32(..if negated { below } else { visible }));
                body.push(Literal::from(other).negated_if(negated));
            }
            let needs_coin = body.is_empty() && rng.u8(..8) > 0;
            let coins = [0, 1, 1, 1, 2][rng.usize(usize::from(needs_coin)..5)];
            for _ in 0..if choices == 0 { 0 } else { coins } {
                let outcome = Outcome(rng.u32(..probabilities.len() as u32));
                body.push(Literal::from(outcome).negated_if(negates && rng.u8(..6) == 0));
            }
            logic.push_rule(body);
        }
        logic.finish_atom();
    }
    (logic, probabilities)
}
