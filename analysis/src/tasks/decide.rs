//! The best strategy, for a command and for the editor.

use std::time::Duration;

use problens_engine::ground::{Goals, Grounding};
use problens_engine::logic::Outcome;
use problens_engine::program::Site;
use problens_engine::real::Real;
use problens_engine::solver::{self, Decided};
use serde::Serialize;

use super::setup::{Assigned, Needs, Solved, solve};
use crate::inference::{self, Answer, Inference};
use crate::number;
use crate::settings::Limits;
use crate::source::{self, Db, FileId};

/// How long a hint or a hover waits for the search. After that it shows the best found.
const PATIENCE: Duration = Duration::from_millis(1500);

/// A way for each decision, and what follows from it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Strategy {
    /// The nearest double.
    pub expected_utility: Option<f64>,
    /// False if time ran out before it was proved the best.
    pub exact: bool,
    /// The most that any strategy can bring, if it is not `exact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    /// Each head of each decision, and whether it is taken.
    pub assignment: Vec<Assigned>,
    /// What the expected utility is made of.
    pub utilities: Vec<Share>,
    /// The answers to the queries under this strategy.
    pub answers: Vec<Answer>,
    #[serde(skip)]
    value: Option<(Real, Option<Real>)>,
}

/// One ground utility under a strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    /// The literal, as the dialect writes it.
    pub atom: String,
    /// The line of its `utility`, from 1.
    pub line: u32,
    /// What it is worth if it holds.
    pub utility: f64,
    /// That times its probability.
    pub expected: f64,
}

impl Strategy {
    /// The expected utility for a reader. Only that of a strategy proved the best is a bare number.
    pub fn display(&self, digits: usize) -> String {
        let shown = |(value, upper)| number::best(number::real(value, digits), upper);
        self.value.map(shown).unwrap_or_default()
    }
}

pub(crate) fn decide(db: &dyn Db, root: FileId, limits: Limits) -> Solved<Strategy> {
    let needs = Needs { marginals: true, ..Needs::of(Goals::Queries) };
    solve(db, root, limits, needs, |setup| {
        let (grounding, best) = (setup.grounding(), setup.inference.strategy(setup.budget)?);
        let heads = best.decisions.iter().flat_map(|decided| {
            grounding.logic.outcomes(decided.choice).map(|it| (it, decided.taken == Some(it)))
        });
        let utilities =
            grounding.utilities.iter().zip(&best.shares).map(|(utility, share)| Share {
                atom: setup.name(utility.term),
                line: source::line(db, root, utility.goal),
                utility: utility.worth.to_f64(),
                expected: share.to_f64(),
            });
        Ok(Strategy {
            expected_utility: Some(best.expected_utility.to_f64()),
            exact: best.upper.is_none(),
            upper: best.upper.map(Real::to_f64),
            assignment: setup.heads(heads, &[]),
            utilities: utilities.collect(),
            answers: setup.inference.under(best, setup.budget).answers(db, root, limits).answers,
            value: Some((best.expected_utility, best.upper)),
        })
    })
}

/// A strategy, by the places in the text that it is about.
#[derive(Clone, Copy)]
pub(crate) struct Choices<'a> {
    pub(crate) grounding: &'a Grounding,
    pub(crate) strategy: &'a solver::GroundStrategy,
}

impl<'a> Choices<'a> {
    /// `None` unless the program has utilities and nothing is amiss with them.
    pub(crate) fn of(db: &dyn Db, inference: &'a Inference, limits: Limits) -> Option<Self> {
        let grounding = Some(&**inference.grounding()).filter(|it| !it.utilities.is_empty())?;
        let strategy =
            inference::budget(db, limits, |it| inference.strategy(&it.at_most(PATIENCE)));
        Some(Self { grounding, strategy: strategy.ok()? })
    }

    /// Each head of each decision, with where it is written.
    pub(crate) fn heads(self) -> impl Iterator<Item = (Site, Outcome, &'a Decided)> {
        self.strategy.decisions.iter().flat_map(move |decided| {
            let outcomes = self.grounding.logic.outcomes(decided.choice);
            outcomes.map(move |it| (self.grounding.origin(it).head, it, decided))
        })
    }

    /// What to call the strategy.
    pub(crate) fn title(self) -> &'static str {
        if self.strategy.upper.is_none() { "the best strategy" } else { "the best strategy found" }
    }
}
