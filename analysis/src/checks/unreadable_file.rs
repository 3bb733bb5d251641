//! `unreadable-file`: a program or a data file that a directive names and does not get.

use super::{ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{self, AssemblyError};

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for error in &context.assembly.errors {
        let AssemblyError::Unreadable { at, name, reason, row } = error else { continue };
        let cannot_read = |reason: &str| {
            let message = format!("cannot read `{}`: {reason}", wording::brief(name));
            Diagnostic::new(Code::UnreadableFile, *at, message)
        };
        let Some(row) = row else {
            diagnostics.push(cannot_read(reason));
            continue;
        };
        // The mistake is marked where it can be mended, and the model says why it has no answers.
        diagnostics.push(Diagnostic::new(Code::UnreadableFile, *row, reason));
        if row.file == at.file {
            continue;
        }
        let line = source::line_index(context.db, row.file).line_col(row.range.start()).line + 1;
        diagnostics.push(cannot_read(&format!("its line {line} has a mistake")));
    }
    diagnostics
}
