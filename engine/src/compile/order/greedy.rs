//! Orders that are built in one pass over the factors.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::factors::FactorGraph;
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

/// Which factor goes first when two grow the frontier equally.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// The one that has been next to the frontier longest, which suits grids and layers.
    Oldest,
    /// The one that came next to it last, which suits trees and parallel paths.
    Newest,
}

/// A factor that needs no more than this many others is placed on demand, so nothing waits for it.
const LIGHT: f32 = 5.0;

/// Roughly what a recursive atom adds to the frontier.
const RECURSIVE_BITS: f32 = 2.0;

/// The factors as seen from the start of the order, or from its end.
pub(super) struct DirectedView<'a> {
    factors: &'a FactorGraph,
    before: &'a Lists<u32>,
    after: &'a Lists<u32>,
    is_backward: bool,
    /// How many factors each one needs, itself included, with the shared ones counted again.
    needs: Vec<f32>,
    /// Likewise, how many need it.
    enables: Vec<f32>,
}

impl<'a> DirectedView<'a> {
    pub(super) fn new(factors: &'a FactorGraph, is_backward: bool) -> Self {
        let earlier = cone_sizes(&factors.before, factors.sorted.iter());
        let later = cone_sizes(&factors.after, factors.sorted.iter().rev());
        let (before, after) = (&factors.before, &factors.after);
        match is_backward {
            false => Self { factors, before, after, is_backward, needs: earlier, enables: later },
            true => Self {
                factors,
                before: after,
                after: before,
                is_backward,
                needs: later,
                enables: earlier,
            },
        }
    }

    /// Each factor right after what it needs, the largest need first.
    pub(super) fn depth_first(&self) -> Vec<u32> {
        self.oriented(self.post_order())
    }

    /// Keeps placing the factor next to the frontier that grows it least.
    pub(super) fn greedy(
        &self,
        tie: Tie,
        start: Option<u32>,
        budget: &Budget,
    ) -> Result<Vec<u32>, Stop> {
        let mut greedy = Greedy::new(self, tie);
        let start = start.filter(|factor| greedy.waiting[*factor as usize] == 0);
        let fallback = std::iter::once_with(|| self.post_order()).flatten();
        let mut fallback = start.into_iter().chain(fallback);
        let (mut placed, mut pulled) = (Placed::new(self.factors.len()), 0);
        while pulled < self.factors.len() {
            let factor = greedy.best().or_else(|| fallback.next()).expect("some factor is left");
            self.pull(factor, &mut placed);
            for factor in &placed.order[pulled..] {
                budget.spend(greedy.place(*factor as usize))?;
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
        let all = 0..self.factors.len() as u32;
        let mut last: Vec<u32> =
            all.filter(|factor| self.after[*factor as usize].is_empty()).collect();
        last.sort_by_key(|factor| Reverse(self.needs[*factor as usize].to_bits()));
        let mut placed = Placed::new(self.factors.len());
        last.into_iter().for_each(|factor| self.pull(factor, &mut placed));
        placed.order
    }

    /// Places `factor` after all that it needs.
    fn pull(&self, factor: u32, Placed { order, is_placed, stack }: &mut Placed) {
        stack.push(factor);
        while let Some(&factor) = stack.last() {
            let height = stack.len();
            if !is_placed[factor as usize] {
                stack.extend(
                    self.before[factor as usize].iter().filter(|it| !is_placed[**it as usize]),
                );
                stack[height..].sort_by_key(|factor| self.needs[*factor as usize].to_bits());
            }
            if stack.len() == height {
                stack.pop();
                if !std::mem::replace(&mut is_placed[factor as usize], true) {
                    order.push(factor);
                }
            }
        }
    }
}

/// Long chains of diamonds overflow any sum, so large cones are compared by their depth.
fn cone_sizes<'a>(edges: &Lists<u32>, order: impl Iterator<Item = &'a u32>) -> Vec<f32> {
    let mut sizes = vec![1.0; edges.len()];
    for factor in order.map(|factor| *factor as usize) {
        let parts = || edges[factor].iter().map(|other| sizes[*other as usize]);
        let largest = parts().fold(0.0, f32::max);
        sizes[factor] = 1.0 + if largest < 1e4 { parts().sum() } else { largest };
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

/// Growth, then the tie, then how much depends on the factor, so that large subtrees come last.
type PlacingKey = (i32, i32, u32);

struct Greedy<'a> {
    view: &'a DirectedView<'a>,
    tie: Tie,
    time: i32,
    /// How many factors that are not light each one still waits for.
    waiting: Vec<u32>,
    /// When each factor came next to the frontier; 0 if it has not, and -1 once it is placed.
    touched: Vec<i32>,
    /// How many factors of each variable are not placed.
    left: Vec<u32>,
    candidates: BinaryHeap<Reverse<(PlacingKey, u32)>>,
}

impl<'a> Greedy<'a> {
    fn new(view: &'a DirectedView<'a>, tie: Tie) -> Self {
        let factors = view.factors;
        let heavy =
            |factor| view.before[factor].iter().filter(|it| view.needs[**it as usize] > LIGHT);
        Self {
            view,
            tie,
            time: 0,
            waiting: (0..factors.len()).map(|factor| heavy(factor).count() as u32).collect(),
            touched: vec![0; factors.len()],
            left: (0..factors.members.len())
                .map(|variable| factors.members[variable].len() as u32)
                .collect(),
            candidates: BinaryHeap::new(),
        }
    }

    /// Keys only ever improve, so the first entry for a factor is its current one.
    fn best(&mut self) -> Option<u32> {
        let factors = std::iter::from_fn(|| self.candidates.pop()).map(|entry| entry.0.1);
        factors.into_iter().find(|factor| self.touched[*factor as usize] >= 0)
    }

    /// Returns the work that it took.
    fn place(&mut self, factor: usize) -> usize {
        let DirectedView { factors, after, needs, .. } = self.view;
        let mut work = 1;
        self.time += 1;
        self.touched[factor] = -1;
        factors.variables[factor].iter().for_each(|variable| self.left[*variable as usize] -= 1);
        if needs[factor] > LIGHT {
            for later in after[factor].iter().map(|later| *later as usize) {
                self.waiting[later] -= 1;
                if self.touched[later] > 0 || factors.variables[later].is_empty() {
                    self.offer(later);
                }
            }
        }
        for variable in factors.variables[factor].iter().map(|variable| *variable as usize) {
            let (left, members) = (self.left[variable] as usize, &factors.members[variable]);
            if left == 1 || left + 1 == members.len() {
                work += members.len();
                members.iter().for_each(|other| self.touch(*other as usize));
            }
        }
        work
    }

    fn touch(&mut self, factor: usize) {
        match (self.touched[factor], self.tie) {
            (..0, _) => return,
            (0, _) | (_, Tie::Newest) => self.touched[factor] = self.time,
            _ => {}
        }
        self.offer(factor);
    }

    fn offer(&mut self, factor: usize) {
        if self.waiting[factor] > 0 {
            return;
        }
        let factors = self.view.factors;
        let growth = |variable: &u32| {
            let (left, weight) =
                (self.left[*variable as usize], factors.weights[*variable as usize]);
            let opens = left as usize == factors.members[*variable as usize].len();
            (weight.unwrap_or(RECURSIVE_BITS) * 8.0) as i32
                * (i32::from(opens) - i32::from(left == 1))
        };
        let key = match factors.variables[factor] {
            [] => (i32::MIN, 0, 0),
            ref variables => (
                variables.iter().map(growth).sum(),
                if self.tie == Tie::Oldest { self.touched[factor] } else { -self.touched[factor] },
                self.view.enables[factor].to_bits(),
            ),
        };
        self.candidates.push(Reverse((key, factor as u32)));
    }
}

/// The factor that is the most variables away from `start`.
pub(super) fn farthest(factors: &FactorGraph, start: u32) -> u32 {
    let mut is_crossed = vec![false; factors.members.len()];
    let mut is_reached = vec![false; factors.len()];
    let (mut queue, mut next) = (vec![start], 0);
    let is_new = |flags: &mut [bool], at: u32| !std::mem::replace(&mut flags[at as usize], true);
    while let Some(&factor) = queue.get(next) {
        for variable in factors.variables[factor as usize]
            .iter()
            .filter(|variable| is_new(&mut is_crossed, **variable))
        {
            let members = factors.members[*variable as usize].iter();
            queue.extend(members.filter(|factor| is_new(&mut is_reached, **factor)));
        }
        next += 1;
    }
    queue[next - 1]
}
