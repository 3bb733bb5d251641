//! What is known about each open program, for its current text only.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostics::Report;
use super::event::Finding;
use problens_analysis::inference::Analysis;
use problens_analysis::source::File;

/// The open programs. Each is analysed by itself, with the files that it consults.
#[derive(Default)]
pub(super) struct Roots {
    roots: FxHashMap<File, Root>,
    clock: u64,
}

#[derive(Default)]
pub(super) struct Root {
    /// Higher for a file that was edited later.
    pub(super) recency: u64,
    /// Every other file that the program read when it was last checked.
    pub(super) files: Vec<File>,
    /// Whether the editor shows hints that it will not ask for again by itself.
    pub(super) shows_hints: bool,
    /// What the program printed when it last ran.
    pub(super) printed: String,
    pub(super) current: Current,
}

/// Results for the current text. An edit replaces all of it, so nothing stale can be shown.
#[derive(Default)]
pub(super) struct Current {
    /// Tells the jobs that were started for this text from earlier ones.
    pub(super) stamp: u64,
    pub(super) is_checked: bool,
    /// Whether inference has already given up its place to another file.
    pub(super) has_yielded: bool,
    pub(super) report: Option<Arc<Report>>,
    pub(super) analysis: Option<Arc<Analysis>>,
    pub(super) ending: Option<Ending>,
}

/// Why no more inference is to come.
pub(super) enum Ending {
    Finished,
    StoppedByUser,
    Panicked(String),
}

impl Roots {
    pub(super) fn get_mut(&mut self, file: File) -> Option<&mut Root> {
        self.roots.get_mut(&file)
    }

    pub(super) fn get(&self, file: File) -> Option<&Root> {
        self.roots.get(&file)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (File, &Root)> {
        self.roots.iter().map(|(&file, root)| (file, root))
    }

    /// Notes that a program was opened or edited. Its editor will ask for hints again.
    pub(super) fn touch(&mut self, file: File) {
        self.clock += 1;
        let root = self.roots.entry(file).or_default();
        (root.recency, root.shows_hints) = (self.clock, false);
    }

    pub(super) fn remove(&mut self, file: File) {
        self.roots.remove(&file);
    }

    /// Forgets the results of every program that may read `changed`.
    pub(super) fn invalidate(&mut self, changed: File) {
        self.invalidate_if(|file, root| {
            file == changed || !root.current.is_checked || root.files.contains(&changed)
        });
    }

    pub(super) fn invalidate_if(&mut self, is_affected: impl Fn(File, &Root) -> bool) {
        self.clock += 1;
        for (_, root) in self.roots.iter_mut().filter(|(file, root)| is_affected(**file, root)) {
            root.current = Current { stamp: self.clock, ..Current::default() };
        }
    }

    /// Whether the editor must be asked to fetch hints again. It is true once.
    pub(super) fn take_shown_hints(&mut self) -> bool {
        self.roots.values_mut().fold(false, |any, root| any | std::mem::take(&mut root.shows_hints))
    }
}

impl Root {
    pub(super) fn record(&mut self, finding: Finding) {
        let current = &mut self.current;
        match finding {
            Finding::Checked(report, files) => {
                (self.files, current.is_checked) = (files, true);
                if current.analysis.is_none() {
                    current.report = Some(Arc::new(report));
                }
            }
            Finding::Analyzed(report, analysis) => {
                current.ending = analysis.is_final.then_some(Ending::Finished);
                (current.report, current.analysis) = (Some(Arc::new(report)), Some(analysis));
            }
        }
    }
}
