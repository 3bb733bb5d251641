//! The engine's findings about a goal as the data of an explanation, for hovers and in full.

use std::cmp::Reverse;
use std::sync::Arc;

use problens_engine::budget::{Budget, Stop};
use problens_engine::explain::{MinimalSets, SetCount};
use problens_engine::ground::Detail;
use problens_engine::logic::Outcome;
use problens_engine::program::Term;
use problens_engine::real::{Probability, Real};
use problens_engine::solver::{Explainer, LikeliestWorld};
use rustc_hash::FxHashMap;

use super::data::{EvidenceAtom, Fact, FactSet, FactSets, SetSize, TreeLine};
use super::names::Namer;
use super::options::FEW_FACTS;
use super::wording;
use crate::{number, reasons};

/// Naming a fact takes about as long as this many steps, and a step more for each byte.
const STEPS_PER_NAME: usize = 16;

/// A goal to explain, and the reader to explain it to.
#[derive(Clone, Copy)]
pub(crate) struct ExplainedGoal<'a> {
    pub(crate) goal: Term<'a>,
    pub(crate) explainer: &'a Explainer,
    pub(crate) namer: Namer<'a>,
}

/// Sorts the largest derivative first. Coarse, so that noise does not reorder equal ones.
pub(super) fn by_size(derivative: Real) -> Reverse<i64> {
    Reverse((derivative.log10() * 1e9).round() as i64)
}

impl ExplainedGoal<'_> {
    /// Names the first `most` facts of each set. `whole` is the probability that any set holds.
    pub(crate) fn fact_sets(
        &self,
        found: &MinimalSets,
        whole: Option<Probability>,
        most: usize,
        budget: &Budget,
    ) -> FactSets {
        let mut sharing: FxHashMap<Outcome, usize> = FxHashMap::default();
        for outcome in found.sets.iter().flat_map(|set| &set.literals).filter_map(|it| it.outcome())
        {
            *sharing.entry(outcome).or_default() += 1;
        }
        let mut named = NamedFacts::default();
        let sets = found.sets.iter().map(|set| {
            let facts =
                set.literals.iter().filter_map(|it| Some((it.outcome()?, !it.is_negated())));
            let mut facts: Vec<_> = facts.collect();
            // Of a set that is cut or folded, the facts to show are those that tell it from the others.
            let is_cut = most < usize::MAX && facts.len() > most.min(FEW_FACTS);
            facts.sort_by_cached_key(|(it, _)| (is_cut.then(|| sharing[it]), self.namer.site(*it)));
            let named = self.fact_set(set.probability, &facts, most, &mut named, budget);
            FactSet { ruled_out: set.is_ruled_out, ..named }
        });
        let count_digits = found.count.as_ref().map(ToString::to_string);
        let uncounted = || format!("at least {}", found.sets.len());
        let count_text = count_digits.as_deref().map_or_else(uncounted, wording::short_count);
        let (sets, is_ranked) = (sets.collect(), found.is_ranked);
        let size = |(size, count): &(usize, SetCount)| {
            let count_digits = count.to_string();
            SetSize { size: *size, count_text: wording::short_count(&count_digits), count_digits }
        };
        let sizes = found.sizes.as_ref().map(|it| it.iter().map(size).collect());
        let has_evidence = self.explainer.question().given > 0;
        let sets = FactSets {
            sets,
            is_ranked,
            sizes,
            has_evidence,
            count_digits,
            count_text,
            ..FactSets::default()
        };
        let overlap = whole.filter(|_| sets.is_whole()).and_then(|it| self.overlap(found, it));
        FactSets { overlap, ..sets }
    }

    fn overlap(&self, found: &MinimalSets, whole: Probability) -> Option<String> {
        let sum: Real = found.sets.iter().map(|set| set.probability.holds).sum();
        let [shown, whole_shown] = [sum, whole.holds].map(|it| number::real(it, self.namer.digits));
        (sum > whole.holds && shown != whole_shown)
            .then(|| format!("They overlap, so their sum ({shown}) is not the probability."))
    }

    /// A set has a few facts whatever the budget, and the others for as long as that lasts.
    fn fact_set(
        &self,
        probability: Probability,
        facts: &[(Outcome, bool)],
        most: usize,
        NamedFacts { known, bytes }: &mut NamedFacts,
        budget: &Budget,
    ) -> FactSet {
        let mut named = Vec::new();
        for &(outcome, holds) in facts.iter().take(most) {
            let is_new = !known.contains_key(&(outcome, holds));
            let fact = known
                .entry((outcome, holds))
                .or_insert_with(|| self.namer.fact(outcome, holds).into());
            let size = fact.atom.len() + fact.bindings.as_ref().map_or(0, String::len);
            *bytes += size + size_of_val(fact);
            named.push(fact.clone());
            let spent = if is_new { budget.spend(STEPS_PER_NAME + size) } else { Ok(()) };
            let spent = spent.and(budget.hold(*bytes));
            if spent.is_err() && named.len() >= FEW_FACTS {
                break;
            }
        }
        FactSet {
            probability: probability.to_f64(),
            probability_text: self.namer.probability(probability),
            log10: probability.holds.log10(),
            facts: named,
            size: facts.len(),
            ruled_out: false,
            proof: Vec::new(),
        }
    }

    /// The first `most` facts of a world: those that the evidence forces, and then the true ones.
    pub(crate) fn world(&self, world: &LikeliestWorld, most: usize, budget: &Budget) -> FactSet {
        let grounding = self.namer.grounding;
        let mut facts = Vec::new();
        for taken in &world.taken {
            let shown = taken.heads(&grounding.logic);
            let (surprise, is_false) = (by_size(taken.surprise), taken.outcome.is_none());
            facts.extend(shown.map(|it| (surprise, is_false, self.namer.site(it), it)));
        }
        facts.sort();
        let facts: Vec<_> = facts.into_iter().map(|(_, is_false, _, it)| (it, !is_false)).collect();
        self.fact_set(world.probability, &facts, most, &mut NamedFacts::default(), budget)
    }

    /// Where the proofs of the goal stop, which holds in no world.
    pub(crate) fn obstacles(&self, budget: &Budget) -> Vec<TreeLine> {
        let namer = self.namer;
        let ground = |it: Term| namer.grounder.ground_alone(it, Detail::Simplified, budget);
        let rules = reasons::RuleIndex::new(namer.program);
        let obstacles = reasons::why_not(&rules, self.goal, namer.notation, &ground, budget);
        let step = |it: reasons::Obstacle| {
            TreeLine::new(it.depth, None, it.message, it.site.and_then(|site| namer.place(site)))
        };
        obstacles.into_iter().map(step).collect()
    }

    /// A minimal set of the observations that leaves the goal no world.
    pub(crate) fn ruling_out(&self, budget: &Budget) -> Result<Vec<TreeLine>, Stop> {
        let line = |index| {
            let EvidenceAtom { atom, holds, place } = self.observation(index);
            TreeLine::new(0, Some(atom), format!("observed {holds}"), place)
        };
        Ok(self.explainer.ruling_out(budget)?.into_iter().map(line).collect())
    }

    pub(super) fn observation(&self, index: usize) -> EvidenceAtom {
        let (namer, it) = (self.namer, &self.namer.grounding.observations[index]);
        EvidenceAtom { atom: namer.term(it.term), holds: it.holds, place: namer.place(it.goal) }
    }
}

/// Names each fact once, however many sets it is in.
#[derive(Default)]
struct NamedFacts {
    known: FxHashMap<(Outcome, bool), Arc<Fact>>,
    /// What the sets so far come to when they are written out.
    bytes: usize,
}
