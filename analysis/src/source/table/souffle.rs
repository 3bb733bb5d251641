//! The `.facts` files of Soufflé: a line for each fact, with tabs between its cells, no header and
//! no quotes.

use std::path::Path;

use problens_engine::program::Leaf;
use problens_syntax::{TextRange, TextSize};

use super::cells::integer;

/// Whether a file's name says that it is in this format.
pub(super) fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "facts")
}

/// Each line that is not empty, with its place.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (&str, TextRange)> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(move |line| {
        let start = TextSize::new(end);
        end += line.len() as u32;
        let line = line.trim_end_matches(['\n', '\r']);
        (line, TextRange::at(start, TextSize::of(line)))
    });
    lines.filter(|(line, _)| !line.is_empty())
}

/// A fact with no arguments is written `()`.
pub(super) fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t').filter(move |_| line != "()")
}

/// The types of the columns are not in the file. Each cell is read by itself, so that a value is
/// the same in every table, and `007` stays text.
pub(super) fn number(cell: &str) -> Option<Leaf<'_>> {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    match digits.as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..] if digits.contains(['.', '-']) => Leaf::decimal(cell),
        [b'0'..=b'9', ..] => integer(cell),
        _ => None,
    }
}
