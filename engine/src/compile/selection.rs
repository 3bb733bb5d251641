//! Chooses between join trees and decision diagrams.
//!
//! Join trees have a price before they are built, and diagrams have none. So the diagrams get a
//! share of that price to finish in, and then the trees are built. Without cycles the share is
//! small, as the price is close to the truth and diagrams seldom beat it. So it is on a bushy cycle,
//! where every variable order has a score far beyond the price.

use std::time::Duration;

use super::chaining::Challenger;
use super::compiled::{Compiled, Representation};
use super::elimination::{NANOSECONDS_PER_STEP, TreePlan};
use super::enumeration;
use super::groups::Groups;
use super::method::Method;
use super::narrow::is_narrow;
use super::problem::Problem;
use super::race::Race;
use crate::budget::{Budget, Stop};
use crate::logic::Logic;

/// The steps for each literal of a program that a first plan may take, and for any program.
const PLANNING_PER_LITERAL: f64 = 400.0;
const PLANNING: f64 = 2e6;
/// The diagrams' first turn takes about this many steps, so a smaller share is not worth starting.
const FIRST_TURN: f64 = 1e6;
/// On cycles and narrow chains the frontier search goes first, for enough steps for a narrow line.
const HEAD_START: f64 = 150e3;
const HEAD_START_PER_LITERAL: f64 = 30.0;
/// A better order, and states that never occur, save the frontier search at most about this factor
/// on the score of its first orders.
const SCORE_PER_STEP: f64 = 1e4;
/// The diagrams' share of the price, without cycles and with them.
const SHARE: f64 = 1.0 / 16.0;
const SHARE_ON_CYCLES: f64 = 1.0 / 4.0;
/// The sweep has about this many times more ahead than it seems to. While that is still below the
/// price it goes on, up to the second share.
const FORECAST_ERROR: f64 = 2.0;
const SHARE_NEAR_THE_END: f64 = 4.0;
/// A sweep has its end in sight if it seems to need less than this many times the steps so far.
const SIGHT: f64 = 16.0;
/// A cycle that is priced above this is small and dense, so a line is about as narrow as a tree,
/// whatever its score.
const DENSE_PRICE_PER_LITERAL: f64 = 4000.0;
/// On cycles most of the price is for listing the joins, which can be given up.
const PASS_SHARE_ON_CYCLES: f64 = 1.0 / 8.0;
/// While the trees have no price in reach, the diagrams get this many steps for each of theirs.
const ODDS_WITHOUT_A_PRICE: f64 = 4.0;

pub(super) struct Selection {
    forced: Option<Method>,
    /// `None` until their first turn, and once they are given up.
    diagrams: Option<Groups>,
    has_diagrams: bool,
    trees: TreeProgress,
    challenger: Challenger,
    is_cyclic: bool,
    has_head_start: bool,
    literals: f64,
    /// The steps of the trees' turns that came to nothing.
    wasted: f64,
}

enum TreeProgress {
    Unplanned,
    Planned(Box<TreePlan>),
    GivenUp,
}

impl Selection {
    pub(super) fn new(
        problem: &Problem,
        forced: Option<Method>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let logic = &problem.logic;
        let has_trees = forced
            .map_or(logic.outcome_count() > enumeration::MOST_OUTCOMES, |method| {
                method == Method::Elimination
            });
        let components = has_trees.then(|| logic.components());
        let acyclic = components.filter(|it| it.iter().len() == logic.atom_count());
        let is_chain = acyclic.as_ref().is_some_and(|it| is_narrow(logic, it));
        // A cycle of certain rules is gone once the problem is simplified.
        let diagrams = acyclic.is_none().then(|| Groups::of(problem, forced, budget));
        let diagrams = diagrams.transpose()?;
        let literals: usize = logic.atoms().map(|atom| 1 + logic.bodies(atom).len()).sum();
        let is_cyclic = has_trees && diagrams.as_ref().is_some_and(|it| has_cycle(it.logic()));
        Ok(Self {
            forced,
            challenger: Challenger::new(is_cyclic, forced),
            is_cyclic,
            has_head_start: (is_cyclic || is_chain) && forced.is_none(),
            diagrams,
            has_diagrams: true,
            trees: if has_trees { TreeProgress::Unplanned } else { TreeProgress::GivenUp },
            literals: (literals + problem.questions.len() + problem.evidence.len()) as f64,
            wasted: 0.0,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.plan_bytes() + self.diagrams.as_ref().map_or(0, Groups::bytes)
    }

    /// Gives the trees or the diagrams a turn, whichever is behind.
    pub(super) fn take_turn(
        &mut self,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Compiled>, Stop> {
        if self.has_head_start {
            return self.give_head_start(problem, budget);
        }
        let done = self.diagrams.as_ref().map_or(0.0, |diagrams| diagrams.steps() as f64);
        let rivals = if self.has_diagrams { self.steps_in_vain(done) as u64 } else { u64::MAX };
        let in_time = |price| ends_in_time(price as f64, budget);
        if let Some(models) = self.challenger.take_turn(problem, rivals, in_time, budget)? {
            return Ok(Some(Compiled(Representation::LeastModels(models))));
        }
        let due = self.steps_due_to_diagrams(budget);
        if self.has_diagrams && done < due {
            return self.advance_diagrams(problem, budget);
        }
        let allowance = self.allowance();
        let turn = &budget.turn(allowance as u64);
        let result = match &mut self.trees {
            TreeProgress::GivenUp => {
                // More memory may be offered, so all starts again.
                *self = Self::new(problem, self.forced, budget)?;
                return Err(Stop::Memory);
            }
            TreeProgress::Unplanned => TreePlan::new(problem, turn).map(|plan| {
                self.trees = plan
                    .map_or(TreeProgress::GivenUp, |plan| TreeProgress::Planned(Box::new(plan)));
                None
            }),
            TreeProgress::Planned(plan) => match plan.is_promising() {
                true => plan.improve(budget).map(|()| None),
                false if plan.peak_bytes() > budget.memory() as f64 => Err(Stop::Memory),
                // The pass would take too long, and the diagrams have run out of memory.
                false if due.is_infinite() => Err(Stop::Memory),
                false => plan.build(turn).map(|trees| Some(Compiled(Representation::Trees(trees)))),
            },
        };
        match result {
            Err(Stop::Steps) if budget.steps_left() > 0 => self.wasted += allowance,
            Err(Stop::Memory) => self.trees = TreeProgress::GivenUp,
            result => return result,
        }
        Ok(None)
    }

    /// Cuts short the turn that would go past the head start, as a turn can be far longer.
    fn give_head_start(
        &mut self,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Compiled>, Stop> {
        let done = self.diagrams.as_ref().map_or(0, Groups::steps);
        let steps = (HEAD_START + HEAD_START_PER_LITERAL * self.literals) as u64;
        match self.advance_diagrams(problem, &budget.turn(steps.saturating_sub(done))) {
            Err(Stop::Steps) if budget.steps_left() > 0 => self.has_head_start = false,
            Ok(None) => {
                self.has_head_start =
                    self.has_diagrams && done < steps && self.may_sweep_in(steps as f64);
            }
            result => return result,
        }
        Ok(None)
    }

    fn advance_diagrams(
        &mut self,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Compiled>, Stop> {
        let budget = &budget.beside(self.plan_bytes());
        let diagrams = match &mut self.diagrams {
            Some(diagrams) => diagrams,
            unstarted => unstarted.insert(Groups::of(problem, self.forced, budget)?),
        };
        match diagrams.take_turn(budget) {
            Err(Stop::Memory) => {
                (self.diagrams, self.has_diagrams) = (None, false);
                Ok(None)
            }
            result => Ok(result?.map(|diagrams| Compiled(Representation::Diagrams(diagrams)))),
        }
    }

    /// The steps that the diagrams and the trees have taken with no end in sight.
    fn steps_in_vain(&self, done: f64) -> f64 {
        let is_in_sight = self.steps_ahead() < SIGHT * done;
        (done + self.wasted) / if is_in_sight { 2.0 * SIGHT } else { 1.0 }
    }

    fn steps_ahead(&self) -> f64 {
        self.race().map_or(f64::INFINITY, Race::steps_ahead)
    }

    fn may_sweep_in(&self, steps: f64) -> bool {
        self.race().is_none_or(|race| race.score() < SCORE_PER_STEP * steps)
    }

    fn race(&self) -> Option<&Race> {
        self.diagrams.as_ref()?.race()
    }

    fn plan_bytes(&self) -> usize {
        match &self.trees {
            TreeProgress::Planned(plan) => plan.bytes(),
            _ => 0,
        }
    }

    /// The steps that planning or building may take now. They double with each failure.
    fn allowance(&self) -> f64 {
        self.wasted
            + match &self.trees {
                TreeProgress::Planned(plan) => PLANNING + 2.0 * plan.price(),
                _ => PLANNING + PLANNING_PER_LITERAL * self.literals,
            }
    }

    /// How many steps the diagrams should have had before the trees' next turn.
    fn steps_due_to_diagrams(&self, budget: &Budget) -> f64 {
        let share = |plan: &TreePlan| {
            let is_dense = plan.price() > DENSE_PRICE_PER_LITERAL * self.literals;
            let is_close = self.is_cyclic && (is_dense || self.may_sweep_in(plan.price()));
            plan.price() * if is_close { SHARE_ON_CYCLES } else { SHARE }
        };
        let pass_share = if self.is_cyclic { PASS_SHARE_ON_CYCLES } else { 1.0 };
        let due = match &self.trees {
            TreeProgress::GivenUp => return f64::INFINITY,
            TreeProgress::Unplanned => 0.0,
            TreeProgress::Planned(plan) if plan.is_promising() => {
                share(plan).min(ODDS_WITHOUT_A_PRICE * plan.effort())
            }
            TreeProgress::Planned(plan) if !ends_in_time(plan.price() * pass_share, budget) => {
                return f64::INFINITY;
            }
            TreeProgress::Planned(plan)
                if self.is_cyclic && FORECAST_ERROR * self.steps_ahead() < plan.price() =>
            {
                SHARE_NEAR_THE_END * plan.price()
            }
            TreeProgress::Planned(plan) => share(plan),
        };
        let due = due + ODDS_WITHOUT_A_PRICE * self.wasted;
        let least = if self.is_cyclic { 2.0 * HEAD_START } else { FIRST_TURN };
        if self.forced.is_some() || due < least { 0.0 } else { due }
    }
}

/// A pass that is priced below this is begun however little time is left.
const LONG_PASS: Duration = Duration::from_secs(1);

/// A pass is never given up, so none is begun that would end long after the deadline.
fn ends_in_time(price: f64, budget: &Budget) -> bool {
    Duration::from_nanos((price * NANOSECONDS_PER_STEP) as u64) <= LONG_PASS.max(budget.time_left())
}

fn has_cycle(logic: &Logic) -> bool {
    logic.components().iter().len() < logic.atom_count()
}
