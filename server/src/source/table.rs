//! The rows of a CSV file as facts. The first row names the columns and is skipped.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord};
use problens_engine::program::{Head, Leaf, Statement, Weight};
use problens_syntax::{Role, TextRange, TextSize};

use super::File;
use super::part::{Part, PartBuilder};

const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// What is wrong with a table, and in which row.
#[derive(Debug)]
pub(super) struct TableError {
    pub(super) row: TextRange,
    pub(super) message: String,
}

/// As in ProbLog, a column's first value decides how the rest are read.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Integers,
    Floats,
    Atoms,
}

#[salsa::tracked(no_eq)]
pub(super) fn table(
    db: &dyn salsa::Database,
    file: File,
    predicate: String,
) -> Result<Arc<Part>, TableError> {
    let text = file.text(db);
    let width = |&delimiter: &u8| reader(text, delimiter).headers().map_or(0, StringRecord::len);
    let delimiter = DELIMITERS.into_iter().max_by_key(width).unwrap_or(b',');
    let mut facts = Facts {
        predicate: &predicate,
        width: width(&delimiter),
        has_decimal_commas: delimiter == b';',
        columns: Vec::new(),
        part: PartBuilder::default(),
    };
    let (mut reader, mut record) = (reader(text, delimiter), StringRecord::new());
    while reader.read_record(&mut record).unwrap_or(false) {
        db.unwind_if_revision_cancelled();
        let start = record.position().map_or(0, csv::Position::byte);
        let row = trimmed(text, start as usize, reader.position().byte() as usize);
        facts.row(&record, &text[row], row).map_err(|message| TableError { row, message })?;
    }
    Ok(facts.finish())
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text.as_bytes())
}

fn trimmed(text: &str, start: usize, end: usize) -> TextRange {
    let row = text[start..end].trim_start();
    TextRange::at(TextSize::new((end - row.len()) as u32), TextSize::of(row.trim_end()))
}

struct Facts<'a> {
    predicate: &'a str,
    width: usize,
    /// Spreadsheets write semicolons where the comma is the decimal mark.
    has_decimal_commas: bool,
    columns: Vec<Column>,
    part: PartBuilder,
}

impl Facts<'_> {
    fn row(&mut self, record: &StringRecord, text: &str, range: TextRange) -> Result<(), String> {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            return Ok(());
        } else if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this row is not valid UTF-8; save the file as UTF-8".to_owned());
        } else if text.contains('\n') && text.matches('"').count() % 2 == 1 {
            return Err("a quote in this row is never closed".to_owned());
        } else if record.len() != self.width {
            let (found, width) = (record.len(), self.width);
            return Err(format!("the header names {width} columns, but this row has {found}"));
        }
        if self.columns.is_empty() {
            self.columns = record.iter().map(|cell| self.column(cell.trim())).collect();
        }
        let first = self.part.block.next_node();
        for (index, cell) in record.iter().enumerate() {
            // A program writes a quote within an atom as `\'`, and escapes stay as written.
            let escaped = cell.contains('\'').then(|| cell.replace('\'', "\\'"));
            let cell = escaped.as_deref().unwrap_or(cell).trim();
            self.part.leaf(self.value(self.columns[index], cell), range);
        }
        let atom = self.part.compound(self.predicate, first, range);
        let head = Head { atom, negated: false, weight: Weight::Certain };
        let heads = self.part.block.push_heads([head], true);
        self.part.statement(Statement::Clause { heads, body: None }, range);
        Ok(())
    }

    fn column(&self, first: &str) -> Column {
        match self.value(Column::Integers, first) {
            Leaf::Atom("") | Leaf::Integer(_) | Leaf::BigInteger(_) => Column::Integers,
            Leaf::Float(_) => Column::Floats,
            _ => Column::Atoms,
        }
    }

    fn value<'a>(&self, column: Column, cell: &'a str) -> Leaf<'a> {
        let is_big = || !cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit());
        match (column, cell.parse()) {
            (Column::Atoms, _) => Leaf::Atom(cell),
            (Column::Integers, Ok(integer)) => Leaf::Integer(integer),
            (Column::Integers, _) if !cell.is_empty() && is_big() => Leaf::BigInteger(cell),
            _ => self.float(cell).map_or(Leaf::Atom(cell), Leaf::Float),
        }
    }

    fn float(&self, cell: &str) -> Option<f64> {
        let with_point = self.has_decimal_commas.then(|| cell.replace(',', "."));
        with_point.as_deref().unwrap_or(cell).parse().ok().filter(|value: &f64| value.is_finite())
    }

    fn finish(mut self) -> Arc<Part> {
        let start = TextRange::default();
        self.part.mention(self.predicate, self.width, Role::Fact, start);
        if self.part.is_empty() {
            let goal = self.part.general_goal(self.predicate, self.width, start);
            self.part.statement(Statement::Declaration { goal }, start);
        }
        self.part.finish()
    }
}
