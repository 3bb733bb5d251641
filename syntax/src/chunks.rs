//! Where a text can be cut so that its pieces parse exactly as they do within the whole.
//!
//! A cut is the start of a line whose previous line finishes a statement. Whether an offset is
//! a cut depends only on the text before it.

use crate::lexer::may_end_statement;
use crate::{Dialect, LINE_BREAKS, SyntaxKind, tokens};

/// The first cut at or after `offset`, or else the end, in a text that starts at a cut.
pub fn next_cut(dialect: Dialect, text: &str, offset: usize) -> usize {
    let start = line_outside_tokens(text, offset);
    let mut after = cuts(dialect, &text[start..]).map(|cut| start + cut);
    after.find(|&cut| cut >= offset).unwrap_or(text.len())
}

fn cuts(dialect: Dialect, text: &str) -> impl Iterator<Item = usize> {
    let mut has_stopped = false;
    tokens(dialect, text).filter_map(move |token| {
        if !token.kind.is_trivia() {
            has_stopped = token.kind == SyntaxKind::FullStop;
        } else if has_stopped && token.kind == SyntaxKind::Whitespace {
            let line_end = text[token.range].find('\n')?;
            has_stopped = false;
            return Some(usize::from(token.range.start()) + line_end + 1);
        }
        None
    })
}

/// The start of a line before `offset` that no quote or comment runs into, found without lexing.
fn line_outside_tokens(text: &str, offset: usize) -> usize {
    let before = &text[..text.floor_char_boundary(offset.saturating_sub(1))];
    let mut end = before.rfind('\n').map_or(0, |line_end| line_end + 1);
    if before.contains("/*") {
        return 0;
    }
    for line in before[..end].split_inclusive(LINE_BREAKS).rev() {
        if may_end_statement(line) {
            break;
        }
        end -= line.len();
    }
    end
}
