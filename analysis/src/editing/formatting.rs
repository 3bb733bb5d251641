//! The standard layout, as edits.

use problens_syntax::respacings;

use crate::diagnostic::Edit;
use crate::source::{Db, File, Span, TextRange};

/// The changes to white space that lie within a range.
pub fn format(db: &dyn Db, file: File, range: TextRange) -> Result<Vec<Edit>, String> {
    if let Some(reason) = file.refusal(db) {
        return Err(format!("This file cannot be formatted: {reason}"));
    }
    let all = respacings(file.dialect(db), file.text(db)).into_iter();
    let within = all.filter(|it| range.contains_range(it.range));
    Ok(within.map(|it| Edit { span: Span { file, range: it.range }, text: it.text }).collect())
}
