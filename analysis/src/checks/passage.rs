//! What a check of one chunk reads, and where it reports.

use problens_syntax::{Element, Statement, SyntaxError, SyntaxKind, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::arguments::Condition;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::source::{self, Chunk, Db, Dialect, FileId, Flaw, Span};

/// A chunk under check. All ranges count from its start.
pub(super) struct Passage<'a> {
    pub(super) dialect: Dialect,
    /// Whether the file has a `#lang` line, and so is meant to run in Racket too.
    pub(super) is_racket: bool,
    pub(super) text: &'a str,
    pub(super) errors: &'a [SyntaxError],
    pub(super) flaws: &'a [Flaw],
    /// The statements that parse. There are none if the chunk is mere data.
    statements: Vec<Statement<'a>>,
    file: FileId,
    findings: Vec<Finding>,
}

/// A diagnostic whose ranges count from the start of its chunk.
#[derive(Debug, PartialEq)]
pub(super) struct Finding {
    pub(super) diagnostic: Diagnostic,
    /// If there are any, one of them must hold for this to be a mistake.
    pub(super) conditions: Vec<Condition>,
}

impl<'a> Passage<'a> {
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
            findings: Vec::new(),
        }
    }

    pub(super) fn for_each_statement(&mut self, mut check: impl FnMut(&mut Self, Statement<'a>)) {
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
        self.findings.push(Finding { diagnostic, conditions });
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}

impl Finding {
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

/// Each occurrence of a variable other than `_`.
pub(super) fn variables(term: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    term.tokens().filter(|token| token.kind() == SyntaxKind::Variable && token.text() != "_")
}

/// The variables that stand once in a term, but for those whose names say so with a `_`.
pub(super) fn lone_variables(term: Element<'_>) -> Vec<Element<'_>> {
    let mut counts = FxHashMap::default();
    for variable in variables(term) {
        *counts.entry(variable.text()).or_insert(0) += 1;
    }
    let is_lone = |it: &Element<'_>| counts[it.text()] == 1 && !it.text().starts_with('_');
    if counts.values().all(|&count| count > 1) {
        return Vec::new();
    }
    variables(term).filter(is_lone).collect()
}
