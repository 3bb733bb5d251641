//! Where a text can be cut so that its pieces parse exactly as they do within the whole.
//!
//! A cut is the start of a line whose previous line finishes a statement. Whether an offset is
//! a cut depends only on the text before it.

use crate::lexer::MAX_QUOTED_LINES;
use crate::{Dialect, LINE_BREAKS, SyntaxKind, tokens};

/// The first cut at or after `offset`, or else the end, in a text that starts at a cut.
pub fn next_cut(dialect: Dialect, text: &str, offset: usize) -> usize {
    let start = line_outside_tokens(dialect, text, offset);
    let mut after = cuts(dialect, &text[start..]).map(|cut| start + cut);
    after.find(|&cut| cut >= offset).unwrap_or(text.len())
}

fn cuts(dialect: Dialect, text: &str) -> impl Iterator<Item = usize> {
    let mut has_stopped = false;
    // Text up to here could still close a quote, so no cut may come before it.
    let mut horizon = 0;
    tokens(dialect, text).filter_map(move |token| {
        let start = usize::from(token.range.start());
        if token.kind == SyntaxKind::Invalid && may_run_on(dialect, &text[token.range]) {
            let last_line = text[start..].match_indices('\n').nth(MAX_QUOTED_LINES);
            horizon = last_line.map_or(usize::MAX, |(end, _)| start + end);
        }
        if !token.kind.is_trivia() {
            has_stopped = token.kind == SyntaxKind::FullStop;
        } else if has_stopped && token.kind == SyntaxKind::Whitespace {
            let line_end = text[token.range].find('\n')?;
            has_stopped = false;
            return Some(start + line_end + 1).filter(|&cut| cut > horizon);
        }
        None
    })
}

/// The start of a line before `offset` that no quote or comment runs into, found without lexing.
/// The line before it is included, since it may finish a statement.
fn line_outside_tokens(dialect: Dialect, text: &str, offset: usize) -> usize {
    let before = &text[..text.floor_char_boundary(offset.saturating_sub(1))];
    if before.contains("/*") {
        return 0;
    }
    let mut end = before.rfind('\n').map_or(0, |line_end| line_end + 1);
    let has_quotes = before.contains('"') || before.contains('\'');
    if has_quotes && before[..end].split(LINE_BREAKS).any(|line| may_run_on(dialect, line)) {
        return 0;
    }
    for line in before[..end].split_inclusive(LINE_BREAKS).rev() {
        end -= line.len();
        if tokens(dialect, line).any(|token| !token.kind.is_trivia()) {
            break;
        }
    }
    end
}

/// Whether a quote may be open at the end of a line that starts outside one.
fn may_run_on(dialect: Dialect, line: &str) -> bool {
    let count = |wanted| line.bytes().filter(|&byte| byte == wanted).count();
    dialect == Dialect::Problog
        && match (count(b'"'), count(b'\'')) {
            (0, 0) => false,
            (0, quotes) | (quotes, 0) => quotes % 2 == 1 || count(b'\\') > 0,
            _ => true,
        }
}
