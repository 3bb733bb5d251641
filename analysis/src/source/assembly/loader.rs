//! Follows directives from a root, loading each thing once and where it is first named.

use std::path::Path;
use std::sync::Arc;

use problens_syntax::{Dialect, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::{Assembly, AssemblyError, PlacedBlock};
use crate::source::block::{BlockBuilder, LoweredBlock};
use crate::source::file_system::joined;
use crate::source::flaw::DataError;
use crate::source::lower::{Foreign, Item, Load, LoadTarget, LoweredChunk, lowered, lowered_lpad};
use crate::source::network::network;
use crate::source::table::{TableFormat, table};
use crate::source::{Db, FileId, Library, ReadError, Span, chunks};

/// How many files may be in the middle of loading one another.
const MAX_LOAD_DEPTH: usize = 200;

pub(super) fn load(db: &dyn Db, root: FileId) -> Assembly {
    let undefined_fails = root.dialect(db) == Dialect::Probalog;
    let assembly = Assembly { undefined_fails, ..Assembly::default() };
    let mut loader = Loader {
        db,
        root,
        assembly,
        loaded: FxHashSet::default(),
        empty_tables: Vec::new(),
        depth: 0,
    };
    loader.roots();
    loader.declare_empty_tables();
    loader.assembly
}

struct Loader<'a> {
    db: &'a dyn Db,
    root: FileId,
    assembly: Assembly,
    /// Each file that has been loaded, with the predicate if it was loaded as a table.
    loaded: FxHashSet<(FileId, Option<&'a str>)>,
    /// The tables with no row and no header, each with its predicate.
    empty_tables: Vec<(FileId, &'a str)>,
    depth: usize,
}

impl<'a> Loader<'a> {
    /// The root, and what it is given from outside. A network that nothing asks about is asked
    /// for every variable.
    fn roots(&mut self) {
        let (db, input) = (self.db, self.db.input(self.root));
        let files = [&[self.root][..], input.included(db)].concat();
        files.iter().for_each(|file| self.root(*file));
        input.facts(db).iter().for_each(|(file, block)| self.data(*file, block));
        if self.assembly.blocks.iter().all(|it| !it.lowered.has_query) {
            for file in files.into_iter().filter(|it| db.input(*it).is_network(db)) {
                network(db, db.input(file)).iter().for_each(|it| self.data(file, &it.queries));
            }
        }
    }

    fn root(&mut self, file: FileId) {
        let at = Span::start_of(file);
        if let Some(refusal) = file.refusal(self.db) {
            self.unreadable(at, &file.name(self.db), refusal.to_string(), None);
        } else if self.db.input(file).is_network(self.db) {
            self.assembly.files.push(file);
            return self.network(file, &file.name(self.db), at);
        }
        self.file(file);
    }

    fn file(&mut self, file: FileId) {
        if !self.loaded.insert((file, None)) {
            return;
        }
        let Assembly { files, libraries, .. } = &mut self.assembly;
        if file.is_library(self.db) { libraries } else { files }.push(file);
        self.depth += 1;
        let (db, chunks) = (self.db, chunks(self.db, file));
        let is_lpad = chunks.iter().any(|&(_, chunk)| lowered(db, chunk).is_lpad);
        for &(range, chunk) in chunks {
            let lowered = if is_lpad { lowered_lpad(db, chunk) } else { lowered(db, chunk) };
            self.chunk(file, range.start(), lowered);
        }
        self.depth -= 1;
    }

    fn chunk(&mut self, file: FileId, offset: TextSize, lowered: &'a LoweredChunk) {
        if let Some(fails) = lowered.undefined_fails {
            self.assembly.undefined_fails = fails;
        }
        self.assembly.lpad_ends.extend(lowered.lpad_end.map(|end| (file, offset + end)));
        self.assembly.modules.extend(lowered.module.clone().map(|module| (file, module)));
        for item in &lowered.items {
            match item {
                Item::Block(block) => {
                    self.assembly.blocks.push(PlacedBlock { lowered: block.clone(), file, offset })
                }
                Item::Load(Load { source, range }) => {
                    self.load(source, Span { file, range: range + offset });
                }
            }
        }
    }

    fn load(&mut self, source: &'a LoadTarget, at: Span) {
        match source {
            LoadTarget::Program(name) => self.consult(name, at),
            LoadTarget::Examples(name) => self.examples(name, at),
            LoadTarget::Table { path, predicate, has_header } => {
                self.table(path, predicate, *has_header, at)
            }
            LoadTarget::Foreign(source) => self.foreign(at, source.clone()),
            LoadTarget::Library(name) => match Library::named(name) {
                Some(library) => self.file(self.db.library(library)),
                None => self.foreign(at, Foreign::Library(name.clone())),
            },
        }
    }

    fn consult(&mut self, name: &str, at: Span) {
        let is_probalog = at.file.dialect(self.db) == Dialect::Probalog;
        let mut file = self.neighbour(at.file, name);
        if self.is_absent(file) {
            let extensions = if is_probalog { ["probalog", "pdl"] } else { ["pl", "problog"] };
            let mut guesses = extensions.into_iter();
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
            None if is_probalog && file.dialect(self.db) != Dialect::Probalog => {
                let reason = "it is not Probalog; end its name in `.probalog`, or load a table with `csv_load`";
                self.unreadable(at, name, reason.to_owned(), None);
            }
            None if self.depth >= MAX_LOAD_DEPTH => {
                let reason = format!("files may consult one another at most {MAX_LOAD_DEPTH} deep");
                self.unreadable(at, name, reason, None);
            }
            None => {
                self.assembly.links.push((at, file));
                match self.db.input(file).is_network(self.db) {
                    true => self.network(file, name, at),
                    false => self.file(file),
                }
            }
        }
    }

    fn network(&mut self, file: FileId, name: &str, at: Span) {
        match network(self.db, self.db.input(file)) {
            Ok(network) if self.loaded.insert((file, None)) => {
                network.tables.iter().for_each(|block| self.data(file, block));
            }
            Ok(_) => {}
            Err(error) => self.unsound(at, name, file, error),
        }
    }

    fn is_absent(&self, file: FileId) -> bool {
        matches!(file.refusal(self.db), Some(ReadError::Missing | ReadError::Directory))
    }

    fn is_python(&mut self, beside: FileId, name: &str) -> bool {
        let module = self.neighbour(beside, &format!("{name}.py"));
        !self.is_absent(module)
    }

    fn table(&mut self, name: &str, predicate: &'a str, has_header: bool, at: Span) {
        let file = self.neighbour(at.file, name);
        if let Some(refusal) = file.refusal(self.db) {
            return self.unreadable(at, name, refusal.to_string(), None);
        }
        self.assembly.links.push((at, file));
        let format = TableFormat::of(file.path(self.db), has_header);
        match table(self.db, file, predicate.to_owned(), format, at.file.dialect(self.db)) {
            Ok(block) if block.usages.is_empty() => self.empty_tables.push((file, predicate)),
            Ok(block) if self.loaded.insert((file, Some(predicate))) => self.data(file, block),
            Ok(_) => {}
            Err(error) => self.unsound(at, name, file, error),
        }
    }

    fn examples(&mut self, name: &str, at: Span) {
        let file = self.neighbour(at.file, name);
        if let Some(refusal) = file.refusal(self.db) {
            return self.unreadable(at, name, refusal.to_string(), None);
        }
        self.assembly.links.push((at, file));
        if !self.assembly.examples.contains(&file) {
            self.assembly.examples.push(file);
        }
    }

    /// Such a table has as many columns as the program gives its predicate.
    fn declare_empty_tables(&mut self) {
        for (file, name) in std::mem::take(&mut self.empty_tables) {
            let mut usages = self.assembly.blocks.iter().flat_map(|placed| &placed.lowered.usages);
            if let Some(arity) = usages.find(|usage| &*usage.name == name).map(|it| it.arity) {
                let mut builder = BlockBuilder::default();
                builder.declare(name, arity, TextRange::default(), TextRange::default());
                self.data(file, &builder.finish());
            }
        }
    }

    fn data(&mut self, file: FileId, block: &Arc<LoweredBlock>) {
        self.assembly.blocks.push(PlacedBlock { lowered: block.clone(), file, offset: 0.into() });
    }

    fn unsound(&mut self, at: Span, name: &str, file: FileId, error: &DataError) {
        self.unreadable(at, name, error.message.clone(), Some(Span { file, range: error.range }));
    }

    /// The file with a name relative to another's folder.
    fn neighbour(&mut self, beside: FileId, name: &str) -> FileId {
        let folder = beside.path(self.db).parent().unwrap_or(Path::new(""));
        let file = self.db.file(&joined(self.db.file_system(), folder, name.as_ref()));
        if file != self.root && !self.assembly.dependencies.contains(&file) {
            self.assembly.dependencies.push(file);
        }
        file
    }

    fn unreadable(&mut self, at: Span, name: &str, reason: String, row: Option<Span>) {
        self.assembly.errors.push(AssemblyError::Unreadable {
            at,
            name: name.to_owned(),
            reason,
            row,
        });
        self.assembly.stand_in(at, [None]);
    }

    fn foreign(&mut self, at: Span, source: Foreign) {
        self.assembly.errors.push(AssemblyError::Foreign { at, source });
    }
}
