//! Improves an order by moving one factor at a time.

use super::factors::FactorGraph;
use super::width::{self, Use};
use crate::budget::{Budget, Stop};
use crate::compile::sets::Lists;

/// The farthest that a factor moves at once.
const REACH: usize = 48;

/// For each phase: the power that states are raised to, its share of the effort, and the first
/// allowance in average cuts. Low powers flatten the peaks that would trap the search.
const PHASES: [(f32, f64, f64); 3] = [(0.15, 0.6, 8.0), (0.4, 0.25, 4.0), (1.0, 0.15, 4.0)];

/// Simulated annealing on the score, for about `effort` steps.
///
/// A move is accepted if it costs less than a random allowance, which shrinks to nothing.
pub(super) fn anneal(
    factors: &FactorGraph,
    order: &[u32],
    effort: u64,
    rng: &mut fastrand::Rng,
    budget: &Budget,
) -> Result<Vec<u32>, Stop> {
    let mut order = order.to_vec();
    for (power, share, heat) in PHASES {
        let mut annealer = Annealer::new(factors, &order, power);
        let (effort, mut spent) = (share * effort as f64, 0.0);
        while spent < effort && order.len() > 1 {
            let allowance = heat * (1.0 - spent / effort) * annealer.total / order.len() as f64;
            let work = annealer.try_move(rng.usize(..order.len()), allowance, rng);
            budget.spend(work)?;
            spent += work as f64;
        }
        order = annealer.order;
    }
    Ok(order)
}

struct Annealer<'a> {
    factors: &'a FactorGraph,
    power: f32,
    /// The states for each width in eighths of a bit, as far as they have been needed.
    states: Vec<f64>,
    order: Vec<u32>,
    positions: Vec<u32>,
    /// The frontier before each position and at the end, with its number of states.
    cuts: Vec<(f32, f64)>,
    total: f64,
    /// The factors of each variable, with how they use it.
    users: Lists<(u32, Use)>,
    /// The variables of the moving factor.
    spans: Vec<UseRange>,
    changed: Vec<(f32, f64)>,
}

/// A variable of the moving factor, with the range of positions of its other readers and writers.
struct UseRange {
    weight: Option<f32>,
    own: Use,
    reads: [u32; 2],
    writes: [u32; 2],
}

impl<'a> Annealer<'a> {
    fn new(factors: &'a FactorGraph, order: &[u32], power: f32) -> Self {
        let mut positions = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(factor, position)| positions[*factor as usize] = position);
        let widths = std::iter::once(0.0).chain(factors.widths(order));
        let cuts: Vec<_> = widths.map(|width| (width, width::states(power * width))).collect();
        let uses = |factor: &u32| {
            let factor = *factor;
            factors.uses(factor as usize).map(move |(variable, it)| (variable as u32, (factor, it)))
        };
        Self {
            factors,
            power,
            states: Vec::new(),
            order: order.to_vec(),
            positions,
            total: cuts.iter().map(|cut| cut.1).sum(),
            cuts,
            users: Lists::grouped(
                factors.members.len(),
                &order.iter().flat_map(uses).collect::<Vec<_>>(),
            ),
            spans: Vec::new(),
            changed: Vec::new(),
        }
    }

    /// Slides the factor at `from` one way, to the place that is cheapest after some noise.
    /// Returns the work that it took.
    fn try_move(&mut self, from: usize, allowance: f64, rng: &mut fastrand::Rng) -> usize {
        let (factor, is_later) = (self.order[from] as usize, rng.bool());
        let barriers =
            if is_later { &self.factors.after[factor] } else { &self.factors.before[factor] };
        let gaps = barriers.iter().map(|it| from.abs_diff(self.positions[*it as usize] as usize));
        let room = if is_later { self.order.len() - 1 - from } else { from };
        let room = gaps.map(|gap| gap - 1).fold(room, usize::min).min(rng.usize(1..=REACH));
        if room == 0 {
            return 1;
        }
        let work = self.find_spans(factor);
        self.changed.clear();
        let (mut change, mut best) = (0.0, (0.0, 0, 0.0));
        for distance in 1..=room {
            // The cut that the factor crosses, and the one that this takes the place of.
            let (crossed, replaced) = match is_later {
                true => (from + distance + 1, from + distance),
                false => (from - distance, from - distance + 1),
            };
            let width = self.width_after_crossing(crossed, is_later);
            let states = self.states(width);
            change += states - self.cuts[replaced].1;
            self.changed.push((width, states));
            let felt = change - allowance * rng.f64();
            if felt <= best.0 {
                best = (felt, distance, change);
            }
        }
        self.slide(from, best.1, is_later);
        self.total += best.2;
        1 + (work + barriers.len()) / 12 + room / 3
    }

    #[inline]
    fn states(&mut self, width: f32) -> f64 {
        let eighths = (8.0 * width) as usize;
        while self.states.len() <= eighths {
            self.states.push(width::states(self.power * self.states.len() as f32 / 8.0));
        }
        self.states[eighths]
    }

    fn find_spans(&mut self, factor: usize) -> usize {
        let mut work = 0;
        self.spans.clear();
        for (variable, own) in self.factors.uses(factor) {
            let none = [u32::MAX, 0];
            let mut span =
                UseRange { weight: self.factors.weights[variable], own, reads: none, writes: none };
            for (other, it) in self.users[variable].iter().filter(|user| user.0 as usize != factor)
            {
                let at = self.positions[*other as usize];
                let widen = |[first, end]: [u32; 2]| [first.min(at), end.max(at + 1)];
                span.reads = if it.reads { widen(span.reads) } else { span.reads };
                span.writes = if it.writes { widen(span.writes) } else { span.writes };
            }
            self.spans.push(span);
            work += self.users[variable].len();
        }
        work
    }

    /// The frontier before position `cut` once the moving factor is on its other side.
    fn width_after_crossing(&self, cut: usize, is_later: bool) -> f32 {
        let (mut width, cut) = (self.cuts[cut].0, cut as u32);
        for UseRange { weight, own, reads, writes } in &self.spans {
            let before = Use { reads: reads[0] < cut, writes: writes[0] < cut };
            let after = Use { reads: reads[1] > cut, writes: writes[1] > cut };
            let change = width::bits(*weight, before, after | *own)
                - width::bits(*weight, before | *own, after);
            width = if is_later { width + change } else { width - change };
        }
        width
    }

    fn slide(&mut self, from: usize, distance: usize, is_later: bool) {
        let mut at = from;
        for cut in &self.changed[..distance] {
            let next = if is_later { at + 1 } else { at - 1 };
            self.order.swap(at, next);
            self.cuts[at.max(next)] = *cut;
            for position in [at, next] {
                self.positions[self.order[position] as usize] = position as u32;
            }
            at = next;
        }
    }
}
