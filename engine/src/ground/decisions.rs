//! Utilities, and the answers that wait for a decision.

use rustc_hash::FxHashSet;

use super::arithmetic::calculate;
use super::bindings::Bindings;
use super::fault::{EvaluationError, Fault, FaultKind};
use super::grounding::{GroundUtility, Grounding, Instance};
use super::machine::{FaultSet, Products};
use super::origins::Chance;
use super::terms::TermId;
use crate::logic::{Choice, Dependents, Outcome};
use crate::program::Site;
use crate::real::Real;

/// The utilities of a grounding, while they are put together.
#[derive(Default)]
pub(super) struct Utilities {
    pub(super) all: Vec<GroundUtility>,
    pub(super) faults: FaultSet,
    /// The same amount for the same literal counts once, however often it is found.
    seen: FxHashSet<(TermId, Real)>,
}

impl Utilities {
    /// Adds an instance whose term is a tuple of the literal and the expression of its worth.
    pub(super) fn add(&mut self, goal: Site, instance: Instance, products: &mut Products) {
        let Products { terms, faults, .. } = products;
        let &[term, expression] = terms.arguments(instance.term) else { return };
        let mut bindings = Bindings::default();
        let value = bindings.instantiate(terms, expression);
        let worth = calculate(terms, &mut bindings, value)
            .and_then(|it| it.to_fraction().ok_or(EvaluationError::OutOfRange));
        match worth.map(|it| it.to_real()) {
            Ok(worth) if self.seen.insert((term, worth)) => {
                self.all.push(GroundUtility { goal, term, literal: instance.literal, worth });
            }
            Ok(_) => {}
            Err(error) => {
                let kind = FaultKind::Evaluation { goal: expression, error };
                let fault = faults.add(Fault { kind, site: Some(goal), calls: Vec::new() });
                self.faults = faults.union(self.faults, fault);
            }
        }
    }
}

impl Grounding {
    /// The choices that are made by a strategy, and not by chance.
    pub fn decisions(&self) -> impl Iterator<Item = Choice> {
        self.logic.choices().filter(|it| self.logic.outcomes(*it).all(|it| self.is_decided(it)))
    }

    /// Whether an outcome is a head of a decision.
    pub fn is_decided(&self, outcome: Outcome) -> bool {
        matches!(self.origin(outcome).weight, Chance::Decision { .. })
    }

    /// Gives a fault to each query and observation that has no probability until a strategy is set.
    pub(super) fn mark_undecided(&mut self) {
        if self.decisions().next().is_none() {
            return;
        }
        let undecided = Dependents::of(&self.logic, |it| self.is_decided(it));
        let fault = self.faults.len();
        self.faults.push(Fault { kind: FaultKind::Undecided, site: None, calls: Vec::new() });
        let first = self.observations.iter().position(|it| undecided.has(it.literal));
        for observation in self.observations.iter_mut().filter(|it| undecided.has(it.literal)) {
            observation.faults.push(fault);
        }
        for query in &mut self.queries {
            if first.is_some_and(|first| first < query.given)
                || query.instances.iter().any(|it| undecided.has(it.literal))
            {
                query.faults.push(fault);
            }
        }
    }
}
