//! Changes to a file, which touch as few of its chunks as they can.

use std::path::PathBuf;

use problens_syntax::{Dialect, TextRange, TextSize, next_cut};
use salsa::Setter;

use super::contents::{ReadError, refusal};
use super::file::{Chunk, FileId, FileInput, is_network};
use super::text::Text;

/// A chunk is cut at about this size, and cut again once edits have doubled it.
const CHUNK_BYTES: usize = if cfg!(test) { 48 } else { 8 << 10 };

impl FileInput {
    pub(super) fn create(
        db: &dyn salsa::Database,
        id: FileId,
        path: PathBuf,
        is_library: bool,
        dialect: Dialect,
        contents: Result<String, ReadError>,
    ) -> Self {
        let (text, refusal) = text_and_refusal(contents);
        let is_network = is_network(&path);
        let has_chunks = refusal.is_none() && !is_network;
        let ranges = if has_chunks { cut(dialect, &text, 0, text.len()) } else { vec![] };
        let chunk =
            |range: TextRange| (range, Chunk::new(db, dialect, is_library, text[range].to_owned()));
        let chunks = ranges.into_iter().map(chunk).collect();
        let text = text.into();
        Self::new(db, id, path, is_library, is_network, dialect, text, refusal, chunks, Vec::new())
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
        if is_alike && text == self.text(db).string {
            return false;
        } else if is_alike && refusal.is_none() {
            let (range, inserted) = difference(&self.text(db).string, &text);
            self.edit(db, range, inserted);
            return true;
        }
        let has_chunks = refusal.is_none() && !self.is_network(db);
        let ranges = if has_chunks { cut(dialect, &text, 0, text.len()) } else { vec![] };
        self.set_dialect(db).to(dialect);
        self.set_refusal(db).to(refusal);
        let old = self.placed_chunks(db).to_vec();
        let chunks = self.refill(db, &old, &text, ranges);
        self.set_placed_chunks(db).to(chunks);
        self.set_text(db).to(text.into());
        true
    }

    /// Replaces a range, which must lie within the text and between characters.
    pub(super) fn edit(self, db: &mut dyn salsa::Database, range: TextRange, inserted: &str) {
        let mut text = self.set_text(db).to(Text::default()).string;
        text.replace_range(std::ops::Range::<usize>::from(range), inserted);
        if self.refusal(db).is_none() && refusal(&text).is_none() && !self.is_network(db) {
            self.recut(db, &text, range, TextSize::of(inserted));
        } else if self.refusal(db) != refusal(&text).as_ref() {
            let dialect = self.dialect(db);
            self.replace(db, dialect, Ok(text));
            return;
        }
        self.set_text(db).to(text.into());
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
