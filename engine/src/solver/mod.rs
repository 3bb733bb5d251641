//! The one way from a grounding to numbers.
//!
//! A [`Plan`] cuts some questions into independent parts, and a [`Solver`] gives it weights. Each
//! part is compiled in rounds of counted steps, and estimated if that takes too long. All progress
//! is kept, so work that is interrupted goes on where it stopped. A solver starts no thread and
//! reads no clock but its budget's; any number of threads may each run an [`Attempt`] on it.

mod attempt;
mod cases;
mod compiler;
mod decide;
mod evidence;
mod explainer;
mod learn;
mod map;
mod open_weights;
mod plan;
mod sampler;
mod search;
mod selection;
mod sweep;
mod world;

use std::sync::Arc;

pub use self::attempt::{Attempt, Unfinished};
pub use self::cases::{CaseSolver, PosedCase};
pub use self::compiler::Compiler;
use self::compiler::Numbers;
pub use self::decide::{Decided, GroundStrategy};
pub use self::evidence::Conflict;
pub use self::explainer::{Explainer, FormNeeds};
pub use self::learn::{Fit, FitProgress, FittedClause, FittedRow, Learner};
pub use self::map::JointTruth;
pub use self::open_weights::{OpenWeights, UnsoundSum};
use self::plan::Part;
pub use self::plan::Plan;
pub use self::sampler::ExactSampler;
pub use self::world::{LikeliestWorld, Taken};
use crate::budget::Budget;
use crate::compile::{Counts, Question};
use crate::estimate::Marginal;
use crate::ground::Grounding;
use crate::logic::{Literal, Outcome, OutcomeWeights};
use crate::real::{Probability, Real};

/// Questions about a grounding, with all that has been compiled and counted for them.
#[derive(Clone)]
pub struct Solver {
    plan: Arc<Plan>,
    weights: Arc<OutcomeWeights>,
    /// For each part of the plan.
    numbers: Arc<[Arc<Numbers>]>,
}

impl Solver {
    /// Does no work yet. A part whose weights another solver has counted is not counted again.
    pub fn new(plan: Arc<Plan>, weights: Arc<OutcomeWeights>) -> Self {
        let numbers = plan.parts.iter().map(|part| part.subproblem.numbers(part.select(&weights)));
        Self { numbers: numbers.collect(), plan, weights }
    }

    pub fn grounding(&self) -> &Arc<Grounding> {
        &self.plan.grounding
    }

    pub fn weights(&self) -> &OutcomeWeights {
        &self.weights
    }

    /// The same questions under other weights of the grounding, which needs no compiling.
    pub fn with_weights(&self, mut weights: OutcomeWeights) -> Self {
        // Any switches come after the grounding's own choices, and stay as they are.
        weights.outcomes.extend(&self.weights.outcomes[weights.outcomes.len()..]);
        weights.nones.extend(&self.weights.nones[weights.nones.len()..]);
        Self::new(self.plan.clone(), Arc::new(weights))
    }

    /// A solver for other questions about the same grounding: this one, if it has them compiled.
    pub fn about(&self, questions: &[Question]) -> Self {
        if self.has_compiled(questions) {
            return self.clone();
        }
        let Plan { grounding, compiler, .. } = &*self.plan;
        let given = questions.iter().map(|it| it.given).max().unwrap_or(0);
        let plan = Plan::new(grounding.clone(), questions.to_vec(), given, compiler.clone());
        Self::new(Arc::new(plan), self.weights.clone())
    }

    /// Answers any questions about the grounding, exactly or else with bounds.
    pub fn ask(&self, questions: &[Question], budget: &Budget) -> Vec<Marginal> {
        let is_known = |it: &Question| !self.marginal(*it, None, budget).is_unknown();
        let mut solver = self.clone();
        if !questions.iter().all(is_known) {
            solver = self.about(questions);
            solver.solve(budget);
        }
        let conflict = solver.conflict(budget);
        questions.iter().map(|it| solver.marginal(*it, conflict.as_ref(), budget)).collect()
    }

    /// The marginal of `literal` given some other `evidence` than the grounding's.
    pub fn suppose(&self, literal: Literal, evidence: &[Literal], budget: &Budget) -> Marginal {
        let Plan { grounding, compiler, .. } = &*self.plan;
        let question = Question { literal, given: evidence.len() };
        let plan = Plan::over(
            &grounding.logic,
            evidence,
            grounding.clone(),
            vec![question],
            compiler.clone(),
        );
        let solver = Self::new(Arc::new(plan), self.weights.clone());
        solver.solve(budget);
        solver.marginal(question, solver.conflict(budget).as_ref(), budget)
    }

    /// What is known so far of each question of the plan, given its [`Solver::conflict`].
    pub fn marginals(&self, conflict: Option<&Conflict>, budget: &Budget) -> Vec<Marginal> {
        // Each question is in one part.
        let mut marginals = vec![Marginal::Contradicted; self.plan.questions.len()];
        for (part, numbers) in self.parts().filter(|(part, _)| !part.questions.is_empty()) {
            for (local, question) in part.questions.iter().enumerate() {
                marginals[*question] = self.known(part, numbers, local, budget);
            }
        }
        for (marginal, question) in marginals.iter_mut().zip(&self.plan.questions) {
            if conflict.is_some_and(|it| it.contradicts(question.given)) {
                *marginal = Marginal::Contradicted;
            }
        }
        marginals
    }

    /// The probability of all the evidence of the plan, if it is known exactly.
    pub fn evidence(&self, budget: &Budget) -> Option<Real> {
        self.observed().map(|(part, it)| Some(self.counts(part, it, budget)?.evidence)).product()
    }

    /// The outcomes that evidence bears on, with their exact probabilities given all of it.
    pub fn posteriors(&self, budget: &Budget) -> Vec<(Outcome, Probability)> {
        let known = self.observed().filter_map(|(part, numbers)| {
            let posteriors = part.subproblem.posteriors(numbers, budget)?;
            Some(part.outcomes.iter().copied().zip(posteriors.iter().copied()))
        });
        known.flatten().collect()
    }

    fn has_compiled(&self, questions: &[Question]) -> bool {
        questions.iter().all(|it| self.place(*it).is_some_and(|(part, ..)| part.is_compiled()))
    }

    /// What is known so far of one question of the plan.
    fn marginal(
        &self,
        question: Question,
        conflict: Option<&Conflict>,
        budget: &Budget,
    ) -> Marginal {
        match self.place(question) {
            _ if conflict.is_some_and(|it| it.contradicts(question.given)) => {
                Marginal::Contradicted
            }
            Some((part, numbers, local)) => self.known(part, numbers, local, budget),
            None => Marginal::unknown(),
        }
    }

    fn known(&self, part: &Part, numbers: &Numbers, local: usize, budget: &Budget) -> Marginal {
        match self.counts(part, numbers, budget) {
            Some(counts) => counts.marginals[local].map_or(Marginal::Contradicted, Marginal::Exact),
            None => numbers.estimate(local),
        }
    }

    fn counts<'a>(&self, part: &Part, numbers: &'a Numbers, budget: &Budget) -> Option<&'a Counts> {
        part.subproblem.counts(numbers, &self.plan.compiler.stats, budget)
    }

    fn parts(&self) -> impl Iterator<Item = (&Part, &Numbers)> {
        self.plan.parts.iter().zip(self.numbers.iter().map(Arc::as_ref))
    }

    /// The parts that have evidence.
    fn observed(&self) -> impl Iterator<Item = (&Part, &Numbers)> {
        self.parts().filter(|(part, _)| !part.evidence.is_empty())
    }

    /// The weights of the grounding's own choices, without any switches.
    fn own_weights(&self) -> OutcomeWeights {
        let (logic, mut weights) = (&self.grounding().logic, self.weights().clone());
        weights.outcomes.truncate(logic.outcome_count());
        weights.nones.truncate(logic.choice_count());
        weights
    }

    /// The part that has `question`, and its position there.
    fn place(&self, question: Question) -> Option<(&Part, &Numbers, usize)> {
        let (part, local) = self.plan.place(question)?;
        Some((&self.plan.parts[part], &self.numbers[part], local))
    }
}
