//! The rows of a CSV file, or of one of Soufflé's, as facts.

mod cases;
mod cells;
mod layout;
mod names;
mod rewrite;
mod souffle;

use std::path::Path;
use std::sync::Arc;

use problens_engine::program::{Head, Leaf, NodeId, Statement, Weight};
use problens_syntax::{Dialect, Role, TextRange};

pub use self::cases::{Cases, Cell};
use self::cells::{Record, atom_name, check_row, decimal, integer};
use self::layout::{TableLayout, layout};
pub(crate) use self::names::ColumnNames;
pub(crate) use self::rewrite::rewrite_cell;
use super::block::{BlockBuilder, LoweredBlock};
use super::file::{Db, FileId};
use super::flaw::DataError;
use crate::phrase::quoted;

/// As in ProbLog, a column's first value decides how the rest are read.
#[derive(Clone, Copy, PartialEq)]
enum ColumnType {
    Undecided,
    Integers,
    Floats,
    Atoms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TableFormat {
    Csv { has_header: bool },
    Souffle,
}

impl TableFormat {
    pub(super) fn of(path: &Path, has_header: bool) -> Self {
        if souffle::is_named(path) { Self::Souffle } else { Self::Csv { has_header } }
    }
}

/// The facts for a program in `dialect`. With no header and no rows, it names no predicate.
#[salsa::tracked(no_eq)]
pub(super) fn table(
    db: &dyn Db,
    file: FileId,
    predicate: String,
    format: TableFormat,
    dialect: Dialect,
) -> Result<Arc<LoweredBlock>, DataError> {
    let text = file.text(db);
    let mut facts = Facts {
        predicate: &predicate,
        dialect,
        header: None,
        has_decimal_commas: false,
        columns: Vec::new(),
        builder: BlockBuilder::default(),
    };
    match format {
        TableFormat::Csv { has_header: false } | TableFormat::Souffle if text.trim().is_empty() => {
            return Ok(facts.builder.finish());
        }
        TableFormat::Csv { has_header } => {
            let TableLayout { header, width, has_decimal_commas, mut rows } =
                layout(text, has_header)?;
            (facts.header, facts.has_decimal_commas) =
                (has_header.then_some(header), has_decimal_commas);
            facts.columns = vec![ColumnType::Undecided; width];
            while let Some(row) = rows.next() {
                db.unwind_if_revision_cancelled();
                facts.row(row, &text[row.range]).map_err(|it| DataError::new(row.range, it))?;
            }
        }
        TableFormat::Souffle => {
            let width = souffle::lines(text).next().map_or(0, |it| souffle::cells(it.0).count());
            facts.columns = vec![ColumnType::Undecided; width];
            for (line, range) in souffle::lines(text) {
                db.unwind_if_revision_cancelled();
                facts.line(line, range).map_err(|it| DataError::new(range, it))?;
            }
        }
    }
    Ok(facts.finish())
}

struct Facts<'a> {
    predicate: &'a str,
    dialect: Dialect,
    header: Option<Record>,
    has_decimal_commas: bool,
    columns: Vec<ColumnType>,
    builder: BlockBuilder,
}

impl Facts<'_> {
    fn row(&mut self, row: &Record, text: &str) -> Result<(), String> {
        row.check(text, self.columns.len())?;
        let first = self.builder.block.next_node();
        for (index, cell) in row.cells().take(self.columns.len()).enumerate() {
            self.cell(index, cell, row.range)?;
        }
        self.end_fact(first, row.range);
        Ok(())
    }

    fn line(&mut self, line: &str, range: TextRange) -> Result<(), String> {
        check_row(line, souffle::cells(line).count(), self.columns.len())?;
        let first = self.builder.block.next_node();
        for cell in souffle::cells(line) {
            match souffle::number(cell) {
                Some(number) => _ = self.builder.leaf(number, range),
                None => self.text(cell, range),
            }
        }
        self.end_fact(first, range);
        Ok(())
    }

    fn end_fact(&mut self, first: NodeId, range: TextRange) {
        let atom = self.builder.compound(self.predicate, first, range);
        let head = Head { atom, negated: false, weight: Weight::Certain };
        let heads = self.builder.block.push_heads([head], true);
        self.builder.statement(Statement::Clause { heads, body: None }, range);
    }

    fn text(&mut self, cell: &str, range: TextRange) {
        if self.dialect == Dialect::Probalog {
            self.builder.leaf(Leaf::String(cell), range);
            return;
        }
        self.builder.leaf(Leaf::Atom(&atom_name(cell)), range);
    }

    fn cell(&mut self, index: usize, cell: &str, range: TextRange) -> Result<(), String> {
        if self.columns[index] == ColumnType::Undecided && !cell.is_empty() {
            self.columns[index] = match self.number(cell, ColumnType::Integers) {
                Some(Leaf::Float(_) | Leaf::Decimal(_)) => ColumnType::Floats,
                Some(_) => ColumnType::Integers,
                None => ColumnType::Atoms,
            };
        }
        if self.columns[index] == ColumnType::Atoms || cell.is_empty() {
            self.text(cell, range);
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
        let column =
            self.header.as_ref().map_or((index + 1).to_string(), |it| quoted(it.cell(index)));
        Err(format!("{} in column {column} {problem}", quoted(cell)))
    }

    fn number<'c>(&self, cell: &'c str, column: ColumnType) -> Option<Leaf<'c>> {
        let integer = (column == ColumnType::Integers).then(|| integer(cell)).flatten();
        let plain = integer.or_else(|| Leaf::decimal(cell));
        plain.or_else(|| decimal(cell, self.has_decimal_commas).map(Leaf::Float))
    }

    fn finish(mut self) -> Arc<LoweredBlock> {
        let (start, arity) = (TextRange::default(), self.columns.len());
        self.builder.is_table = true;
        self.builder.mention(self.predicate, arity, Role::Fact, start);
        if self.builder.is_empty() {
            self.builder.declare(self.predicate, arity, start, start);
        }
        self.builder.finish()
    }
}
