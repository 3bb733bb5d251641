//! The most probable explanation (MPE) of some evidence.
//!
//! Each weighted clause whose body holds takes a head or none, and the product of those weights is
//! maximised. A clause whose body fails must count as 1, or `0.95::fever :- flu` would cost 0.95
//! even where there is no flu. A plain maximum over all choices charges it its heaviest weight, so
//! each such choice gets a switch that observes its body to be false and pays that weight back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use super::compiler::Compiler;
use super::plan::Plan;
use crate::budget::{Budget, Stop};
use crate::compile::{CompiledForm, Event, Pick, Question};
use crate::explain::Evaluator;
use crate::ground::{Grounding, TermId};
use crate::logic::{Atom, Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::program::Site;
use crate::real::{Probability, Real};

/// Above this, 1 less the probability of a world has too few right digits, and is counted instead.
pub(super) const NEARLY_CERTAIN: f64 = 0.999;

/// How the clauses that some evidence or queries depend on come out.
#[derive(Clone, Debug)]
pub struct LikeliestWorld {
    /// One for each choice whose body holds.
    pub taken: Vec<Taken>,
    /// The heads of the other clauses whose bodies hold, each with its atom.
    pub derived: Vec<(Site, TermId)>,
    /// Given the evidence.
    pub probability: Probability,
}

#[derive(Clone, Copy, Debug)]
pub struct Taken {
    pub choice: Choice,
    pub outcome: Option<Outcome>,
    /// How many times likelier the choice's likeliest way is: above 1 where evidence forces it.
    pub surprise: Real,
}

impl Taken {
    /// The outcome that holds, or else all of the choice's, which do not.
    pub fn heads(&self, logic: &Logic) -> impl Iterator<Item = Outcome> {
        logic.outcomes(self.choice).filter(|it| self.outcome.is_none_or(|own| own == *it))
    }
}

impl Solver {
    /// The most probable explanation of all the evidence, over the clauses that it or the `asked`
    /// literals reach. `None` if the evidence is impossible.
    pub fn most_probable_world(
        &self,
        asked: &[Literal],
        budget: &Budget,
    ) -> Result<Option<LikeliestWorld>, Stop> {
        let (grounding, compiler) = (self.grounding(), &self.plan.compiler);
        let evidence = grounding.evidence(grounding.observations.len());
        let switched =
            Switched::new(grounding, self.own_weights(), Vec::new(), evidence, asked, compiler);
        switched.solver.compile_all(budget)?;
        switched.most_probable(budget)
    }
}

/// A grounding's logic with the switches that a most probable world needs. They are off in `solver`.
pub(super) struct Switched {
    pub(super) solver: Solver,
    logic: Logic,
    /// The choices that are reached, each with the truth of its body.
    bodies: Vec<(Choice, Literal)>,
    /// The atoms that are reached.
    atoms: Vec<Atom>,
    /// The switch of each of those choices that has a body.
    switches: Vec<(Choice, Choice)>,
}

impl Switched {
    /// `questions` may be given any of `evidence`. The world also covers what `asked` reaches.
    pub(super) fn new(
        grounding: &Arc<Grounding>,
        mut weights: OutcomeWeights,
        questions: Vec<Question>,
        mut evidence: Vec<Literal>,
        asked: &[Literal],
        compiler: &Arc<Compiler>,
    ) -> Self {
        let (mut logic, mut bodies, mut switches) = (grounding.logic.clone(), vec![], vec![]);
        let roots = [&evidence, asked].concat();
        let atoms = logic.reached(&roots);
        for (choice, mut alternatives) in bodies_reached(grounding, &roots, &atoms) {
            if alternatives.is_empty() || alternatives.iter().any(Vec::is_empty) {
                bodies.push((choice, Literal::TRUE));
                continue;
            }
            alternatives.sort_unstable();
            alternatives.dedup();
            alternatives.into_iter().for_each(|body| _ = logic.push_rule(body));
            let body = Literal::from(logic.finish_atom());
            let (switch, observed) = logic.push_switch(!body);
            weights.push_coin(Probability::IMPOSSIBLE);
            evidence.push(observed);
            bodies.push((choice, body));
            switches.push((choice, switch));
        }
        let plan = Plan::over(&logic, &evidence, grounding.clone(), questions, compiler.clone());
        Self {
            solver: Solver::new(Arc::new(plan), Arc::new(weights)),
            logic,
            bodies,
            atoms,
            switches,
        }
    }

    /// `None` if the evidence is impossible. It must be compiled.
    pub(super) fn most_probable(&self, budget: &Budget) -> Result<Option<LikeliestWorld>, Stop> {
        let (logic, weights) = (&self.logic, self.solver.weights());
        let evidence = self.solver.evidence(budget).ok_or(Stop::Time)?;
        if evidence.is_zero() {
            return Ok(None);
        }
        let mut rewarded = weights.clone();
        for &(choice, switch) in &self.switches {
            let odds = Probability::from_odds(Real::ONE, weights.heaviest(logic, choice));
            rewarded.set_coin(logic, switch, odds.expect("the odds are above 0"));
        }
        // A choice that is in no part is free to take its heaviest way.
        let heaviest = |choice| weights.ways(logic, choice).max_by_key(|it| it.1)?.0;
        let mut ways: Vec<_> = logic.choices().map(heaviest).collect();
        for (part, _) in self.solver.observed() {
            let compiled = part.subproblem.compiled().ok_or(Stop::Time)?;
            let (weights, checkpoint) = (part.select(&rewarded), budget.checkpoint());
            let picked = compiled.pick(Event::Evidence, &weights, Pick::Heaviest, &checkpoint);
            picked.into_iter().for_each(|own| part.place(own, &mut ways));
        }
        let model = Evaluator::new(logic).model(&logic.literals_of(&ways), budget)?;
        let take = |&(choice, _): &(Choice, Literal)| {
            let outcome = ways[choice.index()];
            let surprise = weights.heaviest(logic, choice) / weights.of(choice, outcome);
            Taken { choice, outcome, surprise }
        };
        let taken: Vec<_> = self.bodies.iter().filter(|it| model.holds(it.1)).map(take).collect();
        let weight: Real = taken.iter().map(|it| weights.of(it.choice, it.outcome)).product();
        let holds = weight / evidence;
        let probability = match holds > Real::from(NEARLY_CERTAIN) {
            true => self.share(&taken, budget)?,
            false => Probability { holds, fails: Real::ONE - holds },
        };
        Ok(Some(LikeliestWorld { taken, derived: self.derived(|it| model.holds(it)), probability }))
    }

    fn derived(&self, holds: impl Fn(Literal) -> bool) -> Vec<(Site, TermId)> {
        let grounding = self.solver.grounding();
        let rules =
            self.atoms.iter().flat_map(|&atom| self.logic.rules(atom).map(move |it| (atom, it)));
        let fired = rules.filter_map(|(atom, rule)| {
            let (body, head) = (self.logic.body(rule), grounding.rule_site(rule)?);
            let is_own =
                |it: &Literal| it.outcome().is_some_and(|it| grounding.origin(it).head == head);
            let has_fired = body.iter().all(|it| holds(*it) && !is_own(it));
            Some(head).filter(|_| has_fired).zip(grounding.atom_term(atom))
        });
        let mut seen = FxHashSet::default();
        fired.filter(|it| seen.insert(*it)).collect()
    }

    /// The probability of `taken` given the evidence, by the chain rule.
    fn share(&self, taken: &[Taken], budget: &Budget) -> Result<Probability, Stop> {
        let mut ways: FxHashMap<_, _> = taken.iter().map(|it| (it.choice, it.outcome)).collect();
        let mut all = Probability::CERTAIN;
        for (part, numbers) in self.solver.observed() {
            let compiled = part.subproblem.compiled().ok_or(Stop::Time)?;
            let (logic, mut weights) = (part.logic(), OutcomeWeights::clone(&numbers.weights));
            let mut likelihoods = None;
            for (choice, whole) in logic.choices().zip(&part.choices) {
                let Some(picked) = ways.remove(whole) else { continue };
                let is_picked =
                    |way: Option<Outcome>| way.map(|it| part.outcomes[it.index()]) == picked;
                if likelihoods.is_none() {
                    budget.spend(logic.rule_count() + compiled.bytes() / 64)?;
                    let event = Event::Evidence;
                    likelihoods =
                        Some(compiled.likelihoods(event, &weights, &budget.checkpoint()).1);
                }
                let mut odds = [Real::ZERO; 2];
                for way in logic.ways(choice) {
                    let likelihood =
                        likelihoods.as_ref().map_or(Real::ZERO, |it| it.of(choice, way));
                    odds[usize::from(is_picked(way))] += weights.of(choice, way) * likelihood;
                    weights.set(choice, way, if is_picked(way) { Real::ONE } else { Real::ZERO });
                }
                all = all.and(Probability::from_odds(odds[1], odds[0]).ok_or(Stop::Time)?);
                // A way that the evidence forces tells nothing about the other choices.
                likelihoods = likelihoods.filter(|_| odds[0].is_zero());
            }
        }
        for Taken { choice, outcome, .. } in taken.iter().filter(|it| ways.contains_key(&it.choice))
        {
            let weights = self.solver.weights();
            let others = weights.ways(&self.logic, *choice).filter(|it| it.0 != *outcome);
            let (holds, fails) = (weights.of(*choice, *outcome), others.map(|it| it.1).sum());
            all = all.and(Probability { holds, fails });
        }
        Ok(all)
    }
}

/// The choices in `roots` and in the rules of `atoms`, each with the bodies of its clause. A fact has
/// an empty one, or none if the grounder wrote its outcome straight into the rules that need it.
fn bodies_reached(
    grounding: &Grounding,
    roots: &[Literal],
    atoms: &[Atom],
) -> Vec<(Choice, Vec<Vec<Literal>>)> {
    let (logic, inhibitors) = (&grounding.logic, grounding.inhibitors());
    let mut bodies: Vec<Option<Vec<_>>> = vec![None; logic.choice_count()];
    for outcome in roots.iter().filter_map(|it| it.outcome()) {
        bodies[logic.choice_of(outcome).index()].get_or_insert_default();
    }
    for rule in atoms.iter().flat_map(|atom| logic.rules(*atom)) {
        let body = logic.body(rule);
        for outcome in body.iter().filter_map(|it| it.outcome()) {
            let own = bodies[logic.choice_of(outcome).index()].get_or_insert_default();
            if grounding.rule_site(rule) == Some(grounding.origin(outcome).head) {
                let is_written =
                    |it: &Literal| *it != outcome.into() && !inhibitors.contains(&!*it);
                own.push(body.iter().copied().filter(is_written).collect());
            }
        }
    }
    logic.choices().zip(bodies).filter_map(|(choice, bodies)| Some((choice, bodies?))).collect()
}
