//! Lists the rows of a table, and finds the sets of atoms that are its values.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clauses::{Clauses, PrivateRule};
use super::{
    Definition, Network, NetworkVariable, Parents, RULED_OUT, ValueCondition, VariableId, Way,
    extend_rows,
};
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;
use crate::logic::{Atom, Choice, Logic};

/// Listing more rows than this takes a tenth of a second, and gates do better.
const MOST_ROWS: f64 = (1 << 22) as f64;
/// Gates for many clauses over the same two parents would join all their pairs for each clause.
const MOST_ROWS_OF_A_PAIR: f64 = (1 << 26) as f64;
/// The memory that a row takes while its table is listed.
pub(super) const BYTES_PER_ROW: usize = 24;

const NONE: u32 = u32::MAX;

/// A certain rule, or all the rules of a private choice, over variables.
pub(super) struct TableClause {
    /// With a choice, one of its heads.
    pub(super) head: Atom,
    pub(super) choice: Option<Choice>,
    /// In the order of variables.
    pub(super) body: SmallVec<[ValueCondition; 4]>,
}

impl TableClause {
    /// The variables that it reads, in order.
    pub(super) fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.body.chunk_by(|a, b| a.variable == b.variable).map(|it| it[0].variable)
    }

    pub(super) fn parents(&self) -> Parents {
        self.variables().collect()
    }
}

impl Network {
    pub(super) fn row_count(&self, parents: &[VariableId]) -> f64 {
        parents.iter().map(|parent| f64::from(self.size(*parent))).product()
    }

    /// Whether one table is about as small as the gates for this many clauses over all of
    /// `parents`, which have a piece for each parent of each clause.
    pub(super) fn suits_a_table(&self, parents: &[VariableId], clauses: usize) -> bool {
        let values: f64 = parents.iter().map(|parent| f64::from(self.size(*parent))).sum();
        let (clauses, most) = match parents.len() {
            0 | 1 => return true,
            2 => (clauses + 1, MOST_ROWS_OF_A_PAIR),
            _ => (clauses, MOST_ROWS),
        };
        self.row_count(parents) < most.min(2.0 * values * clauses as f64)
    }

    pub(super) fn may_list(&self, parents: &[VariableId]) -> bool {
        self.row_count(parents) <= MOST_ROWS
    }
}

/// The table that is being listed. Its buffers serve every table in turn.
#[derive(Default)]
pub(super) struct TableDraft {
    /// The distribution of each row.
    rows: Vec<u32>,
    /// Where the terms of each distribution end.
    distributions: Vec<u32>,
    term_values: Vec<u32>,
    term_ways: Lists<Way>,
    /// The atoms that hold under each value.
    values: Lists<Atom>,
    /// The value of each atom alone, and last that of no atom.
    values_of_atoms: Vec<u32>,
    values_of_sets: FxHashMap<Vec<Atom>, u32>,
    /// For each row, the position in `head_sets` of the heads that certain clauses give it.
    certain: Vec<u32>,
    head_sets: Vec<HeadSet>,
    fired: Vec<u32>,
    heads: Vec<Atom>,
    ways: Vec<(u32, Way)>,
}

/// A node of a trie of sets of heads. The first is the empty set.
#[derive(Clone, Copy)]
struct HeadSet {
    /// The set without its last head, and that head.
    rest: Option<(u32, Atom)>,
    /// The latest set that extends this one.
    extension: u32,
    /// The latest distribution that was made for rows with this set.
    distribution: u32,
}

impl HeadSet {
    const EMPTY: Self = Self { rest: None, extension: 0, distribution: NONE };
}

impl TableDraft {
    /// Drafts the table of clauses that fire on these rows. The certain clauses of one head are
    /// together, and no row has two choices. The table of a `piece` has that head as its value 1.
    pub(super) fn fill<'c>(
        &mut self,
        row_count: usize,
        clauses: impl Iterator<Item = (&'c TableClause, &'c [u32])> + Clone,
        piece: Option<Atom>,
        program: &Clauses,
        budget: &Budget,
    ) -> Result<(), Stop> {
        self.reset(row_count);
        if let Some(head) = piece {
            self.value(&[]);
            self.value(&[head]);
        }
        for (clause, rows) in clauses.clone().filter(|(clause, _)| clause.choice.is_none()) {
            rows.iter().for_each(|row| self.add_certain(*row, clause.head));
        }
        for (clause, rows) in clauses {
            let Some(choice) = clause.choice else { continue };
            let (first, work) = (self.distributions.len() as u32, self.work());
            for row in rows {
                self.distribute(*row as usize, first, |this, set| {
                    this.push_terms(set, program.logic, choice, program.effects(choice));
                });
            }
            budget.spend(self.work() - work)?;
        }
        let (first, work) = (self.distributions.len() as u32, self.work());
        for row in 0..row_count {
            if self.rows[row] == NONE {
                self.distribute(row, first, |this, set| {
                    let value = this.value_with(set, &[]);
                    this.term_values.push(value);
                    this.term_ways.push([]);
                });
            }
        }
        budget.spend(8 + row_count / 8 + self.work() - work)
    }

    pub(super) fn new(logic: &Logic) -> Self {
        Self { values_of_atoms: vec![NONE; logic.atom_count() + 1], ..Self::default() }
    }

    /// The number of values.
    pub(super) fn size(&self) -> usize {
        self.values.len()
    }

    pub(super) fn rules_out(&self) -> bool {
        self.term_values.contains(&RULED_OUT)
    }

    /// The rows of a table over `parents` on which the body of `clause` holds.
    pub(super) fn rows_where(
        &mut self,
        network: &Network,
        parents: &[VariableId],
        clause: &TableClause,
    ) -> &[u32] {
        self.fired.clear();
        self.fired.push(0);
        let (mut body, mut stride) = (&clause.body[..], 1);
        for parent in parents {
            let conditions;
            (conditions, body) = body.split_at(body.partition_point(|it| it.variable == *parent));
            let allows = |value: &u32| conditions.iter().all(|it| network.allows(*it, *value));
            let rows = &mut self.fired;
            match conditions.iter().find(|it| !it.is_negated).map(|it| network.values(*it)) {
                Some(values) if conditions.len() == 1 => {
                    extend_rows(rows, stride, values.iter().copied());
                }
                Some(values) => extend_rows(rows, stride, values.iter().copied().filter(allows)),
                None => extend_rows(rows, stride, (0..network.size(*parent)).filter(allows)),
            }
            stride *= network.size(*parent);
        }
        &self.fired
    }

    /// Each atom with each value under which it holds, in order.
    pub(super) fn values_by_atom(&self) -> Vec<(Atom, u32)> {
        self.by_atom(0..self.size() as u32)
    }

    /// Each atom with each row in which it holds, in order. The table must be certain.
    pub(super) fn rows_by_atom(&self) -> Vec<(Atom, u32)> {
        self.by_atom(self.rows.iter().map(|only_term| self.term_values[*only_term as usize]))
    }

    fn by_atom(&self, values: impl Iterator<Item = u32>) -> Vec<(Atom, u32)> {
        let mut pairs = Vec::with_capacity(self.size());
        for (position, value) in (0..).zip(values) {
            pairs.extend(self.values[value as usize].iter().map(|atom| (*atom, position)));
        }
        pairs.sort_unstable();
        pairs
    }

    /// Adds a variable with this table.
    pub(super) fn commit(&self, parents: &[VariableId], network: &mut Network) -> VariableId {
        let (first_row, first_term) = (network.rows.len() as u32, network.term_ways.len() as u32);
        let first_distribution = network.distributions.len() as u32 - 1;
        network.rows.extend(self.rows.iter().map(|it| first_distribution + it));
        network.distributions.extend(self.distributions.iter().map(|end| first_term + end));
        network.term_values.extend(&self.term_values);
        self.term_ways.iter().for_each(|ways| network.term_ways.push(ways.iter().copied()));
        let terms = first_term..network.term_ways.len() as u32;
        let definition = Definition::Table { first_row, terms };
        network.push(NetworkVariable {
            size: self.size() as u32,
            parents: parents.into(),
            definition,
        })
    }

    /// The steps that the terms and values so far have taken.
    fn work(&self) -> usize {
        self.term_ways.len() + (self.term_ways.size() + self.values.size()) / 2
    }

    fn reset(&mut self, row_count: usize) {
        for atoms in self.values.iter().filter(|atoms| atoms.len() <= 1) {
            let slot = atoms.first().map_or(self.values_of_atoms.len() - 1, |it| it.index());
            self.values_of_atoms[slot] = NONE;
        }
        self.values.clear();
        self.values_of_sets = FxHashMap::default();
        self.distributions.clear();
        self.term_values.clear();
        self.term_ways.clear();
        self.head_sets.clear();
        self.head_sets.push(HeadSet::EMPTY);
        for (by_row, start) in [(&mut self.rows, NONE), (&mut self.certain, 0)] {
            by_row.clear();
            by_row.resize(row_count, start);
        }
    }

    fn add_certain(&mut self, row: u32, head: Atom) {
        let set = self.certain[row as usize];
        let ends_with_head = |it: &HeadSet| it.rest.is_some_and(|(_, last)| last == head);
        if ends_with_head(&self.head_sets[set as usize]) {
            return;
        }
        if !ends_with_head(&self.head_sets[self.head_sets[set as usize].extension as usize]) {
            self.head_sets[set as usize].extension = self.head_sets.len() as u32;
            self.head_sets.push(HeadSet { rest: Some((set, head)), ..HeadSet::EMPTY });
        }
        self.certain[row as usize] = self.head_sets[set as usize].extension;
    }

    /// Gives `row` a distribution. Since the `first`, rows with the same certain heads share one.
    #[inline]
    fn distribute(&mut self, row: usize, first: u32, push_terms: impl FnOnce(&mut Self, u32)) {
        let set = self.certain[row];
        if !(first..NONE).contains(&self.head_sets[set as usize].distribution) {
            self.head_sets[set as usize].distribution = self.distributions.len() as u32;
            push_terms(self, set);
            self.distributions.push(self.term_values.len() as u32);
        }
        self.rows[row] = self.head_sets[set as usize].distribution;
    }

    /// Adds a term for each value that `choice` can lead to, beside the certain heads in `set`.
    fn push_terms(&mut self, set: u32, logic: &Logic, choice: Choice, mut effects: &[PrivateRule]) {
        self.ways.clear();
        for way in Way::all(logic, choice) {
            let own;
            let count = effects.iter().take_while(|effect| effect.outcome.0 == way.0).count();
            (own, effects) = effects.split_at(count);
            let is_denied = own.iter().any(|effect| effect.is_denial);
            let value = if is_denied { RULED_OUT } else { self.value_with(set, own) };
            self.ways.push((value, way));
        }
        self.ways.sort_by_key(|(value, _)| *value);
        for ways in self.ways.chunk_by(|a, b| a.0 == b.0) {
            self.term_values.push(ways[0].0);
            self.term_ways.push(ways.iter().map(|(_, way)| *way));
        }
    }

    fn value_with(&mut self, mut set: u32, effects: &[PrivateRule]) -> u32 {
        if let (0, [only]) = (set, effects) {
            return self.value(&[only.head]);
        }
        let mut heads = std::mem::take(&mut self.heads);
        heads.clear();
        heads.extend(effects.iter().map(|effect| effect.head));
        while let Some((rest, head)) = self.head_sets[set as usize].rest {
            heads.push(head);
            set = rest;
        }
        heads.sort_unstable();
        heads.dedup();
        let value = self.value(&heads);
        self.heads = heads;
        value
    }

    /// The value under which just these atoms hold.
    fn value(&mut self, atoms: &[Atom]) -> u32 {
        let value = match atoms {
            [] => self.values_of_atoms.last_mut().expect("there is a slot for no atom"),
            [only] => &mut self.values_of_atoms[only.index()],
            _ => self.values_of_sets.entry(atoms.to_vec()).or_insert(NONE),
        };
        if *value == NONE {
            *value = self.values.len() as u32;
            self.values.push(atoms.iter().copied());
        }
        *value
    }
}
