//! Everything that running a root finds.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::ground::{
    Fault, FaultKind, Goals, GroundQuery, GroundRequest, Grounding, Limit,
};
use problens_engine::logic::Outcome;
use problens_engine::program::Site;
use problens_engine::real::Probability;
use problens_engine::solver::{Conflict, GroundStrategy, Plan, Solver};

use super::approximation::{Approximated, Approximating, is_out_of_reach};
use super::doubt::Doubt;
use super::findings::{self, Findings};
use super::grounding::{Grounded, Grounder, OWN_QUERIES, budget, index};
use super::queries::{self, Asked};
use super::schedule;
use crate::checks;
use crate::diagnostic::{Code, Diagnostic};
use crate::learn::Learning;
use crate::settings::Limits;
use crate::source::{self, Db, FileId};

/// While someone watches, grounding first gets this long, so that easy answers show at once.
const PREVIEW: Duration = Duration::from_millis(250);
/// What cannot be grounded gets about this long before the other queries have their turn.
const FIRST_APPROXIMATION: Duration = Duration::from_millis(100);

/// The answers and diagnostics of a program.
pub struct Inference {
    /// Those that need no inference included, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// What the program printed.
    pub printed: String,
    /// Whether work has ended. Until then some answers may be missing, or only bounds.
    pub is_final: bool,
    pub(crate) solver: Solver,
    pub(crate) learning: Option<Arc<Learning>>,
    /// One for each instance of each query.
    marginals: Vec<Marginal>,
    /// Stands in for those and the grounding's queries, if some could not be grounded.
    approximated: Option<Approximated>,
    conflict: Option<Conflict>,
    /// The limits under which salsa knows the grounding, if it does.
    key: Option<Limits>,
    strategy: OnceLock<Result<GroundStrategy, Doubt>>,
    /// Whether the marginals are those under a strategy.
    is_decided: bool,
}

/// Gets what is known so far.
type Watcher<'a> = Option<&'a mut dyn FnMut(Arc<Inference>)>;

/// Answers a root's queries. If that takes long, `progress` is told on the way.
pub(crate) fn infer(
    db: &dyn Db,
    root: FileId,
    limits: Limits,
    mut progress: Watcher,
) -> Arc<Inference> {
    let grounder = Grounder::prepared(db, root, limits);
    let run = |key, limits| InferenceRun {
        grounder,
        grounded: queries::ground(db, root, key),
        solver: queries::solver(db, root, key, Asked::Queries),
        goals: Some(Goals::Queries),
        key: Some(key),
        limits,
    };
    budget(db, limits, |budget| {
        let (brief, thorough) = (preview_limits(limits), grounding_limits(limits));
        let Some(progress) = &mut progress else {
            return run(thorough, limits).finish(None, budget);
        };
        let is_late = |it: &Fault| matches!(it.kind, FaultKind::Limit { limit: Limit::Time, .. });
        let Grounded { grounding, learning, .. } = queries::ground(db, root, brief);
        let is_fitted = learning.as_ref().is_none_or(|it| it.stop.is_none());
        if is_fitted && !grounding.faults.iter().any(is_late) {
            return run(brief, limits).finish(Some(progress), budget);
        }
        let preview = run(brief, limits);
        preview.solver.solve(&budget.at_most(PREVIEW));
        let approximating = preview.approximate_briefly(&budget.at_most(PREVIEW));
        progress(preview.snapshot(approximating.as_ref(), false));
        run(thorough, limits).finish(Some(progress), budget)
    })
}

/// Answers `goals` under all the root's evidence, once: nothing is remembered, and hints that
/// need inference of their own are not looked for.
pub(crate) fn answer(db: &dyn Db, root: FileId, goals: Goals, limits: Limits) -> Arc<Inference> {
    let grounder = Grounder::prepared(db, root, limits);
    budget(db, limits, |budget| {
        let request = GroundRequest { goals, ..OWN_QUERIES };
        let grounded = grounder.ground(&request, &budget.at_most(grounding_limits(limits).time));
        let plan = Plan::of_queries(grounded.grounding.clone(), grounder.compiler.clone());
        let (grounded, solver) = (&grounded, &grounder.weigh(Arc::new(plan)));
        InferenceRun { grounder, grounded, solver, goals: Some(goals), key: None, limits }
            .finish(None, budget)
    })
}

/// Finishes a solver whose first questions are the instances of the grounding's queries. What
/// could not be grounded is left without an answer.
pub(crate) fn conclude(
    grounder: Grounder,
    grounded: &Grounded,
    solver: &Solver,
    limits: Limits,
    budget: &Budget,
) -> Arc<Inference> {
    InferenceRun { grounder, grounded, solver, goals: None, key: None, limits }.finish(None, budget)
}

/// Frees what is remembered of a root that has been emptied. Salsa keeps a result until it
/// computes the next, and a grounding may be a thousand times the size of its text.
pub(crate) fn forget(db: &dyn Db, root: FileId, limits: Limits) {
    for key in [preview_limits(limits), grounding_limits(limits)] {
        queries::solver(db, root, key, Asked::Queries);
        queries::solver(db, root, key, Asked::Priors);
    }
}

impl<'a> Grounder<'a> {
    /// Does the stages that take linear time and cannot be cut short, before the clock starts.
    pub(crate) fn prepared(db: &'a dyn Db, root: FileId, limits: Limits) -> Self {
        let grounder = Self::new(db, root, limits);
        grounder.stage("parse", || source::program(db, root));
        grounder.stage("index", || index(db, db.input(root)));
        grounder
    }
}

/// Some time is kept back, so that endless grounding leaves the other queries their answers.
fn grounding_limits(limits: Limits) -> Limits {
    Limits { time: limits.time / 4 * 3, ..limits }
}

fn preview_limits(limits: Limits) -> Limits {
    Limits { time: PREVIEW.min(grounding_limits(limits).time), ..limits }
}

/// The way from a grounding to its inference.
struct InferenceRun<'a> {
    grounder: Grounder<'a>,
    grounded: &'a Grounded,
    solver: &'a Solver,
    /// Those that were grounded, if any that could not be are to be approximated.
    goals: Option<Goals<'a>>,
    key: Option<Limits>,
    limits: Limits,
}

impl<'a> InferenceRun<'a> {
    fn finish(&self, mut progress: Watcher, budget: &Budget) -> Arc<Inference> {
        let is_watched = progress.is_some();
        let mut report = |approximating: Option<&Approximating>| {
            progress.iter_mut().for_each(|progress| progress(self.snapshot(approximating, false)));
        };
        let mut approximating = self.approximate_briefly(budget);
        let share = budget.share(1 + usize::from(approximating.is_some()));
        schedule::run(self.solver, self.limits.time, is_watched, &share, &mut || {
            report(approximating.as_ref())
        });
        if let Some(approximating) = &mut approximating {
            // Each round is twice as long as the last, so there are few.
            while approximating.refine(budget) {
                report(Some(approximating));
            }
        }
        self.snapshot(approximating.as_ref(), true)
    }

    /// Does the first rounds on the queries that could not be grounded, if there are any.
    fn approximate_briefly(&self, budget: &Budget) -> Option<Approximating<'a>> {
        let (grounding, start) = (&self.grounded.grounding, budget.now());
        let mut approximating =
            Approximating::start(self.grounder, grounding, self.goals?, budget)?;
        while approximating.refine(budget) && budget.now() - start < FIRST_APPROXIMATION {}
        Some(approximating)
    }

    fn snapshot(&self, approximating: Option<&Approximating>, is_final: bool) -> Arc<Inference> {
        let Self { grounder, grounded, solver, key, limits, .. } = *self;
        let Grounder { db, root, .. } = grounder;
        let mut checked = grounder.stage("check", || checks::diagnostics(db, root));
        // Putting findings into words has time of its own, since inference may have used all.
        budget(db, Limits { time: limits.time / 10, ..limits }, |budget| {
            let conflict = solver.conflict(budget);
            let marginals = solver.marginals(conflict.as_ref(), budget);
            let mut approximated = approximating.map(|it| it.result(&marginals));
            let found = approximated.iter_mut().flat_map(|it| std::mem::take(&mut it.diagnostics));
            checked.extend(found.filter(|it| is_final || it.code != Code::LimitExceeded));
            let findings = Findings {
                db,
                root,
                grounder,
                grounded,
                grounding: &grounded.grounding,
                solver,
                marginals: &marginals,
                limits,
                is_final,
                wants_hints: key.is_some(),
                budget,
            };
            let diagnostics = findings.diagnostics(checked, conflict.as_ref());
            let (printed, solver) = (grounded.printed.clone(), solver.clone());
            let learning = grounded.learning.clone();
            let (strategy, is_decided) = (OnceLock::new(), false);
            Arc::new(Inference {
                diagnostics,
                printed,
                is_final,
                solver,
                learning,
                marginals,
                approximated,
                conflict,
                key,
                strategy,
                is_decided,
            })
        })
    }
}

impl Inference {
    /// Whether its queries or the program's utilities reach a decision.
    pub fn has_decisions(&self) -> bool {
        self.grounding().decisions().next().is_some()
    }

    pub(crate) fn grounding(&self) -> &Arc<Grounding> {
        self.solver.grounding()
    }

    /// What prints the terms of the [`Inference::queries`].
    pub(crate) fn names(&self) -> &Arc<Grounding> {
        self.approximated.as_ref().map_or(self.grounding(), |it| &it.listing)
    }

    /// Whether the query at `site` could not be grounded, so that its instances have no literals.
    pub(crate) fn is_approximated(&self, site: Site) -> bool {
        let mut asked = self.grounding().queries.iter().filter(|it| it.goal == Some(site));
        self.approximated.is_some() && asked.any(|it| is_out_of_reach(self.grounding(), &it.faults))
    }

    /// One for each instance of each of the [`Inference::queries`].
    pub(super) fn marginals(&self) -> &[Marginal] {
        self.approximated.as_ref().map_or(&self.marginals, |it| &it.marginals)
    }

    /// Each query with the marginal of each of its instances.
    pub(crate) fn queries(&self) -> impl Iterator<Item = (&GroundQuery, &[Marginal])> {
        findings::by_query(self.names(), self.marginals())
    }

    /// Why the marginals of one of the [`Inference::queries`] cannot be shown as they are.
    pub(crate) fn doubt(&self, query: &GroundQuery) -> Option<Doubt> {
        let found =
            self.approximated.as_ref().and_then(|it| it.doubts.get(&(query.goal, query.term)));
        self.doubt_given(&query.faults, query.given).max(found.copied())
    }

    /// The same for whatever has these faults and is given all the observations.
    pub(crate) fn doubt_given_all(&self, faults: &[usize]) -> Option<Doubt> {
        self.doubt_given(faults, self.grounding().observations.len())
    }

    /// The best strategy that the first `budget` to ask for it has found.
    pub(crate) fn strategy(&self, budget: &Budget) -> Result<&GroundStrategy, Doubt> {
        let search = || {
            self.doubt_given_all(&self.grounding().utility_faults).map_or(Ok(()), Err)?;
            let best = self.solver.best_strategy(budget).map_err(|_| Doubt::TooCostly)?;
            best.ok_or(Doubt::Contradicted)
        };
        self.strategy.get_or_init(search).as_ref().map_err(|doubt| *doubt)
    }

    /// The answers under a [`Inference::strategy`].
    pub(crate) fn under(&self, strategy: &GroundStrategy, budget: &Budget) -> Self {
        let solver = self.solver.under(strategy);
        let (diagnostics, printed, learning, conflict, key, strategy) = Default::default();
        let (marginals, is_final) = (solver.marginals(None, budget), self.is_final);
        Self {
            diagnostics,
            printed,
            is_final,
            solver,
            learning,
            marginals,
            approximated: None,
            conflict,
            key,
            strategy,
            is_decided: true,
        }
    }

    fn doubt_given(&self, faults: &[usize], given: usize) -> Option<Doubt> {
        let is_contradicted = self.conflict.as_ref().is_some_and(|it| it.contradicts(given));
        let doubts = faults.iter().filter_map(|it| Doubt::of(self.grounding(), &[*it]));
        match doubts.filter(|it| !self.is_decided || *it != Doubt::Undecided).max() {
            // A statement that is left out might lift the contradiction, so none is claimed.
            Some(Doubt::LeftOut) if is_contradicted => Some(Doubt::Failed),
            doubt => doubt.max(is_contradicted.then_some(Doubt::Contradicted)),
        }
    }

    /// Whether no fault bears on the observations.
    pub(crate) fn has_sound_evidence(&self) -> bool {
        self.grounding().observations.iter().all(|it| it.faults.is_empty())
    }

    /// The outcomes that evidence bears on, with their exact probabilities given all of it.
    pub(crate) fn posteriors(&self, budget: &Budget) -> Vec<(Outcome, Probability)> {
        let is_known = self.conflict.is_none() && self.has_sound_evidence();
        if is_known { self.solver.posteriors(budget) } else { Vec::new() }
    }

    /// For each observation, how likely it was beforehand, where `time` allows finding that.
    pub(crate) fn priors(&self, db: &dyn Db, root: FileId, time: Duration) -> Vec<Marginal> {
        let Some(key) = self.key else { return Vec::new() };
        let solver = queries::solver(db, root, key, Asked::Priors);
        budget(db, Limits { time, ..key }, |budget| {
            solver.attempt(time).compile_all(budget);
            solver.marginals(None, budget)
        })
    }
}
