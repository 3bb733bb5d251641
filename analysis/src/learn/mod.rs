//! Fits the `t(...)` weights of a program to examples.
//!
//! A [`Learning`] names the program's parts by their sites and not by their places, so it outlives
//! an edit of a comment. `report` puts it into words, and `rewrite` into the program's text.

mod examples;
mod report;
mod rewrite;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use problens_engine::budget::{Budget, Stop};
use problens_engine::ground::{
    self, Detail, Fault, Goals, GroundRequest, Grounding, Host, Index, Notation, Tuning, Unfitted,
};
use problens_engine::logic::{Literal, Outcome};
use problens_engine::program::{Site, Term, Weights};
use problens_engine::solver::{Compiler, Fit, FitProgress, FittedClause, Learner};
use serde::Serialize;

use self::examples::{Examples, Observation};
pub use self::report::Parameter;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::phrase::quoted;
use crate::source::{self, Db, FileId, Span};

/// Finding a minimal conflict takes several compilations, so only this many examples get one.
const MOST_CONFLICTS: usize = 100;
const MOST_IMPOSSIBLE: usize = 1000;
/// How many of a conflict's observations a message lists.
const LISTED: usize = 6;
/// Steps for listing all the values of a clause's key: some tens of milliseconds.
const KEY_STEPS: u64 = 1 << 20;

/// How to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LearnOptions {
    /// Decides the random starts.
    pub seed: u64,
    /// Whether an example that no weights allow is left out, rather than an error.
    pub skips_impossible: bool,
}

/// All that learning found.
#[derive(Default)]
pub(crate) struct Learning {
    pub(crate) fit: Option<Fit>,
    /// How many examples it is of.
    pub(crate) examples: usize,
    /// The limit that it ran into.
    pub(crate) stop: Option<Stop>,
    /// What the observed atoms reach.
    grounding: Option<Arc<Grounding>>,
    /// For each of its faults, the first observation that reaches it.
    fault_spans: Vec<Option<Span>>,
    /// Those in the files of examples.
    mistakes: Vec<Diagnostic>,
    files: Vec<FileId>,
    /// For each fitted clause, whether its key can have no values but those of its rows.
    is_complete: Vec<bool>,
    /// Keeps what was compiled, for the fit after the next edit.
    learner: Option<Learner>,
}

/// A program, ready to be fitted.
pub(crate) struct Model<'a> {
    pub(crate) db: &'a dyn Db,
    pub(crate) root: FileId,
    pub(crate) index: &'a Arc<Index>,
    pub(crate) compiler: &'a Arc<Compiler>,
}

impl Model<'_> {
    /// The program's own queries and observations play no part.
    pub(crate) fn learn(
        &self,
        files: &[FileId],
        options: LearnOptions,
        budget: &Budget,
        progress: &mut dyn FnMut(FitProgress),
    ) -> Learning {
        let examples = Examples::read(self.db, self.root, files, budget);
        let mut learning = Learning {
            files: files.to_vec(),
            mistakes: examples.mistakes.clone(),
            ..Learning::default()
        };
        let goals: Vec<_> = examples.atoms.iter().map(|it| it.block.term(it.goal)).collect();
        let grounding = Arc::new(self.ground(&goals, budget));
        learning.fault_spans = vec![None; grounding.faults.len()];
        for (query, atom) in grounding.queries.iter().zip(&examples.atoms).rev() {
            query.faults.iter().for_each(|it| learning.fault_spans[*it] = Some(atom.span));
        }
        learning.grounding = Some(grounding.clone());
        if grounding.faults.iter().any(Fault::is_limit) {
            learning.stop = Some(budget.check().err().unwrap_or(Stop::Time));
        } else if grounding.faults.is_empty() && !examples.has_errors() {
            let fitted = self.fit(&mut learning, &examples, options, budget, progress);
            learning.stop = fitted.err();
        }
        learning
    }

    fn fit(
        &self,
        learning: &mut Learning,
        Examples { examples, .. }: &Examples,
        options: LearnOptions,
        budget: &Budget,
        progress: &mut dyn FnMut(FitProgress),
    ) -> Result<(), Stop> {
        let grounding = learning.grounding.clone().expect("the examples are ground");
        let literals = |example: &Vec<_>| instances(&grounding, example).map(|it| it.0).collect();
        let literals: Vec<Vec<_>> = examples.iter().map(literals).collect();
        let program = (source::program(self.db, self.root), source::weights(self.db, self.root));
        let learner =
            Learner::new(program, grounding.clone(), &literals, self.compiler.clone(), budget);
        let learner = learning.learner.insert(learner?);
        let impossible = learner.impossible();
        learning.examples = examples.len() - impossible.len();
        for (count, &example) in impossible.iter().enumerate().take(MOST_IMPOSSIBLE) {
            let all: Vec<_> = instances(&grounding, &examples[example]).collect();
            let conflict = (count < MOST_CONFLICTS)
                .then(|| learner.conflict(&literals[example], &budget.share(2)).ok());
            let clash = conflict.flatten().unwrap_or_else(|| (0..all.len()).collect());
            let clash = clash.into_iter().map(|it| (all[it].1, (all[it].2)()));
            learning.mistakes.push(impossible_example(clash.collect(), options.skips_impossible));
        }
        if learning.examples == 0 {
            let span = Span::start_of(learning.files[0]);
            let which = if examples.is_empty() { "" } else { " possible" };
            let message = format!("there is no{which} example to learn from");
            learning.mistakes.push(Diagnostic::new(Code::UnreadableFile, span, message));
        } else if impossible.is_empty() || options.skips_impossible {
            let fit = learning.fit.insert(learner.fit(options.seed, budget, progress));
            learning.is_complete =
                fit.clauses.iter().map(|it| self.is_complete(it, budget)).collect();
            return if fit.converged { Ok(()) } else { Err(Stop::Time) };
        }
        Ok(())
    }

    /// Whether the instances of a clause can be listed, and have just the keys that were reached.
    fn is_complete(&self, clause: &FittedClause, budget: &Budget) -> bool {
        if clause.variables.is_empty() {
            return true;
        }
        let head = source::program(self.db, self.root).term(clause.heads[0]);
        let all = self.ground(&[head], &budget.turn(KEY_STEPS));
        let outcomes = (0..all.logic.outcome_count() as u32).map(Outcome);
        let own = outcomes.filter(|it| all.origin(*it).head == clause.heads[0]);
        let keys: BTreeSet<_> = own.filter_map(|it| all.tunable_key(it)).collect();
        all.faults.is_empty() && keys.iter().eq(clause.rows.keys())
    }

    fn ground(&self, goals: &[Term], budget: &Budget) -> Grounding {
        let request = GroundRequest {
            goals: Goals::These(goals),
            observations: false,
            detail: Detail::Simplified,
        };
        ground::ground(self.index, &request, self, budget).without_interventions()
    }
}

impl Host for Model<'_> {
    fn weights(&self) -> Weights {
        source::weights(self.db, self.root).clone()
    }

    fn tuning(&self, _: Site, _: &[String]) -> Tuning {
        Tuning::Open
    }

    fn print(&self, _: &str) {}
}

impl Learning {
    /// The value that queries give a tunable weight. A start is never passed off as fitted.
    pub(crate) fn tuning(&self, head: Site, key: &[String]) -> Tuning {
        let Some(Fit { clauses, .. }) = self.fit.as_ref().filter(|it| it.converged) else {
            return Tuning::Unfitted(self.stop.map_or(Unfitted::Failed, |_| Unfitted::Unfinished));
        };
        let clause = clauses[..clauses.partition_point(|it| it.heads[0] <= head)].last();
        let weight = clause.and_then(|clause| {
            let row = clause.rows.get(key).filter(|row| row.has_data)?;
            Some(row.weights[clause.heads.binary_search(&head).ok()?])
        });
        weight.map_or(Tuning::Unfitted(Unfitted::NoData), Tuning::Fitted)
    }

    /// The faults that the examples run into, each with the first observation that does.
    pub(crate) fn faults(&self) -> impl Iterator<Item = (&Grounding, &Fault, Option<Span>)> {
        self.grounding.iter().flat_map(|grounding| {
            grounding.faults.iter().zip(&self.fault_spans).map(|it| (&**grounding, it.0, *it.1))
        })
    }
}

/// What an example says is true, with where and in what words. An observation with variables is
/// one of each instance.
fn instances<'a>(
    grounding: &'a Grounding,
    example: &'a [Observation],
) -> impl Iterator<Item = (Literal, Span, impl Fn() -> String)> {
    example.iter().flat_map(move |&Observation { atom, holds, span }| {
        let query = &grounding.queries[atom];
        let none = query.instances.is_empty().then_some((query.term, Literal::FALSE));
        let all = query.instances.iter().map(|it| (it.term, it.literal)).chain(none);
        all.map(move |(term, literal)| {
            let words =
                move || format!("{} is {holds}", quoted(grounding.display(term, Notation::Prolog)));
            (literal.negated_if(!holds), span, words)
        })
    })
}

fn impossible_example(clash: Vec<(Span, String)>, is_skipped: bool) -> Diagnostic {
    let mut listed: Vec<_> = clash.iter().take(LISTED).map(|it| it.1.clone()).collect();
    listed.extend((clash.len() > LISTED).then(|| format!("{} more", clash.len() - LISTED)));
    let (verdict, severity) = if is_skipped {
        ("is left out", Severity::Warning)
    } else {
        ("is impossible", Severity::Error)
    };
    let message =
        format!("this example {verdict}: under no weights can it be that {}", listed.join(" and "));
    let last = clash.last().expect("an example is not empty").0;
    let diagnostic = Diagnostic::new(Code::ContradictoryEvidence, last, message);
    let others = clash.into_iter().filter(|it| it.0 != last);
    others
        .fold(diagnostic.with_severity(severity), |it, (span, words)| it.with_related(span, words))
}
