//! Exact samples under any evidence.
//!
//! The choices that the evidence bears on are drawn by descents of its compiled form, so no sample
//! is rejected, however unlikely the evidence. The other choices are drawn by their own weights, and
//! the rules then say what holds. What is asked is never compiled.

use super::Solver;
use crate::budget::Budget;
use crate::compile::{Assignment, CompiledForm, Event, Pick};
use crate::explain::Evaluator;
use crate::logic::{Choice, Literal};
use crate::real::Real;

/// A batch shares one pass over the compiled form, and holds no more than about this many choices.
const CHOICES_PER_BATCH: usize = 1 << 20;
const LARGEST_BATCH: usize = 1 << 10;

/// Draws independent worlds given the evidence.
pub struct ExactSampler {
    solver: Solver,
    literals: Vec<Literal>,
    rng: fastrand::Rng,
    /// Those that are drawn and not yet taken.
    rows: Vec<Vec<bool>>,
}

impl Solver {
    /// Tells the truth of `literals` in each world. `None` unless the evidence of the plan is
    /// compiled and possible.
    pub fn sampler(
        &self,
        literals: Vec<Literal>,
        seed: u64,
        budget: &Budget,
    ) -> Option<ExactSampler> {
        self.evidence(budget).filter(|it| !it.is_zero())?;
        let rng = fastrand::Rng::with_seed(seed);
        Some(ExactSampler { solver: self.clone(), literals, rng, rows: Vec::new() })
    }
}

/// It never ends.
impl Iterator for ExactSampler {
    type Item = Vec<bool>;

    fn next(&mut self) -> Option<Vec<bool>> {
        if self.rows.is_empty() {
            let (worlds, logic) = (self.worlds(), &self.solver.grounding().logic);
            let (evaluator, budget) = (Evaluator::new(logic), Budget::untimed());
            for world in worlds {
                let model = evaluator.model(&logic.literals_of(&world), &budget).ok()?;
                self.rows.push(self.literals.iter().map(|it| model.holds(*it)).collect());
            }
        }
        self.rows.pop()
    }
}

impl ExactSampler {
    fn worlds(&mut self) -> Vec<Assignment> {
        let Self { solver, rng, .. } = self;
        let logic = &solver.grounding().logic;
        let size = logic.choice_count() + logic.atom_count() + 1;
        let count = (CHOICES_PER_BATCH / size).clamp(1, LARGEST_BATCH);
        let mut draw = |choice: Choice| {
            let (mut rest, mut last) = (Real::from(rng.f64()), None);
            for (way, weight) in solver.weights().ways(logic, choice).filter(|it| !it.1.is_zero()) {
                (last, rest) = (way, rest - weight);
                if rest < Real::ZERO {
                    break;
                }
            }
            last
        };
        let mut worlds: Vec<Assignment> =
            (0..count).map(|_| logic.choices().map(&mut draw).collect()).collect();
        for (part, numbers) in solver.observed() {
            let compiled = part.subproblem.compiled().expect("the evidence is compiled");
            let pick = Pick::Random { count, rng };
            let picked = compiled.pick(Event::Evidence, &numbers.weights, pick, &|| ());
            worlds.iter_mut().zip(picked).for_each(|(world, own)| part.place(own, world));
        }
        worlds
    }
}
