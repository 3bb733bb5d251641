//! The section on a decision, with whether to take it and what the other choice would cost, and
//! that on a utility.

use problens_engine::ground::{Goals, GroundQuery, GroundUtility, TermId};
use problens_engine::logic::Outcome;
use problens_engine::solver::Decided;

use super::page::{LONGEST_ATOM, Page, Section};
use crate::inference::{self, Doubt};
use crate::number;
use crate::phrase::abridge;
use crate::settings::Limits;
use crate::source::{self, TextRange};
use crate::tasks::Choices;

const MOST_INSTANCES: usize = 12;

impl Page<'_> {
    pub(super) fn decision(&self) -> Option<Section> {
        let (db, root) = (self.db, self.root);
        if !source::program(db, root).has_utilities {
            return None;
        }
        let limits = Limits { time: self.budget.time_left() / 2, ..self.settings.limits() };
        let anew =
            self.inference.is_none().then(|| inference::answer(db, root, Goals::Queries, limits));
        let inference = self.inference.or(anew.as_deref())?;
        let grounding = inference.grounding();
        let heads = grounding.decisions().flat_map(|it| grounding.logic.outcomes(it));
        let (site, range) = heads.map(|it| grounding.origin(it).head).find_map(|site| {
            let span = source::span(db, root, site);
            let range = source::weight_span(db, root, site)
                .map_or(span.range, |it| it.range.cover(span.range));
            (span.file == root && range.contains_inclusive(self.offset)).then_some((site, range))
        })?;

        let choices = Choices::of(db, inference, self.settings.limits())?;
        let mut own: Vec<_> = choices.heads().filter(|it| it.0 == site).collect();
        own.sort_by_key(|(_, outcome, decided)| decided.taken != Some(*outcome));
        let advice = own.iter().map(|it| self.advice(choices, it.1, it.2));
        Some((range, self.with_total(choices, advice.collect())))
    }

    /// On the name `utility`: what each instance is expected to bring.
    pub(super) fn utility(&self) -> Option<Section> {
        let (db, root, inference) = (self.db, self.root, self.inference?);
        let is_here = |utility: &GroundUtility| {
            let statement = source::statement_span(db, root, utility.goal);
            let (start, end) =
                (statement.range.start(), source::span(db, root, utility.goal).range.start());
            let is_within = statement.file == root && (start..end).contains(&self.offset);
            is_within.then(|| (utility.goal, TextRange::new(start, end)))
        };
        let all = inference.grounding().utilities.chunk_by(|a, b| a.goal == b.goal);
        let (site, range) = all.filter_map(<[_]>::first).find_map(is_here)?;
        let choices = Choices::of(db, inference, self.settings.limits())?;
        let shares = choices.grounding.utilities.iter().zip(&choices.strategy.shares);
        let lines = shares.filter(|it| it.0.goal == site).map(|(utility, share)| {
            let [worth, share] =
                [utility.worth, *share].map(|it| number::real(it, self.settings.digits));
            let (name, share) = (self.name(choices, utility.term), self.markup.strong(&share));
            format!("{name} is worth {worth}, and expected to bring {share}")
        });
        Some((range, self.with_total(choices, lines.collect())))
    }

    fn with_total(&self, choices: Choices, lines: Vec<String>) -> String {
        let total = number::real(choices.strategy.expected_utility, self.settings.digits);
        let total = number::best(self.markup.strong(&total), choices.strategy.upper);
        format!("{}\n\nExpected utility of {}: {total}", listed(lines), choices.title())
    }

    /// A query that depends on a decision, under the strategy that the hints show.
    pub(super) fn decided_query(&self) -> Option<Section> {
        let inference = self.inference?;
        let atom = source::atom_at(self.db, self.root, self.root, self.offset)?;
        let is_own = |query: &GroundQuery| query.goal == Some(atom.site);
        let (query, _) = inference.queries().find(|it| is_own(it.0))?;
        inference.doubt(query).filter(|it| *it == Doubt::Undecided)?;
        let choices = Choices::of(self.db, inference, self.settings.limits())?;
        let decided = inference.under(choices.strategy, &self.budget);
        let own = decided.queries().filter(|it| is_own(it.0) && decided.doubt(it.0).is_none());
        let answers = own.flat_map(|(query, marginals)| query.instances.iter().zip(marginals));
        let lines = answers.map(|(instance, marginal)| {
            let number = self.markup.strong(&self.number(marginal));
            format!("{} {number} under {}", self.name(choices, instance.term), choices.title())
        });
        Some((atom.range, listed(lines.collect()))).filter(|it| !it.1.is_empty())
    }

    fn name(&self, choices: Choices, atom: TermId) -> String {
        let notation = inference::notation(self.db, self.root);
        self.markup.code(&abridge(choices.grounding.display(atom, notation), LONGEST_ATOM))
    }

    /// The costs are those of changing this decision and no other.
    fn advice(&self, choices: Choices, head: Outcome, decided: &Decided) -> String {
        let name = |outcome| self.name(choices, choices.grounding.origin(outcome).atom);
        let is_taken = decided.taken == Some(head);
        let others = decided.others.iter().filter(|it| is_taken || it.0 == Some(head));
        let other = match others.filter_map(|it| Some((it.1?, it.0))).min() {
            None => "the evidence forbids changing it alone".to_owned(),
            Some((cost, way)) => {
                let change = match way {
                    None => "leaving it".to_owned(),
                    Some(way) if way == head => "taking it".to_owned(),
                    Some(way) => format!("taking {} instead", name(way)),
                };
                format!("{change} would cost {}", number::real(cost, self.settings.digits))
            }
        };
        let verdict = self.markup.strong(if is_taken { "take" } else { "leave" });
        format!("{} {verdict}; {other}", name(head))
    }
}

/// One line as it is, or the first of several as a list.
fn listed(mut lines: Vec<String>) -> String {
    let bullet = if lines.len() == 1 { "" } else { "- " };
    if lines.len() > MOST_INSTANCES {
        let more = lines.drain(MOST_INSTANCES..).count();
        lines.push(format!("and {more} more"));
    }
    lines.iter().map(|it| format!("{bullet}{it}")).collect::<Vec<_>>().join("\n")
}
