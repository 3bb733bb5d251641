//! Observations that contradict each other, and observations that add nothing.

use rustc_hash::FxHashSet;

use super::Solver;
use super::compiler::Numbers;
use super::plan::Part;
use crate::budget::{Budget, Stop};
use crate::compile::{self, CompiledForm, Problem, Question};
use crate::logic::{Choice, OutcomeWeights};
use crate::real::{Probability, Real};

/// Each observation that is checked costs a count, so larger sets are only checked for repeats.
const MOST_CHECKED: usize = 24;

/// Observations that together leave no world.
pub struct Conflict {
    /// In order.
    pub observations: Vec<usize>,
    /// Whether each of them is known to be needed, which the budget may not allow.
    pub is_minimal: bool,
    /// The evidence is known to be possible only before this one.
    fatal: usize,
}

impl Conflict {
    /// Whether a question that is `given` this many observations has no answer.
    pub fn contradicts(&self, given: usize) -> bool {
        self.fatal < given
    }
}

impl Solver {
    /// The earliest contradiction, if one is proved.
    pub fn conflict(&self, budget: &Budget) -> Option<Conflict> {
        // Evidence with weight has a world, and that is quicker to see.
        let is_weightless = |(part, numbers): &(&Part, &Numbers)| {
            !part.evidence.is_empty()
                && self.counts(part, numbers, budget).is_some_and(|it| it.evidence.is_zero())
        };
        let conflicts = self.parts().filter(is_weightless).filter_map(|it| it.0.conflict(budget));
        conflicts.min_by_key(|conflict| conflict.fatal)
    }

    /// Observations that can all be left out together without changing any answer, as far as
    /// `steps` for each part find them. `in_order` lets only earlier observations imply later ones.
    pub fn redundant_observations(
        &self,
        in_order: bool,
        steps: u64,
        budget: &Budget,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for part in self.plan.parts.iter().filter(|it| !it.evidence.is_empty() && it.is_compiled())
        {
            let (problem, known) = (&*part.subproblem.problem, &part.subproblem.redundant);
            let mut seen = FxHashSet::default();
            let (distinct, repeats): (Vec<_>, Vec<_>) =
                (0..problem.evidence.len()).partition(|it| seen.insert(problem.evidence[*it]));
            let known = &known[usize::from(in_order)];
            if known.get().is_none() && distinct.len() <= MOST_CHECKED {
                match implied(problem, &distinct, in_order, &budget.turn(steps)) {
                    Err(Stop::Time) => {}
                    result => _ = known.set(result.unwrap_or_default()),
                }
            }
            let locals = repeats.iter().chain(known.get().into_iter().flatten());
            found.extend(locals.map(|local| part.evidence[*local]));
        }
        found
    }
}

impl Part {
    fn conflict(&self, budget: &Budget) -> Option<Conflict> {
        let subproblem = &self.subproblem;
        subproblem.compiled().filter(|compiled| !compiled.is_consistent())?;
        let minimal = subproblem.conflict.get().or_else(|| {
            let found = compile::conflict(&subproblem.problem, budget).ok()?;
            Some(subproblem.conflict.get_or_init(|| found))
        });
        let Some(minimal) = minimal else {
            let (observations, is_minimal) = (self.evidence.clone(), self.evidence.len() == 1);
            return Some(Conflict { observations, is_minimal, fatal: self.evidence[0] });
        };
        let observations: Vec<_> = minimal.iter().map(|local| self.evidence[*local]).collect();
        Some(Conflict { fatal: *observations.last()?, observations, is_minimal: true })
    }
}

/// Those of some `observations` that the others imply, last first. All are compiled with a switch,
/// so that one is tested by counting it with its own switch off.
fn implied(
    problem: &Problem,
    observations: &[usize],
    in_order: bool,
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    budget.spend(problem.logic.rule_count())?;
    let mut logic = problem.logic.clone();
    let literals = observations.iter().map(|it| problem.evidence[*it]);
    let (switches, evidence): (Vec<Choice>, Vec<_>) =
        literals.clone().map(|literal| logic.push_switch(literal)).unzip();
    let questions = literals.map(|literal| Question { literal, given: evidence.len() }).collect();
    let problem = Problem { logic, questions, evidence };
    let compiled = compile::compile(&problem, budget)?;

    // Only which worlds there are matters, so any weights above 0 will do.
    let logic = &problem.logic;
    let mut weights = OutcomeWeights::filled(logic, Real::ONE);
    for choice in logic.choices() {
        let share = Real::from(1.0 / logic.ways(choice).count() as f64);
        logic.ways(choice).for_each(|way| weights.set(choice, way, share));
    }
    switches.iter().for_each(|it| weights.set_coin(logic, *it, Probability::CERTAIN));
    let mut found = Vec::new();
    for (position, switch) in switches.into_iter().enumerate().rev() {
        budget.spend(compiled.bytes() / 64)?;
        weights.set_coin(logic, switch, Probability::IMPOSSIBLE);
        let marginal = compiled.counts(&weights, &budget.checkpoint()).marginals[position];
        if marginal.is_some_and(Probability::is_certain) {
            found.push(observations[position]);
        } else if !in_order {
            weights.set_coin(logic, switch, Probability::CERTAIN);
        }
    }
    Ok(found)
}
