//! Weights under which a rare event is common, and the way back from them to the true ones.

use rustc_hash::FxHashSet;

use super::lanes::{self, LANES};
use super::likelihood::natural_log;
use crate::bits::set_bits;
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;

/// The most weight that a full tilt leaves to a way that does not help, beside 1 for one that does.
const UNHELPFUL: f64 = 0.05;

/// At a tilt of `t` from 0 to 1, each way has its true weight times `exp(t * boost)`.
pub(super) struct Tilt {
    /// Each choice that could help, with each of its possible ways.
    choices: Vec<(Choice, Vec<TiltedWay>)>,
}

struct TiltedWay {
    way: Option<Outcome>,
    log: f64,
    boost: f64,
}

impl Tilt {
    /// Favours the ways that could make one of the `wanted` literals hold.
    pub(super) fn towards(
        logic: &Logic,
        weights: &OutcomeWeights,
        mut wanted: Vec<Literal>,
    ) -> Self {
        let mut helpful = FxHashSet::default();
        while let Some(literal) = wanted.pop() {
            if let Some(atom) = literal.atom().filter(|_| !helpful.contains(&literal)) {
                wanted.extend(
                    logic.bodies(atom).iter().map(|it| it.negated_if(literal.is_negated())),
                );
            }
            helpful.insert(literal);
        }
        let (holds, fails) = (
            |it: Outcome| helpful.contains(&it.into()),
            |it: Outcome| helpful.contains(&!Literal::from(it)),
        );
        let tilted = |choice| {
            let is_denied = logic.outcomes(choice).any(fails);
            let way = |(way, weight): (Option<Outcome>, Real)| {
                let (log, helps) = (
                    natural_log(weight),
                    way.is_some_and(holds) || is_denied && !way.is_some_and(fails),
                );
                TiltedWay {
                    way,
                    log,
                    boost: if helps { -log } else { (libm::log(UNHELPFUL) - log).min(0.0) },
                }
            };
            let ways = weights.ways(logic, choice).filter(|it| !it.1.is_zero());
            (is_denied || logic.outcomes(choice).any(holds))
                .then(|| (choice, ways.map(way).collect()))
        };
        Self { choices: logic.choices().filter_map(tilted).collect() }
    }

    /// The [`lanes::chances`] at a tilt, and the logarithm of what all worlds weigh together there.
    pub(super) fn chances(
        &self,
        logic: &Logic,
        weights: &OutcomeWeights,
        tilt: f64,
    ) -> (Vec<f64>, f64) {
        let (mut weights, mut log_total) = (weights.clone(), 0.0);
        for (choice, ways) in &self.choices {
            let mut total = 0.0;
            for way in ways {
                let weight = libm::exp(way.log + tilt * way.boost);
                weights.set(*choice, way.way, weight.into());
                total += weight;
            }
            log_total += libm::log(total);
        }
        (lanes::chances(logic, &weights), log_total)
    }

    /// The sum of the boosts of each world, where `outcomes` has the lanes of each outcome.
    pub(super) fn boosts(&self, logic: &Logic, outcomes: &[u64]) -> [f64; LANES] {
        let (mut boosts, mut common) = ([0.0; LANES], 0.0);
        for (choice, ways) in &self.choices {
            let taken = || logic.outcomes(*choice).fold(0, |any, it| any | outcomes[it.index()]);
            common += ways[0].boost;
            for way in &ways[1..] {
                let word = way.way.map_or_else(|| !taken(), |it| outcomes[it.index()]);
                let extra = way.boost - ways[0].boost;
                // Whichever side has fewer lanes is visited.
                let (word, extra) = if word.count_ones() as usize > LANES / 2 {
                    common += extra;
                    (!word, -extra)
                } else {
                    (word, extra)
                };
                set_bits(word).for_each(|lane| boosts[lane as usize] += extra);
            }
        }
        boosts.map(|it| it + common)
    }
}
