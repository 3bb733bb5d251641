//! Questions about a grounding, cut into parts that share no random choice.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::compiler::{Compiler, Subproblem};
use crate::compile::{self, Assignment, Group, Question};
use crate::ground::Grounding;
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};

/// The part of a [`Solver`](super::Solver) that does not depend on the weights.
pub struct Plan {
    pub(super) grounding: Arc<Grounding>,
    pub(super) compiler: Arc<Compiler>,
    pub(super) questions: Vec<Question>,
    pub(super) parts: Vec<Part>,
    /// The parts' problems, each once and the smallest first.
    pub(super) subproblems: Vec<Arc<Subproblem>>,
    places: OnceLock<FxHashMap<Question, (usize, usize)>>,
}

/// A problem, with the number that each of its pieces has in the plan.
pub(super) struct Part {
    pub(super) subproblem: Arc<Subproblem>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) choices: Vec<Choice>,
    pub(super) questions: Vec<usize>,
    pub(super) evidence: Vec<usize>,
}

impl Plan {
    /// A plan for `questions` that also checks the first `observations` of the grounding.
    pub fn new(
        grounding: Arc<Grounding>,
        questions: Vec<Question>,
        observations: usize,
        compiler: Arc<Compiler>,
    ) -> Self {
        let evidence = grounding.evidence(observations);
        Self::over(&grounding.logic, &evidence, grounding.clone(), questions, compiler)
    }

    /// A plan with a question for each instance of each query, in order.
    pub fn of_queries(grounding: Arc<Grounding>, compiler: Arc<Compiler>) -> Self {
        let questions = grounding.queries.iter().flat_map(|query| {
            query.instances.iter().map(|it| Question { literal: it.literal, given: query.given })
        });
        let (questions, observations) = (questions.collect(), grounding.observations.len());
        Self::new(grounding, questions, observations, compiler)
    }

    pub fn grounding(&self) -> &Grounding {
        &self.grounding
    }

    /// A plan over `logic`, which is that of the grounding, perhaps with more at its end.
    pub(super) fn over(
        logic: &Logic,
        evidence: &[Literal],
        grounding: Arc<Grounding>,
        questions: Vec<Question>,
        compiler: Arc<Compiler>,
    ) -> Self {
        let part = |group: Group| Part {
            choices: group.choices(logic),
            subproblem: compiler.subproblem(group.problem),
            outcomes: group.outcomes,
            questions: group.questions,
            evidence: group.evidence,
        };
        let parts: Vec<_> =
            compile::split(logic, &questions, evidence).into_iter().map(part).collect();
        let subproblems = parts.iter().map(|part| part.subproblem.clone()).collect();
        Self { questions, parts, ..Self::of_subproblems(subproblems, grounding, compiler) }
    }

    /// A plan that asks nothing, and only has these problems compiled.
    pub(super) fn of_subproblems(
        mut subproblems: Vec<Arc<Subproblem>>,
        grounding: Arc<Grounding>,
        compiler: Arc<Compiler>,
    ) -> Self {
        subproblems.sort_by_key(|it| (it.problem.logic.rule_count(), it.hash));
        subproblems.dedup_by_key(|it| Arc::as_ptr(it));
        let (questions, parts, places) = Default::default();
        Self { grounding, compiler, questions, parts, subproblems, places }
    }

    /// The position of the part that has `question`, and its position there.
    pub(super) fn place(&self, question: Question) -> Option<(usize, usize)> {
        let places = self.places.get_or_init(|| {
            let parts = self.parts.iter().enumerate();
            let places = parts.flat_map(|(index, part)| {
                let questions = part.questions.iter().enumerate();
                questions.map(move |(local, it)| (self.questions[*it], (index, local)))
            });
            places.collect()
        });
        places.get(&question).copied()
    }
}

impl Part {
    pub(super) fn is_compiled(&self) -> bool {
        self.subproblem.compiled().is_some()
    }

    pub(super) fn logic(&self) -> &Logic {
        &self.subproblem.problem.logic
    }

    /// Writes how the choices of this part come out into a world of the whole.
    pub(super) fn place(&self, own: Assignment, whole: &mut Assignment) {
        for (choice, way) in self.choices.iter().zip(own) {
            whole[choice.index()] = way.map(|it| self.outcomes[it.index()]);
        }
    }

    /// The weights of this part, out of all of them.
    pub(super) fn select(&self, weights: &OutcomeWeights) -> OutcomeWeights {
        weights.select(&self.outcomes, &self.choices)
    }
}
