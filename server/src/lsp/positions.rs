//! Between byte offsets and the editor's lines and columns.

use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
use tower_lsp_server::ls_types::{Position, Range};

use problens_analysis::source::{self, Database, File, TextRange, TextSize};

/// What the editor's columns count.
#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub(super) fn width(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Utf16 => WideEncoding::Utf16.measure(text) as u32,
        }
    }
}

/// What ends a line for the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lines {
    /// `\n`, `\r\n` and `\r`.
    Protocol,
    /// Only `\n`. Any `\r`, even the one before it, may be a character of the line.
    NewlineOnly,
}

impl Lines {
    /// Whether there is no telling how the editor counts the lines of a text. One with only `\r`
    /// is a single line or many, depending on a setting that the editor does not send.
    pub(super) fn are_ambiguous(self, text: &str) -> bool {
        self == Self::NewlineOnly && !text.contains('\n') && text.contains('\r')
    }
}

/// The positions of one file. Whatever lies outside its text is moved to the nearest place within.
pub(super) struct Positions<'a> {
    text: &'a str,
    lines: &'a LineIndex,
    /// The characters at the end of a line that no column reaches past.
    line_end: &'static [char],
    encoding: Encoding,
}

impl<'a> Positions<'a> {
    pub(super) fn new(db: &'a Database, file: File, encoding: Encoding, lines: Lines) -> Self {
        let text = file.text(db);
        let (lines, line_end): (_, &[char]) = match lines {
            Lines::NewlineOnly if !lines.are_ambiguous(text) => {
                (source::newline_index(db, file), &['\n'])
            }
            _ => (source::line_index(db, file), &['\n', '\r']),
        };
        Self { text, lines, line_end, encoding }
    }

    pub(super) fn offset(&self, Position { line, character }: Position) -> TextSize {
        let Some(whole_line) = self.lines.line(line) else { return TextSize::of(self.text) };
        let column = match self.encoding {
            Encoding::Utf8 => character,
            Encoding::Utf16 => {
                let wide = WideLineCol { line, col: character };
                self.lines.to_utf8(WideEncoding::Utf16, wide).map_or(u32::MAX, |place| place.col)
            }
        };
        let content = self.text[whole_line].trim_end_matches(self.line_end);
        whole_line.start() + TextSize::of(&content[..content.floor_char_boundary(column as usize)])
    }

    pub(super) fn text_range(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub(super) fn position(&self, offset: TextSize) -> Position {
        let offset = TextSize::of(&self.text[..self.text.floor_char_boundary(offset.into())]);
        let place @ LineCol { line, col } = self.lines.line_col(offset);
        let wide = match self.encoding {
            Encoding::Utf8 => None,
            Encoding::Utf16 => self.lines.to_wide(WideEncoding::Utf16, place),
        };
        Position::new(line, wide.map_or(col, |wide| wide.col))
    }

    pub(super) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }
}
