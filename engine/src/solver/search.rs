//! Branch and bound: the best joint value of some variables, or the best found in time.
//!
//! A node fixes some variables. One look at it bounds every way of every free variable at once, so
//! the ways that cannot beat the best so far are struck out, a variable with one way left is
//! fixed, and only then does the search branch. A look at a full assignment tells the value of each
//! single change, so the search also climbs from every new best.
//!
//! With `a` and `b` free, a best of 5, and the bounds 4 and 9 for `a` and 7 and 8 for `b`, it fixes
//! `a` to its second way without branching (Land and Doig, "An automatic method of solving discrete
//! programming problems", 1960).

use crate::budget::{Budget, Stop};
use crate::real::Real;

/// Values closer than this share of their size are a tie, since counting is no more precise.
const TIE: f64 = 1e-12;
/// About a millisecond.
const FIRST_TURN: u64 = 1 << 15;

/// For each variable its way, if that is fixed.
pub(super) type Partial = [Option<usize>];

/// Upper bounds on the value of completing a [`Partial`]. `None` is for what is not allowed.
///
/// Once every variable is fixed they are exact, and `ways` tells of each single change.
#[derive(Clone)]
pub(super) struct UpperBounds {
    pub(super) value: Option<Real>,
    /// For each way of each variable. One that another is at least as good as may be `None`.
    pub(super) ways: Vec<Vec<Option<Real>>>,
}

/// What a search maximises.
pub(super) trait Objective {
    /// Counts its steps on `budget`, but finishes even if that runs out.
    fn bounds(&mut self, fixed: &Partial, budget: &Budget) -> UpperBounds;
}

pub(super) struct Best {
    pub(super) ways: Vec<usize>,
    pub(super) value: Real,
    /// The value after each single change.
    pub(super) changes: Vec<Vec<Option<Real>>>,
}

struct SearchNode {
    fixed: Vec<Option<usize>>,
    bound: Real,
}

pub(super) struct BranchAndBound<O> {
    pub(super) objective: O,
    pub(super) best: Option<Best>,
    /// The next is last.
    open: Vec<SearchNode>,
}

/// Gives independent searches ever longer turns, until all have ended or the budget has.
pub(super) fn by_turns<T>(
    searches: &mut [T],
    budget: &Budget,
    run: impl Fn(&mut T, u64) -> Result<(), Stop>,
) {
    let (mut open, mut steps) = (searches.iter_mut().collect::<Vec<_>>(), FIRST_TURN);
    while !open.is_empty() && budget.check().is_ok() {
        open.retain_mut(|it| matches!(run(it, steps), Err(Stop::Steps | Stop::Time)));
        steps = steps.saturating_mul(2);
    }
}

/// Whether `value` is more than `other`, beyond rounding.
pub(super) fn exceeds(value: Real, other: Real) -> bool {
    value > other + other.abs() * Real::from(TIE)
}

impl<O: Objective> BranchAndBound<O> {
    /// Starts from a `guess`, which stays the best unless something beats it.
    pub(super) fn new(mut objective: O, guess: &[usize], budget: &Budget) -> Self {
        let fixed = vec![None; guess.len()];
        let root = objective.bounds(&fixed, budget).value.map(|bound| SearchNode { fixed, bound });
        let mut search = Self { objective, best: None, open: root.into_iter().collect() };
        search.visit(guess.iter().copied().map(Some).collect(), None, budget);
        search
    }

    /// The most that any assignment can be worth, unless the best is proved.
    pub(super) fn upper(&self) -> Option<Real> {
        self.open.iter().map(|it| it.bound).filter(|it| self.is_promising(*it)).max()
    }

    /// Ends the search, as another method has proved that `better`, or else the best, is not beaten.
    pub(super) fn settle(&mut self, better: Option<Vec<usize>>, budget: &Budget) {
        if let Some(ways) = better {
            self.visit(ways.into_iter().map(Some).collect(), None, budget);
        }
        self.open.clear();
    }

    pub(super) fn run(&mut self, budget: &Budget) -> Result<(), Stop> {
        while let Some(&SearchNode { bound, ref fixed }) = self.open.last() {
            let is_promising = self.is_promising(bound);
            if is_promising {
                budget.check()?;
                budget.hold(self.open.len() * size_of_val(&fixed[..]))?;
            }
            if let Some(node) = self.open.pop().filter(|_| is_promising) {
                self.visit(node.fixed, Some(bound), budget);
            }
        }
        Ok(())
    }

    fn is_promising(&self, bound: Real) -> bool {
        self.best.as_ref().is_none_or(|best| exceeds(bound, best.value))
    }

    fn visit(&mut self, fixed: Vec<Option<usize>>, inherited: Option<Real>, budget: &Budget) {
        let bounds = self.objective.bounds(&fixed, budget);
        match fixed.iter().copied().collect::<Option<Vec<_>>>() {
            Some(ways) => self.climb(ways, bounds),
            None => {
                let Some(bound) = bounds.value else { return };
                self.branch(fixed, inherited.map_or(bound, |it| it.min(bound)), &bounds.ways);
            }
        }
    }

    /// Keeps a full assignment if it is the best, and queues its best single change if that is.
    fn climb(&mut self, ways: Vec<usize>, UpperBounds { value, ways: changes }: UpperBounds) {
        let each = changes.iter().enumerate().flat_map(|(variable, values)| {
            values.iter().enumerate().filter_map(move |(way, it)| Some(((*it)?, variable, way)))
        });
        let change = each.filter(|(_, variable, way)| ways[*variable] != *way).max();
        let mut fixed: Vec<_> = ways.iter().copied().map(Some).collect();
        if let Some(value) = value.filter(|it| self.is_promising(*it)) {
            self.best = Some(Best { ways, value, changes });
        } else if self.best.is_some() {
            return;
        }
        if let Some((bound, variable, way)) = change.filter(|it| self.is_promising(it.0)) {
            fixed[variable] = Some(way);
            self.open.push(SearchNode { fixed, bound });
        }
    }

    fn branch(
        &mut self,
        mut fixed: Vec<Option<usize>>,
        mut bound: Real,
        ways: &[Vec<Option<Real>>],
    ) {
        let (mut is_narrowed, mut clearest) = (false, None::<(usize, Vec<(Real, usize)>)>);
        for (variable, own) in fixed.iter_mut().enumerate().filter(|it| it.1.is_none()) {
            let allowed =
                ways[variable].iter().zip(0..).filter_map(|(it, way)| Some(((*it)?, way)));
            let mut left: Vec<_> = allowed.filter(|it| self.is_promising(it.0)).collect();
            left.sort_by_key(|it| std::cmp::Reverse(it.0));
            let Some(&(most, way)) = left.first() else { return };
            bound = bound.min(most);
            if left.len() == 1 {
                (*own, is_narrowed) = (Some(way), true);
            } else if clearest.as_ref().is_none_or(|(_, other)| left[1].0 < other[1].0) {
                // Its second best way is the nearest to being struck out.
                clearest = Some((variable, left));
            }
        }
        let Some((variable, left)) = clearest.filter(|_| !is_narrowed) else {
            return self.open.push(SearchNode { fixed, bound });
        };
        for (own, way) in left.into_iter().rev() {
            fixed[variable] = Some(way);
            self.open.push(SearchNode { fixed: fixed.clone(), bound: own.min(bound) });
        }
    }
}
