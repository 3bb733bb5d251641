//! Folding and selection.

use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;
use problens_analysis::editing::{self, Fold};
use problens_analysis::source::File;

/// Editors read a chain of parents by recursion.
const MAX_SELECTIONS: usize = 64;

pub(crate) fn folds(snapshot: &Snapshot, file: File, (): &()) -> Reply<Vec<FoldingRange>> {
    let range = |fold: Fold| FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    };
    let folds = editing::folds(snapshot.db(), file).into_iter();
    Ok(Some(folds.take(snapshot.support.most_folds).map(range).collect()))
}

pub(crate) fn selections(
    snapshot: &Snapshot,
    file: File,
    cursors: &[Position],
) -> Reply<Vec<SelectionRange>> {
    let positions = snapshot.positions(file);
    let chain = |&cursor: &Position| {
        let ranges = editing::selections(snapshot.db(), file, positions.offset(cursor));
        ranges.into_iter().take(MAX_SELECTIONS).rfold(None, |parent, range| {
            Some(SelectionRange { range: positions.range(range), parent: parent.map(Box::new) })
        })
    };
    Ok(cursors.iter().map(chain).collect())
}
