//! Compiled forms and their counts, kept for as long as some solver uses them.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::Duration;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::budget::{Budget, Stop};
use crate::compile::{
    self, Circuit, Compilation, Compiled, CompiledForm, Counts, Event, Method, Problem,
};
use crate::estimate::{Estimator, Marginal};
use crate::lock::{lock, try_lock};
use crate::logic::OutcomeWeights;
use crate::real::Probability;
use crate::stats::StageLog;

/// What the solvers of one program, or of its successive versions, share.
///
/// A problem holds no names and no weights, so after an edit each part that is unchanged is found
/// here already compiled, and parts of the same shape are compiled once.
#[derive(Default)]
pub struct Compiler {
    pub stats: StageLog,
    /// Runs in place of the method that would be chosen, for measuring.
    pub(super) forced: Option<Method>,
    subproblems: WeakCache<Subproblem>,
}

impl Compiler {
    pub fn new(forced: Option<Method>) -> Self {
        Self { forced, ..Self::default() }
    }

    pub(super) fn subproblem(&self, problem: Problem) -> Arc<Subproblem> {
        let new = |problem, hash| Subproblem {
            problem: Arc::new(problem),
            hash,
            compiled: OnceLock::new(),
            progress: Mutex::default(),
            limits: Mutex::default(),
            bytes: AtomicUsize::new(0),
            conflict: OnceLock::new(),
            circuit: Mutex::default(),
            redundant: Default::default(),
            numbers: WeakCache::default(),
        };
        self.subproblems.get(problem, |it| &it.problem, new)
    }
}

/// One independent problem, and all that has been found out about it.
pub(super) struct Subproblem {
    pub(super) problem: Arc<Problem>,
    pub(super) hash: u64,
    pub(super) compiled: OnceLock<Compiled>,
    /// Locked for the whole of a round.
    pub(super) progress: Mutex<Option<Compilation>>,
    pub(super) limits: Mutex<Tried>,
    /// What the compilation or its result holds.
    pub(super) bytes: AtomicUsize,
    pub(super) conflict: OnceLock<Vec<usize>>,
    /// The last question that needed a diagram which the compiled form lacks, with that diagram.
    circuit: Mutex<Option<(usize, Arc<Circuit>)>>,
    /// Given all the other observations, and given only the earlier ones.
    pub(super) redundant: [OnceLock<Vec<usize>>; 2],
    numbers: WeakCache<Numbers>,
}

/// The limits that compiling has been tried under, so that it does not fail under them again.
#[derive(Clone, Copy, Default)]
pub(super) struct Tried {
    /// The most time that any attempt has been willing to spend on it.
    pub(super) time: Duration,
    pub(super) is_out_of_time: bool,
    /// The memory that it did not fit in, unless it has since been given more.
    pub(super) memory: Option<usize>,
}

/// What is known of a subproblem under one set of weights.
pub(super) struct Numbers {
    pub(super) weights: Arc<OutcomeWeights>,
    counts: OnceLock<Counts>,
    posteriors: OnceLock<Vec<Probability>>,
    /// Locked for the whole of a round.
    pub(super) estimator: Mutex<Option<Estimator>>,
    /// The estimator's latest results, and the timeout that it has used up.
    pub(super) estimates: Mutex<(Vec<Marginal>, Duration)>,
}

impl Subproblem {
    pub(super) fn compiled(&self) -> Option<&Compiled> {
        self.compiled.get()
    }

    /// Compiles it as decision diagrams if nothing has started on it, and they fit in the budget.
    pub(super) fn try_diagrams(&self, stats: &StageLog, budget: &Budget) {
        let is_new = |it: &MutexGuard<Option<_>>| it.is_none() && self.compiled().is_none();
        let Some(_progress) = try_lock(&self.progress).filter(is_new) else { return };
        let (start, steps) = (budget.now(), budget.spent());
        let result = compile::diagrams(&self.problem, budget);
        let counts =
            [("runs", result.is_ok().into()), ("steps", (budget.spent() - steps) as usize)];
        stats.add("compile", budget.now() - start, counts);
        if let Ok(compiled) = result {
            stats.add("compile", Duration::ZERO, compiled.sizes());
            self.bytes.store(compiled.bytes(), Ordering::Relaxed);
            self.compiled.get_or_init(|| compiled);
        }
    }

    /// A diagram of one question without its evidence, compiled by itself.
    pub(super) fn circuit(
        &self,
        question: usize,
        stats: &StageLog,
        budget: &Budget,
    ) -> Result<Arc<Circuit>, Stop> {
        if let Some((_, known)) = lock(&self.circuit).as_ref().filter(|it| it.0 == question) {
            return Ok(known.clone());
        }
        let (Problem { logic, questions, .. }, start) = (&*self.problem, budget.now());
        let circuit = compile::circuit(logic, &[vec![questions[question].literal]], budget);
        stats.add("compile", budget.now() - start, [("runs", 1)]);
        let circuit = Arc::new(circuit?);
        *lock(&self.circuit) = Some((question, circuit.clone()));
        Ok(circuit)
    }

    pub(super) fn numbers(&self, weights: OutcomeWeights) -> Arc<Numbers> {
        let new = |weights, _| Numbers {
            weights: Arc::new(weights),
            counts: OnceLock::new(),
            posteriors: OnceLock::new(),
            estimator: Mutex::default(),
            estimates: Mutex::default(),
        };
        self.numbers.get(weights, |it| &it.weights, new)
    }

    pub(super) fn counts<'a>(
        &self,
        numbers: &'a Numbers,
        stats: &StageLog,
        budget: &Budget,
    ) -> Option<&'a Counts> {
        let compiled = self.compiled()?;
        Some(numbers.counts.get_or_init(|| {
            let start = budget.now();
            let counts = compiled.counts(&numbers.weights, &budget.checkpoint());
            stats.add("count", budget.now() - start, [("runs", 1)]);
            counts
        }))
    }

    /// The probability of each outcome given all the evidence, which must be possible.
    pub(super) fn posteriors<'a>(
        &self,
        numbers: &'a Numbers,
        budget: &Budget,
    ) -> Option<&'a [Probability]> {
        let (compiled, weights) = (self.compiled()?, &numbers.weights);
        Some(numbers.posteriors.get_or_init(|| {
            let (_, likelihoods) =
                compiled.likelihoods(Event::Evidence, weights, &budget.checkpoint());
            weights.times(&likelihoods).shares(&self.problem.logic)
        }))
    }
}

impl Numbers {
    pub(super) fn estimate(&self, question: usize) -> Marginal {
        lock(&self.estimates).0.get(question).cloned().unwrap_or_else(Marginal::unknown)
    }
}

/// Finds values by a key that they hold, without keeping them alive.
struct WeakCache<T>(Mutex<HashTable<(u64, Weak<T>)>>);

impl<T> Default for WeakCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WeakCache<T> {
    fn get<Key: Hash + Eq>(
        &self,
        key: Key,
        key_of: impl Fn(&T) -> &Arc<Key>,
        new: impl FnOnce(Key, u64) -> T,
    ) -> Arc<T> {
        let hash = FxBuildHasher.hash_one(&key);
        let mut table = lock(&self.0);
        let mut alive = table.iter_hash(hash).filter_map(|(_, value)| value.upgrade());
        if let Some(known) = alive.find(|value| **key_of(value) == key) {
            return known;
        }
        if table.len() == table.capacity() {
            // Room for as many again, so that these sweeps take constant time per value.
            table.retain(|(_, value)| value.strong_count() > 0);
            let alive = table.len();
            table.reserve(alive, |entry| entry.0);
        }
        let value = Arc::new(new(key, hash));
        table.insert_unique(hash, (hash, Arc::downgrade(&value)), |entry| entry.0);
        value
    }
}
