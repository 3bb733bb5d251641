//! The thread that owns the files, and decides what happens next.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use problens_analysis::{FileId, Settings};
use tower_lsp_server::ls_types::{MessageType, ProgressToken, TextDocumentItem, Uri};

use super::documents::Documents;
use super::event::{Events, JobId, JobResult, Need, Request, ServerEvent};
use super::jobs::{JobKind, Jobs};
use super::outbox::Outbox;
use super::poller::Poller;
use super::publisher::Publisher;
use super::requests::Requests;
use super::roots::{Ending, Roots};
use super::snapshot::Snapshot;
use super::support::Support;
use super::uri::{self, Key};
use super::worker::{self, Exit};
use super::workspace;

/// How often the clock is consulted while jobs run.
const TICK: Duration = Duration::from_millis(25);

struct Owner {
    events: Events,
    outbox: Outbox,
    support: Support,
    documents: Documents,
    disk: Poller,
    folders: Vec<PathBuf>,
    roots: Roots,
    jobs: Jobs,
    requests: Requests,
    publisher: Publisher,
    /// Kept until it is clear whether a program loads them, and so whether to warn of their dialect.
    newly_opened: Vec<FileId>,
    last_bug: String,
}

/// Starts the thread. It must be called on the runtime.
pub(super) fn spawn(outbox: Outbox, support: Support) -> Events {
    let (events, inbox) = mpsc::channel();
    let owner = Owner {
        events: events.clone(),
        publisher: Publisher::new(outbox.clone(), support),
        outbox,
        support,
        documents: Documents::new(support),
        disk: Poller::default(),
        folders: Vec::new(),
        roots: Roots::default(),
        jobs: Jobs::default(),
        requests: Requests::default(),
        newly_opened: Vec::new(),
        last_bug: String::new(),
    };
    tokio::task::spawn_blocking(move || owner.run(&inbox));
    events
}

impl Owner {
    fn run(mut self, inbox: &Receiver<ServerEvent>) {
        loop {
            let patience = if self.jobs.is_idle() { self.disk.time_to_poll() } else { TICK };
            // All that has arrived is applied first, so a burst of edits starts work once.
            for event in inbox.recv_timeout(patience).into_iter().chain(inbox.try_iter()) {
                self.guarded(|owner| owner.handle(event));
            }
            self.guarded(Self::advance);
        }
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if let Exit::Panicked(message) = worker::guard(|| {
            work(self);
            Exit::Done
        }) {
            self.report_bug(message);
        }
    }

    fn handle(&mut self, event: ServerEvent) {
        match event {
            ServerEvent::Open(item) => self.open(item),
            ServerEvent::Change(params) => {
                let uri = params.text_document.uri.clone();
                let changed = self.documents.change(params);
                self.document_changed(&uri, changed);
            }
            ServerEvent::Close(uri) => self.close(&uri),
            ServerEvent::DiskChanged => self.disk.poll_soon(),
            ServerEvent::Configure(settings) => self.configure(settings),
            ServerEvent::Folders { added, removed } => {
                self.folders.retain(|folder| removed.iter().all(|it| uri::path(it) != *folder));
                self.folders.extend(added.iter().map(uri::path));
            }
            ServerEvent::Request(request) => {
                match request.need {
                    Need::LoadedFiles => self.poll_disk(),
                    Need::Workspace => self.read_workspace(),
                    Need::Text | Need::Inference => {}
                }
                self.requests.push(request);
            }
            ServerEvent::CancelRequest(id) => self.requests.cancel(id),
            ServerEvent::RequestEnded(request, exit) => self.requests.end(request, exit),
            ServerEvent::StopJob(id) => self.stop_job(id),
            ServerEvent::Found(id, result) => self.record(id, result),
            ServerEvent::JobEnded(id, exit) => self.end_job(id, exit),
        }
    }

    /// Starts whatever can start, and tells the editor what is new.
    fn advance(&mut self) {
        if self.roots.take_uses_changed() {
            self.follow_loaded_files();
        }
        if self.disk.time_to_poll().is_zero() {
            self.poll_disk();
        }
        let Self { documents, roots, events, .. } = self;
        let changed = roots.take_changed();
        let shows_old_hints = changed.iter().any(|&file| roots.shows_old_hints(file));
        for (file, root) in changed.iter().filter_map(|&file| Some((file, roots.get(file)?))) {
            self.jobs.enqueue(file, root);
        }
        self.jobs.schedule(roots, events, || documents.snapshot());
        self.publisher.update(changed, roots, &documents.snapshot());
        self.requests.start(events, |request| snapshot_for(request, roots, documents.snapshot()));
        if shows_old_hints {
            self.refresh_hints();
        }
        if self.support.progress {
            self.show_progress();
        }
        if !self.jobs.is_checking() {
            self.report_unknown_dialects();
        }
    }

    fn open(&mut self, item: TextDocumentItem) {
        let uri = item.uri.clone();
        let file = self.documents.open(item);
        self.document_changed(&uri, Some(file));
        self.roots.opened_or_closed(file);
        self.newly_opened.push(file);
    }

    fn report_unknown_dialects(&mut self) {
        for file in std::mem::take(&mut self.newly_opened) {
            if self.documents.is_of_unknown_kind(file) && self.roots.users_of(file).next().is_none()
            {
                let name = self.documents.host.analysis().name(file);
                let advice =
                    "set its language to probalog or problog, or start it with a #lang line";
                let message = format!("The dialect of {name} is not known: {advice}");
                self.outbox.show(MessageType::INFO, message);
            }
        }
    }

    fn close(&mut self, uri: &Uri) {
        let closed = self.documents.close(uri);
        self.document_changed(uri, closed);
        closed.into_iter().for_each(|file| self.roots.opened_or_closed(file));
    }

    fn document_changed(&mut self, uri: &Uri, file: Option<FileId>) {
        let key = Key::of(uri);
        self.requests.outdate(|other| Key::of(other) == key);
        let Some(file) = file else { return };
        if self.documents.snapshot().analysis.is_program(file) {
            self.roots.touch(file);
        } else {
            self.roots.remove(file);
        }
        self.roots.invalidate(file);
        self.disk.poll_soon();
    }

    /// Watches the loaded files that no buffer holds, and tells the editor which are loaded.
    fn follow_loaded_files(&mut self) {
        let snapshot = self.documents.snapshot();
        let on_disk = |(file, _)| Some((file, snapshot.path_on_disk(file)?.to_owned()));
        self.disk.watch(self.roots.uses().filter_map(on_disk));
        self.publisher.publish_loaded_files(&self.roots, &snapshot);
    }

    fn poll_disk(&mut self) {
        self.disk.poll().into_iter().for_each(|file| self.reload(file));
    }

    fn read_workspace(&mut self) {
        let paths = workspace::program_paths(&self.folders);
        let loaded = self.roots.uses().map(|(file, _)| file);
        let files: Vec<_> =
            loaded.chain(self.documents.host.set_workspace(&paths).iter().copied()).collect();
        files.into_iter().for_each(|file| self.reload(file));
    }

    fn reload(&mut self, file: FileId) {
        if self.documents.host.reload(file) {
            self.roots.invalidate(file);
        }
    }

    fn configure(&mut self, settings: Settings) {
        let before = *self.documents.host.analysis().settings();
        self.documents.host.set_settings(settings);
        if before.limits() != settings.limits() {
            self.roots.invalidate_all();
        } else if before != settings {
            self.refresh_hints();
        }
    }

    fn record(&mut self, id: JobId, JobResult { report, uses, inference }: JobResult) {
        let Some(job) = self.jobs.get(id).filter(|job| job.is_current(&self.roots)) else { return };
        self.roots.set_uses(job.file, uses);
        let Some(inference) = inference else { return self.roots.checked(job.file, report) };
        let Some(root) = job.root(&mut self.roots).filter(|it| it.current.ending.is_none()) else {
            return;
        };
        if inference.is_final && inference.printed != root.printed {
            root.printed.clone_from(&inference.printed);
            if !root.printed.is_empty() {
                self.outbox.log(root.printed.trim_end().to_owned());
            }
        }
        root.current.ending = inference.is_final.then_some(Ending::Finished);
        (root.current.report, root.current.inference) = (Some(Arc::new(report)), Some(inference));
        if self.roots.showing_hints.contains(&job.file) {
            self.refresh_hints();
        }
    }

    fn stop_job(&mut self, id: JobId) {
        if let Some(job) = self.jobs.get(id)
            && let Some(root) = job.root(&mut self.roots)
        {
            root.current.ending.get_or_insert(Ending::StoppedByUser);
            job.cancel();
            self.refresh_hints();
        }
    }

    fn end_job(&mut self, id: JobId, exit: Exit) {
        let (Some(job), Exit::Panicked(message)) = (self.jobs.remove(id), exit) else {
            return;
        };
        if let Some(root) = job.root(&mut self.roots) {
            root.current.report.get_or_insert_default();
            match job.kind {
                JobKind::Check => root.current.is_checked = true,
                JobKind::Inference => root.current.ending = Some(Ending::Panicked(message.clone())),
            }
        }
        self.refresh_hints();
        self.report_bug(message);
    }

    fn refresh_hints(&mut self) {
        if !std::mem::take(&mut self.roots.showing_hints).is_empty() && self.support.hint_refresh {
            self.outbox.refresh_hints();
        }
    }

    fn show_progress(&mut self) {
        for job in self.jobs.long().filter(|job| job.progress.is_none()) {
            let title = format!("Computing {}", self.documents.host.analysis().name(job.file));
            job.progress = Some(self.outbox.progress(ProgressToken::Number(job.id), title));
        }
    }

    /// Shows a message once, not at every keystroke.
    fn report_bug(&mut self, message: String) {
        if self.last_bug != message {
            self.outbox.show(MessageType::ERROR, message.clone());
            self.last_bug = message;
        }
    }
}

/// The snapshot to answer `request` on, or `None` while it waits for inference.
fn snapshot_for(request: &Request, roots: &mut Roots, snapshot: Snapshot) -> Option<Snapshot> {
    let file = request.document.as_ref().and_then(|uri| snapshot.program(uri));
    let Some(root) = file.and_then(|file| roots.get(file)) else { return Some(snapshot) };
    let is_stopped = matches!(root.current.ending, Some(Ending::StoppedByUser));
    let inference = root.current.inference.clone();
    // Until the check, a file that the program has just begun to read may be out of date.
    if request.need != Need::Text && !root.current.is_checked {
        return None;
    } else if request.need == Need::Inference {
        // An editor that cannot be told to ask again would keep an interim result for good.
        let has_interim = inference.is_some() && snapshot.support.hint_refresh;
        if root.current.ending.is_none() && !has_interim {
            return None;
        }
        roots.showing_hints.extend(file);
    }
    Some(Snapshot { inference, is_stopped, ..snapshot })
}
