//! Finds the atoms that act as the values of one variable, and what remembering them costs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::sets::{Lists, Partition, set_hash};
use crate::compile::steps::Steps;

/// A variable of the factor graph is an atom, or a group of atoms that seem to exclude each other.
///
/// A wrong guess only costs time, since the frontier method meets just the states that can occur.
pub(super) struct VariableMap {
    /// For each atom, the atom that names its variable.
    pub(super) of_atom: Vec<u32>,
}

impl VariableMap {
    pub(super) fn single(steps: &Steps) -> Self {
        Self { of_atom: (0..steps.atom_count() as u32).collect() }
    }

    /// Groups the heads of different outcomes of a choice, and the values of a function.
    pub(super) fn grouped(steps: &Steps) -> Self {
        let mut groups = Partition::new(steps.atom_count());
        for step in 0..steps.len() {
            for pair in steps.effects[step].windows(2) {
                let heads = [pair[0].head.index(), pair[1].head.index()];
                if pair[0].outcome != pair[1].outcome
                    && !heads.iter().any(|it| steps.is_recursive[*it])
                {
                    groups.join(heads[0], heads[1]);
                }
            }
        }
        let of_atom = (0..steps.atom_count()).map(|atom| groups.find(atom) as u32).collect();
        let mut variables = Self { of_atom };
        if steps.choices.contains(&None) {
            variables.group_functions(steps);
        }
        variables
    }

    /// Groups atoms whose rules make no choice and test the same variables, each for other values.
    fn group_functions(&mut self, steps: &Steps) {
        let mut writes = Vec::new();
        for step in 0..steps.len() {
            writes.extend(steps.effects[step].iter().map(|effect| (effect.head.0, step)));
        }
        let writers = Lists::grouped(steps.atom_count(), &writes);
        let sizes = self.sizes();
        let (mut variable_of_inputs, mut cases) = (FxHashMap::default(), FxHashSet::default());
        for (head, step) in writes.into_iter().map(|(head, step)| (head as usize, step)) {
            let is_alone = sizes[head] == 1 && !steps.is_recursive[head];
            if !is_alone || writers[head].last() != Some(&step) {
                continue;
            }
            let inputs =
                |step| set_hash(steps.guard_atoms(step).map(|atom| self.of_atom[atom.index()]));
            let shared = inputs(step);
            let mut is_new_case = |step: usize| cases.insert(set_hash(steps.guards[step].iter()));
            let is_case = |step: &usize| steps.choices[*step].is_none() && inputs(*step) == shared;
            if writers[head].iter().all(is_case) && writers[head].iter().all(|it| is_new_case(*it))
            {
                self.of_atom[head] = *variable_of_inputs.entry(shared).or_insert(head as u32);
            }
        }
    }

    fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.of_atom.len()];
        self.of_atom.iter().for_each(|variable| sizes[*variable as usize] += 1);
        sizes
    }

    /// The bits that each variable that is not recursive adds to the frontier. They are eighths,
    /// so that sums are exact.
    pub(super) fn weights(&self, steps: &Steps) -> Vec<Option<f32>> {
        let sizes = self.sizes();
        let weight = |(size, is_recursive): (&u32, &bool)| match size {
            _ if *is_recursive => None,
            0..=2 => Some(1.0),
            _ => Some(((*size as f32).log2() * 8.0).round() / 8.0),
        };
        let mut weights: Vec<_> = sizes.iter().zip(&steps.is_recursive).map(weight).collect();
        // A world ends as soon as it derives an atom that was observed to be false.
        for atom in steps.evidence.iter().filter(|it| it.is_negated()).filter_map(|it| it.atom()) {
            if sizes[atom.index()] == 1 && !steps.is_recursive[atom.index()] {
                weights[atom.index()] = Some(0.0);
            }
        }
        weights
    }
}
