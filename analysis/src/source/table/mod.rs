//! The rows of a CSV file as facts. The first row names the columns.

mod cases;
mod cells;
mod layout;

use std::sync::Arc;

use problens_engine::program::{Head, Leaf, Statement, Weight};
use problens_syntax::{Role, TextRange};

pub(crate) use self::cases::cases;
use self::cells::{Record, decimal, integer};
use self::layout::{Layout, layout};
use super::block::{BlockBuilder, LoweredBlock};
use super::file::{Db, FileId};
use super::flaw::DataError;
use crate::phrase::quoted;

/// As in ProbLog, a column's first value decides how the rest are read.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Undecided,
    Integers,
    Floats,
    Atoms,
}

#[salsa::tracked(no_eq)]
pub(super) fn table(
    db: &dyn Db,
    file: FileId,
    predicate: String,
) -> Result<Arc<LoweredBlock>, DataError> {
    let text = file.text(db);
    let Layout { header, has_decimal_commas, mut rows } = layout(text)?;
    let columns = vec![Column::Undecided; header.width(0)];
    let builder = BlockBuilder::default();
    let mut facts = Facts { predicate: &predicate, header, has_decimal_commas, columns, builder };
    while let Some(row) = rows.next() {
        db.unwind_if_revision_cancelled();
        facts.row(row, &text[row.range]).map_err(|message| DataError::new(row.range, message))?;
    }
    Ok(facts.finish())
}

struct Facts<'a> {
    predicate: &'a str,
    header: Record,
    has_decimal_commas: bool,
    columns: Vec<Column>,
    builder: BlockBuilder,
}

impl Facts<'_> {
    fn row(&mut self, row: &Record, text: &str) -> Result<(), String> {
        let wanted = self.columns.len();
        row.check(text, wanted)?;
        let first = self.builder.block.next_node();
        for (index, cell) in row.cells().take(wanted).enumerate() {
            self.cell(index, cell, row.range)?;
        }
        let atom = self.builder.compound(self.predicate, first, row.range);
        let head = Head { atom, negated: false, weight: Weight::Certain };
        let heads = self.builder.block.push_heads([head], true);
        self.builder.statement(Statement::Clause { heads, body: None }, row.range);
        Ok(())
    }

    fn cell(&mut self, index: usize, cell: &str, range: TextRange) -> Result<(), String> {
        if self.columns[index] == Column::Undecided && !cell.is_empty() {
            self.columns[index] = match self.number(cell, Column::Integers) {
                Some(Leaf::Float(_) | Leaf::Decimal(_)) => Column::Floats,
                Some(_) => Column::Integers,
                None => Column::Atoms,
            };
        }
        if self.columns[index] == Column::Atoms || cell.is_empty() {
            // A program writes a quote within an atom as `\'`, and escapes stay as written.
            let escaped = cell.contains('\'').then(|| cell.replace('\'', "\\'"));
            self.builder.leaf(Leaf::Atom(escaped.as_deref().unwrap_or(cell)), range);
            return Ok(());
        }
        let problem = match self.number(cell, self.columns[index]) {
            Some(_) if self.has_decimal_commas && cell.contains('.') => {
                "has a point, where other numbers have a decimal comma"
            }
            Some(number) => {
                self.builder.leaf(number, range);
                return Ok(());
            }
            None => "is not a plain number, as the column's first value is",
        };
        Err(format!("{} in column {} {problem}", quoted(cell), quoted(self.header.cell(index))))
    }

    fn number<'c>(&self, cell: &'c str, column: Column) -> Option<Leaf<'c>> {
        let integer = (column == Column::Integers).then(|| integer(cell)).flatten();
        let plain = integer.or_else(|| Leaf::decimal(cell));
        plain.or_else(|| decimal(cell, self.has_decimal_commas).map(Leaf::Float))
    }

    fn finish(mut self) -> Arc<LoweredBlock> {
        let (start, arity) = (TextRange::default(), self.columns.len());
        self.builder.mention(self.predicate, arity, Role::Fact, start);
        if self.builder.is_empty() {
            let goal = self.builder.general_goal(self.predicate, arity, start);
            self.builder.statement(Statement::Declaration { goal }, start);
        }
        self.builder.finish()
    }
}
