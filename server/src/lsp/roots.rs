//! What is known about each open program, for its current text only.
//!
//! Nothing here visits every program, so the work after an edit grows only with the number of
//! programs that it affects.

use std::sync::Arc;

use problens_analysis::{Dependency, FileId, Inference};
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnostics::Report;

/// The open programs. Each is analysed by itself, with the files that it consults.
#[derive(Default)]
pub(super) struct Roots {
    roots: FxHashMap<FileId, Root>,
    /// The programs that use each file.
    users: FxHashMap<(FileId, Dependency), FxHashSet<FileId>>,
    /// Whether `users` has gained or lost a key, or one of its files a buffer.
    uses_changed: bool,
    /// The programs on which work has begun before their uses are known. Any edit may affect them.
    unchecked: FxHashSet<FileId>,
    /// The programs that may have changed since [`Roots::take_changed`].
    changed: FxHashSet<FileId>,
    /// The programs whose hints the editor shows, and will not ask for again by itself.
    pub(super) showing_hints: FxHashSet<FileId>,
    clock: u64,
}

#[derive(Default)]
pub(super) struct Root {
    /// Higher for a file that was edited later.
    pub(super) recency: u64,
    /// Every other file that the program read when it was last checked.
    uses: Vec<(FileId, Dependency)>,
    /// What the program printed when it last ran.
    pub(super) printed: String,
    pub(super) current: Current,
}

/// Results for the current text. An edit replaces all of it, so nothing stale can be shown.
#[derive(Default)]
pub(super) struct Current {
    /// Tells the jobs that were started for this text from earlier ones.
    pub(super) revision: u64,
    pub(super) is_checked: bool,
    /// Whether inference was already cancelled once to give another file a turn.
    pub(super) was_preempted: bool,
    pub(super) report: Option<Arc<Report>>,
    pub(super) inference: Option<Arc<Inference>>,
    pub(super) ending: Option<Ending>,
}

/// Why no more inference is to come.
pub(super) enum Ending {
    Finished,
    StoppedByUser,
    Panicked(String),
}

impl Roots {
    pub(super) fn get(&self, file: FileId) -> Option<&Root> {
        self.roots.get(&file)
    }

    pub(super) fn get_mut(&mut self, file: FileId) -> Option<&mut Root> {
        self.changed.insert(file);
        self.roots.get_mut(&file)
    }

    /// Notes that a program was opened or edited. Its editor will ask for hints again.
    pub(super) fn touch(&mut self, file: FileId) {
        self.clock += 1;
        self.roots.entry(file).or_default().recency = self.clock;
        self.showing_hints.remove(&file);
    }

    pub(super) fn remove(&mut self, file: FileId) {
        self.set_uses(file, Vec::new());
        self.roots.remove(&file);
        self.showing_hints.remove(&file);
    }

    /// Notes that a job has started on a program.
    pub(super) fn begin(&mut self, file: FileId) {
        if self.get(file).is_some_and(|root| !root.current.is_checked) {
            self.unchecked.insert(file);
        }
    }

    /// Records the result of checking a program.
    pub(super) fn checked(&mut self, file: FileId, report: Report) {
        self.unchecked.remove(&file);
        let Some(Root { current, .. }) = self.get_mut(file) else { return };
        current.is_checked = true;
        if current.inference.is_none() {
            current.report = Some(Arc::new(report));
        }
    }

    /// Forgets the results of every program that may read `changed`.
    pub(super) fn invalidate(&mut self, changed: FileId) {
        let mut affected = std::mem::take(&mut self.unchecked);
        affected.extend(self.users_of(changed).chain([changed]));
        self.forget(affected);
    }

    /// Whether the editor shows hints from before a change to a file that the program loads.
    pub(super) fn shows_old_hints(&self, file: FileId) -> bool {
        let is_unanswered =
            |root: &Root| root.current.inference.is_none() && root.current.ending.is_none();
        self.showing_hints.contains(&file) && self.get(file).is_some_and(is_unanswered)
    }

    pub(super) fn invalidate_all(&mut self) {
        self.forget(self.roots.keys().copied().collect());
    }

    /// Every file that some program uses.
    pub(super) fn uses(&self) -> impl Iterator<Item = (FileId, Dependency)> {
        self.users.keys().copied()
    }

    pub(super) fn users_of(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let kinds = [Dependency::Program, Dependency::Table, Dependency::Sought].into_iter();
        kinds.filter_map(move |kind| self.users.get(&(file, kind))).flatten().copied()
    }

    /// Whether some program loads `file` as a table or as examples.
    pub(super) fn is_data(&self, file: FileId) -> bool {
        self.users.contains_key(&(file, Dependency::Table))
    }

    pub(super) fn opened_or_closed(&mut self, file: FileId) {
        let is_used = self.users_of(file).next().is_some();
        self.uses_changed |= is_used;
    }

    pub(super) fn take_uses_changed(&mut self) -> bool {
        std::mem::take(&mut self.uses_changed)
    }

    /// The programs that may have changed, opened or closed since the last call.
    pub(super) fn take_changed(&mut self) -> FxHashSet<FileId> {
        std::mem::take(&mut self.changed)
    }

    fn forget(&mut self, files: FxHashSet<FileId>) {
        self.clock += 1;
        let revision = self.clock;
        for file in files {
            if let Some(root) = self.get_mut(file) {
                root.current = Current { revision, ..Current::default() };
            }
        }
    }

    pub(super) fn set_uses(&mut self, file: FileId, uses: Vec<(FileId, Dependency)>) {
        let Some(root) = self.get_mut(file).filter(|root| root.uses != uses) else { return };
        for used in std::mem::replace(&mut root.uses, uses.clone()) {
            if let Some(users) = self.users.get_mut(&used)
                && users.remove(&file)
                && users.is_empty()
            {
                self.users.remove(&used);
                self.uses_changed = true;
            }
        }
        for used in uses {
            self.uses_changed |= !self.users.contains_key(&used);
            self.users.entry(used).or_default().insert(file);
        }
    }
}
