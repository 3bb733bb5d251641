//! The grounder's faults, in the modeller's words.

use problens_engine::ground::{Fault, Grounding};

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{self, Db, File};

/// `None` where a static check reports the fault already.
pub fn diagnostic(db: &dyn Db, root: File, _: &Grounding, fault: &Fault) -> Option<Diagnostic> {
    let span = source::span(db, root, fault.site.filter(|_| !fault.is_broken())?);
    Some(Diagnostic::new(Code::EvaluationError, span, format!("{:?}", fault.kind)))
}
