//! The salsa queries between a program and its solver.

use std::sync::Arc;

use problens_engine::compile::Question;
use problens_engine::solver::{Plan, Solver};

use super::grounding::{Grounded, Grounder, OWN_QUERIES, budget, index};
use crate::settings::Limits;
use crate::source::{Db, FileId};

/// The ground program of a root's queries and observations.
#[salsa::tracked(no_eq)]
pub(super) fn ground(db: &dyn Db, root: FileId, limits: Limits) -> Grounded {
    // Indexing takes linear time and cannot be cut short, so it comes before the clock starts.
    index(db, db.input(root));
    budget(db, limits, |budget| Grounder::new(db, root, limits).ground(&OWN_QUERIES, budget))
}

/// What a remembered solver is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Asked {
    /// Every instance of every query.
    Queries,
    /// The prior of every observation.
    Priors,
}

#[salsa::tracked(no_eq)]
pub(super) fn solver(db: &dyn Db, root: FileId, limits: Limits, asked: Asked) -> Solver {
    Grounder::new(db, root, limits).weigh(plan(db, root, limits, asked).clone())
}

/// Salsa keeps the last plan until it has the next, so that finds its compiled parts still there.
#[salsa::tracked(no_eq)]
fn plan(db: &dyn Db, root: FileId, limits: Limits, asked: Asked) -> Arc<Plan> {
    let grounding = ground(db, root, limits).grounding.clone();
    let compiler = Grounder::new(db, root, limits).compiler.clone();
    Arc::new(match asked {
        Asked::Queries => Plan::of_queries(grounding, compiler),
        Asked::Priors => {
            let observed = grounding.observations.iter().map(|it| it.literal);
            let questions = observed.map(|literal| Question { literal, given: 0 }).collect();
            Plan::new(grounding, questions, 0, compiler)
        }
    })
}
