//! Looks out for likely mistakes while grounding. Each search has a fixed allowance, so that a
//! large program pays next to nothing and the findings do not depend on the clock.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Machine;
use super::subquery::conditional;
use crate::ground::bindings::Value;
use crate::ground::grounding::Instance;
use crate::ground::index::{ClauseBody, ClauseId, IndexedPredicate, PredicateKind};
use crate::ground::terms::TermId;
use crate::ground::warning::{NearMiss, Warning};
use crate::logic::{Literal, OutcomeWeights};
use crate::program::{Shape, Site};
use crate::real::Real;

const MOST_NEAR_MISSES: usize = 20;
/// How many respellings of one call are tried.
const MOST_RESPELLINGS: usize = 16;
/// The steps for finding out whether two proofs can hold at once, in all and at least for a try.
const REPEAT_STEPS: u64 = 500_000;
const STEPS_PER_TRY: u64 = 5_000;

#[derive(Default)]
pub(super) struct Warnings {
    pub(super) all: Vec<Warning>,
    /// The calls with a lookalike among their arguments that have been looked at.
    checked_calls: FxHashSet<TermId>,
    /// The call and the constant of each near miss.
    near_misses: FxHashSet<(Site, TermId)>,
    repeating: FxHashSet<Site>,
    repeat_steps: u64,
}

impl Machine<'_> {
    /// Warns if `goal` matches no clause, but would with a lookalike for some argument.
    #[inline]
    pub(super) fn check_constants(
        &mut self,
        predicate: &IndexedPredicate,
        goal: Value,
        site: Option<Site>,
    ) {
        let has_lookalike = |&it: &TermId| {
            self.index.lookalikes.contains_key(&self.bindings.resolve(goal.part(it)).term)
        };
        if !self.index.lookalikes.is_empty()
            && let Some(site) = site
            && predicate.kind == PredicateKind::User
            && !predicate.is_broken
            && self.warnings.near_misses.len() < MOST_NEAR_MISSES
            && self.terms.arguments(goal.term).iter().any(has_lookalike)
            && let Ok(call) = self.export(goal)
            && self.warnings.checked_calls.insert(call)
            && self.matching_clause(predicate, call).is_none()
            && let Some(miss) = self.near_miss(predicate, call, site)
            && self.warnings.near_misses.insert((site, miss.constant))
        {
            let source = self.source_of(miss.constant, site);
            self.warnings.all.push(Warning::UnmatchedConstant(NearMiss { source, ..miss }));
        }
    }

    #[cold]
    fn near_miss(
        &mut self,
        predicate: &IndexedPredicate,
        goal: TermId,
        call: Site,
    ) -> Option<NearMiss> {
        let (index, (name, arguments)) = (self.index, self.terms.parts(goal));
        let written = arguments.to_vec();
        let mut spellings = vec![written.clone()];
        for (position, argument) in written.iter().enumerate() {
            let known = spellings.len();
            for &lookalike in index.lookalikes.get(argument).into_iter().flatten() {
                for earlier in 0..known.min(MOST_RESPELLINGS.saturating_sub(spellings.len())) {
                    let mut spelling = spellings[earlier].clone();
                    spelling[position] = lookalike;
                    spellings.push(spelling);
                }
            }
        }
        spellings[1..].iter().find_map(|spelling| {
            let respelt = self.terms.compound(name, spelling);
            let fact = index.clause(self.matching_clause(predicate, respelt)?);
            let is_fact = match fact.body {
                ClauseBody::Fact { .. } => true,
                ClauseBody::Rule { rule, .. } => index.rules[rule as usize].body.is_none(),
            };
            let stated = self.terms.arguments(fact.head);
            let differs = |&it: &usize| written[it] != spelling[it] && spelling[it] == stated[it];
            let position = (0..written.len()).find(differs).filter(|_| is_fact)?;
            let (constant, lookalike) = (written[position], spelling[position]);
            Some(NearMiss { call, goal, constant, source: None, fact: fact.site?, lookalike })
        })
    }

    fn matching_clause(&mut self, predicate: &IndexedPredicate, call: TermId) -> Option<ClauseId> {
        let index = self.index;
        index.candidates(predicate, self.terms.arguments(call)).find(|&id| {
            self.unchecked_steps += 1;
            let mark = self.bindings.mark();
            let [call, head] =
                [call, index.clause(id).head].map(|it| self.bindings.instantiate(&self.terms, it));
            let unifies = matches!(self.unify(call, head), Ok(true));
            self.bindings.undo(mark);
            unifies
        })
    }

    fn source_of(&mut self, constant: TermId, call: Site) -> Option<Site> {
        let index = self.index;
        let mut leaves =
            index.program.term(call).postfix().filter(|it| matches!(it.shape(), Shape::Leaf(_)));
        if let Some(leaf) = leaves.find(|&it| self.terms.import(it) == constant) {
            return Some(Site { node: leaf.id, ..call });
        }
        index
            .clauses
            .iter()
            .filter(|it| self.terms.arguments(it.head).contains(&constant))
            .find_map(|it| it.site)
    }

    /// Warns if two proofs of one solution can hold at once. Certain ones are left alone, as
    /// counting them is ordinary Prolog. `items` has the template under each of `proofs`.
    pub(super) fn check_repeats(
        &mut self,
        proofs: &[Instance],
        items: &[Instance],
        are_items_solutions: bool,
    ) {
        let Some(findall) =
            self.instruction().site.filter(|it| !self.warnings.repeating.contains(it))
        else {
            return;
        };
        if self.warnings.repeat_steps >= REPEAT_STEPS
            || proofs.iter().all(|it| it.literal == Literal::TRUE)
        {
            return;
        }
        let mut order: Vec<usize> = (0..proofs.len()).collect();
        order.sort_by_key(|&it| proofs[it].term);
        for same in order.chunk_by(|&a, &b| proofs[a].term == proofs[b].term) {
            let literals: SmallVec<[_; 4]> = same.iter().map(|&it| proofs[it].literal).collect();
            let is_uncertain = literals.iter().any(|&it| self.formula.truth(it).is_none());
            if same.len() > 1 && is_uncertain && self.can_two_hold(&literals) {
                let item = items[same[0]].term;
                self.warnings.all.push(Warning::RepeatedSolution {
                    findall,
                    item,
                    are_items_solutions,
                });
                self.warnings.repeating.insert(findall);
                return;
            }
        }
    }

    /// Together with the body so far. False also if the allowance does not suffice to tell.
    fn can_two_hold(&mut self, proofs: &[Literal]) -> bool {
        if self.warnings.repeat_steps >= REPEAT_STEPS {
            return false;
        }
        let body = self.literals[self.frame.first_literal as usize..].iter().map(|it| it.0);
        let mut literals: Vec<_> = proofs.iter().copied().chain(body).collect();
        let (mut logic, _) = self.formula.part(&mut literals);
        let (proofs, body) = literals.split_at(proofs.len());
        let (mut one, mut two) = (Literal::FALSE, Literal::FALSE);
        let mut either = |left: &[Literal], right: Literal| {
            for body in [left, &[right]].into_iter().filter(|it| !it.contains(&Literal::FALSE)) {
                logic.push_rule(body.iter().copied().filter(|&it| it != Literal::TRUE));
            }
            Literal::from(logic.finish_atom())
        };
        for &literal in proofs {
            (one, two) = (either(&[literal], one), either(&[one, literal], two));
        }
        let two = either(&[body, &[two]].concat(), Literal::FALSE);
        // Only whether the answer is 0 matters, so the written weights are not read.
        let weights =
            OutcomeWeights::filled(&logic, Real::from(1.0 / (logic.outcome_count() + 1) as f64));
        let turn = self.budget.turn(REPEAT_STEPS - self.warnings.repeat_steps);
        let before = turn.spent();
        let answer = conditional(&logic, &weights, [two, Literal::TRUE], &turn);
        self.warnings.repeat_steps +=
            STEPS_PER_TRY + logic.rule_count() as u64 + turn.spent() - before;
        matches!(answer, Ok(Some(probability)) if !probability.is_impossible())
    }
}
