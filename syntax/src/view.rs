//! Typed views of a tree. They borrow it, so walking them allocates nothing.

use std::borrow::Cow;

use rowan::{TextRange, TextSize};

use crate::tree::{Entry, Tree};
use crate::{SyntaxKind, names};

/// A node or a token, with its place.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    tree: &'a Tree,
    entry: &'a Entry,
    /// Where the tree's text starts in its file.
    offset: TextSize,
}

/// What a full stop ends.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a>(pub(crate) Element<'a>);

/// What a statement does, in either dialect. A broken statement may lack any part.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    /// A fact, a rule or an annotated disjunction.
    Clause {
        /// Everything before the neck; see [`Element::heads`].
        heads: Element<'a>,
        /// Everything after the neck.
        body: Option<Element<'a>>,
    },
    /// `? Goal()` or `query(goal) :- body`.
    Query {
        /// What is asked, with any negation.
        goal: Element<'a>,
        /// Everything after the neck.
        body: Option<Element<'a>>,
    },
    /// `! Goal()` or `evidence(goal, truth) :- body`.
    Observation {
        /// What is observed, with any negation.
        goal: Element<'a>,
        /// The second argument of `evidence`.
        truth: Option<Element<'a>>,
        /// Everything after the neck.
        body: Option<Element<'a>>,
    },
    /// `:- goal`.
    Directive(Element<'a>),
}

/// One head of a clause.
#[derive(Clone, Copy, Debug)]
pub struct Head<'a> {
    /// The head without its weight and negation.
    pub atom: Element<'a>,
    /// The probability, if one is written.
    pub weight: Option<Element<'a>>,
    /// Whether the head is written `\+atom`.
    pub negated: bool,
}

impl<'a> Statement<'a> {
    /// The statement's own node.
    pub fn element(self) -> Element<'a> {
        self.0
    }

    /// From the first token to the full stop.
    pub fn range(self) -> TextRange {
        self.0.range()
    }

    /// Whether the statement has a syntax error, or may be the rest of one that has.
    pub fn is_broken(self) -> bool {
        self.0.kind() == SyntaxKind::BrokenStatement
    }

    /// What the statement does, or `None` if too little of it is written.
    pub fn form(self) -> Option<Form<'a>> {
        let term = self.0.arguments().next()?.without_parentheses();
        let first = || term.arguments().next();
        let (heads, body) = match term.kind() {
            SyntaxKind::Directive => return Some(Form::Directive(first()?)),
            SyntaxKind::Query => return Some(Form::Query { goal: first()?, body: None }),
            SyntaxKind::Observation => {
                return Some(Form::Observation { goal: first()?, truth: None, body: None });
            }
            SyntaxKind::Rule => (first()?.without_parentheses(), term.arguments().nth(1)),
            _ => (term, None),
        };
        let name = if heads.kind() == SyntaxKind::Compound { heads.name() } else { None };
        let argument = |index| heads.arguments().nth(index);
        Some(match name.as_deref() {
            Some("query") if heads.arity() == 1 => Form::Query { goal: argument(0)?, body },
            Some("evidence") if matches!(heads.arity(), 1 | 2) => {
                Form::Observation { goal: argument(0)?, truth: argument(1), body }
            }
            _ => Form::Clause { heads, body },
        })
    }
}

impl<'a> Element<'a> {
    pub(crate) fn root(tree: &'a Tree, offset: TextSize) -> Self {
        Self { tree, entry: &tree.root, offset }
    }

    /// What this is.
    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.entry.kind
    }

    /// Where this is.
    #[inline]
    pub fn range(self) -> TextRange {
        self.entry.range + self.offset
    }

    /// A token's text as written. It is empty for a node.
    #[inline]
    pub fn text(self) -> &'a str {
        if self.entry.is_token() { &self.tree.text[self.entry.range] } else { "" }
    }

    /// The direct parts, without white space and comments.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.tree.children(self.entry).iter().map(move |entry| Self { entry, ..self })
    }

    /// Every token within, in order, without white space and comments.
    pub fn tokens(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let (mut siblings, mut outer) = (std::slice::from_ref(self.entry).iter(), Vec::new());
        std::iter::from_fn(move || {
            loop {
                match siblings.next() {
                    Some(entry) if entry.is_token() => return Some(Self { entry, ..self }),
                    Some(node) => {
                        outer.push(std::mem::replace(
                            &mut siblings,
                            self.tree.children(node).iter(),
                        ));
                    }
                    None => siblings = outer.pop()?,
                }
            }
        })
    }

    /// The terms directly within: arguments, operands, or a list's items and then its tail.
    #[inline]
    pub fn arguments(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let is_named = matches!(self.kind(), SyntaxKind::Compound | SyntaxKind::Aggregate);
        let parts = self.tree.children(self.entry)[usize::from(is_named)..].iter();
        parts.filter(|entry| entry.kind.is_term()).map(move |entry| Self { entry, ..self })
    }

    /// The number of [`Self::arguments`].
    #[inline]
    pub fn arity(self) -> usize {
        self.arguments().count()
    }

    /// The token that names this term: an atom itself, a compound's name, or the operator.
    #[inline]
    pub fn name_token(self) -> Option<Element<'a>> {
        match self.kind() {
            SyntaxKind::Name => Some(self),
            SyntaxKind::Compound | SyntaxKind::Aggregate => self.children().next(),
            SyntaxKind::List | SyntaxKind::Parenthesized => None,
            _ => self.children().find(|child| !child.kind().is_term()),
        }
    }

    /// The text of [`Self::name_token`] without its quotes.
    #[inline]
    pub fn name(self) -> Option<Cow<'a, str>> {
        Some(names::atom_name(self.name_token()?.text()))
    }

    /// This term, or the one that its parentheses hold.
    #[inline]
    pub fn without_parentheses(mut self) -> Element<'a> {
        while self.kind() == SyntaxKind::Parenthesized
            && let Some(inner) = self.arguments().next()
        {
            self = inner;
        }
        self
    }

    /// The goal of `\+goal`, `not goal`, `not(goal)` or `~Goal()`.
    #[inline]
    pub fn negated_goal(self) -> Option<Element<'a>> {
        let is_negation = match self.kind() {
            SyntaxKind::Prefix => {
                let operator = self.name_token().filter(|it| it.kind() == SyntaxKind::Operator)?;
                matches!(operator.text(), "\\+" | "not" | "~")
            }
            SyntaxKind::Compound => self.name_token()?.text() == "not" && self.arity() == 1,
            _ => false,
        };
        if is_negation { self.arguments().next() } else { None }
    }

    /// The heads, if this is the `heads` of a [`Form::Clause`].
    pub fn heads(self) -> impl Iterator<Item = Head<'a>> + use<'a> {
        let mut several = (self.kind() == SyntaxKind::Disjunction).then(|| self.arguments());
        let mut only = Some(self);
        std::iter::from_fn(move || {
            let head = several.as_mut().map_or_else(|| only.take(), Iterator::next)?;
            Some(head.without_parentheses().head())
        })
    }

    fn head(self) -> Head<'a> {
        let (mut literal, mut weight) = (self, None);
        if self.kind() == SyntaxKind::Weighted {
            let mut parts = self.arguments();
            match (parts.next(), parts.next()) {
                (Some(atom), number) if atom.is_probalog_atom() => {
                    (literal, weight) = (atom, number);
                }
                (number, Some(atom)) => (literal, weight) = (atom.without_parentheses(), number),
                _ => {}
            }
        }
        let negated = literal.negated_goal().map(Element::without_parentheses);
        Head { atom: negated.unwrap_or(literal), weight, negated: negated.is_some() }
    }

    /// ProbLog reads a capitalised word as a variable, so only Probalog has such a compound.
    fn is_probalog_atom(self) -> bool {
        self.kind() == SyntaxKind::Compound
            && self.name_token().is_some_and(|name| name.text().starts_with(char::is_uppercase))
    }
}
