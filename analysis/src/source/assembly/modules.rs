//! Keeps the predicates that a module does not export apart from others of the same name.
//!
//! All files share one namespace. Where that would join a private `helper/0` of the module `dice`
//! with another, it becomes `'dice:helper'/0` throughout the module.

use std::sync::Arc;

use problens_engine::program::{Leaf, NodeId, Shape, Statement, Term};
use problens_syntax::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assembly, AssemblyError, PlacedBlock};
use crate::source::block::LoweredBlock;
use crate::source::lower::Module;
use crate::source::{Db, FileId, Usage, is_builtin, trees};

/// Where a block writes one name.
#[derive(Default)]
struct Occurrences {
    /// As a head or a goal of the private predicate.
    goals: Vec<NodeId>,
    /// Whether it is also data, which could be called under its plain name.
    is_data: bool,
}

impl Assembly {
    pub(super) fn separate_modules(&mut self, db: &dyn Db) {
        if self.modules.is_empty() {
            return;
        }
        for (file, module) in self.modules.clone() {
            for (name, arity) in self.clashes(file, &module) {
                self.qualify(db, file, &module, (&name, arity));
            }
        }
        self.exclude_shared();
    }

    /// The program that a block is of, or that loads its table.
    fn home(&self, placed: &PlacedBlock) -> FileId {
        let loader =
            || self.links.iter().find(|link| link.1 == placed.file).map(|link| link.0.file);
        if self.files.contains(&placed.file) {
            placed.file
        } else {
            loader().unwrap_or(placed.file)
        }
    }

    /// The private predicates of a module whose names mean something else outside it.
    fn clashes(&self, file: FileId, module: &Module) -> Vec<(String, usize)> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.blocks.iter().partition(|placed| self.home(placed) == file);
        let others = others.iter().flat_map(|placed| &placed.lowered.usages);
        let taken = others.filter(|it| it.definition.is_some() || is_builtin(&it.name, it.arity));
        let mut taken: FxHashSet<_> = taken.map(|it| (&*it.name, it.arity)).collect();
        for (name, arity) in &module.exports {
            taken.remove(&(&**name, *arity));
        }
        let defined =
            own.iter().flat_map(|it| &it.lowered.usages).filter(|it| it.definition.is_some());
        let clashing = defined.filter(|it| taken.remove(&(&*it.name, it.arity)));
        clashing.map(|it| (it.name.to_string(), it.arity)).collect()
    }

    fn qualify(&mut self, db: &dyn Db, file: FileId, module: &Module, predicate: (&str, usize)) {
        let own = self.blocks.iter().enumerate().filter(|(_, placed)| self.home(placed) == file);
        let found: Vec<_> = own.map(|(at, it)| (at, occurrences(db, it, predicate))).collect();
        if found.iter().any(|(_, it)| it.is_data) {
            return;
        }
        let qualified = format!("{}:{}", module.name, predicate.0);
        for (at, Occurrences { goals, .. }) in found.into_iter().filter(|it| !it.1.goals.is_empty())
        {
            let mut lowered = LoweredBlock::clone(&self.blocks[at].lowered);
            let block = Arc::make_mut(&mut lowered.block);
            goals.into_iter().for_each(|goal| block.rename(goal, &qualified));
            let is_renamed = |it: &&mut Usage| (&*it.name, it.arity) == predicate;
            lowered
                .usages
                .iter_mut()
                .filter(is_renamed)
                .for_each(|it| it.name = (*qualified).into());
            self.blocks[at].lowered = Arc::new(lowered);
        }
    }

    /// Leaves out each predicate that a module still shares with another file.
    fn exclude_shared(&mut self) {
        let blocks = self.blocks.clone();
        let mut firsts = FxHashMap::default();
        for placed in blocks.iter().filter(|placed| !placed.lowered.block.is_library) {
            let home = self.home(placed);
            for usage in &placed.lowered.usages {
                let Some(at) = usage.definition.map(|range| placed.span(range)) else { continue };
                let (other, its_home) =
                    *firsts.entry((&usage.name, usage.arity)).or_insert((at, home));
                let has_module = self.modules.iter().any(|it| it.0 == home || it.0 == its_home);
                if home != its_home && has_module {
                    let (name, arity) = (usage.name.to_string(), usage.arity);
                    self.errors.push(AssemblyError::Shared { at, name, arity, other });
                    self.stand_in(at, [Some(&*usage.name)]);
                }
            }
        }
    }
}

fn occurrences(db: &dyn Db, placed: &PlacedBlock, (name, arity): (&str, usize)) -> Occurrences {
    let (block, map) = (&placed.lowered.block, &placed.lowered.map);
    let has_name = |term: &Term<'_>| matches!(term.shape(), Shape::Leaf(Leaf::Atom(own)) | Shape::Compound(own) if own == name);
    // The arity that each head and goal has once it is called, by its node or by its text.
    let mut by_node = FxHashMap::default();
    for statement in block.statements() {
        let written = |node: NodeId| (node, block.term(node).arity());
        match *statement {
            Statement::Clause { heads, .. } => {
                by_node.extend(block.heads(heads).iter().map(|head| written(head.atom)))
            }
            Statement::Declaration { goal } => by_node.extend([written(goal)]),
            // With no arguments it stands for every arity.
            Statement::Broken { defines: Some(head), .. } => match written(head) {
                (_, 0) => by_node.extend([(head, arity)]),
                head => by_node.extend([head]),
            },
            _ => {}
        }
    }
    let mut by_range = FxHashMap::default();
    for (offset, tree) in trees(db, placed.file, TextRange::empty(placed.offset)) {
        let statements = tree.statements().filter(|_| offset == placed.offset);
        by_range.extend(statements.flat_map(|it| it.goals()).map(|it| (it.term.range(), it.arity)));
    }
    let mut found = Occurrences::default();
    for term in (0..block.next_node().0).map(|id| block.term(NodeId(id))).filter(has_name) {
        match by_node.get(&term.id).or(by_range.get(&map.term(term.id))) {
            Some(&called) if called == arity => found.goals.push(term.id),
            Some(_) => {}
            None => found.is_data |= term.arity() <= arity,
        }
    }
    found
}
