//! The passes over one diagram, in one context.

use std::ops::Add;

use smallvec::SmallVec;

use super::diagram::FreeDiagram;
use crate::logic::{Choice, Logic, OutcomeWeights};
use crate::real::Real;

/// How many contexts are counted at once, in the lanes of the processor's vectors.
pub(super) const LANES: usize = 8;
/// Doubles lose no digit of a weight above this power of ten.
const LEAST_EXPONENT: f64 = -290.0;

/// Addition in a semiring.
pub(super) trait Plus: Copy {
    fn add<N: Add<Output = N> + PartialOrd>(self, a: N, b: N) -> N;
}

#[derive(Clone, Copy)]
pub(super) struct Sum;

#[derive(Clone, Copy)]
pub(super) struct Max;

impl Plus for Sum {
    #[inline]
    fn add<N: Add<Output = N>>(self, a: N, b: N) -> N {
        a + b
    }
}

impl Plus for Max {
    #[inline]
    fn add<N: PartialOrd>(self, a: N, b: N) -> N {
        if a < b { b } else { a }
    }
}

/// The weights of a choice's ways, scaled to add up to 1, so that a path may skip it.
pub(super) type WayWeights = SmallVec<[Real; 2]>;

pub(super) fn way_weights(
    logic: &Logic,
    weights: &OutcomeWeights,
    choice: Choice,
    plus: impl Plus,
) -> WayWeights {
    let total = weights.ways(logic, choice).map(|it| it.1).fold(Real::ZERO, |a, b| plus.add(a, b));
    weights
        .ways(logic, choice)
        .map(|it| if total.is_zero() { total } else { it.1 / total })
        .collect()
}

/// One layer's diagram in one context.
pub(super) struct Weighted<'a, P> {
    pub(super) diagram: &'a FreeDiagram,
    /// For each trial, the position of the first child that it can lead to, and their weights.
    pub(super) trials: Vec<(usize, &'a [Real])>,
    pub(super) plus: P,
}

impl<P: Plus> Weighted<'_, P> {
    #[inline]
    pub(super) fn edges(
        &self,
        trial: usize,
        children: &[u32],
    ) -> impl Iterator<Item = (usize, Real)> {
        let (first, weights) = self.trials[trial];
        children[first..].iter().zip(weights).map(|(child, weight)| (*child as usize, *weight))
    }

    /// Whether the weight of some path could be too small for a double.
    fn may_underflow(&self) -> bool {
        let lightest = |weights: &[Real]| {
            weights.iter().filter(|it| !it.is_zero()).min().map_or(0.0, |it| it.log10())
        };
        self.trials.iter().map(|it| lightest(it.1)).sum::<f64>() < LEAST_EXPONENT
    }

    /// The weight of the paths from the root to each node.
    pub(super) fn flows(&self) -> Vec<Real> {
        let mut flows = vec![Real::ZERO; self.diagram.len()];
        flows[self.diagram.len() - 1] = Real::ONE;
        for (id, trial, children) in self.diagram.branches().rev() {
            let flow = flows[id];
            if !flow.is_zero() {
                for (child, weight) in self.edges(trial, children) {
                    flows[child] = self.plus.add(flows[child], flow * weight);
                }
            }
        }
        flows
    }

    /// The weight of the paths from each node to the leaves, times their `leaf_values`.
    pub(super) fn values(&self, leaf_values: &[Real]) -> Vec<Real> {
        let mut values = vec![Real::ZERO; self.diagram.len()];
        self.diagram.leaves.iter().zip(leaf_values).for_each(|it| values[it.0.0 as usize] = *it.1);
        for (id, trial, children) in self.diagram.branches() {
            let terms = self.edges(trial, children).map(|(child, weight)| weight * values[child]);
            values[id] = terms.fold(Real::ZERO, |a, b| self.plus.add(a, b));
        }
        values
    }
}

/// The flow into each leaf, for one diagram in up to [`LANES`] contexts.
pub(super) fn leaf_weights(contexts: &[Weighted<impl Plus>]) -> Vec<Vec<Real>> {
    let Weighted { diagram, plus, .. } = contexts[0];
    let leaves = || diagram.leaves.iter().map(|leaf| leaf.0 as usize);
    if contexts.len() == 1 || contexts.iter().any(Weighted::may_underflow) {
        let flows = contexts.iter().map(Weighted::flows);
        return flows.map(|flows| leaves().map(|leaf| flows[leaf]).collect()).collect();
    }
    let mut weights = vec![Vec::<[f64; LANES]>::new(); diagram.trials.len()];
    for (lane, context) in contexts.iter().enumerate() {
        for (all, (first, own)) in weights.iter_mut().zip(&context.trials) {
            all.resize(all.len().max(first + own.len()), [0.0; LANES]);
            all[*first..].iter_mut().zip(*own).for_each(|(all, it)| all[lane] = it.to_f64());
        }
    }
    let mut flows = vec![[0.0; LANES]; diagram.len()];
    flows[diagram.len() - 1] = [1.0; LANES];
    for (id, trial, children) in diagram.branches().rev() {
        let flow = flows[id];
        for (child, weight) in children.iter().zip(&weights[trial]) {
            let sum = &mut flows[*child as usize];
            *sum = std::array::from_fn(|lane| plus.add(sum[lane], flow[lane] * weight[lane]));
        }
    }
    (0..contexts.len())
        .map(|lane| leaves().map(|leaf| flows[leaf][lane].into()).collect())
        .collect()
}

/// The weight of the paths that never meet `trial`, unless no path does. Each has one edge after
/// which the trial is out of reach, and adding those up subtracts nothing.
pub(super) fn skipping(
    diagram: &FreeDiagram,
    trial: usize,
    along: impl Fn(usize, usize) -> Real,
) -> Option<Real> {
    let (mut is_ahead, mut total) = (vec![false; diagram.len()], Real::ZERO);
    for (id, own, children) in diagram.branches() {
        is_ahead[id] = own == trial || children.iter().any(|it| is_ahead[*it as usize]);
        if is_ahead[id] && own != trial {
            let leaving = children.iter().enumerate().filter(|it| !is_ahead[*it.1 as usize]);
            leaving.for_each(|(edge, _)| total += along(id, edge));
        }
    }
    is_ahead[diagram.len() - 1].then_some(total)
}
