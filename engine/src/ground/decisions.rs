//! Utilities, and the answers that wait for a decision.

use rustc_hash::FxHashSet;

use super::arithmetic::calculate;
use super::bindings::Bindings;
use super::fault::{EvaluationError, Fault, FaultKind};
use super::grounding::{GroundUtility, Grounding, Instance};
use super::machine::{FaultSet, Products};
use super::origins::Chance;
use super::terms::{TermId, Terms};
use crate::logic::{Choice, Dependents, Outcome};
use crate::program::Site;
use crate::real::Real;

/// The utilities of a grounding, while they are put together.
#[derive(Default)]
pub(super) struct Utilities {
    pub(super) all: Vec<GroundUtility>,
    /// Each has the term of a decision with variables, whose instances are known only in the end.
    pub(super) prices: Vec<GroundUtility>,
    pub(super) faults: FaultSet,
    /// The same amount for the same literal counts once, however often it is found.
    seen: FxHashSet<(TermId, Real)>,
}

impl Utilities {
    /// Adds an instance whose term is a tuple of the literal and the expression of its worth.
    /// One that is not listed is a price on each instance of a decision.
    pub(super) fn add(
        &mut self,
        goal: Site,
        (instance, is_listed): (Instance, bool),
        products: &mut Products,
    ) {
        let Products { terms, faults, .. } = products;
        let &[term, expression] = terms.arguments(instance.term) else { return };
        match worth(terms, expression) {
            Ok(worth) if self.seen.insert((term, worth)) => {
                let utility = GroundUtility { goal, term, literal: instance.literal, worth };
                if is_listed { &mut self.all } else { &mut self.prices }.push(utility);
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

pub(super) fn worth(terms: &Terms, expression: TermId) -> Result<Real, EvaluationError> {
    let mut bindings = Bindings::default();
    let value = bindings.instantiate(terms, expression);
    let number = calculate(terms, &mut bindings, value)?;
    number.to_fraction().map(|it| it.to_real()).ok_or(EvaluationError::OutOfRange)
}

impl Grounding {
    /// Puts prices on the decisions that are reached. The others are left, and so cost nothing.
    pub(super) fn charge(&mut self, prices: &[GroundUtility]) {
        if prices.is_empty() {
            return;
        }
        let heads = self.decisions().flat_map(|it| self.logic.outcomes(it));
        let mut heads: Vec<_> = heads.map(|it| (self.origin(it).atom, it.into())).collect();
        self.terms.sort(&mut heads, |it| it.0);
        let mut seen: FxHashSet<_> = self.utilities.iter().map(|it| (it.term, it.worth)).collect();
        for price in prices {
            let own = heads.iter().filter(|it| {
                self.terms.matching(price.term, it.0).is_some() && seen.insert((it.0, price.worth))
            });
            self.utilities.extend(own.map(|&(term, literal)| GroundUtility {
                term,
                literal,
                ..*price
            }));
        }
    }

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
