//! The distributions that may stand in place of a probability, as in `normal(170, 10)::height.`
//! Their names and parameters are those of ProbLog's sampler.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand_distr::{Beta, Exp, Gamma, Normal, Poisson, Triangular, Uniform, Weibull};

use super::terms::{TermId, Terms};

/// A family of distributions over numbers.
pub(super) struct Family {
    /// What its parameters must be, to follow "where" and precede "is needed".
    pub(super) needs: &'static str,
    pub(super) gives_integers: bool,
    /// `None` if the parameters are not what it needs.
    pub(super) draw: Variate,
}

type Variate = fn(&[f64], &mut Generator) -> Option<f64>;

/// Whether a weight of this name and arity gives its atom a value.
pub fn is_distribution(name: &str, arity: usize) -> bool {
    matches!((name, arity), ("fixed" | "constant", 1)) || family(name, arity).is_some()
}

/// The first argument that a builtin of this name and two arguments evaluates.
pub(super) fn first_operand(name: &str) -> Option<usize> {
    match name {
        "<" | "=<" | ">" | ">=" | "=:=" | "=\\=" => Some(0),
        "is" => Some(1),
        _ => None,
    }
}

impl Terms {
    pub(super) fn is_distribution(&self, weight: TermId) -> bool {
        self.name(weight).is_some_and(|name| is_distribution(name, self.arguments(weight).len()))
    }
}

/// `None` also for `fixed` and `constant`, whose value is their argument.
pub(super) fn family(name: &str, arity: usize) -> Option<Family> {
    let (needs, draw): (_, Variate) = match (name, arity) {
        ("normal" | "gaussian", 2) => ("a standard deviation of 0 or more", |it, rng| {
            Some(rng.sample(Normal::new(it[0], it[1]).ok().filter(|_| it[1] >= 0.0)?))
        }),
        ("uniform", 2) => ("a range from low to high", |it, rng| {
            Some(rng.sample(Uniform::new_inclusive(it[0], it[1]).ok()?))
        }),
        ("in_range", 2) => ("a range of integers from low to high", |it, rng| {
            let range = Uniform::new_inclusive(integer(it[0])?, integer(it[1])?);
            Some(rng.sample(range.ok()?) as f64)
        }),
        ("exponential", 1) => ("a rate above 0", |it, rng| {
            Some(rng.sample(Exp::new(it[0]).ok().filter(|_| it[0] > 0.0)?))
        }),
        ("poisson", 1) => ("a mean from 0 to 1e18", |it, rng| match it[0] {
            0.0 => Some(0.0),
            mean => Some(rng.sample(Poisson::new(mean).ok().filter(|_| mean <= 1e18)?)),
        }),
        ("beta", 2) => {
            ("a pair of shapes above 0", |it, rng| Some(rng.sample(Beta::new(it[0], it[1]).ok()?)))
        }
        ("gamma", 2) => ("a shape above 0 with a scale above 0", |it, rng| {
            Some(rng.sample(Gamma::new(it[0], it[1]).ok()?))
        }),
        ("weibull", 2) => ("a scale above 0 with a shape above 0", |it, rng| {
            Some(rng.sample(Weibull::new(it[0], it[1]).ok()?))
        }),
        ("triangular", 2 | 3) => ("a range from low to high with its mode inside", |it, rng| {
            let mode = it.get(2).copied().unwrap_or(it[0].midpoint(it[1]));
            Some(rng.sample(Triangular::new(it[0], it[1], mode).ok()?))
        }),
        ("vonmises", 2) => ("a concentration from 0 to 1e12", |it, rng| {
            let is_valid = (0.0..=1e12).contains(&it[1]);
            is_valid.then(|| (it[0] + von_mises(it[1], rng)).rem_euclid(TAU))
        }),
        _ => return None,
    };
    Some(Family { needs, gives_integers: matches!(name, "in_range" | "poisson"), draw })
}

/// Only those that a double holds exactly.
fn integer(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < 2f64.powi(53)).then_some(value as i64)
}

/// An angle around 0, by rejection. The density is `exp(-2 k sin²(x/2))`, and on `[-π, π]` that is
/// at most 1, and at most the bell `exp(-2 k x²/π²)`. Either keeps over an eighth of its draws.
fn von_mises(concentration: f64, rng: &mut Generator) -> f64 {
    loop {
        let (angle, envelope) = if concentration < 1.0 {
            (rng.random_range(-PI..PI), 0.0)
        } else {
            let deviations: f64 = rng.sample(rand_distr::StandardNormal);
            (deviations * PI / 2.0 / concentration.sqrt(), -deviations * deviations / 2.0)
        };
        let density = -2.0 * concentration * libm::sin(angle / 2.0).powi(2);
        if angle.abs() <= PI && rng.random::<f64>() < libm::exp(density - envelope) {
            return angle;
        }
    }
}
