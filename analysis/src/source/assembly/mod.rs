//! A root file together with everything that it loads.

mod exclusions;
mod loader;
mod modules;
mod set_weights;
mod tasks;

use std::sync::Arc;

use problens_engine::program::{Program, Weights};
use problens_syntax::{Dialect, TextRange, TextSize};

pub(crate) use self::set_weights::set_weights;
use super::block::{BlockBuilder, LoweredBlock};
use super::lower::Module;
use super::{Db, FileId, FileInput, Foreign, Span};

#[derive(Debug, Default)]
pub(crate) struct Assembly {
    /// One for each block of the program.
    pub blocks: Vec<PlacedBlock>,
    pub errors: Vec<AssemblyError>,
    pub undefined_fails: bool,
    /// Whether a fact for `do` would be an intervention.
    pub obeys_do: bool,
    /// Whether the facts for `utility` and `decision` set a task.
    pub has_utilities: bool,
    declares_decisions: bool,
    /// Where an LPAD ends. What follows is for SWI-Prolog, and may call anything that it has.
    pub lpad_ends: Vec<(FileId, TextSize)>,
    files: Vec<FileId>,
    libraries: Vec<FileId>,
    dependencies: Vec<FileId>,
    examples: Vec<FileId>,
    links: Vec<(Span, FileId)>,
    /// The files that declare themselves a module.
    modules: Vec<(FileId, Module)>,
}

/// A block, with the place that it was lowered from.
#[derive(Clone, Debug)]
pub(crate) struct PlacedBlock {
    pub lowered: Arc<LoweredBlock>,
    pub file: FileId,
    /// Where in the file the block's ranges count from.
    pub offset: TextSize,
}

/// A mistake that shows only once the files are put together.
#[derive(Debug)]
pub(crate) enum AssemblyError {
    /// `row` is the mistake within a table or a network.
    Unreadable { at: Span, name: String, reason: String, row: Option<Span> },
    /// A Python module, a database or a library that is not built in.
    Foreign { at: Span, source: Foreign },
    /// A `do`, a `decision` or a `utility` that cannot be obeyed.
    Task { at: Span, reason: &'static str },
    /// An intervention on an atom that no head, call or query matches.
    IdleIntervention { at: Span },
    /// A module and another file both define a predicate.
    Shared { at: Span, name: String, arity: usize, other: Span },
    /// In Probalog, a name has another arity than at its first use.
    Arity { at: Span, name: String, arity: usize, first: Span, first_arity: usize },
}

/// The program of a root file. It stays equal when only comments or probabilities change.
pub(crate) fn program(db: &dyn Db, root: FileId) -> &Program {
    program_of(db, db.input(root))
}

#[salsa::tracked]
fn program_of(db: &dyn Db, input: FileInput) -> Program {
    let root = input.id(db);
    let assembly = assemble(db, root);
    Program {
        blocks: assembly.blocks.iter().map(|placed| placed.lowered.block.clone()).collect(),
        undefined_fails: assembly.undefined_fails,
        observes_in_order: root.dialect(db) == Dialect::Probalog,
        has_utilities: assembly.has_utilities,
        declares_decisions: assembly.declares_decisions,
    }
}

/// The written probabilities of a root's [`program`].
pub(crate) fn weights(db: &dyn Db, root: FileId) -> &Weights {
    weights_of(db, db.input(root))
}

#[salsa::tracked]
fn weights_of(db: &dyn Db, input: FileInput) -> Weights {
    let blocks = assembly_of(db, input).blocks.iter();
    Weights { blocks: blocks.map(|placed| placed.lowered.weights.clone()).collect() }
}

/// The files that `learn_from` directives name.
pub(crate) fn example_files(db: &dyn Db, root: FileId) -> &[FileId] {
    example_files_of(db, db.input(root))
}

#[salsa::tracked]
fn example_files_of(db: &dyn Db, input: FileInput) -> Vec<FileId> {
    assembly_of(db, input).examples.clone()
}

/// The root and then the programs that it consults.
pub(crate) fn files(db: &dyn Db, root: FileId) -> &[FileId] {
    &assemble(db, root).files
}

/// The texts that stand for the observations and the interventions of a scenario.
pub(crate) fn assumptions(db: &dyn Db, root: FileId) -> [Option<FileId>; 2] {
    db.input(root).assumptions(db)
}

/// Whether a block of a root's [`program`] comes from one of those.
pub(crate) fn is_assumed(db: &dyn Db, root: FileId, block: u32) -> bool {
    assumptions(db, root).contains(&Some(assemble(db, root).blocks[block as usize].file))
}

/// The embedded libraries that a root loads.
pub(crate) fn libraries(db: &dyn Db, root: FileId) -> &[FileId] {
    &assemble(db, root).libraries
}

/// Every other file that matters to a root, tables and missing files included: those to watch.
pub(crate) fn dependencies(db: &dyn Db, root: FileId) -> &[FileId] {
    &assemble(db, root).dependencies
}

/// Each place that names a program or a table, with the file that was found for it.
pub(crate) fn links(db: &dyn Db, root: FileId) -> &[(Span, FileId)] {
    &assemble(db, root).links
}

pub(crate) fn assemble(db: &dyn Db, root: FileId) -> &Assembly {
    assembly_of(db, db.input(root))
}

#[salsa::tracked(no_eq)]
fn assembly_of(db: &dyn Db, input: FileInput) -> Assembly {
    let root = input.id(db);
    let mut assembly = loader::load(db, root);
    if root.dialect(db) == Dialect::Problog {
        assembly.declare_decisions();
    }
    assembly.exclude_foreign();
    match root.dialect(db) {
        Dialect::Probalog => assembly.exclude_wrong_arities(db),
        Dialect::Problog => assembly.separate_modules(db),
    }
    set_weights::unfold(&mut assembly.blocks, &set_weights(db, root));
    let [evidence, interventions] = input.assumptions(db).map(|file| {
        assembly.files.extend(file);
        file.map(|it| loader::load(db, it).blocks).unwrap_or_default()
    });
    // First, since in Probalog a query is given only the observations above it.
    assembly.blocks.splice(..0, evidence);
    assembly.intervene(root.dialect(db) == Dialect::Problog, &interventions);
    assembly
}

impl Assembly {
    /// Adds a stand-in, at a place, for what may define each of these names, or anything.
    fn stand_in<'a>(&mut self, at: Span, defines: impl IntoIterator<Item = Option<&'a str>>) {
        let mut builder = BlockBuilder::default();
        defines.into_iter().for_each(|name| builder.broken(name, at.range));
        self.blocks.push(PlacedBlock {
            lowered: builder.finish(),
            file: at.file,
            offset: 0.into(),
        });
    }
}

impl PlacedBlock {
    pub(crate) fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range: range + self.offset }
    }
}
