//! The thread that owns the database, and decides what happens next.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use tower_lsp_server::ls_types::{MessageType, ProgressToken, TextDocumentItem, Uri};

use super::capabilities::Support;
use super::disk::Disk;
use super::documents::Documents;
use super::event::{Event, Events, Finding, JobId, Need, Request};
use super::jobs::{Jobs, Kind};
use super::outbox::Outbox;
use super::publisher::Publisher;
use super::requests::Requests;
use super::roots::{Ending, Roots};
use super::snapshot::Snapshot;
use super::worker::{self, Outcome};
use super::{uri, workspace};
use problens_analysis::settings::Settings;
use problens_analysis::source::{Db, File};

/// How often the clock is consulted while jobs run.
const TICK: Duration = Duration::from_millis(25);

struct Owner {
    events: Events,
    outbox: Outbox,
    support: Support,
    settings: Settings,
    documents: Documents,
    disk: Disk,
    folders: Vec<PathBuf>,
    roots: Roots,
    jobs: Jobs,
    requests: Requests,
    publisher: Publisher,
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
        settings: Settings::default(),
        documents: Documents::new(support.encoding),
        disk: Disk::default(),
        folders: Vec::new(),
        roots: Roots::default(),
        jobs: Jobs::default(),
        requests: Requests::default(),
        last_bug: String::new(),
    };
    tokio::task::spawn_blocking(move || owner.run(&inbox));
    events
}

impl Owner {
    fn run(mut self, inbox: &Receiver<Event>) {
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
        if let Outcome::Panicked(message) = worker::guard(|| work(self)) {
            self.report_bug(message);
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Open(item) => self.open(item),
            Event::Change(params) => {
                let uri = params.text_document.uri.clone();
                let changed = self.documents.change(params);
                self.document_changed(&uri, changed);
            }
            Event::Close(uri) => self.close(&uri),
            Event::DiskChanged => self.disk.poll_soon(),
            Event::Configure(settings) => self.configure(settings),
            Event::Folders { added, removed } => {
                self.folders.retain(|folder| removed.iter().all(|it| uri::path(it) != *folder));
                self.folders.extend(added.iter().map(uri::path));
            }
            Event::Request(request) => {
                if request.need == Need::Workspace {
                    self.read_workspace();
                }
                self.requests.push(request);
            }
            Event::CancelRequest(id) => self.requests.cancel(id),
            Event::RequestEnded(request, outcome) => self.requests.end(request, outcome),
            Event::StopJob(id) => self.stop_job(id),
            Event::Found(id, finding) => self.record(id, finding),
            Event::JobEnded(id, outcome) => self.end_job(id, outcome),
        }
    }

    /// Starts whatever can start, and tells the editor what is new.
    fn advance(&mut self) {
        if self.disk.time_to_poll().is_zero() {
            self.disk.poll().into_iter().for_each(|file| self.reload(file));
        }
        let Self { documents, settings, support, roots, events, .. } = self;
        let (settings, support) = (*settings, *support);
        let snapshot = || Snapshot {
            documents: documents.clone(),
            settings,
            support,
            analysis: None,
            is_stopped: false,
        };
        self.jobs.schedule(roots, events, snapshot);
        self.publisher.update(roots, documents);
        self.requests.start(events, |request| snapshot_for(request, roots, snapshot()));
        if self.support.progress {
            self.show_progress();
        }
    }

    fn open(&mut self, item: TextDocumentItem) {
        let uri = item.uri.clone();
        let file = self.documents.open(item);
        self.document_changed(&uri, Some(file));
        let name = self.documents.name(file);
        if self.roots.get(file).is_none() && !name.to_lowercase().ends_with(".csv") {
            let advice = "set its language to probalog or problog, or start it with a #lang line";
            self.outbox
                .show(MessageType::INFO, format!("The dialect of {name} is not known: {advice}"));
        }
    }

    fn close(&mut self, uri: &Uri) {
        if let Some(file) = self.documents.program(uri) {
            self.documents.forget_results(file, self.settings.limits());
        }
        let closed = self.documents.close(uri);
        self.document_changed(uri, closed);
    }

    fn document_changed(&mut self, uri: &Uri, file: Option<File>) {
        let path = uri::path(uri);
        self.requests.outdate(|other| uri::path(other) == path);
        let Some(file) = file else { return };
        if self.documents.program(uri).is_some() {
            self.roots.touch(file);
        } else {
            self.roots.remove(file);
        }
        self.roots.invalidate(file);
        self.watch_disk();
        self.disk.poll_soon();
    }

    fn watch_disk(&mut self) {
        let files = self.roots.iter().flat_map(|(_, root)| root.files.iter().copied());
        self.disk.watch(files.filter_map(|file| Some((file, self.documents.path_on_disk(file)?))));
    }

    fn read_workspace(&mut self) {
        let paths = workspace::program_paths(&self.folders);
        self.documents.workspace = paths.iter().map(|path| self.documents.db.file(path)).collect();
        self.documents.workspace.clone().iter().for_each(|&file| self.reload(file));
    }

    fn reload(&mut self, file: File) {
        if self.documents.reload(file) {
            self.roots.invalidate(file);
        }
    }

    fn configure(&mut self, settings: Settings) {
        let before = std::mem::replace(&mut self.settings, settings);
        if before.limits() != settings.limits() {
            self.documents.cancel_all_work();
            self.roots.invalidate_if(|_, _| true);
        } else if before != settings {
            self.refresh_hints();
        }
    }

    fn record(&mut self, id: JobId, finding: Finding) {
        let Some(root) = self.jobs.get(id).and_then(|job| job.root(&mut self.roots)) else {
            return;
        };
        let Finding::Analyzed(_, analysis) = &finding else {
            root.record(finding);
            return self.watch_disk();
        };
        if root.current.ending.is_some() {
            return;
        }
        if analysis.is_final && analysis.printed != root.printed {
            root.printed.clone_from(&analysis.printed);
            if !root.printed.is_empty() {
                self.outbox.log(root.printed.trim_end().to_owned());
            }
        }
        root.record(finding);
        if root.shows_hints {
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

    fn end_job(&mut self, id: JobId, outcome: Outcome) {
        let (Some(job), Outcome::Panicked(message)) = (self.jobs.remove(id), outcome) else {
            return;
        };
        if let Some(root) = job.root(&mut self.roots) {
            root.current.report.get_or_insert_default();
            match job.kind {
                Kind::Check => root.current.is_checked = true,
                Kind::Inference => root.current.ending = Some(Ending::Panicked(message.clone())),
            }
        }
        self.refresh_hints();
        self.report_bug(message);
    }

    fn refresh_hints(&mut self) {
        if self.roots.take_shown_hints() && self.support.hint_refresh {
            self.outbox.refresh_hints();
        }
    }

    fn show_progress(&mut self) {
        for job in self.jobs.long().filter(|job| job.progress.is_none()) {
            let title = format!("Computing {}", self.documents.name(job.file));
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
    let file = request.document.as_ref().and_then(|uri| snapshot.documents.program(uri));
    let Some(root) = file.and_then(|file| roots.get_mut(file)) else { return Some(snapshot) };
    if request.need == Need::Inference {
        // An editor that cannot be told to ask again would keep an interim result for good.
        let has_interim = root.current.analysis.is_some() && snapshot.support.hint_refresh;
        // Until the check, a file that the program has just begun to read may be out of date.
        if !root.current.is_checked || root.current.ending.is_none() && !has_interim {
            return None;
        }
        root.shows_hints = true;
    }
    let is_stopped = matches!(root.current.ending, Some(Ending::StoppedByUser));
    Some(Snapshot { analysis: root.current.analysis.clone(), is_stopped, ..snapshot })
}
