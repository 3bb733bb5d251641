//! A file's text, and the chunks that it is parsed in.

use std::path::PathBuf;

use ::line_index::LineIndex;
use problens_syntax::{Dialect, LINE_BREAKS, Parse, TextRange, TextSize};
use problens_syntax::{next_cut, parse, with_newlines};
use salsa::Setter;

use super::disk::{ReadError, refusal};

/// A chunk is cut at about this size, and cut again once edits have doubled it.
const CHUNK_BYTES: usize = if cfg!(test) { 48 } else { 8 << 10 };

/// An editor's buffer, a file on disk or an embedded library.
#[salsa::input(debug)]
pub struct File {
    /// As it was opened, or else first named. A library's is `library(lists)`.
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(copy)]
    pub is_library: bool,
    #[returns(copy)]
    pub dialect: Dialect,
    #[returns(deref)]
    pub text: String,
    /// Why the file gives no program. It then has no chunks.
    #[returns(as_ref)]
    pub refusal: Option<ReadError>,
    #[returns(deref)]
    placed_chunks: Vec<(TextRange, Chunk)>,
    /// Salsa never frees an input, so a chunk that is no longer needed waits here.
    #[returns(deref)]
    spare_chunks: Vec<Chunk>,
}

/// Whole lines holding whole statements. A query keyed on one reruns only when it is edited.
#[salsa::input(debug)]
pub struct Chunk {
    #[returns(copy)]
    pub dialect: Dialect,
    #[returns(copy)]
    pub is_library: bool,
    #[returns(deref)]
    pub text: String,
}

/// A range of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: File,
    pub range: TextRange,
}

/// The chunks of a file, in order, each with the range that it covers.
pub fn chunks(db: &dyn salsa::Database, file: File) -> &[(TextRange, Chunk)] {
    file.placed_chunks(db)
}

/// The syntax tree of a chunk. Its ranges count from the chunk's start.
#[salsa::tracked]
pub fn tree(db: &dyn salsa::Database, chunk: Chunk) -> Parse {
    parse(chunk.dialect(db), chunk.text(db))
}

/// The trees that touch a range of a file, each with the offset at which it starts.
pub fn trees(
    db: &dyn salsa::Database,
    file: File,
    range: TextRange,
) -> impl Iterator<Item = (TextSize, &Parse)> {
    let touched = chunks(db, file).iter().filter(move |(own, _)| own.intersect(range).is_some());
    touched.map(move |&(own, chunk)| (own.start(), tree(db, chunk)))
}

/// Turns offsets into lines and columns, and back.
#[salsa::tracked(no_eq)]
pub fn line_index(db: &dyn salsa::Database, file: File) -> LineIndex {
    LineIndex::new(&with_newlines(file.text(db)))
}

/// Like [`line_index`], for an editor that shows a lone `\r` as a character of its line.
#[salsa::tracked(no_eq)]
pub fn newline_index(db: &dyn salsa::Database, file: File) -> LineIndex {
    LineIndex::new(file.text(db))
}

impl Span {
    /// The text that this covers.
    pub fn text(self, db: &dyn salsa::Database) -> &str {
        &self.file.text(db)[self.range]
    }

    /// The whole line, if this has the line to itself: what to delete to remove a statement.
    pub fn with_line(self, db: &dyn salsa::Database) -> Self {
        let text = self.file.text(db);
        let before = text[..self.range.start().into()].trim_end_matches([' ', '\t']);
        let after = text[self.range.end().into()..].trim_start_matches([' ', '\t']);
        let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(LINE_BREAKS));
        match next_line.filter(|_| before.is_empty() || before.ends_with(LINE_BREAKS)) {
            Some(rest) => {
                let end = TextSize::of(text) - TextSize::of(rest);
                Self { range: TextRange::new(TextSize::of(before), end), ..self }
            }
            None => self,
        }
    }
}

impl File {
    pub(super) fn create(
        db: &dyn salsa::Database,
        path: PathBuf,
        is_library: bool,
        dialect: Dialect,
        contents: Result<String, ReadError>,
    ) -> Self {
        let (text, refusal) = text_and_refusal(contents);
        let ranges = if refusal.is_none() { cut(dialect, &text, 0, text.len()) } else { vec![] };
        let chunk =
            |range: TextRange| (range, Chunk::new(db, dialect, is_library, text[range].to_owned()));
        let chunks = ranges.into_iter().map(chunk).collect();
        Self::new(db, path, is_library, dialect, text, refusal, chunks, Vec::new())
    }

    /// Gives the file new contents, touching only what differs, and says whether anything did.
    pub(super) fn replace(
        self,
        db: &mut dyn salsa::Database,
        dialect: Dialect,
        contents: Result<String, ReadError>,
    ) -> bool {
        let (text, refusal) = text_and_refusal(contents);
        let is_alike = dialect == self.dialect(db) && refusal.as_ref() == self.refusal(db);
        if is_alike && text == self.text(db) {
            return false;
        } else if is_alike && refusal.is_none() {
            let (range, inserted) = difference(self.text(db), &text);
            self.edit(db, range, inserted);
            return true;
        }
        let ranges = if refusal.is_none() { cut(dialect, &text, 0, text.len()) } else { vec![] };
        self.set_dialect(db).to(dialect);
        self.set_refusal(db).to(refusal);
        let old = self.placed_chunks(db).to_vec();
        let chunks = self.refill(db, &old, &text, ranges);
        self.set_placed_chunks(db).to(chunks);
        self.set_text(db).to(text);
        true
    }

    /// Replaces a range, which must lie within the text and between characters.
    pub(super) fn edit(self, db: &mut dyn salsa::Database, range: TextRange, inserted: &str) {
        let mut text = self.set_text(db).to(String::new());
        text.replace_range(std::ops::Range::<usize>::from(range), inserted);
        if self.refusal(db).is_none() && refusal(&text).is_none() {
            self.recut(db, &text, range, TextSize::of(inserted));
        } else if self.refusal(db) != refusal(&text).as_ref() {
            let dialect = self.dialect(db);
            self.replace(db, dialect, Ok(text));
            return;
        }
        self.set_text(db).to(text);
    }

    /// Cuts again from the first chunk that an edit touched to the first old cut that still holds.
    fn recut(self, db: &mut dyn salsa::Database, text: &str, range: TextRange, length: TextSize) {
        let (dialect, old) = (self.dialect(db), self.placed_chunks(db).to_vec());
        let moved = |offset: TextSize| offset - range.len() + length;
        let first = old.partition_point(|(own, _)| own.start() <= range.start()) - 1;
        let mut last = old.partition_point(|(own, _)| own.end() < range.end()).max(first);
        let start = usize::from(old[first].0.start());
        let mut end = start;
        while end != usize::from(moved(old[last].0.end())) {
            let wanted = usize::from(moved(old[last].0.end()));
            if end > wanted {
                last += 1;
            } else {
                end += next_cut(dialect, &text[end..], wanted - end);
            }
        }
        let mut chunks = old[..first].to_vec();
        chunks.extend(self.refill(db, &old[first..=last], text, cut(dialect, text, start, end)));
        let shifted = |&(own, chunk): &(TextRange, Chunk)| {
            (TextRange::at(moved(own.start()), own.len()), chunk)
        };
        chunks.extend(old[last + 1..].iter().map(shifted));
        self.set_placed_chunks(db).to(chunks);
    }

    /// Chunks for `ranges` of `text`, made from the `old` ones where possible.
    fn refill(
        self,
        db: &mut dyn salsa::Database,
        old: &[(TextRange, Chunk)],
        text: &str,
        ranges: Vec<TextRange>,
    ) -> Vec<(TextRange, Chunk)> {
        let (dialect, mut spare) = (self.dialect(db), self.spare_chunks(db).to_vec());
        for (_, unneeded) in old.iter().skip(ranges.len()) {
            unneeded.set_text(db).to(String::new());
        }
        spare.extend(old.iter().rev().map(|&(_, chunk)| chunk));
        let fill = |range: TextRange| {
            let Some(chunk) = spare.pop() else {
                return (range, Chunk::new(db, dialect, false, text[range].to_owned()));
            };
            chunk.set_dialect(db).to(dialect);
            chunk.set_text(db).to(text[range].to_owned());
            (range, chunk)
        };
        let chunks = ranges.into_iter().map(fill).collect();
        self.set_spare_chunks(db).to(spare);
        chunks
    }
}

fn text_and_refusal(contents: Result<String, ReadError>) -> (String, Option<ReadError>) {
    let refusal = contents.as_ref().map_or_else(|error| Some(error.clone()), |text| refusal(text));
    (contents.unwrap_or_default(), refusal)
}

/// Divides the text between two cuts into one or more ranges of a chunk's size.
fn cut(dialect: Dialect, text: &str, mut start: usize, end: usize) -> Vec<TextRange> {
    let mut ranges = Vec::new();
    while start < end || ranges.is_empty() {
        let rest = &text[start..end];
        let is_small = rest.len() < 2 * CHUNK_BYTES;
        let length = if is_small { rest.len() } else { next_cut(dialect, rest, CHUNK_BYTES) };
        ranges.push(TextRange::at(TextSize::new(start as u32), TextSize::new(length as u32)));
        start += length;
    }
    ranges
}

/// The smallest edit that turns `old` into `new`.
fn difference<'a>(old: &str, new: &'a str) -> (TextRange, &'a str) {
    let pairs = old.bytes().zip(new.bytes());
    let start = old.floor_char_boundary(pairs.take_while(|(a, b)| a == b).count());
    let pairs = old[start..].bytes().rev().zip(new[start..].bytes().rev());
    let end = old.ceil_char_boundary(old.len() - pairs.take_while(|(a, b)| a == b).count());
    let range = TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32));
    (range, &new[start..new.len() - (old.len() - end)])
}
