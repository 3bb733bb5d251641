//! The files that a feature must look at together, and what they say of each predicate.

use std::ops::ControlFlow;

use problens_engine::program::Block;
use problens_syntax::StatementView;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{ChunkIndex, PredicateEntry, indexes};
use super::names::{Mention, Predicate, mentions, task_atom};
use super::text::{ChunkTree, has_word};
use crate::phrase::counted;
use crate::source::{self, Db, Dialect, FileId, Span, TextRange, TextSize};

/// A file, with the programs that consult it and everything that those load.
#[derive(Clone)]
pub(crate) struct Scope<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) file: FileId,
    pub(super) dialect: Dialect,
    /// The user's programs, `file` first.
    pub(super) files: Vec<FileId>,
    pub(super) libraries: Vec<FileId>,
    pub(super) tables: Vec<TablePredicate<'db>>,
    /// The programs that were added whole.
    roots: Vec<FileId>,
    /// `files` and `libraries`, as a set.
    known: FxHashSet<FileId>,
    /// The programs that are not part of this one.
    others: Vec<FileId>,
}

/// A predicate whose clauses are the rows of a CSV file, or of a table in a network.
#[derive(Clone)]
pub(super) struct TablePredicate<'db> {
    pub(super) predicate: Predicate<'db>,
    pub(super) file: FileId,
    pub(super) start: TextRange,
    pub(super) rows: usize,
    pub(super) block: &'db Block,
}

/// An entry of a chunk's index, with the file and the offset of that chunk.
#[derive(Clone, Copy)]
pub(super) struct PlacedEntry<'db> {
    pub(super) file: FileId,
    pub(super) start: TextSize,
    pub(super) index: &'db ChunkIndex,
    pub(super) entry: &'db PredicateEntry,
}

/// A predicate's entries across the scope. A library's are left out if the user has defined it.
pub(super) struct PredicateInfo<'db> {
    pub(super) predicate: Predicate<'db>,
    pub(super) entries: Vec<PlacedEntry<'db>>,
    pub(super) rows: usize,
}

impl<'db> Scope<'db> {
    /// The scope of `file`, given the `programs` that might consult it.
    pub(crate) fn new(db: &'db dyn Db, file: FileId, programs: &[FileId]) -> Self {
        let (files, libraries, tables, roots, known) = Default::default();
        let (dialect, others) = (file.dialect(db), programs.to_vec());
        let mut scope = Self { db, file, dialect, files, libraries, tables, roots, known, others };
        if may_load(db, file) {
            scope.add(file);
        } else {
            scope.known.insert(file);
            scope.files.push(file);
        }
        scope.add_programs_that_load(&[file].into_iter().collect());
        scope
    }

    /// The file by itself.
    pub(super) fn alone(&self) -> Self {
        let (libraries, tables, known, others) = Default::default();
        Self {
            files: vec![self.file],
            roots: self.roots.clone(),
            libraries,
            tables,
            known,
            others,
            ..*self
        }
    }

    /// Adds every program that loads a file of the scope in which `name` is written, repeatedly.
    /// That is all that a rename of `name` can affect.
    pub(super) fn widened(&self, name: &str) -> Self {
        let mut scope = self.clone();
        loop {
            let naming = scope.files.iter().filter(|file| has_word(file.text(self.db), name));
            if !scope.add_programs_that_load(&naming.copied().collect()) {
                return scope;
            }
        }
    }

    /// The entries of the user's files, and then those of the libraries.
    fn entries(&self) -> impl Iterator<Item = PlacedEntry<'db>> {
        self.own_entries().chain(self.libraries.iter().flat_map(|&file| entries(self.db, file)))
    }

    pub(super) fn own_entries(&self) -> impl Iterator<Item = PlacedEntry<'db>> {
        self.files.iter().flat_map(|&file| entries(self.db, file))
    }

    pub(super) fn predicate_info(&self, predicate: &Predicate<'_>) -> Option<PredicateInfo<'db>> {
        self.predicates(|other| other == predicate).pop()
    }

    /// Each predicate that `is_wanted`, in order of first mention.
    pub(super) fn predicates(
        &self,
        is_wanted: impl Fn(&Predicate<'_>) -> bool,
    ) -> Vec<PredicateInfo<'db>> {
        let mut infos = PredicateInfos::default();
        for table in self.tables.iter().filter(|table| is_wanted(&table.predicate)) {
            infos.of(table.predicate.clone()).rows += table.rows;
        }
        for placed in self.entries().filter(|placed| is_wanted(&placed.entry.predicate)) {
            let Predicate { name, arity } = &placed.entry.predicate;
            let info = infos.of(Predicate { name: (&**name).into(), arity: *arity });
            let is_replaced = || info.has_clauses() && !info.is_library(self.db);
            if !(placed.file.is_library(self.db) && is_replaced()) {
                info.entries.push(placed);
            }
        }
        infos.all
    }

    /// The atom of a `do`, a `utility` or a `decision`, if every program here obeys that.
    pub(super) fn task_atom<'a>(&self, statement: StatementView<'a>) -> Option<Mention<'a>> {
        let (task, atom) = task_atom(statement).filter(|_| !self.roots.is_empty())?;
        let mut programs = self.roots.iter().map(|root| source::assemble(self.db, *root));
        programs.all(|it| if task == "do" { it.obeys_do } else { it.has_utilities }).then_some(atom)
    }

    /// Every mention in a statement, with its [`Scope::task_atom`] as a predicate.
    pub(super) fn mentions<'a>(&self, statement: StatementView<'a>) -> Vec<Mention<'a>> {
        let mut all = mentions(statement);
        if let Some(atom) = self.task_atom(statement)
            && let Some(data) = all.iter_mut().find(|it| it.range() == atom.range())
        {
            *data = atom;
        }
        all
    }

    /// Shows `visit` each statement of `files` in which `word` may be written, until it breaks.
    pub(super) fn search<T>(
        &self,
        files: &[FileId],
        word: &str,
        mut visit: impl FnMut(FileId, StatementView<'_>) -> ControlFlow<T>,
    ) -> Option<T> {
        let in_file = |&file: &FileId| {
            let chunks = source::chunks(self.db, file).iter();
            let mut naming = chunks.filter(|(_, chunk)| has_word(chunk.text(self.db), word));
            naming.try_for_each(|&(range, chunk)| {
                let tree = ChunkTree::new(self.db, range.start(), chunk);
                let text = file.text(self.db);
                let mut naming = tree.statements().filter(|it| has_word(&text[it.range()], word));
                naming.try_for_each(|statement| visit(file, statement))
            })
        };
        files.iter().try_for_each(in_file).break_value()
    }

    fn add_programs_that_load(&mut self, files: &FxHashSet<FileId>) -> bool {
        let db = self.db;
        let loads = |program: &mut FileId| {
            may_load(db, *program)
                && source::files(db, *program).iter().any(|file| files.contains(file))
        };
        let added: Vec<_> = self.others.extract_if(.., loads).collect();
        added.iter().for_each(|&program| self.add(program));
        !added.is_empty()
    }

    fn add(&mut self, root: FileId) {
        self.roots.push(root);
        let own = source::files(self.db, root);
        self.files.extend(own.iter().filter(|&&file| self.known.insert(file)));
        let libraries = source::libraries(self.db, root).iter();
        self.libraries.extend(libraries.filter(|&&file| self.known.insert(file)));
        let mut tables: FxHashSet<_> =
            self.tables.iter().map(|it| (it.file, it.predicate.clone())).collect();
        for placed in &source::assemble(self.db, root).blocks {
            // Each block of a data file defines one predicate, and names it first.
            if let Some(usage) = placed.lowered.usages.first()
                && !self.known.contains(&placed.file)
            {
                let predicate = Predicate { name: (&*usage.name).into(), arity: usage.arity };
                if tables.insert((placed.file, predicate.clone())) {
                    let (start, rows) = (usage.first, placed.lowered.block.statements().len());
                    let (file, block) = (placed.file, &*placed.lowered.block);
                    self.tables.push(TablePredicate { predicate, file, start, rows, block });
                }
            }
        }
    }
}

/// Most Probalog files load nothing, so there is no need to wait for them to be lowered.
fn may_load(db: &dyn Db, file: FileId) -> bool {
    let text = file.text(db);
    file.dialect(db) == Dialect::Problog || text.contains("consult") || text.contains("csv_load")
}

fn entries(db: &dyn Db, file: FileId) -> impl Iterator<Item = PlacedEntry<'_>> {
    indexes(db, file).flat_map(move |(start, index)| {
        index.entries.iter().map(move |entry| PlacedEntry { file, start, index, entry })
    })
}

#[derive(Default)]
struct PredicateInfos<'db> {
    all: Vec<PredicateInfo<'db>>,
    positions: FxHashMap<Predicate<'db>, usize>,
}

impl<'db> PredicateInfos<'db> {
    fn of(&mut self, predicate: Predicate<'db>) -> &mut PredicateInfo<'db> {
        let position = *self.positions.entry(predicate.clone()).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(PredicateInfo { predicate, entries: Vec::new(), rows: 0 });
        }
        &mut self.all[position]
    }
}

impl PlacedEntry<'_> {
    pub(super) fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range: range + self.start }
    }
}

impl<'db> PredicateInfo<'db> {
    /// The places in one of an entry's lists, such as its `facts`, across all the entries.
    pub(super) fn spans(
        &self,
        list: fn(&PredicateEntry) -> &[TextRange],
    ) -> impl Iterator<Item = Span> {
        self.entries.iter().flat_map(move |it| list(it.entry).iter().map(|&range| it.span(range)))
    }

    /// The first statement that defines the predicate in each chunk.
    pub(super) fn first_clauses(&self) -> impl Iterator<Item = Span> {
        self.spans(|entry| entry.first_clause.as_slice())
    }

    pub(super) fn is_defined(&self) -> bool {
        self.has_clauses() || self.spans(|entry| &entry.declarations).next().is_some()
    }

    fn has_clauses(&self) -> bool {
        self.rows > 0 || self.first_clauses().next().is_some()
    }

    pub(super) fn is_library(&self, db: &dyn Db) -> bool {
        self.library(db).is_some()
    }

    /// The embedded library that defines the predicate, such as `library(lists)`.
    pub(super) fn library<'a>(&self, db: &'a dyn Db) -> Option<&'a str> {
        let file = self.first_clauses().next()?.file;
        file.path(db).to_str().filter(|_| file.is_library(db))
    }

    /// `3 facts, 1 rule`, or `library(lists)`.
    pub(super) fn summary(&self, db: &dyn Db) -> String {
        if let Some(library) = self.library(db) {
            return library.to_owned();
        }
        let sum = |count: fn(&PredicateEntry) -> usize| {
            self.entries.iter().map(|it| count(it.entry)).sum()
        };
        let (facts, rules): (usize, usize) = (sum(|it| it.facts.len()), sum(|it| it.rules.len()));
        let counts = [(facts + self.rows, "fact"), (rules, "rule")].into_iter();
        let counts: Vec<_> = counts.filter(|it| it.0 > 0).map(|it| counted(it.0, it.1)).collect();
        if counts.is_empty() { "no facts or rules".to_owned() } else { counts.join(", ") }
    }
}
