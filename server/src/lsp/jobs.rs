//! Background work on open programs: which runs when.
//!
//! The file edited last goes first. Checks have places of their own, so they never wait for
//! inference, and long inference yields once to files that have not had a turn.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use salsa::{CancellationToken, Database as _};

use super::diagnostics::Report;
use super::event::{Event, Events, Finding, JobId};
use super::outbox::Progress;
use super::roots::{Root, Roots};
use super::snapshot::Snapshot;
use super::worker;
use problens_analysis::inference::{self, Analysis};
use problens_analysis::source::{self, File};
use problens_analysis::{checks, editing};

/// How many jobs of each kind run at once.
const PLACES: usize = 2;
/// Inference that has run this long shows progress, and may have to yield.
const LONG: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Jobs {
    running: Vec<Job>,
    last_id: JobId,
}

pub(super) struct Job {
    pub(super) id: JobId,
    pub(super) kind: Kind,
    pub(super) file: File,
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
    pub(super) fn schedule(
        &mut self,
        roots: &mut Roots,
        events: &Events,
        snapshot: impl Fn() -> Snapshot,
    ) {
        // An edit that changes nothing writes nothing, and so has cancelled nothing.
        self.running.iter().filter(|job| job.root(roots).is_none()).for_each(Job::cancel);
        for kind in [Kind::Inference, Kind::Check] {
            while self.of(kind).count() < PLACES
                && let Some((file, root)) = self.next(kind, roots)
            {
                self.start(kind, file, root.current.stamp, events.clone(), snapshot());
            }
        }
        if self.next(Kind::Inference, roots).is_some_and(|(_, root)| !root.current.has_yielded) {
            self.make_room(roots);
        }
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

    fn next<'a>(&self, kind: Kind, roots: &'a Roots) -> Option<(File, &'a Root)> {
        let is_due = |(file, root): &(File, &Root)| {
            let is_done = match kind {
                Kind::Check => root.current.is_checked,
                Kind::Inference => root.current.ending.is_some(),
            };
            !is_done && self.of(kind).all(|job| job.file != *file)
        };
        let due = roots.iter().filter(is_due);
        due.min_by_key(|(_, root)| (root.current.has_yielded, Reverse(root.recency)))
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

    fn start(&mut self, kind: Kind, file: File, stamp: u64, events: Events, snapshot: Snapshot) {
        self.last_id = self.last_id.wrapping_add(1);
        let (id, token) = (self.last_id, snapshot.db().cancellation_token());
        let started = Instant::now();
        self.running.push(Job { id, kind, file, progress: None, stamp, started, token });
        tokio::task::spawn_blocking(move || {
            let found = |finding| drop(events.send(Event::Found(id, finding)));
            let outcome = worker::run(snapshot, |snapshot| match kind {
                Kind::Check => check(snapshot, file, found),
                Kind::Inference => infer(snapshot, file, found),
            });
            events.send(Event::JobEnded(id, outcome)).ok();
        });
    }
}

impl Job {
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

fn check(snapshot: &Snapshot, root: File, found: impl Fn(Finding)) {
    let report = Report::new(snapshot, root, &checks::diagnostics(snapshot.db(), root));
    found(Finding::Checked(report, source::dependencies(snapshot.db(), root).to_vec()));
    editing::prepare(snapshot.db(), root);
}

fn infer(snapshot: &Snapshot, root: File, found: impl Fn(Finding)) {
    let mut analyzed = |analysis: Arc<Analysis>| {
        found(Finding::Analyzed(Report::new(snapshot, root, &analysis.diagnostics), analysis));
    };
    let limits = snapshot.settings.limits();
    let analysis = inference::analyze(snapshot.db(), root, limits, Some(&mut analyzed));
    analyzed(analysis);
}
