//! What the name of a column can stand for in a program.

use std::sync::Arc;

use problens_engine::ground::escaped;
use problens_engine::program::{Leaf, Program, Shape, Statement, Term};
use problens_syntax::{Dialect, atom_spelling};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::atom_name;
use crate::source::constant::Constant;

/// The heads of a program that have no argument, or one.
pub(crate) struct ColumnNames {
    pub(super) dialect: Dialect,
    pub(super) atoms: FxHashSet<String>,
    pub(super) predicates: FxHashMap<String, Arc<HeadValues>>,
    /// The atoms within any head that have a backslash or a control character.
    with_escapes: FxHashSet<String>,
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
        let mut with_escapes = FxHashSet::default();
        for block in program.blocks.iter().filter(|it| !it.is_intervention) {
            let clauses = block.statements().iter().filter_map(|it| match *it {
                Statement::Clause { heads, .. } => Some(block.heads(heads)),
                _ => None,
            });
            for head in clauses.flatten().map(|it| block.term(it.atom)) {
                for part in head.postfix() {
                    if let Shape::Leaf(Leaf::Atom(name)) = part.shape()
                        && name.contains(|it: char| it == '\\' || it.is_control())
                    {
                        with_escapes.insert(name.to_owned());
                    }
                }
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
        Self { dialect, atoms, predicates: predicates.collect(), with_escapes }
    }

    /// A value as the program has it. Atoms compare as they are written, and a table, like many a
    /// program, leaves a backslash single.
    pub(super) fn spelling(&self, value: &Constant) -> String {
        if let Constant::Text(text) = value
            && self.with_escapes.contains(&*atom_name(text))
            && !self.with_escapes.contains(&escaped(text, '\''))
        {
            return atom_spelling(&atom_name(text)).into_owned();
        }
        value.spelling(self.dialect)
    }
}

impl HeadValues {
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
        let (shape, value) = (value.shape(), Constant::of(value, dialect));
        self.spellings.insert(match (shape, &value) {
            (Shape::Leaf(Leaf::Atom(name)), Constant::Text(_)) => atom_spelling(name).into_owned(),
            _ => value.spelling(dialect),
        });
        if let Constant::Text(text) = value
            && let Some(holds) =
                ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(&text))
        {
            self.truths[holds] = self.truths[holds].take().max(Some(text));
        }
    }
}
