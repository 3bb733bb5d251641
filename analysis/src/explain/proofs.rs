//! Proof trees over the rules as written.

use std::collections::VecDeque;
use std::sync::Arc;

use problens_engine::budget::{Budget, Stop};
use problens_engine::explain::{Evaluator, Proof};
use problens_engine::ground::{Detail, Grounding};
use problens_engine::logic::{Atom, Literal, Outcome, Rule};
use problens_engine::program::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::Step;
use super::facts::{Namer, outcome_of};
use super::subject::Subject;
use crate::inference::{self, Doubt, Goal};
use crate::number;
use crate::source;

/// A goal grounded again, with every fact and rule kept as it is written.
pub(super) struct Written {
    grounding: Arc<Grounding>,
    probabilities: Vec<f64>,
    evidence: Vec<Literal>,
}

impl Written {
    /// `None` if that is out of reach.
    pub(super) fn new(
        of: &Subject,
        goal: Term,
        observations: bool,
        budget: &Budget,
    ) -> Option<Self> {
        let grounding = inference::ask(
            of.db,
            of.root,
            Goal::Given(goal),
            Detail::AsWritten,
            observations,
            budget,
        );
        let doubt = Doubt::of(&grounding, &grounding.queries.first()?.faults);
        (doubt <= Some(Doubt::LeftOut)).then(|| Self {
            probabilities: grounding.probabilities(source::weights(of.db, of.root)),
            evidence: grounding.observations.iter().map(|it| it.literal).collect(),
            grounding,
        })
    }

    /// The same subject as `of`, in this grounding.
    pub(super) fn subject<'a>(&'a self, of: &Subject<'a>) -> Subject<'a> {
        let Self { grounding, probabilities, evidence } = self;
        Subject {
            grounding,
            probabilities,
            goal: grounding.queries[0].any,
            evidence,
            analysis: None,
            ..*of
        }
    }
}

/// Proves the goal of a written subject from witnesses found in another grounding.
pub(super) struct Prover<'a> {
    written: Subject<'a>,
    other: Namer<'a>,
    evaluator: Evaluator<'a>,
}

impl<'a> Prover<'a> {
    pub(super) fn new(written: Subject<'a>, other: &Subject<'a>) -> Self {
        Self { written, other: other.namer(), evaluator: Evaluator::new(written.logic()) }
    }

    pub(super) fn prove(
        &self,
        witness: &[Literal],
        budget: &Budget,
    ) -> Result<Option<Proof>, Stop> {
        let mut wanted = FxHashMap::default();
        for (literal, outcome) in witness.iter().filter_map(|it| Some((it, outcome_of(*it)?))) {
            budget.spend(16)?;
            wanted.insert(self.other.key(outcome), literal.is_negated());
        }
        let heads: FxHashSet<_> = wanted.keys().map(|key| key.0).collect();
        let (namer, mut translated) = (self.written.namer(), Vec::new());
        for outcome in (0..self.written.probabilities.len() as u32).map(Outcome) {
            if heads.contains(&self.written.grounding.origin(outcome).head) {
                budget.spend(16)?;
                let is_negated = wanted.get(&namer.key(outcome));
                translated.extend(is_negated.map(|it| Literal::from(outcome).negated_if(*it)));
            }
        }
        let Subject { goal, probabilities, .. } = self.written;
        Proof::shortest(&self.evaluator, goal, &translated, probabilities, budget)
    }

    /// About `most` lines of a proof: those nearest its root, with a mark where it goes on.
    pub(super) fn steps(&self, proof: &Proof, most: usize, digits: usize) -> Vec<Step> {
        let tree = Tree { subject: self.written, namer: self.written.namer(), proof, digits };
        let roots = tree.visible(&[self.written.goal]);
        let opened = tree.opened(&roots, most);
        let mut stack: Vec<_> = roots.iter().take(most).rev().map(|it| (0, Ok(*it))).collect();
        let (mut steps, mut shown) = (Vec::new(), FxHashSet::default());
        while let Some((depth, line)) = stack.pop() {
            let (goal, goals) = match line {
                Ok(goal) => (goal, tree.goals(goal)),
                Err(more) => {
                    steps.push(Step {
                        depth,
                        atom: None,
                        remark: format!("and {more} more goals"),
                        place: None,
                    });
                    continue;
                }
            };
            let mut step = tree.step(goal, depth);
            match opened.get(&goal) {
                _ if goals.is_empty() => {}
                Some(&kept) if shown.insert(goal) => {
                    stack
                        .extend((kept < goals.len()).then(|| (depth + 1, Err(goals.len() - kept))));
                    stack.extend(goals[..kept].iter().rev().map(|it| (depth + 1, Ok(*it))));
                }
                Some(_) => step.remark = "as above".to_owned(),
                None => step.remark = "and so on, not shown".to_owned(),
            }
            steps.push(step);
        }
        steps
    }
}

struct Tree<'a> {
    subject: Subject<'a>,
    namer: Namer<'a>,
    proof: &'a Proof,
    digits: usize,
}

impl Tree<'_> {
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
        self.rule(goal).map_or_else(Vec::new, |rule| self.visible(self.subject.logic().body(rule)))
    }

    /// `goals`, with each helper replaced by its own goals and without the rule's coin.
    fn visible(&self, goals: &[Literal]) -> Vec<Literal> {
        let is_helper = |atom: Atom| self.subject.grounding.atom_term(atom).is_none();
        let (mut visible, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack: Vec<Literal> = goals.iter().rev().copied().collect();
        while let Some(goal) = stack.pop() {
            match self.rule(goal).filter(|_| goal.atom().is_some_and(is_helper)) {
                Some(rule) if seen.insert(goal) => {
                    stack.extend(self.subject.logic().body(rule).iter().rev())
                }
                Some(_) => {}
                None => visible.extend(goal.atom().map(|_| goal)),
            }
        }
        visible
    }

    fn step(&self, goal: Literal, depth: usize) -> Step {
        let rule = self.rule(goal);
        let body = rule.map_or(&[][..], |rule| self.subject.logic().body(rule));
        let coin = body.iter().find_map(|it| Some((*it, outcome_of(*it)?)));
        let chance = coin.map(|(_, it)| {
            number::probability(self.subject.probabilities[it.index()].into(), self.digits)
        });
        let leaf = coin.map(|it| it.0).or(rule.is_none().then_some(goal));
        let case =
            leaf.filter(|it| !self.proof.is_given(*it)).map(|_| "one case of several".to_owned());
        let site = match rule {
            Some(rule) => self.subject.grounding.rule_site(rule),
            None => goal.atom().and_then(|atom| self.namer.inhibiting_head(atom)),
        };
        Step {
            depth,
            atom: Some(self.namer.literal(goal)),
            remark: chance.into_iter().chain(case).collect::<Vec<_>>().join(", "),
            place: site.and_then(|site| self.namer.place(site)),
        }
    }
}
