//! What has to be left out of a program for reasons that no one chunk shows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assembly, AssemblyError, PlacedBlock};
use crate::source::lower::{Arities, Foreign, Item, lower};
use crate::source::{Db, FileId, Usage, chunks, is_builtin};

impl Assembly {
    /// Leaves out each statement that uses a name with another arity than its first use does.
    pub(super) fn exclude_wrong_arities(&mut self, db: &dyn Db, root: FileId) {
        let lenient = self.blocks.clone();
        let mut arities = Arities::default();
        let chunks = chunks(db, root);
        for (placed, strict) in lenient.iter().zip(&mut self.blocks) {
            let differing = placed.lowered.usages.iter().filter(|usage| {
                let own = (usage.arity, placed.span(usage.first));
                arities.entry(&usage.name).or_insert(own).0 != usage.arity
            });
            if differing.count() == 0 {
                continue;
            }
            // Probalog loads nothing, so each block is a whole chunk of the root.
            let index = chunks.partition_point(|(range, _)| range.start() <= placed.offset) - 1;
            let mut lowered = lower(db, chunks[index].1, &arities);
            if let Some(Item::Block(block)) = lowered.items.pop() {
                strict.lowered = block;
            }
            self.errors.extend(lowered.mismatches.into_iter().map(|(range, name, arity)| {
                let (first_arity, first) = arities[&*name];
                AssemblyError::Arity { at: placed.span(range), name, arity, first, first_arity }
            }));
        }
    }

    /// Whatever is called but not defined may be what a foreign source would have defined.
    pub(super) fn exclude_foreign(&mut self) {
        if !self.errors.iter().any(|error| matches!(error, AssemblyError::Foreign { .. })) {
            return;
        }
        let blocks = self.blocks.clone();
        let undefined = undefined_calls(&blocks);
        let mut stand_ins = Vec::new();
        for error in &self.errors {
            let AssemblyError::Foreign { at, source } = error else { continue };
            let calls = undefined.iter().filter(|call| may_define(source, &call.name));
            let mut names = Vec::new();
            for call in calls {
                names.push(Some(&*call.name));
                // What a directive runs may change the whole program, as a new semiring does.
                if call.is_run || &*call.name == "use_semiring" {
                    names.push(None);
                }
            }
            // This library adds clauses to the program's own `Scope:Goal`.
            if matches!(source, Foreign::Library(name) if name == "scope") {
                names.push(Some(":"));
            }
            names.sort_unstable();
            names.dedup();
            stand_ins.push((*at, names));
        }
        for (at, names) in stand_ins {
            self.stand_in(at, names);
        }
    }

    /// ProbLog keeps a module's predicates apart from others of the same name. Here all files
    /// share one namespace, which gives the same answers unless two do use one name.
    pub(super) fn exclude_shared(&mut self) {
        if self.modules.is_empty() {
            return;
        }
        let blocks = self.blocks.clone();
        let mut firsts = FxHashMap::default();
        for placed in blocks.iter().filter(|placed| !placed.lowered.block.is_library) {
            for usage in &placed.lowered.usages {
                let Some(at) = usage.definition.map(|range| placed.span(range)) else { continue };
                let other = *firsts.entry((&usage.name, usage.arity)).or_insert(at);
                let is_module = |file| self.modules.contains(&file);
                if at.file != other.file && (is_module(at.file) || is_module(other.file)) {
                    let (name, arity) = (usage.name.to_string(), usage.arity);
                    self.errors.push(AssemblyError::Shared { at, name, arity, other });
                    self.stand_in(at, [Some(&*usage.name)]);
                }
            }
        }
    }
}

fn undefined_calls(blocks: &[PlacedBlock]) -> Vec<&Usage> {
    let usages = || blocks.iter().flat_map(|placed| &placed.lowered.usages);
    let defining = usages().filter(|usage| usage.definition.is_some());
    let defined: FxHashSet<_> = defining.map(|usage| (&*usage.name, usage.arity)).collect();
    let called = usages().filter(|it| !it.calls.is_empty() && !is_builtin(&it.name, it.arity));
    called.filter(|usage| !defined.contains(&(&*usage.name, usage.arity))).collect()
}

/// What ProbLog's own libraries define is known. Anything else may define any name.
fn may_define(source: &Foreign, name: &str) -> bool {
    let Foreign::Library(library) = source else { return true };
    match &**library {
        "aproblog" => name == "use_semiring",
        "assert" => matches!(name, "assertz" | "retract" | "retractall"),
        "record" => matches!(
            name,
            "current_key" | "erase" | "instance" | "recorda" | "recorded" | "recordz"
        ),
        "control" => matches!(name, "cut" | "on_fail"),
        _ => true,
    }
}
