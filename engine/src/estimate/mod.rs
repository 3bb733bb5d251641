//! Bounds and estimates for when the exact answer is out of reach.
//!
//! An [`Estimator`] takes a ground problem that is too hard to compile, and an [`Approximator`] the
//! queries that cannot even be grounded. Both give a [`Marginal`], which says how much is known.

mod approximator;
mod bounds;
mod deepening;
mod estimator;
mod forward;
mod interval;
mod lanes;
mod likelihood;
mod marginal;
mod particles;
mod ranking;
mod relaxation;
mod sampling;
#[cfg(test)]
mod tests;
mod tilt;
mod weighted;

pub use self::approximator::{Approximation, Approximator};
pub use self::deepening::truncated_marginals;
pub use self::estimator::Estimator;
pub use self::interval::{Sample, gap};
pub use self::marginal::{Estimate, Marginal};
