//! A summary of the predicates that a block names, so that checks need not read its statements.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use problens_syntax::{Role, TextRange};
use rustc_hash::FxBuildHasher;

/// How a block mentions one predicate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    pub name: Box<str>,
    pub arity: usize,
    pub first: TextRange,
    /// The first head or declaration.
    pub definition: Option<TextRange>,
    /// Whether a rule or a choice defines it, as opposed to facts alone.
    pub has_rules: bool,
    /// Whether it is given to something like `maplist`.
    pub is_passed: bool,
    /// Whether a directive calls it.
    pub is_run: bool,
    pub calls: Vec<TextRange>,
}

#[derive(Default)]
pub(super) struct Usages {
    in_order: Vec<Usage>,
    indices: HashTable<usize>,
    /// The one that was asked for last, which in a table of facts or a choice is asked for next.
    latest: usize,
}

impl Usage {
    pub(super) fn add(&mut self, role: Role, range: TextRange) {
        if matches!(role, Role::Fact | Role::Head) {
            self.definition.get_or_insert(range);
            self.has_rules |= role == Role::Head;
        } else {
            self.calls.push(range);
        }
    }

    fn key(&self) -> (&str, usize) {
        (&self.name, self.arity)
    }
}

impl Usages {
    /// The usage of a predicate, which starts at `first` if there is none yet.
    pub(super) fn entry(&mut self, name: &str, arity: usize, first: TextRange) -> &mut Usage {
        let Self { in_order, indices, latest } = self;
        if in_order.get(*latest).is_some_and(|usage| usage.key() == (name, arity)) {
            return &mut in_order[*latest];
        }
        let entry = indices.entry(
            FxBuildHasher.hash_one((name, arity)),
            |&index| in_order[index].key() == (name, arity),
            |&index| FxBuildHasher.hash_one(in_order[index].key()),
        );
        let index = *entry.or_insert(in_order.len()).get();
        if index == in_order.len() {
            in_order.push(Usage { name: name.into(), arity, first, ..Usage::default() });
        }
        *latest = index;
        &mut in_order[index]
    }

    pub(super) fn into_vec(self) -> Vec<Usage> {
        self.in_order
    }
}
