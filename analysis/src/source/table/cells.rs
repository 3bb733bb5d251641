//! Splits a table's text into rows and cells, and reads a cell as a number.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};
use problens_engine::program::Leaf;
use problens_syntax::{LINE_BREAKS, TextRange, TextSize};

use crate::phrase::counted;

/// A row.
#[derive(Clone, Default)]
pub(super) struct Record {
    record: StringRecord,
    pub(super) range: TextRange,
}

/// Reads the rows of a text from an offset on.
pub(super) struct Records<'a> {
    text: &'a str,
    start: usize,
    reader: csv::Reader<&'a [u8]>,
    row: Record,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        Self {
            text,
            start,
            reader: builder.from_reader(&text.as_bytes()[start..]),
            row: Record::default(),
        }
    }

    /// The next row that is not blank. It is lent, so that a long table needs no allocation for each.
    pub(super) fn next(&mut self) -> Option<&Record> {
        while self.next_or_empty()?.width(0) == 0 {}
        Some(&self.row)
    }

    /// The same, even if all its cells are empty.
    pub(super) fn next_or_empty(&mut self) -> Option<&Record> {
        let start = self.start + self.reader.position().byte() as usize;
        self.reader.read_record(&mut self.row.record).ok().filter(|&is_read| is_read)?;
        let end = self.start + self.reader.position().byte() as usize;
        let written = self.text[start..end].trim_start();
        let start = TextSize::new((end - written.len()) as u32);
        self.row.range = TextRange::at(start, TextSize::of(written.trim_end()));
        Some(&self.row)
    }

    pub(super) fn first(mut self, count: usize) -> Vec<Record> {
        std::iter::from_fn(|| self.next().cloned()).take(count).collect()
    }
}

impl Record {
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    pub(super) fn cell(&self, index: usize) -> &str {
        self.record.get(index).unwrap_or_default().trim()
    }

    /// Says what is wrong with a row that is written as `text` and should have `wanted` cells.
    pub(super) fn check(&self, text: &str, wanted: usize) -> Result<(), String> {
        if text.contains(LINE_BREAKS) && text.matches('"').count() % 2 == 1 {
            return Err("a quote in this row is never closed".to_owned());
        }
        check_row(text, self.width(wanted), wanted)
    }

    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// The number of cells, without the empty ones after the first `least`.
    pub(super) fn width(&self, least: usize) -> usize {
        let empty = (least..self.record.len()).rev().take_while(|&it| self.cell(it).is_empty());
        self.record.len() - empty.count()
    }
}

/// Says what is wrong with a row of any format, in which `found` cells were read.
pub(super) fn check_row(text: &str, found: usize, wanted: usize) -> Result<(), String> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err("this row is not valid UTF-8; save the file as UTF-8".to_owned());
    } else if found != wanted {
        let found = counted(found, "cell");
        return Err(format!("this row has {found}, but the first row has {wanted}"));
    }
    Ok(())
}

/// A cell as the name of an atom. A program writes a quote within one as `\'`, and escapes stay as
/// written. Backslashes are doubled only where they would take that quote or the closing one.
pub(super) fn atom_name(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\'') && !cell.ends_with('\\') {
        return cell.into();
    }
    let doubled = |part: &str| [part, &part[part.trim_end_matches('\\').len()..]].concat();
    cell.split('\'').map(doubled).collect::<Vec<_>>().join("\\'").into()
}

/// A cell as an integer of any size.
pub(super) fn integer(cell: &str) -> Option<Leaf<'_>> {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    let is_big = || {
        digits.starts_with(|first| matches!(first, '1'..='9'))
            && digits.bytes().all(|it| it.is_ascii_digit())
    };
    cell.parse().ok().map(Leaf::Integer).or_else(|| is_big().then_some(Leaf::BigInteger(cell)))
}

/// A cell as a decimal or a percentage.
pub(super) fn decimal(cell: &str, may_have_comma: bool) -> Option<f64> {
    let with_point = (may_have_comma && cell.contains(',')).then(|| cell.replace(',', "."));
    let cell = with_point.as_deref().unwrap_or(cell);
    let value: f64 = match cell.strip_suffix('%') {
        // Dividing by 100 would round twice, and make `7.1%` differ from `0.071`.
        Some(percentage) => format!("{}e-2", percentage.trim_end()).parse().ok()?,
        None => cell.parse().ok()?,
    };
    value.is_finite().then_some(value)
}
