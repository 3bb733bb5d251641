//! What is left of a network under evidence: factors over the variables that are not yet fixed.
//!
//! An OR gate has two vertices, its value and its accumulator. Each piece has the accumulator in
//! place of a variable of its own, and the gate's factor equates the two vertices. Along an edge
//! of the join tree the accumulator says whether some piece on the side away from that factor has
//! fired. So a gate of any width adds only two to the width of the graph.

use std::ops::Range;

use smallvec::SmallVec;

use super::evidence::Domains;
use super::network::{CONSTANT, Definition, Network, UNIT_TERM, ValueCondition, VariableId};
use crate::budget::{Budget, Stop};

/// The value of a variable, or the accumulator of a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Vertex(u32);

impl Vertex {
    pub(super) fn value(variable: VariableId) -> Self {
        Self(2 * variable)
    }

    fn accumulator(gate: VariableId) -> Self {
        Self(2 * gate + 1)
    }

    pub(super) fn variable(self) -> VariableId {
        self.0 / 2
    }

    pub(super) fn is_accumulator(self) -> bool {
        self.0 % 2 == 1
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entry of a factor that is not zero whatever the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FactorCell {
    /// Its position in the dense table. Values are numbered among those that are left.
    pub(super) index: u32,
    pub(super) term: u32,
}

/// The table of one variable, or the factor that closes one gate.
#[derive(Clone, Default)]
pub(super) struct NetworkFactor {
    /// The first vertex varies fastest.
    pub(super) scope: SmallVec<[Vertex; 4]>,
    pub(super) cells: Range<u32>,
    pub(super) terms: Range<u32>,
    /// The gate that it is a piece of, if that still needs it. Its vertex is first in the scope.
    pub(super) feeds: Option<VariableId>,
    /// Whether some row has lost weight, so that it matters even where nothing reads its variable.
    pub(super) is_evidence: bool,
}

impl NetworkFactor {
    /// Whether it is a piece by which, on a coin of its own, atoms of a cycle imply another.
    pub(super) fn is_link(&self, network: &Network) -> bool {
        self.premises(network).is_some_and(|premises| premises != 0)
            && self.terms.clone().any(|term| !network.term_ways[term as usize].is_empty())
    }

    /// For a piece on a cycle, which of the cyclic atoms in its scope it rests on, as bits.
    pub(super) fn premises(&self, network: &Network) -> Option<u8> {
        let cycle_of = |variable| match network.variable(variable).definition {
            Definition::Cyclic(cycle) => Some(cycle),
            _ => None,
        };
        let own = cycle_of(self.feeds?)?;
        let cycles = self.scope.iter().filter_map(|vertex| cycle_of(vertex.variable()));
        Some((0..u8::BITS).zip(cycles).skip(1).map(|(bit, it)| u8::from(it == own) << bit).sum())
    }
}

/// Some of the values that are left to a variable, by their positions among those.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ValueSet {
    pub(super) positions: SmallVec<[u32; 2]>,
    /// Whether the set is all the others.
    pub(super) is_negated: bool,
}

impl ValueSet {
    pub(super) fn contains(&self, position: u32) -> bool {
        self.positions.binary_search(&position).is_ok() != self.is_negated
    }
}

pub(super) struct NetworkFactors {
    /// One for each variable. That of an atom on a cycle is never used.
    pub(super) factors: Vec<NetworkFactor>,
    pub(super) cells: Vec<FactorCell>,
    domains: Domains,
    /// For each variable with values struck out, the position of each value among those left.
    positions: Vec<Vec<u32>>,
}

const STRUCK: u32 = u32::MAX;

impl NetworkFactors {
    pub(super) fn new(network: &Network, domains: Domains, budget: &Budget) -> Result<Self, Stop> {
        let count = network.variables.len();
        let positions_of = |id| {
            let mut positions = Vec::new();
            if domains.size(id) < network.size(id) {
                positions.resize(network.size(id) as usize, STRUCK);
                (0..).zip(domains.values(id)).for_each(|(at, it)| positions[it as usize] = at);
            }
            positions
        };
        let positions = (0..count as u32).map(positions_of).collect();
        let factors = vec![NetworkFactor::default(); count];
        let mut this = Self { factors, cells: Vec::new(), domains, positions };
        for (id, variable) in (0..).zip(&network.variables) {
            if !matches!(variable.definition, Definition::Table { .. }) {
                this.add_gate(network, id);
            }
        }
        let mut rows = Vec::new();
        for (id, variable) in (0..).zip(&network.variables) {
            if let Definition::Table { first_row, terms } = &variable.definition {
                this.domains.list_rows(&variable.parents, *first_row, &mut rows);
                this.factors[id as usize].terms = terms.clone();
                this.add_table(network, id, &rows, budget)?;
            }
        }
        Ok(this)
    }

    pub(super) fn size(&self, vertex: Vertex) -> u32 {
        if vertex.is_accumulator() { 2 } else { self.domains.size(vertex.variable()) }
    }

    /// A condition as one on a variable that is not fixed, or else on the constant.
    pub(super) fn resolve(
        &self,
        network: &Network,
        condition: ValueCondition,
    ) -> (VariableId, ValueSet) {
        let ValueCondition { variable, is_negated, .. } = condition;
        let left = network.values(condition).iter().filter_map(|it| self.position(variable, *it));
        let values = ValueSet { positions: left.collect(), is_negated };
        (if self.domains.size(variable) > 1 { variable } else { CONSTANT }, values)
    }

    /// The factors that give `vertex` its distribution.
    pub(super) fn defining(
        &self,
        network: &Network,
        vertex: Vertex,
    ) -> impl Iterator<Item = VariableId> {
        let (id, variable) = (vertex.variable(), network.variable(vertex.variable()));
        let is_cyclic = matches!(variable.definition, Definition::Cyclic(_));
        let pieces = if is_cyclic || vertex.is_accumulator() { &variable.parents[..] } else { &[] };
        let feeding = pieces.iter().filter(|it| self.factors[**it as usize].feeds.is_some());
        feeding.copied().chain((!is_cyclic).then_some(id))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.factors[..])
    }

    #[inline]
    fn position(&self, variable: VariableId, value: u32) -> Option<u32> {
        let position = match &self.positions[variable as usize][..] {
            [] => value,
            positions => *positions.get(value as usize)?,
        };
        (position != STRUCK).then_some(position)
    }

    fn add_gate(&mut self, network: &Network, id: VariableId) {
        let (gate, domains) = (network.variable(id), &self.domains);
        let is_cyclic = gate.definition != Definition::Or;
        let must_fire = !domains.of(id)[0];
        let has_fired = !is_cyclic && gate.parents.iter().any(|piece| !domains.of(*piece)[0]);
        if has_fired || !domains.of(id)[1] {
            return;
        }
        for piece in gate.parents.iter().filter(|piece| domains.of(**piece)[1]) {
            let factor = &mut self.factors[*piece as usize];
            (factor.feeds, factor.is_evidence) = (Some(id), must_fire);
        }
        if !is_cyclic {
            let (factor, start) = (&mut self.factors[id as usize], self.cells.len() as u32);
            factor.scope.push(Vertex::accumulator(id));
            factor.scope.extend((!must_fire).then_some(Vertex::value(id)));
            let equal: &[u32] = if must_fire { &[1] } else { &[0, 3] };
            self.cells
                .extend(equal.iter().map(|index| FactorCell { index: *index, term: UNIT_TERM }));
            factor.cells = start..self.cells.len() as u32;
        }
    }

    fn add_table(
        &mut self,
        network: &Network,
        id: VariableId,
        rows: &[u32],
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut factor = std::mem::take(&mut self.factors[id as usize]);
        let cycle = factor.feeds.map(|gate| &network.variable(gate).definition);
        let cycle = cycle.filter(|definition| **definition != Definition::Or);
        let output = match factor.feeds {
            Some(gate) if cycle.is_none() => Vertex::accumulator(gate),
            gate => Vertex::value(gate.unwrap_or(id)),
        };
        // An atom on a cycle stays even if it is known to be true, since it needs a derivation.
        let stays = |vertex: &Vertex| {
            self.size(*vertex) > 1 || cycle == Some(&network.variable(vertex.variable()).definition)
        };
        let parents = network.variable(id).parents.iter().map(|parent| Vertex::value(*parent));
        factor.scope.extend([output].into_iter().chain(parents).filter(stays));
        let (size, start) = (self.size(output), self.cells.len());
        if u32::try_from(rows.len() * size as usize).is_err() {
            return Err(Stop::Memory);
        }
        for (row, base) in rows.iter().zip((0..).step_by(size as usize)) {
            let terms = network.terms(*row);
            budget.spend(terms.len() / 8)?;
            for term in terms {
                let Some(position) = self.position(id, network.term_values[term as usize]) else {
                    factor.is_evidence = true;
                    continue;
                };
                if cycle.is_none() {
                    self.cells.push(FactorCell { index: base + position, term });
                    continue;
                }
                // A piece that fires makes its atom true, and one that does not leaves it open.
                let least = network.term_values[term as usize] * (size - 1);
                self.cells.extend((least..size).map(|it| FactorCell { index: base + it, term }));
            }
            budget.hold(self.bytes())?;
        }
        factor.cells = start as u32..self.cells.len() as u32;
        self.factors[id as usize] = factor;
        budget.spend(4 + rows.len() / 8)
    }
}
