//! All the runs of forward chaining on one component, as a decision diagram.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Valuation;
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;
use crate::logic::{Choice, Literal, Logic};

/// A set of the atoms of one component.
pub(super) type Members = u32;

/// What a rule needs of earlier layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Guard {
    pub(super) holding: Valuation,
    pub(super) failing: Valuation,
}

impl Guard {
    pub(super) fn passes(self, context: Valuation) -> bool {
        context & self.holding == self.holding && context & self.failing == 0
    }
}

/// A rule of the component.
pub(super) struct LocalRule {
    pub(super) head: Members,
    pub(super) premises: Members,
    pub(super) guard: Guard,
    /// Literals about choices with one outcome, which nothing else reads.
    pub(super) coins: Vec<Literal>,
}

/// What a node asks: whether the guard passes, and then how the choice comes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trial {
    pub(super) guard: Guard,
    pub(super) choice: Option<Choice>,
}

/// A diagram in which no path has a trial twice, and no two trials have the same choice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct FreeDiagram {
    pub(super) trials: Vec<Trial>,
    /// For each node but a leaf, its trial and then its children: one for a guard that fails, and
    /// one for each way of the choice, or just one if there is none. Children come before their
    /// parents, and the root is last.
    pub(super) nodes: Lists<u32>,
    /// Each leaf's node, and what holds there.
    pub(super) leaves: Vec<(u32, Valuation)>,
}

impl FreeDiagram {
    /// The diagram of a choice alone, where each of its ways makes one of `results` hold.
    pub(super) fn of_choice(choice: Choice, results: impl Iterator<Item = Valuation>) -> Self {
        let mut diagram = Self::default();
        let mut leaves = FxHashMap::default();
        let ways: Vec<_> =
            results.map(|it| *leaves.entry(it).or_insert_with(|| diagram.push_leaf(it))).collect();
        diagram.trials.push(Trial { guard: Guard::default(), choice: Some(choice) });
        diagram.nodes.push([0, ways[0]].into_iter().chain(ways));
        diagram
    }

    /// The diagram of a component. `results` has what each of its atoms makes hold at a leaf.
    pub(super) fn of_rules(
        logic: &Logic,
        rules: &[LocalRule],
        results: &[Valuation],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut diagram = Self::default();
        let chainer = Chainer::new(logic, rules, results, &mut diagram.trials);
        let mut nodes = FxHashMap::<ChainState, u32>::default();
        let mut unique = FxHashMap::<SmallVec<[u32; 4]>, u32>::default();
        let mut pending = vec![chainer.settled(ChainState::default())];
        while let Some(&state) = pending.last() {
            if nodes.contains_key(&state) {
                pending.pop();
                continue;
            }
            let Some((toss, successors)) = chainer.successors(state) else {
                let holding = (0..).zip(results).filter(|it| state.derived >> it.0 & 1 == 1);
                nodes.insert(state, diagram.push_leaf(holding.fold(0, |all, it| all | it.1)));
                continue;
            };
            let [Some(&fails), Some(&fires)] = successors.each_ref().map(|it| nodes.get(it)) else {
                pending.extend(successors);
                continue;
            };
            budget.spend(3)?;
            budget.hold(BYTES_PER_STATE * nodes.len())?;
            let node: SmallVec<[u32; 4]> = match toss.coin {
                None => smallvec![toss.trial, fails, fires],
                Some(coin) if coin.is_negated() => smallvec![toss.trial, fails, fails, fires],
                Some(_) => smallvec![toss.trial, fails, fires, fails],
            };
            let id = match fails == fires {
                true => fails,
                false => *unique.entry(node.clone()).or_insert_with(|| diagram.push(node)),
            };
            nodes.insert(state, id);
        }
        Ok(diagram)
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Each node but the leaves, with its trial and its children, from the bottom up.
    pub(super) fn branches(&self) -> impl DoubleEndedIterator<Item = (usize, usize, &[u32])> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter_map(|(id, node)| node.split_first().map(|it| (id, *it.0 as usize, it.1)))
    }

    /// For each leaf, a bit for each of up to 64 `contexts` in which some path leads to it.
    pub(super) fn reachable(&self, contexts: &[Valuation]) -> Vec<u64> {
        let passing = |trial: &Trial| {
            (0..).zip(contexts).map(|(bit, it)| u64::from(trial.guard.passes(*it)) << bit).sum()
        };
        let passing: Vec<u64> = self.trials.iter().map(passing).collect();
        let mut reached = vec![0; self.len()];
        reached[self.len() - 1] = u64::MAX;
        for (id, trial, children) in self.branches().rev() {
            let here = reached[id];
            reached[children[0] as usize] |= here & !passing[trial];
            children[1..].iter().for_each(|it| reached[*it as usize] |= here & passing[trial]);
        }
        self.leaves.iter().map(|leaf| reached[leaf.0 as usize]).collect()
    }

    fn push(&mut self, node: impl IntoIterator<Item = u32>) -> u32 {
        self.nodes.push(node);
        self.len() as u32 - 1
    }

    fn push_leaf(&mut self, holding: Valuation) -> u32 {
        let id = self.push([]);
        self.leaves.push((id, holding));
        id
    }
}

/// Its entries in both hash tables, and its node.
const BYTES_PER_STATE: usize = 96;

/// Where a run of forward chaining stands.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct ChainState {
    derived: Members,
    /// The derived atoms whose rules have been tried, or are being tried.
    followed: Members,
    /// A position in [`Chainer::agenda`], or [`ChainState::END`].
    next: u32,
}

impl ChainState {
    const END: u32 = u32::MAX;
}

/// One trial of a rule, which fires if all of its trials succeed.
#[derive(Clone, Copy)]
struct Toss {
    trial: u32,
    coin: Option<Literal>,
    head: Members,
    premises: Members,
    /// How many more trials the rule has.
    further: u32,
}

struct Chainer {
    /// The trials of the rules without premises, and then of those that read each atom.
    /// Each list ends with `None`.
    agenda: Vec<Option<Toss>>,
    /// Where each atom's list starts.
    starts: Vec<u32>,
    /// The atoms that are read from outside. A run ends as soon as it has them all.
    wanted: Members,
}

impl Chainer {
    fn new(
        logic: &Logic,
        rules: &[LocalRule],
        results: &[Valuation],
        trials: &mut Vec<Trial>,
    ) -> Self {
        let mut tosses = Vec::new();
        for &LocalRule { head, premises, guard, ref coins } in rules {
            let count = coins.len().max(1);
            for position in 0..count {
                let (coin, further) = (coins.get(position).copied(), (count - 1 - position) as u32);
                tosses.push(Toss { trial: trials.len() as u32, coin, head, premises, further });
                let choice = coin.and_then(Literal::outcome).map(|it| logic.choice_of(it));
                trials.push(Trial { guard, choice });
            }
        }
        let (mut agenda, mut starts) = (Vec::new(), Vec::new());
        agenda.extend(tosses.iter().filter(|it| it.premises == 0).copied().map(Some));
        for atom in 0..results.len() {
            agenda.push(None);
            starts.push(agenda.len() as u32);
            agenda
                .extend(tosses.iter().filter(|it| it.premises >> atom & 1 == 1).copied().map(Some));
        }
        agenda.push(None);
        let wanted = (0..).zip(results).map(|(atom, it)| Members::from(*it != 0) << atom).sum();
        Self { agenda, starts, wanted }
    }

    /// Goes on to the next trial of a rule that could derive something new, or to the end.
    fn settled(&self, mut state: ChainState) -> ChainState {
        while self.wanted & !state.derived != 0 {
            let unfollowed = state.derived & !state.followed;
            match self.agenda[state.next as usize] {
                Some(it) if it.head & state.derived == 0 && it.premises & !state.followed == 0 => {
                    return state;
                }
                Some(_) => state.next += 1,
                None if unfollowed == 0 => break,
                None => {
                    let atom = unfollowed.trailing_zeros();
                    state.followed |= 1 << atom;
                    state.next = self.starts[atom as usize];
                }
            }
        }
        ChainState { derived: state.derived & self.wanted, followed: 0, next: ChainState::END }
    }

    /// The trial at a settled state, with the states after it fails and after it succeeds.
    fn successors(&self, state: ChainState) -> Option<(Toss, [ChainState; 2])> {
        let toss = (*self.agenda.get(state.next as usize)?)?;
        let fails = ChainState { next: state.next + 1 + toss.further, ..state };
        let derived = state.derived | if toss.further == 0 { toss.head } else { 0 };
        let succeeds = ChainState { derived, next: state.next + 1, ..state };
        Some((toss, [fails, succeeds].map(|it| self.settled(it))))
    }
}
