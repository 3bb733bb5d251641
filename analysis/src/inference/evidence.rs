//! Observations that contradict each other, and observations that add nothing.

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::{self, Problem};

use super::work::Work;

/// Checking one observation costs a compilation, so larger sets are only checked for repeats.
const MOST_CHECKED: usize = 24;

/// Observations that together leave no world.
pub(super) struct Conflict {
    /// In order, and minimal unless the budget ran out.
    pub(super) observations: Vec<usize>,
    /// The evidence is known to be possible only before this one.
    pub(super) fatal: usize,
}

/// The conflict in a problem, if compiling proved that there is one.
pub(super) fn conflict(work: &Work, budget: &Budget) -> Option<Conflict> {
    work.compiled().filter(|compiled| !compiled.is_consistent())?;
    let minimal = work.conflict.get().or_else(|| {
        let found = compile::conflict(&work.problem, budget).ok()?;
        Some(work.conflict.get_or_init(|| found))
    });
    Some(match minimal {
        Some(minimal) => Conflict { observations: minimal.clone(), fatal: *minimal.last()? },
        None => Conflict { observations: (0..work.problem.evidence.len()).collect(), fatal: 0 },
    })
}

/// Observations that can all be left out together without changing any answer, as far as the
/// budget allows finding them. `in_order` lets only earlier observations imply later ones.
pub(super) fn redundant<'a>(work: &'a Work, in_order: bool, budget: &Budget) -> &'a [usize] {
    work.redundant.get_or_init(|| {
        let Problem { evidence, .. } = &*work.problem;
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut kept, mut redundant): (Vec<_>, Vec<_>) =
            (0..evidence.len()).partition(|it| seen.insert(evidence[*it]));
        for position in (0..kept.len()).rev().filter(|_| seen.len() <= MOST_CHECKED) {
            let later = if in_order { &[] } else { &kept[position + 1..] };
            match is_implied(
                &work.problem,
                kept[position],
                &[&kept[..position], later].concat(),
                budget,
            ) {
                Ok(true) => redundant.push(kept.remove(position)),
                Ok(false) => {}
                Err(_) => break,
            }
        }
        redundant
    })
}

fn is_implied(
    problem: &Problem,
    observation: usize,
    others: &[usize],
    budget: &Budget,
) -> Result<bool, Stop> {
    let mut denied: Vec<_> = others.iter().map(|other| problem.evidence[*other]).collect();
    denied.push(!problem.evidence[observation]);
    for group in compile::split(&problem.logic, &[], &denied) {
        if group.evidence.contains(&others.len()) {
            return Ok(!compile::compile(&group.problem, budget)?.is_consistent());
        }
    }
    Ok(false)
}
