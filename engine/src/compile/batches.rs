//! Tries the questions of a problem in batches, beside the race on all of them at once.
//!
//! One circuit for all questions shares their work, but needs one variable order that suits them
//! all. Batches win when the questions together need far more of the program at once than any
//! one of them does.

use super::method::Method;
use super::part::CircuitPart;
use super::problem::{Cutter, Group, Problem};
use super::race::Race;
use super::simplify::simplify;
use crate::budget::{Budget, Stop};
use crate::logic::Logic;

/// What cutting out a batch and simplifying it costs, in steps for each rule and once.
const STEPS_PER_RULE: usize = 4;
const STEPS_PER_BATCH: usize = 100;

/// The work on one simplified problem, whole and in batches. The first to finish wins.
pub(super) struct Job {
    /// `None` once it has run out of memory.
    whole: Option<Race>,
    /// `None` if there would be only one.
    batches: Option<Batches>,
    /// The steps that the batches may have taken by now.
    allowance: u64,
    /// Whether the batches must wait for the memory that `whole` holds.
    is_crowded: bool,
    /// The steps of the finished turns of `whole`.
    whole_steps: u64,
}

impl Job {
    pub(super) fn new(
        problem: &Problem,
        forced: Option<Method>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let whole = Some(Race::new(problem, problem.is_plain(), forced, budget)?);
        let batches = Some(Batches::of(problem, forced)).filter(|it| it.waiting.len() > 1);
        Ok(Self { whole, batches, allowance: 0, is_crowded: false, whole_steps: 0 })
    }

    pub(super) fn bytes(&self) -> usize {
        self.whole.as_ref().map_or(0, Race::bytes) + self.batches.as_ref().map_or(0, Batches::bytes)
    }

    pub(super) fn steps(&self) -> u64 {
        self.whole_steps + self.batches.as_ref().map_or(0, |batches| batches.steps)
    }

    /// The parts that answer `problem`, once it is finished. The first has all the evidence.
    pub(super) fn take_turn(
        &mut self,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Vec<CircuitPart>>, Stop> {
        if let Some(batches) = &mut self.batches
            && batches.steps < self.allowance
            && !self.is_crowded
        {
            let held = self.whole.as_ref().map_or(0, Race::bytes);
            let result = batches.advance(problem, self.allowance, &budget.beside(held));
            if matches!(result, Err(Stop::Memory)) && self.whole.is_some() {
                (batches.current, self.is_crowded) = (None, true);
                return Ok(None);
            }
            return result;
        }
        let Some(race) = &mut self.whole else {
            self.allowance = 2 * self.steps() + 1;
            return Ok(None);
        };
        let held = self.batches.as_ref().map_or(0, Batches::bytes);
        match race.take_turn(problem, &budget.beside(held)) {
            Ok(finish) => {
                // The race turns to its bottom-up methods when no order looks good.
                (self.whole_steps, self.allowance) = (race.steps(), race.bottom_up_steps() / 2);
                Ok(finish.map(|(method, circuit)| vec![CircuitPart::new(problem, circuit, method)]))
            }
            Err(Stop::Memory) if self.batches.is_some() => {
                (self.whole, self.is_crowded) = (None, false);
                Ok(None)
            }
            Err(stop) => Err(stop),
        }
    }
}

/// Batches of questions, which are compiled one after another.
struct Batches {
    forced: Option<Method>,
    /// Each has the number of observations that its questions are given. The next is last.
    waiting: Vec<(usize, Vec<usize>)>,
    current: Option<Box<Batch>>,
    parts: Vec<CircuitPart>,
    part_bytes: usize,
    /// The steps of finished turns.
    steps: u64,
}

/// A batch under way: cut from the problem, then simplified, then trimmed.
struct Batch {
    cut: Group,
    simple: Logic,
    trimmed: Group,
    job: Job,
    /// The steps of `job` that [`Batches::steps`] has counted.
    counted: u64,
}

impl Batches {
    /// Questions with the same evidence are a batch. If that is all of them, each is its own.
    fn of(Problem { questions, evidence, .. }: &Problem, forced: Option<Method>) -> Self {
        let given = |index: &usize| questions[*index].given;
        let mut indices: Vec<usize> = (0..questions.len()).collect();
        indices.sort_by_key(given);
        let is_one_stage = indices.first().map(given) == Some(evidence.len());
        let batches =
            indices.chunk_by(|first, second| !is_one_stage && given(first) == given(second));
        let mut waiting: Vec<_> = batches.map(|it| (given(&it[0]), it.to_vec())).collect();
        if waiting.last().is_none_or(|(given, _)| *given < evidence.len()) {
            waiting.push((evidence.len(), Vec::new()));
        }
        Self { forced, waiting, current: None, parts: Vec::new(), part_bytes: 0, steps: 0 }
    }

    fn bytes(&self) -> usize {
        self.part_bytes + self.current.as_ref().map_or(0, |batch| batch.job.bytes())
    }

    /// Takes turns until it has finished, or has taken `limit` steps in all.
    fn advance(
        &mut self,
        problem: &Problem,
        limit: u64,
        budget: &Budget,
    ) -> Result<Option<Vec<CircuitPart>>, Stop> {
        let mut cutter = Cutter::of(problem);
        while let Some((given, questions)) = self.waiting.last() {
            if self.steps >= limit {
                return Ok(None);
            }
            budget.hold(self.part_bytes)?;
            let budget = &budget.beside(self.part_bytes);
            let Some(batch) = &mut self.current else {
                let start = budget.spent();
                let cut = cutter.cut(questions.clone(), (0..*given).collect());
                self.current = Some(Box::new(Batch::new(cut, self.forced, budget)?));
                self.steps += budget.spent() - start;
                continue;
            };
            let parts = batch.job.take_turn(&batch.trimmed.problem, budget)?;
            self.steps += batch.job.steps() - batch.counted;
            batch.counted = batch.job.steps();
            let Some(parts) = parts else { continue };
            for part in parts {
                self.part_bytes += part.bytes();
                let part = part.within(&batch.simple, &batch.trimmed);
                self.parts.push(part.within(&problem.logic, &batch.cut));
            }
            self.current = None;
            self.waiting.pop();
        }
        Ok(Some(std::mem::take(&mut self.parts)))
    }
}

impl Batch {
    fn new(cut: Group, forced: Option<Method>, budget: &Budget) -> Result<Self, Stop> {
        budget.spend(STEPS_PER_RULE * cut.problem.logic.rule_count() + STEPS_PER_BATCH)?;
        let simple = simplify(&cut.problem, budget)?;
        let trimmed = simple.trimmed();
        let job = Job::new(&trimmed.problem, forced, budget)?;
        Ok(Self { cut, simple: simple.logic, trimmed, job, counted: 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::cases;
    use super::*;

    #[test]
    fn batches_match_the_worlds() {
        let budget = &Budget::untimed();
        for case in cases(400) {
            let simple = simplify(&case.problem, budget).unwrap();
            let group = simple.trimmed();
            let parts = Batches::of(&group.problem, None).advance(&group.problem, u64::MAX, budget);
            let parts = parts.unwrap().unwrap();
            case.check_parts(parts.into_iter().map(|it| it.within(&simple.logic, &group)));
        }
    }
}
