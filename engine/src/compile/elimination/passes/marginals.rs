//! Answers the questions of one tree, switching its observations on as they are given.

use super::super::batches::LeafTest;
use super::super::factors::ValueSet;
use super::number::{ScaledTable, Summable, Underflow};
use super::tables::{TreeContext, TreeTables};
use super::weights::TermWeights;
use super::{Complements, total};
use crate::real::{Probability, Real};

/// The position of a question, and its marginal.
type Answered = (usize, Option<Probability>);

/// The weight of all the tree's evidence, and the answers to its questions.
pub(super) fn marginals<T: Summable>(
    context: TreeContext,
    givens: &[usize],
    weights: &TermWeights<T>,
) -> Result<(Real, Vec<Answered>), Underflow> {
    let schedule = context.schedule;
    let key = |question: &LeafTest| (givens[question.position], question.leaf);
    let mut questions: Vec<&LeafTest> = schedule.questions.iter().collect();
    questions.sort_by_key(|question| key(question));
    let mut tables = if schedule.switches.is_empty() {
        TreeTables::for_reading(
            context,
            weights,
            &questions.iter().map(|it| it.leaf).collect::<Vec<_>>(),
        )
    } else {
        TreeTables::kept(context, weights)
    };
    let mut switches = schedule.switches.iter().peekable();
    let (mut evidence, mut answers) = (None, Vec::with_capacity(questions.len()));
    for alike in questions.chunk_by(|a, b| key(a) == key(b)) {
        let (given, leaf) = key(alike[0]);
        while let Some(switch) = switches.next_if(|switch| switch.position < given) {
            tables.restrict(switch);
        }
        let ScaledTable { entries, scale, .. } = tables.derivative(leaf)?;
        let weights: Vec<Real> = entries.iter().map(|entry| (*entry).into()).collect();
        let others = Complements::of_sum(&weights);
        answers.extend(alike.iter().map(|it| (it.position, answer(&it.values, &weights, &others))));
        evidence = Some(others.all() * *scale).filter(|_| switches.peek().is_none());
    }
    switches.for_each(|switch| tables.restrict(switch));
    Ok((evidence.map_or_else(|| total(&mut tables, schedule), Ok)?, answers))
}

fn answer(values: &ValueSet, weights: &[Real], others: &Complements) -> Option<Probability> {
    let inside = values.positions.iter().map(|position| weights[*position as usize]).sum();
    let outside = match values.positions[..] {
        [only] => others.without(only as usize),
        _ => {
            let is_outside = |position: &u32| values.contains(*position) == values.is_negated;
            (0..weights.len() as u32).filter(is_outside).map(|it| weights[it as usize]).sum()
        }
    };
    Probability::from_odds(inside, outside).map(|it| if values.is_negated { !it } else { it })
}
