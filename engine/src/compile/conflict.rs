//! Finds a minimal set of observations that no world agrees with.

use super::compilation::compile;
use super::problem::{Cutter, Problem};
use crate::budget::{Budget, Stop};

/// The positions of a minimal clash, in order. The last is the first observation that leaves no
/// world. Empty if the evidence is possible.
pub fn conflict(problem: &Problem, budget: &Budget) -> Result<Vec<usize>, Stop> {
    let mut cutter = Cutter::of(problem);
    let mut clashes = |evidence: Vec<usize>| {
        Ok(!compile(&cutter.cut(Vec::new(), evidence).problem, budget)?.is_consistent())
    };
    let count = problem.evidence.len();
    let length = least(count + 1, |length| clashes((0..length).collect()))?;
    if length > count {
        return Ok(Vec::new());
    }
    // All of `clash` is needed, and it clashes together with the observations in `open`.
    let (mut clash, mut open) = (vec![length - 1], 0..length - 1);
    let mut from_start = false;
    while !open.is_empty() {
        let with = |taken: usize| {
            let part = if from_start {
                open.start..open.start + taken
            } else {
                open.end - taken..open.end
            };
            let mut evidence: Vec<usize> = clash.iter().copied().chain(part).collect();
            evidence.sort_unstable();
            evidence
        };
        let taken = least(open.len(), |taken| clashes(with(taken)))?;
        let Some(others) = taken.checked_sub(1) else { break };
        let (needed, rest) = match from_start {
            true => (open.start + others, open.start..open.start + others),
            false => (open.end - taken, open.end - others..open.end),
        };
        clash.push(needed);
        (open, from_start) = (rest, !from_start);
    }
    clash.sort_unstable();
    Ok(clash)
}

/// The least number below `limit` that passes a monotone test, or else `limit`.
/// Small numbers are tried first, since they are the cheapest.
fn least(limit: usize, mut test: impl FnMut(usize) -> Result<bool, Stop>) -> Result<usize, Stop> {
    let (mut low, mut high) = (0, limit);
    while low < high {
        let middle = (2 * low).min(low.midpoint(high));
        if test(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}
