//! Background work on open programs: which runs when.
//!
//! The file edited last goes first. Checks are counted apart, so they never wait for inference.
//! Long inference is preempted, once, if another file is still waiting for its first turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use problens_analysis::{CancellationToken, FileId, Inference, Result};

use super::diagnostics::Report;
use super::event::{Events, JobId, JobResult, ServerEvent};
use super::outbox::Progress;
use super::roots::{Root, Roots};
use super::snapshot::Snapshot;
use super::worker::{self, Exit};

/// How many jobs of each kind run at once.
const MAX_RUNNING: usize = 2;
/// Inference that has run this long shows progress, and may be preempted.
const LONG: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Jobs {
    running: Vec<Job>,
    /// For each [`JobKind`], the programs that may need it. Those that do not are dropped on sight.
    queues: [BTreeMap<Priority, FileId>; 2],
    last_id: JobId,
}

/// Whether a program was preempted, then how recently it was edited. The least goes first.
type Priority = (bool, Reverse<u64>);

pub(super) struct Job {
    pub(super) id: JobId,
    pub(super) kind: JobKind,
    pub(super) file: FileId,
    pub(super) progress: Option<Progress>,
    revision: u64,
    started: Instant,
    token: CancellationToken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JobKind {
    Check,
    Inference,
}

impl Jobs {
    /// Queues whatever a program lacks.
    pub(super) fn enqueue(&mut self, file: FileId, root: &Root) {
        for kind in
            [JobKind::Inference, JobKind::Check].into_iter().filter(|kind| kind.is_due(root))
        {
            self.queues[kind as usize].insert(priority(root), file);
        }
    }

    /// Cancels the jobs on old texts, and starts as many others as there is room for.
    pub(super) fn schedule(
        &mut self,
        roots: &mut Roots,
        events: &Events,
        snapshot: impl Fn() -> Snapshot,
    ) {
        // An edit that leaves the text as it was does not cancel the jobs that it outdates.
        self.running.iter().filter(|job| !job.is_current(roots)).for_each(Job::cancel);
        for kind in [JobKind::Inference, JobKind::Check] {
            while self.of(kind).count() < MAX_RUNNING
                && let Some((file, root)) = self.next(kind, roots)
            {
                self.start(kind, file, root.current.revision, events.clone(), snapshot());
                roots.begin(file);
            }
        }
        if self.next(JobKind::Inference, roots).is_some_and(|(_, root)| !root.current.was_preempted)
        {
            self.preempt(roots);
        }
    }

    /// Whether it is not yet known what some program loads.
    pub(super) fn is_checking(&self) -> bool {
        self.of(JobKind::Check).next().is_some()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(super) fn get(&self, id: JobId) -> Option<&Job> {
        self.running.iter().find(|job| job.id == id)
    }

    pub(super) fn remove(&mut self, id: JobId) -> Option<Job> {
        self.running.extract_if(.., |job| job.id == id).next()
    }

    pub(super) fn long(&mut self) -> impl Iterator<Item = &mut Job> {
        self.running.iter_mut().filter(|job| job.kind == JobKind::Inference && job.is_long())
    }

    fn of(&self, kind: JobKind) -> impl Iterator<Item = &Job> {
        self.running.iter().filter(move |job| job.kind == kind)
    }

    /// The first program in a queue that needs a job and has none.
    fn next<'a>(&mut self, kind: JobKind, roots: &'a Roots) -> Option<(FileId, &'a Root)> {
        loop {
            let is_idle = |file: FileId| self.of(kind).all(|job| job.file != file);
            let (&place, &file) = self.queues[kind as usize].iter().find(|it| is_idle(*it.1))?;
            match roots.get(file).filter(|root| kind.is_due(root) && priority(root) == place) {
                Some(root) => return Some((file, root)),
                None => self.queues[kind as usize].remove(&place),
            };
        }
    }

    /// Cancels the inference on the file that was edited least recently, once it is long.
    fn preempt(&self, roots: &mut Roots) {
        let recency = |job: &&Job| roots.get(job.file).map(|root| root.recency);
        if let Some(job) =
            self.of(JobKind::Inference).min_by_key(recency).filter(|job| job.is_long())
            && let Some(root) = job.root(roots)
        {
            root.current.was_preempted = true;
            job.cancel();
        }
    }

    fn start(
        &mut self,
        kind: JobKind,
        file: FileId,
        revision: u64,
        events: Events,
        snapshot: Snapshot,
    ) {
        self.last_id = self.last_id.wrapping_add(1);
        let (id, token) = (self.last_id, snapshot.analysis.cancellation_token());
        let started = Instant::now();
        self.running.push(Job { id, kind, file, progress: None, revision, started, token });
        tokio::task::spawn_blocking(move || {
            let found = |result| drop(events.send(ServerEvent::Found(id, result)));
            let exit = worker::guard(move || {
                let result = match kind {
                    JobKind::Check => check(&snapshot, file, found),
                    JobKind::Inference => infer(&snapshot, file, found),
                };
                result.map_or(Exit::Cancelled, |()| Exit::Done)
            });
            events.send(ServerEvent::JobEnded(id, exit)).ok();
        });
    }
}

impl JobKind {
    fn is_due(self, root: &Root) -> bool {
        match self {
            Self::Check => !root.current.is_checked,
            Self::Inference => root.current.ending.is_none(),
        }
    }
}

fn priority(root: &Root) -> Priority {
    (root.current.was_preempted, Reverse(root.recency))
}

impl Job {
    pub(super) fn is_current(&self, roots: &Roots) -> bool {
        roots.get(self.file).is_some_and(|root| root.current.revision == self.revision)
    }

    /// The job's program, unless it has changed since the job began.
    pub(super) fn root<'a>(&self, roots: &'a mut Roots) -> Option<&'a mut Root> {
        roots.get_mut(self.file).filter(|root| root.current.revision == self.revision)
    }

    pub(super) fn cancel(&self) {
        self.token.cancel();
    }

    fn is_long(&self) -> bool {
        self.started.elapsed() >= LONG
    }
}

fn check(snapshot: &Snapshot, root: FileId, found: impl Fn(JobResult)) -> Result<()> {
    let analysis = &snapshot.analysis;
    let uses = analysis.dependencies(root)?;
    let report = Report::new(snapshot, root, &uses, &analysis.diagnostics(root)?);
    found(JobResult { report, uses, inference: None });
    analysis.prepare(root)
}

fn infer(snapshot: &Snapshot, root: FileId, found: impl Fn(JobResult)) -> Result<()> {
    let uses = snapshot.analysis.dependencies(root)?;
    let inferred = |inference: Arc<Inference>| {
        let report = Report::new(snapshot, root, &uses, &inference.diagnostics);
        found(JobResult { report, uses: uses.clone(), inference: Some(inference) });
    };
    snapshot.analysis.infer_with_progress(root, inferred).map(inferred)
}
