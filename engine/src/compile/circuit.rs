//! A finished decision diagram as a flat array, with the passes that count over it.

use std::ops::Range;

use crate::logic::{Choice, Logic, Outcome};
use crate::real::{Probability, Real};

/// A position in [`Circuit::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_terminal(self) -> bool {
        self.0 < 2
    }
}

/// Goes on to `high` if its coin falls true, else to `low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// A position in [`Circuit::coins`]. It is [`Node::NO_COIN`] for the two terminals.
    pub coin: u32,
    pub low: NodeId,
    pub high: NodeId,
}

impl Node {
    /// Comes after every coin.
    pub const NO_COIN: u32 = u32::MAX;

    const TERMINALS: [Self; 2] = [
        Self { coin: Self::NO_COIN, low: NodeId::FALSE, high: NodeId::FALSE },
        Self { coin: Self::NO_COIN, low: NodeId::TRUE, high: NodeId::TRUE },
    ];

    /// In place of a coin: the question holds in the worlds of `high`, and fails in those of `low`.
    pub(super) const VERDICT: u32 = u32::MAX - 1;
    const FIRST_SELECTOR: u32 = 1 << 31;

    /// In place of a coin: `high` goes on to answer `question`, and `low` goes on without it.
    pub(super) fn selector(question: usize) -> u32 {
        Self::FIRST_SELECTOR + question as u32
    }

    /// The question that this node selects, if it is a selector.
    pub(super) fn question(self) -> Option<usize> {
        let is_selector = (Self::FIRST_SELECTOR..Self::VERDICT).contains(&self.coin);
        is_selector.then(|| (self.coin - Self::FIRST_SELECTOR) as usize)
    }
}

/// A choice as adjacent coins: it falls on the outcome of the first one that is true.
///
/// If all are false it falls on its last outcome when it is exhaustive, and otherwise on none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chain {
    pub choice: Choice,
    pub is_exhaustive: bool,
    first_outcome: u32,
    outcome_count: u32,
    first_coin: u32,
}

impl Chain {
    fn new(logic: &Logic, choice: Choice, first_coin: u32) -> Self {
        let mut outcomes = logic.outcomes(choice);
        Self {
            choice,
            is_exhaustive: logic.is_exhaustive(choice),
            outcome_count: outcomes.len() as u32,
            first_outcome: outcomes.next().expect("a choice in use has an outcome").0,
            first_coin,
        }
    }

    /// Its positions in [`Circuit::coins`].
    pub fn coins(&self) -> Range<u32> {
        self.first_coin..self.first_coin + self.outcome_count - u32::from(self.is_exhaustive)
    }

    /// Its outcomes, in the order of its coins.
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = Outcome> + ExactSizeIterator + use<> {
        (self.first_outcome..self.first_outcome + self.outcome_count).map(Outcome)
    }

    /// The probability of each way that it can fall: its outcomes, and then none if it may.
    pub(super) fn falls(&self, weights: &[Probability]) -> impl Iterator<Item = Real> {
        let weights = &weights[self.coins().start as usize..self.coins().end as usize];
        weights.iter().chain([&Probability::CERTAIN]).scan(Real::ONE, |rest, weight| {
            let fall = *rest * weight.holds;
            *rest *= weight.fails;
            Some(fall)
        })
    }

    /// Sets the weight of each of its coins: the outcome's share of the mass that remains.
    fn weigh(&self, probabilities: &[f64], weights: &mut [Probability]) {
        let shares = &probabilities[self.first_outcome as usize..][..self.outcome_count as usize];
        let weights = &mut weights[self.coins().start as usize..self.coins().end as usize];
        let mut after = match (shares, self.is_exhaustive) {
            ([only], false) => return weights[0] = Probability::from(*only),
            (_, true) => shares[shares.len() - 1],
            // The logic says that there is a world with no outcome, whatever rounding says.
            (_, false) => (1.0 - shares.iter().sum::<f64>()).max(f64::EPSILON / 2.0),
        };
        for (weight, share) in weights.iter_mut().zip(shares).rev() {
            let mass = share + after;
            *weight = Probability { holds: (share / mass).into(), fails: (after / mass).into() };
            after = mass;
        }
    }
}

/// Reduced ordered binary decision diagrams that share their nodes.
///
/// In a circuit that leaves this module, every node but the terminals tests a coin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub(super) nodes: Vec<Node>,
    pub(super) roots: Vec<NodeId>,
    chains: Vec<Chain>,
    coins: Vec<Outcome>,
}

impl Circuit {
    /// A circuit with only the terminals, and the coins of `choices` in that order.
    pub(super) fn over(logic: &Logic, choices: impl IntoIterator<Item = Choice>) -> Self {
        let (mut chains, mut coins) = (Vec::new(), Vec::new());
        for choice in choices {
            let chain = Chain::new(logic, choice, coins.len() as u32);
            coins.extend(chain.outcomes().take(chain.coins().len()));
            chains.push(chain);
        }
        Self { nodes: Node::TERMINALS.to_vec(), roots: Vec::new(), chains, coins }
    }

    /// The same circuit over `logic`, where each of its choices has the number `renumber` gives.
    pub(super) fn renumbered(self, logic: &Logic, renumber: impl Fn(Choice) -> Choice) -> Self {
        let choices = self.chains.iter().map(|chain| renumber(chain.choice));
        Self { nodes: self.nodes, roots: self.roots, ..Self::over(logic, choices) }
    }

    #[inline]
    pub(super) fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds the node for worlds that the evidence rules out, which count for neither side.
    pub(super) fn excluded(&mut self) -> NodeId {
        self.push(Node { coin: Node::VERDICT, low: NodeId::FALSE, high: NodeId::FALSE })
    }

    /// Makes the root `trunk`, under a selector for the branch of each question.
    pub(super) fn with_root(mut self, trunk: NodeId, branches: &[NodeId]) -> Self {
        let select = |low, (question, high): (usize, &NodeId)| {
            self.push(Node { coin: Node::selector(question), low, high: *high })
        };
        self.roots = vec![branches.iter().enumerate().rfold(trunk, select)];
        self
    }

    /// Makes a root of each question. Its selectors must be at the top, with no evidence.
    pub(super) fn into_plain(mut self) -> Self {
        let mut selected = Vec::new();
        while let Some(selector) = self.nodes.pop_if(|node| node.question().is_some()) {
            selected.push((selector.question(), selector.high));
        }
        selected.sort_unstable();
        self.roots = selected.into_iter().map(|(_, root)| root).collect();
        self
    }

    /// The two terminals, and then every other node after its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.index()]
    }

    /// One for each function that was asked for.
    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    /// The outcome that each coin stands for, in the order that paths meet them.
    /// Some may be in no node.
    pub fn coins(&self) -> &[Outcome] {
        &self.coins
    }

    /// The choices that the coins make up, in the same order.
    pub fn chains(&self) -> &[Chain] {
        &self.chains
    }

    /// The weight of each coin, from the probability of each outcome.
    pub fn weights(&self, probabilities: &[f64]) -> Vec<Probability> {
        let mut weights = vec![Probability::CERTAIN; self.coins.len()];
        for chain in &self.chains {
            chain.weigh(probabilities, &mut weights);
        }
        weights
    }

    /// Counts backward: the probability that each node leads to [`NodeId::TRUE`].
    pub fn values(&self, weights: &[Probability]) -> Vec<Probability> {
        let mut values = Vec::with_capacity(self.nodes.len());
        values.extend([Probability::IMPOSSIBLE, Probability::CERTAIN]);
        for node in &self.nodes[2..] {
            let (low, high) = (values[node.low.index()], values[node.high.index()]);
            values.push(match weights.get(node.coin as usize) {
                Some(weight) => Probability {
                    holds: weight.holds * high.holds + weight.fails * low.holds,
                    fails: weight.holds * high.fails + weight.fails * low.fails,
                },
                None if node.coin == Node::VERDICT => {
                    Probability { holds: high.holds, fails: low.holds }
                }
                None => low,
            });
        }
        values
    }

    /// Counts forward: the probability that the path from `root` passes through each node.
    pub fn flows(&self, weights: &[Probability], root: NodeId) -> Vec<Real> {
        let mut flows = vec![Real::ZERO; self.nodes.len()];
        flows[root.index()] = Real::ONE;
        for (index, node) in self.nodes[..=root.index()].iter().enumerate().skip(2).rev() {
            let flow = flows[index];
            match weights.get(node.coin as usize) {
                _ if flow.is_zero() => {}
                Some(weight) => {
                    flows[node.low.index()] += flow * weight.fails;
                    flows[node.high.index()] += flow * weight.holds;
                }
                None => flows[node.low.index()] += flow,
            }
        }
        flows
    }
}
