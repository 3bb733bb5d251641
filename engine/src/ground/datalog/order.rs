//! Orders the goals of a join by the sizes of their relations, whatever order they were written in.

use super::relation::Relations;
use crate::ground::index::{Index, Instruction, Opcode};
use crate::ground::terms::TermId;

#[derive(Clone, Copy)]
pub(super) struct JoinGoal {
    pub(super) instruction: Instruction,
    /// Whether it matches only the tuples of the latest round.
    pub(super) is_recent: bool,
}

/// Tries each goal first, and after it always the one that is likely to match the fewest tuples.
pub(super) fn cheapest(
    index: &Index,
    goals: &[JoinGoal],
    relations: &mut Relations,
) -> Vec<JoinGoal> {
    let starting_with = |first| {
        let (mut left, mut order, mut bound) = (goals.to_vec(), Vec::new(), Vec::new());
        let (mut derivations, mut cost) = (1.0, 0.0);
        while !left.is_empty() {
            let ranks = if order.is_empty() { first..first + 1 } else { 0..left.len() };
            let fanouts = ranks.map(|it| (it, fanout(index, left[it], &bound, relations)));
            let Some((next, fanout)) = fanouts.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            cost += derivations * (1.0 + fanout);
            derivations *= fanout;
            bound.extend(index.terms.variables(left[next].instruction.goal));
            order.push(left.remove(next));
        }
        (cost, order)
    };
    let firsts = (0..goals.len()).filter(|&it| is_ready(index, goals[it], &[]));
    firsts.map(starting_with).min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |it| it.1)
}

/// A bit for each of `arguments` that is ground or among the `bound` variables.
pub(super) fn bound_mask(arguments: &[TermId], bound: &[u32]) -> u32 {
    let is_bound = |it: &TermId| it.as_variable().is_none_or(|it| bound.contains(&it));
    arguments.iter().zip(0..u32::BITS).map(|(it, column)| u32::from(is_bound(it)) << column).sum()
}

/// A test waits for its variables.
fn is_ready(index: &Index, goal: JoinGoal, bound: &[u32]) -> bool {
    let tested = index.tested_variables(&goal.instruction);
    tested.is_none_or(|tested| index.terms.variables(tested).all(|it| bound.contains(&it)))
}

/// About how many derivations a goal turns one into.
fn fanout(index: &Index, goal: JoinGoal, bound: &[u32], relations: &mut Relations) -> f64 {
    /// The share of derivations that a test is taken to let through.
    const PASSING: f64 = 0.5;
    match goal.instruction.operation {
        _ if !is_ready(index, goal, bound) => f64::INFINITY,
        Opcode::Call(callee) => {
            let relation = &mut relations[callee];
            let arguments = index.terms.arguments(goal.instruction.goal);
            let mask = bound_mask(arguments, bound);
            let share = if goal.is_recent {
                relation.recent_count() as f64 / relation.len() as f64
            } else {
                1.0
            };
            // Real columns are seldom independent: what a join looks up tends to be there.
            let least = if mask.count_ones() as usize == arguments.len() { PASSING } else { 1.0 };
            share * relation.fanout(mask).max(least)
        }
        _ => PASSING,
    }
}
