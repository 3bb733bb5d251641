//! What a statement that is left out might have changed.
//!
//! An answer is withheld if it could depend on such a statement, so every guess here errs
//! towards more: its heads if the mistake is elsewhere, otherwise each name that might be a head,
//! and everything if it might be evidence.

use std::borrow::Cow;

use problens_engine::program::{Leaf, Statement};
use problens_syntax::SyntaxKind::{
    self, Aggregate, CloseBracket, CloseParenthesis, Comma, Compound, Invalid, Name, Neck,
    OpenBracket, OpenParenthesis, Operator, Semicolon, Skipped, Variable, WeightMark,
};
use problens_syntax::{Element, Form, StatementView, atom_name};

use super::Lowering;
use crate::source::Flaw;

/// No predicate has this name, so a broken query changes no answer.
const NOTHING: &str = "$query";

impl<'a> Lowering<'a> {
    /// Leaves out a statement whose tree is complete, and whose flaws start at `first_flaw`.
    pub(super) fn leave_out_flawed(&mut self, statement: StatementView<'a>, first_flaw: usize) {
        self.is_mere_data = false;
        for goal in statement.goals() {
            self.mention(goal);
        }
        let Some(heads) = known_heads(statement, &self.lowered.flaws[first_flaw..]) else {
            return self.leave_out_unparsed(statement);
        };
        let range = statement.range();
        for head in heads {
            let defines = Some(self.term(head));
            let at = self.builder.leaf(Leaf::Atom(""), range);
            self.builder.statement(Statement::Broken { at, defines }, range);
        }
    }

    /// Leaves out a statement, going by its tokens alone.
    pub(super) fn leave_out_unparsed(&mut self, statement: StatementView<'a>) {
        let range = statement.range();
        let tokens: Vec<_> = statement.element().tokens().collect();
        let is_query = matches!(tokens[0].text(), "?" | "?-" | "query");
        let mut names = possible_heads(statement, &tokens, is_query);
        if names.is_empty() && is_query {
            names.push(NOTHING.into());
        }
        if names.is_empty() || may_change_anything(statement, &tokens) {
            return self.builder.broken(None, range);
        }
        names.sort();
        names.dedup();
        for name in names {
            self.builder.broken(Some(&name), range);
        }
    }
}

/// The heads of a clause whose only flaws are in its numbers or its variables.
fn known_heads<'a>(statement: StatementView<'a>, flaws: &[Flaw]) -> Option<Vec<Element<'a>>> {
    let Form::Clause { heads, .. } = statement.form()? else { return None };
    let heads: Vec<_> = heads.heads().map(|head| head.atom).collect();
    let is_plain = |head: &Element<'_>| {
        head.kind() == Compound && head.arguments().all(|it| it.kind() != Aggregate)
    };
    let spares_heads = |flaw: &Flaw| {
        use Flaw::{Excessive, NotANumber, OutOfRange, Unbound};
        matches!(flaw, OutOfRange { .. } | NotANumber { .. } | Excessive { .. } | Unbound { .. })
    };
    let are_known =
        !flaws.is_empty() && flaws.iter().all(spares_heads) && heads.iter().all(is_plain);
    are_known.then_some(heads)
}

fn may_change_anything(statement: StatementView<'_>, tokens: &[Element<'_>]) -> bool {
    // A stray full stop may have cut this off from the statement before.
    let is_fragment = matches!(tokens[0].kind(), Neck | WeightMark | Comma | Semicolon);
    is_fragment
        || tokens.iter().any(|token| may_observe(*token))
        || (statement.is_broken()
            && (has_damaged_name(tokens) || tokens.iter().any(|token| may_hide_statements(*token))))
}

fn may_observe(token: Element<'_>) -> bool {
    (token.kind() == Operator && token.text() == "!")
        || token.text().eq_ignore_ascii_case("evidence")
}

fn may_hide_statements(token: Element<'_>) -> bool {
    let text = token.text();
    let holds_full_stop = || text.trim_end().contains(". ") || text.contains(['\n', '\r']);
    text.starts_with("/*") || (text.starts_with(['"', '\'']) && holds_full_stop())
}

/// Whether a head's name may have run into its argument, `edgea, b)`, or split, `ed ge(a, b)`.
fn has_damaged_name(tokens: &[Element<'_>]) -> bool {
    let mut heads = nested(tokens).take_while(|(token, ..)| token.kind() != Neck);
    heads.any(|(token, next, depth)| {
        let is_split = matches!(token.kind(), Name | Variable)
            && next.is_some_and(|next| next.is_leaf() || next == Invalid);
        depth < 0 || (depth == 0 && is_split)
    })
}

/// The names before the neck and past the point where parsing stopped. If a second neck or a
/// weight follows the first neck, a statement may have been swallowed, and all names count.
fn possible_heads<'a>(
    statement: StatementView<'a>,
    tokens: &[Element<'a>],
    is_query: bool,
) -> Vec<Cow<'a, str>> {
    let skipped = statement.element().children().find(|part| part.kind() == Skipped);
    let last_mark = tokens.iter().rposition(|token| matches!(token.kind(), Neck | WeightMark));
    let heads_end = match (last_mark, tokens.iter().position(|token| token.kind() == Neck)) {
        (Some(mark), Some(neck)) if mark == neck => neck,
        (None, _) if is_query => 0,
        _ => tokens.len(),
    };
    let names = nested(tokens).enumerate().filter_map(|(index, (token, next, depth))| {
        let is_skipped = skipped.is_some_and(|it| it.range().contains_range(token.range()));
        let may_be_head =
            is_skipped || (index < heads_end && (depth <= 0 || statement.is_broken()));
        match token.kind() {
            Name if may_be_head => Some(atom_name(token.text())),
            Variable if may_be_head && (depth <= 0 || next == Some(OpenParenthesis)) => {
                Some(with_other_initial(token.text()).into())
            }
            _ => None,
        }
    });
    names.collect()
}

/// Each token, with the kind of the next one and how many argument lists are open after it.
fn nested<'a>(
    tokens: &[Element<'a>],
) -> impl Iterator<Item = (Element<'a>, Option<SyntaxKind>, isize)> {
    // Parentheses that only group, as in `(0.5::a; 0.5::b)`, may hold heads.
    let (mut open, mut depth, mut previous) = (Vec::new(), 0, Invalid);
    tokens.iter().enumerate().map(move |(index, &token)| {
        match token.kind() {
            OpenParenthesis | OpenBracket => {
                let step = isize::from(previous.is_leaf() || token.kind() == OpenBracket);
                open.push(step);
                depth += step;
            }
            CloseParenthesis | CloseBracket => depth -= open.pop().unwrap_or(1),
            _ => {}
        }
        previous = token.kind();
        (token, tokens.get(index + 1).map(|next| next.kind()), depth)
    })
}

/// A predicate written in the other dialect's case reads as a variable.
fn with_other_initial(word: &str) -> String {
    let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
    let lower = initial.to_lowercase();
    (if lower == initial { initial.to_uppercase() } else { lower }) + rest
}
