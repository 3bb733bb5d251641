//! Guaranteed bounds for a query with no finite grounding, from ever deeper truncated ones.
//!
//! A truncated grounding has an unknown atom. The worlds in which a goal *must* hold, whatever that
//! stands for, give a lower bound, and those in which it must fail give an upper one. Under
//! evidence both count only worlds in which the evidence must hold, as a share of those in which it
//! may. If almost every world needs only a finite depth, the bounds meet (Poole, "Logic
//! programming, abduction and probability", 1993).

use std::sync::Arc;

use super::interval::gap;
use super::marginal::{Estimate, Marginal};
use super::relaxation::{self, Modality};
use crate::budget::{Budget, Stop};
use crate::compile::{self, Question};
use crate::ground::{Grounding, Host, Limit, TermId, Truncated, Unfolding};
use crate::logic::{Dependents, Literal};
use crate::program::Weights;
use crate::real::{Probability, Real};

const FIRST_DEPTH: u32 = 2;
/// Each depth should ground about this many times as much as the last, so that little work is repeated.
const GROWTH: f64 = 4.0;
/// Bounds have met when they agree to this share of the answer's distance from 0 and from 1.
const PRECISION: f64 = 1e-10;
/// Or when they are this close, as the answer may well be 0 or 1.
const NEGLIGIBLE: f64 = 1e-30;
/// From this depth on, bounds that do not move are taken to be final.
const PATIENCE: u32 = 4096;
/// Going on past an unknown goal may reach a fault that no world does. One that is met at this
/// many depths in a row, and at the depth below or more, is taken to be real.
const FAULTS_IN_A_ROW: u32 = 3;
const LEAST_FAULTY_DEPTH: u32 = 16;
/// The likeliest instances, up to this many, are worth listing and so worth tight bounds.
pub(super) const MOST_RARE_INSTANCES: usize = 50;

/// The bounds of one query.
#[derive(Default)]
pub(super) struct Deepening {
    /// From the deepest grounding so far, the likeliest first.
    pub(super) instances: Option<Vec<(TermId, Marginal)>>,
    pub(super) is_doubtful: bool,
    pub(super) faulty: Option<Arc<Grounding>>,
    pub(super) is_done: bool,
    depth: u32,
    /// How much deeper to try next, beyond the least step.
    leap: u32,
    /// The atoms and rules of the last depth.
    size: usize,
    is_shallow: bool,
    faults_in_a_row: u32,
}

impl Deepening {
    pub(super) fn new(is_done: bool) -> Self {
        Self { is_done, ..Self::default() }
    }

    /// Whether the last depth found no more than the one before, so that what is unknown is not
    /// deep, but drawn from a distribution.
    pub(super) fn is_shallow(&self) -> bool {
        self.is_shallow
    }

    /// Goes deeper until the budget ends or that is of no more use.
    pub(super) fn deepen(
        &mut self,
        (unfolding, query): (&mut Unfolding, usize),
        host: &dyn Host,
        budget: &Budget,
    ) {
        let first = self.depth;
        while !self.is_done && budget.check().is_ok() {
            let (before, depth) = (self.size, FIRST_DEPTH.max(self.depth + 1 + self.leap));
            let truncated = unfolding.to_depth(query, depth, host, budget);
            match truncated.and_then(|it| self.take(it, depth, unfolding, host, budget)) {
                // It had only what the depths before it left of the budget.
                Err(Limit::Time) if self.depth > first => return,
                Err(limit) => {
                    (self.is_done, self.leap) =
                        (limit != Limit::Time && self.leap == 0, self.leap / 2)
                }
                Ok(()) => {
                    let growth = libm::log(self.size as f64 / before.max(1) as f64).max(0.1);
                    let stride = f64::from(depth - self.depth) * libm::log(GROWTH) / growth;
                    (self.depth, self.leap) = (depth, (stride.round() as u32).clamp(1, depth) - 1);
                }
            }
        }
    }

    /// The widest gap among the likeliest instances.
    pub(super) fn width(&self) -> Real {
        let width = |it: &Marginal| match it {
            Marginal::Estimate(it) => gap(it.lower, it.upper),
            Marginal::Exact(_) | Marginal::Contradicted => Real::ZERO,
        };
        let likeliest =
            |it: &Vec<(_, _)>| it.iter().take(MOST_RARE_INSTANCES).map(|it| width(&it.1)).max();
        self.instances.as_ref().map_or(Real::ONE, |it| likeliest(it).unwrap_or(Real::ZERO))
    }

    fn take(
        &mut self,
        truncated: Truncated,
        depth: u32,
        unfolding: &mut Unfolding,
        host: &dyn Host,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let grounding = &truncated.grounding;
        let size = grounding.logic.atom_count() + grounding.logic.rule_count();
        let faults = || grounding.queries.iter().flat_map(|it| &it.faults);
        if faults().any(|it| !grounding.faults[*it].is_broken()) {
            (self.size, self.faults_in_a_row) = (size, self.faults_in_a_row + 1);
            self.is_done = self.faults_in_a_row >= FAULTS_IN_A_ROW && depth >= LEAST_FAULTY_DEPTH;
            self.faulty = self.is_done.then(|| truncated.grounding.into());
            return Ok(());
        }
        let marginals = truncated_marginals(&truncated, &host.weights(), budget)?;
        let terms = grounding.queries.iter().flat_map(|it| &it.instances).map(|it| it.term);
        let instances = Marginal::ranked(terms.zip(marginals));
        let named = instances.into_iter().map(|it| (unfolding.name(grounding, it.0), it.1));

        let before = self.width();
        let instances = self.instances.insert(named.collect());
        let have_met = instances.iter().take(MOST_RARE_INSTANCES).all(|it| have_met(&it.1));
        let is_stalled = depth >= PATIENCE && self.width() >= before * (1.0 - PRECISION).into();
        (self.is_done, self.is_shallow) = (have_met || is_stalled, size == self.size);
        self.is_doubtful |= faults().next().is_some();
        (self.size, self.faults_in_a_row) = (size, 0);
        Ok(())
    }
}

fn have_met(marginal: &Marginal) -> bool {
    let Marginal::Estimate(estimate) = marginal else { return true };
    let Estimate { lower, upper, .. } = **estimate;
    gap(lower, upper) <= (lower.holds.min(upper.fails) * PRECISION.into()).max(NEGLIGIBLE.into())
}

/// What is known of each instance of each query of a truncated grounding.
pub fn truncated_marginals(
    Truncated { grounding, unknown }: &Truncated,
    weights: &Weights,
    budget: &Budget,
) -> Result<Vec<Marginal>, Stop> {
    let (unsure, weights) =
        (Dependents::of_atom(&grounding.logic, *unknown), &grounding.weights(weights));
    let read = |literal: Literal, modality: Modality| match literal {
        _ if literal.atom() == Some(*unknown) => modality.of_unknown(),
        _ if unsure.has(literal) => modality.of(literal),
        // Both readings are the same, and sharing one keeps the logic as narrow as it was.
        _ => Modality::Must
            .of(literal.negated_if(literal.is_negated()))
            .negated_if(literal.is_negated()),
    };
    let mut logic = relaxation::doubled(&grounding.logic, read, budget)?;
    let evidence = grounding.evidence(grounding.queries.first().map_or(0, |it| it.given));
    let possible: Vec<_> = evidence.iter().map(|it| read(*it, Modality::May)).collect();
    let is_evidence_sure = !evidence.iter().any(|it| unsure.has(*it));
    logic.push_rule(
        evidence.iter().filter(|it| unsure.has(**it)).map(|it| read(*it, Modality::Must)),
    );
    let observed = Literal::from(logic.finish_atom());

    let instances = || grounding.queries.iter().flat_map(|it| &it.instances).map(|it| it.literal);
    let mut surely = |is_negated| {
        let ask = |literal: Literal| {
            let mut literal = read(literal.negated_if(is_negated), Modality::Must);
            if !is_evidence_sure {
                logic.push_rule([literal, observed]);
                literal = logic.finish_atom().into();
            }
            Question { literal, given: possible.len() }
        };
        let questions: Vec<_> = instances().map(ask).collect();
        compile::answers(&logic, weights, &questions, &possible, budget)
    };
    let Some((holds, fails)) = surely(false)?.zip(surely(true)?) else {
        return Ok(instances().map(|_| Marginal::Contradicted).collect());
    };
    let known = |(literal, (lower, fails)): (Literal, (Probability, Probability))| {
        let is_settled = is_evidence_sure && !unsure.has(literal);
        match !fails {
            _ if is_settled || lower.is_certain() => Marginal::Exact(lower),
            upper if upper.is_impossible() => Marginal::Exact(upper),
            upper => Estimate { lower, upper, sample: None }.into(),
        }
    };
    Ok(instances().zip(holds.into_iter().zip(fails)).map(known).collect())
}
