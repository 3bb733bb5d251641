//! What a check of the whole program reads.

use problens_engine::program::{Leaf, Shape, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{self, Assembly, Db, Dialect, FileId, PlacedBlock, Span, Usage};

pub(super) struct ProgramContext<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) root: FileId,
    pub(super) dialect: Dialect,
    pub(super) assembly: &'a Assembly,
    /// By name and arity, libraries included.
    pub(super) predicates: FxHashMap<(&'a str, usize), PredicateSummary>,
    /// The names that statements which are left out might define.
    pub(super) broken_names: FxHashSet<&'a str>,
    pub(super) has_broken: bool,
    pub(super) has_query: bool,
}

#[derive(Default)]
pub(super) struct PredicateSummary {
    /// The first definition.
    pub(super) definition: Option<Span>,
    pub(super) has_rules: bool,
    pub(super) is_read: bool,
}

impl<'a> ProgramContext<'a> {
    pub(super) fn new(db: &'a dyn Db, root: FileId) -> Self {
        let assembly = source::assemble(db, root);
        let mut context = Self {
            db,
            root,
            dialect: root.dialect(db),
            assembly,
            predicates: FxHashMap::default(),
            broken_names: FxHashSet::default(),
            has_broken: false,
            has_query: assembly.blocks.iter().any(|placed| placed.lowered.has_query),
        };
        for placed in &assembly.blocks {
            placed.lowered.usages.iter().for_each(|usage| context.add_usage(placed, usage));
            if placed.lowered.has_broken {
                context.add_broken(placed);
            }
        }
        context
    }

    /// How the user's own files mention predicates, in order.
    pub(super) fn usages(&self) -> impl Iterator<Item = (&'a PlacedBlock, &'a Usage)> + use<'a> {
        let blocks = self.assembly.blocks.iter().filter(|placed| !placed.lowered.block.is_library);
        blocks.flat_map(|placed| placed.lowered.usages.iter().map(move |usage| (placed, usage)))
    }

    pub(super) fn predicate(&self, usage: &'a Usage) -> &PredicateSummary {
        &self.predicates[&(&*usage.name, usage.arity)]
    }

    fn add_usage(&mut self, placed: &PlacedBlock, usage: &'a Usage) {
        let predicate = self.predicates.entry((&usage.name, usage.arity)).or_default();
        predicate.definition = predicate.definition.or(usage.definition.map(|it| placed.span(it)));
        predicate.has_rules |= usage.has_rules;
        predicate.is_read |= usage.is_passed || !usage.calls.is_empty();
    }

    fn add_broken(&mut self, placed: &'a PlacedBlock) {
        self.has_broken = true;
        let block = &placed.lowered.block;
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
