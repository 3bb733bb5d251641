//! The words of syntax errors, and their repairs.

use rowan::TextRange;

use super::{Expected, Failure, MAX_DEPTH, Parser, Repair, SyntaxError};
use crate::SyntaxKind::{
    self, CloseParenthesis, Comma, Float, FullStop, Integer, Invalid, Name, Neck, OpenParenthesis,
    Operator, Semicolon, Variable, WeightMark,
};
use crate::{Dialect, operators};

/// A token near a failure.
#[derive(Clone, Copy)]
struct Word<'a> {
    kind: SyntaxKind,
    text: &'a str,
    range: TextRange,
}

/// What the grammar saw when it stopped.
struct FailureContext<'a> {
    expected: Expected,
    before: Option<Word<'a>>,
    found: Word<'a>,
    starts_line: bool,
    is_before_arguments: bool,
    is_in_rule: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn describe(&self, start: usize, failure: Failure) -> SyntaxError {
        let Failure { position, expected, is_at_end } = failure;
        let before = self.significant_before(position).filter(|&before| before >= start);
        let before = before.map(|before| self.word(before));
        if is_at_end {
            return missing(self.dialect, expected, before.unwrap_or_else(|| self.word(start)));
        }
        let context = FailureContext {
            expected,
            before,
            found: self.word(position),
            starts_line: self.indentation(position).is_some(),
            is_before_arguments: self.text_at(position + 1) == "(",
            is_in_rule: self.tokens[start..position].iter().any(|token| token.kind == Neck),
        };
        let known = context.invalid_token(self.dialect).or_else(|| match self.dialect {
            Dialect::Probalog => context.probalog_slip(),
            Dialect::Problog => context.problog_slip(),
        });
        known
            .or_else(|| context.missing_comma())
            .unwrap_or_else(|| context.unexpected(self.dialect))
    }

    fn word(&self, position: usize) -> Word<'a> {
        let token = self.tokens[position];
        Word { kind: token.kind, text: self.text_at(position), range: token.range }
    }
}

fn expectation(dialect: Dialect, expected: Expected) -> String {
    let what = match (expected, dialect) {
        (Expected::Statement, Dialect::Probalog) => "a fact, a rule, `?` or `!`",
        (Expected::Statement, Dialect::Problog) => "a fact, a rule or a directive",
        (Expected::Term, _) => "a term",
        (Expected::Predicate, _) => "a predicate name",
        (Expected::OpenParenthesis, _) => "`(`",
        (Expected::Argument, _) => "a string, a number or a variable",
        (Expected::ArgumentsEnd, _) => "`,` or `)`",
        (Expected::ListEnd, _) => "`,`, `|` or `]`",
        (Expected::CloseBracket, _) => "`]`",
        (Expected::CloseParenthesis, _) => "`)`",
        (Expected::Probability, _) => "a probability",
        (Expected::Comparison, _) => "`=`, `!=`, `<`, `<=`, `>` or `>=`",
        (Expected::HeadEnd, _) => "`::`, `:-` or `.`",
        (Expected::BodyEnd, _) => "`,` or `.`",
        (Expected::FullStop, _) => "`.`",
        (Expected::LessNesting, _) => return format!("terms may nest at most {MAX_DEPTH} deep"),
    };
    format!("expected {what}")
}

/// The error of a statement that ends too soon, after `last`.
fn missing(dialect: Dialect, expected: Expected, last: Word<'_>) -> SyntaxError {
    let message = expectation(dialect, expected);
    match expected {
        Expected::HeadEnd | Expected::BodyEnd | Expected::FullStop => {
            last.error("this statement has no full stop").inserting("Add the full stop", last, ".")
        }
        Expected::Term | Expected::Predicate if last.kind == Comma => last
            .error(format!("{message} after `,`"))
            .replacing("End the statement here", last.range, "."),
        Expected::Term | Expected::Predicate | Expected::Argument | Expected::Probability => {
            last.error(format!("{message} after `{}`", last.brief()))
        }
        _ => last.error(message),
    }
}

impl FailureContext<'_> {
    fn invalid_token(&self, dialect: Dialect) -> Option<SyntaxError> {
        let found = Some(self.found).filter(|found| found.kind == Invalid)?;
        let spelled = |right: &str| {
            found.error(format!("`{}` is written `{right}` here", found.text)).changing(right)
        };
        Some(match (dialect, found.text) {
            (_, text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                found.error("this text is not valid UTF-8; save the file as UTF-8")
            }
            (Dialect::Problog, "<=") => spelled("=<"),
            (Dialect::Problog, "!=") => spelled("\\="),
            (Dialect::Problog, ".") => found
                .error("a full stop needs white space after it")
                .inserting("Add a space", found, " "),
            (Dialect::Probalog, "=<") => spelled("<="),
            (Dialect::Probalog, "==") => spelled("="),
            (Dialect::Probalog, "\\=" | "\\==") => spelled("!="),
            (Dialect::Probalog, "\\+") => spelled("~"),
            (Dialect::Probalog, "?-") => spelled("?"),
            (Dialect::Probalog, ":") => found.error("expected `::` or `:-`, found `:`"),
            (Dialect::Probalog, "/*") => found.error("a comment starts with `%`"),
            (_, text) if text.starts_with("/*") => {
                let opening = TextRange::at(found.range.start(), 2.into());
                Word { range: opening, ..found }.error("this comment has no closing `*/`")
            }
            (Dialect::Probalog, text) if text.starts_with('\'') => {
                let error = found.error("a string takes double quotes");
                match text[1..].strip_suffix('\'').filter(|inner| !inner.contains('"')) {
                    Some(inner) => error.changing(&format!("\"{inner}\"")),
                    None => error,
                }
            }
            (_, text) if text.starts_with(['"', '\'']) => {
                found.error(format!("this quote has no closing `{}`", &text[..1]))
            }
            (_, "“" | "”" | "‘" | "’") => {
                found.error(format!("`{}` is a curly quote; use a straight one", found.text))
            }
            (_, text) if text.starts_with(|first: char| first.is_ascii_graphic()) => {
                found.error(format!("unexpected character `{text}`"))
            }
            (_, text) => found.error(format!("unexpected character `{}`", text.escape_debug())),
        })
    }

    fn probalog_slip(&self) -> Option<SyntaxError> {
        let found = self.found;
        Some(match (self.expected, found.kind) {
            (Expected::Statement | Expected::Predicate, Variable) if self.is_before_arguments => {
                let error = found.error("a predicate name starts with a capital letter");
                error.changing(&found.with_initial(str::to_uppercase))
            }
            (Expected::Statement, Integer | Float) => {
                found.error("a probability follows its fact, as in `Rain() :: 0.3.`")
            }
            (Expected::Argument, Name) if self.is_before_arguments => {
                found.error("an argument cannot have arguments of its own")
            }
            (Expected::Argument, Name) => found
                .error(format!(
                    "`{}` cannot be an argument: a constant takes quotes, and a variable starts \
                     with a lowercase letter",
                    found.brief()
                ))
                .replacing("Quote the constant", found.range, format!("\"{}\"", found.text)),
            (Expected::Argument | Expected::Probability, Float) => {
                found.error("a number needs its leading zero").changing(&format!("0{}", found.text))
            }
            (Expected::OpenParenthesis, FullStop | Comma | Neck | WeightMark) => {
                let name = self.before?;
                let error = name.error(format!("expected `(` after `{}`", name.brief()));
                error.inserting("Add `()`", name, "()")
            }
            (Expected::Comparison, _) if self.before?.text == "not" => {
                self.before?.error("`not` is written `~` here").changing("~")
            }
            (Expected::BodyEnd, WeightMark) => {
                found.error("a rule's probability goes between its head and `:-`")
            }
            _ => return None,
        })
    }

    fn problog_slip(&self) -> Option<SyntaxError> {
        let (before, found) = (self.before?, self.found);
        let is_adjacent = before.range.end() == found.range.start();
        Some(match (before.kind, found.kind) {
            _ if self.expected == Expected::LessNesting => return None,
            (Variable, OpenParenthesis) if is_adjacent && !before.text.starts_with('_') => before
                .error(format!(
                    "`{}` is a variable; a predicate name starts with a lowercase letter",
                    before.brief()
                ))
                .changing(&before.with_initial(str::to_lowercase)),
            (Name, OpenParenthesis) if !self.starts_line => {
                let gap = TextRange::new(before.range.end(), found.range.start());
                let error = found.error("no space may come between a name and its `(`");
                error.replacing("Remove the space", gap, "")
            }
            (OpenParenthesis, CloseParenthesis) => {
                let both = before.range.cover(found.range);
                let error = found.error("an atom with no arguments takes no parentheses");
                error.replacing("Remove `()`", both, "")
            }
            (Name, Name) if is_adjacent && before.text.ends_with('\'') => {
                found.error("a quote inside quotes is written `\\'`")
            }
            (_, Neck) if found.text == "<-" && self.is_in_rule => found
                .error("`<-` means `:-`; to compare with a negative number, write `< -`")
                .changing("< -"),
            (_, Neck) if self.is_in_rule => {
                found.error("a rule has one `:-`; is a full stop missing before this head?")
            }
            (_, Operator | Semicolon | Neck | WeightMark)
                if self.expected != Expected::Term && operators::infix(found.text).is_some() =>
            {
                found.error(format!("`{}` needs parentheses here", found.text))
            }
            _ => return None,
        })
    }

    fn missing_comma(&self) -> Option<SyntaxError> {
        let before = self.before?;
        let lacks_comma = match self.expected {
            Expected::BodyEnd | Expected::FullStop => self.is_in_rule,
            Expected::ArgumentsEnd | Expected::ListEnd => true,
            _ => false,
        };
        (lacks_comma && (self.found.kind.is_leaf() || matches!(self.found.text, "\\+" | "~"))).then(
            || {
                let error =
                    self.found.error(format!("expected `,` before `{}`", self.found.brief()));
                error.inserting("Add the comma", before, ",")
            },
        )
    }

    fn unexpected(&self, dialect: Dialect) -> SyntaxError {
        let (found, message) = (self.found, expectation(dialect, self.expected));
        if self.expected == Expected::LessNesting {
            return found.error(message);
        }
        let error = found.error(format!("{message}, found `{}`", found.brief()));
        match (self.before, self.expected, found.kind) {
            (Some(before), Expected::ArgumentsEnd | Expected::CloseParenthesis, FullStop) => {
                error.inserting("Add `)`", before, ")")
            }
            (Some(before), _, FullStop | CloseParenthesis) if before.kind == Comma => {
                error.replacing("Remove the comma", before.range, "")
            }
            _ => error,
        }
    }
}

impl Word<'_> {
    fn error(self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { range: self.range, message: message.into(), repair: None }
    }

    /// The text, cut short enough for a message.
    fn brief(self) -> String {
        let line = self.text.split(crate::LINE_BREAKS).next().unwrap_or_default();
        let shown = &line[..line.floor_char_boundary(40)];
        format!("{shown}{}", if shown.len() < self.text.len() { "..." } else { "" })
    }

    fn with_initial(self, change: fn(&str) -> String) -> String {
        let (initial, rest) = self.text.split_at(self.text.ceil_char_boundary(1));
        change(initial) + rest
    }
}

impl SyntaxError {
    fn replacing(self, title: &str, range: TextRange, text: impl Into<String>) -> Self {
        Self { repair: Some(Repair { title: title.to_owned(), range, text: text.into() }), ..self }
    }

    fn inserting(self, title: &str, after: Word<'_>, text: &str) -> Self {
        self.replacing(title, TextRange::empty(after.range.end()), text)
    }

    /// Offers to put `text` in place of the error's own token.
    fn changing(self, text: &str) -> Self {
        let range = self.range;
        self.replacing(&format!("Change to `{text}`"), range, text)
    }
}
