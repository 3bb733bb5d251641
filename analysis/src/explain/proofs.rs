//! Proof trees over the rules as written.

use std::collections::VecDeque;

use problens_engine::budget::{Budget, Stop};
use problens_engine::explain::{Evaluator, Proof};
use problens_engine::logic::{Atom, Literal, OutcomeWeights, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::TreeLine;
use super::names::Namer;

/// Proves one goal from its witnesses.
pub(crate) struct Prover<'a> {
    namer: Namer<'a>,
    weights: &'a OutcomeWeights,
    goal: Literal,
    evaluator: Evaluator<'a>,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(namer: Namer<'a>, weights: &'a OutcomeWeights, goal: Literal) -> Self {
        Self { namer, weights, goal, evaluator: Evaluator::new(&namer.grounding.logic) }
    }

    pub(crate) fn prove(
        &self,
        witness: &[Literal],
        budget: &Budget,
    ) -> Result<Option<Proof>, Stop> {
        Proof::shortest(&self.evaluator, self.goal, witness, self.weights, budget)
    }

    /// About `most` lines of a proof: those nearest its root, with a mark where it goes on.
    pub(crate) fn steps(&self, proof: &Proof, most: usize) -> Vec<TreeLine> {
        let tree = ProofTree { namer: self.namer, weights: self.weights, proof };
        let roots = tree.visible(&[self.goal]);
        let opened = tree.opened(&roots, most);
        let mut stack: Vec<_> = roots.iter().take(most).rev().map(|it| (0, Ok(*it))).collect();
        let (mut steps, mut shown) = (Vec::new(), FxHashSet::default());
        while let Some((depth, line)) = stack.pop() {
            let (goal, goals) = match line {
                Ok(goal) => (goal, tree.goals(goal)),
                Err(more) => {
                    steps.push(TreeLine::new(depth, None, format!("and {more} more goals"), None));
                    continue;
                }
            };
            let remark = match opened.get(&goal) {
                _ if goals.is_empty() => None,
                Some(&kept) if shown.insert(goal) => {
                    stack
                        .extend((kept < goals.len()).then(|| (depth + 1, Err(goals.len() - kept))));
                    stack.extend(goals[..kept].iter().rev().map(|it| (depth + 1, Ok(*it))));
                    None
                }
                Some(_) => Some("as above"),
                None => Some("and so on, not shown"),
            };
            steps.push(tree.step(goal, depth, remark));
        }
        steps
    }
}

struct ProofTree<'a> {
    namer: Namer<'a>,
    weights: &'a OutcomeWeights,
    proof: &'a Proof,
}

impl ProofTree<'_> {
    /// The goals to open, breadth first, each with how many of its own goals there is room for.
    fn opened(&self, roots: &[Literal], most: usize) -> FxHashMap<Literal, usize> {
        let (mut opened, mut room) = (FxHashMap::default(), most.saturating_sub(roots.len()));
        let mut queue: VecDeque<Literal> = roots.iter().copied().collect();
        while let Some(goal) = queue.pop_front().filter(|_| room > 0) {
            if let std::collections::hash_map::Entry::Vacant(entry) = opened.entry(goal) {
                let goals = self.goals(goal);
                // One more line says less than the goal that it stands for.
                let kept = if goals.len() <= room + 1 { goals.len() } else { room };
                room = room.saturating_sub(*entry.insert(kept));
                queue.extend(&goals[..kept]);
            }
        }
        opened
    }

    fn rule(&self, goal: Literal) -> Option<Rule> {
        self.proof.rule(goal.atom().filter(|_| !goal.is_negated())?)
    }

    /// The lines under `goal`.
    fn goals(&self, goal: Literal) -> Vec<Literal> {
        self.rule(goal)
            .map_or_else(Vec::new, |rule| self.visible(self.namer.grounding.logic.body(rule)))
    }

    /// `goals`, with each helper replaced by its own goals and without the rule's coin.
    fn visible(&self, goals: &[Literal]) -> Vec<Literal> {
        let is_helper = |atom: Atom| self.namer.grounding.atom_term(atom).is_none();
        let (mut visible, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack: Vec<Literal> = goals.iter().rev().copied().collect();
        while let Some(goal) = stack.pop() {
            match self.rule(goal).filter(|_| goal.atom().is_some_and(is_helper)) {
                Some(rule) if seen.insert(goal) => {
                    stack.extend(self.namer.grounding.logic.body(rule).iter().rev())
                }
                Some(_) => {}
                None => visible.extend(goal.atom().map(|_| goal)),
            }
        }
        visible
    }

    fn step(&self, goal: Literal, depth: usize, remark: Option<&str>) -> TreeLine {
        let rule = self.rule(goal);
        let body = rule.map_or(&[][..], |rule| self.namer.grounding.logic.body(rule));
        let coin = body.iter().copied().find(|it| it.outcome().is_some());
        let chance = coin.map(|it| self.weights.probability(&self.namer.grounding.logic, &[it]));
        let chance = chance.map(|it| self.namer.probability(it));
        let leaf = coin.or(rule.is_none().then_some(goal));
        let case =
            leaf.filter(|it| !self.proof.is_given(*it)).map(|_| "one case of several".to_owned());
        let site = match rule {
            Some(rule) => self.namer.grounding.rule_site(rule),
            None => goal.atom().and_then(|atom| self.namer.inhibiting_head(atom)),
        };
        let own = || chance.into_iter().chain(case).collect::<Vec<_>>().join(", ");
        let (remark, place) =
            (remark.map_or_else(own, str::to_owned), site.and_then(|it| self.namer.place(it)));
        TreeLine::new(depth, Some(self.namer.literal(goal)), remark, place)
    }
}
