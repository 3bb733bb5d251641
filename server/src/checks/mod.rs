//! The mistakes that show without running the program.

use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::source::{self, Db, File, Span};

/// Every syntax error and static mistake of a root and the files that it consults.
pub fn diagnostics(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for &file in source::files(db, root) {
        for &(range, chunk) in source::chunks(db, file) {
            for error in &source::lowered(db, chunk).errors {
                let span = Span { file, range: error.range + range.start() };
                diagnostics.push(Diagnostic::new(Code::SyntaxError, span, &error.message));
            }
        }
    }
    diagnostics
}

/// The changes on offer at a place that belong to no diagnostic.
pub fn assists(_db: &dyn Db, _root: File, _at: Span) -> Vec<Fix> {
    Vec::new()
}
