//! What observing each of some atoms would tell about the goal.

use std::sync::Arc;

use super::Explainer;
use crate::budget::{Budget, Stop};
use crate::compile::Question;
use crate::explain::Information;
use crate::logic::Literal;
use crate::real::Probability;
use crate::solver::{Plan, Solver};

impl Explainer {
    /// One entry for each of `candidates`: `None` if it would tell nothing. By Bayes' rule, two
    /// passes serve any number of them: one where the goal holds, and one where it fails. Each
    /// side has a switch, so that they share a compiled form.
    pub fn information(
        &self,
        candidates: &[Literal],
        budget: &Budget,
    ) -> Result<Vec<Option<Information>>, Stop> {
        let (grounding, compiler) = (self.grounding(), self.solver.plan.compiler.clone());
        let (mut logic, mut weights) = (grounding.logic.clone(), self.solver.own_weights());
        let (goal, mut evidence) = (self.question.literal, grounding.evidence(self.question.given));
        let switches = [goal, !goal].map(|side| {
            let (switch, observed) = logic.push_switch(side);
            weights.push_coin(Probability::IMPOSSIBLE);
            evidence.push(observed);
            switch
        });
        let ask = |&literal: &Literal| Question { literal, given: evidence.len() };
        let questions = [goal].iter().chain(candidates).map(ask).collect();
        let plan = Arc::new(Plan::over(&logic, &evidence, grounding.clone(), questions, compiler));
        let solver = Solver::new(plan.clone(), Arc::new(weights.clone()));
        solver.compile_all(budget)?;
        let exact = |solver: &Solver| -> Result<Vec<_>, _> {
            solver
                .marginals(None, budget)
                .into_iter()
                .map(|it| it.exact().ok_or(Stop::Time))
                .collect()
        };
        let goal = exact(&solver)?[0];
        if goal.is_certain() || goal.is_impossible() {
            return Ok(vec![None; candidates.len()]);
        }
        let [with, without] = switches.map(|switch| {
            let mut weights = weights.clone();
            weights.set_coin(&logic, switch, Probability::CERTAIN);
            exact(&Solver::new(plan.clone(), Arc::new(weights)))
        });
        let sides = with?.into_iter().zip(without?).skip(1);
        Ok(sides.map(|it| Information::of(goal, it.into())).collect())
    }
}
