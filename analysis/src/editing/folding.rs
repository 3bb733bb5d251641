//! What can be folded: the clauses of a predicate, a long statement, a block of comments.

use problens_syntax::LINE_BREAKS;
use serde::Serialize;

use super::index::{clause_runs, indexes};
use super::text::{is_adjoining, starts_line};
use crate::source::{self, Db, FileId, TextRange};

/// Lines that can be folded. Of two folds that start on one line, only the longer is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Fold {
    /// The line that stays in view, counting from 0.
    pub first_line: u32,
    /// The last line that is hidden.
    pub last_line: u32,
    /// Whether it is a block of comments.
    pub is_comment: bool,
}

/// The folds of a file, in order.
pub(crate) fn folds(db: &dyn Db, file: FileId) -> Vec<Fold> {
    let (text, lines) = (file.text(db), source::line_index(db, file));
    let statements = indexes(db, file)
        .flat_map(|(start, index)| index.long_statements.iter().map(move |&range| range + start));
    let code = clause_runs(db, file).map(|(_, range)| range).chain(statements);
    let all =
        code.map(|it| (it, false)).chain(comment_blocks(db, file).into_iter().map(|it| (it, true)));
    let fold = |(range, is_comment): (TextRange, bool)| Fold {
        first_line: lines.line_col(range.start()).line,
        last_line: lines.line_col(range.end()).line,
        is_comment,
    };
    let mut folds: Vec<_> = all.filter(|it| text[it.0].contains(LINE_BREAKS)).map(fold).collect();
    folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    folds.dedup_by_key(|fold| fold.first_line);
    folds
}

fn comment_blocks(db: &dyn Db, file: FileId) -> Vec<TextRange> {
    let text = file.text(db);
    let comments = indexes(db, file)
        .flat_map(|(start, index)| index.comments.iter().map(move |&range| range + start));
    let mut blocks: Vec<_> = comments.filter(|it| starts_line(text, it.start())).collect();
    blocks.dedup_by(|next, block| {
        let goes_on = is_adjoining(&text[TextRange::new(block.end(), next.start())]);
        *block = if goes_on { block.cover(*next) } else { *block };
        goes_on
    });
    blocks
}
