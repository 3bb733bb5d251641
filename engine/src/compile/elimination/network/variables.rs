//! Turns atoms into variables, wave by wave, parents first.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::clauses::Clauses;
use super::grouping::{self, Candidate};
use super::tables::{BYTES_PER_ROW, TableClause, TableDraft};
use super::{
    CONSTANT, Definition, Network, NetworkVariable, Parents, ValueCondition, VariableId, Way,
};
use crate::budget::{Budget, Stop};
use crate::compile::problem::Problem;
use crate::compile::sets::Lists;
use crate::compile::simplify::fold_constants;
use crate::logic::{Atom, Choice, Components, Literal, Logic, Outcome, Rule, Subject};

/// The heads of a disjunction get a table of up to this many rows however few clauses they have,
/// since gates would lose sight of the fact that they exclude each other.
const MOST_ROWS_OF_A_SPARSE_UNIT: f64 = 4096.0;

impl Network {
    /// The network of a problem in which every question is given `shared` observations or more.
    pub(in super::super) fn of(
        problem: &Problem,
        shared: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let problem = &fold_constants(problem, budget)?;
        let logic = &problem.logic;
        budget.spend(2 * logic.rule_count())?;
        let (clauses, components) = Clauses::of(problem, shared);
        let mut builder = NetworkBuilder {
            logic,
            clauses: &clauses,
            components: &components,
            readers: OnceCell::new(),
            budget,
            network: Self::empty(),
            atoms: vec![ValueCondition::FALSE; logic.atom_count()],
            outcomes: vec![None; logic.outcome_count()],
            draft: TableDraft::new(logic),
        };
        for wave in clauses.waves(&components).chunk_by(|a, b| a.wave == b.wave) {
            let mut units = Vec::with_capacity(wave.len());
            for component in wave {
                match component.is_cycle {
                    true => builder.add_cycle(component.atoms)?,
                    false => units.push(builder.unit(component.atoms)?),
                }
            }
            units.sort_by(|a, b| a.parents.cmp(&b.parents));
            for siblings in units.chunk_by_mut(|a, b| a.parents == b.parents) {
                builder.add_siblings(siblings)?;
            }
            budget.hold(builder.network.bytes())?;
        }
        let questions = problem.questions.iter().map(|it| builder.meaning(it.literal)).collect();
        let evidence = problem.evidence.iter().map(|it| builder.meaning(*it)).collect();
        Ok(Self { questions, evidence, ..builder.network })
    }
}

pub(super) struct NetworkBuilder<'a> {
    pub(super) logic: &'a Logic,
    pub(super) clauses: &'a Clauses<'a>,
    components: &'a Components,
    readers: OnceCell<Lists<u32>>,
    pub(super) budget: &'a Budget<'a>,
    pub(super) network: Network,
    /// What each atom of an earlier wave means.
    pub(super) atoms: Vec<ValueCondition>,
    /// The same for outcomes, once their choice has a variable.
    outcomes: Vec<Option<ValueCondition>>,
    pub(super) draft: TableDraft,
}

/// Atoms that share private choices, with all their clauses.
struct AtomUnit<'a> {
    atoms: &'a [Atom],
    clauses: Vec<TableClause>,
    parents: Parents,
}

impl NetworkBuilder<'_> {
    /// The clauses of `heads` that may fire.
    pub(super) fn clauses_of(&mut self, heads: &[Atom]) -> Result<Vec<TableClause>, Stop> {
        let (all, mut clauses) = (self.clauses, Vec::new());
        for head in heads {
            self.budget.spend(4 + self.logic.bodies(*head).len() / 2)?;
            let resolve = |(rule, choice)| self.clause(*head, rule, choice);
            clauses.extend(all.of_head(*head).filter_map(resolve));
        }
        Ok(clauses)
    }

    /// `None` if the body is false outright.
    fn clause(&mut self, head: Atom, rule: Rule, choice: Option<Choice>) -> Option<TableClause> {
        let mut body = SmallVec::<[ValueCondition; 4]>::new();
        for literal in self.clauses.body_without(rule, choice) {
            match self.meaning(literal) {
                ValueCondition::FALSE => return None,
                ValueCondition::TRUE => {}
                condition => body.push(condition),
            }
        }
        body.sort_by_key(|condition| condition.variable);
        Some(TableClause { head, choice, body })
    }

    fn meaning(&mut self, literal: Literal) -> ValueCondition {
        let subject = match literal.subject() {
            Subject::True => ValueCondition::TRUE,
            Subject::Atom(atom) => self.atoms[atom.index()],
            Subject::Outcome(outcome) => {
                self.outcomes[outcome.index()].unwrap_or_else(|| self.add_choice(outcome))
            }
        };
        subject.negated_if(literal.is_negated())
    }

    /// Adds a variable for the choice of `outcome`. The ways that nothing reads share a value.
    fn add_choice(&mut self, outcome: Outcome) -> ValueCondition {
        let (logic, network) = (self.logic, &mut self.network);
        let ways = || Way::all(logic, logic.choice_of(outcome));
        let is_read = |way: &Way| way.outcome(logic).is_some_and(|it| self.clauses.is_read(it));
        let (variable, first_term) = (network.variables.len() as u32, network.term_ways.len());
        for (value, way) in (0..).zip(ways().filter(is_read)) {
            self.outcomes[way.index()] = Some(network.condition(variable, &[value]));
            network.term_ways.push([way]);
        }
        if !ways().all(|way| is_read(&way)) {
            network.term_ways.push(ways().filter(|way| !is_read(way)));
        }
        let terms = first_term as u32..network.term_ways.len() as u32;
        let (size, first_row) = (terms.len() as u32, network.rows.len() as u32);
        network.term_values.extend(0..size);
        network.rows.push(network.distributions.len() as u32 - 1);
        network.distributions.push(terms.end);
        let definition = Definition::Table { first_row, terms };
        network.push(NetworkVariable { size, parents: Parents::new(), definition });
        self.outcomes[outcome.index()].expect("the outcome is read")
    }

    fn unit<'u>(&mut self, atoms: &'u [Atom]) -> Result<AtomUnit<'u>, Stop> {
        let clauses = self.clauses_of(atoms)?;
        let mut parents: Parents = clauses.first().map(TableClause::parents).unwrap_or_default();
        let first = parents.clone();
        for clause in clauses.iter().skip(1).filter(|it| !it.variables().eq(first.iter().copied()))
        {
            parents.extend(clause.variables());
        }
        parents.sort_unstable();
        parents.dedup();
        Ok(AtomUnit { atoms, clauses, parents })
    }

    /// Adds units that have the same parents.
    fn add_siblings(&mut self, units: &mut [AtomUnit]) -> Result<(), Stop> {
        let parents = &units[0].parents.clone();
        let clauses = units.iter().flat_map(|unit| &unit.clauses);
        let full = clauses.filter(|clause| clause.variables().count() == parents.len()).count();
        let is_full = self.network.suits_a_table(parents, full);
        let is_small = self.network.row_count(parents) <= MOST_ROWS_OF_A_SPARSE_UNIT;
        if !(is_full || is_small && units.iter().any(|unit| unit.atoms.len() > 1)) {
            return units.iter_mut().try_for_each(|unit| self.add_with_gates(unit));
        }
        let (mut candidates, mut rows) = (Vec::with_capacity(units.len()), Lists::default());
        let row_count = self.network.row_count(parents) as usize;
        self.budget.hold(self.network.bytes() + BYTES_PER_ROW * row_count)?;
        let mut last_choosers = vec![usize::MAX; row_count];
        for (position, unit) in units.iter_mut().enumerate() {
            let (first, mut is_overlapping) = (rows.len(), false);
            for clause in &unit.clauses {
                let fired = self.draft.rows_where(&self.network, parents, clause);
                for row in fired.iter().filter(|_| clause.choice.is_some()) {
                    let last = std::mem::replace(&mut last_choosers[*row as usize], position);
                    is_overlapping |= last == position;
                }
                rows.push(fired.iter().copied());
                self.budget.spend(2 + fired.len() / 8)?;
            }
            self.budget.hold(rows.bytes())?;
            if is_overlapping {
                self.add_with_gates(unit)?;
            } else {
                let is_random = unit.clauses.iter().any(|clause| clause.choice.is_some());
                let (atoms, clauses) = (unit.atoms, first..rows.len());
                candidates.push(Candidate { position, atoms, clauses, is_random });
            }
        }
        let readers = || self.readers.get_or_init(|| self.clauses.readers(self.components));
        let groups = grouping::group(&candidates, &rows, row_count, readers, self.budget)?;
        let clauses_of = |member: &u32| {
            let Candidate { position, clauses, .. } = &candidates[*member as usize];
            units[*position].clauses.iter().zip(clauses.clone().map(|clause| &rows[clause]))
        };
        for group in groups.iter().filter(|group| !group.is_empty()) {
            let atoms: usize = group.iter().map(|it| candidates[*it as usize].atoms.len()).sum();
            let is_certain = group.iter().all(|member| !candidates[*member as usize].is_random);
            self.draft.fill(
                row_count,
                group.iter().flat_map(clauses_of),
                None,
                self.clauses,
                self.budget,
            )?;
            // Overlapping atoms are worth one variable only if few sets of them hold together.
            if !is_certain || self.draft.size() <= 2 * (atoms + 1) {
                self.add_draft(parents, is_certain);
                continue;
            }
            for member in group {
                self.draft.fill(row_count, clauses_of(member), None, self.clauses, self.budget)?;
                self.add_draft(parents, true);
            }
        }
        Ok(())
    }

    /// Gives the atoms of the drafted table their meanings, and a variable if they need one.
    fn add_draft(&mut self, parents: &[VariableId], is_certain: bool) {
        let size = self.draft.size() as u32;
        let (variable, memberships) = match parents {
            _ if size == 1 && !self.draft.rules_out() => (CONSTANT, self.draft.values_by_atom()),
            // A function that tells most values of its parent apart is no smaller than that is.
            [parent] if is_certain && 2 * size > self.network.size(*parent) => {
                (*parent, self.draft.rows_by_atom())
            }
            _ => (self.draft.commit(parents, &mut self.network), self.draft.values_by_atom()),
        };
        for members in memberships.chunk_by(|a, b| a.0 == b.0) {
            let values: SmallVec<[u32; 8]> = members.iter().map(|it| it.1).collect();
            self.atoms[members[0].0.index()] = match values.len() as u32 {
                count if count == self.network.size(variable) => ValueCondition::TRUE,
                _ => self.network.condition(variable, &values),
            };
        }
    }

    /// Adds a unit that is no table. If it has several atoms, their choices become variables.
    fn add_with_gates(&mut self, unit: &mut AtomUnit) -> Result<(), Stop> {
        let mut clauses = std::mem::take(&mut unit.clauses);
        if unit.atoms.len() > 1 {
            let choices: Vec<Choice> = clauses.iter().filter_map(|clause| clause.choice).collect();
            clauses.retain(|clause| clause.choice.is_none());
            let all = self.clauses;
            for effect in choices.into_iter().flat_map(|choice| all.effects(choice)) {
                let Some(clause) = self.clause(effect.head, effect.rule, None) else { continue };
                if effect.is_denial {
                    let fires = self.any_of(vec![clause])?;
                    self.network.implied.push(fires.negated_if(true));
                } else {
                    clauses.push(clause);
                }
            }
            clauses.sort_by_key(|clause| clause.head);
        }
        while let Some(head) = clauses.last().map(|clause| clause.head) {
            let own = clauses.split_off(clauses.partition_point(|clause| clause.head < head));
            self.atoms[head.index()] = self.any_of(own)?;
        }
        Ok(())
    }
}
