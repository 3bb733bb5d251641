//! The answer under other probabilities, by counting again.

use problens_engine::budget::Budget;
use problens_engine::program::{Program, Weights};
use problens_engine::real::Probability;
use problens_engine::solver::Explainer;
use serde::{Deserialize, Serialize};

use super::names::Namer;
use super::rows::CoinRows;
use super::weight_id::WeightId;
use super::weights::{Adjustable, WeightIndex};
use super::wording;
use crate::diagnostic::Edit;
use crate::inference::{self, Grounder};
use crate::markup::Markup;
use crate::phrase::quoted;
use crate::settings::Settings;
use crate::source::{self, Db, FileId};

pub(super) const READS_WEIGHTS: &str =
    "the atom depends on a subquery, which would have to run again";

/// What an explanation compiled, which serves until the program or a weight is edited.
pub struct Explained {
    pub(super) root: FileId,
    pub(super) atom: String,
    pub(super) source: (Program, Weights),
    pub(super) explainer: Explainer,
    pub(super) rows: CoinRows,
    pub(super) index: WeightIndex,
}

/// Another value, from 0 to 1, for a weight.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SentChange")]
pub enum WeightChange {
    /// For one that an explanation lists.
    Listed(WeightId, f64),
    /// For that of a fact, or of a head as it is written. `FACT@LINE` picks one of several.
    Named(String, f64),
}

#[derive(Deserialize)]
struct SentChange {
    id: Option<String>,
    fact: Option<String>,
    value: f64,
}

impl TryFrom<SentChange> for WeightChange {
    type Error = String;

    fn try_from(SentChange { id, fact, value }: SentChange) -> Result<Self, String> {
        match (id, fact) {
            (Some(id), _) => Ok(Self::Listed(id.parse()?, value)),
            (None, Some(fact)) => Ok(Self::Named(fact, value)),
            (None, None) => Err("a change needs an `id` or a `fact`".to_owned()),
        }
    }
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
    /// The answer and each weight that differs, as plain text.
    pub lines: Vec<String>,
    /// These write the values into the source, unless one is not written there, which this says.
    #[serde(skip)]
    pub edits: Result<Vec<Edit>, String>,
}

/// The value that a weight was given.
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
            && self.source.0 == *source::program(db, root)
            && self.source.1 == *source::weights(db, root)
    }

    /// The answer with these `changes`, of which a later one wins. The error is a message.
    pub(crate) fn what_if(
        &self,
        db: &dyn Db,
        changes: &[WeightChange],
        settings: &Settings,
    ) -> Result<WhatIf, String> {
        let grounding = self.explainer.grounding();
        if grounding.reads_weights() {
            return Err(READS_WEIGHTS.to_owned());
        }
        let grounder = Grounder::new(db, self.root, settings.limits());
        let namer = Namer::new(grounder, self.explainer.solver(), settings.digits, &|_| None)
            .with_rows(&self.rows);
        let changes = changes.iter().map(|it| self.resolve(namer, it));
        let mut weights = self.explainer.weights().clone();
        let used = self.index.change(namer, &changes.collect::<Result<Vec<_>, _>>()?, &mut weights);
        let count = |budget: &Budget| self.explainer.what_if(weights, budget);
        let marginal = inference::budget(db, settings.limits(), count);
        let answer = marginal.ok_or("the atom has no exact answer to count again")?.exact();
        let probability_text = wording::changed_answer(answer, settings.digits);
        let moved =
            used.iter().filter_map(|(id, it)| Some((self.index.get(namer, *id).ok()?, *it)));
        let moved: Vec<_> = moved.filter(|(weight, value)| weight.value() != *value).collect();
        let headline = format!("What if: {} becomes {probability_text}", self.atom);
        Ok(WhatIf {
            probability: answer.map(Probability::to_f64),
            lines: [headline].into_iter().chain(moved.iter().map(line)).collect(),
            probability_text,
            weights: used.into_iter().map(|(id, value)| WeightValue { id, value }).collect(),
            edits: moved.iter().map(edit).collect(),
        })
    }

    fn resolve(&self, namer: Namer, change: &WeightChange) -> Result<(WeightId, f64), String> {
        let (weight, value) = match *change {
            WeightChange::Listed(id, value) => (self.index.get(namer, id)?, value),
            WeightChange::Named(ref fact, value) => (self.index.find(namer, fact)?, value),
        };
        Ok((weight.id, probability(value)?))
    }
}

/// The error is a message.
pub(super) fn probability(value: f64) -> Result<f64, String> {
    let is_valid = (0.0..=1.0).contains(&value);
    // Without its sign, -0 is written as a weight must be.
    is_valid.then_some(value.abs()).ok_or_else(|| format!("{value} is not a probability"))
}

fn line(&(weight, value): &(Adjustable, f64)) -> String {
    let name = wording::placed(&weight.atom(), Some(&weight.place()), Markup::Plain);
    let [new, old] = [value, weight.value()].map(|it| weight.namer.probability(it.into()));
    format!("  {name}: {new} in place of {old}")
}

fn edit(&(weight, value): &(Adjustable, f64)) -> Result<Edit, String> {
    let refusal =
        || format!("The weight of {} is not a number of its own in a file", quoted(weight.atom()));
    weight.edit(value).ok_or_else(refusal)
}
