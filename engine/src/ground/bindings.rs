//! Variables and unification.
//!
//! An interned term is never copied to rename its variables. A [`Value`] pairs it with the
//! cell at which its variables start.

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use super::fault::EvaluationError;
use super::terms::{MAX_TERM_SIZE, TermId, Terms};
use crate::bits::set_bits;

/// A term whose variable `n` is the cell at `base + n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub(super) term: TermId,
    pub(super) base: u32,
}

impl Value {
    pub(super) fn ground(term: TermId) -> Self {
        Self { term, base: 0 }
    }

    /// A part of this value's term.
    #[inline]
    pub(super) fn part(self, term: TermId) -> Self {
        Self { term, base: self.base }
    }

    #[inline]
    pub(super) fn is_variable(self) -> bool {
        self.term.as_variable().is_some()
    }

    /// The same value once its cells have been copied `distance` further on.
    #[inline]
    pub(super) fn moved(self, distance: u32) -> Self {
        Self { term: self.term, base: self.base.wrapping_add(distance) }
    }

    /// A variable, which is also what its cell holds while it is unbound.
    #[inline]
    fn cell(cell: u32) -> Self {
        Self { term: TermId::variable(0), base: cell }
    }
}

/// A term that cannot be built.
#[derive(Clone, Copy, Debug)]
pub(super) enum BadTerm {
    Cyclic,
    Huge,
}

impl From<BadTerm> for EvaluationError {
    fn from(bad: BadTerm) -> Self {
        match bad {
            BadTerm::Cyclic => Self::CyclicTerm,
            BadTerm::Huge => Self::HugeTerm,
        }
    }
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct TrailMark {
    cells: u32,
    trail: u32,
}

#[derive(Default)]
pub(super) struct Bindings {
    cells: Vec<Value>,
    /// The cells that have been bound, in order.
    trail: Vec<u32>,
    /// During an export, one more than the number given to each unbound cell, or 0.
    numbers: Vec<u32>,
    numbered: Vec<u32>,
    exported: Vec<TermId>,
    /// How many symbols the operations on large terms have visited, for the budget.
    pub(super) work: usize,
}

impl Bindings {
    /// Makes `count` unbound variables and gives the first one's cell.
    #[inline]
    pub(super) fn allocate(&mut self, count: u32) -> u32 {
        let base = self.cells.len() as u32;
        self.cells.extend((base..base + count).map(Value::cell));
        base
    }

    pub(super) fn fresh(&mut self) -> Value {
        Value::cell(self.allocate(1))
    }

    /// `term` with new variables.
    #[inline]
    pub(super) fn instantiate(&mut self, terms: &Terms, term: TermId) -> Value {
        if term.is_ground() {
            return Value::ground(term);
        }
        Value { term, base: self.allocate(terms.variable_count(term)) }
    }

    /// `name(arguments)`, sharing the variables of the arguments.
    pub(super) fn compound(
        &mut self,
        terms: &mut Terms,
        name: TermId,
        arguments: &[Value],
    ) -> Value {
        let base = self.cells.len() as u32;
        let mut parts = SmallVec::<[TermId; 8]>::new();
        for &argument in arguments {
            let argument = self.resolve(argument);
            if argument.term.is_ground() {
                parts.push(argument.term);
            } else {
                parts.push(TermId::variable(self.cells.len() as u32 - base));
                self.cells.push(argument);
            }
        }
        Value { term: terms.compound(name, &parts), base }
    }

    #[inline]
    pub(super) fn mark(&self) -> TrailMark {
        TrailMark { cells: self.cells.len() as u32, trail: self.trail.len() as u32 }
    }

    #[inline]
    pub(super) fn undo(&mut self, mark: TrailMark) {
        for &cell in &self.trail[mark.trail as usize..] {
            self.cells[cell as usize] = Value::cell(cell);
        }
        self.trail.truncate(mark.trail as usize);
        self.cells.truncate(mark.cells as usize);
    }

    /// The cells from `base` on, to be put back by [`Bindings::restore`].
    pub(super) fn cells_from(&self, base: u32) -> &[Value] {
        &self.cells[base as usize..]
    }

    /// Appends cells that were saved from `base`, and gives the distance that they moved.
    pub(super) fn restore(&mut self, cells: &[Value], base: u32) -> u32 {
        let distance = (self.cells.len() as u32).wrapping_sub(base);
        self.cells.extend(cells.iter().map(|cell| cell.moved(distance)));
        distance
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.trail[..])
    }

    /// Follows bound variables. An unbound one comes back with its cell as the base.
    #[inline]
    pub(super) fn resolve(&self, mut value: Value) -> Value {
        while let Some(number) = value.term.as_variable() {
            let cell = value.base + number;
            value = self.cells[cell as usize];
            if value == Value::cell(cell) {
                break;
            }
        }
        value
    }

    /// On failure some bindings may remain, for the caller to undo.
    #[inline]
    pub(super) fn unify(
        &mut self,
        terms: &Terms,
        left: Value,
        right: Value,
    ) -> Result<bool, BadTerm> {
        let mut pending = SmallVec::<[(Value, Value); 4]>::new();
        if !self.unify_top(terms, left, right, &mut pending)? {
            return Ok(false);
        }
        let mut visited = 0;
        while let Some((left, right)) = pending.pop() {
            let (name, arguments) = terms.parts(left.term);
            let (other_name, others) = terms.parts(right.term);
            if name != other_name || arguments.len() != others.len() {
                return Ok(false);
            }
            for (&argument, &other) in arguments.iter().zip(others) {
                if !self.unify_top(terms, left.part(argument), right.part(other), &mut pending)? {
                    return Ok(false);
                }
            }
            self.visit(&mut visited)?;
        }
        Ok(true)
    }

    /// Settles a pair unless both are compounds, which it leaves in `pending`.
    #[inline(always)]
    fn unify_top(
        &mut self,
        terms: &Terms,
        left: Value,
        right: Value,
        pending: &mut SmallVec<[(Value, Value); 4]>,
    ) -> Result<bool, BadTerm> {
        let (left, right) = (self.resolve(left), self.resolve(right));
        let (variable, value) = match (left.is_variable(), right.is_variable()) {
            (false, false) if left.term.is_ground() && right.term.is_ground() => {
                return Ok(left.term == right.term);
            }
            _ if left == right => return Ok(true),
            (false, false) => {
                pending.push((left, right));
                return Ok(true);
            }
            (true, true) if left.base < right.base => (right, left),
            (true, _) => (left, right),
            (false, true) => (right, left),
        };
        if !value.term.is_ground()
            && !value.is_variable()
            && self.has_unbound(terms, value, |cell| cell == variable.base)?
        {
            return Err(BadTerm::Cyclic);
        }
        self.cells[variable.base as usize] = value;
        self.trail.push(variable.base);
        Ok(true)
    }

    /// Whether every variable in the value is bound.
    #[inline]
    pub(super) fn is_ground(&mut self, terms: &Terms, value: Value) -> bool {
        let value = self.resolve(value);
        value.term.is_ground() || matches!(self.has_unbound(terms, value, |_| true), Ok(false))
    }

    /// The unbound variables of a value, with repeats.
    pub(super) fn unbound(
        &mut self,
        terms: &Terms,
        value: Value,
    ) -> Result<SmallVec<[Value; 8]>, BadTerm> {
        let mut found = SmallVec::new();
        self.has_unbound(terms, value, |cell| {
            found.push(Value::cell(cell));
            false
        })?;
        Ok(found)
    }

    fn has_unbound(
        &mut self,
        terms: &Terms,
        value: Value,
        mut is_wanted: impl FnMut(u32) -> bool,
    ) -> Result<bool, BadTerm> {
        let mut pending: SmallVec<[Value; 8]> = smallvec![value];
        let mut visited = 0;
        while let Some(value) = pending.pop() {
            let value = self.resolve(value);
            if value.is_variable() {
                if is_wanted(value.base) {
                    return Ok(true);
                }
            } else if let Some(variables) = listed_variables(terms, value.term) {
                pending.extend(variables.map(|number| value.part(TermId::variable(number))));
            } else {
                pending.extend(terms.arguments(value.term).iter().map(|&it| value.part(it)));
            }
            self.visit(&mut visited)?;
        }
        Ok(false)
    }

    /// Interns a value, numbering its unbound variables in order of appearance, so that
    /// values that differ only in their variables give the same term.
    #[inline]
    pub(super) fn export(&mut self, terms: &mut Terms, value: Value) -> Result<TermId, BadTerm> {
        self.export_from(terms, value, 0)
    }

    /// Like [`Bindings::export`], with `first` as the number of the first variable.
    pub(super) fn export_from(
        &mut self,
        terms: &mut Terms,
        value: Value,
        first: u32,
    ) -> Result<TermId, BadTerm> {
        let value = self.resolve(value);
        if value.term.is_ground() {
            return Ok(value.term);
        }
        let term = self.export_open(terms, value, first);
        self.exported.clear();
        for cell in self.numbered.drain(..) {
            self.numbers[cell as usize] = 0;
        }
        term.and_then(|it| if terms.size(it) > MAX_TERM_SIZE { Err(BadTerm::Huge) } else { Ok(it) })
    }

    #[inline]
    fn export_open(
        &mut self,
        terms: &mut Terms,
        top: Value,
        first: u32,
    ) -> Result<TermId, BadTerm> {
        if top.is_variable() {
            return Ok(TermId::variable(self.number(top.base, first)));
        }
        // The compounds being rebuilt, each with where its finished arguments start.
        let mut outer = SmallVec::<[(Value, usize); 4]>::new();
        let (mut current, mut start, mut visited) = (top, 0, 0);
        'compounds: loop {
            let (name, arguments) = terms.parts(current.term);
            for &argument in &arguments[self.exported.len() - start..] {
                let argument = self.resolve(current.part(argument));
                let term = if argument.is_variable() {
                    TermId::variable(self.number(argument.base, first))
                } else if argument.term.is_ground() || self.is_unchanged(terms, argument, first) {
                    argument.term
                } else {
                    outer.push((current, start));
                    (current, start) = (argument, self.exported.len());
                    self.visit(&mut visited)?;
                    continue 'compounds;
                };
                self.exported.push(term);
            }
            let term = terms.compound(name, &self.exported[start..]);
            let Some(parent) = outer.pop() else { return Ok(term) };
            self.exported.truncate(start);
            self.exported.push(term);
            (current, start) = parent;
        }
    }

    /// Whether exporting gives the value's own term, which spares a walk down a long open list.
    fn is_unchanged(&mut self, terms: &Terms, value: Value, first: u32) -> bool {
        let is_alone = terms.variable_bits(value.term).is_power_of_two();
        listed_variables(terms, value.term).is_some_and(|mut variables| {
            variables.all(|number| {
                let variable = self.resolve(value.part(TermId::variable(number)));
                let is_numbered =
                    || self.numbers.get(variable.base as usize).is_some_and(|&it| it > 0);
                variable.is_variable()
                    && (is_alone || is_numbered())
                    && self.number(variable.base, first) == number
            })
        })
    }

    fn number(&mut self, cell: u32, first: u32) -> u32 {
        if self.numbers.len() <= cell as usize {
            self.numbers.resize(self.cells.len(), 0);
        }
        if self.numbers[cell as usize] == 0 {
            self.numbered.push(cell);
            self.numbers[cell as usize] = self.numbered.len() as u32;
        }
        first + self.numbers[cell as usize] - 1
    }

    /// The standard order of terms.
    pub(super) fn compare(
        &mut self,
        terms: &Terms,
        left: Value,
        right: Value,
    ) -> Result<Ordering, BadTerm> {
        let mut pending: SmallVec<[_; 4]> = smallvec![(left, right)];
        let mut visited = 0;
        while let Some((left, right)) = pending.pop() {
            let (left, right) = (self.resolve(left), self.resolve(right));
            if left.term == right.term && (left.term.is_ground() || left.base == right.base) {
                continue;
            }
            let order = match left.is_variable() && right.is_variable() {
                true => left.base.cmp(&right.base),
                false => terms.compare_tops(left.term, right.term),
            };
            if order.is_ne() {
                return Ok(order);
            }
            let pairs = terms.arguments(left.term).iter().zip(terms.arguments(right.term));
            pending.extend(pairs.rev().map(|(&a, &b)| (left.part(a), right.part(b))));
            self.visit(&mut visited)?;
        }
        Ok(Ordering::Equal)
    }

    /// Counts a symbol. Shared parts can make a term exponentially larger than its cells.
    #[inline]
    fn visit(&mut self, visited: &mut u32) -> Result<(), BadTerm> {
        *visited += 1;
        self.work += 1;
        if *visited > MAX_TERM_SIZE { Err(BadTerm::Huge) } else { Ok(()) }
    }
}

/// The variables of a term, if they are known without a walk.
fn listed_variables(terms: &Terms, term: TermId) -> Option<impl Iterator<Item = u32> + use<>> {
    let bits = terms.variable_bits(term);
    (bits >> 31 == 0).then(|| set_bits(bits.into()))
}
