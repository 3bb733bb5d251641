//! Works a long sum out while its operands are found, so that derivations with equal parts merge.
//!
//! ```text
//! total(S) :- die(1, A), die(2, B), die(3, C), die(4, D), S is A + B + C + D.
//! ```
//!
//! As written this crosses all the dice. With `A + B` after the second and `A + B + C` after the
//! third, nothing reads the single dice again, and each goal is reached once for each partial sum.
//! A part that cannot be evaluated yet stays an expression, so errors arise where they would have.

use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyCompiler;
use crate::ground::index::{Opcode, Target};
use crate::ground::terms::TermId;
use crate::program::{Shape, Term};

/// With fewer operands, merging saves little.
const FEWEST_OPERANDS: usize = 4;

/// The parts of an expression that are worked out early.
struct PartialSums<'p> {
    /// The position of the goal that has the expression, and what that goal does.
    reader: usize,
    operation: Opcode,
    /// By the position of the goal that each follows.
    parts: FxHashMap<usize, Term<'p>>,
}

impl<'p> BodyCompiler<'_, 'p> {
    /// Compiles goals that follow one another.
    pub(super) fn sequence(&mut self, goals: &[Term<'p>]) {
        let (sums, mut latest) = (self.partial_sums(goals), None);
        for (position, &goal) in goals.iter().enumerate() {
            match &sums {
                Some(sums) if sums.reader == position => {
                    let term = self.import_with(goal, latest);
                    self.call(sums.operation, goal, Some(term));
                }
                _ => self.goal(goal, &goals[position + 1..]),
            }
            if let Some(&part) = sums.as_ref().and_then(|it| it.parts.get(&position)) {
                let (expression, value) = (self.import_with(part, latest), self.fresh());
                self.push_builtin("$early", &[expression, value], part);
                latest = Some((self.import(part), value));
            }
        }
    }

    /// `known` is a part of the term, with the variable that stands for it.
    fn import_with(&mut self, term: Term<'p>, known: Option<(TermId, TermId)>) -> TermId {
        let term = self.import(term);
        let Some((known, value)) = known else { return term };
        self.terms().rewrite(term, |terms, part| match part == known {
            true => Some(value),
            false => terms.arguments(part).is_empty().then_some(part),
        })
    }

    fn partial_sums(&mut self, goals: &[Term<'p>]) -> Option<PartialSums<'p>> {
        let candidates = goals.iter().enumerate().skip(FEWEST_OPERANDS);
        let sides = candidates.flat_map(|(at, goal)| {
            goal.arguments().into_iter().map(move |side| (at, leading_parts(side)))
        });
        let (reader, chain) = sides.max_by_key(|it| it.1.len())?;
        let builtin = match self.target(goals[reader])? {
            Target::Builtin(builtin) if chain.len() >= FEWEST_OPERANDS => builtin,
            _ => return None,
        };
        let is_evaluated = builtin.compares_numbers()
            || builtin.name == "is" && chain.last()?.id == goals[reader].arguments()[1].id;
        if !is_evaluated || !self.valued_operands(goals[reader]).is_empty() {
            return None;
        }
        let mut sources = FxHashMap::default();
        for (position, goal) in goals[..reader].iter().enumerate() {
            goal.numbered_variables().for_each(|it| _ = sources.entry(it.0).or_insert(position));
        }
        let (mut parts, mut ready) = (FxHashMap::default(), 0);
        for part in &chain {
            let found = part.numbered_variables().filter_map(|it| sources.get(&it.0));
            ready = found.copied().max().unwrap_or(ready);
            parts.insert(ready, *part);
        }
        // The first has one operand, and the last is left to the reader.
        let first = *parts.keys().min()?;
        parts.retain(|&position, _| position != first && position != ready);

        // Goals that are joined with one another must stay together, to be put in a better order.
        let operands: FxHashSet<_> = chain.last()?.numbered_variables().map(|it| it.0).collect();
        for (position, &goal) in goals.iter().enumerate().take(reader).skip(first + 1) {
            let new = goal.numbered_variables().filter(|it| sources[&it.0] == position);
            let read: Vec<_> = new.filter(|it| self.occurrences[it.0 as usize] > 1).collect();
            let only_gives_operands =
                !read.is_empty() && read.iter().all(|it| operands.contains(&it.0));
            if !only_gives_operands && matches!(self.target(goal), Some(Target::Predicate(_))) {
                return None;
            }
        }
        let operation = Opcode::Builtin { builtin, negated: false };
        (parts.len() + 2 >= FEWEST_OPERANDS).then_some(PartialSums { reader, operation, parts })
    }
}

/// `A`, `A + B` and `A + B + C` of the last.
fn leading_parts(mut expression: Term<'_>) -> Vec<Term<'_>> {
    let mut parts = vec![expression];
    while matches!(expression.shape(), Shape::Compound("+" | "-" | "*" | "/"))
        && let [left, _] = expression.arguments()[..]
    {
        parts.push(left);
        expression = left;
    }
    parts.reverse();
    parts
}
