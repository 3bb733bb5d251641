//! The space between two tokens on one line.

use crate::SyntaxKind::{self, *};
use crate::{Dialect, LINE_BREAKS, SyntaxToken, operators};

/// Operators that bind tighter than this build values, such as `N-1` or `1/6`.
const COMPARISON: u16 = 700;

/// What should stand in place of the white space that is `written`.
pub(super) fn between<'a>(
    dialect: Dialect,
    previous: &SyntaxToken,
    written: &'a str,
    next: &SyntaxToken,
) -> &'a str {
    let is_spaced = match (previous.kind(), next.kind()) {
        // Comments are often lined up by hand.
        (_, Comment) if !written.is_empty() => return written,
        (Comment, _) if !written.is_empty() => true,
        (_, Comment) => next.text().starts_with('%'),
        (Comment, _) => false,
        _ if !written.is_empty() && leads_branch(previous) => return written,
        (OpenParenthesis | OpenBracket, _) => false,
        (_, CloseParenthesis | CloseBracket | Comma | FullStop) => false,
        (_, OpenParenthesis) if parent(next) == Compound => false,
        (_, Semicolon) if joins_heads(next) => false,
        (Comma | FullStop, _) => true,
        _ if parent(previous) == Prefix && is_operator(previous) => match dialect {
            Dialect::Probalog => false,
            // `- 1` is not `-1`, and both `\+a` and `\+ a` are in common use.
            Dialect::Problog => !written.is_empty(),
        },
        _ if parent(next) == Aggregate && next.prev_sibling_or_token().is_some() => false,
        _ => !is_tight(dialect, previous) && !is_tight(dialect, next),
    };
    if is_spaced { " " } else { "" }
}

/// Whether this is a `(`, `->` or `;` that starts a line, after which goals are lined up by hand.
fn leads_branch(token: &SyntaxToken) -> bool {
    let is_mark = match token.kind() {
        OpenParenthesis => parent(token) == Parenthesized,
        Semicolon => !joins_heads(token),
        _ => matches!(token.text(), "->" | "*->"),
    };
    let is_line_end = |it: SyntaxToken| it.kind() == Whitespace && it.text().contains(LINE_BREAKS);
    is_mark && token.prev_token().is_some_and(is_line_end)
}

/// Whether this is the `;` of an annotated disjunction.
pub(super) fn joins_heads(token: &SyntaxToken) -> bool {
    let Some(heads) = token.parent().filter(|node| node.kind() == Disjunction) else {
        return false;
    };
    heads.parent().is_some_and(|outer| {
        let starts_rule = outer.text_range().start() == heads.text_range().start();
        outer.kind() == Statement || outer.kind() == Rule && starts_rule
    })
}

/// Whether this is an infix operator with no space on either side.
fn is_tight(dialect: Dialect, token: &SyntaxToken) -> bool {
    match (token.kind(), parent(token)) {
        (WeightMark, _) => dialect == Dialect::Problog && token.text() == "::",
        (Bar, List) => true,
        (Operator, Infix) => {
            let builds_value =
                operators::infix(token.text()).is_some_and(|infix| infix.priority < COMPARISON);
            let neighbours = [token.prev_sibling_or_token(), token.next_sibling_or_token()];
            builds_value && neighbours.iter().flatten().all(|it| !it.kind().is_trivia())
        }
        _ => false,
    }
}

fn is_operator(token: &SyntaxToken) -> bool {
    !token.kind().is_leaf()
}

fn parent(token: &SyntaxToken) -> SyntaxKind {
    token.parent().map_or(Root, |node| node.kind())
}
