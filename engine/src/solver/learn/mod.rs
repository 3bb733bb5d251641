//! Learning from interpretations: the weights under which some examples are most likely.
//!
//! Each example is a fresh world of which some atoms are observed, and the aim is the largest sum
//! of ln P(example) (Gutmann, Thon and De Raedt, "Learning the parameters of probabilistic logic
//! programs from interpretations", 2011). For `t(_)::a. t(_)::b :- a.` with the examples `{a, b}`,
//! `{a, not b}` and `{not a}` the likelihood is ab × a(1 - b) × (1 - a), so a is 2/3 and b is 1/2.
//!
//! All examples share one grounding. Each is cut into independent `factors` by `conditioning` on
//! what it observes, and a factor is compiled and counted once however many examples have it: here
//! `a` twice, and `not a`, `b` and `not b` once each. The `ascent` then needs only their derivatives.

mod ascent;
mod conditioning;
mod exclusion;
mod factors;
mod parameters;
mod rounding;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::ascent::{Ascent, Point};
use self::factors::Factors;
use self::parameters::Parameters;
pub use self::parameters::{FittedClause, FittedRow};
use super::Solver;
use super::compiler::Compiler;
use super::plan::Plan;
use crate::budget::{Budget, Stop};
use crate::compile;
use crate::ground::Grounding;
use crate::logic::Literal;
use crate::program::{Program, Weights};

/// How many random starts are tried, where the likelihood may have several peaks.
const STARTS: u64 = 8;
/// No start is tried that would take all past this many steps, a second or two. They are counted
/// and not timed, so that the result is the same on any machine.
const RESTART_STEPS: u64 = 1 << 25;
/// Log-likelihoods that differ by less than this share of their size count as equal.
const EQUAL: f64 = 1e-10;

/// Some examples, compiled.
pub struct Learner {
    /// It keeps the factors' compiled forms in the compiler's cache, for the next learner.
    solver: Solver,
    parameters: Parameters,
    factors: Factors,
    impossible: Vec<usize>,
}

/// The weights that were learned.
#[derive(Clone, Debug)]
pub struct Fit {
    /// Every clause that has a tunable head, in order.
    pub clauses: Vec<FittedClause>,
    /// The natural logarithm of the probability of all possible examples, under these weights.
    pub log_likelihood: f64,
    /// Whether the search came to its end, rather than to a limit.
    pub converged: bool,
    /// How often the examples were counted.
    pub steps: usize,
}

/// How far learning has come.
#[derive(Clone, Copy, Debug)]
pub struct FitProgress {
    /// How often the examples have been counted.
    pub steps: usize,
    /// The best so far.
    pub log_likelihood: f64,
}

impl Learner {
    /// Compiles `examples`, each a list of what is true in a grounding of `program` whose tunable
    /// weights were left open.
    pub fn new(
        (program, written): (&Program, &Weights),
        grounding: Arc<Grounding>,
        examples: &[Vec<Literal>],
        compiler: Arc<Compiler>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let weights = Arc::new(grounding.weights(written));
        let parameters = Parameters::new(program, &grounding, &weights);
        let mut factors =
            Factors::new(&grounding.logic, &weights, &parameters, examples, &compiler, budget)?;
        let plan = Plan::of_subproblems(factors.subproblems(), grounding, compiler);
        let solver = Solver::new(Arc::new(plan), weights);
        solver.attempt(budget.time_left()).compile_all(budget);
        if solver.plan.subproblems.iter().any(|it| it.compiled().is_none()) {
            return Err(budget.check().err().unwrap_or(Stop::Memory));
        }
        let impossible = factors.count_possible();
        Ok(Self { solver, parameters, factors, impossible })
    }

    /// The examples that no weights allow, in order. A fit leaves them out.
    pub fn impossible(&self) -> &[usize] {
        &self.impossible
    }

    /// The positions of a minimal set of an impossible example's observations that clash.
    pub fn conflict(&self, example: &[Literal], budget: &Budget) -> Result<Vec<usize>, Stop> {
        for group in compile::split(&self.solver.grounding().logic, &[], example) {
            let clash = compile::conflict(&group.problem, budget)?;
            if !clash.is_empty() {
                return Ok(clash.into_iter().map(|local| group.evidence[local]).collect());
            }
        }
        Ok((0..example.len()).collect())
    }

    /// The best weights that are found within the budget. Equal seeds give equal fits.
    pub fn fit(&mut self, seed: u64, budget: &Budget, report: &mut dyn FnMut(FitProgress)) -> Fit {
        let (parameters, factors) = (&self.parameters, &mut self.factors);
        let has_one_peak = factors.are_single_choices();
        let mut progress = FitProgress { steps: 0, log_likelihood: f64::NEG_INFINITY };
        let mut measure = |shares: &[f64]| {
            let slopes = factors.slopes(parameters, shares, budget);
            progress.steps += 1;
            progress.log_likelihood = progress.log_likelihood.max(slopes.log_likelihood);
            report(progress);
            slopes
        };
        let mut ascent = Ascent::new(parameters, &mut measure, budget);
        let (mut rng, spent) = (fastrand::Rng::with_seed(seed), budget.spent());
        let probe = ascent.at(&parameters.random_shares(&mut rng));
        let has_data = parameters.rows().map(|row| probe.depends_on(row)).collect::<Vec<_>>();
        let is_random = parameters.has_random_start(&has_data) && !has_one_peak;

        let (mut best, mut converged) = ascent.climb(&parameters.start_shares(&mut rng));
        for done in 1..if is_random { STARTS } else { 1 } {
            if !converged || (budget.spent() - spent) / done * (done + 1) > RESTART_STEPS {
                break;
            }
            let (peak, has_ended) = ascent.climb(&parameters.start_shares(&mut rng));
            converged = has_ended || budget.check().is_ok();
            if has_ended && !is_as_likely(&best, &peak) {
                best = peak;
            }
        }
        if converged {
            best = filled(best, &probe, parameters, &mut ascent);
            best = cleared(best, parameters, &mut ascent);
            converged = !ascent.was_stopped();
        }
        let (clauses, shares) = parameters.fitted(&best.shares, &has_data);
        let log_likelihood = ascent.at(&shares).log_likelihood();
        Fit { clauses, log_likelihood, converged, steps: progress.steps }
    }
}

fn is_as_likely(point: &Point, other: &Point) -> bool {
    let other = other.log_likelihood();
    point.log_likelihood() >= other - EQUAL * (1.0 + other.abs())
}

/// Lets the heads of disjunctions leave nothing to "no head", where the examples are as likely so.
fn filled(mut best: Point, probe: &Point, parameters: &Parameters, ascent: &mut Ascent) -> Point {
    let disjunctions = || parameters.rows().filter(|row| row.heads().len() > 1);
    // First the heads that no example tells apart from none, which need no new search.
    let mut shares = best.shares.clone();
    for row in disjunctions() {
        let alike: Vec<_> = row.heads().filter(|it| probe.are_alike(*it, row.none())).collect();
        if !alike.is_empty() {
            let part = std::mem::take(&mut shares[row.none()]) / alike.len() as f64;
            alike.into_iter().for_each(|way| shares[way] += part);
        }
    }
    if shares != best.shares {
        best = ascent.at(&shares);
    }
    let slack: Vec<_> = disjunctions().filter(|row| !best.is_unused(row.none())).collect();
    if !slack.is_empty() {
        for row in slack {
            let part = std::mem::take(&mut shares[row.none()]) / row.heads().len() as f64;
            row.heads().for_each(|way| shares[way] += part);
        }
        let (full, has_ended) = ascent.climb(&shares);
        if has_ended && is_as_likely(&full, &best) {
            return full;
        }
    }
    best
}

/// Sets to 0 the shares that the search could only bring near it, if that loses nothing.
fn cleared(best: Point, parameters: &Parameters, ascent: &mut Ascent) -> Point {
    let ways = parameters.rows().flat_map(|row| row.ways.clone());
    let shares: Vec<_> =
        ways.map(|way| if best.is_unused(way) { 0.0 } else { best.shares[way] }).collect();
    if shares == best.shares {
        return best;
    }
    let (clear, has_ended) = ascent.climb(&shares);
    if has_ended && is_as_likely(&clear, &best) { clear } else { best }
}
