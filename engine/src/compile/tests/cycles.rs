//! Small, dense cycles, whose rules have coins of their own.

use crate::logic::{Atom, Literal, Logic, Outcome};

/// Four atoms that derive each other, from one premise or two, under two coins that they share.
pub(super) fn random_cycle(rng: &mut fastrand::Rng) -> (Logic, Vec<f64>) {
    const MOST_COINS: usize = 8;
    let mut logic = Logic::default();
    logic.push_choice(1, false);
    logic.push_choice(1, false);
    for _ in 0..4 {
        for _ in 0..rng.usize(1..=3) {
            let mut body: Vec<Literal> =
                (0..rng.usize(..3)).map(|_| Atom(rng.u32(..4)).into()).collect();
            let shared = Literal::from(Outcome(rng.u32(..2))).negated_if(rng.u8(..4) == 0);
            body.extend(rng.bool().then_some(shared));
            for _ in 0..rng.usize(..3).min(MOST_COINS - logic.choice_count()) {
                let own = Outcome(logic.push_choice(1, false).0);
                body.push(Literal::from(own).negated_if(rng.u8(..4) == 0));
            }
            logic.push_rule(body);
        }
        logic.finish_atom();
    }
    let probabilities = logic.choices().map(|_| 0.05 + 0.9 * rng.f64()).collect();
    (logic, probabilities)
}
