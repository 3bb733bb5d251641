//! The names that a program has as data, to tell a slip in an atom that comes from outside it.

use std::cell::OnceCell;

use problens_engine::program::{Leaf, NodeId, Shape, Term};
use rustc_hash::FxHashSet;

use super::assembly::{is_assumed, program};
use super::constant::Constant;
use super::file::{Db, FileId};
use crate::phrase::quoted;

/// The atoms and strings of a root's files and tables. They are collected when first needed.
pub(crate) struct KnownNames<'a> {
    db: &'a dyn Db,
    root: FileId,
    names: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> KnownNames<'a> {
    pub(crate) fn of(db: &'a dyn Db, root: FileId) -> Self {
        Self { db, root, names: OnceCell::new() }
    }

    /// The first name among the arguments of `atom` that the program lacks, quoted for a message.
    pub(crate) fn foreign_name(&self, atom: Term) -> Option<String> {
        let mut parts = atom.arguments().into_iter().flat_map(Term::postfix);
        let foreign = parts.find(|it| name(*it).is_some_and(|it| !self.names().contains(it)))?;
        let dialect = self.root.dialect(self.db);
        Some(quoted(Constant::of(foreign, dialect).spelling(dialect)))
    }

    fn names(&self) -> &FxHashSet<&'a str> {
        self.names.get_or_init(|| {
            let blocks = (0..).zip(&program(self.db, self.root).blocks);
            let own = blocks.filter(|it| !is_assumed(self.db, self.root, it.0)).map(|it| it.1);
            own.flat_map(|block| (0..block.next_node().0).map(|it| block.term(NodeId(it))))
                .filter_map(name)
                .collect()
        })
    }
}

fn name(term: Term<'_>) -> Option<&str> {
    match term.shape() {
        Shape::Leaf(Leaf::Atom(name) | Leaf::String(name)) => Some(name),
        _ => None,
    }
}
