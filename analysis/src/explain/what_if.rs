//! Written probabilities, and the answer under other ones by counting again.

use std::collections::BTreeMap;
use std::sync::Arc;

use problens_engine::budget::{Budget, Stop};
use problens_engine::explain::{self, Cases, Diagram, Slope};
use problens_engine::ground::{Chance, Grounding};
use problens_engine::program::{self, Head, Program, Shape, Site, Statement, Weights};
use problens_engine::real::Probability;

use super::data::Weight;
use super::findings::by_size;
use super::subject::{Conditioned, Subject};
use crate::diagnostic::Edit;
use crate::phrase::one_line;
use crate::source::{self, Db, File};

/// A written probability: its place in a program's weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WeightId {
    block: u32,
    slot: u32,
}

impl std::fmt::Display for WeightId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.block, self.slot)
    }
}

impl WeightId {
    pub fn parse(text: &str) -> Option<Self> {
        let (block, slot) = text.split_once(':')?;
        Some(Self { block: block.parse().ok()?, slot: slot.parse().ok()? })
    }

    fn value(self, weights: &Weights) -> f64 {
        weights.blocks[self.block as usize][self.slot as usize]
    }
}

/// What an explanation compiled, kept for as long as the program's structure stays the same.
pub struct Recounter {
    pub(super) program: Program,
    pub(super) grounding: Arc<Grounding>,
    pub(super) goal: Conditioned,
    /// The evidence that does not bear on the goal, which a 0 or a 1 could still make impossible.
    pub(super) unrelated: Option<Diagram>,
}

/// An answer under other probabilities.
pub struct WhatIf {
    /// `None` if the evidence becomes impossible.
    pub probability: Option<Probability>,
    pub values: BTreeMap<WeightId, f64>,
    /// These write the values into the source.
    pub edits: Vec<Edit>,
}

impl Recounter {
    pub fn is_current(&self, db: &dyn Db, root: File) -> bool {
        self.program == *source::program(db, root)
    }

    /// The answer with these `changes`. The error is a message.
    pub fn what_if(
        &self,
        db: &dyn Db,
        root: File,
        changes: &BTreeMap<WeightId, f64>,
        budget: &Budget,
    ) -> Result<WhatIf, String> {
        let written = source::weights(db, root);
        let (mut values, mut edits) = (BTreeMap::new(), Vec::new());
        for (id, value) in changes {
            if !(0.0..=1.0).contains(value) {
                return Err(format!("{value} is not a probability"));
            }
            if values.contains_key(id) {
                continue;
            }
            let row =
                Row::of(&self.program, *id).ok_or_else(|| format!("there is no weight {id}"))?;
            for (&(id, head), value) in row.heads.iter().zip(row.changed(written, changes)) {
                let span =
                    source::weight_span(db, root, head).filter(|_| value != id.value(written));
                edits.extend(span.map(|span| Edit { span, text: value.to_string() }));
                values.insert(id, value);
            }
        }
        let mut weights = written.clone();
        for (id, value) in &values {
            Arc::make_mut(&mut weights.blocks[id.block as usize])[id.slot as usize] = *value;
        }
        let probability =
            self.count(&weights, budget).map_err(|_| "counting ran past the time limit")?;
        Ok(WhatIf { probability, values, edits })
    }

    fn count(&self, weights: &Weights, budget: &Budget) -> Result<Option<Probability>, Stop> {
        let (logic, probabilities) = (&self.grounding.logic, self.grounding.probabilities(weights));
        if let Some(holds) = self.unrelated.as_ref().map(|it| it.event(logic, 0)) {
            let evidence = Cases { holds, fails: !holds }.probability(&probabilities, budget)?;
            if evidence.is_none_or(Probability::is_impossible) {
                return Ok(None);
            }
        }
        self.goal.cases(logic).probability(&probabilities, budget)
    }
}

/// The written probabilities of one clause.
struct Row {
    heads: Vec<(WeightId, Site)>,
    is_exhaustive: bool,
}

/// Values are multiples of one part in this many, so that they are short and add up as written.
const PARTS: f64 = 1e12;

impl Row {
    /// `None` if there is no such weight, or if a head beside it has one that is computed.
    fn of(program: &Program, id: WeightId) -> Option<Self> {
        let block = program.blocks.get(id.block as usize)?;
        let heads = block.statements().iter().find_map(|statement| match *statement {
            Statement::Clause { heads, .. } => block
                .heads(heads)
                .iter()
                .any(|it| it.weight == program::Weight::Slot(id.slot))
                .then_some(heads),
            _ => None,
        })?;
        let written = |head: &Head| match head.weight {
            program::Weight::Slot(slot) => {
                Some((WeightId { slot, ..id }, Site { block: id.block, node: head.atom }))
            }
            _ => None,
        };
        let possible =
            block.heads(heads).iter().filter(|it| it.weight != program::Weight::Impossible);
        Some(Self {
            heads: possible.map(written).collect::<Option<_>>()?,
            is_exhaustive: heads.exhaustive,
        })
    }

    /// The most that one of its weights can be.
    fn max(&self, id: WeightId, written: &Weights) -> f64 {
        let others = self.heads.iter().filter(|it| it.0 != id && !self.is_exhaustive);
        rounded(1.0 - others.map(|it| it.0.value(written)).sum::<f64>())
    }

    /// Its values after `changes`: never more than 1 in all, and exactly 1 if it is exhaustive.
    fn changed(&self, written: &Weights, changes: &BTreeMap<WeightId, f64>) -> Vec<f64> {
        let wished = |id: WeightId| changes.get(&id).copied().unwrap_or_else(|| id.value(written));
        let mut values: Vec<f64> = self.heads.iter().map(|it| wished(it.0)).collect();
        let (moved, kept): (Vec<usize>, Vec<usize>) =
            (0..values.len()).partition(|it| changes.contains_key(&self.heads[*it].0));
        let sum = |values: &[f64], some: &[usize]| some.iter().map(|it| values[*it]).sum::<f64>();
        let room = if self.is_exhaustive { 1.0 } else { 1.0 - sum(&values, &kept) };
        if sum(&values, &moved) > room || (self.is_exhaustive && kept.is_empty()) {
            scale(&mut values, &moved, room);
        }
        if self.is_exhaustive {
            let rest = 1.0 - sum(&values, &moved);
            scale(&mut values, &kept, rest);
        }
        values
    }
}

/// Scales `some` of the values to add up to `total`. The last takes what rounding leaves.
fn scale(values: &mut [f64], some: &[usize], total: f64) {
    let (sum, mut left) = (some.iter().map(|it| values[*it]).sum::<f64>(), rounded(total));
    for (position, &index) in some.iter().enumerate() {
        let share = if sum > 0.0 { values[index] / sum } else { 1.0 / some.len() as f64 };
        values[index] =
            if position + 1 == some.len() { left } else { rounded(share * total).min(left) };
        left = rounded(left - values[index]);
    }
}

fn rounded(value: f64) -> f64 {
    (value.max(0.0) * PARTS).round() / PARTS
}

/// Whether the program computes with its own probabilities, so that counting again is not enough.
pub(super) fn has_subquery(program: &Program) -> bool {
    program.blocks.iter().filter(|block| !block.is_library).any(|block| {
        let bodies = block.statements().iter().filter_map(|statement| match *statement {
            Statement::Clause { body, .. } | Statement::Observation { body, .. } => body,
            _ => None,
        });
        bodies
            .flat_map(|it| block.term(it).postfix())
            .any(|it| it.shape() == Shape::Compound("subquery"))
    })
}

/// The `top` written probabilities that the answer changes most with.
pub(super) fn largest_weights(
    subject: &Subject,
    all: &[explain::Influence],
    top: usize,
) -> Vec<Weight> {
    let mut sums = BTreeMap::new();
    for influence in all {
        let origin = subject.grounding.origin(influence.outcome);
        let Chance::Slot(slot) = origin.weight else { continue };
        let id = WeightId { block: origin.head.block, slot };
        let (_, slope, coins) = sums.entry(id).or_insert((origin.head, Slope::ZERO, 0));
        (*slope, *coins) = (*slope + influence.derivative, *coins + 1);
    }
    let measurable = sums
        .into_iter()
        .filter_map(|(id, (head, slope, coins))| Some((slope.value()?, id, head, coins)));
    let mut ranked: Vec<_> = measurable.collect();
    ranked.sort_by_cached_key(|it| by_size(it.0));
    let (db, root, namer) = (subject.db, subject.root, subject.namer());
    let written = source::weights(db, root);
    let weight = |(derivative, id, head, coins): (_, WeightId, Site, usize)| {
        Some(Weight {
            id,
            atom: one_line(namer.place(head)?.text(db)),
            place: source::weight_span(db, root, head)?,
            value: id.value(written),
            max: Row::of(namer.program, id)?.max(id, written),
            coins,
            derivative,
        })
    };
    ranked.into_iter().filter_map(weight).take(top).collect()
}
