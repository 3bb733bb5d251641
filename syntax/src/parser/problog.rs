//! ProbLog's grammar: a statement is one term, read by operator priority.

use super::builder::Mark;
use super::{Expected, MAX_DEPTH, Parser};
use crate::SyntaxKind::{self, *};
use crate::operators::{self, ARGUMENT, DECLARATION, STATEMENT};

/// A name, `(`, an argument and `)`.
const UNARY_TOKENS: usize = 4;

impl<'a> Parser<'a> {
    pub(super) fn problog_statement(&mut self) {
        if self.peek_text() == ":-" {
            self.directive();
        } else if self.starts_term(self.position) {
            self.problog_clause();
        } else {
            return self.fail(Expected::Statement);
        }
        self.expect(FullStop, Expected::FullStop);
    }

    /// The rows of a probability table often have the same heads, which then share one node.
    fn problog_clause(&mut self) {
        let Some(last) = self.last_of_weighted_heads() else { return self.term(STATEMENT) };
        let (mark, text) = (self.mark(), self.text_through(last));
        if self.repeat_through(last) {
            self.depth += 1;
            self.operation(mark, STATEMENT - 1);
            self.depth -= 1;
        } else {
            self.term(STATEMENT);
            if self.failure.is_none() {
                self.builder.remember_heads(text);
            }
        }
    }

    /// The token before the neck, if the statement starts with a number and has one.
    fn last_of_weighted_heads(&self) -> Option<usize> {
        self.peek().filter(|kind| kind.is_number())?;
        let rest = &self.tokens[self.position..self.limit];
        let end = rest.iter().position(|token| matches!(token.kind, Neck | FullStop))?;
        self.significant_before(self.position + end).filter(|_| rest[end].kind == Neck)
    }

    #[inline]
    fn text_through(&self, last: usize) -> &'a str {
        &self.text[self.tokens[self.position].range.cover(self.tokens[last].range)]
    }

    /// Takes the tokens through `last` as one node, if the builder remembers one with their text.
    #[inline]
    fn repeat_through(&mut self, last: usize) -> bool {
        let is_repeated = self.builder.repeat(self.text_through(last));
        if is_repeated {
            self.added = last + 1;
            self.position = self.significant_from(self.added);
        }
        is_repeated
    }

    fn directive(&mut self) {
        let mark = self.mark();
        self.bump();
        if operators::is_declaration(self.peek_text()) && self.is_applied_to_operand() {
            let declaration = self.mark();
            self.bump_as(Operator);
            self.term(DECLARATION);
            self.node(Prefix, declaration);
        } else {
            self.term(STATEMENT - 1);
        }
        self.node(Directive, mark);
    }

    /// Reads a term whose priority is at most `highest`.
    fn term(&mut self, highest: u16) {
        if !self.starts_term(self.position) {
            return self.fail(Expected::Term);
        }
        if self.depth > MAX_DEPTH {
            return self.fail(Expected::LessNesting);
        }
        self.depth += 1;
        let mark = self.mark();
        let mut priority = self.primary(mark, highest);
        while let Some(operator) = self.peek_infix(highest)
            && priority <= operator.left
        {
            self.operation(mark, operator.right);
            priority = operator.priority;
        }
        self.depth -= 1;
    }

    #[inline]
    fn peek_infix(&self, highest: u16) -> Option<operators::Infix> {
        match self.peek()? {
            CloseParenthesis | CloseBracket | FullStop => None,
            Comma if highest <= ARGUMENT => None,
            _ => operators::infix(self.peek_text()).filter(|infix| infix.priority <= highest),
        }
    }

    /// Reads an infix operator and what follows it.
    fn operation(&mut self, mark: Mark, right: u16) {
        let (token, node) = match self.tokens[self.position].kind {
            Comma => (Comma, Conjunction),
            Semicolon => (Semicolon, Disjunction),
            Neck => (Neck, Rule),
            WeightMark => (WeightMark, Weighted),
            _ => (Operator, Infix),
        };
        self.bump_as(token);
        self.term(right);
        while matches!(token, Comma | Semicolon) && self.eat(token) {
            self.term(right);
        }
        self.node(node, mark);
    }

    /// Reads a term up to its first infix operator, and gives its priority.
    fn primary(&mut self, mark: Mark, highest: u16) -> u16 {
        match self.tokens[self.position].kind {
            Variable | Integer | Float | String => self.bump(),
            OpenParenthesis => {
                self.bump();
                self.term(STATEMENT);
                self.expect(CloseParenthesis, Expected::CloseParenthesis);
                self.node(Parenthesized, mark);
            }
            OpenBracket => self.list(mark),
            _ => return self.named(mark, highest),
        }
        0
    }

    fn named(&mut self, mark: Mark, highest: u16) -> u16 {
        let name = self.peek_text();
        if self.is_before_arguments(self.position) && name != "\\+" {
            self.compound(mark);
        } else if let Some(priority) = operators::prefix(name)
            && (name == "\\+" || self.is_applied_to_operand())
        {
            // As an operand, as in `2 ** -1`, a prefix operator binds as tightly as it must.
            let priority = priority.min(highest);
            self.bump_as(if name == "not" { Operator } else { self.tokens[self.position].kind });
            self.term(priority);
            self.node(Prefix, mark);
            return priority;
        } else if self.is_at_aggregate() {
            (0..4).for_each(|_| self.bump());
            self.node(Aggregate, mark);
        } else {
            self.bump_as(Name);
        }
        0
    }

    fn compound(&mut self, mark: Mark) {
        let last = self.last_of_unary_term();
        if last.is_some_and(|last| self.repeat_through(last)) {
            return;
        }
        let repeatable = last.map(|last| self.text_through(last));
        self.bump_as(Name);
        self.bump();
        self.arguments();
        self.expect(CloseParenthesis, Expected::ArgumentsEnd);
        self.node(Compound, mark);
        if let Some(text) = repeatable {
            self.builder.remember_term(text);
        }
    }

    /// The end of the compound that comes next, if it has one token between its parentheses.
    /// Terms with more arguments seldom repeat, so remembering them would cost more than it saves.
    fn last_of_unary_term(&self) -> Option<usize> {
        let last = self.position + UNARY_TOKENS - 1;
        let is_unary =
            self.kind_at(last)? == CloseParenthesis && self.tokens[last - 1].kind.is_leaf();
        is_unary.then_some(last)
    }

    fn list(&mut self, mark: Mark) {
        self.bump();
        if !self.eat(CloseBracket) {
            self.arguments();
            if self.eat(Bar) {
                self.term(ARGUMENT);
                self.expect(CloseBracket, Expected::CloseBracket);
            } else {
                self.expect(CloseBracket, Expected::ListEnd);
            }
        }
        self.node(List, mark);
    }

    fn arguments(&mut self) {
        loop {
            // Most terms of a large program are one token, which needs no look at operators.
            let is_one_token = self.peek().is_some_and(SyntaxKind::is_leaf)
                && matches!(self.kind_at(self.position + 1), Some(Comma | CloseParenthesis));
            if is_one_token {
                self.bump()
            } else {
                self.argument()
            }
            if !self.eat(Comma) {
                break;
            }
        }
    }

    /// An arrow needs no parentheses here, as in `edge(a -> b)`.
    fn argument(&mut self) {
        let mark = self.mark();
        self.term(ARGUMENT);
        if self.peek_text() == "->" {
            self.operation(mark, ARGUMENT);
        }
    }

    fn starts_term(&self, position: usize) -> bool {
        match self.kind_at(position) {
            Some(Name | Variable | Integer | Float | String) => true,
            Some(OpenParenthesis | OpenBracket) => true,
            Some(Operator | WeightMark) => {
                operators::prefix(self.text_at(position)).is_some()
                    || self.is_before_arguments(position)
                    || self.is_whole_argument(position)
            }
            _ => false,
        }
    }

    fn is_before_arguments(&self, position: usize) -> bool {
        self.kind_at(position + 1) == Some(OpenParenthesis)
    }

    /// Whether an operator stands alone as an atom, as in `compare(<, 1, 2)` or `Order = (<)`.
    fn is_whole_argument(&self, position: usize) -> bool {
        let after = self.kind_at(self.significant_from(position + 1));
        matches!(after, Some(Comma | CloseParenthesis | CloseBracket | Bar))
    }

    /// Whether the next token is followed, but not as a compound's name is, by a term.
    fn is_applied_to_operand(&self) -> bool {
        !self.is_before_arguments(self.position)
            && self.starts_term(self.significant_from(self.position + 1))
    }

    fn is_at_aggregate(&self) -> bool {
        let mut position = self.position;
        let mut next_is = |kind: SyntaxKind, text: Option<&str>| {
            position = self.significant_from(position + 1);
            self.kind_at(position) == Some(kind)
                && text.is_none_or(|text| self.text_at(position) == text)
        };
        self.peek() == Some(Name)
            && next_is(Operator, Some("<"))
            && next_is(Variable, None)
            && next_is(Operator, Some(">"))
    }
}
