//! What has been found out about one independent problem.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::{self, Compiled, Problem};
use problens_engine::estimate::Knowledge;
use problens_engine::real::Probability;

use super::value::Value;
use crate::lock::lock;

/// A problem with its circuit and its latest numbers.
///
/// How long to try compiling depends on the other problems and on the clock, not on the text.
/// So salsa decides how long a `Work` lives, and the scheduler fills it in.
#[derive(Debug)]
pub(super) struct Work {
    pub(super) problem: Arc<Problem>,
    compiled: OnceLock<Compiled>,
    attempts: Mutex<Attempts>,
    numbers: Mutex<Option<Arc<Numbers>>>,
    pub(super) conflict: OnceLock<Vec<usize>>,
    pub(super) redundant: OnceLock<Vec<usize>>,
}

/// The attempts to compile that failed.
#[derive(Clone, Copy, Debug, Default)]
struct Attempts {
    longest: Duration,
    /// Why the scheduler gave up. The end of a turn is no reason, since more turns were to come.
    given_up: Option<Stop>,
}

/// The answers under one set of probabilities.
#[derive(Debug)]
pub(super) struct Numbers {
    probabilities: Vec<f64>,
    pub(super) values: Vec<Value>,
    pub(super) source: Source,
    posteriors: OnceLock<Vec<Probability>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Circuit,
    /// An estimator that was still at work, or was cancelled.
    Interim,
    /// An estimator that had all its time.
    Settled,
}

impl Work {
    pub(super) fn new(problem: Arc<Problem>) -> Self {
        Self {
            problem,
            compiled: OnceLock::new(),
            attempts: Mutex::default(),
            numbers: Mutex::default(),
            conflict: OnceLock::new(),
            redundant: OnceLock::new(),
        }
    }

    pub(super) fn compiled(&self) -> Option<&Compiled> {
        self.compiled.get()
    }

    /// Why there is no circuit, if compiling was given up.
    pub(super) fn failure(&self) -> Option<Stop> {
        lock(&self.attempts).given_up.filter(|_| self.compiled().is_none())
    }

    /// Whether to compile. Once given up, only if `time` is well above what any attempt had.
    pub(super) fn deserves(&self, time: Duration) -> bool {
        let Attempts { longest, given_up } = *lock(&self.attempts);
        let may_succeed = |stop| stop == Stop::Time && longest < time.mul_f32(0.6);
        self.compiled().is_none() && given_up.is_none_or(may_succeed)
    }

    pub(super) fn compile(&self, budget: &Budget) -> Result<(), Stop> {
        let time = budget.time_left();
        let compiled =
            compile::compile(&self.problem, budget).inspect_err(|_| self.record_attempt(time))?;
        self.compiled.get_or_init(|| compiled);
        Ok(())
    }

    pub(super) fn record_attempt(&self, time: Duration) {
        let mut attempts = lock(&self.attempts);
        attempts.longest = attempts.longest.max(time);
    }

    pub(super) fn give_up(&self, stop: Stop) {
        lock(&self.attempts).given_up = Some(stop);
    }

    /// The best numbers there are for these probabilities. Counts only if they have changed.
    pub(super) fn numbers(&self, probabilities: &[f64]) -> Option<Arc<Numbers>> {
        let latest = lock(&self.numbers).clone().filter(|it| it.probabilities == probabilities);
        let Some(compiled) = self.compiled() else { return latest };
        latest.filter(|it| it.source == Source::Circuit).or_else(|| {
            let answers = compiled.answers(probabilities).into_iter();
            let values = answers.map(|it| it.map_or(Value::Contradicted, Value::Exact)).collect();
            Some(self.store(probabilities, values, Source::Circuit))
        })
    }

    /// Whether an estimator found every answer exactly, which shows the evidence to be possible.
    pub(super) fn is_answered_piecemeal(&self, probabilities: &[f64]) -> bool {
        let all_exact = |it: Arc<Numbers>| it.values.iter().all(|it| matches!(it, Value::Exact(_)));
        self.is_asked_under_all_evidence() && self.numbers(probabilities).is_some_and(all_exact)
    }

    pub(super) fn is_asked_under_all_evidence(&self) -> bool {
        let Problem { questions, evidence, .. } = &*self.problem;
        questions.iter().any(|question| question.given == evidence.len())
    }

    /// The probability of each outcome given all the evidence, if it is known exactly.
    pub(super) fn posteriors(&self, probabilities: &[f64]) -> Option<Vec<Probability>> {
        let compiled = self.compiled()?;
        let numbers = self.numbers(probabilities)?;
        Some(numbers.posteriors.get_or_init(|| compiled.posteriors(probabilities)).clone())
    }

    pub(super) fn store_estimates(
        &self,
        probabilities: &[f64],
        known: Vec<Knowledge>,
        source: Source,
    ) {
        let value = |known| match known {
            Knowledge::Exact(answer) => Value::Exact(answer),
            Knowledge::Estimate(estimate) => Value::Estimate(estimate),
        };
        self.store(probabilities, known.into_iter().map(value).collect(), source);
    }

    fn store(&self, probabilities: &[f64], values: Vec<Value>, source: Source) -> Arc<Numbers> {
        let (probabilities, posteriors) = (probabilities.to_vec(), OnceLock::new());
        let numbers = Arc::new(Numbers { probabilities, values, source, posteriors });
        *lock(&self.numbers) = Some(numbers.clone());
        numbers
    }
}
