//! Terms as plain data, for a caller that has values rather than program text.

use std::fmt::Write;
use std::sync::Arc;

use problens_engine::ground::{escaped, unescaped};
use problens_engine::program::{Head, Leaf, NodeId, Shape, Statement, Term, Weight};
use problens_syntax::{Dialect, Role, TextRange, TextSize, atom_spelling};

use super::block::{BlockBuilder, LoweredBlock};
use super::lower::lower_goal;

/// An argument of an atom. Whoever makes one keeps it shallow, as the parser does.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An integer.
    Integer(i64),
    /// The decimal digits, with any sign, of an integer that does not fit in 64 bits.
    BigInteger(String),
    /// A finite float.
    Float(f64),
    /// Any text, with no escapes: an atom of ProbLog, or a string of Probalog. The atom `'[]'` is
    /// the empty list, so that text is a string in both.
    Text(String),
    /// A name with arguments.
    Compound(String, Vec<Constant>),
    /// A list.
    List(Vec<Constant>),
}

impl Constant {
    /// The predicate and the arguments of an atom as `dialect` writes it. A string or a variable
    /// among them is a text too.
    pub fn parts_of(atom: &str, dialect: Dialect) -> Option<(String, Vec<Self>)> {
        let text = match dialect {
            Dialect::Problog => &with_control_characters(atom),
            Dialect::Probalog => atom,
        };
        let (block, atom) = lower_goal(dialect, text).ok()?;
        match Self::of(block.term(atom), dialect) {
            Self::Text(name) => Some((name, Vec::new())),
            Self::Compound(name, arguments) => Some((name, arguments)),
            _ => None,
        }
    }

    /// The atom with these parts, as `dialect` writes it.
    pub fn atom(predicate: &str, arguments: &[Self], dialect: Dialect) -> String {
        let listed = Self::listed(arguments, dialect);
        match dialect {
            Dialect::Probalog => format!("{predicate}({listed})"),
            Dialect::Problog if arguments.is_empty() => name(predicate),
            Dialect::Problog => format!("{}({listed})", name(predicate)),
        }
    }

    /// Whether a program in `dialect` could have it as an argument.
    pub(crate) fn suits(&self, dialect: Dialect) -> bool {
        match self {
            _ if dialect == Dialect::Problog => true,
            Self::Text(text) => !text.contains(|it: char| it == '"' || it.is_control()),
            Self::Integer(_) | Self::BigInteger(_) | Self::Float(_) => true,
            Self::Compound(..) | Self::List(_) => false,
        }
    }

    pub(super) fn spelling(&self, dialect: Dialect) -> String {
        match self {
            Self::Integer(value) => value.to_string(),
            Self::BigInteger(digits) => digits.clone(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) if is_atom(text, dialect) => name(text),
            // Probalog has no escapes. A quote is doubled, so that it is an error and never syntax.
            Self::Text(text) => format!("\"{}\"", text.replace('"', "\"\"")),
            Self::Compound(name, arguments) => Self::atom(name, arguments, dialect),
            Self::List(items) => format!("[{}]", Self::listed(items, dialect)),
        }
    }

    fn listed(items: &[Self], dialect: Dialect) -> String {
        let separator = if dialect == Dialect::Problog { "," } else { ", " };
        items.iter().map(|it| it.spelling(dialect)).collect::<Vec<_>>().join(separator)
    }

    pub(super) fn of(term: Term, dialect: Dialect) -> Self {
        let mut arguments: Vec<_> =
            term.arguments().into_iter().map(|it| Self::of(it, dialect)).collect();
        match term.shape() {
            Shape::Leaf(Leaf::Integer(value)) => Self::Integer(value),
            Shape::Leaf(Leaf::BigInteger(digits)) => Self::BigInteger(digits.to_owned()),
            Shape::Leaf(Leaf::Float(value)) => Self::Float(value),
            Shape::Leaf(Leaf::Decimal(text)) => Self::Float(text.parse().unwrap_or(f64::NAN)),
            Shape::Leaf(Leaf::String(text)) if dialect == Dialect::Probalog => {
                Self::Text(text.to_owned())
            }
            Shape::Leaf(Leaf::Atom("[]")) => Self::List(Vec::new()),
            Shape::Leaf(
                Leaf::Atom(text) | Leaf::String(text) | Leaf::Variable { name: text, .. },
            ) => Self::Text(unescaped(text)),
            Shape::Compound(name) => Self::Compound(unescaped(name), arguments),
            Shape::List { has_tail: false } => Self::List(arguments),
            Shape::List { has_tail: true } => {
                let tail = arguments.split_off(arguments.len() - 1);
                Self::Compound("|".to_owned(), [vec![Self::List(arguments)], tail].concat())
            }
        }
    }

    fn build(&self, builder: &mut BlockBuilder, dialect: Dialect, range: TextRange) -> NodeId {
        let first = builder.block.next_node();
        if let Self::Compound(_, inside) | Self::List(inside) = self {
            inside.iter().for_each(|it| _ = it.build(builder, dialect, range));
        }
        match self {
            Self::Integer(value) => builder.leaf(Leaf::Integer(*value), range),
            Self::BigInteger(digits) => builder.leaf(Leaf::BigInteger(digits), range),
            Self::Float(value) => builder.leaf(Leaf::Float(*value), range),
            Self::Text(text) if is_atom(text, dialect) => {
                builder.leaf(Leaf::Atom(&escaped(text, '\'')), range)
            }
            Self::Text(text) => builder.leaf(Leaf::String(text), range),
            Self::Compound(name, _) => builder.compound(&escaped(name, '\''), first, range),
            Self::List(items) if items.is_empty() => builder.leaf(Leaf::Atom("[]"), range),
            Self::List(_) => builder.list(first, false, range),
        }
    }
}

/// An answer shows a control character as `\u{1b}`, which a program cannot write.
fn with_control_characters(atom: &str) -> String {
    let (mut text, mut rest) = (String::new(), atom);
    while let Some((before, after)) = rest.split_once('\\') {
        let control = after.strip_prefix("u{").and_then(|it| it.split_once('}')).and_then(
            |(digits, after)| {
                let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
                character.is_control().then_some((character, after))
            },
        );
        text.push_str(before);
        rest = match (control, after.strip_prefix('\\')) {
            (Some((character, after)), _) => {
                text.push(character);
                after
            }
            (None, Some(after)) => {
                text.push_str(r"\\");
                after
            }
            (None, None) => {
                text.push('\\');
                after
            }
        };
    }
    text + rest
}

fn is_atom(text: &str, dialect: Dialect) -> bool {
    dialect == Dialect::Problog && text != "[]"
}

fn name(text: &str) -> String {
    atom_spelling(&escaped(text, '\'')).into_owned()
}

/// A fact for each row, with a text that shows them a line each. That text is never parsed.
pub(super) fn facts(
    predicate: &str,
    arity: usize,
    rows: &[Vec<Constant>],
    dialect: Dialect,
) -> (String, Arc<LoweredBlock>) {
    let (mut text, mut builder) = (String::new(), BlockBuilder::default());
    let (name, start) = (escaped(predicate, '\''), TextRange::default());
    for row in rows {
        let (shown, first) = (Constant::atom(predicate, row, dialect), builder.block.next_node());
        let range = TextRange::at(TextSize::of(&text), TextSize::of(&shown));
        _ = writeln!(text, "{shown}.");
        row.iter().for_each(|it| _ = it.build(&mut builder, dialect, range));
        let atom = builder.compound(&name, first, range);
        let head = Head { atom, negated: false, weight: Weight::Certain };
        let heads = builder.block.push_heads([head], true);
        builder.statement(Statement::Clause { heads, body: None }, range);
    }
    builder.mention(&name, arity, Role::Fact, start);
    if rows.is_empty() {
        builder.declare(&name, arity, start, start);
    }
    (text, builder.finish())
}
