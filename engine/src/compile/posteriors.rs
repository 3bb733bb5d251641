//! The probability of every outcome, before and after the evidence.

use std::ops::Range;

use super::circuit::{Chain, Circuit, NodeId};
use crate::real::{Probability, Real};

/// The prior of each outcome of a circuit that has every choice, in order.
pub(super) fn priors(circuit: &Circuit, probabilities: &[f64]) -> Vec<Probability> {
    let weights = circuit.weights(probabilities);
    let mut priors = vec![Probability::IMPOSSIBLE; probabilities.len()];
    let mut masses = Vec::new();
    for chain in circuit.chains() {
        masses.clear();
        masses.extend(chain.falls(&weights));
        share_out(chain, &masses, &mut priors);
    }
    priors
}

/// Conditions the outcomes of `circuit` on the worlds of its trunk.
pub(super) fn condition(circuit: &Circuit, probabilities: &[f64], posteriors: &mut [Probability]) {
    let weights = circuit.weights(probabilities);
    let values: Vec<Real> = circuit.values(&weights).iter().map(|value| value.holds).collect();
    let flows = circuit.flows(&weights, circuit.roots()[0]);
    let skipped = skipped_weights(circuit, &weights, &values, &flows);
    let mut chain_at = vec![None; circuit.coins().len()];
    // The weight of the evidence, supposing that a choice falls each way.
    let mut likelihoods = Vec::new();
    for chain in circuit.chains().iter().filter(|chain| !chain.coins().is_empty()) {
        chain_at[chain.coins().start as usize] = Some((chain, likelihoods.len()));
        let skipped = skipped.at(chain.coins().start as usize);
        likelihoods.extend(std::iter::repeat_n(skipped, chain.coins().len() + 1));
    }
    // A path that tests any coin of a choice tests its first.
    for (index, (node, flow)) in circuit.nodes().iter().zip(&flows).enumerate() {
        let Some(Some((chain, start))) = chain_at.get(node.coin as usize) else { continue };
        let mut rest = NodeId(index as u32);
        for (coin, likelihood) in chain.coins().zip(&mut likelihoods[*start..]) {
            let (node, here) = (circuit.node(rest), rest);
            let (low, high) = if node.coin == coin { (node.low, node.high) } else { (here, here) };
            *likelihood += *flow * values[high.index()];
            rest = low;
        }
        likelihoods[start + chain.coins().len()] += *flow * values[rest.index()];
    }
    for (chain, start) in chain_at.into_iter().flatten() {
        let masses = &mut likelihoods[start..=start + chain.coins().len()];
        masses.iter_mut().zip(chain.falls(&weights)).for_each(|(mass, fall)| *mass *= fall);
        share_out(chain, masses, posteriors);
    }
}

/// For each coin, the weight of the paths to true that do not test it.
fn skipped_weights(
    circuit: &Circuit,
    weights: &[Probability],
    values: &[Real],
    flows: &[Real],
) -> RangeSums {
    let mut skipped = RangeSums::new(weights.len());
    let mut next_coins = vec![weights.len(); 2];
    for (node, flow) in circuit.nodes().iter().zip(flows).skip(2) {
        let coin = node.coin as usize;
        let Some(weight) = weights.get(coin) else {
            next_coins.push(next_coins[node.low.index()]);
            continue;
        };
        for (child, weight) in [(node.low, weight.fails), (node.high, weight.holds)] {
            let between = coin + 1..next_coins[child.index()];
            skipped.add(between, *flow * weight * values[child.index()]);
        }
        next_coins.push(coin);
    }
    let root = circuit.roots()[0].index();
    skipped.add(0..next_coins[root], values[root]);
    skipped
}

/// Gives each outcome its share of the masses of the ways that its choice can fall.
fn share_out(chain: &Chain, masses: &[Real], shares: &mut [Probability]) {
    let mut after = vec![Real::ZERO; masses.len()];
    for index in (1..masses.len()).rev() {
        after[index - 1] = after[index] + masses[index];
    }
    let mut before = Real::ZERO;
    for ((outcome, mass), after) in chain.outcomes().zip(masses).zip(after) {
        if let Some(share) = Probability::from_odds(*mass, before + after) {
            shares[outcome.index()] = share;
        }
        before += *mass;
    }
}

/// Adds to ranges of positions in a segment tree, since running sums would have to subtract.
struct RangeSums(Vec<Real>);

impl RangeSums {
    fn new(count: usize) -> Self {
        Self(vec![Real::ZERO; 2 * count])
    }

    fn add(&mut self, range: Range<usize>, amount: Real) {
        let (mut start, mut end) = (range.start + self.0.len() / 2, range.end + self.0.len() / 2);
        while start < end && !amount.is_zero() {
            if start % 2 == 1 {
                self.0[start] += amount;
            }
            if end % 2 == 1 {
                self.0[end - 1] += amount;
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    fn at(&self, position: usize) -> Real {
        let leaf = position + self.0.len() / 2;
        (0..=leaf.ilog2()).map(|height| self.0[leaf >> height]).sum()
    }
}
