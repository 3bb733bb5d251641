//! Marginal MAP: the likeliest joint truth of some literals, with all else summed out.
//!
//! Each literal gets a variable that observes it true, observes it false or leaves it free, so one
//! compiled form gives the probability of any partial assignment. That bounds all its completions,
//! and is what the [`search`](super::search) prunes by. For `0.4::a. 0.45::b.` and the evidence
//! `a or b`, `a` alone has 0.22 and `b` alone 0.27, so the answer is `b` alone although each is more
//! likely than not (Park and Darwiche, "Solving MAP exactly using systematic search", 2003).
//! That bound is loose along a chain of many literals, so a [`sweep`] takes turns with the search.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::search::{self, BranchAndBound, Objective, Partial, UpperBounds};
use super::selection::{Pass, Variable, set_all};
use super::sweep::{self, Sweep};
use super::world::NEARLY_CERTAIN;
use super::{Plan, Solver};
use crate::budget::{Budget, Stop};
use crate::compile::{Compiled, CompiledForm, Event, Pick};
use crate::logic::{Literal, OutcomeWeights};
use crate::real::{Probability, Real};

const FAILS: usize = 0;
const HOLDS: usize = 1;
/// The search gets this many steps for each of a sweep that is unlikely to end.
const ODDS_AGAINST_A_WIDE_SWEEP: u64 = 16;

/// The likeliest truth of some literals that was found.
#[derive(Clone, Debug)]
pub struct JointTruth {
    /// For each literal.
    pub holds: Vec<bool>,
    /// Given the evidence.
    pub probability: Probability,
    /// The most that another could have, if time ran out before this was proved the best.
    pub upper: Option<Real>,
}

impl Solver {
    /// The marginal MAP of `literals` given all the evidence, or `None` if that is impossible.
    pub fn most_probable_truth(
        &self,
        literals: &[Literal],
        budget: &Budget,
    ) -> Result<Option<JointTruth>, Stop> {
        let solver = self.with_variables(literals);
        solver.compile_all(budget)?;
        let (grounding, mut searches) = (self.grounding(), Vec::new());
        let first = grounding.logic.choice_count();
        let observed = grounding.evidence(grounding.observations.len());
        let mut scopes = FxHashMap::<_, Vec<_>>::default();
        for scope in sweep::scopes(&grounding.logic, literals, &observed) {
            scopes.entry(scope[0]).or_default().push(scope);
        }
        for (part, numbers) in solver.parts() {
            let own = part.logic().choices().zip(&part.choices).filter_map(|(local, whole)| {
                Some((whole.index().checked_sub(first)?, Variable::at(local, part.logic())))
            });
            let (positions, variables) = own.unzip();
            let compiled = part.subproblem.compiled().ok_or(Stop::Time)?;
            let weights = OutcomeWeights::clone(&numbers.weights);
            let evidence = Pass::over(compiled, &weights, budget).total;
            let mut joint = Joint { compiled, weights, evidence, variables, positions };
            let Some(guess) = joint.in_heaviest_world(budget) else { return Ok(None) };
            let sweep = joint.sweep(&scopes);
            searches
                .push(JointSearch { search: BranchAndBound::new(joint, &guess, budget), sweep });
        }
        search::by_turns(&mut searches, budget, |search, steps| search.run(steps, budget));

        let (mut holds, mut probability) = (vec![false; literals.len()], Probability::CERTAIN);
        let (mut upper, mut is_proved) = (Real::ONE, true);
        for JointSearch { search, .. } in &mut searches {
            let (bound, joint) = (search.upper(), &mut search.objective);
            let best = search.best.as_ref().expect("the guess is possible");
            joint.positions.iter().zip(&best.ways).for_each(|(at, it)| holds[*at] = *it == HOLDS);
            probability = probability.and(joint.probability(&best.ways, best.value, budget));
            upper *= bound.unwrap_or(best.value);
            is_proved &= bound.is_none();
        }
        Ok(Some(JointTruth { holds, probability, upper: (!is_proved).then_some(upper) }))
    }

    fn with_variables(&self, literals: &[Literal]) -> Self {
        let grounding = self.grounding();
        let (mut logic, mut weights) = (grounding.logic.clone(), self.own_weights());
        let mut evidence = grounding.evidence(grounding.observations.len());
        for &literal in literals {
            let variable = Variable::push(2, &mut logic, &mut weights);
            logic.push_rule([literal, !variable.is(Some(FAILS))]);
            logic.push_rule([!literal, !variable.is(Some(HOLDS))]);
            evidence.push(logic.finish_atom().into());
        }
        let compiler = self.plan.compiler.clone();
        let plan = Plan::over(&logic, &evidence, grounding.clone(), Vec::new(), compiler);
        Self::new(Arc::new(plan), Arc::new(weights))
    }
}

/// Two methods for one part. The first to end has proved the best.
struct JointSearch<'a> {
    search: BranchAndBound<Joint<'a>>,
    sweep: Option<Sweep>,
}

impl JointSearch<'_> {
    fn run(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let searched = self.search.run(&budget.turn(steps));
        let (Err(_), Some(sweep)) = (searched, &mut self.sweep) else { return searched };
        let floor = self.search.best.as_ref().map_or(Real::ZERO, |it| it.value);
        let steps = if sweep.seems_too_wide() { steps / ODDS_AGAINST_A_WIDE_SWEEP } else { steps };
        match sweep.run(&mut self.search.objective, floor, &budget.turn(steps)) {
            Err(Stop::Memory) => {
                self.sweep = None;
                searched
            }
            swept => swept.map(|better| self.search.settle(better, budget)),
        }
    }
}

/// The probability of a joint truth within one independent part, given its evidence.
struct Joint<'a> {
    compiled: &'a Compiled,
    weights: OutcomeWeights,
    evidence: Real,
    variables: Vec<Variable>,
    /// Which of the literals each variable is for.
    positions: Vec<usize>,
}

impl Objective for Joint<'_> {
    fn bounds(&mut self, fixed: &Partial, budget: &Budget) -> UpperBounds {
        set_all(&self.variables, fixed, &mut self.weights);
        let pass = Pass::over(self.compiled, &self.weights, budget);
        let given = |joint: Real| (!joint.is_zero()).then(|| joint / self.evidence);
        let ways = |it: &Variable| [FAILS, HOLDS].map(|way| given(pass.with(*it, way))).to_vec();
        UpperBounds { value: given(pass.total), ways: self.variables.iter().map(ways).collect() }
    }
}

impl Joint<'_> {
    /// `scopes` are over all the literals, and listed under their first.
    fn sweep(&self, scopes: &FxHashMap<usize, Vec<Vec<usize>>>) -> Option<Sweep> {
        let variables: FxHashMap<_, _> = self.positions.iter().zip(0..).collect();
        let own = self.positions.iter().filter_map(|it| scopes.get(it)).flatten();
        let own = own.map(|scope| scope.iter().map(|it| variables[it]).collect());
        Sweep::new(variables.len(), &own.collect::<Vec<_>>())
    }

    /// A good first guess. There is none if the evidence is impossible.
    fn in_heaviest_world(&mut self, budget: &Budget) -> Option<Vec<usize>> {
        self.variables.iter().for_each(|it| it.spread(&mut self.weights, |_| Real::from(0.5)));
        let checkpoint = budget.checkpoint();
        let world = self
            .compiled
            .pick(Event::Evidence, &self.weights, Pick::Heaviest, &checkpoint)
            .pop()?;
        let holds = |it: &Variable| world[it.choice.index()] == Some(it.outcome(Some(HOLDS)));
        Some(self.variables.iter().map(|it| if holds(it) { HOLDS } else { FAILS }).collect())
    }

    /// Near 1, what is left is added up by the variable that first differs, to keep its digits.
    fn probability(&mut self, ways: &[usize], holds: Real, budget: &Budget) -> Probability {
        if holds <= Real::from(NEARLY_CERTAIN) {
            return Probability { holds, fails: Real::ONE - holds };
        }
        let (mut fixed, mut fails) = (vec![None; ways.len()], Real::ZERO);
        let mut bounds = self.bounds(&fixed, budget);
        for (variable, &way) in ways.iter().enumerate() {
            fixed[variable] = Some(way);
            if let Some(other) = bounds.ways[variable][HOLDS - way] {
                fails += other;
                bounds = self.bounds(&fixed, budget);
            }
        }
        Probability { holds: Real::ONE - fails, fails }
    }
}
