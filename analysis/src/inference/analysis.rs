//! Everything that running a root finds.

use std::sync::Arc;
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::compile::{Circuit, Problem, Question};
use problens_engine::ground::{Fault, FaultKind, Goals, GroundQuery, Grounding, Limit, Request};
use problens_engine::logic::{Literal, Logic, Outcome};
use problens_engine::real::Probability;

use super::findings::Findings;
use super::grounding::{Grounded, OWN_QUERIES, budget};
use super::plan::Plan;
use super::queries;
use super::schedule::Estimating;
use super::value::{Doubt, Value};
use super::work::Work;
use crate::diagnostic::Diagnostic;
use crate::settings::Limits;
use crate::source::{self, Db, File};

/// While someone watches, grounding first gets this long, so that easy answers show at once.
const PREVIEW: Duration = Duration::from_millis(250);

/// The answers and diagnostics of a root.
pub struct Analysis {
    pub grounding: Arc<Grounding>,
    /// Those that need no inference included, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    pub printed: String,
    /// Whether work has ended. Until then some values may be pending.
    pub is_final: bool,
    /// One for each instance of each query.
    values: Vec<Value>,
    /// The first observation that leaves no world.
    fatal_observation: Option<usize>,
    pub(super) plan: Arc<Plan>,
    probabilities: Arc<[f64]>,
    /// The limits under which salsa knows the grounding, if it does.
    key: Option<Limits>,
}

/// Answers a root's queries. If that takes long, `progress` gets what is known so far.
pub fn analyze(
    db: &dyn Db,
    root: File,
    limits: Limits,
    mut progress: Option<&mut dyn FnMut(Arc<Analysis>)>,
) -> Arc<Analysis> {
    let run =
        |key, progress: Option<&mut dyn FnMut(Arc<Analysis>)>, is_preview, budget: &Budget| {
            let (grounded, plan) =
                (queries::ground(db, root, key), queries::plan_queries(db, root, key));
            Run { db, root, grounded, plan, key: Some(key), is_preview, limits }
                .finish(progress, budget)
        };
    budget(db, limits, |budget| {
        let thorough = grounding_limits(limits);
        let Some(progress) = &mut progress else { return run(thorough, None, false, budget) };
        let brief = preview_limits(limits);
        let is_late = |it: &Fault| matches!(it.kind, FaultKind::Limit { limit: Limit::Time, .. });
        if !queries::ground(db, root, brief).grounding.faults.iter().any(is_late) {
            return run(brief, Some(progress), false, budget);
        }
        progress(run(brief, None, true, &budget.at_most(PREVIEW)));
        run(thorough, Some(progress), false, budget)
    })
}

/// Answers `goals` under all the root's evidence, once: nothing is remembered, and hints that
/// need inference of their own are not looked for.
pub fn answer(db: &dyn Db, root: File, goals: Goals, limits: Limits) -> Arc<Analysis> {
    budget(db, limits, |budget| {
        let request = Request { goals, ..OWN_QUERIES };
        let grounded =
            &Grounded::new(db, root, &request, &budget.at_most(grounding_limits(limits).time));
        let plan = &Arc::new(Plan::of_queries(&grounded.grounding, |it| Arc::new(Work::new(it))));
        Run { db, root, grounded, plan, key: None, is_preview: false, limits }.finish(None, budget)
    })
}

/// Frees what is remembered of a root that has been emptied. Salsa keeps a result until it
/// computes the next, and a grounding may be a thousand times the size of its text.
pub fn forget(db: &dyn Db, root: File, limits: Limits) {
    for key in [preview_limits(limits), grounding_limits(limits)] {
        queries::plan_queries(db, root, key);
        queries::plan_priors(db, root, key);
    }
}

/// Answers questions of any logic, exactly or else with bounds, reusing what `known` compiled.
pub fn solve(
    (logic, probabilities): (&Logic, &[f64]),
    questions: &[Question],
    evidence: &[Literal],
    known: Option<&Analysis>,
    budget: &Budget,
) -> Vec<Value> {
    let work_on = |problem: Arc<Problem>| {
        let done = known.and_then(|known| known.work_on(&problem));
        done.cloned().unwrap_or_else(|| Arc::new(Work::new(problem)))
    };
    let plan = Plan::new(logic, questions, evidence, work_on);
    plan.solve(probabilities, Estimating::Soon, budget, &mut || ());
    plan.values(probabilities, plan.conflict(budget).as_ref(), true)
}

/// Some time is kept back, so that endless grounding leaves the other queries their answers.
fn grounding_limits(limits: Limits) -> Limits {
    Limits { time: limits.time / 4 * 3, ..limits }
}

fn preview_limits(limits: Limits) -> Limits {
    Limits { time: PREVIEW.min(grounding_limits(limits).time), ..limits }
}

/// The way from a grounding to its analysis.
struct Run<'a> {
    db: &'a dyn Db,
    root: File,
    grounded: &'a Grounded,
    plan: &'a Arc<Plan>,
    key: Option<Limits>,
    is_preview: bool,
    limits: Limits,
}

impl Run<'_> {
    fn finish(
        &self,
        mut progress: Option<&mut dyn FnMut(Arc<Analysis>)>,
        budget: &Budget,
    ) -> Arc<Analysis> {
        let weights = source::weights(self.db, self.root);
        let probabilities: Arc<[f64]> = self.grounded.grounding.probabilities(weights).into();
        let estimating = if progress.is_some() { Estimating::Soon } else { Estimating::Late };
        self.plan.solve(&probabilities, estimating, budget, &mut || {
            if let Some(progress) = &mut progress {
                progress(self.snapshot(&probabilities, false));
            }
        });
        self.snapshot(&probabilities, !self.is_preview)
    }

    fn snapshot(&self, probabilities: &Arc<[f64]>, is_final: bool) -> Arc<Analysis> {
        let Self { db, root, grounded, plan, key, limits, .. } = *self;
        // Putting findings into words has time of its own, since inference may have used all.
        budget(db, Limits { time: limits.time / 10, ..limits }, |budget| {
            let conflict = plan.conflict(budget);
            let values = plan.values(probabilities, conflict.as_ref(), is_final);
            let grounding = &grounded.grounding;
            let findings = Findings {
                db,
                root,
                grounded,
                grounding,
                plan,
                values: &values,
                limits,
                is_final,
                wants_hints: key.is_some(),
                budget,
            };
            Arc::new(Analysis {
                diagnostics: findings.diagnostics(conflict.as_ref().map(|it| &*it.observations)),
                grounding: grounding.clone(),
                printed: grounded.printed.clone(),
                is_final,
                values,
                fatal_observation: conflict.map(|it| it.fatal),
                plan: plan.clone(),
                probabilities: probabilities.clone(),
                key,
            })
        })
    }
}

impl Analysis {
    /// Each query with the value of each of its instances.
    pub fn queries(&self) -> impl Iterator<Item = (&GroundQuery, &[Value])> {
        super::findings::by_query(&self.grounding, &self.values)
    }

    /// Why the values of one of the [`Analysis::queries`] cannot be shown as they are.
    pub fn doubt(&self, query: &GroundQuery) -> Option<Doubt> {
        let is_contradicted = self.fatal_observation.is_some_and(|fatal| fatal < query.given);
        match Doubt::of(&self.grounding, &query.faults) {
            // A statement that is left out might lift the contradiction, so none is claimed.
            Some(Doubt::LeftOut) if is_contradicted => Some(Doubt::Failed),
            doubt => doubt.max(is_contradicted.then_some(Doubt::Contradicted)),
        }
    }

    /// The probability of each outcome of the grounding.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// The outcomes that evidence bears on, with their exact probabilities given all of it.
    pub fn posteriors(&self) -> Vec<(Outcome, Probability)> {
        if self.fatal_observation.is_some()
            || self.grounding.observations.iter().any(|it| !it.faults.is_empty())
        {
            return Vec::new();
        }
        let observed = self.plan.parts.iter().filter(|part| !part.evidence.is_empty());
        let known = observed.filter_map(|part| {
            let posteriors = part.work.posteriors(&part.select(&self.probabilities))?;
            Some(part.outcomes.iter().copied().zip(posteriors))
        });
        known.flatten().collect()
    }

    /// For each observation, how likely it was beforehand, where the budget allows finding that.
    pub fn priors(&self, db: &dyn Db, root: File, budget: &Budget) -> Vec<Value> {
        let Some(key) = self.key else { return Vec::new() };
        let plan = queries::plan_priors(db, root, key);
        plan.solve(&self.probabilities, Estimating::Never, budget, &mut || ());
        plan.values(&self.probabilities, None, false)
    }

    /// The circuit that was compiled for exactly this problem, if there is one.
    pub fn circuit(&self, problem: &Problem) -> Option<&Circuit> {
        self.work_on(problem)?.compiled()?.circuit()
    }

    fn work_on(&self, problem: &Problem) -> Option<&Arc<Work>> {
        let works = self.plan.parts.iter().map(|part| &part.work);
        works.filter(|work| work.compiled().is_some()).find(|work| *work.problem == *problem)
    }
}
