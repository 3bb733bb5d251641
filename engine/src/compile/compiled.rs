//! A compiled problem, in whichever form was cheapest to make.

use std::borrow::Cow;

use super::chaining::LeastModels;
use super::circuit::Circuit;
use super::diagrams::Diagrams;
use super::elimination::Elimination;
use super::form::{Assignment, CompiledForm, Counts, Event, Pick};
use crate::logic::OutcomeWeights;
use crate::real::Real;

/// A problem in a form that any weights can be counted over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled(pub(super) Representation);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Representation {
    Diagrams(Diagrams),
    Trees(Elimination),
    LeastModels(LeastModels),
}

impl Compiled {
    /// A pass takes a step for about this many of its [`Compiled::bytes`].
    pub const BYTES_PER_STEP: usize = 16;

    /// Whether some world agrees with all the evidence. It is quickest after a count.
    pub fn is_consistent(&self) -> bool {
        match &self.0 {
            Representation::Diagrams(diagrams) => diagrams.is_consistent(),
            Representation::Trees(trees) => trees.is_consistent(),
            Representation::LeastModels(models) => models.is_consistent(),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.0 {
            Representation::Diagrams(diagrams) => diagrams.bytes(),
            Representation::Trees(trees) => trees.bytes(),
            Representation::LeastModels(models) => models.bytes(),
        }
    }

    /// Its size, and how many of its parts each method gave, for statistics.
    pub fn sizes(&self) -> impl Iterator<Item = (&'static str, usize)> {
        match &self.0 {
            Representation::Diagrams(diagrams) => diagrams.sizes().collect(),
            Representation::Trees(trees) => trees.sizes().to_vec(),
            Representation::LeastModels(models) => models.sizes().to_vec(),
        }
        .into_iter()
    }

    /// A reduced ordered diagram of a question together with its evidence, if this form has one.
    pub fn circuit(&self, question: usize) -> Option<Cow<'_, Circuit>> {
        match &self.0 {
            Representation::Diagrams(diagrams) => Some(diagrams.circuit(question)),
            Representation::Trees(_) | Representation::LeastModels(_) => None,
        }
    }

    fn form(&self) -> &dyn CompiledForm {
        match &self.0 {
            Representation::Diagrams(diagrams) => diagrams,
            Representation::Trees(trees) => trees,
            Representation::LeastModels(models) => models,
        }
    }
}

impl CompiledForm for Compiled {
    fn counts(&self, weights: &OutcomeWeights, checkpoint: &dyn Fn()) -> Counts {
        self.form().counts(weights, checkpoint)
    }

    fn likelihoods(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, OutcomeWeights) {
        self.form().likelihoods(event, weights, checkpoint)
    }

    fn pick(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        pick: Pick,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment> {
        self.form().pick(event, weights, pick, checkpoint)
    }
}
