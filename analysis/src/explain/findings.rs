//! The engine's results as the data of an explanation. Hovers and full explanations share these.

use std::cmp::Reverse;

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile;
use problens_engine::explain::{self, Diagram, Evaluator, Event, MinimalSets, Pick, World};
use problens_engine::ground::{Detail, GroundObservation};
use problens_engine::logic::{Literal, Outcome};
use problens_engine::program::Term;
use problens_engine::real::{Probability, Real};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{FactSet, FactSets, Influence, Step};
use super::facts::outcome_of;
use super::subject::Subject;
use crate::inference::{self, Goal};
use crate::reasons;

/// Sorts the largest derivative first. Coarse, so that noise does not reorder equal ones.
pub(super) fn by_size(derivative: Real) -> Reverse<i64> {
    Reverse((derivative.log10() * 1e9).round() as i64)
}

impl Subject<'_> {
    /// Names the first `most` facts of each set. `posterior` is the event that a set must be
    /// compatible with; without it, only a plain clash with the evidence is found.
    pub(super) fn fact_sets(
        &self,
        found: &MinimalSets,
        posterior: Option<Event>,
        most: usize,
        budget: &Budget,
    ) -> FactSets {
        let is_observed = !self.evidence.is_empty();
        let evaluator = (is_observed && posterior.is_none()).then(|| Evaluator::new(self.logic()));
        let is_ruled_out = |literals: &[Literal]| match (posterior, &evaluator) {
            (Some(event), _) if is_observed => event.admits(literals, budget) == Ok(false),
            (_, Some(evaluator)) => evaluator
                .model(literals, budget)
                .is_ok_and(|model| self.evidence.iter().any(|it| model.holds(!*it))),
            _ => false,
        };
        let mut sharing: FxHashMap<Outcome, usize> = FxHashMap::default();
        for outcome in
            found.sets.iter().flat_map(|set| &set.literals).filter_map(|it| outcome_of(*it))
        {
            *sharing.entry(outcome).or_default() += 1;
        }
        let sets = found.sets.iter().map(|set| {
            let mut facts: Vec<_> = set
                .literals
                .iter()
                .filter_map(|it| Some((outcome_of(*it)?, !it.is_negated())))
                .collect();
            // Of a set that is cut, the facts to keep are those that tell it from the others.
            let is_cut = facts.len() > most;
            facts.sort_by_cached_key(|(it, _)| {
                (is_cut.then(|| sharing[it]), self.grounding.origin(*it).head)
            });
            FactSet {
                is_ruled_out: is_ruled_out(&set.literals),
                ..self.fact_set(set.probability, &facts, most)
            }
        });
        FactSets { sets: sets.collect(), count: found.count.clone(), is_ranked: found.is_ranked }
    }

    fn fact_set(
        &self,
        probability: Probability,
        facts: &[(Outcome, bool)],
        most: usize,
    ) -> FactSet {
        let namer = self.namer();
        let named = facts.iter().take(most).map(|(outcome, holds)| namer.fact(*outcome, *holds));
        FactSet {
            probability,
            facts: named.collect(),
            size: facts.len(),
            is_ruled_out: false,
            proof: Vec::new(),
        }
    }

    /// The `top` largest influences that rounding can tell from none.
    pub(super) fn largest(&self, all: &[explain::Influence], top: usize) -> Vec<Influence> {
        let mut measurable: Vec<_> =
            all.iter().filter_map(|it| Some((it.derivative.value()?, it))).collect();
        measurable.sort_by_cached_key(|(derivative, it)| {
            (by_size(*derivative), self.grounding.origin(it.outcome).head, it.outcome)
        });
        let namer = self.namer();
        let name = |(derivative, it): (Real, &explain::Influence)| Influence {
            fact: namer.fact(it.outcome, true),
            derivative,
            if_true: it.if_true,
            if_false: it.if_false,
        };
        measurable.into_iter().take(top).map(name).collect()
    }

    /// The most probable world of a diagram of some of the evidence.
    pub(super) fn world(&self, evidence: &Diagram, budget: &Budget) -> Result<Option<World>, Stop> {
        World::most_probable(evidence.event(self.logic(), 0), self.probabilities, budget)
    }

    /// The first `most` facts of a world: those that the evidence forces, and then the true ones.
    /// The choice of a rule whose body fails there has no effect, and is left out.
    pub(super) fn world_facts(
        &self,
        world: &World,
        most: usize,
        budget: &Budget,
    ) -> Result<FactSet, Stop> {
        let logic = self.logic();
        let literals = |pick: &Pick| {
            let picked = pick.outcome;
            logic
                .outcomes(pick.choice)
                .map(move |it| Literal::from(it).negated_if(picked != Some(it)))
        };
        let assumed: Vec<Literal> = world.picks.iter().flat_map(literals).collect();
        let model = Evaluator::new(logic).model(&assumed, budget)?;
        let mut in_effect = FxHashSet::default();
        for body in logic.atoms().flat_map(|atom| logic.rules(atom)).map(|rule| logic.body(rule)) {
            if body.iter().all(|it| it.atom().is_none() || model.holds(*it)) {
                in_effect
                    .extend(body.iter().filter_map(|it| Some(logic.choice_of(outcome_of(*it)?))));
            }
        }
        let namer = self.namer();
        let head = |outcome: Outcome| self.grounding.origin(outcome).head;
        let mut facts = Vec::new();
        for pick in &world.picks {
            let shown = logic
                .outcomes(pick.choice)
                .filter(|it| pick.outcome.is_none_or(|picked| picked == *it));
            let shown =
                shown.filter(|it| in_effect.contains(&pick.choice) || !namer.is_rule(head(*it)));
            facts.extend(
                shown.map(|it| {
                    (by_size(pick.surprise.into()), pick.outcome.is_none(), head(it), it)
                }),
            );
        }
        facts.sort();
        let facts: Vec<_> =
            facts.into_iter().map(|(_, is_false, _, outcome)| (outcome, !is_false)).collect();
        Ok(self.fact_set(world.probability, &facts, most))
    }

    /// Where the proofs of `goal` stop, which holds in no world.
    pub(super) fn obstacles(&self, goal: Term, budget: &Budget) -> Vec<Step> {
        let (db, root, namer) = (self.db, self.root, self.namer());
        let ground =
            |it: Term| inference::ask(db, root, Goal::Given(it), Detail::Simplified, false, budget);
        let step = |it: reasons::Obstacle| Step {
            depth: it.depth,
            atom: None,
            remark: it.message,
            place: it.site.and_then(|site| namer.place(site)),
        };
        let notation = inference::notation(db, root);
        reasons::why_not(namer.program, goal, notation, &ground, budget)
            .into_iter()
            .map(step)
            .collect()
    }

    /// A minimal set of the observations that leaves the goal no world.
    pub(super) fn ruling_out(&self, budget: &Budget) -> Result<Vec<Step>, Stop> {
        let claims = [self.evidence, &[self.goal]].concat();

        let mut groups = compile::split(self.logic(), &[], &claims).into_iter();
        let Some(group) = groups.find(|it| it.evidence.contains(&self.evidence.len())) else {
            return Ok(Vec::new());
        };
        let (conflict, namer) = (compile::conflict(&group.problem, budget)?, self.namer());
        let observations = &self.grounding.observations[..self.evidence.len()];
        let clashing = conflict.iter().filter_map(|local| observations.get(group.evidence[*local]));
        let step = |it: &GroundObservation| Step {
            depth: 0,
            atom: Some(namer.term(it.term)),
            remark: format!("observed {}", it.holds),
            place: namer.place(it.goal),
        };
        Ok(clashing.map(step).collect())
    }
}
