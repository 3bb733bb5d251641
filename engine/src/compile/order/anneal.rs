//! Improves an order by moving one task at a time.

use super::tasks::Tasks;
use crate::budget::{Budget, Stop};

/// The farthest that a task moves at once.
const REACH: usize = 48;

/// Simulated annealing on the sum of 2^width, for about `effort` steps.
///
/// A move is accepted if it costs less than a random allowance, which starts near the cost of an
/// average task and falls to nothing.
pub(super) fn anneal(
    tasks: &Tasks,
    order: &[u32],
    effort: usize,
    rng: &mut fastrand::Rng,
    budget: &Budget,
) -> Result<Vec<u32>, Stop> {
    let mut annealer = Annealer::new(tasks, order);
    let mut spent = 0;
    while spent < effort && order.len() > 1 {
        let heat = 1.0 - spent as f64 / effort as f64;
        let allowance = 1.5 * heat * heat * annealer.total / order.len() as f64;
        let work = annealer.try_move(rng.usize(..order.len()), allowance, rng);
        budget.spend(work)?;
        spent += work;
    }
    Ok(annealer.order)
}

struct Annealer<'a> {
    tasks: &'a Tasks,
    order: Vec<u32>,
    positions: Vec<u32>,
    /// 2^width before each position, and at the end.
    costs: Vec<f64>,
    total: f64,
    /// 2^weight of each net.
    factors: Vec<f64>,
    /// For each net of the moving task, its factor and the span of its other tasks.
    spans: Vec<(f64, u32, u32)>,
    changed: Vec<f64>,
}

impl<'a> Annealer<'a> {
    fn new(tasks: &'a Tasks, order: &[u32]) -> Self {
        let mut positions = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(task, position)| positions[*task as usize] = position);
        let widths = std::iter::once(0.0).chain(tasks.widths(order));
        let costs: Vec<f64> = widths.map(f64::exp2).collect();
        Self {
            tasks,
            order: order.to_vec(),
            positions,
            total: costs.iter().sum(),
            costs,
            factors: tasks.weights.iter().map(|weight| f64::from(*weight).exp2()).collect(),
            spans: Vec::new(),
            changed: Vec::new(),
        }
    }

    /// Slides the task at `from` one way, to the place that is cheapest after some noise.
    /// Returns the work that it took.
    fn try_move(&mut self, from: usize, allowance: f64, rng: &mut fastrand::Rng) -> usize {
        let (task, is_later) = (self.order[from] as usize, rng.bool());
        let barriers = if is_later { &self.tasks.after[task] } else { &self.tasks.before[task] };
        let gaps = barriers.iter().map(|it| from.abs_diff(self.positions[*it as usize] as usize));
        let room = if is_later { self.order.len() - 1 - from } else { from };
        let room = gaps.map(|gap| gap - 1).fold(room, usize::min).min(rng.usize(1..=REACH));
        if room == 0 {
            return 1;
        }
        let work = self.find_spans(task);
        self.changed.clear();
        let (mut change, mut best) = (0.0, (0.0, 0, 0.0));
        for distance in 1..=room {
            // The cut that the task crosses, and the one that this takes the place of.
            let (crossed, replaced) = match is_later {
                true => (from + distance + 1, from + distance),
                false => (from - distance, from - distance + 1),
            };
            let cost = self.cost_after_crossing(crossed, is_later);
            change += cost - self.costs[replaced];
            self.changed.push(cost);
            let felt = change - allowance * rng.f64();
            if felt <= best.0 {
                best = (felt, distance, change);
            }
        }
        self.slide(from, best.1, is_later);
        self.total += best.2;
        1 + (work + barriers.len() + room * 2) / 8
    }

    fn find_spans(&mut self, task: usize) -> usize {
        let mut work = 0;
        self.spans.clear();
        for net in self.tasks.nets[task].iter().map(|net| *net as usize) {
            let others = self.tasks.members[net].iter().filter(|other| **other as usize != task);
            let positions = others.map(|other| self.positions[*other as usize]);
            let (first, last) =
                positions.fold((u32::MAX, 0), |(first, last), at| (first.min(at), last.max(at)));
            if first <= last {
                self.spans.push((self.factors[net], first, last));
            }
            work += self.tasks.members[net].len();
        }
        work
    }

    /// The cost of the cut before position `cut` once the moving task is on its other side.
    fn cost_after_crossing(&self, cut: usize, is_later: bool) -> f64 {
        let (mut task_after, mut task_before) = (1.0, 1.0);
        for (factor, first, last) in &self.spans {
            task_after *= if (*first as usize) < cut { *factor } else { 1.0 };
            task_before *= if *last as usize >= cut { *factor } else { 1.0 };
        }
        self.costs[cut] * if is_later { task_after / task_before } else { task_before / task_after }
    }

    fn slide(&mut self, from: usize, distance: usize, is_later: bool) {
        let mut at = from;
        for cost in &self.changed[..distance] {
            let next = if is_later { at + 1 } else { at - 1 };
            self.order.swap(at, next);
            self.costs[at.max(next)] = *cost;
            for position in [at, next] {
                self.positions[self.order[position] as usize] = position as u32;
            }
            at = next;
        }
    }
}
