//! A root file together with everything that it loads, each thing once and where it is named.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use problens_engine::program::{Program, Weights};
use problens_syntax::{Dialect, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::lower::{Arities, Foreign, Load, Source, Step, lower, lowered};
use super::part::{Part, PartBuilder};
use super::table::table;
use super::{Chunk, Db, File, Library, ReadError, Span, chunks, is_builtin};

/// How many files may be in the middle of loading one another.
const MAX_LOAD_DEPTH: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Assembly {
    /// One for each block of the program.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) undefined_fails: bool,
    files: Vec<File>,
    libraries: Vec<File>,
    dependencies: Vec<File>,
    links: Vec<(Span, File)>,
}

/// A part in its place.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) part: Arc<Part>,
    pub(crate) file: File,
    /// Where in the file the part's ranges count from.
    pub(crate) offset: TextSize,
}

/// What only shows once the parts are put together.
#[derive(Debug)]
pub(crate) enum Problem {
    Unreadable {
        at: Span,
        name: String,
        reason: String,
        row: Option<Span>,
    },
    /// `is_needed` if the program calls something that nothing else defines.
    Foreign {
        at: Span,
        source: Foreign,
        is_needed: bool,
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
#[salsa::tracked]
pub fn program(db: &dyn Db, root: File) -> Program {
    let assembly = assemble(db, root);
    Program {
        blocks: assembly.pieces.iter().map(|piece| piece.part.block.clone()).collect(),
        undefined_fails: assembly.undefined_fails,
        observes_in_order: root.dialect(db) == Dialect::Probalog,
    }
}

/// The written probabilities of a root's [`program`].
#[salsa::tracked]
pub fn weights(db: &dyn Db, root: File) -> Weights {
    let pieces = assemble(db, root).pieces.iter();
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

#[salsa::tracked(no_eq)]
pub(crate) fn assemble(db: &dyn Db, root: File) -> Assembly {
    let mut assembler = Assembler::new(db, root);
    assembler.root();
    match root.dialect(db) {
        Dialect::Problog => assembler.stand_in_for_foreign(),
        Dialect::Probalog => assembler.enforce_arities(),
    }
    assembler.assembly
}

impl Piece {
    pub(crate) fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range: range + self.offset }
    }
}

struct Assembler<'a> {
    db: &'a dyn Db,
    root: File,
    assembly: Assembly,
    /// Each file that has been loaded, with the predicate if it was loaded as a table.
    loaded: FxHashSet<(File, Option<&'a str>)>,
    depth: usize,
}

impl<'a> Assembler<'a> {
    fn new(db: &'a dyn Db, root: File) -> Self {
        let undefined_fails = root.dialect(db) == Dialect::Probalog;
        let assembly = Assembly { undefined_fails, ..Assembly::default() };
        Self { db, root, assembly, loaded: FxHashSet::default(), depth: 0 }
    }

    fn root(&mut self) {
        if let Some(refusal) = self.root.refusal(self.db) {
            let at = Span { file: self.root, range: TextRange::default() };
            let name = self.root.path(self.db).file_name().unwrap_or_default().to_string_lossy();
            self.unreadable(at, &name, refusal.to_string(), None);
        }
        self.file(self.root);
    }

    fn file(&mut self, file: File) {
        if !self.loaded.insert((file, None)) {
            return;
        }
        let Assembly { files, libraries, .. } = &mut self.assembly;
        if file.is_library(self.db) { libraries } else { files }.push(file);
        self.depth += 1;
        for &(range, chunk) in chunks(self.db, file) {
            self.chunk(file, range.start(), chunk);
        }
        self.depth -= 1;
    }

    fn chunk(&mut self, file: File, offset: TextSize, chunk: Chunk) {
        let lowered = lowered(self.db, chunk);
        if let Some(fails) = lowered.undefined_fails {
            self.assembly.undefined_fails = fails;
        }
        for step in &lowered.steps {
            match step {
                Step::Part(part) => {
                    self.assembly.pieces.push(Piece { part: part.clone(), file, offset })
                }
                Step::Load(Load { source, range }) => {
                    self.load(source, Span { file, range: range + offset });
                }
            }
        }
    }

    /// Leaves out each statement that uses a name with another arity than its first use does.
    fn enforce_arities(&mut self) {
        let lenient = self.assembly.pieces.clone();
        let mut arities = Arities::default();
        let chunks = chunks(self.db, self.root);
        for (piece, strict) in lenient.iter().zip(&mut self.assembly.pieces) {
            let differing = piece.part.usages.iter().filter(|usage| {
                let own = (usage.arity, piece.span(usage.first));
                arities.entry(&usage.name).or_insert(own).0 != usage.arity
            });
            if differing.count() == 0 {
                continue;
            }
            // Probalog loads nothing, so each piece is a whole chunk of the root.
            let index = chunks.partition_point(|(range, _)| range.start() <= piece.offset) - 1;
            let mut lowered = lower(self.db, chunks[index].1, &arities);
            if let Some(Step::Part(part)) = lowered.steps.pop() {
                strict.part = part;
            }
            self.assembly.problems.extend(lowered.mismatches.into_iter().map(
                |(range, name, arity)| {
                    let (first_arity, first) = arities[&*name];
                    Problem::Arity { at: piece.span(range), name, arity, first, first_arity }
                },
            ));
        }
    }

    fn load(&mut self, source: &'a Source, at: Span) {
        match source {
            Source::Program(name) => self.consult(name, at),
            Source::Table { path, predicate } => self.table(path, predicate, at),
            Source::Foreign(source) => self.foreign(at, source.clone()),
            Source::Library(name) => match Library::named(name) {
                Some(library) => self.file(self.db.library(library)),
                None => self.foreign(at, Foreign::Library(name.clone())),
            },
        }
    }

    fn consult(&mut self, name: &str, at: Span) {
        let mut file = self.neighbour(at.file, name);
        if self.is_absent(file) {
            let mut guesses = ["pl", "problog"].into_iter();
            let guessed = guesses.find_map(|extension| {
                let guess = self.neighbour(at.file, &format!("{name}.{extension}"));
                (!self.is_absent(guess)).then_some(guess)
            });
            file = guessed.unwrap_or(file);
        }
        match file.refusal(self.db) {
            Some(ReadError::Missing) if self.is_python(at.file, name) => {
                self.foreign(at, Foreign::Python(format!("{name}.py")));
            }
            Some(refusal) => self.unreadable(at, name, refusal.to_string(), None),
            None if self.depth >= MAX_LOAD_DEPTH => {
                let reason = format!("files may consult one another at most {MAX_LOAD_DEPTH} deep");
                self.unreadable(at, name, reason, None);
            }
            None => {
                self.assembly.links.push((at, file));
                self.file(file);
            }
        }
    }

    fn is_absent(&self, file: File) -> bool {
        matches!(file.refusal(self.db), Some(ReadError::Missing | ReadError::Directory))
    }

    fn is_python(&mut self, beside: File, name: &str) -> bool {
        let module = self.neighbour(beside, &format!("{name}.py"));
        !self.is_absent(module)
    }

    fn table(&mut self, name: &str, predicate: &'a str, at: Span) {
        let file = self.neighbour(at.file, name);
        if let Some(refusal) = file.refusal(self.db) {
            return self.unreadable(at, name, refusal.to_string(), None);
        }
        self.assembly.links.push((at, file));
        match table(self.db, file, predicate.to_owned()) {
            Ok(part) if self.loaded.insert((file, Some(predicate))) => {
                self.assembly.pieces.push(Piece { part: part.clone(), file, offset: 0.into() });
            }
            Ok(_) => {}
            Err(error) => {
                let row = Span { file, range: error.row };
                self.unreadable(at, name, error.message.clone(), Some(row));
            }
        }
    }

    /// The file with a name relative to another's folder.
    fn neighbour(&mut self, beside: File, name: &str) -> File {
        let folder = beside.path(self.db).parent().unwrap_or(Path::new(""));
        let file = self.db.file(&joined(folder, name));
        if file != self.root && !self.assembly.dependencies.contains(&file) {
            self.assembly.dependencies.push(file);
        }
        file
    }

    fn unreadable(&mut self, at: Span, name: &str, reason: String, row: Option<Span>) {
        self.assembly.problems.push(Problem::Unreadable { at, name: name.to_owned(), reason, row });
        self.stand_in(at, [None]);
    }

    fn foreign(&mut self, at: Span, source: Foreign) {
        self.assembly.problems.push(Problem::Foreign { at, source, is_needed: false });
    }

    /// Whatever is called but not defined may be what a foreign source would have defined.
    fn stand_in_for_foreign(&mut self) {
        let mut places = Vec::new();
        let has_foreign = |problem: &Problem| matches!(problem, Problem::Foreign { .. });
        let names = match self.assembly.problems.iter().any(has_foreign) {
            true => undefined_names(&self.assembly.pieces),
            false => return,
        };
        for problem in &mut self.assembly.problems {
            if let Problem::Foreign { at, is_needed, .. } = problem {
                *is_needed = !names.is_empty();
                places.push(*at);
            }
        }
        for at in places {
            self.stand_in(at, names.iter().map(|name| Some(name.as_str())));
        }
    }

    fn stand_in<'n>(&mut self, at: Span, defines: impl IntoIterator<Item = Option<&'n str>>) {
        let mut part = PartBuilder::default();
        defines.into_iter().for_each(|name| part.broken(name, at.range));
        self.assembly.pieces.push(Piece { part: part.finish(), file: at.file, offset: 0.into() });
    }
}

/// Joins paths, folding `..` away where no symbolic link makes that wrong.
fn joined(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for component in Path::new(name).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => {
                path.pop();
            }
            _ => path.push(component),
        }
    }
    path
}

fn undefined_names(pieces: &[Piece]) -> Vec<String> {
    let usages = || pieces.iter().flat_map(|piece| &piece.part.usages);
    let defining = usages().filter(|usage| usage.definition.is_some());
    let mut known: FxHashSet<_> = defining.map(|usage| (&*usage.name, usage.arity)).collect();
    let called = usages().filter(|it| !it.calls.is_empty() && !is_builtin(&it.name, it.arity));
    let undefined = called.filter(|usage| known.insert((&usage.name, usage.arity)));
    undefined.map(|usage| usage.name.to_string()).collect()
}
