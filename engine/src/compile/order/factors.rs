//! The program as a factor graph, with the factors that must come before others.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::variables::VariableMap;
use super::width::{self, Use};
use crate::compile::sets::Lists;
use crate::compile::steps::Steps;
use crate::logic::Atom;

/// Steps with guards that read and write the same variables, like the rows of a table, are one
/// factor. A variable is on the frontier from its first factor to its last.
pub(super) struct FactorGraph {
    /// A factor with no steps is a barrier: it stands for the settling of some atoms.
    pub(super) steps: Lists<u32>,
    pub(super) variables: Lists<u32>,
    /// How each factor uses each of its variables.
    uses: Lists<Use>,
    /// The factors of each variable.
    pub(super) members: Lists<u32>,
    pub(super) weights: Vec<Option<f32>>,
    pub(super) before: Lists<u32>,
    pub(super) after: Lists<u32>,
    /// Every factor, after those that it must follow.
    pub(super) sorted: Vec<u32>,
}

impl FactorGraph {
    pub(super) fn of(steps: &Steps) -> Self {
        // Grouping can tie an atom to one that it depends on.
        Self::over(steps, &VariableMap::grouped(steps))
            .or_else(|| Self::over(steps, &VariableMap::single(steps)))
            .expect("what is settled does not depend on itself")
    }

    pub(super) fn len(&self) -> usize {
        self.variables.len()
    }

    pub(super) fn uses(&self, factor: usize) -> impl Iterator<Item = (usize, Use)> {
        self.variables[factor]
            .iter()
            .map(|variable| *variable as usize)
            .zip(self.uses[factor].iter().copied())
    }

    /// The width of the frontier after each factor of `order`.
    pub(super) fn widths(&self, order: &[u32]) -> impl Iterator<Item = f32> {
        let mut before = vec![Use::default(); self.members.len()];
        let mut left = vec![[0u32; 2]; self.members.len()];
        for (variable, it) in (0..self.len()).flat_map(|factor| self.uses(factor)) {
            left[variable] =
                [left[variable][0] + u32::from(it.reads), left[variable][1] + u32::from(it.writes)];
        }
        order.iter().scan(0.0, move |width, factor| {
            for (variable, it) in self.uses(*factor as usize) {
                let share = |before: Use, [reads, writes]: [u32; 2]| {
                    width::bits(
                        self.weights[variable],
                        before,
                        Use { reads: reads > 0, writes: writes > 0 },
                    )
                };
                *width -= share(before[variable], left[variable]);
                before[variable] = before[variable] | it;
                left[variable] = [
                    left[variable][0] - u32::from(it.reads),
                    left[variable][1] - u32::from(it.writes),
                ];
                *width += share(before[variable], left[variable]);
            }
            Some(*width)
        })
    }

    fn over(steps: &Steps, variables: &VariableMap) -> Option<Self> {
        let (factor_of_step, mut factor_variables) = merge(steps, variables);
        let (count, edges) = precedence(steps, variables, &factor_of_step, factor_variables.len());
        (factor_variables.len()..count).for_each(|_| factor_variables.push([]));
        let factor_steps = Lists::grouped(count, &factor_of_step);
        let after = Lists::grouped(count, &edges);
        let before = after.inverted(count);
        Some(Self {
            sorted: sorted(&before, &after)?,
            uses: uses(steps, &factor_steps, &factor_variables),
            steps: factor_steps,
            members: factor_variables.inverted(steps.atom_count()),
            variables: factor_variables,
            weights: variables.weights(steps),
            before,
            after,
        })
    }
}

type Footprint = SmallVec<[u32; 6]>;

/// Each step with its factor, and the variables of each factor.
fn merge(steps: &Steps, variables: &VariableMap) -> (Vec<(u32, u32)>, Lists<u32>) {
    let (mut factor_of_step, mut factor_variables) =
        (Vec::with_capacity(steps.len()), Lists::default());
    let mut known: FxHashMap<(Footprint, u32), u32> = FxHashMap::default();
    for step in 0..steps.len() {
        let variable = |atom: Atom| variables.of_atom[atom.index()];
        let mut signature: Footprint = steps.mentions(step).map(variable).collect();
        signature.sort_unstable();
        signature.dedup();
        let (mut factor, head) = (factor_variables.len() as u32, steps.effects[step][0].head);
        let has_one_head = steps.effects[step].iter().all(|it| variable(it.head) == variable(head));
        if !steps.guards[step].is_empty() && !steps.is_recursive[head.index()] && has_one_head {
            factor = *known.entry((signature.clone(), variable(head))).or_insert(factor);
        }
        if factor as usize == factor_variables.len() {
            factor_variables.push(signature);
        }
        factor_of_step.push((factor, step as u32));
    }
    (factor_of_step, factor_variables)
}

fn uses(steps: &Steps, factor_steps: &Lists<u32>, factor_variables: &Lists<u32>) -> Lists<Use> {
    let mut uses = Lists::default();
    for factor in 0..factor_variables.len() {
        let effects =
            || factor_steps[factor].iter().flat_map(|step| &steps.effects[*step as usize]);
        uses.push(factor_variables[factor].iter().map(|variable| {
            if !steps.is_recursive[*variable as usize] {
                return Use { reads: true, writes: true };
            }
            let writes = effects().any(|effect| effect.head.0 == *variable);
            Use { reads: !writes || effects().any(|it| it.source == Some(Atom(*variable))), writes }
        }));
    }
    uses
}

/// The number of factors with the barriers added, and the pairs that must be in that order.
fn precedence(
    steps: &Steps,
    variables: &VariableMap,
    factor_of_step: &[(u32, u32)],
    mut count: usize,
) -> (usize, Vec<(u32, u32)>) {
    let unit = |atom: Atom| steps.components[variables.of_atom[atom.index()] as usize];
    let (mut reads, mut writes, mut feeds) = (Vec::new(), Vec::new(), Vec::new());
    for (factor, step) in factor_of_step.iter().map(|(factor, step)| (*factor, *step as usize)) {
        let is_written = |it: u32| steps.effects[step].iter().any(|effect| unit(effect.head) == it);
        let guards = steps.guard_atoms(step).filter(|it| {
            // In a cycle that is not linear, a guard is never settled first.
            !(steps.is_recursive[it.index()] && is_written(unit(*it)))
        });
        reads.extend(guards.map(|atom| (unit(atom), factor)));
    }
    if reads.is_empty() {
        return (count, reads);
    }
    for (factor, step) in factor_of_step.iter().map(|(factor, step)| (*factor, *step as usize)) {
        for effect in &steps.effects[step] {
            writes.push((unit(effect.head), factor));
            let source = effect.source.map(unit).filter(|source| *source != unit(effect.head));
            feeds.extend(source.map(|source| (unit(effect.head), source)));
        }
    }
    let [readers, writers, feeders] =
        [reads, writes, feeds].map(|pairs| Lists::grouped(steps.atom_count(), &pairs));
    let distinct = |factors: &[u32]| {
        let mut factors = Footprint::from_slice(factors);
        factors.sort_unstable();
        factors.dedup();
        factors
    };
    let mut edges = Vec::new();
    let mut barriers = vec![None; steps.atom_count()];
    let mut unbuilt = Vec::new();
    let mut barrier = |unit: usize, unbuilt: &mut Vec<(usize, u32)>| {
        *barriers[unit].get_or_insert_with(|| {
            unbuilt.push((unit, count as u32));
            count += 1;
            count as u32 - 1
        })
    };
    for unit in (0..steps.atom_count()).filter(|unit| !readers[*unit].is_empty()) {
        let (readers, mut writers) = (distinct(&readers[unit]), distinct(&writers[unit]));
        if readers.len().min(writers.len()) > 2 || !feeders[unit].is_empty() {
            writers = Footprint::from_slice(&[barrier(unit, &mut unbuilt)]);
        }
        edges.extend(writers.iter().flat_map(|writer| readers.iter().map(|it| (*writer, *it))));
    }
    while let Some((unit, factor)) = unbuilt.pop() {
        edges.extend(distinct(&writers[unit]).iter().map(|writer| (*writer, factor)));
        for feeder in distinct(&feeders[unit]) {
            edges.push((barrier(feeder as usize, &mut unbuilt), factor));
        }
    }
    (count, edges)
}

/// A topological order, if there is one.
fn sorted(before: &Lists<u32>, after: &Lists<u32>) -> Option<Vec<u32>> {
    let mut waiting: Vec<u32> =
        (0..before.len()).map(|factor| before[factor].len() as u32).collect();
    let mut order: Vec<u32> =
        (0..before.len() as u32).filter(|factor| waiting[*factor as usize] == 0).collect();
    let mut next = 0;
    while let Some(&factor) = order.get(next) {
        for later in &after[factor as usize] {
            waiting[*later as usize] -= 1;
            order.extend((waiting[*later as usize] == 0).then_some(*later));
        }
        next += 1;
    }
    (order.len() == before.len()).then_some(order)
}
