//! Clauses that let a term built at run time call the builtins that take goals.

use Pattern::{Compound, Variable};

use crate::ground::builtins::{BUILTINS, BuiltinAction};
use crate::program::{Block, Head, Leaf, NodeId, Statement, Weight};

enum Pattern<'a> {
    Variable(u32),
    Compound(&'a str, &'a [Pattern<'a>]),
}

const A: Pattern = Variable(0);
const B: Pattern = Variable(1);
const C: Pattern = Variable(2);
const D: Pattern = Variable(3);

/// The bodies of the predicates of `A`, `B` and `C` that `builtins/control.rs` rewrites goals to.
const CONTROL: [(&str, Pattern); 4] = [
    // (A -> B ; C)
    ("$if", Compound(";", &[Compound("->", &[A, B]), C])),
    // (A *-> B ; C)
    ("$soft_if", Compound(";", &[Compound("*->", &[A, B]), C])),
    // '$step'(A, B, C, D), D
    ("$until_cut", Compound(",", &[Compound("$step", &[A, B, C, D]), D])),
    // A, (B, !, C ; \+ B)
    ("$cut", Compound(",", &[A, Compound(";", &[AT_CUT, Compound("\\+", &[B])])])),
];
const AT_CUT: Pattern = Compound(",", &[B, Compound("!", &[]), C]);

/// `name(A, B) :- name(A, B).` for each such builtin. The body compiles to the builtin itself.
pub(super) fn prelude() -> Block {
    let mut block = Block::default();
    block.is_library = true;
    for builtin in BUILTINS.iter().filter(|it| matches!(it.action, BuiltinAction::Takes(_))) {
        for arity in builtin.arity..=builtin.max_arity {
            let variables: Vec<_> = (0..arity as u32).map(Variable).collect();
            let goal = Compound(builtin.name, &variables);
            push_clause(&mut block, &goal, &goal);
        }
    }
    for (name, body) in &CONTROL {
        push_clause(&mut block, &Compound(name, &[A, B, C]), body);
    }
    block
}

fn push_clause(block: &mut Block, head: &Pattern<'_>, body: &Pattern<'_>) {
    let (atom, body) = (push(block, head), Some(push(block, body)));
    let heads = block.push_heads([Head { atom, negated: false, weight: Weight::Certain }], false);
    block.push_statement(Statement::Clause { heads, body });
}

fn push(block: &mut Block, pattern: &Pattern<'_>) -> NodeId {
    match *pattern {
        Variable(index) => block.push_leaf(Leaf::Variable { index, name: "_" }),
        Compound(name, arguments) => {
            let first = block.next_node();
            arguments.iter().for_each(|argument| _ = push(block, argument));
            block.push_compound(name, first)
        }
    }
}
