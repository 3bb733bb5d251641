//! Fitting a program's `t(...)` weights to examples.

use serde::Serialize;

use super::snapshot::{Analysis, Error, Result};
use crate::checks;
use crate::diagnostic::{Diagnostic, Edit};
use crate::inference::{self, Grounder};
use crate::learn::{LearnOptions, Parameter};
use crate::source::{self, FileId};

/// The weights that make some examples most likely.
#[derive(Clone, Debug, Serialize)]
pub struct Learned {
    /// The natural logarithm of the probability of the examples. Nothing if there is no fit.
    pub log_likelihood: Option<f64>,
    /// False if there is no fit, or if a limit ended the search first.
    pub converged: bool,
    /// How often the examples were counted.
    pub steps: usize,
    /// How many examples were learned from.
    pub examples: usize,
    /// In the order of the source.
    pub parameters: Vec<Parameter>,
    /// Those of the program and those of the examples.
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
    /// They write the weights into the program, and are in order within each file.
    #[serde(skip)]
    pub edits: Vec<Edit>,
}

/// # Learning
impl Analysis {
    /// Fits a program to the examples in some files, or with none to those that its `learn_from`
    /// directives name. `progress` gets the number of steps and the log-likelihood so far.
    pub fn learn(
        &self,
        root: FileId,
        examples: &[FileId],
        options: LearnOptions,
        mut progress: impl FnMut(usize, f64),
    ) -> Result<Learned> {
        self.with_db(|db| {
            let files =
                if examples.is_empty() { source::example_files(db, root) } else { examples };
            let (limits, mut diagnostics) = (self.settings.limits(), checks::diagnostics(db, root));
            if files.is_empty() && source::assemble(db, root).errors.is_empty() {
                let advice = "name their files, or add `:- learn_from('FILE').` to the model";
                return Err(Error::Invalid(format!("there are no examples; {advice}")));
            }
            let model = Grounder::prepared(db, root, limits).model();
            let learning = inference::budget(db, limits, |budget| {
                model.learn(files, options, budget, &mut |it| progress(it.steps, it.log_likelihood))
            });
            let found = inference::learning_diagnostics(db, root, &learning);
            diagnostics
                .retain(|own| found.iter().all(|it| (it.code, it.span) != (own.code, own.span)));
            diagnostics.extend(found);
            let fit = learning.fit.as_ref();
            Ok(Learned {
                log_likelihood: fit.map(|it| it.log_likelihood),
                converged: fit.is_some_and(|it| it.converged),
                steps: fit.map_or(0, |it| it.steps),
                examples: learning.examples,
                parameters: learning.parameters(db, root),
                diagnostics,
                edits: learning.edits(db, root, true),
            })
        })?
    }
}
