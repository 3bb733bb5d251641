//! The features that run the program, or use the result of running it.

use std::sync::Arc;

use problens_engine::ground::Goals;

use super::editing::Among;
use super::snapshot::{Analysis, Error, Result};
use crate::editing::{self, Action, ActionKind};
use crate::explain::{self, ExplainOptions, Explained, Explanation, ExplanationPart};
use crate::explain::{WeightChange, WhatIf};
use crate::hints::{self, Hint};
use crate::hover::{self, Hover};
use crate::inference::{self, Answers, Grounder, Inference, Stats};
use crate::markup::Markup;
use crate::source::{self, Db, FileId, Span, TextRange, TextSize};

/// # Probabilities
///
/// These work within the limits of the [`Settings`](crate::Settings). An [`Inference`] that is
/// passed in must be of the same file, from a snapshot of the same texts.
impl Analysis {
    /// Answers a program's queries, and finds all its mistakes.
    pub fn infer(&self, root: FileId) -> Result<Arc<Inference>> {
        self.with_db(|db| inference::infer(db, root, self.settings.limits(), None))
    }

    /// Like [`infer`](Self::infer), but if that takes long `progress` gets what is known so far.
    pub fn infer_with_progress(
        &self,
        root: FileId,
        mut progress: impl FnMut(Arc<Inference>),
    ) -> Result<Arc<Inference>> {
        self.with_db(|db| inference::infer(db, root, self.settings.limits(), Some(&mut progress)))
    }

    /// Answers `goals` under all the program's evidence, or its own queries if there are none.
    /// Unlike [`infer`](Self::infer) it remembers nothing, and looks for no hints.
    pub fn ask(&self, root: FileId, goals: &[impl AsRef<str>]) -> Result<Arc<Inference>> {
        self.with_goals(root, goals, |db, goals| {
            inference::answer(db, root, goals, self.settings.limits())
        })
    }

    /// Runs `work` on some goals, or on the program's own queries if there are none.
    pub(super) fn with_goals<T>(
        &self,
        root: FileId,
        goals: &[impl AsRef<str>],
        work: impl FnOnce(&dyn Db, Goals) -> T,
    ) -> Result<T> {
        let lower = |text: &str| {
            source::lower_goal(self.dialect(root), text)
                .map_err(|why| Error::Invalid(format!("cannot ask `{text}`: {why}")))
        };
        let goals = goals.iter().map(|it| lower(it.as_ref())).collect::<Result<Vec<_>>>()?;
        let goals: Vec<_> = goals.iter().map(|(block, goal)| block.term(*goal)).collect();
        let goals = if goals.is_empty() { Goals::Queries } else { Goals::These(&goals) };
        self.with_db(|db| work(db, goals))
    }

    /// A name in a goal that is nowhere in the program, quoted for a message.
    pub fn foreign_name(&self, root: FileId, goal: &str) -> Result<Option<String>> {
        let Ok((block, goal)) = source::lower_goal(self.dialect(root), goal) else {
            return Ok(None);
        };
        self.with_db(|db| source::KnownNames::of(db, root).foreign_name(block.term(goal)))
    }

    /// The answers that an inference has found.
    pub fn answers(&self, root: FileId, inference: &Inference) -> Result<Answers> {
        self.with_db(|db| inference.answers(db, root, self.settings.limits()))
    }

    /// Explains a goal under all the evidence; with variables, any instance of it. If it tells how
    /// the answer moves, it also gives what was compiled for it, which saves [`what_if`](Self::what_if) work.
    pub fn explain(
        &self,
        root: FileId,
        goal: &str,
        options: ExplainOptions,
    ) -> Result<(Explanation, Option<Explained>)> {
        self.with_db(|db| explain::explain(db, root, goal, options, &self.settings))?
            .map_err(Error::Invalid)
    }

    /// The probability of a goal under other weights. `explained` is used if it is of this goal and
    /// of the program as it is now, and is otherwise replaced.
    pub fn what_if(
        &self,
        root: FileId,
        goal: &str,
        changes: &[WeightChange],
        explained: &mut Option<Arc<Explained>>,
    ) -> Result<WhatIf> {
        if !self.with_db(|db| explained.as_ref().is_some_and(|it| it.is_of(db, root, goal)))? {
            let options = ExplainOptions {
                parts: &[ExplanationPart::Weights],
                top: 0,
                ..ExplainOptions::default()
            };
            *explained = self.explain(root, goal, options)?.1.map(Arc::new);
        }
        let no_answer = || Error::Invalid("the atom has no answer to count again".to_owned());
        let explained = explained.as_ref().ok_or_else(no_answer)?;
        self.with_db(|db| explained.what_if(db, changes, &self.settings))?.map_err(Error::Invalid)
    }

    /// What each stage of inference has taken for a program so far.
    pub fn stats(&self, root: FileId) -> Result<Stats> {
        self.with_db(|db| Stats::of(Grounder::new(db, root, self.settings.limits())))
    }

    /// The numbers to draw in a range of a program, in order.
    /// `is_stopped` says that what the inference has left pending will never come.
    pub fn hints(
        &self,
        root: FileId,
        range: TextRange,
        inference: &Inference,
        is_stopped: bool,
    ) -> Result<Vec<Hint>> {
        self.with_db(|db| hints::hints(db, root, inference, range, &self.settings, is_stopped))
    }

    /// All that is known of the place at an offset. An inference saves it some work.
    pub fn hover(
        &self,
        file: FileId,
        offset: TextSize,
        inference: Option<&Inference>,
        markup: Markup,
    ) -> Result<Option<Hover>> {
        self.hover_with_links(file, offset, inference, markup, &|_| None)
    }

    /// The same, where in Markdown each line number is a link to the URL that `link` gives.
    pub fn hover_with_links(
        &self,
        file: FileId,
        offset: TextSize,
        inference: Option<&Inference>,
        markup: Markup,
        link: &dyn Fn(Span) -> Option<String>,
    ) -> Result<Option<Hover>> {
        self.at(file, offset, Among::Open, |scope, offset| {
            hover::hover((&self.db, file), scope, offset, inference, &self.settings, markup, link)
        })
    }

    /// The changes on offer for a range. With an inference, the fixes for what it found too.
    pub fn actions(
        &self,
        file: FileId,
        range: TextRange,
        inference: Option<&Inference>,
    ) -> Result<Vec<Action>> {
        let diagnostics = match inference {
            Some(inference) => &inference.diagnostics,
            None => &self.diagnostics(file)?,
        };
        self.at(file, range.start(), Among::Open, |scope, start| {
            let range = TextRange::new(start, self.clamp(file, range.end()));
            let learning = inference.and_then(|it| it.learning.as_ref());
            let writing = learning.and_then(|it| it.writing(&self.db, Span { file, range }));
            let mut actions = editing::actions(scope, range, diagnostics);
            actions.extend(writing.map(|fix| Action { kind: ActionKind::Rewrite, fix }));
            actions
        })
    }
}
