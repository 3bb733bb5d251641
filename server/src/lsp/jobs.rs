//! Background work on open programs: which runs when.
//!
//! The file edited last goes first. Checks have places of their own, so they never wait for
//! inference, and long inference yields once to files that have not had a turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use problens_analysis::{CancellationToken, FileId, Inference, Result};

use super::diagnostics::Report;
use super::event::{Event, Events, Finding, JobId};
use super::outbox::Progress;
use super::roots::{Root, Roots};
use super::snapshot::Snapshot;
use super::worker::{self, Outcome};

/// How many jobs of each kind run at once.
const PLACES: usize = 2;
/// Inference that has run this long shows progress, and may have to yield.
const LONG: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Jobs {
    running: Vec<Job>,
    /// For each [`Kind`], the programs that may need it. Those that do not are dropped on sight.
    queues: [BTreeMap<Priority, FileId>; 2],
    last_id: JobId,
}

/// The least goes first. No two programs have the same.
type Priority = (bool, Reverse<u64>);

pub(super) struct Job {
    pub(super) id: JobId,
    pub(super) kind: Kind,
    pub(super) file: FileId,
    pub(super) progress: Option<Progress>,
    stamp: u64,
    started: Instant,
    token: CancellationToken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Check,
    Inference,
}

impl Jobs {
    /// Queues whatever a program lacks.
    pub(super) fn enqueue(&mut self, file: FileId, root: &Root) {
        for kind in [Kind::Inference, Kind::Check].into_iter().filter(|kind| kind.is_due(root)) {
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
        // An edit that changes nothing writes nothing, and so has cancelled nothing.
        self.running.iter().filter(|job| !job.is_current(roots)).for_each(Job::cancel);
        for kind in [Kind::Inference, Kind::Check] {
            while self.of(kind).count() < PLACES
                && let Some((file, root)) = self.next(kind, roots)
            {
                self.start(kind, file, root.current.stamp, events.clone(), snapshot());
                roots.begin(file);
            }
        }
        if self.next(Kind::Inference, roots).is_some_and(|(_, root)| !root.current.has_yielded) {
            self.make_room(roots);
        }
    }

    /// Whether it is not yet known what some program loads.
    pub(super) fn is_checking(&self) -> bool {
        self.of(Kind::Check).next().is_some()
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
        self.running.iter_mut().filter(|job| job.kind == Kind::Inference && job.is_long())
    }

    fn of(&self, kind: Kind) -> impl Iterator<Item = &Job> {
        self.running.iter().filter(move |job| job.kind == kind)
    }

    /// The first program in a queue that needs a job and has none.
    fn next<'a>(&mut self, kind: Kind, roots: &'a Roots) -> Option<(FileId, &'a Root)> {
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
    fn make_room(&self, roots: &mut Roots) {
        let recency = |job: &&Job| roots.get(job.file).map(|root| root.recency);
        if let Some(job) = self.of(Kind::Inference).min_by_key(recency).filter(|job| job.is_long())
            && let Some(root) = job.root(roots)
        {
            root.current.has_yielded = true;
            job.cancel();
        }
    }

    fn start(&mut self, kind: Kind, file: FileId, stamp: u64, events: Events, snapshot: Snapshot) {
        self.last_id = self.last_id.wrapping_add(1);
        let (id, token) = (self.last_id, snapshot.analysis.cancellation_token());
        let started = Instant::now();
        self.running.push(Job { id, kind, file, progress: None, stamp, started, token });
        tokio::task::spawn_blocking(move || {
            let found = |finding| drop(events.send(Event::Found(id, finding)));
            let outcome = worker::guard(move || {
                let result = match kind {
                    Kind::Check => check(&snapshot, file, found),
                    Kind::Inference => infer(&snapshot, file, found),
                };
                result.map_or(Outcome::Cancelled, |()| Outcome::Done)
            });
            events.send(Event::JobEnded(id, outcome)).ok();
        });
    }
}

impl Kind {
    fn is_due(self, root: &Root) -> bool {
        match self {
            Self::Check => !root.current.is_checked,
            Self::Inference => root.current.ending.is_none(),
        }
    }
}

fn priority(root: &Root) -> Priority {
    (root.current.has_yielded, Reverse(root.recency))
}

impl Job {
    fn is_current(&self, roots: &Roots) -> bool {
        roots.get(self.file).is_some_and(|root| root.current.stamp == self.stamp)
    }

    /// The job's program, unless it has changed since the job began.
    pub(super) fn root<'a>(&self, roots: &'a mut Roots) -> Option<&'a mut Root> {
        roots.get_mut(self.file).filter(|root| root.current.stamp == self.stamp)
    }

    pub(super) fn cancel(&self) {
        self.token.cancel();
    }

    fn is_long(&self) -> bool {
        self.started.elapsed() >= LONG
    }
}

fn check(snapshot: &Snapshot, root: FileId, found: impl Fn(Finding)) -> Result<()> {
    let analysis = &snapshot.analysis;
    let uses = analysis.dependencies(root)?;
    found(Finding::Checked(Report::new(snapshot, root, &uses, &analysis.diagnostics(root)?), uses));
    analysis.prepare(root)
}

fn infer(snapshot: &Snapshot, root: FileId, found: impl Fn(Finding)) -> Result<()> {
    let uses = snapshot.analysis.dependencies(root)?;
    let inferred = |inference: Arc<Inference>| {
        found(Finding::Inferred(
            Report::new(snapshot, root, &uses, &inference.diagnostics),
            inference,
        ));
    };
    snapshot.analysis.infer_with_progress(root, inferred).map(inferred)
}
