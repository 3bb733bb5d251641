//! What a ProbLog program can call without defining it: builtins and embedded libraries.

use super::{Db, chunks, lowered};

/// An embedded library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    pub name: &'static str,
    pub text: &'static str,
}

impl Library {
    pub(crate) const ALL: [Self; 5] = [
        Self { name: "lists", text: "" },
        Self { name: "apply", text: "" },
        Self { name: "cut", text: "" },
        Self { name: "aggregate", text: "" },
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
    [].into_iter()
}

pub(crate) fn is_builtin(name: &str, arity: usize) -> bool {
    builtins().any(|builtin| builtin == (name, arity))
}
