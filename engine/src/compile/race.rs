//! Chooses how to compile a problem.

use super::circuit::Circuit;
use super::meter::{Halt, Meter};
use super::problem::Problem;
use super::worklist;
use crate::budget::{Budget, Stop};

/// The circuit of a simplified problem.
pub(super) fn run(problem: &Problem, budget: &Budget) -> Result<Circuit, Stop> {
    let order: Vec<_> = problem.logic.choices().collect();
    let mut meter = Meter { budget, steps_left: usize::MAX, memory: budget.memory() };
    worklist::compile(problem, &order, &mut meter).map_err(|halt| match halt {
        Halt::Steps => Stop::Time,
        Halt::Stop(stop) => stop,
    })
}
