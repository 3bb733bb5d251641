//! Exact inference on small, dense cycles, by summing over their least models.
//!
//! Ten atoms that all derive each other through weighted rules have hundreds of coins, which no
//! order or tree keeps apart. But they have only 1,024 least models. Forward chaining finds one by
//! tossing each rule's coin when its body first holds, and what it does next depends only on which
//! atoms it has derived and which it has followed up. So all its runs form one graph of at most
//! 3¹⁰ states, a `diagram` that tests each coin at most once, in no fixed order (Gergov and Meinel,
//! "Efficient Boolean manipulation with OBDD's can be extended to FBDD's", 1994).
//!
//! ```text
//! 0.1::like.
//! 0.2::a.  0.5::a :- b, like.
//! 0.2::b.  0.5::b :- a, like.
//! ```
//!
//! Here `like` is one of two `layers`, and the cycle is the other. Its diagram is built once, and
//! the `passes` count it in each context that the first layer leaves: with `like` and without.

mod diagram;
mod layers;
mod passes;
mod weighted;

use rustc_hash::FxHashMap;

use self::layers::Layer;
use super::method::Method;
use super::problem::{Problem, Question};
use super::simplify::simplify;
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic, Subject};

/// The steps that the other methods take before the first try, so that easy cycles never pay.
const FIRST_TRY: u64 = 1 << 19;
/// After a try that ran out of steps, the next has this many times more.
const GROWTH: u64 = 4;
/// A try gets one step for this many of theirs, as most tries come to nothing.
const ODDS: u64 = 4;
/// Once it is built, they get one step for this many of a pass, to find something cheaper.
const PRICE_ODDS: u64 = 8;

/// The truth of the atoms and outcomes that later layers read, a bit for each.
type Valuation = u128;

/// A problem as a sequence of layers, each a choice or a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LeastModels {
    /// The problem's choices, with no rules.
    choices: Logic,
    layers: Vec<Layer>,
    /// For what is asked or observed, the layer that decides it and its bit there.
    decided: FxHashMap<Subject, (usize, Valuation)>,
    questions: Vec<Question>,
    evidence: Vec<Literal>,
}

impl LeastModels {
    /// [`Stop::Memory`] if a component or a context is too large.
    pub(super) fn new(problem: &Problem, budget: &Budget) -> Result<Self, Stop> {
        let Problem { logic, questions, evidence } = simplify(problem, budget)?;
        let asked: Vec<_> = questions.iter().map(|it| it.literal).chain(evidence.clone()).collect();
        let (layers, decided) = layers::build(&logic, &asked, budget)?;
        Ok(Self { choices: logic.without_rules(), layers, decided, questions, evidence })
    }

    pub(super) fn bytes(&self) -> usize {
        self.layers.iter().map(Layer::bytes).sum()
    }

    /// For statistics.
    pub(super) fn sizes(&self) -> [(&'static str, usize); 2] {
        let nodes = self.layers.iter().map(|layer| layer.diagram.len()).sum();
        [(Method::ForwardChaining.name(), 1), ("nodes", nodes)]
    }

    /// The steps of one count.
    fn price(&self) -> u64 {
        let givens = self.givens().len();
        self.layers.iter().map(|layer| layer.price(givens)).sum()
    }

    /// Each number of observations that a count must condition on.
    fn givens(&self) -> Vec<usize> {
        let mut givens: Vec<_> = self.questions.iter().map(|it| it.given).collect();
        givens.push(self.evidence.len());
        givens.sort_unstable();
        givens.dedup();
        givens
    }
}

/// Forward chaining as a rival of the other methods, which waits until they are slow.
pub(super) enum Challenger {
    /// It is tried once they have taken this many steps.
    Waiting(u64),
    Forced,
    Built(Box<LeastModels>),
    GivenUp,
}

impl Challenger {
    pub(super) fn new(is_cyclic: bool, forced: Option<Method>) -> Self {
        match forced {
            Some(Method::ForwardChaining) => Self::Forced,
            None if is_cyclic => Self::Waiting(FIRST_TRY),
            _ => Self::GivenUp,
        }
    }

    /// Takes a turn if one is due, now that the other methods have taken `rivals` steps.
    /// `ends_in_time` says whether a pass of some price may be begun.
    pub(super) fn take_turn(
        &mut self,
        problem: &Problem,
        rivals: u64,
        ends_in_time: impl Fn(u64) -> bool,
        budget: &Budget,
    ) -> Result<Option<LeastModels>, Stop> {
        if let Self::Forced = self {
            return LeastModels::new(problem, budget).map(Some);
        }
        while let Self::Waiting(steps) = *self
            && steps <= rivals
        {
            *self = match LeastModels::new(problem, &budget.turn(steps / ODDS)) {
                Ok(built) => Self::Built(Box::new(built)),
                Err(Stop::Memory) => Self::GivenUp,
                Err(Stop::Steps) if budget.steps_left() > 0 => Self::Waiting(steps * GROWTH),
                Err(stop) => return Err(stop),
            };
        }
        match std::mem::replace(self, Self::GivenUp) {
            Self::Built(built)
                if built.price() / PRICE_ODDS <= rivals && ends_in_time(built.price()) =>
            {
                return Ok(Some(*built));
            }
            unchanged => *self = unchanged,
        }
        Ok(None)
    }
}
