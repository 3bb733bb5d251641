//! Typed views of a tree. They borrow rowan's green nodes, so walking them allocates nothing.

use std::borrow::Cow;

use rowan::{GreenNodeData, GreenTokenData, NodeOrToken, TextRange, TextSize};

use crate::{SyntaxKind, names};

/// A node or a token, with its place.
// Two words travel in registers, and any more would be copied through memory at every call.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    /// The node itself, or the parent of a token.
    node: &'a GreenNodeData,
    /// The offset in the lower half. In the upper, a token's position in its parent, from 1.
    place: u64,
}

/// What a full stop ends.
#[derive(Clone, Copy, Debug)]
pub struct StatementView<'a>(pub(crate) Element<'a>);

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
pub struct HeadView<'a> {
    /// The head without its weight and negation.
    pub atom: Element<'a>,
    /// The probability, if one is written.
    pub weight: Option<Element<'a>>,
    /// Whether the head is written `\+atom`.
    pub negated: bool,
}

impl<'a> StatementView<'a> {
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
    #[inline]
    pub(crate) fn of_node(node: &'a GreenNodeData, start: TextSize) -> Self {
        Self { node, place: u32::from(start).into() }
    }

    #[inline]
    fn start(self) -> TextSize {
        TextSize::new(self.place as u32)
    }

    #[inline]
    fn is_node(self) -> bool {
        self.place >> 32 == 0
    }

    #[inline]
    fn token(self) -> Option<&'a GreenTokenData> {
        let position = (self.place >> 32).checked_sub(1)?;
        self.node.children().nth(position as usize)?.into_token()
    }

    /// What this is.
    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.token().map_or(self.node.kind(), GreenTokenData::kind).into()
    }

    /// Where this is.
    #[inline]
    pub fn range(self) -> TextRange {
        let length = self.token().map_or(self.node.text_len(), GreenTokenData::text_len);
        TextRange::at(self.start(), length)
    }

    /// A number that two nodes of one tree only share if they are written alike. A token has none.
    #[inline]
    pub fn identity(self) -> Option<usize> {
        self.is_node().then(|| std::ptr::from_ref(self.node).addr())
    }

    /// A token's text as written. It is empty for a node.
    #[inline]
    pub fn text(self) -> &'a str {
        self.token().map_or("", GreenTokenData::text)
    }

    /// The direct parts, without white space and comments.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.children_where(0, |kind| !kind.is_trivia())
    }

    #[inline(always)]
    fn children_where<F: Fn(SyntaxKind) -> bool>(
        self,
        skipped: u64,
        is_wanted: F,
    ) -> impl Iterator<Item = Element<'a>> + use<'a, F> {
        let mut rest = self.is_node().then(|| self.node.children());
        let (mut start, mut position) = (self.start(), 0);
        std::iter::from_fn(move || {
            let rest = rest.as_mut()?;
            loop {
                position += 1;
                let (child, kind, length) = match rest.next()? {
                    NodeOrToken::Node(node) => {
                        (Self::of_node(node, start), node.kind(), node.text_len())
                    }
                    NodeOrToken::Token(token) => {
                        let place = position << 32 | u64::from(u32::from(start));
                        (Self { place, ..self }, token.kind(), token.text_len())
                    }
                };
                start += length;
                if position > skipped && is_wanted(kind.into()) {
                    return Some(child);
                }
            }
        })
    }

    /// Every token within, in order, without white space and comments.
    pub fn tokens(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let mut own = self.token().map(|_| self);
        let mut open = vec![self.children()];
        std::iter::from_fn(move || {
            while own.is_none() {
                match open.last_mut()?.next() {
                    Some(child) if child.is_node() => open.push(child.children()),
                    Some(token) => return Some(token),
                    None => drop(open.pop()),
                }
            }
            own.take()
        })
    }

    /// The terms directly within: arguments, operands, or a list's items and then its tail.
    #[inline]
    pub fn arguments(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let is_named = matches!(self.kind(), SyntaxKind::Compound | SyntaxKind::Aggregate);
        self.children_where(u64::from(is_named), SyntaxKind::is_term)
    }

    /// The number of [`Self::arguments`].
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
            _ => self.children_where(0, |kind| !kind.is_trivia() && !kind.is_term()).next(),
        }
    }

    /// The text of [`Self::name_token`] without its quotes.
    #[inline]
    pub fn name(self) -> Option<Cow<'a, str>> {
        Some(names::atom_name(self.name_token()?.text()))
    }

    /// This term, or the one that its parentheses hold.
    #[inline]
    pub fn without_parentheses(self) -> Element<'a> {
        // A token's parent may be parenthesized too, but then the loop ends at once.
        let kind = SyntaxKind::from(self.node.kind());
        if kind == SyntaxKind::Parenthesized { self.within_parentheses() } else { self }
    }

    #[cold]
    fn within_parentheses(mut self) -> Element<'a> {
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

    /// The goal within all its negations and parentheses, and whether they deny it.
    pub fn without_negations(self) -> (Element<'a>, bool) {
        let (mut atom, mut negated) = (self.without_parentheses(), false);
        while let Some(inner) = atom.negated_goal() {
            (atom, negated) = (inner.without_parentheses(), !negated);
        }
        (atom, negated)
    }

    /// The goals of a conjunction, or else this one, each without its parentheses.
    pub fn conjuncts(self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let goal = self.without_parentheses();
        let is_conjunction = goal.kind() == SyntaxKind::Conjunction;
        let goals = if is_conjunction { goal.arguments().collect() } else { vec![goal] };
        goals.into_iter().map(Element::without_parentheses)
    }

    /// The heads, if this is the `heads` of a [`Form::Clause`].
    pub fn heads(self) -> impl Iterator<Item = HeadView<'a>> + use<'a> {
        let mut several = (self.kind() == SyntaxKind::Disjunction).then(|| self.arguments());
        let (mut only, is_choice) = (Some(self), several.is_some());
        std::iter::from_fn(move || {
            let head = several.as_mut().map_or_else(|| only.take(), Iterator::next)?;
            Some(head.without_parentheses().head(is_choice))
        })
    }

    fn head(self, is_choice: bool) -> HeadView<'a> {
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
        } else if let Some((atom, after)) = self.around_colon()
            && (is_choice || after.can_only_be_weight())
        {
            (literal, weight) = (atom, Some(after));
        }
        let negated = literal.negated_goal().map(Element::without_parentheses);
        HeadView { atom: negated.unwrap_or(literal), weight, negated: negated.is_some() }
    }

    /// The sides of `atom:term`, which is how cplint writes a head and its weight.
    pub fn around_colon(self) -> Option<(Element<'a>, Element<'a>)> {
        if self.kind() != SyntaxKind::Infix || self.name_token()?.text() != ":" {
            return None;
        }
        let mut sides = self.arguments().map(Element::without_parentheses);
        let is_atom = |it: &Self| matches!(it.kind(), SyntaxKind::Name | SyntaxKind::Compound);
        sides.next().filter(is_atom).zip(sides.next())
    }

    /// In ProbLog `scope:goal` is a head like any other, but these are no goals.
    fn can_only_be_weight(self) -> bool {
        let is_name = |token: Self| matches!(token.kind(), SyntaxKind::Name | SyntaxKind::String);
        match (self.kind(), self.name().as_deref()) {
            (SyntaxKind::Float, _) => true,
            (SyntaxKind::Infix, Some("+" | "-" | "*" | "/")) => !self.tokens().any(is_name),
            (SyntaxKind::Compound, Some("uniform" | "discrete" | "finite" | "gaussian")) => {
                self.arguments().next().is_some_and(|it| it.kind() == SyntaxKind::Variable)
            }
            _ => false,
        }
    }

    /// ProbLog reads a capitalised word as a variable, so only Probalog has such a compound.
    fn is_probalog_atom(self) -> bool {
        self.kind() == SyntaxKind::Compound
            && self.name_token().is_some_and(|name| name.text().starts_with(char::is_uppercase))
    }
}
