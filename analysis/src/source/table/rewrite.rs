//! Another number in one cell, written as the table writes its own.

use problens_syntax::{LINE_BREAKS, TextRange, TextSize};

use super::cells::decimal;
use super::layout::notation;
use crate::source::file::{Db, FileInput, Span};

/// The place of the number in a row's cell, without any quotes or padding, and the text that makes
/// it `value`. `None` if the cell holds no plain number.
pub(crate) fn rewrite_cell(
    db: &dyn Db,
    row: Span,
    position: usize,
    value: f64,
) -> Option<(Span, String)> {
    let (text, (delimiter, has_decimal_commas)) =
        (row.file.text(db), (*notation_of(db, db.input(row.file)))?);
    // The range of a row leaves out the tabs of any empty cells at its start.
    let start = text[..row.range.start().into()].rfind(LINE_BREAKS).map_or(0, |it| it + 1);
    let (offset, cell) = cells(&text[start..row.range.end().into()], delimiter).nth(position)?;
    let is_padding = |it: char| it == '"' || it.is_whitespace();
    let number = cell.trim_matches(is_padding);
    decimal(number, has_decimal_commas)?;
    let start = start + offset + cell.len() - cell.trim_start_matches(is_padding).len();
    let range = TextRange::at(TextSize::new(start as u32), TextSize::of(number));
    let written = match number.ends_with('%') {
        // Multiplying by 100 would round twice.
        true => format!("{}%", format!("{value}e2").parse::<f64>().ok()?),
        false if number.contains(['e', 'E']) => format!("{value:e}"),
        false => value.to_string(),
    };
    let written = if has_decimal_commas { written.replace('.', ",") } else { written };
    Some((Span { range, ..row }, written))
}

/// A table's delimiter, whether cells can be quoted, and whether it has decimal commas.
#[salsa::tracked]
fn notation_of(db: &dyn Db, input: FileInput) -> Option<(Delimiter, bool)> {
    let file = input.id(db);
    if super::souffle::is_named(file.path(db)) {
        return Some((Delimiter { byte: b'\t', has_quotes: false }, false));
    }
    let (_, byte, has_decimal_commas) = notation(file.text(db)).ok()?;
    Some((Delimiter { byte, has_quotes: true }, has_decimal_commas))
}

#[derive(Clone, Copy, PartialEq)]
struct Delimiter {
    byte: u8,
    has_quotes: bool,
}

/// Each cell of a row as it is written, with its offset. The `csv` crate does not tell those.
fn cells(row: &str, delimiter: Delimiter) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = row.get(start..)?;
        let (mut may_quote, mut is_quoted) = (delimiter.has_quotes, false);
        let length = rest.bytes().position(|byte| {
            // A quote counts at the start of a cell, within quotes, and right after them.
            may_quote = byte == b'"' && (may_quote || is_quoted);
            is_quoted ^= may_quote;
            byte == delimiter.byte && !is_quoted
        });
        let cell = (start, &rest[..length.unwrap_or(rest.len())]);
        start += cell.1.len() + 1;
        Some(cell)
    })
}
