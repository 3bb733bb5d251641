//! The rows of a CSV file as sets of observations.
//!
//! A column is named by an atom and holds its truth, or by a predicate of one argument and holds
//! its value. An empty cell observes nothing.

use problens_engine::program::{Leaf, Program, Shape, Statement};
use problens_syntax::{Dialect, TextRange, atom_spelling};
use rustc_hash::FxHashSet;

use super::cells::{decimal, integer};
use super::layout::{TableLayout, layout};
use crate::phrase::quoted;
use crate::source::flaw::DataError;
use crate::source::lower::lower_goal;

const TRUTHS: [(&str, bool); 6] =
    [("true", true), ("false", false), ("1", true), ("0", false), ("yes", true), ("no", false)];

/// One row.
pub(crate) struct Case {
    pub range: TextRange,
    /// Each atom as ProbLog writes it, and whether it holds.
    pub observations: Vec<(String, bool)>,
}

enum ColumnKind<'a> {
    Truth(String),
    /// With the atoms among the predicate's values, since a network's state `1` is not a number.
    Value {
        predicate: &'a str,
        atoms: FxHashSet<&'a str>,
    },
}

/// Gives each row of `text` to `take`, as observations of `program`.
pub(crate) fn cases(
    text: &str,
    program: &Program,
    mut take: impl FnMut(Case),
) -> Result<(), DataError> {
    let TableLayout { header, has_decimal_commas, mut rows, .. } = layout(text, true)?;
    let names = header.cells().take(header.width(0));
    let columns = names.map(|name| ColumnKind::named(name, program)).collect::<Result<Vec<_>, _>>();
    let columns = columns.map_err(|message| DataError::new(header.range, message))?;
    while let Some(row) = rows.next() {
        let error = |message| DataError::new(row.range, message);
        row.check(&text[row.range], columns.len()).map_err(error)?;
        let cells = columns.iter().zip(row.cells()).filter(|(_, cell)| !cell.is_empty());
        let observations = cells.map(|(column, cell)| column.observe(cell, has_decimal_commas));
        let observations = observations.collect::<Result<_, _>>().map_err(error)?;
        take(Case { range: row.range, observations });
    }
    Ok(())
}

impl<'a> ColumnKind<'a> {
    fn named(name: &'a str, program: &'a Program) -> Result<Self, String> {
        let bare = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(name);
        let (mut atoms, mut takes_value) = (FxHashSet::default(), false);
        for block in &program.blocks {
            let clauses = block.statements().iter().filter_map(|it| match *it {
                Statement::Clause { heads, .. } => Some(block.heads(heads)),
                _ => None,
            });
            for head in clauses.flatten().map(|it| block.term(it.atom)) {
                match head.shape() {
                    Shape::Leaf(Leaf::Atom(own)) if own == bare => {
                        return Ok(Self::Truth(atom_spelling(bare).into_owned()));
                    }
                    Shape::Compound(own) if own == bare && head.arity() == 1 => {
                        takes_value = true;
                        if let Shape::Leaf(Leaf::Atom(value)) = head.arguments()[0].shape() {
                            atoms.insert(value);
                        }
                    }
                    _ => {}
                }
            }
        }
        match lower_goal(Dialect::Problog, name) {
            _ if takes_value => Ok(Self::Value { predicate: bare, atoms }),
            Ok(_) => Ok(Self::Truth(name.to_owned())),
            Err(_) => Err(format!(
                "column {} is named neither by an atom nor by a predicate of one argument",
                quoted(name)
            )),
        }
    }

    fn observe(&self, cell: &str, has_decimal_commas: bool) -> Result<(String, bool), String> {
        match self {
            Self::Truth(atom) => {
                let truth = TRUTHS.iter().find(|it| it.0.eq_ignore_ascii_case(cell));
                truth.map(|it| (atom.clone(), it.1)).ok_or_else(|| {
                    let (cell, atom) = (quoted(cell), quoted(atom));
                    format!("{cell} in column {atom} is not `true` or `false`; leave a missing value empty")
                })
            }
            Self::Value { predicate, atoms } => {
                let value = match (integer(cell), decimal(cell, has_decimal_commas)) {
                    _ if atoms.contains(cell) => atom_spelling(cell).into_owned(),
                    (Some(Leaf::Integer(value)), _) => value.to_string(),
                    (Some(_), _) => cell.to_owned(),
                    (None, Some(value)) => format!("{value:?}"),
                    (None, None) => {
                        atom_spelling(&cell.replace('\\', "\\\\").replace('\'', "\\'")).into_owned()
                    }
                };
                Ok((format!("{}({value})", atom_spelling(predicate)), true))
            }
        }
    }
}
