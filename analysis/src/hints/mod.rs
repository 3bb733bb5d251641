//! Inlay hints: each query's answer, each observation's prior, facts that evidence moves, and
//! the best strategy.

mod strategy;

use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::ground::{GroundQuery, Notation, TermId};
use problens_engine::logic::Outcome;
use problens_engine::program::{Site, Statement};
use rustc_hash::FxHashMap;

use crate::inference::{self, Doubt, Inference};
use crate::number;
use crate::phrase::abridge;
use crate::settings::Settings;
use crate::source::{self, Db, FileId, PlacedStatement, TextRange, TextSize};
use crate::tasks::Choices;

/// How long the hints may wait for the priors of observations.
const PRIOR_TIME: Duration = Duration::from_millis(200);
const INSTANCES_IN_LABEL: usize = 3;
const INSTANCES_IN_TOOLTIP: usize = 20;
const LONGEST_NAME: usize = 32;

/// Text drawn after an offset. Both texts are plain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The end of the statement, or of the head, that it is about.
    pub offset: TextSize,
    /// Such as `= 0.86`.
    pub label: String,
    /// More about it, to show on demand.
    pub tooltip: Option<String>,
}

/// The hints for a range of a root, in order. `is_stopped` says that the inference will not go on.
pub(crate) fn hints(
    db: &dyn Db,
    root: FileId,
    inference: &Inference,
    range: TextRange,
    settings: &Settings,
    is_stopped: bool,
) -> Vec<Hint> {
    let (mut queries, mut observations, mut facts) =
        (Places::default(), Places::default(), Places::default());
    let program = source::program(db, root);
    for PlacedStatement { block, statement, range: whole } in
        source::statements_in(db, root, root, range)
    {
        let site = |node| Site { block, node };
        match *statement {
            Statement::Query { goal, .. } if settings.hints.queries => {
                queries.extend([(site(goal), whole.end())])
            }
            Statement::Observation { goal, .. } if settings.hints.observations => {
                observations.extend([(site(goal), whole.end())])
            }
            Statement::Clause { heads, body: None } if settings.hints.facts => {
                let heads = program.blocks[block as usize].heads(heads);
                let end = |head| {
                    if heads.len() == 1 {
                        whole.end()
                    } else {
                        source::span(db, root, head).range.end()
                    }
                };
                facts.extend(heads.iter().map(|head| (site(head.atom), end(site(head.atom)))));
            }
            _ => {}
        }
    }
    let pending = if is_stopped { "stopped" } else { "computing…" };
    let writer =
        Writer { db, root, inference, settings, pending, notation: inference::notation(db, root) };
    let mut hints = [writer.observations(&observations), writer.facts(&facts)].concat();
    match settings.hints.queries.then(|| Choices::of(db, inference, settings.limits())).flatten() {
        Some(choices) => {
            hints.extend(writer.queries_under(choices, queries));
            hints.extend(strategy::hints(db, root, choices, settings.digits));
        }
        None => hints.extend(writer.queries(&queries)),
    }
    let fitted = inference.learning.iter().flat_map(|it| it.labels(db, root, settings.digits));
    hints.extend(fitted.filter(|it| it.0.file == root).map(|(weight, label, tooltip)| Hint {
        offset: weight.range.end(),
        label,
        tooltip: Some(tooltip),
    }));
    hints.retain(|hint| range.contains_inclusive(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// Where the hint for each visible goal or head goes.
type Places = FxHashMap<Site, TextSize>;

struct Writer<'a> {
    db: &'a dyn Db,
    root: FileId,
    inference: &'a Inference,
    settings: &'a Settings,
    notation: Notation,
    /// Stands for an answer of which nothing is known yet.
    pending: &'static str,
}

impl Writer<'_> {
    /// A query that depends on a decision is answered under the strategy, and says so.
    fn queries_under(&self, choices: Choices, mut places: Places) -> Vec<Hint> {
        let waiting = self.inference.queries().map(|it| it.0);
        let waiting = waiting.filter(|it| self.inference.doubt(it) == Some(Doubt::Undecided));
        let waiting = waiting.filter_map(|it| places.remove_entry(&it.goal?)).collect();
        let under = |budget: &Budget| self.inference.under(choices.strategy, budget);
        let decided = inference::budget(self.db, self.settings.limits(), under);
        let mut hints = Writer { inference: &decided, ..*self }.queries(&waiting);
        hints.iter_mut().for_each(|hint| hint.label += &format!(" under {}", choices.title()));
        [hints, self.queries(&places)].concat()
    }

    fn queries(&self, places: &Places) -> Vec<Hint> {
        // A query with a body is one query for each of the body's proofs.
        let mut asked: FxHashMap<Site, Vec<_>> = FxHashMap::default();
        for (query, values) in self.inference.queries() {
            if let Some(goal) = query.goal.filter(|goal| places.contains_key(goal)) {
                asked.entry(goal).or_default().push((query, values));
            }
        }
        asked.into_iter().map(|(goal, asked)| self.query(goal, places[&goal], &asked)).collect()
    }

    fn query(&self, goal: Site, offset: TextSize, asked: &[(&GroundQuery, &[Marginal])]) -> Hint {
        let hint = |label: &str, tooltip: Option<&str>| Hint {
            offset,
            label: label.to_owned(),
            tooltip: tooltip.map(str::to_owned),
        };
        let doubt = asked.iter().filter_map(|(query, _)| self.inference.doubt(query)).max();
        let (label, tooltip) = match doubt {
            Some(Doubt::TooCostly | Doubt::Continuous) if !self.inference.is_final => {
                return hint(self.pending, None);
            }
            None | Some(Doubt::LeftOut) => self.answers(goal, asked),
            Some(doubt) => {
                return hint("no answer", Some(&format!("No answer: {}.", doubt.reason())));
            }
        };
        match doubt {
            Some(doubt) => {
                let label = format!(
                    "{} (ignoring an error)",
                    label.replacen("= ", "? ", usize::from(label.starts_with('=')))
                );
                hint(&label, Some(&format!("Not to be trusted: {}.", doubt.reason())))
            }
            None => hint(&label, tooltip.as_deref()),
        }
    }

    fn answers(
        &self,
        goal: Site,
        asked: &[(&GroundQuery, &[Marginal])],
    ) -> (String, Option<String>) {
        let instances = asked.iter().flat_map(|(query, values)| {
            query.instances.iter().map(|it| it.term).zip(values.iter().cloned())
        });
        let instances = Marginal::ranked(instances);
        let pattern = source::program(self.db, self.root).term(goal);
        let display =
            |term: TermId, value: &Marginal| match value.is_unknown() && !self.inference.is_final {
                true => self.pending.to_owned(),
                false => number::instance(value, term.is_ground(), self.settings.digits),
            };
        match &instances[..] {
            [] => return ("= 0".to_owned(), None),
            [(term, value)] if !pattern.has_variables() => {
                let sign = if matches!(value, Marginal::Exact(_)) { "= " } else { "" };
                return (format!("{sign}{}", display(*term, value)), None);
            }
            _ => {}
        }
        let list = |most: usize, name: &dyn Fn(TermId) -> String, separator: &str| {
            let shown = instances.iter().take(most);
            let mut entries: Vec<_> = shown
                .map(|(term, value)| format!("{}: {}", name(*term), display(*term, value)))
                .collect();
            entries.extend(
                (instances.len() > most).then(|| format!("{} more", instances.len() - most)),
            );
            entries.join(separator)
        };
        let grounding = self.inference.names();
        let whole = |term| abridge(grounding.display(term, self.notation), 3 * LONGEST_NAME);
        let is_anonymous = pattern.variables().any(|name| name == "_");
        let short = |term| {
            let values: Vec<_> = grounding
                .bindings(pattern, term)
                .into_iter()
                .map(|(_, value)| whole(value))
                .collect();
            abridge(
                if values.is_empty() || is_anonymous { whole(term) } else { values.join(", ") },
                LONGEST_NAME,
            )
        };
        (list(INSTANCES_IN_LABEL, &short, " · "), Some(list(INSTANCES_IN_TOOLTIP, &whole, "\n")))
    }

    fn observations(&self, places: &Places) -> Vec<Hint> {
        if places.is_empty() {
            return Vec::new();
        }
        let priors = self.inference.priors(self.db, self.root, PRIOR_TIME);
        let observed = self.inference.grounding().observations.iter().zip(priors);
        let priors = observed.map(|(observation, prior)| match prior {
            Marginal::Exact(prior) if observation.faults.is_empty() => {
                (observation.goal, Some(prior))
            }
            _ => (observation.goal, None),
        });
        let hint = |(offset, prior)| Hint {
            offset,
            label: format!("prior {}", number::probability(prior, self.settings.digits)),
            tooltip: Some("How likely this observation was before any evidence.".to_owned()),
        };
        let known = alone_in_place(places, priors).filter_map(|(offset, it)| Some((offset, it?)));
        known.map(hint).collect()
    }

    fn facts(&self, places: &Places) -> Vec<Hint> {
        if places.is_empty() {
            return Vec::new();
        }
        let (grounding, program) =
            (self.inference.grounding(), source::program(self.db, self.root));
        let limits = self.settings.limits();
        let posteriors = inference::budget(self.db, limits, |it| self.inference.posteriors(it));
        let priors = self.inference.solver.weights();
        let posteriors = posteriors.into_iter().map(|it| (grounding.origin(it.0).head, it));
        // A fact with variables is a coin for each instance.
        let posteriors = posteriors
            .filter(|(head, _)| places.contains_key(head) && !program.term(*head).has_variables());
        let hint = |(offset, (outcome, posterior)): (_, (Outcome, _))| {
            let prior = priors.probability(&grounding.logic, &[outcome.into()]);
            let [prior, posterior] =
                [prior, posterior].map(|it| number::probability(it, self.settings.digits));
            let tooltip = format!(
                "All the evidence together moves this probability from {prior} to {posterior}."
            );
            (prior != posterior).then(|| Hint {
                offset,
                label: format!("→ {posterior}"),
                tooltip: Some(tooltip),
            })
        };
        alone_in_place(places, posteriors).filter_map(hint).collect()
    }
}

/// The values whose site is visible and has no other, since one number cannot stand for several.
fn alone_in_place<T>(
    places: &Places,
    values: impl Iterator<Item = (Site, T)>,
) -> impl Iterator<Item = (TextSize, T)> {
    let mut placed = FxHashMap::default();
    for (site, value) in values {
        if let Some(&offset) = places.get(&site) {
            placed.entry(offset).and_modify(|shared| *shared = None).or_insert(Some(value));
        }
    }
    placed.into_iter().filter_map(|(offset, value)| Some((offset, value?)))
}
