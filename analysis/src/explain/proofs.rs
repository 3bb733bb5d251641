//! Proof trees over the rules as written.

use std::collections::VecDeque;

use problens_engine::budget::{Budget, Stop};
use problens_engine::explain::{Evaluator, PartialModel, Proof};
use problens_engine::logic::{Atom, Literal, Outcome, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

use super::certainty::{certain, denial};
use super::data::TreeLine;
use super::names::Namer;
use crate::number;

/// Proves one goal from its witnesses.
pub(crate) struct Prover<'a> {
    namer: Namer<'a>,
    goal: Literal,
    /// Of the probabilities that are written in the program.
    digits: usize,
    certain: PartialModel,
    evaluator: Evaluator<'a>,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(namer: Namer<'a>, goal: Literal, digits: usize) -> Self {
        let logic = &namer.grounding.logic;
        Self { namer, goal, digits, certain: certain(logic), evaluator: Evaluator::new(logic) }
    }

    pub(crate) fn prove(
        &self,
        witness: &[Literal],
        budget: &Budget,
    ) -> Result<Option<Proof>, Stop> {
        Proof::shortest(&self.evaluator, self.goal, witness, self.namer.weights, budget)
    }

    /// About `most` lines of a proof: those nearest its root, with a mark where it goes on. Where
    /// that is not all of it, certain goals make room for the others.
    pub(crate) fn steps(&self, proof: &Proof, most: usize) -> Vec<TreeLine> {
        let Self { namer, digits, ref certain, .. } = *self;
        let tree = ProofTree { namer, digits, certain, proof, shows_certain: true };
        let (all, is_whole) = tree.lines(self.goal, most);
        if is_whole || certain.holds(self.goal) {
            return all;
        }
        let (mut lines, _) = ProofTree { shows_certain: false, ..tree }.lines(self.goal, most);
        if !lines.iter().map(|it| &it.text).eq(all.iter().map(|it| &it.text)) {
            lines.push(TreeLine::new(0, None, "Certain goals are left out.".to_owned(), None));
        }
        lines
    }
}

#[derive(Clone, Copy)]
struct ProofTree<'a> {
    namer: Namer<'a>,
    digits: usize,
    certain: &'a PartialModel,
    proof: &'a Proof,
    shows_certain: bool,
}

impl ProofTree<'_> {
    /// Also tells whether they are the whole proof.
    fn lines(&self, goal: Literal, most: usize) -> (Vec<TreeLine>, bool) {
        let roots = self.visible(&[goal]);
        let (opened, mut is_whole) = (self.opened(&roots, most), roots.len() <= most);
        let mut stack: Vec<_> = roots.iter().take(most).rev().map(|it| (0, Ok(*it))).collect();
        let (mut steps, mut shown) = (Vec::new(), FxHashSet::default());
        while let Some((depth, line)) = stack.pop() {
            let (goal, goals) = match line {
                Ok(goal) => (goal, self.goals(goal)),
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
            is_whole &= goals.is_empty() || opened.get(&goal) == Some(&goals.len());
            steps.push(self.step(goal, depth, remark));
        }
        (steps, is_whole)
    }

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

    fn coin(&self, rule: Rule) -> Option<Outcome> {
        self.namer.grounding.logic.body(rule).iter().find_map(|it| it.outcome())
    }

    /// The lines under `goal`. A row that is a fact has none.
    fn goals(&self, goal: Literal) -> Vec<Literal> {
        let row = |rule: Rule| self.namer.row(self.coin(rule)?);
        self.rule(goal)
            .filter(|it| !row(*it).is_some_and(|it| it.is_fact))
            .map_or_else(Vec::new, |rule| self.visible(self.namer.grounding.logic.body(rule)))
    }

    /// `goals`, with each helper replaced by its own goals and without the rule's coin.
    fn visible(&self, goals: &[Literal]) -> Vec<Literal> {
        let is_helper = |atom: Atom| self.namer.grounding.atom_term(atom).is_none();
        let logic = &self.namer.grounding.logic;
        let (mut visible, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack: Vec<Literal> = goals.iter().rev().copied().collect();
        while let Some(goal) = stack.pop() {
            if !self.shows_certain && self.certain.holds(goal) {
                continue;
            }
            match self.rule(goal).filter(|_| goal.atom().is_some_and(is_helper)) {
                Some(rule) if seen.insert(goal) => stack.extend(logic.body(rule).iter().rev()),
                Some(_) => {}
                None => match self
                    .namer
                    .denied_helper(goal)
                    .and_then(|it| denial(logic, self.certain, it))
                {
                    Some(goals) => stack.extend(goals.into_iter().rev()),
                    None => visible.extend(goal.atom().map(|_| goal)),
                },
            }
        }
        visible
    }

    fn step(&self, goal: Literal, depth: usize, remark: Option<&str>) -> TreeLine {
        let rule = self.rule(goal);
        let body = rule.map_or(&[][..], |rule| self.namer.grounding.logic.body(rule));
        let coin = body.iter().copied().find(|it| it.outcome().is_some());
        let chance = coin.map(|coin| {
            let origin = coin.outcome().map(|it| self.namer.grounding.origin(it));
            let is_computed = origin.is_some_and(|it| self.namer.computes_weight(it.head));
            let digits = if is_computed { self.namer.digits } else { self.digits };
            number::probability(
                self.namer.weights.probability(&self.namer.grounding.logic, &[coin]),
                digits,
            )
        });
        let leaf = coin.or(rule.is_none().then_some(goal));
        let case =
            leaf.filter(|it| !self.proof.is_given(*it)).map(|_| "one case of several".to_owned());
        let site = match rule {
            Some(rule) => self.namer.rule_site(rule),
            None => goal.atom().and_then(|atom| self.namer.inhibiting_head(atom)),
        };
        let own = || chance.into_iter().chain(case).collect::<Vec<_>>().join(", ");
        let (remark, place) =
            (remark.map_or_else(own, str::to_owned), site.and_then(|it| self.namer.place(it)));
        TreeLine::new(depth, Some(self.namer.literal(goal)), remark, place)
    }
}
