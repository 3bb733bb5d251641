//! A ground program as a Bayesian network of many-valued variables.
//!
//! ```text
//! 0.3::sky(grey); 0.7::sky(blue).
//! 0.6::air(wet); 0.4::air(dry) :- sky(grey).
//! air(dry) :- sky(blue).
//! ```
//!
//! These four atoms become two variables. A value is a set of atoms that hold together, so that
//! `air(wet)` and `air(dry)` exclude each other is seen by listing the rows of the table, and never
//! assumed. A poor grouping of atoms is therefore slow, but not wrong.
//!
//! In one row of a table at most one choice is made, so each entry is a sum of weights. Whatever
//! does not fit that shape is cut into pieces that do, and an OR gate collects them.

mod clauses;
mod gates;
mod grouping;
mod tables;
mod variables;

use std::ops::Range;

use smallvec::SmallVec;

use crate::compile::sets::Lists;
use crate::logic::{Choice, Logic, Outcome};

/// A position in [`Network::variables`].
pub(super) type VariableId = u32;

pub(super) type Parents = SmallVec<[VariableId; 4]>;

/// The variable with one value, which stands for the literals that are true or false outright.
pub(super) const CONSTANT: VariableId = 0;

/// The value of a term whose ways the evidence rules out.
pub(super) const RULED_OUT: u32 = u32::MAX;

/// The term that is the weight 1.
pub(super) const UNIT_TERM: u32 = 0;

/// Variables come after their parents, except on cycles.
pub(super) struct Network {
    pub(super) variables: Vec<NetworkVariable>,
    /// The distribution of each row of each table. The first parent varies fastest.
    rows: Vec<u32>,
    /// Where the terms of each distribution start, and then where the last one's end.
    distributions: Vec<u32>,
    /// The value that each term gives to the variable of its table.
    pub(super) term_values: Vec<u32>,
    /// For each term, the ways of one choice whose weights it adds up, or none for the weight 1.
    /// The terms of one table are together, and among them so are those of one choice.
    pub(super) term_ways: Lists<Way>,
    value_sets: Lists<u32>,
    pub(super) questions: Vec<ValueCondition>,
    pub(super) evidence: Vec<ValueCondition>,
    /// What holds under the evidence that every question is given, beside that evidence.
    pub(super) implied: Vec<ValueCondition>,
}

pub(super) struct NetworkVariable {
    /// The number of its values.
    pub(super) size: u32,
    pub(super) parents: Parents,
    pub(super) definition: Definition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Definition {
    /// A distribution for each combination of the parents' values.
    Table { first_row: u32, terms: Range<u32> },
    /// It is 1 if some parent is. The parents are its pieces, and nothing else reads them.
    Or,
    /// The same for an atom on the cycle with this number, which takes its least fixpoint.
    Cyclic(u32),
}

/// One way for a choice to come out. Outcomes are numbered first, and then each choice's "none".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Way(pub(super) u32);

impl Way {
    /// Those of `choice`, in order.
    pub(super) fn all(logic: &Logic, choice: Choice) -> impl Iterator<Item = Self> + use<> {
        let none = Self(logic.outcome_count() as u32 + choice.0);
        let outcomes = logic.outcomes(choice).map(|outcome| Self(outcome.0));
        outcomes.chain((!logic.is_exhaustive(choice)).then_some(none))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) fn outcome(self, logic: &Logic) -> Option<Outcome> {
        (self.index() < logic.outcome_count()).then_some(Outcome(self.0))
    }

    pub(super) fn choice(self, logic: &Logic) -> Choice {
        match self.outcome(logic) {
            Some(outcome) => logic.choice_of(outcome),
            None => Choice(self.0 - logic.outcome_count() as u32),
        }
    }
}

/// What a literal is in the network: a variable has one of some values, or has none of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ValueCondition {
    pub(super) variable: VariableId,
    /// A position in [`Network::value_sets`].
    values: u32,
    pub(super) is_negated: bool,
}

impl ValueCondition {
    const FALSE: Self = Self { variable: CONSTANT, values: 0, is_negated: false };
    const TRUE: Self = Self::FALSE.negated_if(true);

    const fn negated_if(self, negated: bool) -> Self {
        Self { is_negated: self.is_negated != negated, ..self }
    }
}

impl Network {
    /// A network with nothing but the constant.
    fn empty() -> Self {
        let definition = Definition::Table { first_row: 0, terms: UNIT_TERM..UNIT_TERM + 1 };
        let mut network = Self {
            variables: vec![NetworkVariable { size: 1, parents: Parents::new(), definition }],
            rows: vec![0],
            distributions: vec![0, 1],
            term_values: vec![0],
            term_ways: Lists::default(),
            value_sets: Lists::default(),
            questions: Vec::new(),
            evidence: Vec::new(),
            implied: Vec::new(),
        };
        network.term_ways.push([]);
        network.value_sets.push([]);
        network
    }

    pub(super) fn variable(&self, variable: VariableId) -> &NetworkVariable {
        &self.variables[variable as usize]
    }

    pub(super) fn size(&self, variable: VariableId) -> u32 {
        self.variable(variable).size
    }

    /// The terms of a row, counted from the first row of the first table.
    #[inline]
    pub(super) fn terms(&self, row: u32) -> Range<u32> {
        let distribution = self.rows[row as usize] as usize;
        self.distributions[distribution]..self.distributions[distribution + 1]
    }

    /// The values that `condition` names, in order.
    pub(super) fn values(&self, condition: ValueCondition) -> &[u32] {
        &self.value_sets[condition.values as usize]
    }

    pub(super) fn allows(&self, condition: ValueCondition, value: u32) -> bool {
        self.values(condition).binary_search(&value).is_ok() != condition.is_negated
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.variables[..])
            + size_of::<u32>() * (self.rows.len() + 2 * self.term_values.len())
            + self.term_ways.bytes()
            + self.value_sets.bytes()
    }

    fn push(&mut self, variable: NetworkVariable) -> VariableId {
        self.variables.push(variable);
        self.variables.len() as u32 - 1
    }

    /// That `variable` has one of `values`, which ascend.
    fn condition(&mut self, variable: VariableId, values: &[u32]) -> ValueCondition {
        self.value_sets.push(values.iter().copied());
        ValueCondition { variable, values: self.value_sets.len() as u32 - 1, is_negated: false }
    }
}

/// Replaces each of `rows` by one for each value of a further parent, whose values are `stride`
/// rows apart. Rows that ascend below `stride` still ascend.
pub(super) fn extend_rows(rows: &mut Vec<u32>, stride: u32, mut values: impl Iterator<Item = u32>) {
    let Some(first) = values.next() else { return rows.clear() };
    let count = rows.len();
    rows.iter_mut().for_each(|row| *row += first * stride);
    for value in values {
        let start = rows.len();
        rows.extend_from_within(..count);
        rows[start..].iter_mut().for_each(|row| *row += (value - first) * stride);
    }
}
