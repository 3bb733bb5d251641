//! Writes terms as each dialect does, at any depth.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use super::{TermId, TermView, Terms};

/// How to write a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `path(a,c)`
    Prolog,
    /// `Path("a", "c")`
    Datalog,
}

/// A term that can be written.
pub(in crate::ground) struct Printed<'a> {
    terms: &'a Terms,
    term: TermId,
    notation: Notation,
}

enum Piece<'a> {
    Text(&'a str),
    /// A term in a place that takes operators up to this priority without parentheses.
    Term(TermId, u16),
    /// What follows an item of a list.
    Tail(TermId),
}

type Pieces<'a> = SmallVec<[Piece<'a>; 8]>;

const ARGUMENT: u16 = 999;
/// The signs beside those of [`infix`] that are read as an atom with no quotes.
const SYMBOLS: [&str; 19] = [
    "\\", "\\+", "~", "?", "#", "&", "><", "=>", "~<", "~>", "~=", "::", "-->", "=@=", "\\=@=",
    "~>=", "~=<", "~==", "~=/=",
];

impl Terms {
    pub(in crate::ground) fn display(&self, term: TermId, notation: Notation) -> Printed<'_> {
        Printed { terms: self, term, notation }
    }
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pending = Pieces::new();
        self.write_term(self.term, 1200, &mut pending, out)?;
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => out.write_str(text)?,
                Piece::Term(term, priority) => {
                    self.write_term(term, priority, &mut pending, out)?
                }
                Piece::Tail(tail) => self.write_tail(tail, &mut pending, out)?,
            }
        }
        Ok(())
    }
}

impl<'a> Printed<'a> {
    /// Writes the start of `term` and leaves the rest in `pending`.
    fn write_term(
        &self,
        term: TermId,
        priority: u16,
        pending: &mut Pieces<'a>,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        match self.terms.view(term) {
            TermView::Variable(number) => write!(out, "_{}", number + 1),
            TermView::Integer(value) => write!(out, "{value}"),
            TermView::BigInteger(value) => write!(out, "{value}"),
            TermView::Float(value) => write!(out, "{value}"),
            TermView::NonFinite(value) => out.write_str(&value.to_string().to_lowercase()),
            TermView::String(text) => write_quoted(text, '"', out),
            TermView::Atom(_) if term == TermId::UNREAD => out.write_char('_'),
            TermView::Atom(name) if self.notation == Notation::Datalog => write!(out, "{name}()"),
            TermView::Atom(name) => write_atom(name, out),
            TermView::Compound(TermId::NAMED, &[name]) => {
                out.write_str(self.terms.name(name).unwrap_or("_"))
            }
            TermView::Compound(TermId::CONS, &[item, tail]) => {
                pending.extend([Piece::Tail(tail), Piece::Term(item, ARGUMENT)]);
                out.write_char('[')
            }
            TermView::Compound(name, arguments) => {
                let name = self.terms.name(name).unwrap_or_default();
                let Some(own) = self.push_operation(name, arguments, priority, pending) else {
                    return self.write_application(name, arguments, pending, out);
                };
                if own > priority { out.write_char('(') } else { Ok(()) }
            }
        }
    }

    fn write_application(
        &self,
        name: &str,
        arguments: &[TermId],
        pending: &mut Pieces<'a>,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let is_datalog = self.notation == Notation::Datalog;
        let separator = if is_datalog { ", " } else { "," };
        if is_datalog { out.write_str(name) } else { write_atom(name, out) }?;
        // Most atoms have only constants, which are written at once.
        let constants = arguments.iter().take_while(|&&it| self.terms.size(it) == 1).count();
        let before = |position| if position == 0 { "(" } else { separator };
        for (position, &argument) in arguments[..constants].iter().enumerate() {
            out.write_str(before(position))?;
            self.write_term(argument, ARGUMENT, pending, out)?;
        }
        pending.push(Piece::Text(")"));
        for (position, &argument) in arguments.iter().enumerate().skip(constants).rev() {
            pending.extend([Piece::Term(argument, ARGUMENT), Piece::Text(before(position))]);
        }
        Ok(())
    }

    /// If `name` is an operator, queues all but any opening parenthesis and gives its priority.
    fn push_operation(
        &self,
        name: &'a str,
        arguments: &[TermId],
        priority: u16,
        pending: &mut Pieces<'a>,
    ) -> Option<u16> {
        let is_datalog = self.notation == Notation::Datalog;
        let (own, left_limit, right_limit) = match (name, arguments) {
            ("\\+", [_]) => (900, 0, 900),
            ("-" | "\\", &[operand]) if self.terms.name(operand).is_some() => (200, 0, 199),
            (_, [_, _]) => infix(name)?,
            _ => return None,
        };
        if own > priority {
            pending.push(Piece::Text(")"));
        }
        pending.push(Piece::Term(*arguments.last()?, right_limit));
        let spelling = match name {
            "\\+" if is_datalog => "~",
            "\\==" if is_datalog => "!=",
            "=<" if is_datalog => "<=",
            _ => name,
        };
        let &[left, right] = arguments else {
            pending.push(Piece::Text(spelling));
            return Some(own);
        };
        let is_word = name.starts_with(char::is_alphabetic);
        let before = if is_word || is_datalog && name != "," { " " } else { "" };
        let after =
            if matches!(name, "," | ";") || self.starts_with_sign(right) { " " } else { before };
        pending.extend([after, spelling, before].map(Piece::Text));
        pending.push(Piece::Term(left, left_limit));
        Some(own)
    }

    fn starts_with_sign(&self, term: TermId) -> bool {
        match self.terms.view(term) {
            TermView::Integer(value) => value < 0,
            TermView::Float(value) => value.sign() < 0,
            TermView::NonFinite(value) => value < 0.0,
            TermView::Compound(TermId::MINUS | TermId::NOT, [_]) => true,
            _ => false,
        }
    }

    fn write_tail(
        &self,
        tail: TermId,
        pending: &mut Pieces<'a>,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        match self.terms.parts(tail) {
            (TermId::NIL, []) => out.write_char(']'),
            (TermId::CONS, &[item, tail]) => {
                pending.extend([Piece::Tail(tail), Piece::Term(item, ARGUMENT)]);
                out.write_str(", ")
            }
            _ => {
                pending.extend([Piece::Text("]"), Piece::Term(tail, ARGUMENT)]);
                out.write_str(" | ")
            }
        }
    }
}

/// The priority of an infix operator, and the highest that its two operands may have.
fn infix(name: &str) -> Option<(u16, u16, u16)> {
    Some(match name {
        ":-" => (1200, 1199, 1199),
        ";" | "|" => (1100, 1099, 1100),
        "->" | "*->" => (1050, 1049, 1050),
        "," => (1000, 999, 1000),
        "=" | "\\=" | "==" | "\\==" | "=.." | "is" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\="
        | "@<" | "@>" | "@=<" | "@>=" => (700, 699, 699),
        ":" => (600, 599, 600),
        "+" | "-" | "/\\" | "\\/" | "xor" => (500, 500, 499),
        "*" | "/" | "//" | "mod" | "rem" | "div" | "<<" | ">>" => (400, 400, 399),
        "^" => (400, 399, 400),
        "**" => (200, 199, 199),
        _ => return None,
    })
}

fn write_atom(name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let is_word = name.starts_with(char::is_lowercase)
        && (name.bytes().all(|byte| byte.is_ascii_alphanumeric())
            || name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
    let is_symbol = || {
        SYMBOLS.contains(&name) || infix(name).is_some() && !matches!(name, ":-" | ";" | "|" | ",")
    };
    if is_word || matches!(name, "[]" | "!") || is_symbol() {
        out.write_str(name)
    } else {
        write_quoted(name, '\'', out)
    }
}

/// A program's text keeps its escapes as written, but a CSV's may have bare quotes and line breaks.
fn write_quoted(text: &str, quote: char, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_char(quote)?;
    let (mut written, mut is_escaped) = (0, false);
    for (position, letter) in text.char_indices() {
        if letter.is_control() || letter == quote && !is_escaped {
            write!(out, "{}{}", &text[written..position], letter.escape_default())?;
            written = position + letter.len_utf8();
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    out.write_str(&text[written..])?;
    out.write_char(quote)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_are_quoted_unless_they_are_read_back_without() {
        let mut terms = Terms::new();
        let atoms = ["+", "=<", r"\+", "$$", ":-", "/*", r"\\+"].map(|text| terms.atom(text));
        let printed = atoms.map(|atom| terms.display(atom, Notation::Prolog).to_string());
        assert_eq!(printed, ["+", "=<", r"\+", "'$$'", "':-'", "'/*'", r"'\\+'"]);
    }

    #[test]
    fn quoted_text_stays_on_one_line_and_inside_its_quotes() {
        let mut terms = Terms::new();
        let texts = ["O'Hara", r"it\'s", "two\nlines", "\u{1b}[0m", "."];
        let atoms = texts.map(|text| terms.atom(text));
        let printed = atoms.map(|atom| terms.display(atom, Notation::Prolog).to_string());
        assert_eq!(printed, [r"'O\'Hara'", r"'it\'s'", r"'two\nlines'", r"'\u{1b}[0m'", "'.'"]);
    }
}
