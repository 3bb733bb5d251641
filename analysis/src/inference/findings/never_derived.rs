//! `never-derived`: a query that no world satisfies, and where its proofs stop.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, GroundQuery};
use problens_engine::logic::Literal;
use problens_engine::program::{Shape, Site, Term};
use rustc_hash::FxHashSet;

use super::{Findings, REMARK_STEPS, by_query};
use crate::diagnostic::{Code, Diagnostic};
use crate::inference::grounding::notation;
use crate::reasons::{self, Obstacle, RuleIndex};
use crate::source;
use problens_engine::lock::lock;

/// Finding where proofs stop grounds again, so it is done for only this many queries.
const MOST_EXPLAINED: usize = 8;

impl Findings<'_> {
    pub(super) fn never_derived(&self) -> Vec<Diagnostic> {
        // A query with a body is asked many times, and is at fault only if it always fails.
        let mut failing = BTreeMap::new();
        for (query, values) in by_query(self.grounding, self.marginals) {
            let Some(goal) = query.goal else { continue };
            // An answer that only the evidence or an intervention makes 0 is no mistake.
            let never = query.instances.iter().zip(values).all(|(instance, value)| {
                let is_free =
                    query.given == 0 && self.grounding.actual(instance.literal) == instance.literal;
                instance.literal == Literal::FALSE || is_free && value.is_impossible()
            });
            let first = failing.entry(goal).or_insert(Some(query));
            first.take_if(|_| !never || !query.faults.is_empty());
        }
        let failing = failing.into_iter().filter_map(|(goal, query)| Some((goal, query?)));
        // The tables of a network rule many of its states out, and to ask for one is no mistake.
        let program = source::program(self.db, self.root);
        let is_state = LazyCell::new(|| source::declared_states(self.db, self.root));
        let failing = failing.filter(|(goal, _)| !is_state(program.term(*goal)));
        let budget = self.budget.turn(REMARK_STEPS);
        let rules = LazyCell::new(|| RuleIndex::new(program));
        let report = |(index, (goal, query))| {
            let obstacles = if index < MOST_EXPLAINED {
                self.obstacles(goal, query, || &rules, &budget)
            } else {
                Vec::new()
            };
            self.never(goal, query, obstacles)
        };
        failing.enumerate().map(report).collect()
    }

    fn obstacles<'r>(
        &'r self,
        goal: Site,
        query: &GroundQuery,
        rules: impl Fn() -> &'r RuleIndex<'r>,
        budget: &Budget,
    ) -> Vec<Obstacle> {
        let (db, root) = (self.db, self.root);
        let program = source::program(db, root);
        let term = program.term(goal);
        let is_bound_by_body = term.has_variables() && query.is_ground;
        if is_bound_by_body || term.shape() == Shape::Compound("\\+") {
            return Vec::new();
        }
        let ground = |term: Term| self.grounder.ground_alone(term, Detail::Simplified, budget);
        let find = || reasons::why_not(rules(), term, notation(db, root), &ground, budget);
        lock(&self.grounded.obstacles).entry(goal).or_insert_with(find).clone()
    }

    fn never(&self, goal: Site, query: &GroundQuery, mut obstacles: Vec<Obstacle>) -> Diagnostic {
        let span = |site| source::span(self.db, self.root, site);
        let message = format!("{} holds in no world", self.quote(query.term));
        let mut diagnostic = Diagnostic::new(Code::NeverDerived, span(goal), message);
        // Several rules may lead to the same one.
        let mut seen = FxHashSet::default();
        obstacles.retain(|it| seen.insert((it.site, it.message.clone())));
        for obstacle in obstacles {
            match obstacle.site {
                Some(site) => diagnostic = diagnostic.with_related(span(site), obstacle.message),
                None if obstacle.depth == 0 => {
                    diagnostic.message += &format!(": {}", obstacle.message)
                }
                None => {}
            }
        }
        diagnostic
    }
}
