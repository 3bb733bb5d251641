//! The rows of a CSV file as facts. The first row names the columns and is skipped.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord};
use problens_engine::program::{Head, Leaf, Statement, Weight};
use problens_syntax::{Role, TextRange, TextSize};

use super::File;
use super::part::{Part, PartBuilder};
use crate::phrase::abridge;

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
    Undecided,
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
    let header = |delimiter| reader(text, delimiter).headers().cloned().unwrap_or_default();
    let delimiter = DELIMITERS.into_iter().max_by_key(|&it| header(it).len()).unwrap_or(b',');
    let mut facts =
        Facts::new(&predicate, header(delimiter), delimiter == b';' && has_decimal_comma(text));
    if facts.header.is_empty() {
        let message = "it is empty, with not even a header".to_owned();
        return Err(TableError { row: TextRange::default(), message });
    }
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

/// Spreadsheets separate cells with semicolons where the comma is the decimal mark.
fn has_decimal_comma(text: &str) -> bool {
    text.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']))
}

/// The number of cells, without the empty ones after the first `least`.
fn width(record: &StringRecord, least: usize) -> usize {
    let empty = (least..record.len()).rev().take_while(|&index| record[index].trim().is_empty());
    record.len() - empty.count()
}

struct Facts<'a> {
    predicate: &'a str,
    header: StringRecord,
    has_decimal_commas: bool,
    columns: Vec<Column>,
    part: PartBuilder,
}

impl<'a> Facts<'a> {
    fn new(predicate: &'a str, mut header: StringRecord, has_decimal_commas: bool) -> Self {
        header.truncate(width(&header, 0));
        let columns = vec![Column::Undecided; header.len()];
        Self { predicate, header, has_decimal_commas, columns, part: PartBuilder::default() }
    }

    fn row(&mut self, record: &StringRecord, text: &str, range: TextRange) -> Result<(), String> {
        let (wanted, found) = (self.header.len(), width(record, self.header.len()));
        if width(record, 0) == 0 {
            return Ok(());
        } else if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this row is not valid UTF-8; save the file as UTF-8".to_owned());
        } else if text.contains('\n') && text.matches('"').count() % 2 == 1 {
            return Err("a quote in this row is never closed".to_owned());
        } else if found != wanted {
            return Err(format!("this row has {found} cells, but the header row has {wanted}"));
        }
        let first = self.part.block.next_node();
        for (index, cell) in record.iter().take(wanted).enumerate() {
            self.cell(index, cell.trim(), range)?;
        }
        let atom = self.part.compound(self.predicate, first, range);
        let head = Head { atom, negated: false, weight: Weight::Certain };
        let heads = self.part.block.push_heads([head], true);
        self.part.statement(Statement::Clause { heads, body: None }, range);
        Ok(())
    }

    fn cell(&mut self, index: usize, cell: &str, range: TextRange) -> Result<(), String> {
        if self.columns[index] == Column::Undecided && !cell.is_empty() {
            self.columns[index] = match self.number(cell, Column::Integers) {
                Some(Leaf::Float(_)) => Column::Floats,
                Some(_) => Column::Integers,
                None => Column::Atoms,
            };
        }
        if self.columns[index] == Column::Atoms || cell.is_empty() {
            // A program writes a quote within an atom as `\'`, and escapes stay as written.
            let escaped = cell.contains('\'').then(|| cell.replace('\'', "\\'"));
            self.part.leaf(Leaf::Atom(escaped.as_deref().unwrap_or(cell)), range);
            return Ok(());
        }
        let problem = match self.number(cell, self.columns[index]) {
            Some(_) if self.has_decimal_commas && cell.contains('.') => {
                "has a point, where other numbers have a decimal comma"
            }
            Some(number) => {
                self.part.leaf(number, range);
                return Ok(());
            }
            None => "is not a plain number, as the column's first value is",
        };
        let (cell, column) = (abridge(cell, 40), abridge(self.header[index].trim(), 40));
        Err(format!("`{cell}` in column `{column}` {problem}"))
    }

    fn number<'c>(&self, cell: &'c str, column: Column) -> Option<Leaf<'c>> {
        if column == Column::Integers {
            let digits = cell.strip_prefix('-').unwrap_or(cell);
            let is_big = || {
                digits.starts_with(|first| matches!(first, '1'..='9'))
                    && digits.bytes().all(|it| it.is_ascii_digit())
            };
            match cell.parse() {
                Ok(integer) => return Some(Leaf::Integer(integer)),
                Err(_) if is_big() => return Some(Leaf::BigInteger(cell)),
                Err(_) => {}
            }
        }
        let with_point = self.has_decimal_commas.then(|| cell.replace(',', "."));
        let value: f64 = with_point.as_deref().unwrap_or(cell).parse().ok()?;
        value.is_finite().then_some(Leaf::Float(value))
    }

    fn finish(mut self) -> Arc<Part> {
        let (start, arity) = (TextRange::default(), self.header.len());
        self.part.mention(self.predicate, arity, Role::Fact, start);
        if self.part.is_empty() {
            let goal = self.part.general_goal(self.predicate, arity, start);
            self.part.statement(Statement::Declaration { goal }, start);
        }
        self.part.finish()
    }
}
