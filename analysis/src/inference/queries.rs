//! The salsa queries between a program and its circuits.

use std::sync::Arc;

use problens_engine::compile::{Problem, Question};
use problens_engine::ground::Grounding;

use super::grounding::{Grounded, OWN_QUERIES, budget, index};
use super::plan::Plan;
use super::work::Work;
use crate::settings::Limits;
use crate::source::{Db, File};

/// The ground program of a root's queries and observations.
#[salsa::tracked(no_eq)]
pub(super) fn ground(db: &dyn Db, root: File, limits: Limits) -> Grounded {
    // Indexing takes linear time and cannot be cut short, so it comes before the clock starts.
    index(db, db.input(root));
    budget(db, limits, |budget| Grounded::new(db, root, &OWN_QUERIES, budget))
}

/// The plan for every instance of every query.
#[salsa::tracked(no_eq)]
pub(super) fn plan_queries(db: &dyn Db, root: File, limits: Limits) -> Arc<Plan> {
    Arc::new(Plan::of_queries(&ground(db, root, limits).grounding, |it| work_on(db, it)))
}

/// The plan for the prior of every observed atom.
#[salsa::tracked(no_eq)]
pub(super) fn plan_priors(db: &dyn Db, root: File, limits: Limits) -> Plan {
    let Grounding { logic, observations, .. } = &*ground(db, root, limits).grounding;
    let questions: Vec<_> =
        observations.iter().map(|it| Question { literal: it.literal, given: 0 }).collect();
    Plan::new(logic, &questions, &[], |it| work_on(db, it))
}

/// A problem is its own identity, so a plan made again finds the work on each unchanged part.
#[salsa::tracked]
struct Posed<'db> {
    problem: Arc<Problem>,
}

fn work_on(db: &dyn Db, problem: Arc<Problem>) -> Arc<Work> {
    compilation(db, Posed::new(db, problem)).clone()
}

#[salsa::tracked(no_eq)]
fn compilation<'db>(db: &'db dyn Db, posed: Posed<'db>) -> Arc<Work> {
    Arc::new(Work::new(posed.problem(db).clone()))
}
