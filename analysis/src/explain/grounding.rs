//! Grounds and compiles a goal for its explanation.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Goals, GroundRequest, Grounding};
use problens_engine::program::Term;
use problens_engine::real::Real;
use problens_engine::solver::{Explainer, FormNeeds};

use super::constants::with_computed_constants;
use super::options::ExplainOptions;
use super::options::ExplanationPart::{Cuts, Proofs, Witnesses, World};
use crate::inference::{self, Doubt, Grounded, Grounder};
use crate::source;

/// Some tens of milliseconds, after which a closure that joins two paths is no longer grounded as
/// written: that is cubic, and the linear rule that says the same is not.
const NON_LINEAR_STEPS: u64 = 1 << 20;
/// Grounding with weights of 0 and 1 as coins may take this many times as long as without, and this
/// many steps more. What a weight of 0 keeps out of the grounding may be endless.
const CONSTANT_STEPS: (u64, u64) = (4, 1 << 20);
/// The share by which two counts of one probability may differ through rounding.
const ROUNDING: f64 = 1e-9;

/// A goal, grounded and compiled.
pub(super) struct CompiledGoal {
    pub(super) grounded: Grounded,
    pub(super) explainer: Explainer,
    /// Its grounding as written, if that is whole.
    pub(super) written: Option<Arc<Grounding>>,
    detail: Detail,
    /// What grounding it took.
    steps: u64,
}

impl CompiledGoal {
    /// Keeps every fact and rule as it is written, so that one grounding serves both the numbers and
    /// the proofs. Only where that is too costly does it ground again, as `run` does.
    pub(super) fn new(
        grounder: Grounder,
        goal: Term,
        options: ExplainOptions,
        budget: &Budget,
    ) -> Self {
        let Grounder { db, root, .. } = grounder;
        let ground = |detail, budget: &Budget| {
            let start = budget.spent();
            (grounder.ground(&request(&[goal], detail), budget), budget.spent() - start)
        };
        let needs = FormNeeds {
            world: options.wants(&[World]),
            sets: options.wants(&[Witnesses, Proofs, Cuts]),
        };
        let is_non_linear = inference::index(db, db.input(root)).has_non_linear_closure();
        let is_brief = is_non_linear && options.semiring.is_none();
        let limit = if is_brief { NON_LINEAR_STEPS } else { u64::MAX };
        let (grounded, steps) = ground(Detail::AsWritten, &budget.share(2).turn(limit));
        let written = Some(grounded.grounding.clone()).filter(|it| is_whole(it));
        let explainer = written.as_ref().map(|it| compile(grounder, it, needs, budget));
        if let Some(explainer) = explainer.filter(|it| !is_non_linear || it.is_compiled()) {
            return Self { grounded, explainer, written, detail: Detail::AsWritten, steps };
        }
        let (grounded, steps) =
            ground(Detail::Simplified, &budget.at_most(budget.time_left() / 4 * 3));
        let explainer = compile(grounder, &grounded.grounding, needs, budget);
        Self { grounded, explainer, written, detail: Detail::Simplified, steps }
    }

    pub(super) fn is_as_written(&self) -> bool {
        self.detail == Detail::AsWritten
    }

    /// The same goal with its weights of 0 and 1 as coins, if it has any and that is within reach.
    pub(super) fn with_constant_coins(
        &self,
        grounder: Grounder,
        goal: Term,
        budget: &Budget,
    ) -> Option<Explainer> {
        let answer =
            self.explainer.is_compiled().then(|| self.explainer.marginal(budget))?.exact()?;
        let program = with_computed_constants(grounder.db, grounder.root);
        if program.is_none() && !self.grounded.has_constant_coins {
            return None;
        }
        let steps = CONSTANT_STEPS.0 * self.steps + CONSTANT_STEPS.1;
        let grounding = grounder.ground_with_constant_coins(
            program.as_ref(),
            &request(&[goal], self.detail),
            &budget.share(2).turn(steps),
        );
        let coins = |it: &Grounding| it.logic.outcome_count();
        if !is_whole(&grounding) || coins(&grounding) == coins(&self.grounded.grounding) {
            return None;
        }
        let explainer = compile(grounder, &grounding, FormNeeds::default(), budget);
        // A cut or a `findall` can tell a coin that never falls from no coin.
        let gap = (explainer.marginal(budget).exact()?.holds - answer.holds).abs();
        (explainer.is_compiled() && gap <= answer.holds * Real::from(ROUNDING)).then_some(explainer)
    }
}

fn request<'a>(goals: &'a [Term<'a>], detail: Detail) -> GroundRequest<'a> {
    GroundRequest { goals: Goals::These(goals), observations: true, detail }
}

fn is_whole(grounding: &Grounding) -> bool {
    Doubt::of(grounding, &grounding.queries[0].faults).is_none()
}

fn compile(
    grounder: Grounder,
    grounding: &Arc<Grounding>,
    needs: FormNeeds,
    budget: &Budget,
) -> Explainer {
    let weights = grounding.weights(source::weights(grounder.db, grounder.root));
    Explainer::at_once(grounding, weights, grounder.compiler, needs, budget)
}
