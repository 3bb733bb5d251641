//! Races the methods against each other, since none of them is safe alone.
//!
//! A round has three kinds of turn: the search for a variable order, the frontier sweep on the best
//! order so far, and the bottom-up methods. Each round is twice as long as the last, so the losers
//! cost only a constant factor (Luby, Sinclair and Zuckerman 1993). The sweep can tell how far it
//! has come, and the others run only when it has far to go.
//!
//! Steps do not depend on the clock, and a turn that is interrupted is either taken again or
//! resumed to the same end. So the same problem always gives the same circuit.

use super::circuit::Circuit;
use super::frontier::FrontierSweep;
use super::method::Method;
use super::order::{OrderPlanner, OrderSearch};
use super::problem::Problem;
use super::steps::Steps;
use super::{enumeration, substitution, worklist};
use crate::budget::{Budget, Stop};
use crate::logic::Logic;

/// The steps of the first round, beyond what any method needs for a narrow program of its size.
const FIRST_ROUND: u64 = 1 << 12;
/// A BDD manager is not worth starting for fewer steps than this.
const SHORTEST_BOTTOM_UP_TURN: u64 = 1 << 16;
/// With no more coins than this, no function that the worklist builds is large.
const FEW_COINS: usize = 24;
/// A program is nearly a tree if it mentions each atom and outcome at most this often on average.
const TREE_MENTIONS: f64 = 1.125;

/// An order that scores less than this many passes is swept sooner than another is found.
const NARROW_PASSES: f64 = 64.0;
/// The search for an order gets at most this share of what the sweep has ahead, which is all
/// that it could save.
const SEARCH_SHARE: f64 = 1.0 / 3.0;
/// Scores are rough, so a sweep starts again only on an order that costs less than this share of
/// what it has ahead.
const RESTART_SHARE: f64 = 0.85;
/// A sweep with more than this many rounds' steps ahead is likely to be replaced, so it gets a
/// short turn, only to show what it costs.
const FAR_ROUNDS: f64 = 12.0;
/// A sweep that seems this many doublings from its end runs alone, for at most that many. It
/// gets twice as many while its last doubling gained enough to end within them.
const ROUNDS_ALONE: u32 = 5;

/// The steps of a turn, in quarters of the round.
mod quarters {
    /// Non-linear cycles have no sweep, and the score says little about their cost.
    pub(super) const NON_LINEAR_SEARCH: u64 = 1;
    pub(super) const FIRST_SEARCH: u64 = 4;
    pub(super) const SEARCH: u64 = 8;
    pub(super) const FAR_SWEEP: u64 = 2;
    pub(super) const SWEEP: u64 = 8;
    /// A bottom-up method starts afresh in each turn, so where it is the favourite it gets most.
    pub(super) const FAVOURITE: u64 = 16;
    pub(super) const BESIDE_FAR_SWEEP: u64 = 2;
    /// The sweep has seemed near its end for longer than it should have taken.
    pub(super) const BESIDE_LATE_SWEEP: u64 = 1;
}

/// The methods other than the sweep, the likeliest to win first.
///
/// Substitution is for narrow non-linear cycles, such as a contagion that takes two neighbours:
/// they have no sweep, and it can be a hundred times as fast as the worklist or a join tree. Depth
/// first, it gives the witnesses of a deep tree of 100,000 coins several times as fast as the sweep.
fn ranked(logic: &Logic, steps: &Steps) -> Vec<Method> {
    use Method::{DepthFirstSubstitution, Enumeration, Substitution, Worklist};
    let mentions: usize = logic.atoms().map(|atom| logic.bodies(atom).len()).sum();
    let is_tree =
        mentions as f64 <= TREE_MENTIONS * (logic.atom_count() + logic.outcome_count()) as f64;
    // Substitution pays for atoms as well as for coins.
    let is_tangled = !steps.is_linear && logic.outcome_count() <= logic.atom_count();
    if logic.outcome_count() <= enumeration::MOST_OUTCOMES {
        vec![Enumeration, Worklist, Substitution]
    } else if logic.outcome_count() <= FEW_COINS || is_tangled {
        vec![Worklist, Substitution, DepthFirstSubstitution]
    } else if is_tree {
        vec![DepthFirstSubstitution, Substitution, Worklist]
    } else {
        vec![Substitution, Worklist, DepthFirstSubstitution]
    }
}

/// The turns of a round, in order.
#[derive(Clone, Copy)]
enum Turn {
    Order,
    /// The sweep goes on until it has taken this many steps in all.
    Sweep {
        until: u64,
    },
    /// The method at this position in [`Race::bottom_up`] starts afresh.
    BottomUp {
        position: usize,
        steps: u64,
    },
}

/// The methods at work on one simplified problem, which each call must be given.
pub(super) struct Race {
    steps: Steps,
    planner: OrderPlanner,
    is_plain: bool,
    forced: Option<Method>,
    search: OrderSearch,
    sweep: Option<FrontierSweep>,
    /// The score of the last order that a sweep was tried on.
    swept_score: f64,
    rounds_alone: u32,
    /// The progress of the sweep before its latest turn.
    last_progress: f64,
    /// In the order of their turns.
    bottom_up: Vec<Method>,
    round: u64,
    next: Turn,
    /// The steps of finished turns: ordering and sweeps that were given up, and bottom-up methods.
    past_steps: u64,
}

impl Race {
    /// With `is_plain` every selector is at the top of the circuit.
    pub(super) fn new(
        problem: &Problem,
        is_plain: bool,
        forced: Option<Method>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let steps = Steps::of(problem);
        budget.spend(steps.len())?;
        let planner = OrderPlanner::new(&steps);
        let search = OrderSearch::new(&steps, &planner, budget)?;
        let forced = forced.filter(|method| match method {
            Method::Elimination | Method::ForwardChaining => false,
            Method::Enumeration => problem.logic.outcome_count() <= enumeration::MOST_OUTCOMES,
            _ => true,
        });
        let bottom_up = match forced {
            None | Some(Method::Frontier) => ranked(&problem.logic, &steps),
            Some(method) => vec![method],
        };
        Ok(Self {
            round: FIRST_ROUND + 2 * planner.pass_cost(),
            steps,
            planner,
            is_plain,
            forced,
            search,
            sweep: None,
            swept_score: f64::INFINITY,
            rounds_alone: 0,
            last_progress: 0.0,
            bottom_up,
            next: Turn::Order,
            past_steps: 0,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.sweep.as_ref().map_or(0, FrontierSweep::bytes)
    }

    /// The steps that its turns would have taken with no interruption.
    pub(super) fn steps(&self) -> u64 {
        self.past_steps + self.sweep.as_ref().map_or(0, |it| it.spent)
    }

    /// The score of the best variable order so far.
    pub(super) fn score(&self) -> f64 {
        self.search.best.score
    }

    /// Gives the next method its turn, and returns its circuit if it finishes.
    pub(super) fn take_turn(
        &mut self,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<(Method, Circuit)>, Stop> {
        match self.next {
            Turn::Order => {
                if self.sweep.is_none() && self.bottom_up.is_empty() {
                    return Err(Stop::Memory);
                }
                self.improve_order(&problem.logic, budget)?;
                let is_far = self.steps_ahead() > FAR_ROUNDS * self.round as f64;
                let steps = self.length(if is_far { quarters::FAR_SWEEP } else { quarters::SWEEP });
                let until = self.sweep.as_ref().map_or(0, |sweep| sweep.spent + steps);
                (self.last_progress, self.next) = (self.progress(), Turn::Sweep { until });
            }
            Turn::Sweep { until } => {
                match self.sweep.as_mut().map(|sweep| sweep.advance(until, budget)) {
                    Some(Ok(Some(circuit))) => return Ok(Some((Method::Frontier, circuit))),
                    None | Some(Ok(None)) => {}
                    Some(Err(Stop::Memory)) => self.drop_sweep(),
                    Some(Err(stop)) => return Err(stop),
                }
                if self.sweep.is_none() {
                    // Nothing is left that gains from short rounds.
                    self.round = self.round.max(4 * SHORTEST_BOTTOM_UP_TURN);
                }
                match self.bottom_up_turn() {
                    Some(steps) => self.next = Turn::BottomUp { position: 0, steps },
                    None => self.end_round(),
                }
            }
            Turn::BottomUp { position, steps } => {
                let (method, start) = (self.bottom_up[position], budget.spent());
                let result = self.run(method, problem, &budget.beside(self.bytes()).turn(steps));
                match result {
                    Err(Stop::Time) => return Err(Stop::Time),
                    Err(Stop::Steps) if budget.steps_left() == 0 => return Err(Stop::Steps),
                    // With a sweep it may yet fit, once that has given up its memory.
                    Err(Stop::Memory) if self.sweep.is_none() => {
                        self.bottom_up.remove(position);
                    }
                    _ => {}
                }
                self.past_steps += budget.spent() - start;
                // Starting afresh is dear. So the likeliest has a turn in every round, and the
                // others take turns at a shorter one.
                if position == 0 && self.bottom_up.len() > 1 {
                    self.next = Turn::BottomUp { position: 1, steps: steps / 2 };
                } else {
                    if let [_, others @ ..] = &mut self.bottom_up[..] {
                        others.rotate_left(others.len().min(1));
                    }
                    self.end_round();
                }
                return Ok(result.ok().map(|circuit| (method, circuit)));
            }
        }
        Ok(None)
    }

    fn length(&self, quarters: u64) -> u64 {
        self.round.saturating_mul(quarters) / 4
    }

    fn end_round(&mut self) {
        (self.round, self.next) = (self.round.saturating_mul(2), Turn::Order);
    }

    fn drop_sweep(&mut self) {
        self.past_steps += self.sweep.take().map_or(0, |sweep| sweep.spent);
    }

    fn progress(&self) -> f64 {
        self.sweep.as_ref().map_or(0.0, FrontierSweep::progress)
    }

    /// The steps that the sweep seems to need yet, going by its order's score.
    pub(super) fn steps_ahead(&self) -> f64 {
        self.sweep.as_ref().map_or(f64::INFINITY, |sweep| {
            (sweep.spent + 1) as f64 * (1.0 / sweep.progress() - 1.0)
        })
    }

    /// Looks for a better order, and starts again on it if that beats going on.
    fn improve_order(&mut self, logic: &Logic, budget: &Budget) -> Result<(), Stop> {
        let is_narrow = self.search.best.score < NARROW_PASSES * self.planner.pass_cost() as f64;
        let effort = match self.sweep {
            Some(_) => {
                self.length(quarters::SEARCH).min((SEARCH_SHARE * self.steps_ahead()) as u64)
            }
            None if is_narrow => 0,
            None if self.steps.is_linear => self.length(quarters::FIRST_SEARCH),
            None => self.length(quarters::NON_LINEAR_SEARCH),
        };
        let start = budget.spent();
        self.search = self.search.continued(&self.planner, effort, budget)?;
        self.past_steps += budget.spent() - start;
        let may_sweep = self.forced.is_none_or(|method| method == Method::Frontier);
        let ahead = self.swept_score * (1.0 - self.progress());
        if may_sweep && self.search.best.score < RESTART_SHARE * ahead {
            self.drop_sweep();
            self.swept_score = self.search.best.score;
            self.sweep =
                FrontierSweep::new(logic, &self.steps, self.search.best.clone(), self.is_plain);
        }
        Ok(())
    }

    /// The steps that the first bottom-up method gets in this round, if any.
    fn bottom_up_turn(&mut self) -> Option<u64> {
        let is_near = self.steps_ahead() < self.round as f64 * f64::from(1 << ROUNDS_ALONE);
        self.rounds_alone += u32::from(is_near && self.round >= SHORTEST_BOTTOM_UP_TURN);
        let gain = self.progress() - self.last_progress;
        let is_brisk = self.progress() + f64::from(ROUNDS_ALONE) * gain >= 1.0;
        let quarters = match self.bottom_up.first()? {
            _ if self.sweep.is_none() => quarters::FAVOURITE,
            _ if self.forced.is_some() => return None,
            Method::DepthFirstSubstitution => quarters::FAVOURITE,
            _ if !is_near => quarters::BESIDE_FAR_SWEEP,
            _ if self.rounds_alone > ROUNDS_ALONE << u32::from(is_brisk) => {
                quarters::BESIDE_LATE_SWEEP
            }
            _ => return None,
        };
        Some(self.length(quarters)).filter(|steps| *steps >= SHORTEST_BOTTOM_UP_TURN)
    }

    fn run(&self, method: Method, problem: &Problem, budget: &Budget) -> Result<Circuit, Stop> {
        let best = &self.search.best.steps;
        let substitute = |order: &[u32]| {
            let atoms = self.steps.atoms_in(order, &problem.logic);
            substitution::compile(problem, &atoms, self.is_plain, budget)
        };
        match method {
            Method::Frontier => unreachable!("the sweep has turns of its own"),
            Method::Elimination | Method::ForwardChaining => unreachable!("it gives no diagram"),
            Method::Enumeration => enumeration::compile(problem, budget),
            Method::Worklist => worklist::compile(problem, &self.steps.choices_in(best), budget),
            Method::Substitution => substitute(best),
            Method::DepthFirstSubstitution => substitute(&self.planner.depth_first().steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::order::RECIPES;
    use super::super::part::CircuitPart;
    use super::super::simplify::simplify;
    use super::super::tests::cases;
    use super::*;

    #[test]
    fn every_method_in_every_order_matches_the_worlds() {
        let (budget, mut sweeps) = (&Budget::untimed(), 0);
        for case in cases(400) {
            let simple = simplify(&case.problem, budget).unwrap();
            let group = simple.trimmed();
            let problem = &group.problem;
            let check = |method, circuit| {
                let part = CircuitPart::new(problem, circuit, method);
                case.check_part(&part.within(&simple.logic, &group));
            };
            let mut race = Race::new(problem, problem.is_plain(), None, budget).unwrap();
            let (planner, rng) = (&race.planner, &mut fastrand::Rng::with_seed(case.seed));
            let mut orders: Vec<_> =
                (0..RECIPES).map(|recipe| planner.recipe(recipe, budget).unwrap()).collect();
            orders.push(planner.random(2, rng, budget).unwrap());
            orders.push(planner.annealed(orders[RECIPES - 1].clone(), 300, rng, budget).unwrap());
            race.search.best = orders[case.seed as usize % orders.len()].clone();
            for method in [&race.bottom_up[..], &[Method::DepthFirstSubstitution]].concat() {
                check(method, race.run(method, problem, budget).unwrap());
            }
            for order in orders {
                let sweep = FrontierSweep::new(&problem.logic, &race.steps, order, race.is_plain);
                assert_eq!(sweep.is_some(), race.steps.is_linear);
                let Some(mut sweep) = sweep else { continue };
                check(Method::Frontier, sweep.advance(u64::MAX, budget).unwrap().unwrap());
                sweeps += 1;
            }
        }
        assert!(sweeps > 250 * (RECIPES + 2));
    }
}
