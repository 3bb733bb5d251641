//! What every task asks of a compiled problem, whichever method compiled it.
//!
//! A compiled form is an arithmetic circuit in the weights of the outcomes. A pass up gives the
//! weighted model count, a pass down gives all its derivatives, and a descent picks a world
//! (Darwiche, "A differential approach to inference in Bayesian networks", 2003).

use crate::logic::{Outcome, OutcomeWeights};
use crate::real::{Probability, Real};

/// A set of worlds that a compiled problem can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// All the evidence holds.
    Evidence,
    /// The evidence that a question is given holds, and the question comes out this way.
    Answer { question: usize, holds: bool },
}

/// What one pass up and one pass down tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    /// The probability of all the evidence.
    pub evidence: Real,
    /// The marginal of each question, or `None` where the evidence that it is given has weight 0.
    pub marginals: Vec<Option<Probability>>,
}

/// How a descent chooses among worlds.
pub enum Pick<'a> {
    /// The one whose product of weights, over every choice, is largest.
    Heaviest,
    /// This many, each drawn with the chance of its weight.
    Random { count: usize, rng: &'a mut fastrand::Rng },
}

/// How each choice comes out in one world.
pub type Assignment = Vec<Option<Outcome>>;

/// The passes over a compiled problem. None needs to compile again, whatever the weights.
///
/// The weights of each choice sum to 1, and may be exactly 0 or 1. Nothing is subtracted and
/// nothing underflows, so a result is 0 only if no world has weight. `checkpoint` is called
/// often, and cancels by unwinding.
pub trait CompiledForm {
    /// Counts the evidence and answers every question.
    fn counts(&self, weights: &OutcomeWeights, checkpoint: &dyn Fn()) -> Counts;

    /// The probability of `event`, and its derivatives: the probability that it would have if a
    /// choice were sure to come out each way, also a way whose weight is now 0.
    fn likelihoods(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, OutcomeWeights);

    /// Worlds of `event`, or none if it has weight 0.
    fn pick(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        pick: Pick,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment>;
}
