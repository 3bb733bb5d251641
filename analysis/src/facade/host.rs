//! The side that changes files.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Database as _;

use super::snapshot::{Analysis, Error, Result};
use crate::inference;
use crate::settings::Settings;
use crate::source::{self, Database, Db, Dialect, FileId, FileSystem, MemoryFiles};
use crate::source::{ReadError, TextRange};

/// Holds the files and the settings, and remembers what has been computed from them.
///
/// A change cancels the work of every [`Analysis`] that was taken before it, and waits until they
/// are all dropped. So drop your own first: to hold one on the changing thread is a deadlock.
pub struct AnalysisHost {
    db: Database,
    settings: Settings,
    programs: Arc<FxHashSet<FileId>>,
    workspace: Arc<[FileId]>,
}

/// A host whose programs can load only what has been opened.
impl Default for AnalysisHost {
    fn default() -> Self {
        Self::new(MemoryFiles::default())
    }
}

impl AnalysisHost {
    /// A host that gets the files that are not open from `files`, such as the [`Disk`](crate::Disk).
    pub fn new(files: impl FileSystem) -> Self {
        let (settings, programs, workspace) = Default::default();
        Self { db: Database::new(files), settings, programs, workspace }
    }

    /// A snapshot to ask questions of. It is cheap, and can be sent to another thread.
    pub fn analysis(&self) -> Analysis {
        Analysis {
            settings: self.settings,
            programs: self.programs.clone(),
            workspace: self.workspace.clone(),
            is_cancelled: Arc::default(),
            db: self.db.clone(),
        }
    }

    /// Makes `text` the contents of a path until it is closed, whatever is stored there.
    /// With no dialect it is not a program of its own, but programs can load it: a table, say.
    pub fn open(
        &mut self,
        path: impl AsRef<Path>,
        dialect: impl Into<Option<Dialect>>,
        text: impl Into<String>,
    ) -> FileId {
        let dialect = dialect.into();
        let file = self.db.open(path, dialect.unwrap_or(Dialect::Problog), text);
        self.set_dialect(file, dialect);
        file
    }

    /// Opens a stored program. Without a dialect, its `#lang` line or extension must give one.
    pub fn read(&mut self, path: &Path, dialect: Option<Dialect>) -> Result<FileId, ReadError> {
        let file = self.db.read(path, dialect)?;
        Arc::make_mut(&mut self.programs).insert(file);
        Ok(file)
    }

    /// Runs a program with more observations and interventions than its text has, in place of any
    /// given before. Each is an atom, with `\+` or `~` before it for false.
    pub fn assume(
        &mut self,
        root: FileId,
        evidence: &[impl AsRef<str>],
        interventions: &[impl AsRef<str>],
    ) -> Result<()> {
        let dialect = root.dialect(&self.db);
        let observation = |literal: &str| {
            let written = literal.trim().trim_end_matches('.');
            let denied = written.strip_prefix("\\+").or_else(|| written.strip_prefix('~'));
            let atom = denied.unwrap_or(written).trim();
            source::lower_goal(dialect, atom)
                .map_err(|why| Error::Invalid(format!("cannot assume `{literal}`: {why}")))?;
            Ok(match dialect {
                Dialect::Problog => format!("evidence({atom}, {}).\n", denied.is_none()),
                Dialect::Probalog => format!("! {}{atom}.\n", denied.map_or("", |_| "~")),
            })
        };
        let evidence = evidence.iter().map(|it| observation(it.as_ref())).collect::<Result<_>>()?;
        let actions =
            interventions.iter().map(|it| observation(it.as_ref())).collect::<Result<_>>()?;
        self.db.assume(root, [evidence, actions]);
        Ok(())
    }

    /// Replaces a range of an open file.
    pub fn edit(&mut self, file: FileId, range: TextRange, text: &str) {
        self.db.edit(file, range, text);
    }

    /// Replaces the whole text of an open file. Only what differs is computed again.
    pub fn replace(&mut self, file: FileId, text: impl Into<String>) {
        self.db.replace(file, file.dialect(&self.db), text.into());
    }

    /// Changes the dialect of an open file, as [`open`](Self::open) takes it.
    pub fn set_dialect(&mut self, file: FileId, dialect: Option<Dialect>) {
        let read_as = dialect.unwrap_or(Dialect::Problog);
        if read_as != file.dialect(&self.db) {
            self.db.replace(file, read_as, file.text(&self.db).to_owned());
        }
        match (self.programs.contains(&file), dialect) {
            (false, Some(_)) => _ = Arc::make_mut(&mut self.programs).insert(file),
            (true, None) => _ = Arc::make_mut(&mut self.programs).remove(&file),
            _ => {}
        }
    }

    /// Goes back to what is stored of a file, and frees what was computed from its open text.
    pub fn close(&mut self, file: FileId) {
        if self.programs.contains(&file) {
            // Salsa keeps a result until it computes the next, so it is given an empty program.
            let chunks = source::chunks(&self.db, file).to_vec();
            self.replace(file, "");
            chunks.into_iter().for_each(|(_, emptied)| _ = source::lowered(&self.db, emptied));
            inference::forget(&self.db, file, self.settings.limits());
            Arc::make_mut(&mut self.programs).remove(&file);
        }
        self.db.close(file);
    }

    /// Reads a file that is not open again, and says whether it has changed.
    /// If it has not, nothing is cancelled.
    pub fn reload(&mut self, file: FileId) -> bool {
        self.db.reload(file)
    }

    /// Names the stored programs that references, renaming and the search for symbols also reach.
    /// One that was read before is as it was then, until it is [reloaded](Self::reload).
    pub fn set_workspace(&mut self, paths: &[impl AsRef<Path>]) -> &[FileId] {
        self.workspace = paths.iter().map(|path| self.db.file(path.as_ref())).collect();
        &self.workspace
    }

    /// Applies settings to later snapshots. New limits cancel the work under the old ones.
    pub fn set_settings(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.settings, settings).limits() != settings.limits() {
            self.db.trigger_cancellation();
        }
    }
}
