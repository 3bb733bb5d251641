//! The same questions under many sets of observations and weights, over one compiled form.
//!
//! Observations that a case has at most one of, such as the values in a column of a table, share a
//! switch: a choice with a way for each of them, and one for none. For `sky(grey)` and `sky(blue)`
//! the logic gains
//!
//! ```text
//! seen :- off.    seen :- first, sky(grey).    seen :- second, sky(blue).
//! ```
//!
//! and `seen` is observed. A case gives one way the weight 1, so it costs only a count. The ways are
//! the evidence indicators of Darwiche, "A differential approach to inference in Bayesian
//! networks", 2003. Some programs are tractable only once their observations are known; then each
//! case is compiled by itself.

use std::borrow::Cow;
use std::sync::Arc;

use super::Solver;
use super::compiler::Compiler;
use super::open_weights::OpenWeights;
use super::plan::Plan;
use crate::budget::Budget;
use crate::compile::{CompiledForm, Event, Question};
use crate::estimate::Marginal;
use crate::ground::Grounding;
use crate::logic::{Literal, Outcome, OutcomeWeights};
use crate::real::Real;

/// A switch ties its observations together at a cost that is quadratic in their number, so a
/// longer column gets several.
const WIDEST_SWITCH: usize = 32;

/// Questions about a grounding whose first observations each case may have or lack.
pub struct CaseSolver {
    /// All its switches are off.
    switched: Solver,
    /// For each optional observation, the way of its switch that is for none, and its own way.
    ways: Vec<[Outcome; 2]>,
    /// Each with the number of the other observations that it is given.
    questions: Vec<Question>,
}

/// One case, ready to be counted.
pub struct PosedCase<'a> {
    solver: Cow<'a, Solver>,
    weights: OutcomeWeights,
}

impl CaseSolver {
    /// The questions are the instances of the grounding's queries. `columns` has the lengths of
    /// the runs of optional observations, of each of which a case has at most one.
    pub fn new(
        grounding: Arc<Grounding>,
        mut weights: OutcomeWeights,
        columns: &[usize],
        compiler: Arc<Compiler>,
    ) -> Self {
        let (mut logic, observed) =
            (grounding.logic.clone(), grounding.evidence(grounding.observations.len()));
        let (mut evidence, mut ways, mut rest) = (Vec::new(), Vec::new(), &observed[..]);
        for length in columns {
            let column = rest.split_off(..*length).expect("the grounding has the observations");
            for literals in column.chunks(WIDEST_SWITCH) {
                let off = Outcome(logic.outcome_count() as u32);
                let switch = logic.push_choice(literals.len() + 1, true);
                logic.push_rule([off.into()]);
                weights.outcomes.push(Real::ONE);
                weights.nones.push(Real::ZERO);
                for (own, literal) in logic.outcomes(switch).skip(1).zip(literals) {
                    logic.push_rule([own.into(), *literal]);
                    weights.outcomes.push(Real::ZERO);
                    ways.push([off, own]);
                }
                evidence.push(logic.finish_atom().into());
            }
        }
        let questions = grounding.queries.iter().flat_map(|query| {
            let given = query.given - ways.len();
            query.instances.iter().map(move |it| Question { literal: it.literal, given })
        });
        let questions: Vec<_> = questions.collect();
        let asked = after(evidence.len(), &questions);
        evidence.extend(rest);
        let plan = Plan::over(&logic, &evidence, grounding.clone(), asked, compiler);
        Self { switched: Solver::new(Arc::new(plan), Arc::new(weights)), ways, questions }
    }

    /// The solver of all the cases at once, for the caller to have compiled.
    pub fn switched(&self) -> &Solver {
        &self.switched
    }

    /// A measure of the work of one count, in nodes and entries of tables, if all is compiled.
    pub fn size(&self) -> Option<usize> {
        let parts = self.switched.plan.parts.iter();
        parts.map(|it| Some(it.subproblem.compiled()?.sizes().map(|it| it.1).sum::<usize>())).sum()
    }

    /// The written weights, for a case to start from.
    pub fn weights(&self) -> OutcomeWeights {
        self.switched.weights().clone()
    }

    /// The case that has the optional observations at these positions. Unless the switches are
    /// compiled, this compiles or estimates it within the budget.
    pub fn pose(
        &self,
        observed: &[usize],
        mut weights: OutcomeWeights,
        budget: &Budget,
    ) -> PosedCase<'_> {
        if self.switched.plan.parts.iter().all(|it| it.is_compiled()) {
            for [off, own] in observed.iter().map(|it| self.ways[*it]) {
                weights.outcomes[off.index()] = Real::ZERO;
                weights.outcomes[own.index()] = Real::ONE;
            }
            return PosedCase { solver: Cow::Borrowed(&self.switched), weights };
        }
        let (grounding, compiler) = (self.switched.grounding(), &self.switched.plan.compiler);
        let positions =
            observed.iter().copied().chain(self.ways.len()..grounding.observations.len());
        let evidence: Vec<Literal> =
            positions.map(|it| grounding.observations[it].literal).collect();
        let questions = after(observed.len(), &self.questions);
        let plan =
            Plan::over(&grounding.logic, &evidence, grounding.clone(), questions, compiler.clone());
        let solver = Solver::new(Arc::new(plan), Arc::new(weights.clone()));
        solver.solve(budget);
        PosedCase { solver: Cow::Owned(solver), weights }
    }
}

/// The same questions, given `more` observations that come first.
fn after(more: usize, questions: &[Question]) -> Vec<Question> {
    questions.iter().map(|it| Question { given: it.given + more, ..*it }).collect()
}

impl PosedCase<'_> {
    /// The probability of all the evidence, if it is known, and the marginal of each question.
    pub fn count(&self, budget: &Budget) -> (Option<Real>, Vec<Marginal>) {
        let mut marginals = vec![Marginal::unknown(); self.solver.plan.questions.len()];
        let (mut likelihood, mut is_known) = (Real::ONE, true);
        for (part, numbers) in self.solver.parts() {
            let Some(compiled) = part.subproblem.compiled() else {
                is_known &= part.evidence.is_empty();
                for (local, question) in part.questions.iter().enumerate() {
                    marginals[*question] = numbers.estimate(local);
                }
                continue;
            };
            let counts = compiled.counts(&part.select(&self.weights), &budget.checkpoint());
            likelihood *= counts.evidence;
            for (question, marginal) in part.questions.iter().zip(counts.marginals) {
                marginals[*question] = marginal.map_or(Marginal::Contradicted, Marginal::Exact);
            }
        }
        if likelihood.is_zero() || !is_known && marginals.contains(&Marginal::Contradicted) {
            marginals.fill(Marginal::Contradicted);
            return (Some(Real::ZERO), marginals);
        }
        (is_known.then_some(likelihood), marginals)
    }

    /// The derivative of the natural logarithm of the probability of all the evidence by each
    /// open weight. `None` if the evidence is impossible, or not compiled.
    pub fn log_likelihood_gradient(
        &self,
        open: &OpenWeights,
        budget: &Budget,
    ) -> Option<Vec<Real>> {
        let mut gradient = vec![Real::ZERO; open.count()];
        for (part, _) in self.solver.observed() {
            let (compiled, weights) = (part.subproblem.compiled()?, part.select(&self.weights));
            let (total, likelihoods) =
                compiled.likelihoods(Event::Evidence, &weights, &budget.checkpoint());
            let scale = Real::ONE / Some(total).filter(|it| !it.is_zero())?;
            open.add_derivatives(part, &weights, &likelihoods, scale, &mut gradient);
        }
        Some(gradient)
    }

    /// The same for the marginal of a question. That is `H / (H + F)`, where `H` weighs the worlds
    /// of the evidence in which it holds and `F` the others, so its derivative is
    /// `(H'F - F'H) / (H + F)²`.
    pub fn gradient(
        &self,
        question: usize,
        open: &OpenWeights,
        budget: &Budget,
    ) -> Option<Vec<Real>> {
        let (part, _, question) = self.solver.place(self.solver.plan.questions[question])?;
        let (compiled, weights) = (part.subproblem.compiled()?, part.select(&self.weights));
        let [(holds, by_holds), (fails, by_fails)] = [true, false].map(|holds| {
            compiled.likelihoods(Event::Answer { question, holds }, &weights, &budget.checkpoint())
        });
        let total = Some(holds + fails).filter(|it| !it.is_zero())?;
        let mut gradient = vec![Real::ZERO; open.count()];
        open.add_derivatives(part, &weights, &by_holds, fails / total / total, &mut gradient);
        open.add_derivatives(part, &weights, &by_fails, -holds / total / total, &mut gradient);
        Some(gradient)
    }
}
