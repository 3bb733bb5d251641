//! Keeps the editor's diagnostics, statuses and list of loaded files in step with what is known.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use problens_analysis::{Dependency, FileId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tower_lsp_server::ls_types::notification::{Notification, PublishDiagnostics};
use tower_lsp_server::ls_types::{Diagnostic, Position, PublishDiagnosticsParams, Uri};

use super::diagnostics::{Report, needs_whole_program};
use super::outbox::Outbox;
use super::roots::{Current, Ending, Roots};
use super::snapshot::Snapshot;
use super::support::Support;

/// After an edit, how long the old diagnostics stay while inference may find them again.
/// Removing them at once would make them flicker.
const GRACE: Duration = Duration::from_millis(100);

pub(super) struct Publisher {
    outbox: Outbox,
    support: Support,
    published: FxHashMap<FileId, PublishDiagnosticsParams>,
    /// The report of each program that `published` was made from.
    sources: FxHashMap<FileId, Arc<Report>>,
    /// What `sources` say of the files that they load.
    from_loaders: FxHashMap<FileId, Reported>,
    /// The programs whose report may differ from the one in `sources`.
    unpublished: FxHashSet<FileId>,
    /// Those of them that would lose a diagnostic which may be found again in a moment.
    flickering: FxHashSet<FileId>,
    held_since: Option<Instant>,
    statuses: FxHashMap<FileId, (Uri, ProgramStatus)>,
    loaded_files: LoadedFiles,
}

/// What the programs that load a file say of it.
#[derive(Default)]
struct Reported {
    programs: isize,
    /// Each diagnostic, with the number of times that it is reported.
    diagnostics: BTreeMap<(Position, Position, String), (Diagnostic, isize)>,
}

#[derive(PartialEq, Eq)]
enum ProgramStatus {
    Computing,
    Ready(&'static str),
    Error(String),
}

/// The parameters of `problens/status`.
#[derive(Serialize)]
struct StatusParams<'a> {
    uri: &'a Uri,
    state: &'static str,
    message: &'a str,
}

/// The parameters of `problens/loadedFiles`.
#[derive(Default, PartialEq, Serialize)]
struct LoadedFiles {
    programs: Vec<Uri>,
    tables: Vec<Uri>,
}

impl Publisher {
    pub(super) fn new(outbox: Outbox, support: Support) -> Self {
        let (published, sources, from_loaders, unpublished, flickering) = Default::default();
        let (held_since, statuses, loaded_files) = Default::default();
        Self {
            outbox,
            support,
            published,
            sources,
            from_loaders,
            unpublished,
            flickering,
            held_since,
            statuses,
            loaded_files,
        }
    }

    /// Tells the editor what is new about the `changed` programs.
    pub(super) fn update(
        &mut self,
        mut changed: FxHashSet<FileId>,
        roots: &Roots,
        snapshot: &Snapshot,
    ) {
        for &file in &changed {
            self.unpublished.insert(file);
            match roots.get(file).is_some_and(|root| self.may_return(file, &root.current)) {
                true => self.flickering.insert(file),
                false => self.flickering.remove(&file),
            };
        }
        let is_held = !self.flickering.is_empty()
            && self.held_since.get_or_insert_with(Instant::now).elapsed() < GRACE;
        if !is_held {
            (self.held_since, self.flickering) = Default::default();
            changed = std::mem::take(&mut self.unpublished);
            self.publish_diagnostics(&changed, roots, snapshot);
        }
        if self.support.status {
            changed.into_iter().for_each(|file| self.publish_status(file, roots, snapshot));
        }
    }

    pub(super) fn publish_loaded_files(&mut self, roots: &Roots, snapshot: &Snapshot) {
        if !self.support.loaded_files {
            return;
        }
        let uris = |wanted: Dependency| {
            let files = roots.uses().filter(|&(_, kind)| kind == wanted);
            let mut uris: Vec<_> = files.filter_map(|(file, _)| snapshot.uri(file)).collect();
            uris.sort_by(|a, b| a.as_str().cmp(b.as_str()));
            uris
        };
        let loaded =
            LoadedFiles { programs: uris(Dependency::Program), tables: uris(Dependency::Table) };
        if loaded != self.loaded_files {
            self.outbox.notify("problens/loadedFiles", &loaded);
            self.loaded_files = loaded;
        }
    }

    /// Whether publishing now would remove diagnostics that may be found again in a moment.
    fn may_return(&self, root: FileId, current: &Current) -> bool {
        let shown = self.sources.get(&root);
        current.ending.is_none() && shown.is_some_and(|it| it.exceeds(current.report.as_deref()))
    }

    fn publish_diagnostics(
        &mut self,
        changed: &FxHashSet<FileId>,
        roots: &Roots,
        snapshot: &Snapshot,
    ) {
        let mut files = changed.clone();
        for &root in changed {
            let after = roots.get(root).and_then(|root| root.current.report.clone());
            let before = self.sources.remove(&root);
            if before.as_ref().map(Arc::as_ptr) != after.as_ref().map(Arc::as_ptr) {
                for (report, step) in [(&before, -1), (&after, 1)] {
                    let lists = report.iter().flat_map(|report| &report.by_file);
                    for (&file, list) in lists.filter(|&(&file, _)| file != root) {
                        self.from_loaders.entry(file).or_default().add(list, step);
                        files.insert(file);
                    }
                }
            }
            self.sources.extend(after.map(|report| (root, report)));
        }
        for file in files {
            // A program's own diagnostics stay until it has been checked again.
            if roots.get(file).is_none_or(|root| root.current.report.is_some()) {
                self.publish(file, roots, snapshot);
            }
        }
    }

    fn publish(&mut self, file: FileId, roots: &Roots, snapshot: &Snapshot) {
        let (uri, mut before) = (snapshot.uri(file), self.published.remove(&file));
        // A closed buffer may have no file behind it, or one with another URI.
        if let Some(old) = before.take_if(|before| Some(&before.uri) != uri.as_ref()) {
            let cleared = PublishDiagnosticsParams::new(old.uri, Vec::new(), None);
            self.outbox.notify(PublishDiagnostics::METHOD, cleared);
        }
        let Some(uri) = uri else { return };
        let version = snapshot.version(file).filter(|_| self.support.diagnostic_versions);
        let params =
            PublishDiagnosticsParams { uri, diagnostics: self.merged(file, roots), version };
        let is_shown = roots.get(file).is_some() || !params.diagnostics.is_empty();
        if before.map_or(is_shown, |before| before != params) {
            self.outbox.notify(PublishDiagnostics::METHOD, &params);
        }
        if is_shown {
            self.published.insert(file, params);
        }
    }

    /// What every open program says about `file`, without repeats.
    fn merged(&self, file: FileId, roots: &Roots) -> Vec<Diagnostic> {
        let loaders = self.from_loaders.get(&file).filter(|reported| reported.programs > 0);
        let own = self.sources.get(&file).and_then(|report| report.by_file.get(&file));
        // A file of examples may look like a program, but its model knows how to read it.
        let own = own.filter(|_| !roots.is_data(file));
        // The program that consults a file knows better what is defined and what is used.
        let own = own.into_iter().flatten();
        let own = own.filter(|it| loaders.is_none() || !needs_whole_program(it));
        let others = loaders.into_iter().flat_map(|reported| reported.diagnostics.values());
        let mut all: Vec<_> = own.chain(others.map(|(diagnostic, _)| diagnostic)).collect();
        all.sort_by_key(|&it| (it.range.start, it.range.end, &it.message));
        all.dedup();
        all.into_iter().cloned().collect()
    }

    fn publish_status(&mut self, file: FileId, roots: &Roots, snapshot: &Snapshot) {
        let Some(root) = roots.get(file) else {
            if let Some((uri, ProgramStatus::Computing)) = self.statuses.remove(&file) {
                send_status(&self.outbox, &uri, &ProgramStatus::Ready("Closed"));
            }
            return;
        };
        let (shown, latest) = (self.sources.get(&file), root.current.report.as_ref());
        let is_published = shown.map(Arc::as_ptr) == latest.map(Arc::as_ptr);
        let status = if is_published { status(&root.current) } else { ProgramStatus::Computing };
        let Some(now) = snapshot.uri(file).map(|uri| (uri, status)) else { return };
        match self.statuses.remove(&file) {
            Some(before) if before == now => {}
            // The document was closed, and another with the same path opened at once.
            Some((uri, ProgramStatus::Computing)) if uri != now.0 => {
                send_status(&self.outbox, &uri, &ProgramStatus::Ready("Closed"));
                send_status(&self.outbox, &now.0, &now.1);
            }
            _ => send_status(&self.outbox, &now.0, &now.1),
        }
        self.statuses.insert(file, now);
    }
}

impl Reported {
    /// Counts one program's diagnostics in, with a `step` of 1, or out again, with -1.
    fn add(&mut self, diagnostics: &[Diagnostic], step: isize) {
        self.programs += step;
        for diagnostic in diagnostics {
            let key = (diagnostic.range.start, diagnostic.range.end, diagnostic.message.clone());
            let count = self.diagnostics.remove(&key).map_or(0, |(_, count)| count) + step;
            if count > 0 {
                self.diagnostics.insert(key, (diagnostic.clone(), count));
            }
        }
    }
}

fn status(current: &Current) -> ProgramStatus {
    match (&current.ending, current.report.as_ref().map_or(0, |report| report.errors)) {
        (Some(Ending::Panicked(message)), _) => ProgramStatus::Error(message.clone()),
        (None, _) => ProgramStatus::Computing,
        _ if !current.is_checked => ProgramStatus::Computing,
        (Some(Ending::StoppedByUser), 0) => ProgramStatus::Ready("Stopped until the next edit"),
        (_, 0) => ProgramStatus::Ready("Up to date"),
        (_, 1) => ProgramStatus::Error("1 error".to_owned()),
        (_, errors) => ProgramStatus::Error(format!("{errors} errors")),
    }
}

fn send_status(outbox: &Outbox, uri: &Uri, status: &ProgramStatus) {
    let (state, message) = match status {
        ProgramStatus::Computing => ("computing", "Working out the probabilities"),
        ProgramStatus::Ready(message) => ("ready", *message),
        ProgramStatus::Error(message) => ("error", message.as_str()),
    };
    outbox.notify("problens/status", StatusParams { uri, state, message });
}
