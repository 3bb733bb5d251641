//! Readies the clauses whose weights are set from outside the program.

use std::sync::Arc;

use problens_engine::ground::SetWeight;
use problens_engine::program::{Head, Statement, Term, Weight};
use rustc_hash::FxHashSet;

use super::PlacedBlock;
use super::tasks::signature;
use crate::source::block::{LoweredBlock, fingerprint};
use crate::source::{Db, FileId};

/// The ground atoms to which a root gives other weights.
pub(crate) fn set_weights(db: &dyn Db, root: FileId) -> Vec<(Term<'_>, SetWeight)> {
    let all = db.input(root).set_weights(db).iter();
    all.map(|(block, atom, weight)| (block.term(*atom), *weight)).collect()
}

/// A weight of 0 or 1 makes no choice that the grounder could change. So where a head may be one
/// of the `set` atoms, the clause gets slots that hold those numbers.
pub(super) fn unfold(blocks: &mut [PlacedBlock], set: &[(Term, SetWeight)]) {
    let atoms: FxHashSet<_> = set.iter().map(|it| fingerprint(it.0)).collect();
    let names: FxHashSet<_> = set.iter().map(|it| signature(it.0)).collect();
    for placed in blocks.iter_mut().filter(|it| !set.is_empty() && !it.lowered.block.is_library) {
        let before = placed.lowered.clone();
        let mut weights = before.weights.to_vec();
        for (index, statement) in before.block.statements().iter().enumerate() {
            let Statement::Clause { heads, body } = *statement else { continue };
            let may_be_set = |head: &Head| {
                let (atom, is_weighted) =
                    (before.block.term(head.atom), is_weighted(&before, head));
                match atom.has_variables() {
                    true => is_weighted && names.contains(&signature(atom)),
                    false => (is_weighted || body.is_none()) && atoms.contains(&fingerprint(atom)),
                }
            };
            let old = before.block.heads(heads);
            if !old.iter().any(|it| constant(it).is_some()) || !old.iter().any(may_be_set) {
                continue;
            }
            let new = old.iter().map(|head| {
                let Some(value) = constant(head) else { return *head };
                weights.push(value);
                Head { weight: Weight::Slot(weights.len() as u32 - 1), ..*head }
            });
            let block = Arc::make_mut(&mut Arc::make_mut(&mut placed.lowered).block);
            let heads = block.push_heads(new, heads.exhaustive && old.len() > 1);
            block.replace_statement(index, Statement::Clause { heads, body });
        }
        if weights.len() > before.weights.len() {
            Arc::make_mut(&mut placed.lowered).weights = weights.into();
        }
    }
}

fn is_weighted(block: &LoweredBlock, head: &Head) -> bool {
    head.weight != Weight::Certain || block.map.weight(head.atom).is_some()
}

fn constant(head: &Head) -> Option<f64> {
    match head.weight {
        Weight::Certain => Some(1.0),
        Weight::Impossible => Some(0.0),
        Weight::Slot(_) | Weight::Computed(_) => None,
    }
}
