//! The weights of some ground heads, as parameters that vary without compiling again.

use smallvec::SmallVec;

use super::plan::Part;
use crate::ground::Grounding;
use crate::logic::{Choice, Outcome, OutcomeWeights};
use crate::program::reweigh;
use crate::real::Real;

/// Which outcomes of a grounding each of some parameters weighs.
#[derive(Default)]
pub struct OpenWeights {
    count: usize,
    /// For each outcome of the grounding.
    parameters: Vec<Option<u32>>,
    /// Those that have a parameter, each with its outcomes and whether it is exhaustive.
    choices: Vec<(Choice, std::ops::Range<usize>, bool)>,
    written: Vec<Real>,
}

/// Weights for the heads of one choice that it cannot have.
#[derive(Clone, Copy, Debug)]
pub struct UnsoundSum {
    /// One of the parameters involved.
    pub parameter: usize,
    pub sum: f64,
}

impl OpenWeights {
    /// `outcomes` has those of each parameter.
    pub fn new(grounding: &Grounding, written: &OutcomeWeights, outcomes: &[Vec<Outcome>]) -> Self {
        let logic = &grounding.logic;
        let mut parameters = vec![None; logic.outcome_count()];
        for (parameter, own) in (0..).zip(outcomes) {
            own.iter().for_each(|it| parameters[it.index()] = Some(parameter));
        }
        let open = logic.choices().filter_map(|choice| {
            let first = logic.outcomes(choice).next()?.index();
            let row = first..first + logic.outcomes(choice).len();
            let is_open = parameters[row.clone()].iter().any(Option::is_some);
            is_open.then_some((choice, row, logic.is_exhaustive(choice)))
        });
        let (choices, written) = (open.collect(), written.outcomes.clone());
        Self { count: outcomes.len(), parameters, choices, written }
    }

    /// How many parameters there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Puts a value for each parameter into the written `weights`, as [`reweigh`] does.
    pub fn set(&self, values: &[f64], weights: &mut OutcomeWeights) -> Result<(), UnsoundSum> {
        for (choice, row, is_exhaustive) in &self.choices {
            let parameters = &self.parameters[row.clone()];
            let new: SmallVec<[_; 8]> =
                parameters.iter().map(|it| it.map(|it| values[it as usize])).collect();
            let parameter = parameters.iter().find_map(|it| *it).unwrap_or_default() as usize;
            weights.nones[choice.index()] =
                reweigh(&mut weights.outcomes[row.clone()], &new, *is_exhaustive)
                    .map_err(|sum| UnsoundSum { parameter, sum })?;
        }
        Ok(())
    }

    /// Adds `scale` times the derivative of a part's count by each parameter. A count is linear in
    /// the weights of one choice, so that is the likelihood of the parameter's outcome, less that
    /// of the ways which give up weight for it.
    pub(super) fn add_derivatives(
        &self,
        part: &Part,
        weights: &OutcomeWeights,
        likelihoods: &OutcomeWeights,
        scale: Real,
        gradient: &mut [Real],
    ) {
        let (logic, whole) = (part.logic(), |it: Outcome| part.outcomes[it.index()].index());
        let parameter = |it| self.parameters.get(whole(it)).copied().flatten();
        let mean = |outcomes: &[Outcome], weight: &dyn Fn(Outcome) -> Real| {
            let total: Real = outcomes.iter().map(|it| weight(*it)).sum();
            let sum: Real =
                outcomes.iter().map(|it| weight(*it) * likelihoods.outcomes[it.index()]).sum();
            (!total.is_zero()).then(|| sum / total)
        };
        for choice in logic.choices() {
            let (open, kept): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) =
                logic.outcomes(choice).partition(|it| parameter(*it).is_some());
            let donor = match logic.is_exhaustive(choice) {
                _ if open.is_empty() => continue,
                false => Some(likelihoods.nones[choice.index()]),
                // The weights are scaled to add up to 1, so all give way.
                true if kept.is_empty() => mean(&open, &|it| weights.outcomes[it.index()]),
                true => mean(&kept, &|it| self.written[whole(it)])
                    .or_else(|| mean(&kept, &|_| Real::ONE)),
            };
            for (outcome, parameter) in open.iter().filter_map(|it| Some((it, parameter(*it)?))) {
                let gain = likelihoods.outcomes[outcome.index()] - donor.unwrap_or(Real::ZERO);
                gradient[parameter as usize] += scale * gain;
            }
        }
    }
}
