//! The features that need only the text.

use rustc_hash::FxHashSet;

use super::snapshot::{Analysis, Error, Result};
use crate::checks;
use crate::diagnostic::{Diagnostic, Edit};
use crate::editing::{self, Call, Completions, Fold, Lens, Link, Reference, Scope};
use crate::editing::{SemanticToken, SignatureHelp, Symbol};
use crate::source::{self, FileId, Span, TextRange, TextSize};

/// Which other programs a feature looks through for those that consult the file.
#[derive(Clone, Copy)]
pub(super) enum Among {
    Open,
    Workspace,
}

/// # Mistakes and editing
///
/// None of these runs the program.
impl Analysis {
    /// The mistakes that show without running a program, in it and in the files that it loads.
    pub fn diagnostics(&self, root: FileId) -> Result<Vec<Diagnostic>> {
        self.with_db(|db| checks::diagnostics(db, root))
    }

    /// Does ahead of time the work that the first editing request on a program would wait for.
    pub fn prepare(&self, root: FileId) -> Result<()> {
        self.with_db(|db| editing::prepare(db, root))
    }

    /// What can be typed at an offset.
    pub fn completions(&self, file: FileId, offset: TextSize) -> Result<Option<Completions>> {
        self.at(file, offset, Among::Open, editing::completions)
    }

    /// How to call the predicate whose arguments an offset is in.
    pub fn signature_help(&self, file: FileId, offset: TextSize) -> Result<Option<SignatureHelp>> {
        self.at(file, offset, Among::Open, editing::signature_help)
    }

    /// A predicate's clauses, a variable's first place, a constant's first fact, or a loaded file.
    pub fn definitions(&self, file: FileId, offset: TextSize) -> Result<Vec<Span>> {
        self.at(file, offset, Among::Open, editing::definitions)
    }

    /// Every place in the workspace that names what is named at an offset.
    pub fn references(&self, file: FileId, offset: TextSize) -> Result<Vec<Reference>> {
        self.at(file, offset, Among::Workspace, editing::references)
    }

    /// The references within the file, or those nearest the offset if there are very many.
    pub fn highlights(&self, file: FileId, offset: TextSize) -> Result<Vec<Reference>> {
        self.at(file, offset, Among::Open, editing::highlights)
    }

    /// The places where a file names a program or a table that exists.
    pub fn links(&self, file: FileId) -> Result<Vec<Link>> {
        self.with_db(|db| editing::links(db, file))
    }

    /// Each predicate that a file defines, and each query and observation, in order.
    pub fn outline(&self, file: FileId) -> Result<Vec<Symbol>> {
        self.at(file, 0.into(), Among::Open, |scope, _| editing::outline(scope))
    }

    /// The predicates in the workspace whose names have the letters of `typed`, best first.
    pub fn search(&self, typed: &str) -> Result<Vec<Symbol>> {
        self.with_db(|db| editing::search(db, &self.programs(Among::Workspace), typed))
    }

    /// The predicate at an offset, if it has a clause.
    pub fn callable_at(&self, file: FileId, offset: TextSize) -> Result<Option<Symbol>> {
        self.at(file, offset, Among::Open, editing::callable_at)
    }

    /// What calls the symbol whose name is at an offset.
    pub fn incoming_calls(&self, file: FileId, offset: TextSize) -> Result<Vec<Call>> {
        self.at(file, offset, Among::Workspace, editing::incoming_calls)
    }

    /// What the symbol whose name is at an offset calls.
    pub fn outgoing_calls(&self, file: FileId, offset: TextSize) -> Result<Vec<Call>> {
        self.at(file, offset, Among::Open, editing::outgoing_calls)
    }

    /// What can be folded, in order.
    pub fn folds(&self, file: FileId) -> Result<Vec<Fold>> {
        self.with_db(|db| editing::folds(db, file))
    }

    /// The ranges that a selection grows through, from the token at an offset to the whole file.
    pub fn selections(&self, file: FileId, offset: TextSize) -> Result<Vec<TextRange>> {
        self.with_db(|db| editing::selections(db, file, self.clamp(file, offset)))
    }

    /// The tokens that overlap a range, in order.
    pub fn semantic_tokens(&self, file: FileId, range: TextRange) -> Result<Vec<SemanticToken>> {
        self.with_db(|db| editing::semantic_tokens(db, file, range))
    }

    /// An offer to explain each query and observation.
    pub fn lenses(&self, file: FileId) -> Result<Vec<Lens>> {
        self.with_db(|db| editing::lenses(db, file))
    }

    /// An offer to explain the innermost atom at an offset.
    pub fn lens_at(&self, file: FileId, offset: TextSize) -> Result<Option<Lens>> {
        self.with_db(|db| editing::lens_at(db, file, self.clamp(file, offset)))
    }

    /// The name at an offset. It is [refused](Error::Refused) if no new name would do.
    pub fn renamable(&self, file: FileId, offset: TextSize) -> Result<TextRange> {
        self.at(file, offset, Among::Open, editing::renamable)?.map_err(Error::Refused)
    }

    /// The edits that rename the predicate, constant or variable at an offset.
    /// It is [refused](Error::Refused) if that could change an answer.
    pub fn rename(&self, file: FileId, offset: TextSize, new_name: &str) -> Result<Vec<Edit>> {
        let rename = |scope: &Scope<'_>, offset| editing::rename(scope, offset, new_name);
        self.at(file, offset, Among::Workspace, rename)?.map_err(Error::Refused)
    }

    /// The edits that give a range the standard layout. They change only white space.
    pub fn format(&self, file: FileId, range: TextRange) -> Result<Vec<Edit>> {
        self.with_db(|db| editing::format(db, file, range))?.map_err(Error::Refused)
    }

    /// Runs a feature at an offset of a file, which is read with the programs that consult it.
    pub(super) fn at<T>(
        &self,
        file: FileId,
        offset: TextSize,
        among: Among,
        feature: impl FnOnce(&Scope<'_>, TextSize) -> T,
    ) -> Result<T> {
        let offset = self.clamp(file, offset);
        self.with_db(|db| feature(&Scope::new(db, file, &self.programs(among)), offset))
    }

    pub(super) fn clamp(&self, file: FileId, offset: TextSize) -> TextSize {
        source::clamp(self.text(file), offset)
    }

    fn programs(&self, among: Among) -> Vec<FileId> {
        let mut open: Vec<_> = self.programs.iter().copied().collect();
        open.sort_by_cached_key(|&file| self.path(file).as_os_str());
        let Among::Workspace = among else { return open };
        let consulted = open.into_iter().flat_map(|root| source::files(&self.db, root));
        let mut seen = FxHashSet::default();
        consulted.chain(&*self.workspace).copied().filter(|&file| seen.insert(file)).collect()
    }
}
