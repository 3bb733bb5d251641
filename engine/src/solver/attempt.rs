//! Shares steps and memory among the parts of a plan.
//!
//! Each round brings every unfinished part up to the same number of steps, twice that of the round
//! before, smallest part first. So an easy part never waits long for a hard one.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Solver;
use super::compiler::{Numbers, Subproblem};
use super::plan::Part;
use crate::budget::{Budget, Stop};
use crate::compile::{Compilation, Compiled, Problem};
use crate::estimate::{Estimator, Marginal};
use crate::lock::{lock, try_lock};

/// About a millisecond, which is all that most parts need.
const FIRST_ROUND: u64 = 1 << 15;
/// Compiling that ends within this many steps, some tens of milliseconds, needs no estimate.
const STEPS_BEFORE_ESTIMATING: u64 = 1 << 21;

/// One thread's work on a solver, within one timeout.
pub struct Attempt<'a> {
    solver: &'a Solver,
    timeout: Duration,
    compile_steps: u64,
    estimate_steps: u64,
}

/// A part that could not be compiled.
pub struct Unfinished<'a> {
    pub stop: Stop,
    /// Positions among the questions of the plan.
    pub questions: &'a [usize],
    /// Its last observation, if no answer shows that to be possible.
    pub unchecked: Option<usize>,
    pub choice_count: usize,
}

impl Solver {
    /// A part that has used up a `timeout` is tried again only under a longer one.
    pub fn attempt(&self, timeout: Duration) -> Attempt<'_> {
        let (compile_steps, estimate_steps) = (FIRST_ROUND, STEPS_BEFORE_ESTIMATING / 2);
        Attempt { solver: self, timeout, compile_steps, estimate_steps }
    }

    /// Compiles on this thread, and in between estimates what has not compiled yet.
    pub fn solve(&self, budget: &Budget) {
        let mut attempt = self.attempt(budget.time_left());
        while let Ok(is_compiling) = attempt.compile(budget) {
            let is_early = is_compiling && attempt.compile_steps <= 2 * STEPS_BEFORE_ESTIMATING;
            if !is_early && (!attempt.estimate(budget) && !is_compiling || self.is_answered()) {
                break;
            }
        }
    }

    /// Compiles every part on this thread, or says which limit one ran into.
    pub(super) fn compile_all(&self, budget: &Budget) -> Result<(), Stop> {
        self.attempt(budget.time_left()).compile_all(budget);
        self.unfinished().next().map_or(Ok(()), |part| Err(part.stop))
    }

    /// Compiles a problem whose choices are numbered in a way of its own.
    pub(super) fn compile(&self, problem: Problem, budget: &Budget) -> Result<Compiled, Stop> {
        let (compiler, start) = (&self.plan.compiler, budget.now());
        let mut compilation = Compilation::new(problem.into(), compiler.forced);
        loop {
            if let Some(compiled) = compilation.advance(budget)? {
                let counts = [("runs", 1), ("steps", compilation.steps() as usize)];
                compiler.stats.add("compile", budget.now() - start, counts);
                compiler.stats.add("compile", Duration::ZERO, compiled.sizes());
                return Ok(compiled);
            }
        }
    }

    /// Whether all is known exactly, so that compiling need not go on. An estimator finds an exact
    /// answer where a question is easy by itself, and so shows that its evidence is possible.
    pub fn is_answered(&self) -> bool {
        self.parts().all(|(part, numbers)| {
            let is_exact = |local| matches!(numbers.estimate(local), Marginal::Exact(_));
            part.is_compiled()
                || unchecked(part).is_none() && (0..part.questions.len()).all(is_exact)
        })
    }

    /// The parts that ran into a limit.
    pub fn unfinished(&self) -> impl Iterator<Item = Unfinished<'_>> {
        self.plan.parts.iter().filter(|part| !part.is_compiled()).map(|part| {
            let is_too_large = lock(&part.subproblem.limits).memory.is_some();
            Unfinished {
                stop: if is_too_large { Stop::Memory } else { Stop::Time },
                questions: &part.questions,
                unchecked: unchecked(part),
                choice_count: part.choices.len(),
            }
        })
    }
}

fn unchecked(part: &Part) -> Option<usize> {
    let questions = &part.subproblem.problem.questions;
    let is_given = questions.iter().any(|it| it.given == part.evidence.len());
    part.evidence.last().copied().filter(|_| !is_given)
}

impl Attempt<'_> {
    /// How many parts could still be compiled within `memory`, which they share.
    pub fn open_parts(&self, memory: usize) -> usize {
        let (time, held) = (self.time_for_each(), self.held());
        let free = |it: &Subproblem| memory.saturating_sub(held.saturating_sub(it.held()));
        self.uncompiled().filter(|it| it.may_fit(time, free(it))).count()
    }

    /// Does one round, skipping parts that other threads are at. Returns whether to do another.
    pub fn compile(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let (time, mut held) = (self.time_for_each(), self.held());
        let mut is_open = false;
        for subproblem in self.uncompiled() {
            let others = held.saturating_sub(subproblem.held());
            let budget = &budget.beside(others);
            if subproblem.may_fit(time, budget.memory()) {
                let result = self.advance(subproblem, time, budget);
                if result == Err(Stop::Time) {
                    let time = self.time_for_each();
                    self.uncompiled().for_each(|it| it.give_up(time));
                }
                is_open |= result?;
                held = others + subproblem.held();
            }
        }
        self.compile_steps = self.compile_steps.saturating_mul(1 + u64::from(is_open));
        Ok(is_open)
    }

    /// Compiles what fits in the budget.
    pub fn compile_all(mut self, budget: &Budget) {
        while self.compile(budget) == Ok(true) {}
    }

    /// Does one round of bounding and sampling. Returns whether another could tell more.
    pub fn estimate(&mut self, budget: &Budget) -> bool {
        let is_open = |(part, numbers): &(&Part, &Numbers)| {
            let is_exact = |local| matches!(numbers.estimate(local), Marginal::Exact(_));
            let has_time = lock(&numbers.estimates).1 < self.timeout;
            !part.is_compiled() && has_time && !(0..part.questions.len()).all(is_exact)
        };
        let open: Vec<_> = self.solver.parts().filter(is_open).collect();
        for (position, (part, numbers)) in open.iter().enumerate() {
            let Some(mut estimator) = try_lock(&numbers.estimator) else { continue };
            let (problem, weights) = (&part.subproblem.problem, &numbers.weights);
            let estimator =
                estimator.get_or_insert_with(|| Estimator::new(problem.clone(), weights.clone()));
            let start = budget.now();
            estimator.refine(&budget.share(open.len() - position).turn(self.estimate_steps));
            lock(&numbers.estimates).0 = estimator.marginals();
            self.solver.plan.compiler.stats.add("estimate", budget.now() - start, []);
        }
        self.estimate_steps = self.estimate_steps.saturating_mul(2);
        let is_over = budget.check().is_err();
        if is_over {
            open.iter().for_each(|(_, numbers)| lock(&numbers.estimates).1 = self.timeout);
        }
        !open.is_empty() && !is_over
    }

    /// Returns whether it got to work on the subproblem.
    fn advance(
        &self,
        subproblem: &Subproblem,
        time: Duration,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let progress = try_lock(&subproblem.progress).filter(|_| subproblem.compiled().is_none());
        let Some(mut progress) = progress else { return Ok(false) };
        subproblem.take_up(time);
        let compiler = &self.solver.plan.compiler;
        let (start, steps, is_new) = (budget.now(), budget.spent(), progress.is_none());
        let compilation = progress
            .get_or_insert_with(|| Compilation::new(subproblem.problem.clone(), compiler.forced));
        let mut result = Ok(None);
        while matches!(result, Ok(None)) && compilation.steps() < self.compile_steps {
            result = compilation.advance(budget);
        }
        subproblem.bytes.store(compilation.bytes(), Relaxed);
        let counts = [("runs", usize::from(is_new)), ("steps", (budget.spent() - steps) as usize)];
        compiler.stats.add("compile", budget.now() - start, counts);
        match result {
            Ok(None) => return Ok(true),
            Ok(Some(compiled)) => {
                compiler.stats.add("compile", Duration::ZERO, compiled.sizes());
                subproblem.bytes.store(compiled.bytes(), Relaxed);
                subproblem.compiled.get_or_init(|| compiled);
            }
            Err(Stop::Memory) => {
                lock(&subproblem.limits).memory = Some(budget.memory());
                subproblem.bytes.store(0, Relaxed);
            }
            Err(stop) => return Err(stop),
        }
        *progress = None;
        Ok(true)
    }

    fn uncompiled(&self) -> impl Iterator<Item = &Subproblem> {
        let all = self.solver.plan.subproblems.iter().map(AsRef::as_ref);
        all.filter(|it: &&Subproblem| it.compiled().is_none())
    }

    fn time_for_each(&self) -> Duration {
        self.timeout / self.uncompiled().count().max(1) as u32
    }

    fn held(&self) -> usize {
        self.solver.plan.subproblems.iter().map(|it| it.held()).sum()
    }
}

impl Subproblem {
    fn held(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Whether it has not already failed within these limits, or nearly as much memory.
    fn may_fit(&self, time: Duration, memory: usize) -> bool {
        let tried = *lock(&self.limits);
        (!tried.is_out_of_time || time > tried.time)
            && tried.memory.is_none_or(|failed| memory > failed + failed / 8)
    }

    fn take_up(&self, time: Duration) {
        let mut tried = lock(&self.limits);
        (tried.time, tried.is_out_of_time, tried.memory) = (tried.time.max(time), false, None);
    }

    /// Frees the work so far, unless an attempt with more `time` is counting on it.
    fn give_up(&self, time: Duration) {
        let mut tried = lock(&self.limits);
        if time >= tried.time {
            (tried.time, tried.is_out_of_time) = (time, true);
            if let Some(mut progress) = try_lock(&self.progress) {
                *progress = None;
                self.bytes.store(0, Relaxed);
            }
        }
    }
}
