//! A file's text, and the way between its byte offsets and its lines and columns.

use std::sync::OnceLock;

use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
use problens_syntax::{LINE_BREAKS, TextSize, with_newlines};
use serde::{Deserialize, Serialize};

/// A text, with indexes of its lines that are built when first needed.
#[derive(Debug, Default)]
pub(crate) struct Text {
    pub(super) string: String,
    lines: OnceLock<LineIndex>,
    newlines: OnceLock<LineIndex>,
}

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column, in the units of some [`Encoding`].
    pub column: u32,
}

/// What columns count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Bytes.
    Utf8,
    /// UTF-16 code units, as JavaScript does.
    Utf16,
    /// Characters, as Python does.
    Utf32,
}

/// What ends a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnds {
    /// `\n`, `\r\n` and `\r`.
    Any,
    /// Only `\n`. Any `\r`, even the one before it, is a character of the line.
    Newline,
}

/// The positions of one text. Whatever lies outside it is moved to the nearest place within.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    text: &'a str,
    lines: &'a LineIndex,
    /// The characters at the end of a line that no column reaches past.
    line_end: &'static [char],
    wide: Option<WideEncoding>,
}

impl From<String> for Text {
    fn from(string: String) -> Self {
        Self { string, ..Self::default() }
    }
}

impl Text {
    pub(super) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&with_newlines(&self.string)))
    }

    pub(super) fn positions(&self, encoding: Encoding, ends: LineEnds) -> Positions<'_> {
        let text = &self.string;
        let (lines, line_end): (_, &[char]) = match ends {
            LineEnds::Any => (self.lines(), &LINE_BREAKS),
            LineEnds::Newline => (self.newlines.get_or_init(|| LineIndex::new(text)), &['\n']),
        };
        Positions { text, lines, line_end, wide: encoding.wide() }
    }
}

impl Encoding {
    /// The number of columns that a text takes.
    pub fn width(self, text: &str) -> u32 {
        self.wide().map_or(text.len(), |wide| wide.measure(text)) as u32
    }

    fn wide(self) -> Option<WideEncoding> {
        match self {
            Self::Utf8 => None,
            Self::Utf16 => Some(WideEncoding::Utf16),
            Self::Utf32 => Some(WideEncoding::Utf32),
        }
    }
}

impl Positions<'_> {
    /// The byte offset of a position.
    pub fn offset(&self, Position { line, column }: Position) -> TextSize {
        let Some(whole_line) = self.lines.line(line) else { return TextSize::of(self.text) };
        let column = self.wide.map_or(column, |wide| {
            let place = self.lines.to_utf8(wide, WideLineCol { line, col: column });
            place.map_or(u32::MAX, |place| place.col)
        });
        let content = self.text[whole_line].trim_end_matches(self.line_end);
        whole_line.start() + TextSize::of(&content[..content.floor_char_boundary(column as usize)])
    }

    /// The position of a byte offset.
    pub fn position(&self, offset: TextSize) -> Position {
        let place @ LineCol { line, col } = self.lines.line_col(clamp(self.text, offset));
        let wide = self.wide.and_then(|wide| self.lines.to_wide(wide, place));
        Position { line, column: wide.map_or(col, |wide| wide.col) }
    }
}

/// The nearest offset that is within a text and between its characters.
pub(crate) fn clamp(text: &str, offset: TextSize) -> TextSize {
    TextSize::new(text.floor_char_boundary(offset.into()) as u32)
}
