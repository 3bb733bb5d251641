//! Races the methods against each other, since none of them is safe alone.
//!
//! Each round gives every method twice the steps of the last. Steps do not depend on the clock,
//! so the same problem always gives the same circuit.

use super::circuit::Circuit;
use super::frontier::Sweep;
use super::meter::{Halt, Meter};
use super::part::Part;
use super::problem::{Cutter, Group, Problem};
use super::search::Search;
use super::simplify::simplify;
use super::steps::Steps;
use super::{enumeration, substitution, worklist};
use crate::budget::Stop;
use crate::logic::Logic;

/// The parts that answer `group`, which was cut from the simplified logic `whole`.
/// The first has all the evidence.
pub(super) fn parts(whole: &Logic, group: &Group, meter: &mut Meter) -> Result<Vec<Part>, Halt> {
    let problem = &group.problem;
    let parts = match race(problem, problem.is_plain(), meter)? {
        Finish::Together(circuit) => vec![Part::new(problem, circuit)],
        Finish::Apart(parts) => parts,
    };
    meter.keep(parts.iter().map(|part| size_of_val(part.circuit.nodes())).sum())?;
    Ok(parts.into_iter().map(|part| part.within(whole, group)).collect())
}

/// One circuit with a root for each question of a simplified problem that has no evidence.
pub(super) fn plain(problem: &Problem, meter: &mut Meter) -> Result<Circuit, Halt> {
    match race(problem, true, meter)? {
        Finish::Together(circuit) => Ok(circuit.into_plain()),
        Finish::Apart(_) => unreachable!("plain questions are never compiled apart"),
    }
}

/// The steps of the first round, beyond what any method needs for a narrow program of its size.
const FIRST_ROUND: usize = 1 << 12;
/// A BDD manager is not worth starting for fewer steps than this.
const SHORTEST_RIVAL_TURN: usize = 1 << 16;
/// A sweep that seems this many rounds from its end runs alone, for at most that many.
const ROUNDS_ALONE: u32 = 5;
/// With no more coins than this, no function that the worklist builds is large.
const FEW_COINS: usize = 24;

enum Finish {
    Together(Circuit),
    Apart(Vec<Part>),
}

/// The methods other than the sweep of the best order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rival {
    Enumeration,
    Substitution,
    Worklist,
    Apart,
    SubstitutionDepthFirst,
}

impl Rival {
    /// All of them, the likeliest to win first.
    fn ranked(logic: &Logic, steps: &Steps) -> Vec<Self> {
        let mentions: usize = logic.atoms().map(|atom| logic.bodies(atom).len()).sum();
        let is_tree = 8 * mentions <= 9 * (logic.atom_count() + logic.outcome_count());
        // Substitution pays for atoms as well as for coins.
        let is_tangled = !steps.is_linear && logic.outcome_count() <= logic.atom_count();
        if logic.outcome_count() <= enumeration::MOST_OUTCOMES {
            vec![Self::Enumeration, Self::Worklist, Self::Substitution, Self::Apart]
        } else if logic.outcome_count() <= FEW_COINS || is_tangled {
            vec![Self::Worklist, Self::Substitution, Self::Apart, Self::SubstitutionDepthFirst]
        } else if is_tree {
            vec![Self::SubstitutionDepthFirst, Self::Apart, Self::Substitution, Self::Worklist]
        } else {
            vec![Self::Substitution, Self::Apart, Self::Worklist, Self::SubstitutionDepthFirst]
        }
    }
}

struct Race<'a> {
    problem: &'a Problem,
    steps: &'a Steps,
    is_plain: bool,
    search: Search<'a>,
    sweep: Option<Sweep>,
    /// What the best order seems to cost, as a share of the last one that a sweep was started on.
    best_share: f64,
    rounds_alone: u32,
    /// In the order of their turns.
    rivals: Vec<Rival>,
    apart: Apart,
}

fn race(problem: &Problem, is_plain: bool, meter: &mut Meter) -> Result<Finish, Halt> {
    let steps = Steps::of(problem);
    Race::new(problem, &steps, is_plain, meter)?.run(meter)
}

impl<'a> Race<'a> {
    fn new(
        problem: &'a Problem,
        steps: &'a Steps,
        is_plain: bool,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let search = Search::new(&problem.logic, steps, is_plain, meter)?;
        let apart = if is_plain { Apart::default() } else { Apart::new(problem) };
        let mut rivals = Rival::ranked(&problem.logic, steps);
        rivals.retain(|rival| *rival != Rival::Apart || apart.batches.len() > 1);
        let (sweep, best_share, rounds_alone) = (None, 0.0, 0);
        Ok(Self {
            problem,
            steps,
            is_plain,
            search,
            sweep,
            best_share,
            rounds_alone,
            rivals,
            apart,
        })
    }

    fn run(mut self, meter: &mut Meter) -> Result<Finish, Halt> {
        let mut round = FIRST_ROUND + 2 * self.search.planner.pass_cost();
        loop {
            self.plan(round, meter)?;
            // Far from its end a sweep is likely to be replaced, and only shows what it costs.
            let is_far = self.steps_ahead().is_finite() && self.steps_ahead() > 12.0 * round as f64;
            let steps = if is_far { round / 2 } else { 2 * round };
            if let Some(circuit) = self.advance_sweep(steps, meter)? {
                return Ok(Finish::Together(circuit));
            }
            if self.sweep.is_none() {
                round = round.max(4 * SHORTEST_RIVAL_TURN);
            }
            if let Some(steps) = self.rival_turn(round)
                && let Some(finish) = self.run_rivals(steps, meter)?
            {
                return Ok(finish);
            }
            if self.sweep.is_none() && self.rivals.is_empty() {
                return Err(Stop::Memory.into());
            }
            meter.spend(1)?;
            round = round.saturating_mul(2).min(usize::MAX / 4);
        }
    }

    /// The steps that the sweep seems to need yet, going by its order's score.
    fn steps_ahead(&self) -> f64 {
        self.sweep.as_ref().map_or(f64::INFINITY, |sweep| {
            (sweep.spent + 1) as f64 * (1.0 / sweep.progress() - 1.0)
        })
    }

    /// Looks for a better order, and starts again on it if that beats going on.
    fn plan(&mut self, round: usize, meter: &mut Meter) -> Result<(), Halt> {
        let effort = match self.sweep {
            Some(_) => (2 * round).min((self.steps_ahead() / 3.0) as usize),
            // A narrow program is swept in less time than another order takes to find.
            None if self.search.best.score < 64.0 * self.search.planner.pass_cost() as f64 => 0,
            None if self.steps.is_linear => round,
            None => round / 4,
        };
        self.best_share *= self.search.improve(effort, meter)?;
        if self.best_share < 0.85 * self.sweep.as_ref().map_or(1.0, |it| 1.0 - it.progress()) {
            (self.best_share, self.sweep) = (1.0, None);
            let order = self.search.best.clone();
            self.sweep = Sweep::new(&self.problem.logic, self.steps, order, self.is_plain);
        }
        Ok(())
    }

    fn advance_sweep(&mut self, steps: usize, meter: &mut Meter) -> Result<Option<Circuit>, Halt> {
        let Some(sweep) = &mut self.sweep else { return Ok(None) };
        match meter.turn(steps, self.apart.bytes, |meter| sweep.advance(meter)) {
            Ok(circuit) => return Ok(Some(circuit)),
            Err(Halt::Steps) => {}
            Err(Halt::Stop(Stop::Memory)) => self.sweep = None,
            Err(halt) => return Err(halt),
        }
        Ok(None)
    }

    /// The steps that a rival gets in this round, if any.
    fn rival_turn(&mut self, round: usize) -> Option<usize> {
        if self.sweep.is_none() {
            return Some(4 * round);
        }
        if self.rivals.first() == Some(&Rival::SubstitutionDepthFirst) {
            return Some(4 * round).filter(|steps| *steps >= SHORTEST_RIVAL_TURN);
        }
        let is_near = self.steps_ahead() < round as f64 * f64::from(1 << ROUNDS_ALONE);
        self.rounds_alone += u32::from(is_near && round >= SHORTEST_RIVAL_TURN);
        let steps = match is_near {
            true if self.rounds_alone <= ROUNDS_ALONE => 0,
            true => round / 4,
            false => round / 2,
        };
        (steps >= SHORTEST_RIVAL_TURN).then_some(steps)
    }

    /// Most rivals start afresh at each turn, which is dear. So the likeliest has a turn in every
    /// round, and the others take turns at a shorter one.
    fn run_rivals(&mut self, steps: usize, meter: &mut Meter) -> Result<Option<Finish>, Halt> {
        let held = self.sweep.as_ref().map_or(0, Sweep::bytes);
        for (rival, steps) in self.rivals.clone().into_iter().zip([steps, steps / 2]) {
            match meter.turn(steps, held, |meter| self.run_rival(rival, meter)) {
                Ok(finish) => return Ok(Some(finish)),
                Err(Halt::Stop(Stop::Time)) => return Err(Stop::Time.into()),
                // Otherwise it may yet fit, once the sweep has given up its memory.
                Err(Halt::Stop(Stop::Memory)) if held == 0 => self.rivals.retain(|it| *it != rival),
                Err(_) => {}
            }
        }
        if let [_, others @ ..] = &mut self.rivals[..] {
            others.rotate_left(others.len().min(1));
        }
        Ok(None)
    }

    fn run_rival(&mut self, rival: Rival, meter: &mut Meter) -> Result<Finish, Halt> {
        let (problem, best) = (self.problem, &self.search.best.steps);
        let substitute = |order: &[u32], meter: &mut Meter| {
            let atoms = self.steps.atoms_in(order, &problem.logic);
            substitution::compile(problem, &atoms, self.is_plain, meter)
        };
        let circuit = match rival {
            Rival::Apart => return Ok(Finish::Apart(self.apart.advance(problem, meter)?)),
            Rival::Enumeration => enumeration::compile(problem, meter),
            Rival::Worklist => worklist::compile(problem, &self.steps.choices_in(best), meter),
            Rival::Substitution => substitute(best, meter),
            Rival::SubstitutionDepthFirst => {
                substitute(&self.search.planner.depth_first().steps, meter)
            }
        };
        Ok(Finish::Together(circuit?))
    }
}

/// Compiles the questions in batches, each with an order of its own. That wins when the
/// questions together need far more of the program at once than any one of them does.
#[derive(Default)]
struct Apart {
    /// The batches that are left, last first, each with the number of observations it is given.
    batches: Vec<(usize, Vec<usize>)>,
    parts: Vec<Part>,
    bytes: usize,
}

impl Apart {
    /// Questions with the same evidence are a batch. If that is all of them, each is its own.
    fn new(Problem { questions, evidence, .. }: &Problem) -> Self {
        let given = |index: &usize| questions[*index].given;
        let mut indices: Vec<usize> = (0..questions.len()).collect();
        indices.sort_by_key(given);
        let is_one_stage = indices.first().map(given) == Some(evidence.len());
        let batches =
            indices.chunk_by(|first, second| !is_one_stage && given(first) == given(second));
        let mut batches: Vec<_> = batches.map(|it| (given(&it[0]), it.to_vec())).collect();
        if batches.last().is_none_or(|(given, _)| *given < evidence.len()) {
            batches.push((evidence.len(), Vec::new()));
        }
        Self { batches, ..Self::default() }
    }

    fn advance(&mut self, problem: &Problem, meter: &mut Meter) -> Result<Vec<Part>, Halt> {
        let mut cutter = Cutter::of(problem);
        meter.keep(self.bytes)?;
        while let Some((given, questions)) = self.batches.last() {
            let group = cutter.cut(questions.clone(), (0..*given).collect());
            meter.spend(4 * group.problem.logic.rule_count() + 100)?;
            let simple = simplify(&group.problem, meter.budget)?;
            let free = meter.memory;
            let parts = parts(&simple.logic, &simple.trimmed(), meter)?;
            self.parts.extend(parts.into_iter().map(|part| part.within(&problem.logic, &group)));
            self.bytes += free - meter.memory;
            self.batches.pop();
        }
        Ok(std::mem::take(&mut self.parts))
    }
}

#[cfg(test)]
mod tests {
    use super::super::order::RECIPES;
    use super::super::tests::cases;
    use super::*;
    use crate::budget::Budget;

    #[test]
    fn every_method_in_every_order_matches_the_worlds() {
        let budget = &Budget::untimed();
        let mut sweeps = 0;
        for case in cases(400) {
            let simple = simplify(&case.problem, budget).unwrap();
            let group = simple.trimmed();
            let problem = &group.problem;
            let check = |finish| {
                let parts = match finish {
                    Finish::Together(circuit) => vec![Part::new(problem, circuit)],
                    Finish::Apart(parts) => parts,
                };
                case.check_parts(parts.into_iter().map(|it| it.within(&simple.logic, &group)));
            };
            let run = Meter::run(budget, |meter| {
                let steps = &Steps::of(problem);
                let mut race = Race::new(problem, steps, problem.is_plain(), meter)?;
                let mut orders = Vec::new();
                for recipe in 0..RECIPES {
                    orders.push(race.search.planner.recipe(recipe, budget)?);
                }
                orders.push(race.search.planner.random(2, budget)?);
                orders.push(race.search.planner.annealed(orders[5].clone(), 300, budget)?);
                race.search.best = orders[case.seed as usize % orders.len()].clone();
                for rival in [&race.rivals[..], &[Rival::SubstitutionDepthFirst]].concat() {
                    check(race.run_rival(rival, meter)?);
                }
                for order in orders {
                    let sweep = Sweep::new(&problem.logic, steps, order, race.is_plain);
                    assert_eq!(sweep.is_some(), steps.is_linear);
                    let Some(mut sweep) = sweep else { continue };
                    check(Finish::Together(sweep.advance(meter)?));
                    sweeps += 1;
                }
                Ok(())
            });
            assert_eq!(run, Ok(()));
        }
        assert!(sweeps > 2000);
    }
}
