//! The standard layout, as edits.

use problens_syntax::respacings;

use crate::diagnostic::Edit;
use crate::source::{Db, FileId, Span, TextRange, is_network};

/// The changes to white space that lie within a range.
pub(crate) fn format(db: &dyn Db, file: FileId, range: TextRange) -> Result<Vec<Edit>, String> {
    if let Some(reason) = file.refusal(db) {
        return Err(format!("This file cannot be formatted: {reason}"));
    } else if is_network(file.path(db)) {
        return Err("A network cannot be formatted".to_owned());
    }
    let all = respacings(file.dialect(db), file.text(db)).into_iter();
    let within = all.filter(|it| range.contains_range(it.range));
    Ok(within.map(|it| Edit { span: Span { file, range: it.range }, text: it.text }).collect())
}
