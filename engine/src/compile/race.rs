//! Races the methods against each other, since none of them is safe alone.
//!
//! Each round gives every method twice the steps of the last. Steps do not depend on the clock,
//! so the same problem always gives the same circuit.

use super::circuit::Circuit;
use super::frontier::Sweep;
use super::meter::{Halt, Meter};
use super::order::Planner;
use super::part::Part;
use super::problem::{Cutter, Group, Problem};
use super::simplify::simplify;
use super::steps::Steps;
use super::{substitution, worklist};
use crate::budget::Stop;
use crate::logic::Logic;

/// The parts that answer `group`, which was cut from the simplified logic `whole`.
/// The first has all the evidence.
pub(super) fn parts(whole: &Logic, group: &Group, meter: &mut Meter) -> Result<Vec<Part>, Halt> {
    let problem = &group.problem;
    let parts = match Race::new(problem, problem.is_plain(), meter)?.run(meter)? {
        Finish::Together(circuit) => vec![Part::new(problem, circuit)],
        Finish::Apart(parts) => parts,
    };
    meter.keep(parts.iter().map(|part| size_of_val(part.circuit.nodes())).sum())?;
    Ok(parts.into_iter().map(|part| part.within(whole, group)).collect())
}

/// One circuit with a root for each question of a simplified problem that has no evidence.
pub(super) fn plain(problem: &Problem, meter: &mut Meter) -> Result<Circuit, Halt> {
    match Race::new(problem, true, meter)?.run(meter)? {
        Finish::Together(circuit) => Ok(circuit.into_plain()),
        Finish::Apart(_) => unreachable!("plain questions are never compiled apart"),
    }
}

/// The steps of the first round, beyond what any method needs for a narrow program of its size.
const FIRST_ROUND: usize = 1 << 12;
/// Until a round has this many steps, a BDD manager is not worth starting.
const FIRST_RIVAL_ROUND: usize = 1 << 16;
/// A sweep that seems this many rounds from its end runs alone, for at most that many.
const ROUNDS_ALONE: u32 = 5;

enum Finish {
    Together(Circuit),
    Apart(Vec<Part>),
}

/// The methods other than the sweep of the best order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rival {
    Substitution,
    Worklist,
    Apart,
    SubstitutionDepthFirst,
}

struct Race<'a> {
    problem: &'a Problem,
    is_plain: bool,
    steps: Steps,
    planner: Planner,
    sweep: Option<Sweep>,
    /// The score of the last order that a sweep was started on.
    swept_score: f64,
    rounds_alone: u32,
    /// In the order of their turns.
    rivals: Vec<Rival>,
    apart: Apart,
}

impl<'a> Race<'a> {
    fn new(problem: &'a Problem, is_plain: bool, meter: &mut Meter) -> Result<Self, Halt> {
        let steps = Steps::of(problem);
        let planner = Planner::new(&steps, meter.budget)?;
        meter.spend(2 * planner.pass_cost())?;
        let mut rivals = vec![Rival::Substitution, Rival::Worklist, Rival::SubstitutionDepthFirst];
        let apart = if is_plain { Apart::default() } else { Apart::new(problem) };
        if apart.batches.len() > 1 {
            rivals.insert(1, Rival::Apart);
        }
        let (sweep, swept_score) = (None, f64::INFINITY);
        Ok(Self {
            problem,
            is_plain,
            steps,
            planner,
            sweep,
            swept_score,
            rounds_alone: 0,
            rivals,
            apart,
        })
    }

    fn run(mut self, meter: &mut Meter) -> Result<Finish, Halt> {
        let mut round = FIRST_ROUND + 2 * self.planner.pass_cost();
        loop {
            self.plan(round, meter)?;
            if let Some(circuit) = self.advance_sweep(2 * round, meter)? {
                return Ok(Finish::Together(circuit));
            }
            if self.needs_rivals(round)
                && let Some(finish) = self.run_rivals(round.max(FIRST_RIVAL_ROUND), meter)?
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
        let effort = round.min((self.steps_ahead() / 8.0) as usize);
        let spent = self.planner.improve(effort, meter.budget)?;
        meter.tally(spent)?;
        let ahead = self.sweep.as_ref().map_or(1.0, |sweep| 1.0 - sweep.progress());
        let best = &self.planner.best;
        if best.score < 0.85 * ahead * self.swept_score {
            self.swept_score = best.score;
            self.sweep = None;
            self.sweep = Sweep::new(&self.problem.logic, &self.steps, best.clone(), self.is_plain);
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

    fn needs_rivals(&mut self, round: usize) -> bool {
        if self.sweep.is_some() && round < FIRST_RIVAL_ROUND {
            return false;
        }
        let is_near = self.steps_ahead() < round as f64 * f64::from(1 << ROUNDS_ALONE);
        self.rounds_alone += u32::from(is_near);
        !is_near || self.rounds_alone > ROUNDS_ALONE
    }

    /// Most rivals start afresh at each turn, so two have a turn in each round, not all.
    fn run_rivals(&mut self, steps: usize, meter: &mut Meter) -> Result<Option<Finish>, Halt> {
        for _ in 0..self.rivals.len().min(2) {
            let rival = self.rivals.remove(0);
            let held = self.sweep.as_ref().map_or(0, Sweep::bytes);
            match meter.turn(steps, held, |meter| self.run_rival(rival, meter)) {
                Ok(finish) => return Ok(Some(finish)),
                Err(Halt::Stop(Stop::Time)) => return Err(Stop::Time.into()),
                // It may yet fit, once the sweep has given up its memory.
                Err(Halt::Stop(Stop::Memory)) if held == 0 => {}
                Err(_) => self.rivals.push(rival),
            }
        }
        Ok(None)
    }

    fn run_rival(&mut self, rival: Rival, meter: &mut Meter) -> Result<Finish, Halt> {
        let (problem, best) = (self.problem, &self.planner.best.steps);
        let substitute = |order: &[u32], meter: &mut Meter| {
            let atoms = self.steps.atoms_in(order, &problem.logic);
            substitution::compile(problem, &atoms, self.is_plain, meter)
        };
        let circuit = match rival {
            Rival::Apart => return Ok(Finish::Apart(self.apart.advance(problem, meter)?)),
            Rival::Worklist => worklist::compile(problem, &self.steps.choices_in(best), meter),
            Rival::Substitution => substitute(best, meter),
            Rival::SubstitutionDepthFirst => substitute(&self.planner.depth_first().steps, meter),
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
                let mut race = Race::new(problem, problem.is_plain(), meter)?;
                let mut orders = Vec::new();
                for recipe in 0..RECIPES {
                    orders.push(race.planner.recipe(recipe, budget)?);
                }
                orders.push(race.planner.annealed(300, budget)?);
                race.planner.best = orders[case.seed as usize % orders.len()].clone();
                for rival in race.rivals.clone() {
                    check(race.run_rival(rival, meter)?);
                }
                for order in orders {
                    let sweep = Sweep::new(&problem.logic, &race.steps, order, race.is_plain);
                    assert_eq!(sweep.is_some(), race.steps.is_linear);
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
