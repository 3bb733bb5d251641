//! The predicates that need no definition.

use std::sync::LazyLock;

use problens_engine::ground::{BUILTINS, Builtin};
use rustc_hash::FxHashSet;

/// The name and arity of each builtin.
pub(crate) fn builtins() -> impl Iterator<Item = (&'static str, usize)> {
    BUILTINS.iter().flat_map(|it| (it.arity..=it.max_arity).map(|arity| (it.name, arity)))
}

/// Whether this is a builtin that a program's own clauses cannot replace.
pub(super) fn is_control(name: &str, arity: impl Fn() -> usize) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| BUILTINS.iter().filter(|it| it.is_control()).map(|it| it.name).collect());
    NAMES.contains(name) && Builtin::find(name, arity()).is_some_and(Builtin::is_control)
}

pub(crate) fn is_builtin(name: &str, arity: usize) -> bool {
    Builtin::find(name, arity).is_some()
}
