//! What a ProbLog program can call without defining it: builtins and embedded libraries.

use std::sync::LazyLock;

use problens_engine::ground::{BUILTINS, Builtin};

use super::{Db, chunks, lowered};

/// An embedded library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    pub name: &'static str,
    pub text: &'static str,
}

impl Library {
    pub(crate) const ALL: [Self; 5] = [
        Self { name: "lists", text: include_str!("../../library/lists.pl") },
        Self { name: "apply", text: include_str!("../../library/apply.pl") },
        Self { name: "cut", text: include_str!("../../library/cut.pl") },
        Self { name: "aggregate", text: include_str!("../../library/aggregate.pl") },
        // `csv_load` is a directive, which needs no clauses.
        Self { name: "db", text: "" },
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|library| library.name == name)
    }

    pub(crate) fn defines(self, db: &dyn Db, name: &str, arity: usize) -> bool {
        let chunks = chunks(db, db.library(self)).iter();
        let mut usages = chunks.flat_map(|&(_, chunk)| lowered(db, chunk).usages());
        usages.any(|it| it.definition.is_some() && *it.name == *name && it.arity == arity)
    }
}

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
