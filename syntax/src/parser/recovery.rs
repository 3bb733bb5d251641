//! Where a broken statement ends.
//!
//! At the latest that is its full stop. A statement that is still being typed has none, so
//! layout decides: a line that is indented no further than the statement may start a new one.

use super::builder::Mark;
use super::{Expected, Failure, Parser};
use crate::Dialect;
use crate::SyntaxKind::*;

impl Parser<'_> {
    /// Moves to the end of the statement at `start`, and gives the failure to report.
    pub(super) fn recover(&mut self, mark: Mark, start: usize, failure: Failure) -> Failure {
        let end = self.end_of_broken(mark, start, failure);
        self.rewind(mark, start);
        let failure = self.attempt(end).unwrap_or(failure);
        if self.position < end {
            let skipped = self.mark();
            while self.position < end {
                self.bump();
            }
            self.builder.node(Skipped, skipped);
        }
        failure
    }

    /// Whether what follows the broken statement just read could belong to it.
    pub(super) fn may_be_continued(&self, start: usize, failure: Failure) -> bool {
        let tokens = &self.tokens[start..self.added];
        let only_lacks_full_stop = failure.is_at_end
            && matches!(failure.expected, Expected::FullStop | Expected::HeadEnd)
            && tokens.iter().all(|token| token.kind != Neck);
        !only_lacks_full_stop && tokens.last().is_some_and(|last| last.kind != FullStop)
    }

    /// Whether the statement just read, from `start`, would also make sense within a body.
    pub(super) fn is_bare(&self, start: usize) -> bool {
        let tokens = &self.tokens[start..self.added];
        !matches!(self.text_at(start), "?" | "!" | "query" | "evidence")
            && tokens.iter().all(|token| !matches!(token.kind, Neck | WeightMark))
    }

    fn end_of_broken(&mut self, mark: Mark, start: usize, failure: Failure) -> usize {
        let margin = self.indentation(start).unwrap_or(0);
        let stop = failure.position;
        let swallowed = (start + 1..stop).rev().find(|&at| self.may_start_statement(at, margin));
        if !self.may_start_statement(stop, margin)
            && let Some(next) = swallowed
            && self.is_statement(mark, next)
        {
            return next;
        }
        for position in stop..self.tokens.len() {
            if position > start
                && self.may_start_statement(position, margin)
                && (position == stop
                    || !self.follows_separator(position)
                    || self.is_statement(mark, position))
            {
                return position;
            }
            if self.tokens[position].kind == FullStop {
                return position + 1;
            }
        }
        self.tokens.len()
    }

    fn may_start_statement(&self, position: usize, margin: usize) -> bool {
        let Some(token) = self.tokens.get(position) else { return false };
        let fits = match (self.dialect, token.kind) {
            (_, Name | Variable) | (Dialect::Problog, Integer | Float) => true,
            (Dialect::Probalog, _) => matches!(self.text_at(position), "?" | "!"),
            (Dialect::Problog, _) => matches!(self.text_at(position), ":-" | "\\+"),
        };
        fits && self.indentation(position).is_some_and(|width| width <= margin)
    }

    fn follows_separator(&self, position: usize) -> bool {
        let before = self.significant_before(position).map(|before| self.tokens[before].kind);
        matches!(before, Some(Comma | Semicolon | Neck | OpenParenthesis | OpenBracket))
    }

    /// Whether a whole statement starts at `position`. The trial sees a bounded number of
    /// tokens, so that trying each line of a long statement stays linear.
    fn is_statement(&mut self, mark: Mark, position: usize) -> bool {
        const TRIAL_TOKENS: usize = 256;
        self.rewind(mark, position);
        let limit = self.tokens.len().min(position + TRIAL_TOKENS);
        self.attempt(limit).is_none()
    }

    fn rewind(&mut self, mark: Mark, position: usize) {
        self.builder.truncate(mark);
        (self.position, self.added) = (position, position);
    }

    /// The width of the white space before a token that starts its line.
    pub(super) fn indentation(&self, position: usize) -> Option<usize> {
        let Some(before) = position.checked_sub(1) else { return Some(0) };
        if self.tokens[before].kind != Whitespace {
            return None;
        }
        let blank = self.text_at(before);
        let line_start =
            blank.rfind(crate::LINE_BREAKS).map(|end| end + 1).or((before == 0).then_some(0))?;
        Some(blank[line_start..].matches([' ', '\t']).count())
    }
}
