//! What a builtin sees of the call that it answers.

use std::cmp::Ordering;

use crate::ground::arithmetic::{Number, calculate};
use crate::ground::bindings::{Bindings, Value};
use crate::ground::fault::EvaluationError;
use crate::ground::terms::{MAX_TERM_SIZE, Notation, TermId, TermView, Terms};

pub(super) type Fallible<T = BuiltinReply> = Result<T, EvaluationError>;

pub(in crate::ground) struct Invocation<'a> {
    pub(in crate::ground) terms: &'a mut Terms,
    pub(in crate::ground) bindings: &'a mut Bindings,
    pub(in crate::ground) goal: Value,
    pub(in crate::ground) printed: &'a mut String,
}

pub(in crate::ground) enum BuiltinReply {
    Fails,
    Holds,
    /// Holds with `variable` as each integer from `first` to `last`.
    Counts {
        variable: Value,
        first: i64,
        last: i64,
    },
    /// Holds as each of these instances of the goal.
    Each(Vec<TermId>),
}

impl From<bool> for BuiltinReply {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

impl Invocation<'_> {
    #[inline]
    pub(super) fn argument(&self, position: usize) -> Value {
        self.bindings.resolve(self.goal.part(self.terms.arguments(self.goal.term)[position]))
    }

    pub(super) fn view(&self, position: usize) -> TermView<'_> {
        self.terms.view(self.argument(position).term)
    }

    pub(super) fn export(&mut self, position: usize) -> Fallible<TermId> {
        Ok(self.bindings.export(self.terms, self.argument(position))?)
    }

    pub(super) fn calculate(&mut self, position: usize) -> Fallible<Number> {
        let expression = self.argument(position);
        calculate(self.terms, self.bindings, expression)
    }

    /// An argument that must be an integer, or `None` if it is unbound.
    pub(super) fn integer(&self, position: usize) -> Fallible<Option<Number>> {
        match self.view(position) {
            TermView::Variable(_) => Ok(None),
            view @ (TermView::Integer(_) | TermView::BigInteger(_)) => Ok(Number::of(view)),
            _ => Err(EvaluationError::WrongType { expected: "an integer" }),
        }
    }

    /// An argument that must be an integer of at most 64 bits.
    pub(super) fn count(&self, position: usize) -> Fallible<i64> {
        match self.integer(position)? {
            Some(Number::Integer(value)) => Ok(value),
            Some(_) => {
                Err(EvaluationError::WrongType { expected: "an integer of at most 64 bits" })
            }
            None => Err(EvaluationError::Unbound),
        }
    }

    /// The leading items of an argument, and the tail after them.
    pub(super) fn partial_list(&mut self, position: usize) -> (Vec<Value>, Value) {
        let (mut items, mut rest) = (Vec::new(), self.argument(position));
        while let (TermId::CONS, &[item, tail]) = self.terms.parts(rest.term) {
            items.push(rest.part(item));
            rest = self.bindings.resolve(rest.part(tail));
        }
        self.bindings.work += items.len() / 4;
        (items, rest)
    }

    /// The items of an argument that must be a list.
    pub(super) fn list(&mut self, position: usize) -> Fallible<Vec<Value>> {
        match self.partial_list(position) {
            (items, tail) if tail.term == TermId::NIL => Ok(items),
            (_, tail) if tail.is_variable() => Err(EvaluationError::Unbound),
            _ => Err(EvaluationError::WrongType { expected: "a list" }),
        }
    }

    pub(super) fn build(&mut self, name: TermId, arguments: &[Value]) -> Value {
        self.bindings.work += 1;
        self.bindings.compound(self.terms, name, arguments)
    }

    pub(super) fn build_list(&mut self, items: &[Value]) -> Value {
        let nil = Value::ground(TermId::NIL);
        items.iter().rfold(nil, |rest, &item| self.build(TermId::CONS, &[item, rest]))
    }

    pub(super) fn fresh_variables(&mut self, count: i64) -> Fallible<Vec<Value>> {
        if count > i64::from(MAX_TERM_SIZE / 2) {
            return Err(EvaluationError::HugeTerm);
        }
        Ok((0..count).map(|_| self.bindings.fresh()).collect())
    }

    pub(super) fn unify(&mut self, left: Value, right: Value) -> Fallible {
        Ok(self.bindings.unify(self.terms, left, right)?.into())
    }

    /// Unifies an argument with a result.
    pub(super) fn give(&mut self, position: usize, result: Value) -> Fallible {
        self.unify(self.argument(position), result)
    }

    pub(super) fn give_number(&mut self, position: usize, number: &Number) -> Fallible {
        let term = number.intern(self.terms);
        self.give(position, Value::ground(term))
    }

    /// The standard order of an argument and the next.
    pub(super) fn order(&mut self, position: usize) -> Fallible<Ordering> {
        let (left, right) = (self.argument(position), self.argument(position + 1));
        Ok(self.bindings.compare(self.terms, left, right)?)
    }

    /// All the arguments, with atoms and strings unquoted.
    pub(super) fn text(&mut self) -> Fallible<String> {
        let goal = self.bindings.export(self.terms, self.goal)?;
        let words: Vec<_> =
            self.terms.arguments(goal).iter().map(|&it| self.unquoted(it)).collect();
        let text = words.join(" ");
        self.bindings.work += text.len() / 4;
        Ok(text)
    }

    pub(super) fn unquoted(&self, term: TermId) -> String {
        match self.terms.view(term) {
            TermView::Atom(words) | TermView::String(words) => words.to_owned(),
            _ => self.terms.display(term, Notation::Prolog).to_string(),
        }
    }

    pub(super) fn print(&mut self, end: &str) -> Fallible {
        let text = self.text()?;
        self.printed.extend([&*text, end]);
        Ok(BuiltinReply::Holds)
    }
}
