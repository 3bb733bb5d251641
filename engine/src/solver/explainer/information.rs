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
    /// passes serve any number of them: one where the goal holds, and one where it fails.
    pub fn information(
        &self,
        candidates: &[Literal],
        budget: &Budget,
    ) -> Result<Vec<Option<Information>>, Stop> {
        let goal = self.marginal(&budget.share(3)).exact().ok_or(Stop::Time)?;
        if goal.is_certain() || goal.is_impossible() {
            return Ok(vec![None; candidates.len()]);
        }
        let with = self.marginals_where(true, candidates, &budget.share(2))?;
        let without = self.marginals_where(false, candidates, budget)?;
        Ok(with.into_iter().zip(without).map(|it| Information::of(goal, it.into())).collect())
    }

    fn marginals_where(
        &self,
        goal_holds: bool,
        literals: &[Literal],
        budget: &Budget,
    ) -> Result<Vec<Probability>, Stop> {
        let (grounding, compiler) = (self.grounding(), self.solver.plan.compiler.clone());
        let mut evidence = grounding.evidence(self.question.given);
        evidence.push(self.question.literal.negated_if(!goal_holds));
        let ask = |&literal: &Literal| Question { literal, given: evidence.len() };
        let questions = literals.iter().map(ask).collect();
        let plan = Plan::over(&grounding.logic, &evidence, grounding.clone(), questions, compiler);
        let solver = Solver::new(Arc::new(plan), Arc::new(self.solver.own_weights()));
        solver.compile_all(budget)?;
        solver.marginals(None, budget).into_iter().map(|it| it.exact().ok_or(Stop::Time)).collect()
    }
}
