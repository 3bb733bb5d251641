//! The numbers that go with a ground program.

use super::{Choice, Literal, Logic, Outcome};
use crate::real::{Probability, Real};

/// A weight for each way that each choice of a [`Logic`] can come out.
///
/// As probabilities, the weights of one choice sum to 1, and any of them may be exactly 0 or 1.
/// The weight of no outcome is stored and never derived, since `1 - 0.999999999999` in floating
/// point is wrong from the fifth digit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OutcomeWeights {
    /// For each outcome.
    pub outcomes: Vec<Real>,
    /// For each choice, the weight of none of its outcomes. It is 0 if the choice is exhaustive.
    pub nones: Vec<Real>,
}

impl OutcomeWeights {
    /// The same weight everywhere.
    pub fn filled(logic: &Logic, weight: Real) -> Self {
        let none = |choice| if logic.is_exhaustive(choice) { Real::ZERO } else { weight };
        Self {
            outcomes: vec![weight; logic.outcome_count()],
            nones: logic.choices().map(none).collect(),
        }
    }

    /// From the probability of each outcome, where the rest may be found by subtracting.
    pub fn from_probabilities(logic: &Logic, probabilities: &[f64]) -> Self {
        let none = |choice| {
            let total: f64 = logic.outcomes(choice).map(|it| probabilities[it.index()]).sum();
            Real::from(if logic.is_exhaustive(choice) { 0.0 } else { (1.0 - total).max(0.0) })
        };
        Self {
            outcomes: probabilities.iter().map(|it| Real::from(*it)).collect(),
            nones: logic.choices().map(none).collect(),
        }
    }

    /// The weight of `choice` coming out as `outcome`, or as none.
    #[inline]
    pub fn of(&self, choice: Choice, outcome: Option<Outcome>) -> Real {
        outcome.map_or(self.nones[choice.index()], |it| self.outcomes[it.index()])
    }

    /// Changes the weight that [`OutcomeWeights::of`] gives.
    #[inline]
    pub fn set(&mut self, choice: Choice, outcome: Option<Outcome>, weight: Real) {
        *outcome.map_or(&mut self.nones[choice.index()], |it| &mut self.outcomes[it.index()]) =
            weight;
    }

    /// Each of the [ways](Logic::ways) of `choice`, with its weight.
    pub fn ways(
        &self,
        logic: &Logic,
        choice: Choice,
    ) -> impl DoubleEndedIterator<Item = (Option<Outcome>, Real)> + use<'_> {
        logic.ways(choice).map(move |way| (way, self.of(choice, way)))
    }

    /// The largest weight of `choice`.
    pub fn heaviest(&self, logic: &Logic, choice: Choice) -> Real {
        self.ways(logic, choice).map(|(_, weight)| weight).fold(Real::ZERO, Real::max)
    }

    /// Adds the weights of a choice with one outcome.
    pub fn push_coin(&mut self, coin: Probability) {
        self.outcomes.push(coin.holds);
        self.nones.push(coin.fails);
    }

    /// Changes the weights of a choice with one outcome.
    pub fn set_coin(&mut self, logic: &Logic, choice: Choice, coin: Probability) {
        self.set(choice, logic.outcomes(choice).next(), coin.holds);
        self.set(choice, None, coin.fails);
    }

    /// The weights of a logic that is made of these choices, with these outcomes.
    pub fn select(&self, outcomes: &[Outcome], choices: &[Choice]) -> Self {
        Self {
            outcomes: outcomes.iter().map(|it| self.outcomes[it.index()]).collect(),
            nones: choices.iter().map(|it| self.nones[it.index()]).collect(),
        }
    }

    /// Each weight times the one in the same place of `other`.
    pub fn times(&self, other: &Self) -> Self {
        let times = |own: &[Real], other| own.iter().zip(other).map(|(a, &b)| *a * b).collect();
        Self {
            outcomes: times(&self.outcomes, &other.outcomes),
            nones: times(&self.nones, &other.nones),
        }
    }

    /// For each outcome, its share of the weights of its choice, and the share of the others.
    pub fn shares(&self, logic: &Logic) -> Vec<Probability> {
        let mut shares = vec![Probability::IMPOSSIBLE; self.outcomes.len()];
        for choice in logic.choices() {
            let mut after = self.nones[choice.index()];
            for outcome in logic.outcomes(choice).rev().map(Outcome::index) {
                shares[outcome].fails = after;
                after += self.outcomes[outcome];
            }
            let mut before = Real::ZERO;
            for outcome in logic.outcomes(choice).map(Outcome::index) {
                let (own, others) = (self.outcomes[outcome], before + shares[outcome].fails);
                shares[outcome] =
                    Probability::from_odds(own, others).unwrap_or(Probability::IMPOSSIBLE);
                before += own;
            }
        }
        shares
    }

    /// The probability that all of some sorted literals about outcomes hold.
    pub fn probability(&self, logic: &Logic, literals: &[Literal]) -> Probability {
        let mut all = Probability::CERTAIN;
        for (choice, literals) in logic.by_choice(literals) {
            let (mut holds, mut fails) = (Real::ZERO, Real::ZERO);
            for (way, weight) in self.ways(logic, choice) {
                *(if Literal::allow(literals, way) { &mut holds } else { &mut fails }) += weight;
            }
            all = all.and(Probability { holds, fails });
        }
        all
    }

    /// Conditions on some sorted literals about outcomes. Returns whether they can hold.
    pub fn assume(&mut self, logic: &Logic, literals: &[Literal]) -> bool {
        logic.by_choice(literals).all(|(choice, literals)| {
            let total = self.probability(logic, literals).holds;
            for way in logic.ways(choice).filter(|_| !total.is_zero()) {
                let is_allowed = Literal::allow(literals, way);
                let weight = if is_allowed { self.of(choice, way) / total } else { Real::ZERO };
                self.set(choice, way, weight);
            }
            !total.is_zero()
        })
    }
}
