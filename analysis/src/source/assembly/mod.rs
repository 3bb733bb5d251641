//! A root file together with everything that it loads.

mod exclusions;
mod loader;

use std::sync::Arc;

use problens_engine::program::{Program, Weights};
use problens_syntax::{Dialect, TextRange, TextSize};

use super::part::{Part, PartBuilder};
use super::{Db, File, FileInput, Foreign, Span};

#[derive(Debug, Default)]
pub struct Assembly {
    /// One for each block of the program.
    pub pieces: Vec<Piece>,
    pub problems: Vec<Problem>,
    pub undefined_fails: bool,
    files: Vec<File>,
    libraries: Vec<File>,
    dependencies: Vec<File>,
    links: Vec<(Span, File)>,
    /// The files that declare themselves a module.
    modules: Vec<File>,
}

/// A part in its place.
#[derive(Clone, Debug)]
pub struct Piece {
    pub part: Arc<Part>,
    pub file: File,
    /// Where in the file the part's ranges count from.
    pub offset: TextSize,
}

/// What only shows once the parts are put together.
#[derive(Debug)]
pub enum Problem {
    Unreadable {
        at: Span,
        name: String,
        reason: String,
        row: Option<Span>,
    },
    Foreign {
        at: Span,
        source: Foreign,
    },
    /// A module and another file both define a predicate.
    Shared {
        at: Span,
        name: String,
        arity: usize,
        other: Span,
    },
    Arity {
        at: Span,
        name: String,
        arity: usize,
        first: Span,
        first_arity: usize,
    },
}

/// The program of a root file. It stays equal when only comments or probabilities change.
pub fn program(db: &dyn Db, root: File) -> &Program {
    program_of(db, db.input(root))
}

#[salsa::tracked]
fn program_of(db: &dyn Db, input: FileInput) -> Program {
    let root = input.id(db);
    let assembly = assemble(db, root);
    Program {
        blocks: assembly.pieces.iter().map(|piece| piece.part.block.clone()).collect(),
        undefined_fails: assembly.undefined_fails,
        observes_in_order: root.dialect(db) == Dialect::Probalog,
    }
}

/// The written probabilities of a root's [`program`].
pub fn weights(db: &dyn Db, root: File) -> &Weights {
    weights_of(db, db.input(root))
}

#[salsa::tracked]
fn weights_of(db: &dyn Db, input: FileInput) -> Weights {
    let pieces = assembly_of(db, input).pieces.iter();
    Weights { blocks: pieces.map(|piece| piece.part.weights.clone()).collect() }
}

/// The root and then the programs that it consults.
pub fn files(db: &dyn Db, root: File) -> &[File] {
    &assemble(db, root).files
}

/// The embedded libraries that a root loads.
pub fn libraries(db: &dyn Db, root: File) -> &[File] {
    &assemble(db, root).libraries
}

/// Every other file that matters to a root, tables and missing files included: those to watch.
pub fn dependencies(db: &dyn Db, root: File) -> &[File] {
    &assemble(db, root).dependencies
}

/// Each place that names a program or a table, with the file that was found for it.
pub fn links(db: &dyn Db, root: File) -> &[(Span, File)] {
    &assemble(db, root).links
}

pub fn assemble(db: &dyn Db, root: File) -> &Assembly {
    assembly_of(db, db.input(root))
}

#[salsa::tracked(no_eq)]
fn assembly_of(db: &dyn Db, input: FileInput) -> Assembly {
    let root = input.id(db);
    let mut assembly = loader::load(db, root);
    match root.dialect(db) {
        Dialect::Probalog => assembly.exclude_wrong_arities(db, root),
        Dialect::Problog => {
            assembly.exclude_foreign();
            assembly.exclude_shared();
        }
    }
    assembly
}

impl Assembly {
    /// Adds a stand-in, at a place, for what may define each of these names, or anything.
    fn stand_in<'a>(&mut self, at: Span, defines: impl IntoIterator<Item = Option<&'a str>>) {
        let mut part = PartBuilder::default();
        defines.into_iter().for_each(|name| part.broken(name, at.range));
        self.pieces.push(Piece { part: part.finish(), file: at.file, offset: 0.into() });
    }
}

impl Piece {
    pub fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range: range + self.offset }
    }
}
