//! Written probabilities, and how those of one clause give way to each other.

use std::collections::BTreeMap;
use std::str::FromStr;

use problens_engine::program::{self, Head, Program, Site, Statement, Weights};
use serde::{Serialize, Serializer};

/// A written probability: its place in a program's weights. It is spelt `BLOCK:SLOT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WeightId {
    pub(super) block: u32,
    pub(super) slot: u32,
}

impl std::fmt::Display for WeightId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.block, self.slot)
    }
}

impl Serialize for WeightId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for WeightId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(block, slot): (&str, &str)| {
            Some(Self { block: block.parse().ok()?, slot: slot.parse().ok()? })
        };
        text.split_once(':').and_then(parse).ok_or_else(|| format!("there is no weight {text}"))
    }
}

impl WeightId {
    pub(super) fn value(self, weights: &Weights) -> f64 {
        weights.get(self.block, self.slot)
    }
}

/// The written probabilities of one clause.
pub(super) struct WeightRow {
    pub(super) heads: Vec<(WeightId, Site)>,
    is_exhaustive: bool,
}

/// Values are multiples of one part in this many, so that they are short and add up as written.
const PARTS: f64 = 1e12;

impl WeightRow {
    /// `None` if there is no such weight, or if a head beside it has one that is computed.
    pub(super) fn of(program: &Program, id: WeightId) -> Option<Self> {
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
    pub(super) fn max(&self, id: WeightId, written: &Weights) -> f64 {
        let others = self.heads.iter().filter(|it| it.0 != id && !self.is_exhaustive);
        rounded(1.0 - others.map(|it| it.0.value(written)).sum::<f64>())
    }

    /// Its values after `changes`: never more than 1 in all, and exactly 1 if it is exhaustive.
    pub(super) fn changed(&self, written: &Weights, changes: &BTreeMap<WeightId, f64>) -> Vec<f64> {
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
