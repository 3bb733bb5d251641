//! The side that changes files.

use std::path::Path;
use std::sync::Arc;

use problens_engine::ground::SetWeight;
use problens_engine::program::{Block, NodeId};
use rustc_hash::FxHashSet;
use salsa::Database as _;

use super::snapshot::{Analysis, Error, Result};
use crate::phrase::{counted, quoted};
use crate::settings::Settings;
use crate::source::{self, Database, Db, Dialect, FileId, FileSystem, MemoryFiles};
use crate::source::{Constant, ReadError, TextRange};
use crate::{inference, scenario};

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
        Self::over(Database::new(files))
    }

    /// The same for a caller that has no other thread to cancel from. All work calls `checkpoint`
    /// often, on the thread that asked for it, and that may end the work by unwinding.
    pub fn with_checkpoint(
        files: impl FileSystem,
        checkpoint: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self::over(Database::with_checkpoint(files, checkpoint))
    }

    fn over(db: Database) -> Self {
        let (settings, programs, workspace) = Default::default();
        Self { db, settings, programs, workspace }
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

    /// Makes more programs part of `root`, as if it consulted them at its end.
    pub fn include(&mut self, root: FileId, files: &[FileId]) -> Result<()> {
        let db = &self.db;
        if let Some(other) = files.iter().find(|it| it.dialect(db) != root.dialect(db)) {
            let [root, other] = [root, *other].map(|it| it.name(db));
            return Err(Error::Invalid(format!(
                "{root} and {other} are in different dialects, so they cannot be one program"
            )));
        }
        self.db.include(root, files);
        Ok(())
    }

    /// Gives a program a fact of `predicate` for each row. They are data, and are never parsed.
    pub fn add_facts(
        &mut self,
        root: FileId,
        predicate: &str,
        arity: usize,
        rows: &[Vec<Constant>],
    ) -> Result<()> {
        if let Some(row) = rows.iter().position(|it| it.len() != arity) {
            let (predicate, found) = (quoted(predicate), counted(rows[row].len(), "value"));
            return Err(Error::Invalid(format!(
                "row {} of {predicate} has {found}, not {arity}",
                row + 1
            )));
        }
        let dialect = root.dialect(&self.db);
        if let Some(row) = rows.iter().position(|it| !it.iter().all(|it| it.suits(dialect))) {
            let kinds = "numbers, and strings on one line with no double quote";
            return Err(Error::Invalid(format!(
                "row {} of {} does not suit Probalog, which has only {kinds}",
                row + 1,
                quoted(predicate)
            )));
        }
        self.db.add_facts(root, predicate, arity, rows);
        Ok(())
    }

    /// Gives some ground atoms other weights than their facts or heads have, in place of any given
    /// before. If a disjunction adds up to 1, its other heads give way in proportion.
    pub fn set_weights(&mut self, root: FileId, weights: &[(impl AsRef<str>, f64)]) -> Result<()> {
        let (atoms, values): (Vec<_>, Vec<_>) =
            weights.iter().map(|it| (it.0.as_ref(), it.1)).unzip();
        let lowered = self.open_weights(root, &atoms, Some(&values))?;
        let set = lowered
            .into_iter()
            .zip(values)
            .map(|((block, atom), it)| (block, atom, SetWeight::To(it)));
        self.db.set_weights(root, set.collect());
        Ok(())
    }

    /// Leaves the weights of some atoms open, if each has just one and can take its value.
    pub(super) fn open_weights(
        &mut self,
        root: FileId,
        atoms: &[&str],
        values: Option<&[f64]>,
    ) -> Result<Vec<(Block, NodeId)>> {
        let dialect = root.dialect(&self.db);
        let lowered = atoms.iter().map(|it| scenario::ground_atom(dialect, it, "weigh"));
        let lowered = lowered.collect::<Result<Vec<_>, _>>().map_err(Error::Invalid)?;
        let open = lowered.iter().map(|(block, atom)| (block.clone(), *atom, SetWeight::Open));
        self.db.set_weights(root, open.collect());
        let limits = self.settings.limits();
        let check = |db: &dyn Db| scenario::check_weights(db, root, atoms, values, limits);
        let verdict = self.analysis().with_db(check)?;
        verdict.inspect_err(|_| self.db.set_weights(root, Vec::new())).map_err(Error::Invalid)?;
        Ok(lowered)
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
            let (atom, holds) = scenario::signed(literal);
            let refusal = |why| Error::Invalid(format!("cannot assume `{literal}`: {why}"));
            if let (Dialect::Problog, Some(meant)) = (dialect, scenario::state_as_atom(atom)) {
                return Err(refusal(format!("a variable in a state is written `{meant}`")));
            }
            source::lower_argument(dialect, atom).map_err(refusal)?;
            Ok(match dialect {
                Dialect::Problog => format!("evidence({atom}, {holds}).\n"),
                Dialect::Probalog => format!("! {}{atom}.\n", if holds { "" } else { "~" }),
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
