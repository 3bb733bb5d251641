//! The ordering problem on its own: tasks, the nets that join them, and what must come first.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::nets::Nets;
use super::width::{self, Use};
use crate::compile::sets::Lists;
use crate::compile::steps::Steps;
use crate::logic::Atom;

/// Steps with guards that read and write the same nets, like the rows of a table, are one task.
/// A net is on the frontier from its first task to its last.
pub(super) struct Tasks {
    /// A task with no steps is a barrier: it stands for the settling of some atoms.
    pub(super) steps: Lists<u32>,
    pub(super) nets: Lists<u32>,
    /// How each task uses each of its nets.
    uses: Lists<Use>,
    /// The tasks of each net.
    pub(super) members: Lists<u32>,
    pub(super) weights: Vec<Option<f32>>,
    pub(super) before: Lists<u32>,
    pub(super) after: Lists<u32>,
    /// Every task, after those that it must follow.
    pub(super) sorted: Vec<u32>,
}

impl Tasks {
    pub(super) fn of(steps: &Steps) -> Self {
        // Grouping can tie an atom to one that it depends on.
        Self::over(steps, &Nets::grouped(steps))
            .or_else(|| Self::over(steps, &Nets::single(steps)))
            .expect("what is settled does not depend on itself")
    }

    pub(super) fn len(&self) -> usize {
        self.nets.len()
    }

    pub(super) fn uses(&self, task: usize) -> impl Iterator<Item = (usize, Use)> {
        self.nets[task].iter().map(|net| *net as usize).zip(self.uses[task].iter().copied())
    }

    /// The width of the frontier after each task of `order`.
    pub(super) fn widths(&self, order: &[u32]) -> impl Iterator<Item = f32> {
        let mut before = vec![Use::default(); self.members.len()];
        let mut left = vec![[0u32; 2]; self.members.len()];
        for (net, it) in (0..self.len()).flat_map(|task| self.uses(task)) {
            left[net] = [left[net][0] + u32::from(it.reads), left[net][1] + u32::from(it.writes)];
        }
        order.iter().scan(0.0, move |width, task| {
            for (net, it) in self.uses(*task as usize) {
                let share = |before: Use, [reads, writes]: [u32; 2]| {
                    width::bits(
                        self.weights[net],
                        before,
                        Use { reads: reads > 0, writes: writes > 0 },
                    )
                };
                *width -= share(before[net], left[net]);
                before[net] = before[net] | it;
                left[net] =
                    [left[net][0] - u32::from(it.reads), left[net][1] - u32::from(it.writes)];
                *width += share(before[net], left[net]);
            }
            Some(*width)
        })
    }

    fn over(steps: &Steps, nets: &Nets) -> Option<Self> {
        let (task_of_step, mut task_nets) = merge(steps, nets);
        let (count, edges) = precedence(steps, nets, &task_of_step, task_nets.len());
        (task_nets.len()..count).for_each(|_| task_nets.push([]));
        let task_steps = Lists::grouped(count, &task_of_step);
        let after = Lists::grouped(count, &edges);
        let before = after.inverted(count);
        Some(Self {
            sorted: sorted(&before, &after)?,
            uses: uses(steps, &task_steps, &task_nets),
            steps: task_steps,
            members: task_nets.inverted(steps.atom_count()),
            nets: task_nets,
            weights: nets.weights(steps),
            before,
            after,
        })
    }
}

type Signature = SmallVec<[u32; 6]>;

/// Each step with its task, and the nets of each task.
fn merge(steps: &Steps, nets: &Nets) -> (Vec<(u32, u32)>, Lists<u32>) {
    let (mut task_of_step, mut task_nets) = (Vec::with_capacity(steps.len()), Lists::default());
    let mut known: FxHashMap<(Signature, u32), u32> = FxHashMap::default();
    for step in 0..steps.len() {
        let net = |atom: Atom| nets.of_atom[atom.index()];
        let mut signature: Signature = steps.mentions(step).map(net).collect();
        signature.sort_unstable();
        signature.dedup();
        let (mut task, head) = (task_nets.len() as u32, steps.effects[step][0].head);
        let has_one_head = steps.effects[step].iter().all(|it| net(it.head) == net(head));
        if !steps.guards[step].is_empty() && !steps.is_fluid[head.index()] && has_one_head {
            task = *known.entry((signature.clone(), net(head))).or_insert(task);
        }
        if task as usize == task_nets.len() {
            task_nets.push(signature);
        }
        task_of_step.push((task, step as u32));
    }
    (task_of_step, task_nets)
}

fn uses(steps: &Steps, task_steps: &Lists<u32>, task_nets: &Lists<u32>) -> Lists<Use> {
    let mut uses = Lists::default();
    for task in 0..task_nets.len() {
        let effects = || task_steps[task].iter().flat_map(|step| &steps.effects[*step as usize]);
        uses.push(task_nets[task].iter().map(|net| {
            if !steps.is_fluid[*net as usize] {
                return Use { reads: true, writes: true };
            }
            let writes = effects().any(|effect| effect.head.0 == *net);
            Use { reads: !writes || effects().any(|it| it.source == Some(Atom(*net))), writes }
        }));
    }
    uses
}

/// The number of tasks with the barriers added, and pairs of a task and one that must follow it.
fn precedence(
    steps: &Steps,
    nets: &Nets,
    task_of_step: &[(u32, u32)],
    mut count: usize,
) -> (usize, Vec<(u32, u32)>) {
    let unit = |atom: Atom| steps.components[nets.of_atom[atom.index()] as usize];
    let (mut reads, mut writes, mut feeds) = (Vec::new(), Vec::new(), Vec::new());
    for (task, step) in task_of_step.iter().map(|(task, step)| (*task, *step as usize)) {
        let is_written = |it: u32| steps.effects[step].iter().any(|effect| unit(effect.head) == it);
        let guards = steps.guard_atoms(step).filter(|it| {
            // In a cycle that is not linear, a guard is never settled first.
            !(steps.is_fluid[it.index()] && is_written(unit(*it)))
        });
        reads.extend(guards.map(|atom| (unit(atom), task)));
    }
    if reads.is_empty() {
        return (count, reads);
    }
    for (task, step) in task_of_step.iter().map(|(task, step)| (*task, *step as usize)) {
        for effect in &steps.effects[step] {
            writes.push((unit(effect.head), task));
            let source = effect.source.map(unit).filter(|source| *source != unit(effect.head));
            feeds.extend(source.map(|source| (unit(effect.head), source)));
        }
    }
    let [readers, writers, feeders] =
        [reads, writes, feeds].map(|pairs| Lists::grouped(steps.atom_count(), &pairs));
    let distinct = |tasks: &[u32]| {
        let mut tasks = Signature::from_slice(tasks);
        tasks.sort_unstable();
        tasks.dedup();
        tasks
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
            writers = Signature::from_slice(&[barrier(unit, &mut unbuilt)]);
        }
        edges.extend(writers.iter().flat_map(|writer| readers.iter().map(|it| (*writer, *it))));
    }
    while let Some((unit, task)) = unbuilt.pop() {
        edges.extend(distinct(&writers[unit]).iter().map(|writer| (*writer, task)));
        for feeder in distinct(&feeders[unit]) {
            edges.push((barrier(feeder as usize, &mut unbuilt), task));
        }
    }
    (count, edges)
}

/// A topological order, if there is one.
fn sorted(before: &Lists<u32>, after: &Lists<u32>) -> Option<Vec<u32>> {
    let mut waiting: Vec<u32> = (0..before.len()).map(|task| before[task].len() as u32).collect();
    let mut order: Vec<u32> =
        (0..before.len() as u32).filter(|task| waiting[*task as usize] == 0).collect();
    let mut next = 0;
    while let Some(&task) = order.get(next) {
        for later in &after[task as usize] {
            waiting[*later as usize] -= 1;
            order.extend((waiting[*later as usize] == 0).then_some(*later));
        }
        next += 1;
    }
    (order.len() == before.len()).then_some(order)
}
