//! Reading a file a chunk at a time. Trees are not kept: they are large and quick to make again.

use problens_syntax::{LINE_BREAKS, Parse, StatementView, line_ends, parse};

use crate::source::{self, Chunk, Db, FileId, TextRange, TextSize};

/// A chunk's syntax tree, with the offset in the file at which it starts.
pub(super) struct ChunkTree {
    parse: Parse,
    start: TextSize,
}

impl ChunkTree {
    pub(super) fn new(db: &dyn Db, start: TextSize, chunk: Chunk) -> Self {
        db.unwind_if_revision_cancelled();
        Self { parse: parse(chunk.dialect(db), chunk.text(db)), start }
    }

    /// The tree of the chunk that holds an offset.
    pub(super) fn at(db: &dyn Db, file: FileId, offset: TextSize) -> Option<Self> {
        let &(range, chunk) = source::chunks_in(db, file, TextRange::empty(offset)).last()?;
        Some(Self::new(db, range.start(), chunk))
    }

    pub(super) fn start(&self) -> TextSize {
        self.start
    }

    pub(super) fn statements(&self) -> impl Iterator<Item = StatementView<'_>> {
        self.parse.statements_from(self.start)
    }

    /// The statement that an offset is in or at the edge of.
    pub(super) fn statement_at(&self, offset: TextSize) -> Option<StatementView<'_>> {
        self.statements().filter(|it| it.range().contains_inclusive(offset)).last()
    }
}

/// Whether `word` is in `text` other than as part of a longer word.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let stands_alone = |start: usize| {
        !text[..start].ends_with(is_word) && !text[start + word.len()..].starts_with(is_word)
    };
    // A quoted name may span lines, whose ends are not written as they are read.
    let may_be_spelt_otherwise = word.is_empty() || word.contains(LINE_BREAKS);
    let is_plain = word.chars().all(is_word);
    may_be_spelt_otherwise
        || text.match_indices(word).any(|(start, _)| !is_plain || stands_alone(start))
}

/// Whether the letters of `typed` appear in `name` in order, in either case.
pub(super) fn matches(typed: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    typed.chars().flat_map(char::to_lowercase).all(|typed| letters.any(|letter| letter == typed))
}

/// Whether only white space comes before an offset on its line.
pub(super) fn starts_line(text: &str, offset: TextSize) -> bool {
    let before = text[..offset.into()].trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with(LINE_BREAKS)
}

/// Whether a text is white space with no blank line in it.
pub(super) fn is_adjoining(gap: &str) -> bool {
    gap.trim().is_empty() && line_ends(gap).count() <= 1
}
