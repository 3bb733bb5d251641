//! Works out how a table is written: its delimiter, its decimal mark and its header.
//!
//! Where the text allows two readings, that is an error and never a guess.

use std::ops::RangeInclusive;

use problens_syntax::{LINE_BREAKS, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::cells::{Record, Records, decimal};
use crate::phrase::{counted, quoted};
use crate::source::flaw::DataError;

/// In order of preference, for a table that fits several equally.
const DELIMITERS: [u8; 3] = [b'\t', b',', b';'];

/// How many rows are read to work out the layout.
const SAMPLE_ROWS: usize = 200;

/// Numbers that often name columns.
const YEARS: RangeInclusive<f64> = 1800.0..=2200.0;

pub(super) struct TableLayout<'a> {
    /// Empty if the table has none.
    pub(super) header: Record,
    pub(super) width: usize,
    pub(super) has_decimal_commas: bool,
    /// The rows after the header.
    pub(super) rows: Records<'a>,
}

pub(super) fn layout(text: &str, has_header: bool) -> Result<TableLayout<'_>, DataError> {
    let (start, delimiter, has_decimal_commas) = notation(text)?;
    let sample = Records::new(text, start, delimiter).first(SAMPLE_ROWS);
    let header = if has_header { header(&sample)? } else { Record::default() };
    let width = if has_header { header.width(0) } else { sample.first().map_or(0, Record::len) };
    let mut rows = Records::new(text, start, delimiter);
    if has_header {
        rows.next();
    }
    Ok(TableLayout { header, width, has_decimal_commas, rows })
}

/// Where a table starts, what separates its cells, and whether its numbers have decimal commas.
pub(super) fn notation(text: &str) -> Result<(usize, u8, bool), DataError> {
    let (start, delimiter) = match stated_delimiter(text) {
        Some(stated) => stated,
        None => (0, delimiter(text)?),
    };
    let rows = Records::new(text, start, delimiter);
    Ok((start, delimiter, delimiter == b';' && has_decimal_commas(text, rows)))
}

/// The first row, if it can be taken to name the columns.
fn header(sample: &[Record]) -> Result<Record, DataError> {
    let Some((header, data)) = sample.split_first() else {
        return Err(DataError::new(TextRange::default(), "it is empty, with not even a header"));
    };
    if let Some(titles) = titles(sample) {
        let (rows, them) =
            if titles == 1 { ("this row is", "it") } else { ("these rows are", "them") };
        let message = format!(
            "{rows} a title, above a header of {}; delete {them}, so that the header comes first",
            counted(sample[titles].width(0), "cell")
        );
        return Err(DataError::new(header.range.cover(sample[titles - 1].range), message));
    } else if let Some(sign) = sign_of_data(header, data) {
        let message = format!(
            "the first row must name the columns, but this one is data: {sign}; add a header row above it, or give `csv_load` a third argument, `no_header`"
        );
        return Err(DataError::new(header.range, message));
    } else if let Some(error) = (0..header.width(0)).find_map(|it| stray_text(header, data, it)) {
        return Err(error);
    }
    Ok(header.clone())
}

/// Where the table starts and what separates its cells, if a first line such as `sep=;` says.
fn stated_delimiter(text: &str) -> Option<(usize, u8)> {
    let line = text.split(LINE_BREAKS).next()?;
    let rest = line.trim_start_matches('"').split_at_checked("sep=".len())?;
    let (&delimiter, padding) = rest.1.as_bytes().split_first()?;
    let is_stated = rest.0.eq_ignore_ascii_case("sep=")
        && delimiter.is_ascii()
        && padding.iter().all(|&byte| [delimiter, b'"', b' '].contains(&byte));
    is_stated.then_some((line.len(), delimiter))
}

/// The delimiter under which the most rows are as wide as the header.
fn delimiter(text: &str) -> Result<u8, DataError> {
    let fits = DELIMITERS.map(|delimiter| {
        let sample = Records::new(text, 0, delimiter).first(SAMPLE_ROWS);
        let rows = &sample[titles(&sample).unwrap_or(0)..];
        let width = rows.first().map_or(0, |header| header.width(0));
        let fitting = rows.iter().filter(|row| width > 1 && row.width(width) == width).count();
        (fitting, width)
    });
    let best = fits.into_iter().max().unwrap_or_default();
    match fits.map(|fit| fit == best) {
        _ if best.0 == 0 => Ok(b','),
        [true, _, _] => Ok(b'\t'),
        [_, true, true] => Err(DataError::new(
            TextRange::up_to(TextSize::of(text.split(LINE_BREAKS).next().unwrap_or_default())),
            "either `,` or `;` could separate the cells; say which in a first line, `sep=,` or `sep=;`",
        )),
        [_, true, false] => Ok(b','),
        [_, false, _] => Ok(b';'),
    }
}

/// How many narrow rows stand above one that names the columns of the row below it.
fn titles(sample: &[Record]) -> Option<usize> {
    let first = sample.first()?.width(0);
    let header = sample.iter().position(|row| row.width(0) > first)?;
    let (width, data) = (sample[header].width(0), &sample[header + 1..]);
    let is_header = sample[header].cells().all(|cell| decimal(cell, true).is_none());
    let is_followed = !data.is_empty() && data.iter().all(|row| row.width(width) == width);
    (is_header && is_followed).then_some(header)
}

/// What shows that the first row is data, if anything does.
fn sign_of_data(header: &Record, data: &[Record]) -> Option<String> {
    let number = |row: &Record, column| decimal(row.cell(column), true);
    let is_year = |value: f64| value.fract() == 0.0 && YEARS.contains(&value);
    let (mut has_named_numbers, width) = (false, header.width(0));
    for column in 0..width {
        let below = data.iter().find(|row| !row.cell(column).is_empty());
        match (number(header, column), below.map(|row| number(row, column))) {
            (None, Some(Some(_))) => has_named_numbers |= !header.cell(column).is_empty(),
            (Some(name), below) if is_year(name) && !below.flatten().is_some_and(is_year) => {}
            (Some(_), _) => return Some(format!("{} is a number", quoted(header.cell(column)))),
            (None, _) => {}
        }
    }
    let values = |column| data.iter().map(move |row| row.cell(column)).filter(|it| !it.is_empty());
    let all: FxHashSet<_> = (0..width).flat_map(values).collect();
    let repeated: Vec<_> = header.cells().filter(|name| all.contains(name)).collect();
    // In a list of edges, the first node of the first row may stand nowhere else.
    let is_graph = || width == 2 && values(0).any(|from| values(1).any(|to| from == to));
    let is_data = !has_named_numbers && width > 1 && (2 * repeated.len() > width || is_graph());
    Some(format!("{} is also a value below", quoted(repeated.first().filter(|_| is_data)?)))
}

/// A column's first value gives its type, so a unit or an `NA` there would turn decimals to text.
fn stray_text(header: &Record, data: &[Record], column: usize) -> Option<DataError> {
    let mut rows = data.iter().filter(|row| !row.cell(column).is_empty());
    let first = rows.next().filter(|row| decimal(row.cell(column), true).is_none())?;
    let numbers: Vec<_> = rows.map(|row| decimal(row.cell(column), true)).collect::<Option<_>>()?;
    let message = format!(
        "{} is text, but the rest of column {} is numbers; the header must be one row, with nothing but data below it",
        quoted(first.cell(column)),
        quoted(header.cell(column))
    );
    let has_decimals = numbers.len() > 1 && numbers.iter().any(|it| it.fract() != 0.0);
    has_decimals.then(|| DataError::new(first.range, message))
}

/// Spreadsheets separate cells with semicolons where the comma is the decimal mark. A quoted
/// `"1,2"` is a number too, unless other numbers have a point.
fn has_decimal_commas(text: &str, mut rows: Records<'_>) -> bool {
    if !text.contains(',') {
        return false;
    }
    let (mut has_comma, mut has_point) = (false, false);
    while let Some(row) = rows.next() {
        for cell in row.cells().filter(|cell| decimal(cell, true).is_some()) {
            if cell.contains(',') && !text[row.range].contains(&format!("\"{cell}\"")) {
                return true;
            }
            has_comma |= cell.contains(',');
            has_point |= cell.contains('.');
        }
    }
    has_comma && !has_point
}
