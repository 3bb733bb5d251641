//! The hover on an atom: its probability, its instances and why it holds.

use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::ground::TermId;

use super::inquiry::Inquiry;
use crate::explain;
use crate::inference::{self, Analysis, Doubt, Value};
use crate::markup::Markup;
use crate::phrase::{abridge, one_line};
use crate::settings::Settings;
use crate::source::{self, AtomAt, Db, File, Role, TextRange, TextSize};

/// Nobody holds the pointer still for longer.
const PATIENCE: Duration = Duration::from_millis(1500);
const MOST_INSTANCES: usize = 6;
const LONGEST_ATOM: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub text: String,
}

/// What there is to say of the atom at an offset. `analysis` must be of the current text.
pub fn hover(
    db: &dyn Db,
    root: File,
    analysis: Option<&Analysis>,
    offset: TextSize,
    settings: &Settings,
    markup: Markup,
) -> Option<Hover> {
    let atom = source::atom_at(db, root, root, offset)?;
    inference::budget(db, settings.limits(), |budget| {
        let budget = budget.at_most(PATIENCE);
        let inquiry = Inquiry::new(db, root, analysis, atom, &budget.share(4))?;
        let writer = Writer { db, root, atom, inquiry, settings, markup, budget };
        Some(Hover { range: atom.range, text: writer.paragraphs().join("\n\n") })
    })
}

struct Writer<'a> {
    db: &'a dyn Db,
    root: File,
    atom: AtomAt,
    inquiry: Inquiry<'a>,
    settings: &'a Settings,
    markup: Markup,
    budget: Budget<'a>,
}

impl Writer<'_> {
    fn paragraphs(&self) -> Vec<String> {
        let goal = source::program(self.db, self.root).term(self.atom.site);
        let written = source::span(self.db, self.root, self.atom.site).text(self.db);
        let name = self.markup.code(&abridge(&one_line(written), LONGEST_ATOM));
        let mut paragraphs = Vec::new();
        match self.inquiry.doubt {
            None => {}
            Some(doubt @ Doubt::LeftOut) => {
                paragraphs.push(format!(
                    "{} {}.",
                    self.markup.strong("Not to be trusted:"),
                    doubt.reason()
                ));
            }
            Some(doubt) => return vec![format!("{name} has no answer: {}.", self.failure(doubt))],
        }
        let posterior = self.inquiry.posterior(&self.budget.share(3));
        paragraphs.push(match posterior {
            Some(posterior) => format!("{name} {}", self.headline(posterior, goal.has_variables())),
            None if self.inquiry.instances.is_empty() => {
                format!("{name} needs values from its caller, and no query reaches an instance.")
            }
            None => format!("{name} as the queries reach it"),
        });
        if goal.has_variables() {
            paragraphs.extend(self.instances());
        }
        if let Some(subject) = self.inquiry.subject(self.db, self.root)
            && let Some(posterior) = posterior.filter(|it| *it != Value::Contradicted)
        {
            let (goal, style) = ((goal, self.atom.role), (self.settings, self.markup));
            paragraphs.extend(explain::hover_summary(
                subject,
                goal,
                posterior,
                style,
                &self.budget,
            ));
        }
        paragraphs
    }

    fn failure(&self, doubt: Doubt) -> String {
        let Inquiry { grounding, query, .. } = &self.inquiry;
        let faults = query.faults.iter().map(|index| &grounding.faults[*index]);
        let mut errors = faults
            .filter(|it| !it.is_limit())
            .filter_map(|it| inference::fault_diagnostic(self.db, self.root, grounding, it));
        match errors.next() {
            Some(error) => self.markup.message(&error.message),
            None if doubt == Doubt::TooCostly => match self.atom.role {
                Role::Query => "grounding it takes longer than a hover waits".to_owned(),
                _ => "it takes too long for a hover; make it a query".to_owned(),
            },
            None => doubt.reason().to_owned(),
        }
    }

    fn headline(&self, posterior: Value, has_variables: bool) -> String {
        let shown = |value: Value| self.markup.strong(&value.display(self.settings.digits));
        let subject = if has_variables { "any instance: " } else { "" };
        if self.inquiry.evidence.is_empty() {
            return format!("{subject}{}", shown(posterior));
        }
        let prior = self.inquiry.prior(&self.budget.share(3)).unwrap_or(Value::Pending);
        match posterior {
            Value::Contradicted => format!(
                "{subject}prior {}; no posterior, since {}",
                shown(prior),
                Doubt::Contradicted.reason()
            ),
            _ if self.atom.role == Role::Observation && !has_variables => {
                let truth = if posterior.is_impossible() { "false" } else { "true" };
                let observed = if matches!(posterior, Value::Exact(_)) {
                    format!("observed {truth}")
                } else {
                    "observed".to_owned()
                };
                format!("{observed}; prior of being true {}", shown(prior))
            }
            _ => format!(
                "{subject}{} given the evidence, prior {}",
                shown(posterior),
                prior.display(self.settings.digits)
            ),
        }
    }

    fn instances(&self) -> Option<String> {
        let ranked = self.inquiry.ranked_instances(&self.budget.share(2));
        if ranked.iter().any(|(_, value)| *value == Value::Contradicted) {
            return None;
        }
        let line = |(term, value): &(TermId, Value)| {
            format!("- {}: {}", self.instance(*term), value.display(self.settings.digits))
        };
        let mut lines: Vec<_> = ranked.iter().take(MOST_INSTANCES).map(line).collect();
        lines.extend(
            (ranked.len() > MOST_INSTANCES)
                .then(|| format!("- and {} more", ranked.len() - MOST_INSTANCES)),
        );
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// `Z = carol`, or the whole instance if the goal has a `_`.
    fn instance(&self, term: TermId) -> String {
        let (grounding, notation) =
            (&self.inquiry.grounding, inference::notation(self.db, self.root));
        let goal = source::program(self.db, self.root).term(self.atom.site);
        let (bindings, is_named) =
            (grounding.bindings(goal, term), goal.variables().all(|it| it != "_"));
        let binding = |(name, value): &(&str, TermId)| {
            format!("{name} = {}", grounding.display(*value, notation))
        };
        let text = match is_named {
            true => bindings.iter().map(binding).collect::<Vec<_>>().join(", "),
            false => grounding.display(term, notation).to_string(),
        };
        self.markup.code(&abridge(&text, LONGEST_ATOM))
    }
}
