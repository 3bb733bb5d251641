//! What has to be left out of a program for reasons that no one chunk shows.

use std::sync::Arc;

use problens_syntax::TextSize;
use rustc_hash::FxHashSet;

use super::{Assembly, AssemblyError, PlacedBlock};
use crate::source::lower::{Arities, Foreign, Item, lower, lowered};
use crate::source::{Db, FileId, Span, Usage, chunks, is_builtin};

impl Assembly {
    /// Leaves out each statement that uses a name with another arity than its table has, or else
    /// its first use.
    pub(super) fn exclude_wrong_arities(&mut self, db: &dyn Db) {
        let lenient = self.blocks.clone();
        let (programs, tables): (Vec<_>, Vec<_>) =
            lenient.iter().partition(|placed| self.files.contains(&placed.file));
        let (mut arities, mut differing) = (Arities::default(), Vec::new());
        for placed in tables.into_iter().chain(programs) {
            let is_table = !self.files.contains(&placed.file);
            let load =
                self.links.iter().find(|link| is_table && link.1 == placed.file).map(|it| it.0);
            for Usage { name, arity, first, .. } in &placed.lowered.usages {
                let (at, arity) = (load.unwrap_or(placed.span(*first)), *arity);
                let (first_arity, first) = *arities.entry(name).or_insert((arity, at));
                if arity != first_arity && is_table {
                    self.stand_in(at, [Some(&**name)]);
                    let name = name.to_string();
                    self.errors.push(AssemblyError::Arity { at, name, arity, first, first_arity });
                } else if arity != first_arity {
                    differing.push((placed.file, placed.offset));
                }
            }
        }
        differing.sort_unstable();
        differing.dedup();
        differing.into_iter().for_each(|(file, at)| self.lower_again(db, file, at, &arities));
    }

    fn lower_again(&mut self, db: &dyn Db, file: FileId, offset: TextSize, arities: &Arities<'_>) {
        let chunks = chunks(db, file);
        let chunk = chunks[chunks.partition_point(|(range, _)| range.start() <= offset) - 1].1;
        let strict = lower(db, chunk, arities, false);
        for items in lowered(db, chunk).items.iter().zip(strict.items) {
            if let (Item::Block(old), Item::Block(new)) = items
                && let Some(placed) =
                    self.blocks.iter_mut().find(|it| Arc::ptr_eq(&it.lowered, old))
            {
                placed.lowered = new;
            }
        }
        self.errors.extend(strict.mismatches.into_iter().map(|(range, name, arity)| {
            let (at, (first_arity, first)) =
                (Span { file, range: range + offset }, arities[&*name]);
            AssemblyError::Arity { at, name, arity, first, first_arity }
        }));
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
