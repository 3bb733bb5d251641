//! Strikes out the values that no world of the evidence has, up and down, until none is left to.
//!
//! This is generalised arc consistency (Mackworth, "Consistency in networks of relations", 1977).
//! It looks at no weight, so what it strikes out stays out under any probabilities.

use std::collections::VecDeque;

use super::network::{Definition, Network, RULED_OUT, ValueCondition, VariableId, extend_rows};
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

/// The values that are left to each variable.
pub(super) struct Domains {
    /// Where each variable's values start in `is_left`, and then where the last one's end.
    starts: Vec<u32>,
    is_left: Vec<bool>,
    sizes: Vec<u32>,
}

impl Domains {
    /// Those under the first `given` observations, or `None` if these are seen to be impossible.
    pub(super) fn under(
        network: &Network,
        given: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let sizes: Vec<u32> = network.variables.iter().map(|variable| variable.size).collect();
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let is_left = vec![true; starts[sizes.len()] as usize];
        budget.spend(sizes.len())?;
        let is_possible = !sizes.contains(&0);
        let domains = Self { starts, is_left, sizes };
        if given == 0 {
            return Ok(Some(domains));
        }
        let mut parents = Lists::default();
        network.variables.iter().for_each(|it| parents.push(it.parents.iter().copied()));
        let mut propagation = Propagation {
            network,
            domains,
            children: parents.inverted(parents.len()),
            queues: Default::default(),
            is_queued: vec![false; parents.len()],
            is_possible,
            rows: Vec::new(),
        };
        propagation.run(network.evidence[..given].iter().chain(&network.implied), budget)?;
        Ok(propagation.is_possible.then_some(propagation.domains))
    }

    /// How many values are left.
    pub(super) fn size(&self, variable: VariableId) -> u32 {
        self.sizes[variable as usize]
    }

    /// Whether each value is left.
    pub(super) fn of(&self, variable: VariableId) -> &[bool] {
        let [start, end] = [variable, variable + 1].map(|it| self.starts[it as usize] as usize);
        &self.is_left[start..end]
    }

    pub(super) fn values(&self, variable: VariableId) -> impl Iterator<Item = u32> {
        (0..).zip(self.of(variable)).filter(|(_, is_left)| **is_left).map(|(value, _)| value)
    }

    /// Lists the rows of a table in which every parent has a value that is left.
    pub(super) fn list_rows(&self, parents: &[VariableId], first_row: u32, rows: &mut Vec<u32>) {
        rows.clear();
        rows.push(first_row);
        let mut stride = 1;
        for parent in parents {
            extend_rows(rows, stride, self.values(*parent));
            stride *= self.of(*parent).len() as u32;
        }
    }
}

struct Propagation<'a> {
    network: &'a Network,
    domains: Domains,
    children: Lists<u32>,
    /// The tables to look at again, and the gates. A gate may be wide, so it waits for the tables.
    queues: [VecDeque<VariableId>; 2],
    is_queued: Vec<bool>,
    is_possible: bool,
    rows: Vec<u32>,
}

impl Propagation<'_> {
    fn run<'c>(
        &mut self,
        observed: impl Iterator<Item = &'c ValueCondition>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let network = self.network;
        for (id, variable) in (0..).zip(&network.variables) {
            if let Definition::Table { terms, .. } = &variable.definition
                && network.term_values[terms.start as usize..terms.end as usize]
                    .contains(&RULED_OUT)
            {
                self.enqueue(id);
            }
        }
        for condition in observed {
            budget.spend(1 + network.size(condition.variable) as usize / 8)?;
            self.retain(condition.variable, |value| network.allows(*condition, value));
        }
        while self.is_possible
            && let Some(id) = self.queues.iter_mut().find_map(VecDeque::pop_front)
        {
            let work = match network.variable(id).definition {
                Definition::Table { first_row, .. } => self.revise_table(id, first_row),
                Definition::Or | Definition::Cyclic(_) => self.revise_gate(id),
            };
            self.is_queued[id as usize] = false;
            budget.spend(4 + work / 4)?;
        }
        Ok(())
    }

    fn enqueue(&mut self, id: VariableId) {
        if !std::mem::replace(&mut self.is_queued[id as usize], true) {
            let is_table = matches!(self.network.variable(id).definition, Definition::Table { .. });
            self.queues[usize::from(!is_table)].push_back(id);
        }
    }

    /// Asks about each value that is left, in order, and strikes out those that are not kept.
    fn retain(&mut self, id: VariableId, mut keeps: impl FnMut(u32) -> bool) {
        let Domains { starts, is_left, sizes } = &mut self.domains;
        let (index, old_size) = (id as usize, sizes[id as usize]);
        let values = &mut is_left[starts[index] as usize..starts[index + 1] as usize];
        for (value, is_left) in (0..).zip(values).filter(|(_, is_left)| **is_left) {
            *is_left = keeps(value);
            sizes[index] -= u32::from(!*is_left);
        }
        self.is_possible &= sizes[index] > 0;
        if sizes[index] < old_size {
            self.enqueue(id);
            (0..self.children[index].len()).for_each(|it| self.enqueue(self.children[index][it]));
        }
    }

    /// Returns the number of terms that it looked at.
    fn revise_table(&mut self, id: VariableId, first_row: u32) -> usize {
        let (network, mut work) = (self.network, 0);
        let parents = &network.variable(id).parents;
        self.domains.list_rows(parents, first_row, &mut self.rows);
        let is_left = self.domains.of(id);
        let mut is_reached = vec![false; is_left.len()];
        let mut leads_on = vec![false; self.rows.len()];
        for (row, leads_on) in self.rows.iter().zip(&mut leads_on) {
            for value in network.terms(*row).map(|term| network.term_values[term as usize]) {
                if value != RULED_OUT && is_left[value as usize] {
                    (is_reached[value as usize], *leads_on) = (true, true);
                }
                work += 1;
            }
        }
        self.retain(id, |value| is_reached[value as usize]);
        let mut stride = 1;
        for parent in parents.iter().filter(|_| leads_on.contains(&false)) {
            let mut is_supported = vec![false; self.domains.size(*parent) as usize];
            for (rows, position) in leads_on.chunks(stride).zip((0..is_supported.len()).cycle()) {
                is_supported[position] |= rows.contains(&true);
            }
            stride *= is_supported.len();
            let mut is_supported = is_supported.into_iter();
            self.retain(*parent, |_| is_supported.next() == Some(true));
        }
        work
    }

    /// Returns the number of pieces.
    fn revise_gate(&mut self, id: VariableId) -> usize {
        let pieces = &self.network.variable(id).parents;
        let may_be = |domains: &Domains, id: VariableId, value: usize| domains.of(id)[value];
        let mut firing = pieces.iter().filter(|piece| may_be(&self.domains, **piece, 1));
        let (first, second) = (firing.next(), firing.next());
        let may_rest = pieces.iter().all(|piece| may_be(&self.domains, *piece, 0));
        self.retain(id, |value| if value == 0 { may_rest } else { first.is_some() });
        if !may_be(&self.domains, id, 1) {
            pieces.iter().for_each(|piece| self.retain(*piece, |value| value == 0));
        } else if let (false, Some(only), None) = (may_be(&self.domains, id, 0), first, second) {
            self.retain(*only, |value| value == 1);
        }
        pieces.len()
    }
}
