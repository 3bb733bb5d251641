//! Splits text into tokens. Every byte belongs to exactly one.

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::{self, *};
use crate::names::continues_word;
use crate::{Dialect, LINE_BREAKS, operators};

/// How far a ProbLog quote may run before it counts as unclosed.
pub(crate) const MAX_QUOTED_LINES: usize = 100;

/// A piece of text and what it is, before the parser tells word operators from names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: SyntaxKind,
    /// Where it is.
    pub range: TextRange,
}

/// The tokens of a text, white space and comments included.
pub fn tokens(dialect: Dialect, text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer { dialect, text, position: 0 };
    std::iter::from_fn(move || {
        let start = TextSize::new(lexer.position as u32);
        let kind = lexer.token(lexer.byte(0)?);
        Some(Token { kind, range: TextRange::new(start, TextSize::new(lexer.position as u32)) })
    })
}

struct Lexer<'a> {
    dialect: Dialect,
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    #[inline]
    fn token(&mut self, first: u8) -> SyntaxKind {
        let is_probalog = self.dialect == Dialect::Probalog;
        match first {
            b' ' | b'\n' | b'\r' | b'\t' => self.whitespace(),
            b'(' => self.take(1, OpenParenthesis),
            b')' => self.take(1, CloseParenthesis),
            b',' => self.take(1, Comma),
            b'[' => self.take(1, OpenBracket),
            b']' => self.take(1, CloseBracket),
            b';' => self.take(1, Semicolon),
            b'|' => self.take(1, Bar),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(first.into()),
            b'0'..=b'9' => self.number(),
            b'-' if is_probalog && self.is_digit(1) => self.number(),
            b'.' => self.dot(),
            b'"' => self.quoted(first, String),
            b'\'' => self.quoted(first, if is_probalog { Invalid } else { Name }),
            b':' if self.byte(1) == Some(b':') => self.take(2, WeightMark),
            b':' if self.byte(1) == Some(b'-') => self.take(2, Neck),
            b'%' => self.rest_of_line(Comment),
            b'#' if self.is_lang_line() => self.rest_of_line(LangLine),
            b'/' if self.byte(1) == Some(b'*') => self.block_comment(),
            _ => self.uncommon(),
        }
    }

    fn uncommon(&mut self) -> SyntaxKind {
        let first = self.rest().chars().next().unwrap_or_default();
        if is_blank(first) {
            self.whitespace()
        } else if first.is_alphabetic() {
            self.word(first)
        } else {
            let mut symbols = (1..=4).rev().filter_map(|length| self.rest().get(..length));
            let found = symbols.find_map(|text| Some((text.len(), symbol(self.dialect, text)?)));
            let (length, kind) = found.unwrap_or((first.len_utf8(), Invalid));
            self.take(length, kind)
        }
    }

    fn whitespace(&mut self) -> SyntaxKind {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r'), is_blank);
        Whitespace
    }

    fn word(&mut self, first: char) -> SyntaxKind {
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_', continues_word);
        let capital_is_variable = self.dialect == Dialect::Problog;
        if first == '_' || first.is_uppercase() == capital_is_variable { Variable } else { Name }
    }

    fn number(&mut self) -> SyntaxKind {
        let is_hexadecimal = self.dialect == Dialect::Problog
            && self.rest().starts_with("0x")
            && self.byte(2).is_some_and(|byte| byte.is_ascii_hexdigit());
        if is_hexadecimal {
            self.position += 2;
            self.skip_while(|byte| byte.is_ascii_hexdigit(), |_| false);
            return Integer;
        }
        self.position += usize::from(self.byte(0) == Some(b'-'));
        self.digits();
        let whole_end = self.position;
        if self.byte(0) == Some(b'.') && self.is_digit(1) {
            self.position += 1;
            self.digits();
        }
        if matches!(self.byte(0), Some(b'e' | b'E')) {
            let mark = 1 + usize::from(matches!(self.byte(1), Some(b'+' | b'-')));
            if self.is_digit(mark) {
                self.position += mark;
                self.digits();
            }
        }
        if self.position == whole_end { Integer } else { Float }
    }

    fn digits(&mut self) {
        while self.is_digit(0) {
            self.position += 1;
        }
    }

    fn dot(&mut self) -> SyntaxKind {
        if self.is_digit(1) {
            return self.number();
        }
        let after = &self.rest()[1..];
        let ends_statement = self.dialect == Dialect::Probalog
            || after.chars().next().is_none_or(|next| next == '%' || is_blank(next))
            || after.starts_with("/*");
        self.take(1, if ends_statement { FullStop } else { Invalid })
    }

    /// An unclosed quote takes the rest of its line and no more.
    fn quoted(&mut self, quote: u8, kind: SyntaxKind) -> SyntaxKind {
        let rest = self.rest();
        let length = match self.dialect {
            Dialect::Probalog => probalog_quote_length(rest, quote),
            Dialect::Problog => problog_quote_length(rest, quote),
        };
        match length {
            // Two different texts may have been damaged into the same one.
            Some(length) if is_damaged(&rest[..length]) => self.take(length, Invalid),
            Some(length) => self.take(length, kind),
            None => self.rest_of_line(Invalid),
        }
    }

    fn block_comment(&mut self) -> SyntaxKind {
        match (self.dialect, self.rest().len()) {
            (Dialect::Probalog, _) => self.take(2, Invalid),
            (Dialect::Problog, all) => match self.rest()[2..].find("*/") {
                Some(length) => self.take(length + 4, Comment),
                None => self.take(all, Invalid),
            },
        }
    }

    fn is_lang_line(&self) -> bool {
        let before = self.text[..self.position].trim_end_matches([' ', '\t', '\u{feff}']);
        ["#lang", "#!/", "#! /"].iter().any(|start| self.rest().starts_with(start))
            && (before.is_empty() || before.ends_with(LINE_BREAKS))
    }

    fn rest_of_line(&mut self, kind: SyntaxKind) -> SyntaxKind {
        let rest = self.rest();
        let end = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        self.take(end.unwrap_or(rest.len()), kind)
    }

    #[inline]
    fn skip_while(&mut self, ascii: impl Fn(u8) -> bool, other: impl Fn(char) -> bool) {
        while let Some(byte) = self.byte(0) {
            if ascii(byte) {
                self.position += 1;
            } else if !byte.is_ascii()
                && let Some(character) = self.rest().chars().next().filter(|&it| other(it))
            {
                self.position += character.len_utf8();
            } else {
                break;
            }
        }
    }

    fn take(&mut self, length: usize, kind: SyntaxKind) -> SyntaxKind {
        self.position += length;
        kind
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.position + ahead).copied()
    }

    fn is_digit(&self, ahead: usize) -> bool {
        self.byte(ahead).is_some_and(|byte| byte.is_ascii_digit())
    }
}

/// Operators of other languages are single invalid tokens, so that errors can name them.
fn symbol(dialect: Dialect, text: &str) -> Option<SyntaxKind> {
    match (dialect, text) {
        (Dialect::Probalog, "?" | "!" | "~" | "=" | "!=" | "<" | "<=" | ">" | ">=") => {
            Some(Operator)
        }
        (Dialect::Probalog, "\\+" | "\\=" | "\\==" | "==" | "=<" | "?-") => Some(Invalid),
        (Dialect::Probalog, _) => None,
        (_, "<-") => Some(Neck),
        (_, "~") => Some(WeightMark),
        (_, "!" | "?") => Some(Name),
        (_, "<=" | "!=") => Some(Invalid),
        _ => (operators::infix(text).is_some() || operators::prefix(text).is_some())
            .then_some(Operator),
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

fn is_damaged(text: &str) -> bool {
    !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER)
}

fn probalog_quote_length(text: &str, quote: u8) -> Option<usize> {
    let end = 1 + text[1..].find([quote.into(), '\n', '\r'])?;
    (text.as_bytes()[end] == quote).then_some(end + 1)
}

/// ProbLog's quotes may span lines. So that one left open while typing does not pair with a
/// later one, it may not pass what looks like `text).`, and must close where a term can end.
fn problog_quote_length(text: &str, quote: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut index, mut line_start, mut lines) = (1, 0, 1);
    while *bytes.get(index)? != quote {
        if bytes[index] == b'\\' && !matches!(bytes.get(index + 1), Some(b'\n' | b'\r')) {
            index += 1;
        } else if matches!(bytes[index], b'\n' | b'\r') && !bytes[index..].starts_with(b"\r\n") {
            let count = |brackets: [char; 2]| text[..index].matches(brackets).count();
            let ends_statement = may_end_statement(&text[line_start..index])
                && count([')', ']']) > count(['(', '[']);
            if lines == MAX_QUOTED_LINES || ends_statement {
                return None;
            }
            (line_start, lines) = (index, lines + 1);
        }
        index += 1;
    }
    let ends_term = || text[index + 1..].trim_start_matches(' ').starts_with([',', ')', ']', '.']);
    (lines == 1 || ends_term()).then_some(index + 1)
}

/// Whether a line has a dot with only white space or a comment after it.
fn may_end_statement(line: &str) -> bool {
    let mut after_dots = line.match_indices('.').map(|(dot, _)| &line[dot + 1..]);
    after_dots.any(|after| {
        let after = after.trim_start_matches(is_blank);
        after.is_empty() || after.starts_with('%') || after.starts_with("/*")
    })
}
