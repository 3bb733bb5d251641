//! Weighted model counting on a decision diagram, in three passes.
//!
//! For `a or b`, with `a` at 0.3 and `b` at 0.5, the diagram tests `a`, and `b` if that is false.
//! The pass up gives the node of `b` the value 0.5 and the root 0.3 + 0.7 × 0.5 = 0.65. The pass
//! down gives the node of `b` the flow 0.7: the chance that a path comes by it. So with `b` sure to
//! be true the count would be 0.7 × 1, and 0.3 more for the path that skips it. A descent follows
//! one path from the root, choosing each edge by its weight times the value behind it.
//!
//! The pass down is that of Darwiche, "A differential approach to inference in Bayesian networks",
//! 2003.

use std::ops::Range;

use super::circuit::{Chain, Circuit, CircuitNode, CircuitNodeId};
use super::form::Assignment;
use crate::logic::OutcomeWeights;
use crate::real::{Probability, Real};

/// About a millisecond of counting.
const NODES_PER_CHECKPOINT: usize = 1 << 16;

/// The result of the pass up.
pub(super) struct NodeWeights<'a> {
    circuit: &'a Circuit,
    /// The weights of the high and the low edge of each coin.
    coins: Vec<Probability>,
    /// For each node, the weight of its paths to true and of those to false.
    values: Vec<Probability>,
    checkpoint: &'a dyn Fn(),
}

impl<'a> NodeWeights<'a> {
    /// The pass up, in the semiring that adds with `plus`. Each choice is scaled to add up to 1
    /// there, so that a path may skip it. Both sides are counted, so that nothing is subtracted.
    pub(super) fn up(
        circuit: &'a Circuit,
        weights: &OutcomeWeights,
        plus: impl Fn(Real, Real) -> Real,
        checkpoint: &'a dyn Fn(),
    ) -> Self {
        let mut coins = vec![Probability::IMPOSSIBLE; circuit.coins().len()];
        for chain in circuit.chains() {
            let mut after = weights.of(chain.choice, chain.last_way());
            for coin in chain.coins().rev().map(|it| it as usize) {
                let own = weights.outcomes[circuit.coins()[coin].index()];
                let rest = plus(own, after);
                if !rest.is_zero() {
                    coins[coin] = Probability { holds: own / rest, fails: after / rest };
                }
                after = rest;
            }
        }
        let mut values = Vec::with_capacity(circuit.nodes().len());
        values.extend([Probability::IMPOSSIBLE, Probability::CERTAIN]);
        for nodes in circuit.nodes()[2..].chunks(NODES_PER_CHECKPOINT) {
            checkpoint();
            for node in nodes {
                let (low, high) = (values[node.low.index()], values[node.high.index()]);
                values.push(match coins.get(node.coin as usize) {
                    Some(coin) => Probability {
                        holds: plus(coin.holds * high.holds, coin.fails * low.holds),
                        fails: plus(coin.holds * high.fails, coin.fails * low.fails),
                    },
                    None if node.coin == CircuitNode::VERDICT => {
                        Probability { holds: high.holds, fails: low.holds }
                    }
                    None => low,
                });
            }
        }
        Self { circuit, coins, values, checkpoint }
    }

    /// The weight of the paths from `node` to the terminal for `truth`.
    pub(super) fn weight(&self, node: CircuitNodeId, truth: bool) -> Real {
        let value = self.values[node.index()];
        if truth { value.holds } else { value.fails }
    }

    /// The pass down: the probability that the path from `root` comes by each node.
    pub(super) fn flows(&self, root: CircuitNodeId) -> Vec<Real> {
        let mut flows = vec![Real::ZERO; self.values.len()];
        flows[root.index()] = Real::ONE;
        for (index, node) in self.circuit.nodes()[..=root.index()].iter().enumerate().skip(2).rev()
        {
            if index % NODES_PER_CHECKPOINT == 0 {
                (self.checkpoint)();
            }
            let flow = flows[index];
            match self.coins.get(node.coin as usize) {
                _ if flow.is_zero() => {}
                Some(coin) => {
                    flows[node.low.index()] += flow * coin.fails;
                    flows[node.high.index()] += flow * coin.holds;
                }
                None => flows[node.low.index()] += flow,
            }
        }
        flows
    }

    /// For each way of each choice of the circuit, writes the weight that the paths from `root` to
    /// `truth` would have if the choice were sure to come out so.
    pub(super) fn likelihoods(&self, root: CircuitNodeId, truth: bool, into: &mut OutcomeWeights) {
        let (circuit, flows) = (self.circuit, self.flows(root));
        let skipping = self.skipping(root, truth, &flows);
        let mut chain_at: Vec<Option<&Chain>> = vec![None; self.coins.len()];
        for chain in circuit.chains().iter().filter(|chain| !chain.coins().is_empty()) {
            let first = chain.coins().start as usize;
            chain_at[first] = Some(chain);
            for way in chain.outcomes().map(Some).chain([chain.last_way()]) {
                into.set(chain.choice, way, skipping[first]);
            }
        }
        // A path that tests any coin of a choice tests its first.
        for (id, (node, flow)) in (0..).map(CircuitNodeId).zip(circuit.nodes().iter().zip(flows)) {
            let Some(Some(chain)) = chain_at.get(node.coin as usize) else { continue };
            for (way, child) in circuit.children(chain, id).filter(|_| !flow.is_zero()) {
                let through = flow * self.weight(child, truth);
                into.set(chain.choice, way, into.of(chain.choice, way) + through);
            }
        }
    }

    /// For each coin, the weight of the paths from `root` to `truth` that do not test it.
    fn skipping(&self, root: CircuitNodeId, truth: bool, flows: &[Real]) -> Vec<Real> {
        let mut skipping = RangeSums::new(self.coins.len());
        let mut next_coins = vec![self.coins.len(); 2];
        for (node, flow) in self.circuit.nodes().iter().zip(flows).skip(2) {
            let index = node.coin as usize;
            let Some(coin) = self.coins.get(index) else {
                next_coins.push(next_coins[node.low.index()]);
                continue;
            };
            for (child, weight) in [(node.low, coin.fails), (node.high, coin.holds)] {
                let between = index + 1..next_coins[child.index()];
                skipping.add(between, *flow * weight * self.weight(child, truth));
            }
            next_coins.push(index);
        }
        skipping.add(0..next_coins[root.index()], self.weight(root, truth));
        skipping.finish()
    }

    /// The descent: one path from `root` to `truth`, which must have weight. `goes_high` chooses
    /// between the weights behind the two edges of a coin.
    pub(super) fn descend(
        &self,
        root: CircuitNodeId,
        truth: bool,
        goes_high: &mut dyn FnMut(Real, Real) -> bool,
        into: &mut Assignment,
    ) {
        let mut at = root;
        for chain in self.circuit.chains() {
            into[chain.choice.index()] = chain.last_way();
            for (index, outcome) in chain.coins().zip(chain.outcomes()) {
                let ([low, high], coin) =
                    (self.circuit.cofactors(at, index), self.coins[index as usize]);
                let behind = |node| self.weight(node, truth);
                at = low;
                if goes_high(coin.holds * behind(high), coin.fails * behind(low)) {
                    (at, into[chain.choice.index()]) = (high, Some(outcome));
                    break;
                }
            }
        }
    }
}

/// Adds to ranges of positions in a segment tree, since running sums would have to subtract.
struct RangeSums(Vec<Real>);

impl RangeSums {
    fn new(len: usize) -> Self {
        Self(vec![Real::ZERO; 2 * len])
    }

    #[inline]
    fn add(&mut self, range: Range<usize>, amount: Real) {
        let leaves = self.0.len() / 2;
        let (mut start, mut end) = (range.start + leaves, range.end + leaves);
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

    /// The sum at each position.
    fn finish(mut self) -> Vec<Real> {
        for index in 2..self.0.len() {
            self.0[index] = self.0[index] + self.0[index / 2];
        }
        self.0.split_off(self.0.len() / 2)
    }
}
