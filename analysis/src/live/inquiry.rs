//! Grounds and answers the atom under the cursor, reusing the analysis where it can.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::compile::Question;
use problens_engine::ground::{Detail, GroundQuery, Grounding, Instance, TermId};
use problens_engine::logic::Literal;

use crate::explain::Subject;
use crate::inference::{self, Analysis, Doubt, Goal, Value};
use crate::source::{self, AtomAt, Db, File, Role};

/// One goal with everything needed to answer it.
pub(super) struct Inquiry<'a> {
    pub(super) grounding: Arc<Grounding>,
    pub(super) probabilities: Vec<f64>,
    /// Whether some instance holds; unknown if the goal cannot run without a caller.
    pub(super) any: Option<Literal>,
    pub(super) instances: Vec<Instance>,
    pub(super) query: GroundQuery,
    /// The observations that the goal is conditioned on.
    pub(super) evidence: Vec<Literal>,
    pub(super) doubt: Option<Doubt>,
    /// What the analysis already found for `any`.
    answered: Option<Value>,
    analysis: Option<&'a Analysis>,
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(
        db: &dyn Db,
        root: File,
        analysis: Option<&'a Analysis>,
        atom: AtomAt,
        budget: &Budget,
    ) -> Option<Self> {
        let program = source::program(db, root);
        let goal = program.term(atom.site);
        let about = |grounding: &Arc<Grounding>, query: &GroundQuery, given: usize| Self {
            grounding: grounding.clone(),
            probabilities: grounding.probabilities(source::weights(db, root)),
            any: Some(query.any),
            instances: query.instances.clone(),
            query: query.clone(),
            evidence: grounding.observations[..given].iter().map(|it| it.literal).collect(),
            doubt: Doubt::of(grounding, &query.faults),
            answered: None,
            analysis,
        };
        if let Some(analysis) = analysis.filter(|_| !goal.has_variables())
            && let Some((query, [value])) =
                analysis.queries().find(|(query, _)| query.goal == Some(atom.site))
        {
            let answered = Some(*value).filter(|value| *value != Value::Pending);
            let any = Some(query.instances[0].literal);
            return Some(Self { any, answered, ..about(&analysis.grounding, query, query.given) });
        }

        let grounding =
            inference::ask(db, root, Goal::At(atom.site), Detail::Simplified, true, budget);
        let in_order = program.observes_in_order && atom.role == Role::Query;
        let given = grounding.observations.partition_point(|it| !in_order || it.goal < atom.site);
        let asked = about(&grounding, grounding.queries.first()?, given);
        if asked.doubt <= Some(Doubt::LeftOut) || !goal.has_variables() {
            return Some(asked);
        }

        // A rule that needs its caller's bindings fails alone, which is no mistake.
        let reached = match analysis {
            Some(analysis) => analysis.grounding.clone(),
            None => inference::ask_queries(db, root, budget),
        };
        let instances = reached.reached(goal);
        let all_faults: Vec<_> = (0..reached.faults.len()).collect();
        let doubt = Doubt::of(&reached, &all_faults);
        let Some(query) = reached.queries.first().filter(|_| doubt <= Some(Doubt::LeftOut)) else {
            return Some(asked);
        };
        Some(Self {
            any: None,
            instances,
            doubt,
            ..about(&reached, query, reached.observations.len())
        })
    }

    /// The goal as something to explain, if it can run without a caller.
    pub(super) fn subject<'b>(&'b self, db: &'b dyn Db, root: File) -> Option<Subject<'b>> {
        let Self { grounding, probabilities, evidence, analysis, .. } = self;
        Some(Subject {
            db,
            root,
            grounding,
            probabilities,
            goal: self.any?,
            evidence,
            analysis: *analysis,
        })
    }

    /// The probability that some instance holds, given the evidence.
    pub(super) fn posterior(&self, budget: &Budget) -> Option<Value> {
        self.answered.or_else(|| self.solve(&[self.any?], &self.evidence, budget).pop())
    }

    /// The same without the evidence.
    pub(super) fn prior(&self, budget: &Budget) -> Option<Value> {
        self.solve(&[self.any?], &[], budget).pop()
    }

    /// The instances that may hold given the evidence, the likeliest first.
    pub(super) fn ranked_instances(&self, budget: &Budget) -> Vec<(TermId, Value)> {
        let literals: Vec<_> = self.instances.iter().map(|it| it.literal).collect();
        let values = self.solve(&literals, &self.evidence, budget);
        Value::ranked(self.instances.iter().map(|it| it.term).zip(values))
    }

    fn solve(&self, literals: &[Literal], evidence: &[Literal], budget: &Budget) -> Vec<Value> {
        let questions: Vec<_> =
            literals.iter().map(|&literal| Question { literal, given: evidence.len() }).collect();
        inference::solve(
            (&self.grounding.logic, &self.probabilities),
            &questions,
            evidence,
            self.analysis,
            budget,
        )
    }
}
