//! The predicates that need no definition.

use std::sync::LazyLock;

use problens_engine::ground::{BUILTINS, Builtin};

/// The name and arity of each builtin.
pub(crate) fn builtins() -> impl Iterator<Item = (&'static str, usize)> {
    BUILTINS.iter().map(|builtin| (builtin.name, builtin.arity))
}

/// Whether this is a builtin that a program's own clauses cannot replace.
pub(super) fn is_control(name: &str, arity: impl Fn() -> usize) -> bool {
    static CONTROLS: LazyLock<Vec<&Builtin>> =
        LazyLock::new(|| BUILTINS.iter().filter(|builtin| builtin.is_control()).collect());
    CONTROLS.iter().any(|builtin| builtin.name == name && builtin.arity == arity())
}

pub(crate) fn is_builtin(name: &str, arity: usize) -> bool {
    builtins().any(|builtin| builtin == (name, arity))
}
