//! A problem as decision diagrams, and the passes over them.

use std::borrow::Cow;

use super::circuit::{Circuit, CircuitNodeId};
use super::counting::NodeWeights;
use super::form::{Assignment, CompiledForm, Counts, Event, Pick};
use super::part::CircuitPart;
use super::problem::Problem;
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::{Probability, Real};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Diagrams {
    /// The choices of the problem, without its rules.
    choices: Logic,
    question_count: usize,
    /// The questions that are about a constant or one outcome, when there is no evidence.
    direct: Vec<(usize, Literal)>,
    /// If there is evidence, there is just one.
    parts: Vec<CircuitPart>,
    is_consistent: bool,
}

impl Diagrams {
    pub(super) fn new(
        problem: &Problem,
        direct: Vec<(usize, Literal)>,
        parts: Vec<CircuitPart>,
    ) -> Self {
        Self {
            choices: problem.logic.without_rules(),
            question_count: problem.questions.len(),
            is_consistent: problem.evidence.is_empty() || parts[0].has_world(),
            direct,
            parts,
        }
    }

    /// Whether some world agrees with all the evidence.
    pub(super) fn is_consistent(&self) -> bool {
        self.is_consistent
    }

    pub(super) fn bytes(&self) -> usize {
        self.parts.iter().map(CircuitPart::bytes).sum()
    }

    /// Its size, and how many of its parts each method gave, for statistics.
    pub(super) fn sizes(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let sizes =
            |part: &CircuitPart| [("nodes", part.circuit.nodes().len()), (part.method.name(), 1)];
        self.parts.iter().flat_map(sizes)
    }

    /// A reduced ordered diagram of a question together with its evidence.
    pub(super) fn circuit(&self, question: usize) -> Cow<'_, Circuit> {
        self.event(Event::Answer { question, holds: true }).0
    }

    /// A circuit whose root leads to the terminal for this truth in just the worlds of `event`.
    fn event(&self, event: Event) -> (Cow<'_, Circuit>, bool) {
        let of_literal = |literal| Cow::Owned(Circuit::of_literal(&self.choices, literal));
        let Event::Answer { question, holds } = event else {
            let trunk = self.parts.first().filter(|part| part.has_evidence);
            return (
                trunk.map_or_else(|| of_literal(Literal::TRUE), |it| Cow::Borrowed(&it.circuit)),
                true,
            );
        };
        let in_part = |part: &'_ CircuitPart| part.questions.iter().position(|it| *it == question);
        match self.parts.iter().find_map(|part| Some((part, in_part(part)?))) {
            Some((part, local)) => part.answer(local, holds),
            None => {
                let direct = self.direct.iter().find(|it| it.0 == question);
                (of_literal(direct.expect("a question is in a part or direct").1), holds)
            }
        }
    }
}

impl CompiledForm for Diagrams {
    fn counts(&self, weights: &OutcomeWeights, checkpoint: &dyn Fn()) -> Counts {
        let mut counts = Counts { evidence: Real::ONE, marginals: vec![None; self.question_count] };
        if !self.direct.is_empty() {
            let shares = weights.shares(&self.choices);
            for (question, literal) in &self.direct {
                let share = literal.outcome().map_or(Probability::CERTAIN, |it| shares[it.index()]);
                counts.marginals[*question] =
                    Some(if literal.is_negated() { !share } else { share });
            }
        }
        for part in self.parts.iter().rev() {
            let marginals;
            (counts.evidence, marginals) = part.counts(weights, checkpoint);
            part.questions.iter().zip(marginals).for_each(|(at, it)| counts.marginals[*at] = it);
        }
        counts
    }

    fn likelihoods(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, OutcomeWeights) {
        let (circuit, truth) = self.event(event);
        let (count, root) =
            (NodeWeights::up(&circuit, weights, |a, b| a + b, checkpoint), circuit.roots()[0]);
        let total = count.weight(root, truth);
        let mut likelihoods = OutcomeWeights::filled(&self.choices, total);
        count.likelihoods(root, truth, &mut likelihoods);
        (total, likelihoods)
    }

    fn pick(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        pick: Pick,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment> {
        let (circuit, truth) = self.event(event);
        // The choices that the event does not depend on are picked in a circuit that tests none.
        let every_choice = Circuit::over(&self.choices, self.choices.choices());
        let (worlds, plus, mut rng): (_, fn(Real, Real) -> Real, _) = match pick {
            Pick::Heaviest => (1, Real::max, None),
            Pick::Random { count, rng } => (count, |a, b| a + b, Some(rng)),
        };
        let [free, bound] =
            [&every_choice, &circuit].map(|it| NodeWeights::up(it, weights, plus, checkpoint));
        let mut goes_high = |high: Real, low: Real| match &mut rng {
            Some(rng) => (high + low) * Real::from(rng.f64()) < high,
            None => high > low,
        };
        let root = circuit.roots()[0];
        let descend = |_| {
            checkpoint();
            let mut world = vec![None; self.choices.choice_count()];
            free.descend(CircuitNodeId::TRUE, true, &mut goes_high, &mut world);
            bound.descend(root, truth, &mut goes_high, &mut world);
            world
        };
        (0..if bound.weight(root, truth).is_zero() { 0 } else { worlds }).map(descend).collect()
    }
}
