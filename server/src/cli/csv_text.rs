//! Users' text in the cells of a CSV file, where no spreadsheet may take it for a formula.

use std::borrow::Cow;
use std::io::{self, Write};

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// In parentheses it is the same atom.
pub(super) fn atom(atom: &str) -> Cow<'_, str> {
    if atom.starts_with(FORMULA_STARTS) { format!("({atom})").into() } else { atom.into() }
}

/// Spreadsheets take a cell that starts with an apostrophe for text.
pub(super) fn label(text: &str) -> Cow<'_, str> {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}").into() } else { text.into() }
}

/// Writes one row. A cell is also quoted for a semicolon, at which many spreadsheets cut.
pub(super) fn write_row(
    out: &mut dyn Write,
    cells: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    let mut line = String::new();
    for cell in cells {
        match cell.as_ref() {
            cell if cell.bytes().any(|it| b",;\"\t\r\n".contains(&it)) => {
                line.extend(["\"", &cell.replace('"', "\"\""), "\","])
            }
            cell => line.extend([cell, ","]),
        }
    }
    line.pop();
    writeln!(out, "{line}")
}
