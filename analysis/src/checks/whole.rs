//! What a check of the whole program reads.

use problens_engine::program::{Leaf, Shape, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{self, Assembly, Db, Dialect, FileId, Piece, Span, Usage};

pub(super) struct Whole<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: FileId,
    pub(super) dialect: Dialect,
    pub(super) assembly: &'a Assembly,
    /// By name and arity, libraries included.
    pub(super) predicates: FxHashMap<(&'a str, usize), Predicate>,
    /// The names that statements which are left out might define.
    pub(super) broken_names: FxHashSet<&'a str>,
    pub(super) has_broken: bool,
    pub(super) has_query: bool,
}

#[derive(Default)]
pub(super) struct Predicate {
    /// The first definition.
    pub(super) definition: Option<Span>,
    pub(super) has_rules: bool,
    pub(super) is_read: bool,
}

impl<'a> Whole<'a> {
    pub(super) fn new(db: &'a dyn Db, root: FileId) -> Self {
        let assembly = source::assemble(db, root);
        let mut whole = Self {
            db,
            root,
            dialect: root.dialect(db),
            assembly,
            predicates: FxHashMap::default(),
            broken_names: FxHashSet::default(),
            has_broken: false,
            has_query: assembly.pieces.iter().any(|piece| piece.part.has_query),
        };
        for piece in &assembly.pieces {
            piece.part.usages.iter().for_each(|usage| whole.add_usage(piece, usage));
            if piece.part.has_broken {
                whole.add_broken(piece);
            }
        }
        whole
    }

    /// How the user's own files mention predicates, in order.
    pub(super) fn usages(&self) -> impl Iterator<Item = (&'a Piece, &'a Usage)> + use<'a> {
        let pieces = self.assembly.pieces.iter().filter(|piece| !piece.part.block.is_library);
        pieces.flat_map(|piece| piece.part.usages.iter().map(move |usage| (piece, usage)))
    }

    pub(super) fn predicate(&self, usage: &'a Usage) -> &Predicate {
        &self.predicates[&(&*usage.name, usage.arity)]
    }

    fn add_usage(&mut self, piece: &Piece, usage: &'a Usage) {
        let predicate = self.predicates.entry((&usage.name, usage.arity)).or_default();
        predicate.definition = predicate.definition.or(usage.definition.map(|it| piece.span(it)));
        predicate.has_rules |= usage.has_rules;
        predicate.is_read |= usage.is_passed || !usage.calls.is_empty();
    }

    fn add_broken(&mut self, piece: &'a Piece) {
        self.has_broken = true;
        let block = &piece.part.block;
        for statement in block.statements() {
            if let Statement::Broken { defines: Some(name), .. } = statement
                && let Shape::Leaf(Leaf::Atom(name)) | Shape::Compound(name) =
                    block.term(*name).shape()
            {
                self.broken_names.insert(name);
            }
        }
    }
}
