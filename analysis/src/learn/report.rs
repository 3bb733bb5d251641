//! A fit in words: its parameters, its diagnostics, and the label beside each tunable weight.

use std::collections::BTreeMap;

use problens_engine::budget::Stop;
use problens_engine::program::{Site, Statement};
use problens_engine::solver::{FittedClause, FittedRow};
use serde::Serialize;

use super::Learning;
use super::rewrite::substituted;
use crate::diagnostic::{Code, Diagnostic};
use crate::number;
use crate::phrase::{abridge, counted, one_line, quoted};
use crate::source::{self, Db, FileId, Span};

const ROWS_IN_LABEL: usize = 3;
const ROWS_IN_TOOLTIP: usize = 20;
const LONGEST_KEY: usize = 32;

/// One weight that was learned.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    /// Its head, with the values of `key` in place of their variables.
    pub atom: String,
    /// The line of its head, from 1.
    pub line: u32,
    /// The weight.
    pub value: f64,
    /// The values that it is for, where a weight such as `t(_, X)` is learned for each `X`.
    pub key: BTreeMap<String, String>,
    /// False if no example bears on it. The value is then its start.
    pub fitted: bool,
}

impl Parameter {
    /// The weight for a reader.
    pub fn display(&self, digits: usize) -> String {
        number::probability(self.value.into(), digits)
    }
}

impl Learning {
    /// In the order of the source, and those of one head sorted by their keys.
    pub(crate) fn parameters(&self, db: &dyn Db, root: FileId) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for (clause, position, head) in self.heads() {
            let (written, line) =
                (source::span(db, root, head).text(db), source::line(db, root, head));
            let sign = if is_negated(db, root, head) { "\\+" } else { "" };
            parameters.extend(clause.rows.iter().map(|(key, row)| Parameter {
                atom: format!("{sign}{}", one_line(&substituted(written, &clause.variables, key))),
                line,
                value: row.weights[position],
                key: clause.variables.iter().cloned().zip(key.iter().cloned()).collect(),
                fitted: row.has_data,
            }));
        }
        parameters
    }

    /// All but those of [`Learning::faults`].
    pub(crate) fn diagnostics(&self, db: &dyn Db, root: FileId) -> Vec<Diagnostic> {
        let mut diagnostics = self.mistakes.clone();
        for (clause, _, head) in self.heads() {
            let idle: Vec<_> =
                clause.rows.iter().filter(|it| !it.1.has_data).map(|it| it.0).collect();
            if idle.is_empty() && !clause.rows.is_empty() {
                continue;
            }
            let mut message = "no example bears on this weight".to_owned();
            if idle.len() < clause.rows.len() {
                let keys =
                    quoted(idle.iter().map(|it| it.join(", ")).collect::<Vec<_>>().join("; "));
                message += &format!(" where {} is {keys}", quoted(clause.variables.join(", ")));
            }
            let span = source::weight_span(db, root, head);
            diagnostics.extend(span.map(|it| Diagnostic::new(Code::UnfittedWeight, it, message)));
        }
        let message = match self.stop.filter(|_| self.faults().next().is_none()) {
            None => return diagnostics,
            Some(Stop::Memory) => "the examples do not compile within the memory limit; raise it",
            Some(_) if self.fit.is_none() => {
                "the examples did not compile in time; raise the timeout"
            }
            Some(_) => "the weights did not converge in time; raise the timeout",
        };
        let directive = source::links(db, root).iter().find(|it| self.files.contains(&it.1));
        let span = directive.map_or(Span::start_of(root), |it| it.0);
        diagnostics.push(Diagnostic::new(Code::LimitExceeded, span, message));
        diagnostics
    }

    /// Each tunable weight, with a label and a tooltip. Only a converged value follows `=`.
    pub(crate) fn labels(
        &self,
        db: &dyn Db,
        root: FileId,
        digits: usize,
    ) -> impl Iterator<Item = (Span, String, String)> {
        self.heads().filter_map(move |(clause, position, head)| {
            let fit = self.fit.as_ref()?;
            let entry = |(key, row): (&Vec<String>, &FittedRow)| {
                let value = number::probability(row.weights[position].into(), digits);
                let value = match (row.has_data, fit.converged) {
                    (false, _) => "no data".to_owned(),
                    (true, false) => format!("≈ {value}"),
                    (true, true) if key.is_empty() => format!("= {value}"),
                    (true, true) => value,
                };
                let key = abridge(key.join(", "), LONGEST_KEY);
                if key.is_empty() { value } else { format!("{key}: {value}") }
            };
            let list = |most: usize, separator| {
                let mut entries: Vec<_> = clause.rows.iter().take(most).map(entry).collect();
                let more = clause.rows.len() - entries.len();
                entries.extend((more > 0).then(|| format!("{more} more")));
                if entries.is_empty() { "no data".to_owned() } else { entries.join(separator) }
            };
            let mark = if fit.converged { "" } else { " (not converged)" };
            let tooltip = format!(
                "{}\nFrom {}, whose log-likelihood is {}{mark}.",
                list(ROWS_IN_TOOLTIP, "\n"),
                counted(self.examples, "example"),
                number::real(fit.log_likelihood.into(), 8),
            );
            Some((source::weight_span(db, root, head)?, list(ROWS_IN_LABEL, " · ") + mark, tooltip))
        })
    }

    /// Each tunable head, with its clause and its position there.
    fn heads(&self) -> impl Iterator<Item = (&FittedClause, usize, Site)> {
        let clauses = self.fit.iter().flat_map(|fit| &fit.clauses);
        clauses.flat_map(|it| it.heads.iter().enumerate().map(move |(at, head)| (it, at, *head)))
    }
}

fn is_negated(db: &dyn Db, root: FileId, head: Site) -> bool {
    let (span, block) =
        (source::span(db, root, head), &source::program(db, root).blocks[head.block as usize]);
    let mut statements = source::statements_in(db, root, span.file, span.range);
    statements.any(|placed| match *placed.statement {
        Statement::Clause { heads, .. } if placed.block == head.block => {
            block.heads(heads).iter().any(|it| it.atom == head.node && it.negated)
        }
        _ => false,
    })
}
