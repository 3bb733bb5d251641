//! The features that run the program, or use the result of running it.

use std::sync::Arc;

use super::editing::Among;
use super::snapshot::{Analysis, Result};
use crate::editing::{self, Action};
use crate::inference::{self, Analysis as Inference, Value};
use crate::live::{self, Hint, Hover};
use crate::markup::Markup;
use crate::source::{FileId, TextRange, TextSize};

/// # Probabilities
///
/// These work within the limits of the [`Settings`](crate::Settings). An [`Inference`] that is
/// passed in must be of the same file, from a snapshot of the same texts.
impl Analysis {
    /// Answers a program's queries, and finds all its mistakes.
    pub fn infer(&self, root: FileId) -> Result<Arc<Inference>> {
        self.with_db(|db| inference::analyze(db, root, self.settings.limits(), None))
    }

    /// Like [`infer`](Self::infer), but if that takes long `progress` gets what is known so far.
    pub fn infer_with_progress(
        &self,
        root: FileId,
        mut progress: impl FnMut(Arc<Inference>),
    ) -> Result<Arc<Inference>> {
        self.with_db(|db| inference::analyze(db, root, self.settings.limits(), Some(&mut progress)))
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
        let mut hints =
            self.with_db(|db| live::hints(db, root, inference, range, &self.settings))?;
        if is_stopped {
            let pending = Value::Pending.display(self.settings.digits);
            hints.iter_mut().for_each(|hint| hint.label = hint.label.replace(&pending, "stopped"));
        }
        Ok(hints)
    }

    /// All that is known of the place at an offset. An inference saves it some work.
    pub fn hover(
        &self,
        file: FileId,
        offset: TextSize,
        inference: Option<&Inference>,
        markup: Markup,
    ) -> Result<Option<Hover>> {
        self.at(file, offset, Among::Open, |scope, offset| {
            editing::hover(scope, offset, inference, &self.settings, markup)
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
            editing::actions(
                scope,
                TextRange::new(start, self.clamp(file, range.end())),
                diagnostics,
            )
        })
    }
}
