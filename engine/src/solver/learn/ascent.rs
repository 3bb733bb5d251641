//! Climbs the likelihood by expectation maximisation (EM), with quasi-Newton acceleration.
//!
//! An EM step makes each share proportional to itself times its derivative, which is its expected
//! count. That never goes down, but it crawls where much is hidden. So after the first steps EM
//! serves as the first guess at the inverse Hessian, which L-BFGS corrects from the latest steps
//! (Jamshidian and Jennrich, "Acceleration of the EM algorithm by using quasi-Newton methods",
//! 1997). A step that does not gain is shortened, and at last replaced by that of EM.
//!
//! The search moves the square roots of the shares. They need no bounds, and a peak at a share of
//! 0, which EM takes thousands of steps to approach, is an ordinary one there.

use std::collections::VecDeque;

use super::factors::Slopes;
use super::parameters::{Parameters, Row};
use crate::budget::Budget;

/// Plain steps at the start. They are safe far from a peak, and the first is exact if all is observed.
const EM_STEPS: usize = 2;
const MOST_STEPS: usize = 100_000;
/// How many of the latest steps L-BFGS learns from.
const MEMORY: usize = 32;
/// The lengths that are tried for a step, as parts of the predicted one.
const LENGTHS: [f64; 4] = [1.0, 0.3, 0.1, 0.01];
/// A gain below this part of the log-likelihood is lost in rounding.
const LEAST_GAIN: f64 = 1e-15;
/// The search ends after this many steps in a row with no gain, or when it predicts none.
const PATIENCE: usize = 2;
/// Derivatives that differ by less than this part of their size are the same but for rounding.
const NOISE: f64 = 1e-11;
/// A way is unused if both its share and its expected count are below this.
const UNUSED: f64 = 1e-4;

pub(super) struct Ascent<'a> {
    parameters: &'a Parameters,
    measure: &'a mut dyn FnMut(&[f64]) -> Slopes,
    budget: &'a Budget<'a>,
    was_stopped: bool,
}

/// Some shares, and what the likelihood is like there.
pub(super) struct Point {
    /// Those of each row sum to 1.
    pub(super) shares: Vec<f64>,
    /// Their squares are proportional to the shares.
    roots: Vec<f64>,
    slopes: Slopes,
    /// Of the log-likelihood, by each root.
    gradient: Vec<f64>,
    /// Times the gradient, this gives about the step of an EM that counts no idle choice.
    scales: Vec<f64>,
}

/// A step, and how much the gradient fell over it.
struct Secant {
    step: Vec<f64>,
    fall: Vec<f64>,
    curvature: f64,
}

impl Point {
    pub(super) fn log_likelihood(&self) -> f64 {
        self.slopes.log_likelihood
    }

    /// Whether the likelihood changes with the shares of `row`.
    pub(super) fn depends_on(&self, row: &Row) -> bool {
        self.slopes.ways[row.ways.clone()]
            .iter()
            .any(|it| *it > NOISE * self.slopes.idle[row.index])
    }

    /// Whether the likelihood stays the same as share moves between two ways of a row.
    pub(super) fn are_alike(&self, way: usize, other: usize) -> bool {
        let [own, other] = [way, other].map(|it| self.slopes.ways[it]);
        (own - other).abs() <= NOISE * own.max(other).max(1.0)
    }

    /// Whether no example seems to need `way`.
    pub(super) fn is_unused(&self, way: usize) -> bool {
        self.shares[way] * self.slopes.ways[way].max(1.0) < UNUSED
    }
}

impl<'a> Ascent<'a> {
    pub(super) fn new(
        parameters: &'a Parameters,
        measure: &'a mut dyn FnMut(&[f64]) -> Slopes,
        budget: &'a Budget<'a>,
    ) -> Self {
        Self { parameters, measure, budget, was_stopped: false }
    }

    /// Whether the budget has cut some climb short.
    pub(super) fn was_stopped(&self) -> bool {
        self.was_stopped
    }

    /// The point whose shares are in these proportions.
    pub(super) fn at(&mut self, shares: &[f64]) -> Point {
        self.at_roots(shares.iter().map(|it| it.sqrt()).collect())
    }

    /// The highest point that is reached from `start`, and whether it is a peak. A share of 0 stays 0.
    pub(super) fn climb(&mut self, start: &[f64]) -> (Point, bool) {
        let (mut here, mut secants, mut idle_steps) = (self.at(start), VecDeque::new(), 0);
        for step in 0..MOST_STEPS {
            self.was_stopped |= self.budget.check().is_err();
            if self.was_stopped || !here.log_likelihood().is_finite() {
                break;
            }
            let least_gain = LEAST_GAIN * (1.0 + here.log_likelihood().abs());
            let direction = direction(&here, &secants);
            if idle_steps == PATIENCE || dot(&direction, &here.gradient) <= least_gain {
                return (here, true);
            }
            let leap = (step >= EM_STEPS).then(|| self.along(&here, &direction, least_gain));
            let next = match leap.flatten() {
                Some(next) => {
                    secants.extend(Secant::between(&here, &next));
                    secants.drain(..secants.len().saturating_sub(MEMORY));
                    next
                }
                None => {
                    secants.clear();
                    self.em_step(&here)
                }
            };
            let gain = next.log_likelihood() - here.log_likelihood();
            idle_steps = if gain > least_gain || step < EM_STEPS { 0 } else { idle_steps + 1 };
            here = next;
        }
        (here, false)
    }

    /// The first point along `direction` that is no lower, but for rounding.
    fn along(&mut self, here: &Point, direction: &[f64], rounding: f64) -> Option<Point> {
        LENGTHS.into_iter().find_map(|length| {
            let roots = here.roots.iter().zip(direction).map(|(root, it)| root + length * it);
            let next = self.at_roots(roots.collect());
            (next.log_likelihood() >= here.log_likelihood() - rounding).then_some(next)
        })
    }

    fn em_step(&mut self, here: &Point) -> Point {
        let mut shares = here.shares.clone();
        for row in self.parameters.rows().filter(|row| here.depends_on(row)) {
            let idle = here.slopes.idle[row.index];
            let count = |way: usize| here.shares[way] * (here.slopes.ways[way] + idle);
            let total: f64 = row.ways.clone().map(count).sum();
            row.ways.clone().filter(|_| total > 0.0).for_each(|it| shares[it] = count(it) / total);
        }
        self.at(&shares)
    }

    fn at_roots(&mut self, roots: Vec<f64>) -> Point {
        let norm = |row: &Row| dot(&roots[row.ways.clone()], &roots[row.ways.clone()]);
        let mut shares = Vec::with_capacity(roots.len());
        for row in self.parameters.rows() {
            let norm = norm(row).max(f64::MIN_POSITIVE);
            shares.extend(roots[row.ways.clone()].iter().map(|root| root * root / norm));
        }
        let (slopes, zeros) = ((self.measure)(&shares), vec![0.0; roots.len()]);
        let (gradient, scales) = (zeros.clone(), zeros);
        let mut point = Point { shares, roots: roots.clone(), slopes, gradient, scales };
        for row in self.parameters.rows() {
            if !point.depends_on(row) {
                continue;
            }
            let (norm, Point { shares, slopes, gradient, scales, .. }) = (norm(row), &mut point);
            let count = dot(&shares[row.ways.clone()], &slopes.ways[row.ways.clone()]);
            // Where the count is nearly 0, the steepest slope keeps the step within the row's range.
            let mut stiffness = count.max(f64::MIN_POSITIVE.sqrt());
            for way in row.ways.clone() {
                let excess = slopes.ways[way] - count;
                gradient[way] = 2.0 * roots[way] * excess / norm;
                stiffness = stiffness.max(shares[way].sqrt() * excess.abs());
            }
            scales[row.ways.clone()].fill(norm / (4.0 * stiffness));
        }
        point
    }
}

impl Secant {
    /// `None` where the likelihood does not bend down, which tells nothing of a peak.
    fn between(from: &Point, to: &Point) -> Option<Self> {
        let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
        let (step, fall) = (minus(&to.roots, &from.roots), minus(&from.gradient, &to.gradient));
        let curvature = dot(&step, &fall);
        (curvature > 0.0).then_some(Self { step, fall, curvature })
    }
}

/// The step to the peak of the quadratic that agrees with `secants`, by the two loops of L-BFGS.
fn direction(here: &Point, secants: &VecDeque<Secant>) -> Vec<f64> {
    let add = |to: &mut [f64], times: f64, vector: &[f64]| {
        to.iter_mut().zip(vector).for_each(|(to, it)| *to += times * it);
    };
    let (mut direction, mut parts) = (here.gradient.clone(), Vec::new());
    for secant in secants.iter().rev() {
        let part = dot(&secant.step, &direction) / secant.curvature;
        add(&mut direction, -part, &secant.fall);
        parts.push(part);
    }
    direction.iter_mut().zip(&here.scales).for_each(|(it, scale)| *it *= scale);
    for (secant, part) in secants.iter().zip(parts.into_iter().rev()) {
        let correction = part - dot(&secant.fall, &direction) / secant.curvature;
        add(&mut direction, correction, &secant.step);
    }
    if direction.iter().all(|it| it.is_finite()) { direction } else { here.gradient.clone() }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
