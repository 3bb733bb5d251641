//! Weights of 0 and 1 as coins like any other.
//!
//! They are structure to the grounder, which drops what they settle. So their derivatives and
//! sliders come from a second grounding, in which they are computed weights that it is told to keep.

use std::sync::Arc;

use problens_engine::program::{Head, Leaf, Program, Site, Statement, Weight};

use crate::source::{self, Db, FileId};

/// The program with each clause that has a written 0 or 1 computing its weights, if there is one.
pub(super) fn with_computed_constants(db: &dyn Db, root: FileId) -> Option<Program> {
    let (program, weights) = (source::program(db, root), source::weights(db, root));
    let mut changed = None::<Program>;
    for (index, block) in (0..).zip(&program.blocks) {
        if block.is_library || block.is_intervention || source::is_table(db, root, index) {
            continue;
        }
        let is_written_constant = |head: &Head| {
            matches!(head.weight, Weight::Certain | Weight::Impossible)
                && source::weight_span(db, root, Site { block: index, node: head.atom }).is_some()
        };
        for (position, statement) in block.statements().iter().enumerate() {
            let Statement::Clause { heads, body } = *statement else { continue };
            if !block.heads(heads).iter().any(is_written_constant) {
                continue;
            }
            let blocks = &mut changed.get_or_insert_with(|| program.clone()).blocks;
            let copy = Arc::make_mut(&mut blocks[index as usize]);
            let computed = block.heads(heads).iter().map(|head| {
                let value = match head.weight {
                    Weight::Certain => 1.0,
                    Weight::Slot(slot) => weights.get(index, slot),
                    Weight::Impossible => 0.0,
                    Weight::Computed(_) => return *head,
                };
                Head { weight: Weight::Computed(copy.push_leaf(Leaf::Float(value))), ..*head }
            });
            let computed: Vec<_> = computed.collect();
            let heads = copy.push_heads(computed, false);
            copy.replace_statement(position, Statement::Clause { heads, body });
        }
    }
    changed
}
