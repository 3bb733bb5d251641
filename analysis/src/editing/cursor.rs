//! Where in a statement the cursor is. This reads tokens, since the statement is half typed.

use std::borrow::Cow;

use problens_syntax::{SyntaxKind, Token, atom_name, called_argument, tokens};

use super::scope::Scope;
use super::text::ChunkTree;
use crate::source::{Dialect, TextRange, TextSize};

pub(super) struct Cursor<'db> {
    /// The word being typed, or an empty range at the cursor.
    pub(super) word: TextRange,
    /// The variables elsewhere in the statement, with repeats.
    pub(super) variables: Vec<&'db str>,
    /// Whether the statement has come to its body.
    pub(super) is_in_body: bool,
    dialect: Dialect,
    /// The token before the word, and its text.
    previous: Option<(SyntaxKind, &'db str)>,
    /// Outermost first.
    brackets: Vec<Bracket<'db>>,
}

/// A bracket that is open at the cursor.
enum Bracket<'db> {
    Call { name: Cow<'db, str>, argument: usize },
    Group,
    List,
}

impl<'db> Cursor<'db> {
    /// `None` in a comment.
    pub(super) fn new(scope: &Scope<'db>, offset: TextSize) -> Option<Self> {
        let (text, dialect) = (scope.file.text(scope.db), scope.dialect);
        let statement = unfinished_statement(&ChunkTree::at(scope.db, scope.file, offset)?, offset);
        let (variables, brackets) = Default::default();
        let word = TextRange::empty(offset);
        let mut cursor =
            Self { word, variables, is_in_body: false, dialect, previous: None, brackets };
        let rest = tokens(dialect, &text[statement.start().into()..]);
        let rest = rest.map(|token| Token { range: token.range + statement.start(), ..token });
        for Token { kind, range } in rest.take_while(|it| it.range.start() < statement.end()) {
            let written = &text[range];
            let is_touched = range.start() < offset && offset <= range.end();
            match kind {
                SyntaxKind::Whitespace => {}
                _ if kind.is_trivia() && is_touched => return None,
                _ if kind.is_trivia() => {}
                _ if kind.is_leaf() && is_touched && !matches!(written, "!" | "?") => {
                    cursor.word = range;
                }
                // An unclosed quote takes the rest of its line.
                SyntaxKind::Invalid if is_touched && written.starts_with(['"', '\'']) => {
                    cursor.word = TextRange::new(range.start(), offset);
                }
                _ => cursor.read(kind, written, range.start() < offset),
            }
        }
        Some(cursor)
    }

    /// The name of each open call with the argument that the cursor is in, innermost first.
    pub(super) fn calls(&self) -> impl Iterator<Item = (&str, usize)> {
        self.brackets.iter().rev().filter_map(|bracket| match bracket {
            Bracket::Call { name, argument } => Some((&**name, *argument)),
            _ => None,
        })
    }

    pub(super) fn starts_statement(&self) -> bool {
        self.previous.is_none()
    }

    /// Whether a predicate's name may start here, as opposed to data.
    pub(super) fn expects_goal(&self) -> bool {
        let may_follow = self.previous.is_none_or(|(kind, text)| match kind {
            SyntaxKind::Neck | SyntaxKind::Comma | SyntaxKind::Semicolon => true,
            SyntaxKind::OpenParenthesis => true,
            SyntaxKind::WeightMark => self.dialect == Dialect::Problog,
            _ => matches!(text, "\\+" | "not" | "->" | "*->" | "~" | "?" | "!"),
        });
        may_follow && self.brackets.iter().all(Bracket::holds_goal)
    }

    fn read(&mut self, kind: SyntaxKind, text: &'db str, is_before_cursor: bool) {
        if kind == SyntaxKind::Variable && text != "_" {
            self.variables.push(text);
        }
        if !is_before_cursor {
            return;
        }
        match (kind, self.previous) {
            (SyntaxKind::OpenParenthesis, Some((SyntaxKind::Name, name))) => {
                self.brackets.push(Bracket::Call { name: atom_name(name), argument: 0 });
            }
            (SyntaxKind::OpenParenthesis, _) => self.brackets.push(Bracket::Group),
            (SyntaxKind::OpenBracket, _) => self.brackets.push(Bracket::List),
            (SyntaxKind::CloseParenthesis | SyntaxKind::CloseBracket, _) => _ = self.brackets.pop(),
            (SyntaxKind::Comma, _) => {
                if let Some(Bracket::Call { argument, .. }) = self.brackets.last_mut() {
                    *argument += 1;
                }
            }
            (SyntaxKind::Neck, _) => self.is_in_body = true,
            _ => {}
        }
        self.previous = Some((kind, text));
    }
}

impl Bracket<'_> {
    fn holds_goal(&self) -> bool {
        match self {
            Self::Group => true,
            Self::List => false,
            Self::Call { name, argument: 0 } if matches!(&**name, "query" | "evidence") => true,
            // How many arguments are still to be typed is not known.
            Self::Call { name, argument } => {
                (1..=4).any(|more| called_argument(name, argument + more, *argument).is_some())
            }
        }
    }
}

/// From the start of the statement being typed, or else from the last full stop, to the end of
/// that statement or the cursor.
fn unfinished_statement(tree: &ChunkTree, offset: TextSize) -> TextRange {
    let Some(statement) = tree.statements().take_while(|it| it.range().start() < offset).last()
    else {
        return TextRange::new(tree.start(), offset);
    };
    let (range, last) = (statement.range(), statement.element().tokens().last());
    let has_ended =
        range.end() <= offset && last.is_some_and(|it| it.kind() == SyntaxKind::FullStop);
    if has_ended { TextRange::new(range.end(), offset) } else { range.cover_offset(offset) }
}
