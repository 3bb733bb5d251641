//! What the name of a column can stand for in a program.

use std::sync::Arc;

use problens_engine::program::{Leaf, Program, Shape, Statement, Term};
use problens_syntax::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::constant::Constant;

/// The heads of a program that have no argument, or one.
pub(crate) struct ColumnNames {
    pub(super) dialect: Dialect,
    pub(super) atoms: FxHashSet<String>,
    pub(super) predicates: FxHashMap<String, Arc<HeadValues>>,
}

/// The values that a predicate of one argument has in its heads.
#[derive(Default)]
pub(super) struct HeadValues {
    /// As the dialect writes them.
    pub(super) spellings: FxHashSet<String>,
    /// Whether a head has more than a plain constant, such as a variable.
    pub(super) has_others: bool,
    /// Those that are the words for false and for true, in any letter case.
    pub(super) truths: [Option<String>; 2],
}

impl ColumnNames {
    pub(crate) fn of(program: &Program, dialect: Dialect) -> Self {
        let (mut atoms, mut all) = (FxHashSet::default(), FxHashMap::<_, HeadValues>::default());
        for block in program.blocks.iter().filter(|it| !it.is_intervention) {
            let clauses = block.statements().iter().filter_map(|it| match *it {
                Statement::Clause { heads, .. } => Some(block.heads(heads)),
                _ => None,
            });
            for head in clauses.flatten().map(|it| block.term(it.atom)) {
                match head.shape() {
                    Shape::Leaf(Leaf::Atom(name)) => _ = atoms.insert(name.to_owned()),
                    Shape::Compound(name) if head.arity() == 1 => {
                        all.entry(name).or_default().add(head.arguments()[0], dialect);
                    }
                    _ => {}
                }
            }
        }
        let predicates = all.into_iter().map(|(name, it)| (name.to_owned(), Arc::new(it)));
        Self { dialect, atoms, predicates: predicates.collect() }
    }
}

impl HeadValues {
    pub(super) fn has(&self, value: &Constant, dialect: Dialect) -> bool {
        self.spellings.contains(&value.spelling(dialect))
    }

    fn add(&mut self, value: Term, dialect: Dialect) {
        let is_plain = match value.shape() {
            Shape::Leaf(Leaf::String(_)) => dialect == Dialect::Probalog,
            Shape::Leaf(Leaf::Variable { .. } | Leaf::Decimal(_)) => false,
            shape => matches!(shape, Shape::Leaf(_)),
        };
        if !is_plain {
            self.has_others = true;
            return;
        }
        let value = Constant::of(value, dialect);
        self.spellings.insert(value.spelling(dialect));
        if let Constant::Text(text) = value
            && let Some(holds) =
                ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(&text))
        {
            self.truths[holds] = self.truths[holds].take().max(Some(text));
        }
    }
}
