//! Cuts an atom that is no table into pieces that are, under an OR gate.
//!
//! `a :- b. a :- c, d.` has a piece over `b` and one over `c` and `d`. A long body is the negation
//! of a gate over the negations of its literals. An atom on a cycle always has a gate, so that
//! each piece shows which atoms of the cycle it rests on.

use smallvec::smallvec;

use super::tables::TableClause;
use super::variables::NetworkBuilder;
use super::{Definition, NetworkVariable, Parents, ValueCondition, VariableId};
use crate::budget::Stop;
use crate::compile::sets::Lists;
use crate::logic::Atom;

impl NetworkBuilder<'_> {
    /// That one of `clauses` fires. They have one head.
    pub(super) fn any_of(&mut self, mut clauses: Vec<TableClause>) -> Result<ValueCondition, Stop> {
        if let [only @ TableClause { choice: None, .. }] = &mut clauses[..] {
            self.shorten(only, None)?;
            if let [condition] = only.body[..] {
                return Ok(condition);
            }
        }
        let gate = match self.pieces(clauses, None)? {
            pieces if pieces.is_empty() => return Ok(ValueCondition::FALSE),
            pieces if pieces.len() == 1 => pieces[0],
            parents => {
                self.network.push(NetworkVariable { size: 2, parents, definition: Definition::Or })
            }
        };
        Ok(self.network.condition(gate, &[1]))
    }

    pub(super) fn add_cycle(&mut self, atoms: &[Atom]) -> Result<(), Stop> {
        let first = self.network.variables.len() as u32;
        for atom in atoms {
            let definition = Definition::Cyclic(first);
            let gate =
                self.network.push(NetworkVariable { size: 2, parents: Parents::new(), definition });
            self.atoms[atom.index()] = self.network.condition(gate, &[1]);
        }
        for (gate, atom) in (first as usize..).zip(atoms) {
            let clauses = self.clauses_of(&[*atom])?;
            self.network.variables[gate].parents = self.pieces(clauses, Some(first))?;
        }
        Ok(())
    }

    /// Adds a table for each set of variables that `clauses` read.
    fn pieces(
        &mut self,
        mut clauses: Vec<TableClause>,
        cycle: Option<u32>,
    ) -> Result<Parents, Stop> {
        clauses.sort_by(|a, b| a.variables().cmp(b.variables()));
        let mut pieces = Parents::new();
        for alike in clauses.chunk_by_mut(|a, b| a.variables().eq(b.variables())) {
            if self.network.suits_a_table(&alike[0].parents(), alike.len()) {
                self.add_pieces(alike, &mut pieces)?;
                continue;
            }
            for clause in alike {
                self.shorten(clause, cycle)?;
                self.add_pieces(std::slice::from_ref(clause), &mut pieces)?;
            }
        }
        Ok(pieces)
    }

    /// Replaces the part of a body that is not on `cycle` by one condition.
    fn shorten(&mut self, clause: &mut TableClause, cycle: Option<u32>) -> Result<(), Stop> {
        let is_outside = |condition: &ValueCondition| {
            let definition = &self.network.variable(condition.variable).definition;
            cycle.is_none_or(|cycle| *definition != Definition::Cyclic(cycle))
        };
        let (outside, inside): (Vec<_>, Vec<_>) = clause.body.iter().copied().partition(is_outside);
        if outside.len() > 1 {
            let negation = |condition: ValueCondition| {
                let body = smallvec![condition.negated_if(true)];
                TableClause { head: clause.head, choice: None, body }
            };
            let fails = self.any_of(outside.into_iter().map(negation).collect())?;
            clause.body = inside.into_iter().chain([fails.negated_if(true)]).collect();
        }
        Ok(())
    }

    /// Adds clauses that read the same variables, in as many tables as a row has choices.
    fn add_pieces(&mut self, clauses: &[TableClause], pieces: &mut Parents) -> Result<(), Stop> {
        let parents: &[VariableId] = &clauses[0].parents();
        if !self.network.may_list(parents) {
            return Err(Stop::Memory);
        }
        let row_count = self.network.row_count(parents) as usize;
        let (mut rows, mut layers) = (Lists::default(), Vec::with_capacity(clauses.len()));
        let mut heights = vec![0; row_count];
        for (position, clause) in clauses.iter().enumerate() {
            let fired = self.draft.rows_where(&self.network, parents, clause);
            let chosen = if clause.choice.is_some() { fired } else { &[] };
            let layer = chosen.iter().map(|row| heights[*row as usize]).max().unwrap_or(0_u32);
            chosen.iter().for_each(|row| heights[*row as usize] = layer + 1);
            layers.push((layer, position));
            rows.push(fired.iter().copied());
            self.budget.spend(8 + fired.len() / 8)?;
            self.budget.hold(rows.bytes())?;
        }
        layers.sort_unstable();
        for layer in layers.chunk_by(|a, b| a.0 == b.0) {
            let members = layer.iter().map(|(_, position)| (&clauses[*position], &rows[*position]));
            self.draft.fill(
                row_count,
                members,
                Some(clauses[0].head),
                self.clauses,
                self.budget,
            )?;
            pieces.push(self.draft.commit(parents, &mut self.network));
        }
        self.budget.hold(self.network.bytes())
    }
}
