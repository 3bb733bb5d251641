//! What a statement that is left out might have changed.
//!
//! An answer is withheld if it could depend on such a statement, so every guess here errs
//! towards more: each name that might be a head, and everything if it might be evidence.

use std::borrow::Cow;

use problens_syntax::{Element, Statement, SyntaxKind, atom_name};

use super::Lowering;

/// No predicate has this name, so a broken query changes no answer.
const NOTHING: &str = "$query";

impl<'a> Lowering<'a> {
    /// Leaves out a statement whose tree is complete.
    pub(super) fn leave_out_flawed(&mut self, statement: Statement<'a>) {
        self.is_mere_data = false;
        for goal in statement.goals() {
            self.mention(goal);
        }
        self.leave_out_unparsed(statement);
    }

    /// Leaves out a statement, going by its tokens alone.
    pub(super) fn leave_out_unparsed(&mut self, statement: Statement<'a>) {
        let range = statement.range();
        let tokens: Vec<_> = statement.element().tokens().collect();
        let is_query = matches!(tokens[0].text(), "?" | "?-" | "query");
        let mut names = possible_heads(statement, &tokens, is_query);
        if names.is_empty() && is_query {
            names.push(NOTHING.into());
        }
        if names.is_empty() || may_change_anything(statement, &tokens) {
            return self.part.broken(None, range);
        }
        names.sort();
        names.dedup();
        for name in names {
            self.part.broken(Some(&name), range);
        }
    }
}

fn may_change_anything(statement: Statement<'_>, tokens: &[Element<'_>]) -> bool {
    // A stray full stop may have cut this off from the statement before.
    let is_fragment = matches!(
        tokens[0].kind(),
        SyntaxKind::Neck | SyntaxKind::WeightMark | SyntaxKind::Comma | SyntaxKind::Semicolon
    );
    let observes = |token: &Element<'_>| match token.kind() {
        SyntaxKind::Operator => token.text() == "!",
        _ => token.text().eq_ignore_ascii_case("evidence"),
    };
    let hides_statements = |token: &Element<'_>| {
        let text = token.text();
        let holds_full_stop = || text.trim_end().contains(". ") || text.contains('\n');
        text.starts_with("/*") || (text.starts_with(['"', '\'']) && holds_full_stop())
    };
    is_fragment
        || tokens[0].text() == "!"
        || tokens.iter().any(observes)
        || (statement.is_broken() && tokens.iter().any(hides_statements))
}

/// The names before the last neck, after a weight, or past the point where parsing stopped.
fn possible_heads<'a>(
    statement: Statement<'a>,
    tokens: &[Element<'a>],
    is_query: bool,
) -> Vec<Cow<'a, str>> {
    let mut parts = statement.element().children();
    let skipped = parts.find(|part| part.kind() == SyntaxKind::Skipped).map(Element::range);
    let is_mark =
        |token: &Element<'_>| matches!(token.kind(), SyntaxKind::Neck | SyntaxKind::WeightMark);
    let first_neck = tokens.iter().position(|token| token.kind() == SyntaxKind::Neck);
    let heads_end = match (tokens.iter().rposition(is_mark), first_neck) {
        (Some(mark), Some(neck)) if mark == neck => neck,
        (None, _) if is_query => 0,
        _ => tokens.len(),
    };
    let mut names = Vec::new();
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        let is_skipped = skipped.is_some_and(|range| range.contains_range(token.range()));
        let next = tokens.get(index + 1).map(|next| next.kind());
        let is_applied = next == Some(SyntaxKind::OpenParenthesis);
        let may_be_head =
            is_skipped || (index < heads_end && (depth <= 0 || statement.is_broken()));
        match token.kind() {
            SyntaxKind::OpenParenthesis | SyntaxKind::OpenBracket if index > 0 => depth += 1,
            SyntaxKind::CloseParenthesis | SyntaxKind::CloseBracket => depth -= 1,
            SyntaxKind::Name if may_be_head => names.push(atom_name(token.text())),
            SyntaxKind::Variable if may_be_head && (is_applied || index == 0 || depth <= 0) => {
                names.push(with_other_initial(token.text()).into());
            }
            _ => {}
        }
    }
    names
}

/// A predicate written in the other dialect's case reads as a variable.
fn with_other_initial(word: &str) -> String {
    let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
    let lower = initial.to_lowercase();
    (if lower == initial { initial.to_uppercase() } else { lower }) + rest
}
