//! A finished binary decision diagram (BDD) as a flat array.

use std::ops::Range;

use crate::logic::{Choice, Literal, Logic, Outcome};

/// A position in [`Circuit::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CircuitNodeId(pub u32);

impl CircuitNodeId {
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

/// Goes on to `high` if its coin is true, else to `low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CircuitNode {
    /// A position in [`Circuit::coins`]. It is [`CircuitNode::NO_COIN`] for the two terminals.
    pub coin: u32,
    pub low: CircuitNodeId,
    pub high: CircuitNodeId,
}

impl CircuitNode {
    /// Comes after every coin.
    pub const NO_COIN: u32 = u32::MAX;

    const TERMINALS: [Self; 2] = [
        Self { coin: Self::NO_COIN, low: CircuitNodeId::FALSE, high: CircuitNodeId::FALSE },
        Self { coin: Self::NO_COIN, low: CircuitNodeId::TRUE, high: CircuitNodeId::TRUE },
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

/// A choice as adjacent coins: it takes the outcome of the first one that is true.
///
/// If all are false it takes its last outcome when it is exhaustive, and otherwise none.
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

    /// How it comes out if all its coins are false.
    pub fn last_way(&self) -> Option<Outcome> {
        self.outcomes().next_back().filter(|_| self.is_exhaustive)
    }
}

/// Reduced ordered binary decision diagrams that share their nodes.
///
/// In a circuit that leaves this module, every node but the terminals tests a coin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub(super) nodes: Vec<CircuitNode>,
    pub(super) roots: Vec<CircuitNodeId>,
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
        Self { nodes: CircuitNode::TERMINALS.to_vec(), roots: Vec::new(), chains, coins }
    }

    /// The circuit of a constant or of one outcome.
    pub(super) fn of_literal(logic: &Logic, literal: Literal) -> Self {
        let mut circuit = Self::over(logic, literal.outcome().map(|it| logic.choice_of(it)));
        let truth = |way: Option<Outcome>| {
            CircuitNodeId(u32::from((way == literal.outcome()) != literal.is_negated()))
        };
        let mut root = truth(circuit.chains.first().and_then(Chain::last_way));
        for coin in (0..circuit.coins.len() as u32).rev() {
            let high = truth(Some(circuit.coins[coin as usize]));
            if high != root {
                root = circuit.push(CircuitNode { coin, low: root, high });
            }
        }
        Self { roots: vec![root], ..circuit }
    }

    /// A circuit with only the terminals, over the same coins.
    pub(super) fn without_nodes(&self) -> Self {
        let (chains, coins) = (self.chains.clone(), self.coins.clone());
        Self { nodes: CircuitNode::TERMINALS.to_vec(), roots: Vec::new(), chains, coins }
    }

    /// The same circuit over `logic`, where each of its choices has the number `renumber` gives.
    pub(super) fn renumbered(self, logic: &Logic, renumber: impl Fn(Choice) -> Choice) -> Self {
        let choices = self.chains.iter().map(|chain| renumber(chain.choice));
        Self { nodes: self.nodes, roots: self.roots, ..Self::over(logic, choices) }
    }

    #[inline]
    pub(super) fn push(&mut self, node: CircuitNode) -> CircuitNodeId {
        self.nodes.push(node);
        CircuitNodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds the node for worlds that the evidence rules out, which count for neither side.
    pub(super) fn excluded(&mut self) -> CircuitNodeId {
        self.push(CircuitNode {
            coin: CircuitNode::VERDICT,
            low: CircuitNodeId::FALSE,
            high: CircuitNodeId::FALSE,
        })
    }

    /// Makes the root `trunk`, under a selector for the branch of each question.
    pub(super) fn with_root(mut self, trunk: CircuitNodeId, branches: &[CircuitNodeId]) -> Self {
        let select = |low, (question, high): (usize, &CircuitNodeId)| {
            self.push(CircuitNode { coin: CircuitNode::selector(question), low, high: *high })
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
    pub fn nodes(&self) -> &[CircuitNode] {
        &self.nodes
    }

    #[inline]
    pub fn node(&self, id: CircuitNodeId) -> CircuitNode {
        self.nodes[id.index()]
    }

    /// One for each function that was asked for.
    pub fn roots(&self) -> &[CircuitNodeId] {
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

    /// Where `at` leads if `coin` is false, and if it is true. No earlier coin may be left to test.
    #[inline]
    pub(super) fn cofactors(&self, mut at: CircuitNodeId, coin: u32) -> [CircuitNodeId; 2] {
        while self.node(at).question().is_some() {
            at = self.node(at).low;
        }
        let node = self.node(at);
        if node.coin == coin { [node.low, node.high] } else { [at; 2] }
    }

    /// Each way of `chain`, with the node that `at` then leads to.
    #[inline]
    pub fn children(
        &self,
        chain: &Chain,
        mut at: CircuitNodeId,
    ) -> impl Iterator<Item = (Option<Outcome>, CircuitNodeId)> + use<'_> {
        let (mut coins, last_way) = (chain.coins(), chain.last_way());
        (0..=coins.len()).map(move |_| {
            let Some(coin) = coins.next() else { return (last_way, at) };
            let [low, high] = self.cofactors(at, coin);
            at = low;
            (Some(self.coins[coin as usize]), high)
        })
    }
}
