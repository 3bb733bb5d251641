//! What every section of a hover is written from.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::ground::{Detail, Grounding};
use problens_engine::program::Term;
use problens_engine::solver::Solver;

use crate::editing::Scope;
use crate::inference::{Doubt, Grounder, Inference, OWN_QUERIES};
use crate::markup::Markup;
use crate::number;
use crate::settings::Settings;
use crate::source::{Db, FileId, Span, TextRange, TextSize};

pub(super) const LONGEST_ATOM: usize = 120;

/// What a section is about, and its text.
pub(super) type Section = (TextRange, String);

pub(super) struct Page<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: FileId,
    pub(super) scope: &'a Scope<'a>,
    pub(super) offset: TextSize,
    pub(super) grounder: Grounder<'a>,
    pub(super) inference: Option<&'a Inference>,
    pub(super) settings: &'a Settings,
    pub(super) markup: Markup,
    /// Gives the URL of a place, if the editor follows links.
    pub(super) locate: &'a dyn Fn(Span) -> Option<serde_json::Value>,
    pub(super) budget: Budget<'a>,
}

impl Page<'_> {
    pub(super) fn number(&self, marginal: &Marginal) -> String {
        number::marginal(marginal, self.settings.digits)
    }

    /// The grounding of a goal by itself, if that is whole.
    pub(super) fn ground(
        &self,
        goal: Term,
        detail: Detail,
        budget: &Budget,
    ) -> Option<Arc<Grounding>> {
        let grounding = self.grounder.ground_alone(goal, detail, budget);
        let doubt = Doubt::of(&grounding, &grounding.queries.first()?.faults);
        (doubt <= Some(Doubt::LeftOut)).then_some(grounding)
    }

    /// A solver on the grounding of the program's own queries.
    pub(super) fn queried(&self, budget: &Budget) -> Solver {
        let anew = || self.grounder.solver(self.grounder.ground(&OWN_QUERIES, budget).grounding);
        self.inference.map_or_else(anew, |it| it.solver.clone())
    }
}
