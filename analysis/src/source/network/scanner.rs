//! The words, names and numbers of a BIF file.

use problens_syntax::{LINE_BREAKS, TextRange, TextSize};
use rustc_hash::FxHashMap;

use crate::phrase::quoted;
use crate::source::flaw::DataError;

/// Reads a text from left to right. Commas are optional everywhere, so they count as white space.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The start of what comes next, past any white space and comments.
    position: usize,
    /// The end of what was read last.
    end: usize,
}

/// The variables of a network or the states of a variable, as they are written.
#[derive(Default)]
pub(super) struct Names<'a> {
    numbers: FxHashMap<&'a str, usize>,
    /// The lengths of those that are not one word, such as `very high` or `(0,5]`, longest last.
    odd_lengths: Vec<usize>,
}

impl<'a> Names<'a> {
    /// Gives a name the next number, and says whether it is new.
    pub(super) fn add(&mut self, name: &'a str) -> bool {
        if word_length(name) < name.len()
            && let Err(index) = self.odd_lengths.binary_search(&name.len())
        {
            self.odd_lengths.insert(index, name.len());
        }
        let number = self.numbers.len();
        self.numbers.insert(name, number).is_none()
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, position: 0, end: 0 };
        scanner.advance(0);
        scanner
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.position == self.text.len()
    }

    pub(super) fn start(&self) -> TextSize {
        TextSize::new(self.position as u32)
    }

    /// From `start` to the end of what was read last.
    pub(super) fn range_from(&self, start: TextSize) -> TextRange {
        TextRange::new(start, start.max(TextSize::new(self.end as u32)))
    }

    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.text.as_bytes().get(self.position) == Some(&mark);
        if is_there {
            self.advance(1);
        }
        is_there
    }

    pub(super) fn expect(&mut self, mark: u8) -> Result<(), DataError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&quoted(char::from(mark)))) }
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.peek_word() == keyword;
        if is_there {
            self.advance(keyword.len());
        }
        is_there
    }

    /// The next word, if it is a number, with its value.
    #[inline]
    pub(super) fn number(&mut self) -> Option<(&'a str, f64)> {
        let word = self.peek_word();
        // Most entries of the largest tables are zeros.
        let value = if word == "0.0" { 0.0 } else { word.parse().ok()? };
        self.advance(word.len());
        Some((word, value))
    }

    /// Reads a new name: text in quotes, or else all that comes before one of the `ends`.
    /// What is between brackets ends nothing, since an interval such as `(0,5]` may name a state.
    pub(super) fn new_name(&mut self, ends: impl Fn(char) -> bool) -> Option<&'a str> {
        let (name, length) = self.peek_quoted().unwrap_or_else(|| {
            let (rest, mut depth) = (self.rest(), 0);
            let end = rest.char_indices().find(|&(index, next)| {
                depth += i32::from("([".contains(next)) - i32::from(")]".contains(next));
                matches!(next, '{' | '}' | ';' | '\n' | '\r')
                    || starts_comment(&rest.as_bytes()[index..])
                    || (depth <= 0 && ends(next))
            });
            let name = rest[..end.map_or(rest.len(), |(index, _)| index)].trim_end();
            (name, name.len())
        });
        self.advance(length);
        (length > 0).then_some(name)
    }

    /// Reads one of `names`, and gives its number.
    pub(super) fn known_name(&mut self, names: &Names<'_>) -> Option<usize> {
        let rest = self.rest();
        let odd = names.odd_lengths.iter().rev().find_map(|&length| {
            let (name, after) = rest.split_at_checked(length)?;
            Some((*names.numbers.get(name).filter(|_| word_length(after) == 0)?, length))
        });
        let (number, length) = odd.or_else(|| {
            let word = self.peek_word();
            let (name, length) = self.peek_quoted().unwrap_or((word, word.len()));
            Some((*names.numbers.get(name)?, length))
        })?;
        self.advance(length);
        Some(number)
    }

    /// Skips any `property ... ;`, which only tells of layout and the like.
    pub(super) fn skip_properties(&mut self) -> Result<(), DataError> {
        let mut start = self.start();
        while self.eat_keyword("property") {
            let (rest, mut is_quoted) = (&self.text[self.end..], false);
            let end = rest.find(|next| {
                is_quoted = (is_quoted != (next == '"')) && !LINE_BREAKS.contains(&next);
                next == ';' && !is_quoted
            });
            let unclosed = || DataError::new(self.range_from(start), "this property has no `;`");
            self.position = self.end + end.ok_or_else(unclosed)?;
            self.advance(1);
            start = self.start();
        }
        Ok(())
    }

    /// The error for finding something else than `what`.
    pub(super) fn expected(&self, what: &str) -> DataError {
        match self.peek_token() {
            "" => {
                let end = TextRange::empty(TextSize::new(self.end as u32));
                DataError::new(end, format!("expected {what}, but the file ends"))
            }
            _ => self.error_at_next(|found| format!("expected {what}, found {found}")),
        }
    }

    /// An error about the next token, which `message` gets in backticks.
    pub(super) fn error_at_next(&self, message: impl FnOnce(String) -> String) -> DataError {
        let token = self.peek_token();
        DataError::new(TextRange::at(self.start(), TextSize::of(token)), message(quoted(token)))
    }

    pub(super) fn is_at_name(&self) -> bool {
        !self.peek_word().is_empty() || self.peek_quoted().is_some()
    }

    fn peek_token(&self) -> &'a str {
        let length = self.peek_quoted().map_or(self.peek_word().len(), |(_, length)| length);
        &self.rest()[..self.rest().ceil_char_boundary(length.max(1))]
    }

    #[inline]
    fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..word_length(rest)]
    }

    /// The text between the quotes, and the length with them.
    fn peek_quoted(&self) -> Option<(&'a str, usize)> {
        let rest = self.rest().strip_prefix('"')?;
        let end = rest.find(['"', '\n', '\r']).filter(|&end| rest[end..].starts_with('"'))?;
        Some((&rest[..end], end + 2))
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    #[inline]
    fn advance(&mut self, length: usize) {
        self.position += length;
        self.end = self.position;
        loop {
            self.position += match self.text.as_bytes()[self.position..] {
                [b' ' | b',' | b'\t'..=b'\r', ..] => 1,
                [b'/', b'/', ..] => self.rest().find(LINE_BREAKS).unwrap_or(self.rest().len()),
                [b'/', b'*', ..] => match self.rest()[2..].find("*/") {
                    Some(length) => length + "/**/".len(),
                    None => return,
                },
                _ => return,
            };
        }
    }
}

#[inline]
fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ends_word = |&index: &usize| match bytes[index] {
        b'.' | b'0'..=b'9' => false,
        b'/' => starts_comment(&bytes[index..]),
        byte => {
            byte <= b' '
                || matches!(
                    byte,
                    b',' | b';' | b'|' | b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}'
                )
        }
    };
    (0..bytes.len()).find(ends_word).unwrap_or(bytes.len())
}

fn starts_comment(bytes: &[u8]) -> bool {
    matches!(bytes, [b'/', b'/' | b'*', ..])
}
