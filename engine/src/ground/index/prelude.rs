//! Clauses that let a term built at run time call the builtins that take goals.

use crate::ground::builtins::{Action, BUILTINS};
use crate::program::{Block, Head, Leaf, NodeId, Statement, Weight};

/// `name(A, B) :- name(A, B).` for each such builtin. The body compiles to the builtin itself.
pub(super) fn prelude() -> Block {
    let mut block = Block::default();
    block.is_library = true;
    for builtin in BUILTINS.iter().filter(|it| matches!(it.action, Action::Form(_))) {
        for arity in builtin.arity..=builtin.max_arity {
            let atom = push_goal(&mut block, builtin.name, arity);
            let body = Some(push_goal(&mut block, builtin.name, arity));
            let heads =
                block.push_heads([Head { atom, negated: false, weight: Weight::Certain }], false);
            block.push_statement(Statement::Clause { heads, body });
        }
    }
    block
}

fn push_goal(block: &mut Block, name: &str, arity: usize) -> NodeId {
    let first = block.next_node();
    for index in 0..arity as u32 {
        block.push_leaf(Leaf::Variable { index, name: "_" });
    }
    block.push_compound(name, first)
}
