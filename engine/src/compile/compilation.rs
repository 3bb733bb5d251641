//! Turns a problem into circuits, in rounds that can be interrupted and resumed.

use std::sync::Arc;

use super::circuit::Circuit;
use super::compiled::{Compiled, Representation};
use super::groups::Groups;
use super::method::Method;
use super::problem::{Cutter, Problem, Question};
use super::race::Race;
use super::selection::Selection;
use super::simplify::simplify;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic};

/// About a millisecond, which is all that most problems need.
const FIRST_ROUND: u64 = 1 << 15;

/// Compiles every question of `problem`. Probabilities are not needed until it is counted.
pub fn compile(problem: &Problem, budget: &Budget) -> Result<Compiled, Stop> {
    let mut selection = Selection::new(problem, None, budget)?;
    loop {
        if let Some(compiled) = selection.take_turn(problem, budget)? {
            return Ok(compiled);
        }
    }
}

/// The same as decision diagrams, even where a join tree would be cheaper.
pub(crate) fn diagrams(problem: &Problem, budget: &Budget) -> Result<Compiled, Stop> {
    let mut groups = Groups::of(problem, None, budget)?;
    loop {
        if let Some(diagrams) = groups.take_turn(budget)? {
            return Ok(Compiled(Representation::Diagrams(diagrams)));
        }
    }
}

/// A circuit with a root for each conjunction, over the outcomes of `logic`.
pub fn circuit(
    logic: &Logic,
    conjunctions: &[Vec<Literal>],
    budget: &Budget,
) -> Result<Circuit, Stop> {
    let literals = conjunctions.concat();
    let mut reached = Cutter::new(logic, &[], &literals).cut(vec![], (0..literals.len()).collect());
    let Problem { logic: local, questions, evidence } = &mut reached.problem;
    let mut literals = std::mem::take(evidence).into_iter();
    for conjunction in conjunctions {
        local.push_rule(literals.by_ref().take(conjunction.len()));
        questions.push(Question { literal: Atom::into(local.finish_atom()), given: 0 });
    }
    let simple = simplify(&reached.problem, budget)?;
    let group = simple.trimmed();
    let mut race = Race::new(&group.problem, true, None, budget)?;
    let circuit = loop {
        if let Some((_, circuit)) = race.take_turn(&group.problem, budget)? {
            break circuit.into_plain();
        }
    };
    Ok(circuit.renumbered(logic, |it| reached.choice_in(logic, group.choice_in(&simple.logic, it))))
}

/// The work of [`compile`], as a value that can be put aside and taken up again.
///
/// The result does not depend on where the work was interrupted.
pub struct Compilation {
    problem: Arc<Problem>,
    forced: Option<Method>,
    /// `None` before the first round, and after the last.
    selection: Option<Selection>,
    steps: u64,
}

impl Compilation {
    /// Does no work yet. A `forced` method runs alone wherever it applies.
    pub fn new(problem: Arc<Problem>, forced: Option<Method>) -> Self {
        Self { problem, forced, selection: None, steps: 0 }
    }

    /// Does one round of work, about as long as all before it. `None` asks for another.
    ///
    /// It may be called again after any [`Stop`], and after a cancellation. What was in flight
    /// and cannot pause is then done again, so a caller that limits rounds must let them grow.
    /// [`Stop::Memory`] means that no method fits in the memory of `budget`.
    pub fn advance(&mut self, budget: &Budget) -> Result<Option<Compiled>, Stop> {
        let start = budget.spent();
        let result = self.run_round(start + self.steps.max(FIRST_ROUND), budget);
        self.steps += budget.spent() - start;
        result
    }

    /// The steps spent so far, but for rounds that were cancelled.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The memory that it holds between rounds.
    pub fn bytes(&self) -> usize {
        self.selection.as_ref().map_or(0, Selection::bytes)
    }

    fn run_round(&mut self, end: u64, budget: &Budget) -> Result<Option<Compiled>, Stop> {
        let selection = match &mut self.selection {
            Some(selection) => selection,
            unstarted => unstarted.insert(Selection::new(&self.problem, self.forced, budget)?),
        };
        while budget.spent() < end {
            if let Some(compiled) = selection.take_turn(&self.problem, budget)? {
                self.selection = None;
                return Ok(Some(compiled));
            }
        }
        Ok(None)
    }
}
