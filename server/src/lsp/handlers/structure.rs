//! Folding and selection.

use problens_analysis::{FileId, Fold, Span};
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

/// The ranges are sent as nested JSON, which editors parse by recursion.
const MAX_SELECTIONS: usize = 64;

pub(crate) fn folds(snapshot: &Snapshot, file: FileId, (): &()) -> Reply<Vec<FoldingRange>> {
    let range = |fold: Fold| FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    };
    let folds = snapshot.analysis.folds(file)?.into_iter();
    Ok(Some(folds.take(snapshot.support.most_folds).map(range).collect()))
}

pub(crate) fn selections(
    snapshot: &Snapshot,
    file: FileId,
    cursors: &[Position],
) -> Reply<Vec<SelectionRange>> {
    let mut chains = Vec::new();
    for &cursor in cursors {
        let ranges = snapshot.analysis.selections(file, snapshot.offset(file, cursor))?;
        chains.extend(ranges.into_iter().take(MAX_SELECTIONS).rfold(None, |parent, range| {
            let range = snapshot.range(Span { file, range });
            Some(SelectionRange { range, parent: parent.map(Box::new) })
        }));
    }
    Ok(Some(chains))
}
