//! Shares time and the two cores between independent problems.
//!
//! Problems take turns of growing length, smallest first, so an easy one never waits long for
//! a hard one. Once compiling has gone on for a while, an estimator runs beside it.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use problens_engine::budget::{Budget, Clock, Stop};
use problens_engine::estimate::{Estimator, Knowledge};

use super::work::{Source, Work};
use crate::lock::lock;

const FIRST_TURN: Duration = Duration::from_millis(40);
/// How often the calling thread looks for cancellation.
const POLL: Duration = Duration::from_millis(4);
const FIRST_REPORT: Duration = Duration::from_millis(150);
const BETWEEN_REPORTS: Duration = Duration::from_millis(300);

/// A problem with the probabilities of its outcomes.
pub(super) struct Job<'a> {
    pub(super) work: &'a Work,
    pub(super) probabilities: Vec<f64>,
}

/// When to fall back on bounds and samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Estimating {
    /// Someone is watching, and would rather see something.
    Soon,
    /// Only the end result is shown, so spare the effort while compiling may well succeed.
    Late,
    Never,
}

/// Works on the jobs until they are done or the budget ends, calling `report` when there is
/// news and the end is not yet in sight.
pub(super) fn run(jobs: &[Job], estimating: Estimating, budget: &Budget, report: &mut dyn FnMut()) {
    let scheduler = Scheduler::new(jobs, estimating, budget);
    if scheduler.open.load(Relaxed) == 0 && scheduler.unknown.is_empty() {
        return;
    }
    thread::scope(|scope| {
        // Also when cancellation unwinds through here, or the scope would wait for the workers.
        let _dismiss = Dismiss(&scheduler.is_dismissed);
        scheduler.supervise(scope, budget, report);
    });
}

struct Scheduler<'a> {
    queue: Mutex<VecDeque<(&'a Work, Duration)>>,
    /// How many problems are queued or being compiled.
    open: AtomicUsize,
    /// The jobs that need estimates unless they compile.
    unknown: Vec<&'a Job<'a>>,
    start: Instant,
    time: Duration,
    estimate_after: Duration,
    lanes: usize,
    memory: usize,
    has_news: AtomicBool,
    is_dismissed: AtomicBool,
}

struct Dismiss<'a>(&'a AtomicBool);

impl Drop for Dismiss<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// What a dismissed worker unwinds with.
struct Dismissed;

impl<'a> Scheduler<'a> {
    fn new(jobs: &'a [Job<'a>], estimating: Estimating, budget: &Budget) -> Self {
        let time = budget.time_left();
        let mut missing: Vec<_> = jobs.iter().filter(|job| job.work.compiled().is_none()).collect();
        missing.sort_by_key(|job| job.work.problem.logic.rule_count());
        // Turns grow fourfold, so with company a problem's longest may be this much shorter.
        let longest_turn = if missing.len() > 2 { time / 4 / missing.len() as u32 } else { time };
        let queued = missing.iter().filter(|job| job.work.deserves(longest_turn));
        let queue: VecDeque<_> = queued.map(|job| (job.work, FIRST_TURN)).collect();
        missing.retain(|job| {
            let numbers = job.work.numbers(&job.probabilities);
            estimating != Estimating::Never && numbers.is_none_or(|it| it.source != Source::Settled)
        });
        let patience =
            if estimating == Estimating::Soon { FIRST_REPORT } else { Duration::from_secs(5) };
        Self {
            open: AtomicUsize::new(queue.len()),
            lanes: queue.len().clamp(1, 2),
            queue: Mutex::new(queue),
            unknown: missing,
            start: Instant::now(),
            time,
            estimate_after: patience.min(time / 4),
            memory: budget.memory(),
            has_news: AtomicBool::new(true),
            is_dismissed: AtomicBool::new(false),
        }
    }

    fn supervise<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        budget: &Budget,
        report: &mut dyn FnMut(),
    ) {
        let (ended, endings) = channel();
        self.spawn(scope, &ended, Self::compile);
        let (mut compilers, mut is_estimating) = (1, false);
        let (mut running, mut next_report) = (1, FIRST_REPORT);
        loop {
            match endings.recv_timeout(POLL) {
                Ok(Ok(Ending::AllKnown)) => return,
                Ok(Ok(Ending::Done)) => running -= 1,
                Ok(Err(panic)) => resume_unwind(panic),
                Err(_) => {}
            }
            // The workers watch the clock themselves; this is for cancellation.
            let _ = budget.check();
            let is_needed = self.unknown.iter().any(|job| job.work.compiled().is_none());
            if compilers < self.lanes && !lock(&self.queue).is_empty() {
                self.spawn(scope, &ended, Self::compile);
                (compilers, running) = (compilers + 1, running + 1);
            }
            if is_needed
                && !is_estimating
                && (running == 0 || self.start.elapsed() >= self.estimate_after)
            {
                self.spawn(scope, &ended, Self::estimate);
                (is_estimating, running) = (true, running + 1);
            }
            if running == 0 || !is_needed && self.open.load(Relaxed) == 0 {
                return;
            }
            if self.start.elapsed() >= next_report && self.has_news.swap(false, Relaxed) {
                report();
                next_report = self.start.elapsed() + BETWEEN_REPORTS;
            }
        }
    }

    fn spawn<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        ended: &Sender<thread::Result<Ending>>,
        task: fn(&Self, Clock) -> Ending,
    ) {
        let ended = ended.clone();
        let checkpoint = || {
            if self.is_dismissed.load(Relaxed) {
                resume_unwind(Box::new(Dismissed));
            }
            crate::clock::now()
        };
        scope.spawn(move || {
            let ending =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| task(self, &checkpoint)));
            // Nobody listens to a worker that was dismissed.
            let _ = ended.send(ending);
        });
    }

    fn budget<'b>(&self, memory: usize, checkpoint: Clock<'b>) -> Budget<'b> {
        Budget::new(self.time.saturating_sub(self.start.elapsed()), memory, checkpoint)
    }

    fn compile(&self, checkpoint: Clock) -> Ending {
        let budget = self.budget(self.memory / 4 * 3 / self.lanes, checkpoint);
        while let Some((work, turn)) = self.next_turn() {
            let has_company = self.open.load(Relaxed) > self.lanes;
            let result =
                work.compile(&budget.at_most(if has_company { turn } else { Duration::MAX }));
            self.has_news.fetch_or(result.is_ok(), Relaxed);
            match result {
                Ok(()) => {}
                Err(Stop::Time) if budget.check().is_ok() => {
                    lock(&self.queue).push_back((work, turn.saturating_mul(4)));
                    continue;
                }
                Err(stop) => work.give_up(stop),
            }
            self.open.fetch_sub(1, Relaxed);
        }
        Ending::Done
    }

    fn next_turn(&self) -> Option<(&'a Work, Duration)> {
        lock(&self.queue).pop_front()
    }

    fn estimate(&self, checkpoint: Clock) -> Ending {
        let budget = self.budget(self.memory / 4, checkpoint);
        let wanted =
            |job: &Job| job.work.compiled().is_none() && !job.work.problem.questions.is_empty();
        let jobs = self.unknown.iter().copied().filter(|job| wanted(job));
        let mut open: Vec<_> =
            jobs.map(|job| (job, Estimator::new(&job.work.problem, &job.probabilities))).collect();
        let mut round = FIRST_REPORT;
        while !open.is_empty() {
            let is_last = budget.time_left() < round.saturating_mul(2);
            let (this_round, mut waiting) =
                (if is_last { budget.clone() } else { budget.at_most(round) }, open.len());
            open.retain_mut(|(job, estimator)| {
                estimator.refine(&this_round.share(waiting));
                waiting -= 1;
                let known = estimator.knowledge();
                let is_settled =
                    is_last || known.iter().all(|it| matches!(it, Knowledge::Exact(_)));
                let source = if is_settled { Source::Settled } else { Source::Interim };
                job.work.store_estimates(&job.probabilities, known, source);
                !is_settled && wanted(job)
            });
            self.has_news.store(true, Relaxed);
            round = round.saturating_mul(2);
        }
        if self.unknown.iter().all(|job| job.is_answered()) {
            Ending::AllKnown
        } else {
            Ending::Done
        }
    }
}

enum Ending {
    Done,
    /// The estimator found every answer exactly, so compiling need not go on.
    AllKnown,
}

impl Job<'_> {
    fn is_answered(&self) -> bool {
        self.work.compiled().is_some() || self.work.is_answered_piecemeal(&self.probabilities)
    }
}
