//! Probalog's grammar, with negation and comparisons in bodies.
//!
//! ```text
//! statement = ( atom [ "::" number ] | atom [ "::" weight ] ":-" literal { "," literal }
//!             | "?" atom | "!" [ "~" ] atom | ":-" load ) "."
//! weight    = number | variable
//! load      = "consult" "(" string ")" | "csv_load" "(" string "," Predicate [ "," word ] ")"
//! literal   = [ "~" ] atom | term comparison term
//! atom      = Predicate "(" [ term { "," term } ] ")"
//! term      = string | number | variable
//! ```

use super::{Expected, Parser};
use crate::SyntaxKind::*;

impl Parser<'_> {
    pub(super) fn probalog_statement(&mut self) {
        let mark = self.mark();
        let end = match self.peek_text() {
            "?" => {
                self.bump();
                self.atom();
                self.node(Query, mark);
                Expected::FullStop
            }
            "!" => {
                self.bump();
                self.signed_atom();
                self.node(Observation, mark);
                Expected::FullStop
            }
            ":-" if matches!(self.text_at(self.after_next()), "consult" | "csv_load") => {
                self.bump();
                self.load();
                self.node(Directive, mark);
                Expected::FullStop
            }
            _ if self.peek() == Some(Name) => self.clause(),
            _ => return self.fail(Expected::Statement),
        };
        self.expect(FullStop, end);
    }

    /// Gives what else may stand where the full stop belongs.
    fn clause(&mut self) -> Expected {
        let mark = self.mark();
        self.atom();
        let is_weighted = self.eat(WeightMark);
        if is_weighted {
            let is_read =
                self.peek() == Some(Variable) && self.kind_at(self.after_next()) == Some(Neck);
            if self.is_at_number() || is_read {
                self.bump()
            } else {
                self.fail(Expected::Probability)
            }
            self.node(Weighted, mark);
        }
        if self.eat(Neck) {
            self.body();
            self.node(Rule, mark);
            return Expected::BodyEnd;
        }
        if is_weighted { Expected::FullStop } else { Expected::HeadEnd }
    }

    fn load(&mut self) {
        let (mark, is_table) = (self.mark(), self.peek_text() == "csv_load");
        if self.peek().is_none() {
            return self.fail(Expected::Statement);
        }
        self.bump_as(Name);
        self.expect(OpenParenthesis, Expected::OpenParenthesis);
        self.operand();
        if is_table {
            self.expect(Comma, Expected::ArgumentsEnd);
            self.expect(Name, Expected::Predicate);
            if self.eat(Comma) {
                match self.peek() {
                    Some(Variable) => self.bump_as(Name),
                    _ => self.operand(),
                }
            }
        }
        self.expect(CloseParenthesis, Expected::CloseParenthesis);
        self.node(Compound, mark);
    }

    fn after_next(&self) -> usize {
        self.significant_from(self.position + 1)
    }

    fn body(&mut self) {
        if !self.is_at_literal() {
            return self.fail(Expected::Predicate);
        }
        let mark = self.mark();
        self.literal();
        if self.peek() == Some(Comma) {
            while self.eat(Comma) {
                self.literal();
            }
            self.node(Conjunction, mark);
        }
    }

    fn literal(&mut self) {
        if !self.is_at_operand() {
            return self.signed_atom();
        }
        let mark = self.mark();
        self.bump();
        if matches!(self.peek_text(), "=" | "!=" | "<" | "<=" | ">" | ">=") {
            self.bump();
            self.operand();
            self.node(Infix, mark);
        } else {
            self.fail(Expected::Comparison);
        }
    }

    fn signed_atom(&mut self) {
        if self.peek_text() != "~" {
            return self.atom();
        }
        let mark = self.mark();
        self.bump();
        self.atom();
        self.node(Prefix, mark);
    }

    fn atom(&mut self) {
        if self.peek() != Some(Name) {
            return self.fail(Expected::Predicate);
        }
        let mark = self.mark();
        self.bump();
        self.expect(OpenParenthesis, Expected::OpenParenthesis);
        if !self.eat(CloseParenthesis) {
            self.operand();
            while self.eat(Comma) {
                self.operand();
            }
            self.expect(CloseParenthesis, Expected::ArgumentsEnd);
        }
        self.node(Compound, mark);
    }

    fn operand(&mut self) {
        if self.is_at_operand() { self.bump() } else { self.fail(Expected::Argument) }
    }

    fn is_at_literal(&self) -> bool {
        self.peek() == Some(Name) || self.peek_text() == "~" || self.is_at_operand()
    }

    fn is_at_operand(&self) -> bool {
        match self.peek() {
            Some(String) => true,
            Some(Variable) => self.kind_at(self.position + 1) != Some(OpenParenthesis),
            _ => self.is_at_number(),
        }
    }

    fn is_at_number(&self) -> bool {
        self.peek().is_some_and(|kind| kind.is_number()) && !self.peek_text().starts_with('.')
    }
}
