//! A Bayesian network as data, and what makes one sound.

use std::fmt;
use std::ops::Range;

use problens_syntax::{TextRange, atom_spelling};

use crate::phrase::quoted;
use crate::source::flaw::DataError;

/// Discrete variables, each with its conditional probability table.
#[derive(Debug, Default)]
pub(crate) struct BifNetwork {
    pub(super) variables: Vec<BifVariable>,
}

/// Names are those of atoms, so a quote or a backslash in one is escaped.
#[derive(Debug)]
pub(super) struct BifVariable {
    pub(super) name: String,
    pub(super) states: Vec<String>,
    /// The name, where it is declared.
    pub(super) range: TextRange,
    pub(super) table: ProbabilityTable,
}

#[derive(Debug, Default)]
pub(super) struct ProbabilityTable {
    /// `probability ( A | B, C )`
    pub(super) header: TextRange,
    pub(super) parents: Vec<usize>,
    /// One for each combination of the parents' states.
    pub(super) rows: Vec<BifRow>,
    /// The states that the rows make possible, each with its probability.
    pub(super) outcomes: Vec<(usize, f64)>,
}

#[derive(Clone, Debug)]
pub(super) struct BifRow {
    /// The parents' states, as the digits of one number. The last parent's is the lowest.
    pub(super) combination: u64,
    /// Positions in the table's `outcomes`. Their probabilities sum to 1.
    pub(super) outcomes: Range<usize>,
    pub(super) range: TextRange,
}

impl BifNetwork {
    /// The name and the state of each parent, in one combination.
    pub(super) fn conditions<'a>(
        &'a self,
        parents: &'a [usize],
        mut combination: u64,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let parents = parents.iter().map(|&parent| &self.variables[parent]);
        let mut place: u64 = parents.clone().map(|parent| parent.states.len() as u64).product();
        parents.map(move |parent| {
            place /= parent.states.len() as u64;
            let state = &parent.states[(combination / place) as usize];
            combination %= place;
            (&*parent.name, &**state)
        })
    }

    /// Checks what no one table shows: that each variable has one, and is not its own ancestor.
    pub(super) fn check(&self) -> Result<(), DataError> {
        if self.variables.is_empty() {
            return Err(DataError::new(TextRange::default(), "it declares no variable"));
        } else if let Some(bare) = self.variables.iter().find(|it| it.table.rows.is_empty()) {
            let message = format!("{} has no `probability` block", quoted(&bare.name));
            return Err(DataError::new(bare.range, message));
        }
        let Some(cycle) = self.cycle() else { return Ok(()) };
        let names: Vec<_> = cycle.iter().rev().map(|&it| &*self.variables[it].name).collect();
        let message = format!(
            "{} is its own ancestor, through {}; a network has no cycles",
            quoted(names[0]),
            quoted(names.join(" -> "))
        );
        Err(DataError::new(self.variables[cycle[0]].table.header, message))
    }

    /// A way from a variable through parents back to itself, by a depth-first search.
    fn cycle(&self) -> Option<Vec<usize>> {
        let mut next_parents = vec![0; self.variables.len()];
        let mut is_on_path = vec![false; self.variables.len()];
        for start in 0..self.variables.len() {
            let mut path = vec![start];
            while let Some(&child) = path.last() {
                let parent = self.variables[child].table.parents.get(next_parents[child]);
                is_on_path[child] = parent.is_some();
                let Some(&parent) = parent else {
                    path.pop();
                    continue;
                };
                next_parents[child] += 1;
                path.push(parent);
                if is_on_path[parent] {
                    return Some(path.split_off(path.iter().position(|&it| it == parent)?));
                }
            }
        }
        None
    }
}

/// The network as ProbLog: a choice for each row, and a query for each variable.
impl fmt::Display for BifNetwork {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for BifVariable { name, states, table, .. } in &self.variables {
            let name = atom_spelling(name);
            for row in &table.rows {
                for (index, &(state, weight)) in
                    table.outcomes[row.outcomes.clone()].iter().enumerate()
                {
                    let separator = if index == 0 { "" } else { "; " };
                    write!(
                        out,
                        "{separator}{weight:?}::{name}({})",
                        atom_spelling(&states[state])
                    )?;
                }
                for (index, (parent, state)) in
                    self.conditions(&table.parents, row.combination).enumerate()
                {
                    let separator = if index == 0 { " :- " } else { ", " };
                    write!(out, "{separator}{}({})", atom_spelling(parent), atom_spelling(state))?;
                }
                writeln!(out, ".")?;
            }
            writeln!(out)?;
        }
        let mut names = self.variables.iter().map(|variable| atom_spelling(&variable.name));
        names.try_for_each(|name| writeln!(out, "query({name}(_))."))
    }
}
