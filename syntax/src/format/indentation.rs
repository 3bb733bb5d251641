//! The white space at the start of a line.

use super::spacing::joins_heads;
use crate::SyntaxKind::{
    CloseBracket, CloseParenthesis, Comment, FullStop, LangLine, OpenBracket, OpenParenthesis,
    Semicolon,
};
use crate::SyntaxToken;

const STEP: &str = "    ";

/// Follows the tokens of a text, in order.
#[derive(Default)]
pub(super) struct Indentation {
    /// The level of the current line.
    level: usize,
    /// The level of the line of each bracket that is open.
    brackets: Vec<usize>,
    is_in_statement: bool,
    expects_head: bool,
}

impl Indentation {
    /// The indentation of a line that starts with `first`.
    pub(super) fn start_line(&mut self, first: &SyntaxToken, written: &str) -> String {
        let lines_up_with_bracket = matches!(first.kind(), CloseParenthesis | CloseBracket)
            || matches!(first.text(), ";" | "->" | "*->");
        self.level = match self.brackets.last() {
            Some(&level) => level + usize::from(!lines_up_with_bracket),
            None => usize::from(self.is_in_statement && !self.expects_head),
        };
        if first.kind() == Comment && !self.is_in_statement {
            // It may go on from a comment at the end of the line above.
            return written.to_owned();
        }
        STEP.repeat(self.level)
    }

    pub(super) fn pass(&mut self, token: &SyntaxToken) {
        match token.kind() {
            Comment | LangLine => return,
            OpenParenthesis | OpenBracket => self.brackets.push(self.level),
            CloseParenthesis | CloseBracket => {
                self.level = self.brackets.pop().unwrap_or(self.level);
            }
            _ => {}
        }
        self.is_in_statement = token.kind() != FullStop;
        self.expects_head = token.kind() == Semicolon && joins_heads(token);
    }
}
