//! The section on an atom that has no finite grounding, or reads a distribution.

use std::sync::Arc;

use problens_engine::estimate::Marginal;
use problens_engine::ground::{Goals, GroundQuery, Grounding, TermId};
use problens_engine::program::{Site, Term};

use super::page::Page;
use crate::inference::{Approximating, Doubt};

/// The instances of a goal with what is known of them, and the grounding that names them.
pub(super) struct Estimated {
    pub(super) names: Arc<Grounding>,
    pub(super) instances: Vec<(TermId, Marginal)>,
}

impl Page<'_> {
    /// What the inference has approximated for the query at `site`.
    pub(super) fn approximated_query(&self, site: Site) -> Option<Estimated> {
        let inference = self.inference.filter(|it| it.is_approximated(site))?;
        let (query, marginals) = inference.queries().find(|it| it.0.goal == Some(site))?;
        Estimated::of(inference.names(), query, marginals)
            .filter(|_| inference.doubt(query).is_none())
    }

    /// Approximates the one query of a grounding, which is of `goal`, for half of the time left.
    pub(super) fn approximate(&self, goal: Term, grounding: &Grounding) -> Option<Estimated> {
        let (goals, budget) = (Goals::These(&[goal]), self.budget.share(2));
        let mut approximating = Approximating::start(self.grounder, grounding, goals, &budget)?;
        while approximating.refine(&budget) {}
        let found = approximating.result(&[]);
        let query = found.listing.queries.first()?;
        let is_sound = found.doubts.is_empty() && Doubt::of(grounding, &query.faults).is_none();
        Estimated::of(&found.listing, query, &found.marginals).filter(|_| is_sound)
    }
}

impl Estimated {
    fn of(names: &Arc<Grounding>, query: &GroundQuery, marginals: &[Marginal]) -> Option<Self> {
        let instances = query.instances.iter().map(|it| it.term).zip(marginals.iter().cloned());
        Some(Self { names: names.clone(), instances: instances.collect() })
            .filter(|it| !it.instances.is_empty())
    }
}
