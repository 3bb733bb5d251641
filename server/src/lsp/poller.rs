//! Notices changes to consulted files that no buffer holds.
//!
//! Not every editor watches files, and none watches outside its workspace, so this polls.
//! It does nothing while no program reads such a file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use problens_analysis::FileId;
use rustc_hash::FxHashMap;

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Poller {
    watched: FxHashMap<FileId, Watched>,
    last_poll: Option<Instant>,
}

struct Watched {
    path: PathBuf,
    /// `None` until the first poll: the file may have changed since the database read it.
    stamp: Option<Stamp>,
}

/// The time and size of a file, if it exists.
type Stamp = Option<(SystemTime, u64)>;

impl Poller {
    /// Watches these files and no others.
    pub(super) fn watch(&mut self, files: impl Iterator<Item = (FileId, PathBuf)>) {
        let mut before = std::mem::take(&mut self.watched);
        for (file, path) in files {
            self.watched.entry(file).or_insert_with(|| {
                before.remove(&file).unwrap_or_else(|| {
                    self.last_poll = None;
                    Watched { path, stamp: None }
                })
            });
        }
    }

    pub(super) fn poll_soon(&mut self) {
        self.last_poll = None;
    }

    pub(super) fn time_to_poll(&self) -> Duration {
        if self.watched.is_empty() {
            return Duration::MAX;
        }
        self.last_poll.map_or(Duration::ZERO, |last| INTERVAL.saturating_sub(last.elapsed()))
    }

    /// The files that may have changed.
    pub(super) fn poll(&mut self) -> Vec<FileId> {
        self.last_poll = Some(Instant::now());
        let changed = self.watched.iter_mut().filter_map(|(&file, watched)| {
            let now = stamp(&watched.path);
            (watched.stamp.replace(now) != Some(now)).then_some(file)
        });
        changed.collect()
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
