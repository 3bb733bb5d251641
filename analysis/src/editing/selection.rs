//! The ranges that a selection grows through.

use std::iter::successors;

use super::text::ChunkTree;
use crate::source::{Db, FileId, TextRange, TextSize};

/// From the token at the cursor, through each term around it, to the statement and the file.
pub(crate) fn selections(db: &dyn Db, file: FileId, offset: TextSize) -> Vec<TextRange> {
    let tree = ChunkTree::at(db, file, offset);
    let statement = tree.as_ref().and_then(|tree| tree.statement_at(offset));
    let path = successors(statement.map(|it| it.element()), |outer| {
        // Between a word and punctuation, the word is meant.
        let touched = outer.children().filter(|it| it.range().contains_inclusive(offset));
        touched.max_by_key(|it| it.kind().is_leaf() || it.text().is_empty())
    });
    let whole = TextRange::up_to(TextSize::of(file.text(db)));
    let mut ranges: Vec<_> = [whole].into_iter().chain(path.map(|it| it.range())).collect();
    ranges.dedup();
    ranges.reverse();
    ranges
}
