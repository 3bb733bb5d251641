//! The few lines of an explanation that fit a hover.

use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::explain::SetSearch;
use problens_engine::ground::{Detail, Goals, GroundRequest};

use super::page::Page;
use crate::explain::{
    CoinRows, ExplainedGoal, FactSet, Namer, Prover, TreeLine, influence, wording,
};
use crate::inference::{Doubt, OWN_QUERIES};
use crate::source::Role;

/// The most facts of one set, and the most lines of one tree.
const MOST_FACTS: usize = 5;
const MOST_LINES: usize = 7;
/// Steps for counting witnesses: a few milliseconds' worth.
const COUNTING_STEPS: u64 = 30_000;
/// Steps for finding the rows that coins stand for, which is enough for some thousands of rows.
const ROW_STEPS: u64 = 500_000;
/// Past this size of a compiled form, passes over it would take longer than a hover should.
const MOST_BYTES: usize = 5_000_000;
/// For each part that needs grounding or compiling of its own, which cannot be foreseen.
const EXTRA_TIME: Duration = Duration::from_millis(250);

impl Page<'_> {
    /// The paragraphs that come after an atom's numbers.
    pub(super) fn why(
        &self,
        subject: ExplainedGoal,
        role: Role,
        posterior: &Marginal,
        prior: &Marginal,
    ) -> Vec<String> {
        if prior.is_impossible() {
            let obstacles = subject.obstacles(&self.extra());
            return Vec::from_iter(self.tree(wording::NEVER_DERIVED, &obstacles));
        } else if prior.exact().is_some_and(|it| it.is_certain()) {
            return Vec::from_iter(self.proof(subject));
        }
        let rows = self.rows(subject);
        let subject = ExplainedGoal { namer: subject.namer.with_rows(&rows), ..subject };
        let is_small = subject.explainer.size().is_some_and(|bytes| bytes <= MOST_BYTES);
        let mut paragraphs = Vec::new();
        if role != Role::Observation && posterior.is_impossible() {
            let observations = subject.ruling_out(&self.extra()).unwrap_or_default();
            paragraphs.extend(self.tree(wording::RULED_OUT, &observations));
        } else if !is_one_coin(subject) {
            paragraphs.extend(self.witnesses(subject, prior));
            paragraphs.extend(is_small.then(|| self.influence(subject)).flatten());
        } else if role != Role::Fact {
            paragraphs.extend(self.witnesses(subject, prior));
        }
        if role == Role::Observation && is_small {
            paragraphs.extend(self.world(subject));
        }
        paragraphs
    }

    /// Rows are certain, so only a grounding as written has them.
    fn rows(&self, ExplainedGoal { goal, namer, explainer }: ExplainedGoal) -> CoinRows {
        let written = CoinRows::may_exist(self.grounder, explainer.grounding()).then(|| {
            let (goals, detail) = (Goals::These(&[goal]), Detail::AsWritten);
            let request = GroundRequest { goals, detail, ..OWN_QUERIES };
            self.grounder.ground(&request, &self.extra().turn(ROW_STEPS)).grounding
        });
        let whole =
            written.filter(|it| Doubt::of(it, &it.queries[0].faults) <= Some(Doubt::LeftOut));
        whole.map(|it| namer.rows_in(&it)).unwrap_or_default()
    }

    fn extra(&self) -> Budget<'_> {
        self.budget.share(2).at_most(EXTRA_TIME)
    }

    fn witnesses(&self, subject: ExplainedGoal, prior: &Marginal) -> Vec<String> {
        let (explainer, top) = (subject.explainer, self.settings.witnesses);
        let search = SetSearch { top, steps: COUNTING_STEPS, ..explainer.set_search(true) };
        let exact = |_| explainer.minimal_sets(search, &self.budget.share(2)).ok();
        let found = prior.exact().and_then(exact);
        let found = found.unwrap_or_else(|| explainer.rough_sets(search, &self.extra()));
        let sets = subject.fact_sets(&found, prior.exact(), MOST_FACTS, &self.budget);
        if sets.sets.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![sets.heading("Holds")];
        let kind = wording::kind_of_probability(explainer.question().given > 0);
        for (number, set) in (1..).zip(&sets.sets) {
            let mark = if set.ruled_out { " (ruled out by the evidence)" } else { "" };
            let probability = self.markup.strong(&set.probability_text);
            lines.push(format!("{number}. {kind}{probability}{mark}  {}", self.facts(set)));
        }
        [lines.join("\n")].into_iter().chain(sets.overlap).collect()
    }

    fn influence(&self, subject: ExplainedGoal) -> Option<String> {
        let all = subject.explainer.influence(&self.budget)?;
        let largest = influence::largest(subject.namer, &all, 1).pop()?;
        largest.if_true.and(largest.if_false)?;
        let (fact, with, without) =
            (largest.fact.display(self.markup), largest.if_true_text, largest.if_false_text);
        Some(format!("Depends most on {fact}: {with} with it, {without} without"))
    }

    fn world(&self, subject: ExplainedGoal) -> Option<String> {
        let world = subject.explainer.most_probable_world(false, &self.extra()).ok()??;
        let set =
            Some(subject.world(&world, 2 * MOST_FACTS, &self.budget)).filter(|it| it.size > 1)?;
        let (probability, facts) = (&set.probability_text, self.facts(&set));
        Some(format!("Most probable world, {probability} given the evidence: {facts}"))
    }

    /// What is certain has no rules left in the subject's grounding, so it is grounded as written.
    fn proof(&self, subject: ExplainedGoal) -> Option<String> {
        let budget = self.extra();
        let grounding = self.ground(subject.goal, Detail::AsWritten, &budget)?;
        let solver = self.grounder.solver(grounding.clone());
        let namer = Namer::new(self.grounder, &solver, self.settings.digits, self.locate);
        let prover = Prover::new(namer, grounding.queries[0].any, self.settings.digits);
        let steps = prover.steps(&prover.prove(&[], &budget).ok()??, MOST_LINES);
        self.tree(wording::CERTAIN, &steps).filter(|_| steps.len() > 1)
    }

    fn tree(&self, heading: &str, steps: &[TreeLine]) -> Option<String> {
        // A proof may be one goal and one mark over its share of lines.
        let shown = if steps.len() <= MOST_LINES + 2 { steps.len() } else { MOST_LINES };
        let line =
            |step: &TreeLine| format!("{}- {}", "  ".repeat(step.depth), step.display(self.markup));
        let more = (shown < steps.len()).then(|| format!("- and {} more", steps.len() - shown));
        let lines: Vec<_> = steps[..shown].iter().map(line).chain(more).collect();
        (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
    }

    fn facts(&self, set: &FactSet) -> String {
        let more = (set.size > set.facts.len())
            .then(|| format!("and {} more", set.size - set.facts.len()));
        set.facts
            .iter()
            .map(|it| it.display(self.markup))
            .chain(more)
            .collect::<Vec<_>>()
            .join(" · ")
    }
}

/// Whether the goal is a single coin, so that no other fact has a part in it.
fn is_one_coin(ExplainedGoal { explainer, .. }: ExplainedGoal) -> bool {
    let (goal, logic) = ([explainer.question().literal], &explainer.grounding().logic);
    let leaves = goal[0].atom().map_or(&goal[..], |atom| logic.bodies(atom));
    matches!(leaves, [only] if only.outcome().is_some())
}
