//! Orders that are built in one pass over the tasks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tasks::Tasks;
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

/// Which task goes first when two grow the frontier equally.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// The one that has been next to the frontier longest, which suits grids and layers.
    Oldest,
    /// The one that came next to it last, which suits trees and parallel paths.
    Newest,
}

/// A task that needs no more than this many others is placed on demand, so nothing waits for it.
const LIGHT: f32 = 5.0;

/// Roughly what a fluid atom adds to the frontier.
const FLUID_BITS: f32 = 2.0;

/// The tasks as seen from the start of the order, or from its end.
pub(super) struct View<'a> {
    tasks: &'a Tasks,
    before: &'a Lists<u32>,
    after: &'a Lists<u32>,
    is_backward: bool,
    /// How many tasks each one needs, itself included, with the shared ones counted again.
    needs: Vec<f32>,
    /// Likewise, how many need it.
    enables: Vec<f32>,
}

impl<'a> View<'a> {
    pub(super) fn new(tasks: &'a Tasks, is_backward: bool) -> Self {
        let earlier = cone_sizes(&tasks.before, tasks.sorted.iter());
        let later = cone_sizes(&tasks.after, tasks.sorted.iter().rev());
        let (before, after) = (&tasks.before, &tasks.after);
        match is_backward {
            false => Self { tasks, before, after, is_backward, needs: earlier, enables: later },
            true => Self {
                tasks,
                before: after,
                after: before,
                is_backward,
                needs: later,
                enables: earlier,
            },
        }
    }

    /// Each task right after what it needs, the largest need first.
    pub(super) fn depth_first(&self) -> Vec<u32> {
        self.oriented(self.post_order())
    }

    /// Keeps placing the task next to the frontier that grows it least.
    pub(super) fn greedy(
        &self,
        tie: Tie,
        start: Option<u32>,
        budget: &Budget,
    ) -> Result<Vec<u32>, Stop> {
        let mut greedy = Greedy::new(self, tie);
        let start = start.filter(|task| greedy.waiting[*task as usize] == 0);
        let fallback = std::iter::once_with(|| self.post_order()).flatten();
        let mut fallback = start.into_iter().chain(fallback);
        let (mut placed, mut pulled) = (Placed::new(self.tasks.len()), 0);
        while pulled < self.tasks.len() {
            let task = greedy.best().or_else(|| fallback.next()).expect("some task is left");
            self.pull(task, &mut placed);
            for task in &placed.order[pulled..] {
                budget.spend(greedy.place(*task as usize))?;
            }
            pulled = placed.order.len();
        }
        Ok(self.oriented(placed.order))
    }

    fn oriented(&self, mut order: Vec<u32>) -> Vec<u32> {
        if self.is_backward {
            order.reverse();
        }
        order
    }

    fn post_order(&self) -> Vec<u32> {
        let all = 0..self.tasks.len() as u32;
        let mut last: Vec<u32> = all.filter(|task| self.after[*task as usize].is_empty()).collect();
        last.sort_by_key(|task| Reverse(self.needs[*task as usize].to_bits()));
        let mut placed = Placed::new(self.tasks.len());
        last.into_iter().for_each(|task| self.pull(task, &mut placed));
        placed.order
    }

    /// Places `task` after all that it needs.
    fn pull(&self, task: u32, Placed { order, is_placed, stack }: &mut Placed) {
        stack.push(task);
        while let Some(&task) = stack.last() {
            let height = stack.len();
            if !is_placed[task as usize] {
                stack.extend(
                    self.before[task as usize].iter().filter(|it| !is_placed[**it as usize]),
                );
                stack[height..].sort_by_key(|task| self.needs[*task as usize].to_bits());
            }
            if stack.len() == height {
                stack.pop();
                if !std::mem::replace(&mut is_placed[task as usize], true) {
                    order.push(task);
                }
            }
        }
    }
}

/// Long chains of diamonds overflow any sum, so large cones are compared by their depth.
fn cone_sizes<'a>(edges: &Lists<u32>, order: impl Iterator<Item = &'a u32>) -> Vec<f32> {
    let mut sizes = vec![1.0; edges.len()];
    for task in order.map(|task| *task as usize) {
        let parts = || edges[task].iter().map(|other| sizes[*other as usize]);
        let largest = parts().fold(0.0, f32::max);
        sizes[task] = 1.0 + if largest < 1e4 { parts().sum() } else { largest };
    }
    sizes
}

struct Placed {
    order: Vec<u32>,
    is_placed: Vec<bool>,
    stack: Vec<u32>,
}

impl Placed {
    fn new(count: usize) -> Self {
        Self { order: Vec::with_capacity(count), is_placed: vec![false; count], stack: Vec::new() }
    }
}

/// Growth, then the tie, then how much depends on the task, so that large subtrees come last.
type Key = (i32, i32, u32);

struct Greedy<'a> {
    view: &'a View<'a>,
    tie: Tie,
    time: i32,
    /// How many tasks that are not light each one still waits for.
    waiting: Vec<u32>,
    /// When each task came next to the frontier; 0 if it has not, and -1 once it is placed.
    touched: Vec<i32>,
    /// How many tasks of each net are not placed.
    left: Vec<u32>,
    candidates: BinaryHeap<Reverse<(Key, u32)>>,
}

impl<'a> Greedy<'a> {
    fn new(view: &'a View<'a>, tie: Tie) -> Self {
        let tasks = view.tasks;
        let heavy = |task| view.before[task].iter().filter(|it| view.needs[**it as usize] > LIGHT);
        Self {
            view,
            tie,
            time: 0,
            waiting: (0..tasks.len()).map(|task| heavy(task).count() as u32).collect(),
            touched: vec![0; tasks.len()],
            left: (0..tasks.members.len()).map(|net| tasks.members[net].len() as u32).collect(),
            candidates: BinaryHeap::new(),
        }
    }

    /// Keys only ever improve, so the first entry for a task is its current one.
    fn best(&mut self) -> Option<u32> {
        let tasks = std::iter::from_fn(|| self.candidates.pop()).map(|entry| entry.0.1);
        tasks.into_iter().find(|task| self.touched[*task as usize] >= 0)
    }

    /// Returns the work that it took.
    fn place(&mut self, task: usize) -> usize {
        let View { tasks, after, needs, .. } = self.view;
        let mut work = 1;
        self.time += 1;
        self.touched[task] = -1;
        tasks.nets[task].iter().for_each(|net| self.left[*net as usize] -= 1);
        if needs[task] > LIGHT {
            for later in after[task].iter().map(|later| *later as usize) {
                self.waiting[later] -= 1;
                if self.touched[later] > 0 || tasks.nets[later].is_empty() {
                    self.offer(later);
                }
            }
        }
        for net in tasks.nets[task].iter().map(|net| *net as usize) {
            let (left, members) = (self.left[net] as usize, &tasks.members[net]);
            if left == 1 || left + 1 == members.len() {
                work += members.len();
                members.iter().for_each(|other| self.touch(*other as usize));
            }
        }
        work
    }

    fn touch(&mut self, task: usize) {
        match (self.touched[task], self.tie) {
            (..0, _) => return,
            (0, _) | (_, Tie::Newest) => self.touched[task] = self.time,
            _ => {}
        }
        self.offer(task);
    }

    fn offer(&mut self, task: usize) {
        if self.waiting[task] > 0 {
            return;
        }
        let tasks = self.view.tasks;
        let growth = |net: &u32| {
            let (left, weight) = (self.left[*net as usize], tasks.weights[*net as usize]);
            let opens = left as usize == tasks.members[*net as usize].len();
            (weight.unwrap_or(FLUID_BITS) * 8.0) as i32 * (i32::from(opens) - i32::from(left == 1))
        };
        let key = match tasks.nets[task] {
            [] => (i32::MIN, 0, 0),
            ref nets => (
                nets.iter().map(growth).sum(),
                if self.tie == Tie::Oldest { self.touched[task] } else { -self.touched[task] },
                self.view.enables[task].to_bits(),
            ),
        };
        self.candidates.push(Reverse((key, task as u32)));
    }
}

/// The task that is the most nets away from `start`.
pub(super) fn farthest(tasks: &Tasks, start: u32) -> u32 {
    let mut is_crossed = vec![false; tasks.members.len()];
    let mut is_reached = vec![false; tasks.len()];
    let (mut queue, mut next) = (vec![start], 0);
    let is_new = |flags: &mut [bool], at: u32| !std::mem::replace(&mut flags[at as usize], true);
    while let Some(&task) = queue.get(next) {
        for net in tasks.nets[task as usize].iter().filter(|net| is_new(&mut is_crossed, **net)) {
            let members = tasks.members[*net as usize].iter();
            queue.extend(members.filter(|task| is_new(&mut is_reached, **task)));
        }
        next += 1;
    }
    queue[next - 1]
}
