//! All that compiled forms can tell about one goal.

mod information;
mod sets;

use std::sync::{Arc, OnceLock};

use super::world::{LikeliestWorld, Switched};
use super::{Compiler, Plan, Solver};
use crate::budget::{Budget, Stop};
use crate::compile::{self, Circuit, CompiledForm, Event, Question};
use crate::estimate::Marginal;
use crate::explain::{Diagram, Influence};
use crate::ground::Grounding;
use crate::logic::OutcomeWeights;

/// Some tens of milliseconds. What takes longer as a whole is compiled piece by piece, so that a
/// hard piece does not take the others with it.
const STEPS_AT_ONCE: u64 = 1 << 21;
/// Allowed on top for each rule, so that a large program is not taken for a hard one.
const STEPS_PER_RULE: u64 = 64;
/// Some milliseconds. A diagram that takes longer is so large that a join tree beside it is worth
/// compiling, for the many passes of sweeps and sliders.
const STEPS_FOR_DIAGRAMS: u64 = 1 << 18;

/// The parts of an explanation that ask more of its compiled form than the numbers do.
#[derive(Clone, Copy, Default)]
pub struct FormNeeds {
    /// The most probable world, which makes the form larger.
    pub world: bool,
    /// Witnesses or cuts, which only a decision diagram gives.
    pub sets: bool,
}

/// Explains one goal under some evidence, compiling only what its solver lacks.
pub struct Explainer {
    solver: Solver,
    question: Question,
    /// The same as `solver`, where that was made for this goal.
    whole: Option<Switched>,
    posterior: OnceLock<Solver>,
    prior: OnceLock<Solver>,
    diagram: OnceLock<Result<Diagram, Stop>>,
}

impl Explainer {
    /// Reuses what `solver` has compiled, and compiles anything else when it is first asked for.
    pub fn new(solver: Solver, question: Question) -> Self {
        let (posterior, prior, diagram) = Default::default();
        Self { solver, question, whole: None, posterior, prior, diagram }
    }

    /// Compiles one form that serves every part of an explanation of the grounding's first query,
    /// unless that proves hard. The first questions of its solver are the query's instances.
    pub fn at_once(
        grounding: &Arc<Grounding>,
        weights: OutcomeWeights,
        compiler: &Arc<Compiler>,
        needs: FormNeeds,
        budget: &Budget,
    ) -> Self {
        let (query, evidence) =
            (&grounding.queries[0], grounding.evidence(grounding.observations.len()));
        let ask = |literal| Question { literal, given: evidence.len() };
        let (question, prior) = (ask(query.any), Question { literal: query.any, given: 0 });
        let mut questions: Vec<_> = query.instances.iter().map(|it| ask(it.literal)).collect();
        for extra in [question, prior] {
            questions.extend((!questions.contains(&extra)).then_some(extra));
        }
        let steps = STEPS_AT_ONCE + STEPS_PER_RULE * grounding.logic.rule_count() as u64;
        let weights = Arc::new(weights);
        let whole = needs.world.then(|| {
            let (weights, evidence) = (OutcomeWeights::clone(&weights), evidence.clone());
            Switched::new(grounding, weights, questions.clone(), evidence, &[], compiler)
        });
        let solver = whole.as_ref().map(|it| it.solver.clone()).unwrap_or_else(|| {
            let plan = Plan::new(grounding.clone(), questions, evidence.len(), compiler.clone());
            Solver::new(Arc::new(plan), weights.clone())
        });
        if let Some((part, ..)) =
            solver.place(prior).filter(|_| needs.sets && compiler.forced.is_none())
        {
            part.subproblem.try_diagrams(&compiler.stats, &budget.turn(STEPS_FOR_DIAGRAMS));
        }
        solver.attempt(budget.time_left()).compile_all(&budget.turn(steps));
        if solver.is_answered() {
            return Self { whole, ..Self::new(solver, question) };
        }
        let plan = Plan::of_queries(grounding.clone(), compiler.clone());
        Self::new(Solver::new(Arc::new(plan), weights), question)
    }

    /// The solver that it was made with.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    fn posterior_solver(&self) -> &Solver {
        self.posterior.get_or_init(|| self.solver.about(&[self.question]))
    }

    pub fn grounding(&self) -> &Arc<Grounding> {
        self.solver.grounding()
    }

    pub fn weights(&self) -> &OutcomeWeights {
        self.solver.weights()
    }

    pub fn question(&self) -> Question {
        self.question
    }

    /// Whether the marginal needs no more compiling.
    pub fn is_compiled(&self) -> bool {
        self.posterior_solver().has_compiled(&[self.question])
    }

    /// The bytes that a pass for the goal goes through, once it is compiled.
    pub fn size(&self) -> Option<usize> {
        Some(self.posterior_solver().place(self.question)?.0.subproblem.compiled()?.bytes())
    }

    /// The probability of the goal given its evidence.
    pub fn marginal(&self, budget: &Budget) -> Marginal {
        let known = !self.solver.marginal(self.question, None, budget).is_unknown();
        let solver = if known { &self.solver } else { self.posterior_solver() };
        solver.ask(&[self.question], budget).remove(0)
    }

    /// The probability of the goal with no evidence.
    pub fn prior(&self, budget: &Budget) -> Marginal {
        self.prior_solver().ask(&[self.prior_question()], budget).remove(0)
    }

    /// The marginal under other weights of the grounding, if it and all the evidence are compiled.
    pub fn what_if(&self, weights: OutcomeWeights, budget: &Budget) -> Option<Marginal> {
        let solver = self.posterior_solver().with_weights(weights);
        // A weight of 0 or 1 can make evidence impossible that has no other bearing on the goal.
        let is_possible = !solver.evidence(budget).filter(|_| self.is_compiled())?.is_zero();
        let marginal = solver.marginal(self.question, None, budget);
        Some(if is_possible { marginal } else { Marginal::Contradicted })
    }

    /// What each outcome does to the marginal, if that is compiled.
    pub fn influence(&self, budget: &Budget) -> Option<Vec<Influence>> {
        let (part, numbers, question) = self.posterior_solver().place(self.question)?;
        let compiled = part.subproblem.compiled()?;
        let [holds, fails] = [true, false].map(|holds| {
            let event = Event::Answer { question, holds };
            compiled.likelihoods(event, &numbers.weights, &budget.checkpoint())
        });
        let whole = |it: Influence| Influence { outcome: part.outcomes[it.outcome.index()], ..it };
        let all = Influence::all(part.logic(), &numbers.weights, &holds, &fails).into_iter();
        let count = self.grounding().logic.outcome_count();
        Some(all.map(whole).filter(|it| it.outcome.index() < count).collect())
    }

    /// The positions of a minimal set of the observations that leaves the goal no world.
    pub fn ruling_out(&self, budget: &Budget) -> Result<Vec<usize>, Stop> {
        let Question { literal, given } = self.question;
        let claims = [self.grounding().evidence(given), vec![literal]].concat();
        let mut groups = compile::split(&self.grounding().logic, &[], &claims).into_iter();
        let Some(group) = groups.find(|it| it.evidence.contains(&given)) else { return Ok(vec![]) };
        let conflict = compile::conflict(&group.problem, budget)?.into_iter();
        Ok(conflict.map(|local| group.evidence[local]).filter(|it| *it < given).collect())
    }

    /// The most probable world of all the evidence, or of that which is connected with the goal.
    pub fn most_probable_world(
        &self,
        of_all: bool,
        budget: &Budget,
    ) -> Result<Option<LikeliestWorld>, Stop> {
        if let Some(whole) = self.whole.as_ref().filter(|_| of_all) {
            return whole.most_probable(budget);
        }
        let (grounding, compiler) = (self.grounding(), &self.solver.plan.compiler);
        let mut evidence = grounding.evidence(self.question.given);
        if let Some((part, ..)) = self.posterior_solver().place(self.question).filter(|_| !of_all) {
            evidence = part.evidence.iter().filter_map(|it| evidence.get(*it).copied()).collect();
        }
        let switched =
            Switched::new(grounding, self.solver.own_weights(), vec![], evidence, &[], compiler);
        switched.solver.attempt(budget.time_left()).compile_all(budget);
        switched.most_probable(budget)
    }

    fn prior_question(&self) -> Question {
        Question { given: 0, ..self.question }
    }

    fn prior_solver(&self) -> &Solver {
        self.prior.get_or_init(|| self.solver.about(&[self.prior_question()]))
    }

    fn compile_diagram(&self, budget: &Budget) -> Result<Diagram, Stop> {
        let logic = &self.grounding().logic;
        let place = self.prior_solver().place(self.prior_question());
        let (part, _, question) = place.expect("a solver has the question that it is about");
        let diagram = |it: &Circuit| Diagram::of(it, logic, |it| part.choices[it.index()], budget);
        match part.subproblem.compiled().and_then(|it| it.circuit(question)) {
            Some(circuit) => diagram(&circuit),
            None => diagram(&*part.subproblem.circuit(
                question,
                &self.solver.plan.compiler.stats,
                budget,
            )?),
        }
    }
}
