//! The answer under other probabilities, by counting again.

use std::collections::BTreeMap;

use problens_engine::program::Program;
use problens_engine::real::Probability;
use problens_engine::solver::Explainer;
use serde::Serialize;

use super::rows::{WeightId, WeightRow};
use crate::diagnostic::Edit;
use crate::settings::Settings;
use crate::source::{self, Db, FileId};
use crate::{inference, number};

/// What an explanation compiled, which serves for as long as only probabilities change.
pub struct Explained {
    pub(super) root: FileId,
    pub(super) atom: String,
    pub(super) program: Program,
    pub(super) explainer: Explainer,
}

/// An answer under other probabilities.
#[derive(Serialize)]
pub struct WhatIf {
    /// Nothing if the evidence becomes impossible.
    pub probability: Option<f64>,
    /// The same, for a reader.
    pub probability_text: String,
    /// The values used, other heads of a disjunction included.
    pub weights: Vec<WeightValue>,
    /// These write the values into the source.
    #[serde(skip)]
    pub edits: Vec<Edit>,
}

/// Another value for a written probability.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WeightValue {
    /// Which one.
    pub id: WeightId,
    /// From 0 to 1.
    pub value: f64,
}

impl Explained {
    /// Whether it is of this atom, in the program as it is now.
    pub(crate) fn is_of(&self, db: &dyn Db, root: FileId, atom: &str) -> bool {
        (self.root, &*self.atom) == (root, atom)
            && !self.explainer.grounding().reads_weights()
            && self.program == *source::program(db, root)
    }

    /// The answer with these `changes`. The error is a message.
    pub(crate) fn what_if(
        &self,
        db: &dyn Db,
        changes: &[WeightValue],
        settings: &Settings,
    ) -> Result<WhatIf, String> {
        let (root, grounding) = (self.root, self.explainer.grounding());
        if grounding.reads_weights() {
            return Err("the atom depends on a subquery, which would have to run again".to_owned());
        }
        let changes: BTreeMap<_, _> = changes.iter().map(|it| (it.id, it.value)).collect();
        let written = source::weights(db, root);
        let (mut values, mut edits, mut weights) = (BTreeMap::new(), Vec::new(), written.clone());
        for (id, value) in &changes {
            if !(0.0..=1.0).contains(value) {
                return Err(format!("{value} is not a probability"));
            }
            if values.contains_key(id) {
                continue;
            }
            let row = WeightRow::of(&self.program, *id)
                .ok_or_else(|| format!("there is no weight {id}"))?;
            for (&(id, head), value) in row.heads.iter().zip(row.changed(written, &changes)) {
                let span =
                    source::weight_span(db, root, head).filter(|_| value != id.value(written));
                edits.extend(span.map(|span| Edit { span, text: value.to_string() }));
                values.insert(id, value);
                weights.set(id.block, id.slot, value);
            }
        }
        let marginal = inference::budget(db, settings.limits(), |budget| {
            self.explainer.what_if(grounding.weights(&weights), budget)
        });
        let exact = marginal.ok_or("the atom has no exact answer to count again")?.exact();
        let shown = exact.map(|it| number::probability(it, settings.digits));
        Ok(WhatIf {
            probability: exact.map(Probability::to_f64),
            probability_text: shown.unwrap_or("no answer: the evidence is impossible".to_owned()),
            weights: values.into_iter().map(|(id, value)| WeightValue { id, value }).collect(),
            edits,
        })
    }
}
