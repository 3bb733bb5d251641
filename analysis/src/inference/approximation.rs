//! Bounds and estimates for the queries whose grounding was given up, or reads a distribution.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::estimate::{Approximation, Approximator, Marginal};
use problens_engine::ground::{Fault, FaultKind, Goals, GroundQuery, Grounding};
use problens_engine::ground::{Instance, TermId, Unfolding};
use problens_engine::logic::Literal;
use problens_engine::program::Site;
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::Doubt;
use super::faults;
use super::findings::by_query;
use super::grounding::{Grounder, index, notation};
use crate::diagnostic::{Code, Diagnostic};
use crate::phrase::quoted;

/// Estimates use the same worlds every time, so that they do not change for no reason.
const SEED: u64 = 0;

/// Work in progress on some queries of a grounding.
pub(crate) struct Approximating<'a> {
    grounder: Grounder<'a>,
    grounding: &'a Grounding,
    /// The positions of the queries.
    positions: Vec<usize>,
    approximator: Approximator,
}

/// All the queries of a grounding, with what has been approximated in place of what it lacks.
pub(crate) struct Approximated {
    /// Has the queries and the names of their instances, and no logic.
    pub(crate) listing: Arc<Grounding>,
    pub(crate) marginals: Vec<Marginal>,
    /// What approximating has found wrong with a query, by its place and term.
    pub(crate) doubts: FxHashMap<(Option<Site>, TermId), Doubt>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// Whether a query with these faults has nothing wrong with it but that it cannot be grounded.
pub(super) fn is_out_of_reach(grounding: &Grounding, faults: &[usize]) -> bool {
    let faults = || faults.iter().map(|it| &grounding.faults[*it]);
    faults().any(stops_grounding) && faults().all(|it| stops_grounding(it) || it.is_broken())
}

fn stops_grounding(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Limit { .. } | FaultKind::ReadsValue)
}

impl<'a> Approximating<'a> {
    /// `None` if no query needs it. `goals` are those that were grounded.
    pub(crate) fn start(
        grounder: Grounder<'a>,
        grounding: &'a Grounding,
        goals: Goals,
        budget: &Budget,
    ) -> Option<Self> {
        let queries = grounding.queries.iter().enumerate();
        let (positions, queries): (Vec<_>, Vec<_>) =
            queries.filter(|it| is_out_of_reach(grounding, &it.1.faults)).unzip();
        if queries.is_empty() {
            return None;
        }
        let (index, host) = (index(grounder.db, grounder.db.input(grounder.root)), grounder.host());
        let unfolding =
            Unfolding::new(index, (goals, grounding), (&queries, SEED), &host, &budget.share(4));
        Some(Self { grounder, grounding, positions, approximator: Approximator::new(unfolding) })
    }

    /// Does one round. Returns whether another could tell more.
    pub(crate) fn refine(&mut self, budget: &Budget) -> bool {
        let host = self.grounder.host();
        self.grounder.stage("estimate", || self.approximator.refine(&host, budget))
    }

    /// What is known so far, beside the `marginals` of the grounding's own instances.
    pub(crate) fn result(&self, marginals: &[Marginal]) -> Approximated {
        let grounding = self.grounding;
        let (mut queries, mut all, mut diagnostics) = (Vec::new(), Vec::new(), Vec::new());
        let mut doubts = FxHashMap::default();
        for (position, (query, marginals)) in by_query(grounding, marginals).enumerate() {
            let mut query = query.clone();
            all.extend_from_slice(marginals);
            if let Ok(number) = self.positions.binary_search(&position) {
                let found = self.approximator.approximation(number);
                let doubt = self.judge(&query, &found, &mut diagnostics);
                doubts.extend(doubt.map(|it| ((query.goal, query.term), it)));
                if found.instances.iter().any(|it| !it.1.is_unknown()) {
                    query.faults.retain(|it| !stops_grounding(&grounding.faults[*it]));
                    let instance = |it: &(_, _)| Instance { term: it.0, literal: Literal::FALSE };
                    query.instances = found.instances.iter().map(instance).collect();
                    all.extend(found.instances.into_iter().map(|it| it.1));
                }
            }
            queries.push(query);
        }
        let mut told = FxHashSet::default();
        diagnostics.retain(|it: &Diagnostic| told.insert((it.code, it.span)));
        let listing = Arc::new(self.approximator.unfolding().listing(queries));
        Approximated { listing, marginals: all, doubts, diagnostics }
    }

    /// The doubt that approximating a query has raised, with what the user must be told of it.
    fn judge(
        &self,
        query: &GroundQuery,
        found: &Approximation,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Doubt> {
        let (Grounder { db, root, .. }, grounding) = (self.grounder, self.grounding);
        // Only then is sampling the one way, and no warning of a limit is there already.
        let is_continuous = Doubt::of(grounding, &query.faults) == Some(Doubt::Continuous);
        let span = || faults::query_span(db, root, grounding, query);
        if let Some(faulty) = &found.faulty {
            let told = faulty.faults.iter().filter(|it| it.is_mistake() || is_continuous);
            let count = diagnostics.len();
            diagnostics
                .extend(told.filter_map(|it| faults::diagnostic(db, root, faulty, it, &span)));
            if diagnostics.len() > count {
                return Some(Doubt::Failed);
            }
        }
        let goal = quoted(grounding.display(query.term, notation(db, root)));
        if found.instances.iter().any(|it| it.1 == Marginal::Contradicted) {
            let message = format!("the observations that {goal} is given hold in no world");
            diagnostics.push(Diagnostic::new(Code::ContradictoryEvidence, span(), message));
            return Some(Doubt::Contradicted);
        }
        if is_continuous && found.instances.iter().all(|it| it.1.is_unknown()) {
            let tried = self.approximator.worlds_tried();
            let message = format!(
                "{goal} reads a distribution, so it is sampled, but of {tried} worlds too few met the evidence and were run to their end"
            );
            diagnostics.push(Diagnostic::new(Code::LimitExceeded, span(), message));
        }
        found.is_doubtful.then_some(Doubt::LeftOut)
    }
}
