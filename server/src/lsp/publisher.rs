//! Keeps the editor's diagnostics and status in step with what is known.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use tower_lsp_server::ls_types::notification::{Notification, PublishDiagnostics};
use tower_lsp_server::ls_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use super::capabilities::Support;
use super::diagnostics::{Report, needs_whole_program};
use super::documents::Documents;
use super::outbox::Outbox;
use super::roots::{Current, Ending, Roots};
use problens_analysis::source::File;

/// How long a diagnostic that inference may yet confirm is left on show, so as not to flicker.
const GRACE: Duration = Duration::from_millis(100);

pub(super) struct Publisher {
    outbox: Outbox,
    support: Support,
    published: FxHashMap<File, PublishDiagnosticsParams>,
    /// The report of each program that `published` was made from.
    sources: FxHashMap<File, Arc<Report>>,
    statuses: FxHashMap<File, (Uri, Status)>,
    held_since: Option<Instant>,
}

#[derive(PartialEq, Eq)]
enum Status {
    Computing,
    Ready(&'static str),
    Error(String),
}

impl Publisher {
    pub(super) fn new(outbox: Outbox, support: Support) -> Self {
        let (published, sources, statuses) = Default::default();
        Self { outbox, support, published, sources, statuses, held_since: None }
    }

    pub(super) fn update(&mut self, roots: &Roots, documents: &Documents) {
        let would_flicker = roots.iter().any(|(file, root)| self.may_return(file, &root.current));
        let is_held =
            would_flicker && self.held_since.get_or_insert_with(Instant::now).elapsed() < GRACE;
        if !is_held {
            self.held_since = None;
            self.publish_diagnostics(roots, documents);
        }
        if self.support.status {
            self.publish_statuses(roots, documents);
        }
    }

    /// Whether publishing now would remove diagnostics that may be found again in a moment.
    fn may_return(&self, root: File, current: &Current) -> bool {
        let shown = self.sources.get(&root);
        current.ending.is_none() && shown.is_some_and(|it| it.exceeds(current.report.as_deref()))
    }

    fn publish_diagnostics(&mut self, roots: &Roots, documents: &Documents) {
        let reports =
            roots.iter().filter_map(|(file, root)| Some((file, root.current.report.clone()?)));
        let reports: FxHashMap<_, _> = reports.collect();
        let changed = changed_files(&self.sources, &reports);
        self.sources = reports;
        for file in changed {
            // A program's own diagnostics stay until it has been checked again.
            if roots.get(file).is_none_or(|root| root.current.report.is_some()) {
                self.publish(file, roots, documents);
            }
        }
    }

    fn publish(&mut self, file: File, roots: &Roots, documents: &Documents) {
        let Some(uri) = documents.uri(file) else { return };
        let version = documents.version(file).filter(|_| self.support.diagnostic_versions);
        let params = PublishDiagnosticsParams { uri, diagnostics: self.merged(file), version };
        let is_shown = roots.get(file).is_some() || !params.diagnostics.is_empty();
        let before = self.published.remove(&file);
        if before.as_ref().map_or(is_shown, |before| *before != params) {
            self.outbox.notify(PublishDiagnostics::METHOD, &params);
        }
        if is_shown {
            self.published.insert(file, params);
        }
    }

    /// What every open program says about `file`, without repeats.
    fn merged(&self, file: File) -> Vec<Diagnostic> {
        let lists =
            self.sources.iter().filter_map(|(&root, it)| Some((root, it.by_file.get(&file)?)));
        let is_consulted = lists.clone().any(|(root, _)| root != file);
        let mut all = Vec::new();
        for (root, list) in lists {
            // The program that consults a file knows better what is defined and what is used.
            let is_overruled =
                |it: &Diagnostic| is_consulted && root == file && needs_whole_program(it);
            all.extend(list.iter().filter(|it| !is_overruled(it)));
        }
        all.sort_by_key(|&it| (it.range.start, it.range.end, &it.message));
        all.dedup();
        all.into_iter().cloned().collect()
    }

    fn publish_statuses(&mut self, roots: &Roots, documents: &Documents) {
        for (_, (uri, status)) in self.statuses.extract_if(|file, _| roots.get(*file).is_none()) {
            if status == Status::Computing {
                send_status(&self.outbox, &uri, &Status::Ready("Closed"));
            }
        }
        for (file, root) in roots.iter() {
            let (shown, latest) = (self.sources.get(&file), root.current.report.as_ref());
            let is_published = shown.map(Arc::as_ptr) == latest.map(Arc::as_ptr);
            let status = if is_published { status(&root.current) } else { Status::Computing };
            if self.statuses.get(&file).is_none_or(|(_, before)| *before != status)
                && let Some(uri) = documents.uri(file)
            {
                send_status(&self.outbox, &uri, &status);
                self.statuses.insert(file, (uri, status));
            }
        }
    }
}

/// The files that are named by a report that only one side has.
fn changed_files(
    before: &FxHashMap<File, Arc<Report>>,
    after: &FxHashMap<File, Arc<Report>>,
) -> FxHashSet<File> {
    let mut changed = FxHashSet::default();
    for (side, other) in [(before, after), (after, before)] {
        for (root, report) in side {
            if other.get(root).is_none_or(|other| !Arc::ptr_eq(report, other)) {
                changed.extend(report.by_file.keys().chain([root]).copied());
            }
        }
    }
    changed
}

fn status(current: &Current) -> Status {
    match (&current.ending, current.report.as_ref().map_or(0, |report| report.errors)) {
        (Some(Ending::Panicked(message)), _) => Status::Error(message.clone()),
        (None, _) => Status::Computing,
        _ if !current.is_checked => Status::Computing,
        (Some(Ending::StoppedByUser), 0) => Status::Ready("Stopped until the next edit"),
        (_, 0) => Status::Ready("Up to date"),
        (_, 1) => Status::Error("1 error".to_owned()),
        (_, errors) => Status::Error(format!("{errors} errors")),
    }
}

fn send_status(outbox: &Outbox, uri: &Uri, status: &Status) {
    let (state, message) = match status {
        Status::Computing => ("computing", "Working out the probabilities"),
        Status::Ready(message) => ("ready", *message),
        Status::Error(message) => ("error", message.as_str()),
    };
    outbox.notify("problens/status", json!({"uri": uri, "state": state, "message": message}));
}
