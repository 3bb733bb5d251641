//! The few lines of an explanation that fit a hover.

use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::logic::Literal;
use problens_engine::program::Term;

use super::data::{Fact, FactSet, Step};
use super::facts::outcome_of;
use super::proofs::{Prover, Written};
use super::subject::{Conditioned, Subject};
use super::wording::{self, Wording};
use crate::inference::Value;
use crate::markup::Markup;
use crate::settings::Settings;
use crate::source::Role;

/// The most facts of one set, and the most lines of one tree.
const MOST_FACTS: usize = 5;
const MOST_LINES: usize = 7;
/// Steps for counting witnesses: a few milliseconds' worth.
const COUNTING_STEPS: usize = 30_000;
/// Past these sizes, a part would take longer than a hover should.
const MOST_NODES: usize = 400_000;
const MOST_OBSERVED_RULES: usize = 2_000;
/// For each part that needs grounding or compiling of its own, which cannot be foreseen.
const EXTRA_TIME: Duration = Duration::from_millis(250);

/// The paragraphs of a hover that come after its numbers. `goal` is the atom under the cursor,
/// and `posterior` is what is known of its probability given the subject's evidence.
pub fn hover_summary(
    subject: Subject,
    (goal, role): (Term, Role),
    posterior: Value,
    (settings, markup): (&Settings, Markup),
    budget: &Budget,
) -> Vec<String> {
    let wording = Wording { db: subject.db, root: subject.root, digits: settings.digits };
    let summary = Summary { subject, goal, wording, markup, budget };
    let is_beyond_reach = subject.evidence.is_empty() && !matches!(posterior, Value::Exact(_));
    let prior = (!is_beyond_reach).then(|| subject.prior(&budget.share(2)).ok()).flatten();
    match prior.as_ref().map(|it| it.cases(subject.logic())) {
        Some(cases) if cases.holds.is_impossible() => return summary.never().into_iter().collect(),
        Some(cases) if cases.fails.is_impossible() => {
            return summary.certain().into_iter().collect();
        }
        _ => {}
    }
    let evidence = subject.split_evidence();
    let is_small = evidence.size <= MOST_OBSERVED_RULES && matches!(posterior, Value::Exact(_));
    let given = (is_small && !evidence.related.is_empty())
        .then(|| subject.posterior(&evidence.related, &summary.extra()).ok())
        .flatten();
    let conditioned = if evidence.related.is_empty() { prior.as_ref() } else { given.as_ref() };
    let mut paragraphs = Vec::new();
    if role != Role::Observation && posterior.is_impossible() {
        paragraphs.extend(summary.ruled_out());
    } else if !summary.is_one_coin() {
        paragraphs.extend(summary.witnesses(prior.as_ref(), conditioned, settings.witnesses));
        paragraphs.extend(conditioned.and_then(|it| summary.influence(it)));
    } else if role != Role::Fact {
        paragraphs.extend(summary.witnesses(prior.as_ref(), conditioned, settings.witnesses));
    }
    if role == Role::Observation && is_small {
        paragraphs.extend(summary.world(&evidence.related));
    }
    paragraphs
}

struct Summary<'a> {
    subject: Subject<'a>,
    goal: Term<'a>,
    wording: Wording<'a>,
    markup: Markup,
    budget: &'a Budget<'a>,
}

impl Summary<'_> {
    fn extra(&self) -> Budget<'_> {
        self.budget.share(2).at_most(EXTRA_TIME)
    }

    /// Whether the goal is a single coin, so that no other fact has a part in it.
    fn is_one_coin(&self) -> bool {
        let goal = [self.subject.goal];
        let leaves = goal[0].atom().map_or(&goal[..], |atom| self.subject.logic().bodies(atom));
        matches!(leaves, [only] if outcome_of(*only).is_some())
    }

    fn witnesses(
        &self,
        prior: Option<&Conditioned>,
        conditioned: Option<&Conditioned>,
        top: usize,
    ) -> Vec<String> {
        let (subject, logic) = (self.subject, self.subject.logic());
        let search = subject.search(subject.goal, top, COUNTING_STEPS);
        let exact = prior.and_then(|it| search.exact(it.holds(logic), &self.budget.share(2)).ok());
        let found = exact.unwrap_or_else(|| search.rough(&self.extra()));
        let sets = subject.fact_sets(
            &found,
            conditioned.map(|it| it.holds(logic)),
            MOST_FACTS,
            self.budget,
        );
        if sets.sets.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![wording::heading("Holds", &sets)];
        let kind = wording::kind_of_probability(!subject.evidence.is_empty());
        for (number, set) in (1..).zip(&sets.sets) {
            let mark = if set.is_ruled_out { " (ruled out by the evidence)" } else { "" };
            let probability = self.markup.strong(&self.wording.probability(set.probability));
            lines.push(format!("{number}. {kind}{probability}{mark}  {}", self.facts(set)));
        }
        let is_short = sets.sets.len() > 1 && sets.count == Some(sets.sets.len().into());
        let whole = prior
            .filter(|_| is_short)
            .and_then(|it| it.cases(logic).probability(subject.probabilities, self.budget).ok()?);
        [lines.join("\n")]
            .into_iter()
            .chain(whole.and_then(|it| self.wording.overlap(&sets, it)))
            .collect()
    }

    fn influence(&self, conditioned: &Conditioned) -> Option<String> {
        let cases = Some(conditioned)
            .filter(|it| it.node_count() <= MOST_NODES)?
            .cases(self.subject.logic());
        let all = cases.influence(self.subject.probabilities, self.budget).ok()?;
        let largest = self.subject.largest(&all, 1).pop()?;
        let [with, without] =
            [largest.if_true?, largest.if_false?].map(|it| self.wording.probability(it));
        Some(format!(
            "Depends most on {}: {with} with it, {without} without",
            self.fact(&largest.fact)
        ))
    }

    fn world(&self, related: &[Literal]) -> Option<String> {
        let budget = self.extra();
        let diagram = self.subject.diagram(&[related.to_vec()], &budget).ok()?;
        let world = self.subject.world(&diagram, &budget).ok()??;
        let facts = self
            .subject
            .world_facts(&world, 2 * MOST_FACTS, &budget)
            .ok()
            .filter(|it| it.size > 1)?;
        let probability = self.wording.probability(facts.probability);
        Some(format!(
            "Most probable world, {probability} given the evidence: {}",
            self.facts(&facts)
        ))
    }

    fn certain(&self) -> Option<String> {
        let budget = self.extra();
        let written = Written::new(&self.subject, self.goal, false, &budget)?;
        let prover = Prover::new(written.subject(&self.subject), &self.subject);
        let steps =
            prover.steps(&prover.prove(&[], &budget).ok()??, MOST_LINES, self.wording.digits);
        self.tree(wording::CERTAIN, &steps).filter(|_| steps.len() > 1)
    }

    fn never(&self) -> Option<String> {
        self.tree(wording::NEVER_DERIVED, &self.subject.obstacles(self.goal, &self.extra()))
    }

    fn ruled_out(&self) -> Option<String> {
        self.tree(wording::RULED_OUT, &self.subject.ruling_out(&self.extra()).ok()?)
    }

    fn tree(&self, heading: &str, steps: &[Step]) -> Option<String> {
        // A proof may be one goal and one mark over its share of lines.
        let shown = if steps.len() <= MOST_LINES + 2 { steps.len() } else { MOST_LINES };
        let line = |step: &Step| {
            format!("{}- {}", "  ".repeat(step.depth), self.wording.step(step, self.markup))
        };
        let more = (shown < steps.len()).then(|| format!("- and {} more", steps.len() - shown));
        let lines: Vec<_> = steps[..shown].iter().map(line).chain(more).collect();
        (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
    }

    fn facts(&self, set: &FactSet) -> String {
        let more = (set.size > set.facts.len())
            .then(|| format!("and {} more", set.size - set.facts.len()));
        set.facts.iter().map(|fact| self.fact(fact)).chain(more).collect::<Vec<_>>().join(" · ")
    }

    fn fact(&self, fact: &Fact) -> String {
        self.wording.fact(fact, self.markup)
    }
}
