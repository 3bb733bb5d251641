//! From text to a tree and its errors, one statement at a time.
//!
//! A statement's first error ends its grammar: open nodes close as they stand, and `recovery`
//! decides where the next statement starts.

mod builder;
mod messages;
mod probalog;
mod problog;
mod recovery;

use rowan::{GreenNode, TextRange, TextSize};

use self::builder::{Builder, Mark};
use crate::{Dialect, Element, StatementView, SyntaxKind, SyntaxNode, Token, tokens};

/// How deep terms may nest. Lists and bodies are flat, so their length does not count.
pub const MAX_DEPTH: usize = 1000;

/// A tree that holds every byte of a text, and the text's errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    green: GreenNode,
    errors: Vec<SyntaxError>,
}

/// The first thing wrong in a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The token that does not fit, or the one after which something is missing.
    pub range: TextRange,
    /// What was expected, in the dialect's words.
    pub message: String,
    /// The mend, where it is clear.
    pub repair: Option<Repair>,
}

/// A replacement that mends a syntax error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    /// What the replacement does, as a command.
    pub title: String,
    /// What to replace.
    pub range: TextRange,
    /// What to put there.
    pub text: String,
}

/// Parses any text of under 4 GB.
pub fn parse(dialect: Dialect, text: &str) -> Parse {
    let mut lexed = Vec::with_capacity(text.len() / 3);
    lexed.extend(tokens(dialect, text));
    let mut parser = Parser {
        dialect,
        text,
        tokens: &lexed,
        position: 0,
        added: 0,
        limit: lexed.len(),
        depth: 0,
        failure: None,
        builder: Builder::new(),
    };
    let errors = parser.statements();
    Parse { green: parser.builder.finish(), errors }
}

impl Parse {
    /// The root of the tree.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The errors, in order.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// The statements, in order.
    pub fn statements(&self) -> impl Iterator<Item = StatementView<'_>> {
        self.statements_from(TextSize::new(0))
    }

    /// The statements, with the places they have if the text starts at `offset` in its file.
    pub fn statements_from(&self, offset: TextSize) -> impl Iterator<Item = StatementView<'_>> {
        Element::of_node(&self.green, offset).children().map(StatementView)
    }
}

struct Parser<'a> {
    dialect: Dialect,
    text: &'a str,
    tokens: &'a [Token],
    /// The next token that is not trivia.
    position: usize,
    /// The first token that is not yet in the tree.
    added: usize,
    /// The grammar sees no token from this one on.
    limit: usize,
    depth: usize,
    failure: Option<Failure>,
    builder: Builder<'a>,
}

/// Where the grammar stopped, and why.
#[derive(Clone, Copy)]
struct Failure {
    position: usize,
    /// Whether the statement ran out, as opposed to holding a token that does not fit.
    is_at_end: bool,
    expected: Expected,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Statement,
    Term,
    Predicate,
    OpenParenthesis,
    Argument,
    ArgumentsEnd,
    ListEnd,
    CloseBracket,
    CloseParenthesis,
    Probability,
    Comparison,
    HeadEnd,
    BodyEnd,
    FullStop,
    LessNesting,
}

impl<'a> Parser<'a> {
    fn statements(&mut self) -> Vec<SyntaxError> {
        let mut errors = Vec::new();
        let mut may_continue_broken = false;
        self.position = self.significant_from(0);
        while self.position < self.tokens.len() {
            let (mark, start) = (self.mark(), self.position);
            let is_broken = match self.attempt(self.tokens.len()) {
                None => std::mem::take(&mut may_continue_broken) && self.is_bare(start),
                Some(failure) => {
                    let failure = self.recover(mark, start, failure);
                    errors.push(self.describe(start, failure));
                    may_continue_broken = self.may_be_continued(start, failure);
                    true
                }
            };
            let kind = if is_broken { SyntaxKind::BrokenStatement } else { SyntaxKind::Statement };
            self.builder.node(kind, mark);
        }
        self.add_trivia();
        errors
    }

    /// Parses one statement from the tokens before `limit`.
    fn attempt(&mut self, limit: usize) -> Option<Failure> {
        self.limit = limit;
        match self.dialect {
            Dialect::Probalog => self.probalog_statement(),
            Dialect::Problog => self.problog_statement(),
        }
        self.failure.take()
    }

    /// Stops the statement here. The grammar then sees no more tokens, so it unwinds.
    #[cold]
    fn fail(&mut self, expected: Expected) {
        let (position, is_at_end) = (self.position, self.position >= self.limit);
        self.failure.get_or_insert(Failure { position, is_at_end, expected });
        self.limit = self.limit.min(position);
    }

    #[inline]
    fn peek(&self) -> Option<SyntaxKind> {
        self.kind_at(self.position)
    }

    #[inline]
    fn kind_at(&self, position: usize) -> Option<SyntaxKind> {
        (position < self.limit).then(|| self.tokens[position].kind)
    }

    #[inline]
    fn text_at(&self, position: usize) -> &'a str {
        self.tokens.get(position).map_or("", |token| &self.text[token.range])
    }

    /// The text of the next token, if the grammar may see it.
    fn peek_text(&self) -> &'a str {
        if self.position < self.limit { self.text_at(self.position) } else { "" }
    }

    #[inline]
    fn significant_from(&self, mut position: usize) -> usize {
        while self.tokens.get(position).is_some_and(|token| token.kind.is_trivia()) {
            position += 1;
        }
        position
    }

    fn significant_before(&self, position: usize) -> Option<usize> {
        self.tokens[..position].iter().rposition(|token| !token.kind.is_trivia())
    }

    #[inline]
    fn eat(&mut self, kind: SyntaxKind) -> bool {
        let is_there = self.peek() == Some(kind);
        if is_there {
            self.bump_as(kind);
        }
        is_there
    }

    #[inline]
    fn expect(&mut self, kind: SyntaxKind, expected: Expected) {
        if !self.eat(kind) {
            self.fail(expected);
        }
    }

    fn bump(&mut self) {
        self.bump_as(self.tokens[self.position].kind);
    }

    fn bump_as(&mut self, kind: SyntaxKind) {
        self.add_trivia();
        self.builder.token(kind, self.text_at(self.position));
        self.added = self.position + 1;
        self.position = self.significant_from(self.added);
    }

    #[inline]
    fn add_trivia(&mut self) {
        while self.added < self.position {
            self.builder.token(self.tokens[self.added].kind, self.text_at(self.added));
            self.added += 1;
        }
    }

    /// Where a node that starts with the next token begins.
    fn mark(&mut self) -> Mark {
        self.add_trivia();
        self.builder.mark()
    }

    fn node(&mut self, kind: SyntaxKind, mark: Mark) {
        if self.builder.node(kind, mark) > MAX_DEPTH {
            self.fail(Expected::LessNesting);
        }
    }
}
