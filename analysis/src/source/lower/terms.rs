//! Terms, which are the same in both dialects but for the spelling of a few operators.

use num_bigint::BigInt;
use problens_engine::program::{Leaf, NodeId};
use problens_syntax::{Dialect, Element, SyntaxKind, TextRange, atom_name, string_text};

use super::Lowering;
use crate::source::{Flaw, Malformation};

/// Reading an integer takes time quadratic in its length.
const MAX_DIGITS: usize = 100_000;

impl<'a> Lowering<'a> {
    pub(super) fn term(&mut self, term: Element<'a>) -> NodeId {
        let term = term.without_parentheses();
        let (range, text) = (term.range(), term.text());
        match term.kind() {
            SyntaxKind::Name => self.builder.leaf(Leaf::Atom(&atom_name(text)), range),
            SyntaxKind::String => self.builder.leaf(Leaf::String(&string_text(text)), range),
            SyntaxKind::Variable => self.variable(text, range),
            SyntaxKind::Integer | SyntaxKind::Float => self.number(term, false, range),
            SyntaxKind::List => self.list(term),
            SyntaxKind::Aggregate => self.aggregate(term),
            _ => match negated_number(term) {
                Some(number) => self.number(number, true, range),
                None => self.compound(term),
            },
        }
    }

    fn compound(&mut self, term: Element<'a>) -> NodeId {
        let first = self.builder.block.next_node();
        let mut arity = 0;
        for argument in term.arguments() {
            self.term(argument);
            arity += 1;
        }
        self.is_mere_data &= matches!(term.kind(), SyntaxKind::Compound | SyntaxKind::Conjunction);
        let name = term.name().unwrap_or_default();
        let name = match (self.dialect, &*name, arity) {
            (Dialect::Probalog, "~", _) | (Dialect::Problog, "not", 1) => "\\+",
            (Dialect::Probalog, "!=", _) => "\\==",
            (Dialect::Probalog, "<=", _) => "=<",
            (_, name, _) => name,
        };
        self.builder.compound(name, first, term.range())
    }

    fn list(&mut self, list: Element<'a>) -> NodeId {
        let first = self.builder.block.next_node();
        if list.arguments().map(|item| self.term(item)).count() == 0 {
            return self.builder.leaf(Leaf::Atom("[]"), list.range());
        }
        let has_tail = list.children().any(|child| child.kind() == SyntaxKind::Bar);
        self.builder.list(first, has_tail, list.range())
    }

    fn aggregate(&mut self, aggregate: Element<'a>) -> NodeId {
        let first = self.builder.block.next_node();
        for part in aggregate.name_token().into_iter().chain(aggregate.arguments()) {
            self.term(part);
        }
        self.builder.compound("$aggregate", first, aggregate.range())
    }

    fn variable(&mut self, name: &'a str, range: TextRange) -> NodeId {
        self.is_mere_data = false;
        if let Some((_, value)) = self.substitution.take_if(|it| it.0 == name) {
            let node = self.term(value);
            self.substitution = Some((name, value));
            return node;
        }
        let next = self.variable_count;
        let index = match name {
            "_" if self.substitution.is_none() => next,
            "_" => *self.copied_blanks.entry(range).or_insert(next),
            _ => *self.variables.entry(name).or_insert(next),
        };
        self.variable_count += u32::from(index == next);
        self.builder.leaf(Leaf::Variable { index, name }, range)
    }

    fn number(&mut self, number: Element<'a>, is_negated: bool, range: TextRange) -> NodeId {
        let text = number.text();
        if number.kind() == SyntaxKind::Float {
            self.note_exponent(text);
            let negated = is_negated.then(|| format!("-{text}"));
            if let Some(leaf) = Leaf::decimal(negated.as_deref().unwrap_or(text)) {
                return self.builder.leaf(leaf, range);
            }
        } else if let Ok(value) = text.parse::<i64>() {
            return self
                .builder
                .leaf(Leaf::Integer(if is_negated { -value } else { value }), range);
        } else if let Some(value) = big_integer(text) {
            let value = if is_negated { -value } else { value };
            return match i64::try_from(&value) {
                Ok(small) => self.builder.leaf(Leaf::Integer(small), range),
                Err(_) => self.builder.leaf(Leaf::BigInteger(&value.to_string()), range),
            };
        }
        let malformation = Malformation::NumberTooLarge;
        self.lowered.flaws.push(Flaw::Malformed { range, malformation });
        self.builder.leaf(Leaf::Float(f64::MAX), range)
    }

    /// Racket's Probalog has no exponents, which a check reports from the tree.
    pub(super) fn note_exponent(&mut self, text: &str) {
        let has_exponent = || text.bytes().any(|byte| matches!(byte, b'e' | b'E'));
        self.is_mere_data &= self.dialect == Dialect::Problog || !has_exponent();
    }
}

/// ProbLog reads a minus before a number as part of it.
fn negated_number(term: Element<'_>) -> Option<Element<'_>> {
    if term.kind() != SyntaxKind::Prefix || term.name_token()?.text() != "-" {
        return None;
    }
    term.arguments().next().filter(|operand| operand.kind().is_number())
}

fn big_integer(text: &str) -> Option<BigInt> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    (digits.len() <= MAX_DIGITS).then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
}
