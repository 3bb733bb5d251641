//! What a check of one chunk reads, and where it reports.

use problens_syntax::{StatementView, SyntaxError, TextRange, TextSize};

use super::arguments::Condition;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::source::{self, Chunk, Db, Dialect, FileId, Flaw, Span};

/// A chunk under check. All ranges count from its start.
pub(super) struct ChunkContext<'a> {
    pub(super) dialect: Dialect,
    /// Whether the file has a `#lang` line, and so is meant to run in Racket too.
    pub(super) is_racket: bool,
    pub(super) text: &'a str,
    pub(super) errors: &'a [SyntaxError],
    pub(super) flaws: &'a [Flaw],
    /// The statements that parse. There are none if the chunk has only ground facts and rules.
    statements: Vec<StatementView<'a>>,
    file: FileId,
    suspicions: Vec<Suspicion>,
}

/// What may be a mistake, depending on the rest of the program. Its ranges count from the start of
/// its chunk.
#[derive(Debug, PartialEq)]
pub(super) struct Suspicion {
    pub(super) diagnostic: Diagnostic,
    /// If there are any, one of them must hold for this to be a mistake.
    pub(super) conditions: Vec<Condition>,
}

impl<'a> ChunkContext<'a> {
    pub(super) fn new(db: &'a dyn Db, file: FileId, chunk: Chunk, is_racket: bool) -> Self {
        let lowered = source::lowered(db, chunk);
        let statements = lowered.tree.iter().flat_map(|tree| tree.statements());
        Self {
            dialect: chunk.dialect(db),
            is_racket,
            text: chunk.text(db),
            errors: &lowered.errors,
            flaws: &lowered.flaws,
            statements: statements.filter(|statement| !statement.is_broken()).collect(),
            file,
            suspicions: Vec::new(),
        }
    }

    pub(super) fn for_each_statement(
        &mut self,
        mut check: impl FnMut(&mut Self, StatementView<'a>),
    ) {
        for index in 0..self.statements.len() {
            check(self, self.statements[index]);
        }
    }

    pub(super) fn span(&self, range: TextRange) -> Span {
        Span { file: self.file, range }
    }

    pub(super) fn diagnostic(
        &self,
        code: Code,
        range: TextRange,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::new(code, self.span(range), message)
    }

    /// A fix that puts `text` in place of a range, and says so.
    pub(super) fn change(&self, range: TextRange, text: &str) -> Fix {
        Fix::replace(format!("Change to `{}`", super::wording::brief(text)), self.span(range), text)
    }

    /// A fix that makes a constant of a variable.
    pub(super) fn quote(&self, variable: TextRange) -> Fix {
        let quote = if self.dialect == Dialect::Probalog { '"' } else { '\'' };
        let constant = format!("{quote}{}{quote}", &self.text[variable]);
        Fix::replace("Quote the constant", self.span(variable), constant)
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.report_if(diagnostic, Vec::new());
    }

    pub(super) fn report_if(&mut self, diagnostic: Diagnostic, conditions: Vec<Condition>) {
        self.suspicions.push(Suspicion { diagnostic, conditions });
    }

    pub(super) fn into_suspicions(self) -> Vec<Suspicion> {
        self.suspicions
    }
}

impl Suspicion {
    /// The diagnostic, for a chunk that starts at `offset`.
    pub(super) fn placed(&self, offset: TextSize) -> Diagnostic {
        let mut diagnostic = self.diagnostic.clone();
        let related = diagnostic.related.iter_mut().map(|related| &mut related.span);
        let edits = diagnostic.fixes.iter_mut().flat_map(|fix| &mut fix.edits);
        for span in related.chain(edits.map(|edit| &mut edit.span)).chain([&mut diagnostic.span]) {
            span.range += offset;
        }
        diagnostic
    }
}
