//! Lets a state with few true atoms skip the operations that are about other atoms.

use super::script::{AtomField, BitField, Script, ScriptOp};
use crate::compile::sets::Lists;

/// With more bits set than this, looking at each operation is as quick.
const MOST_BITS: u32 = 6;

pub(super) struct Shortcuts {
    /// For each bit, the operations that do nothing unless it, or another that lists them, is set.
    triggered: Lists<u32>,
    /// For each operation, the first from there on that no bit lists.
    next_regardless: Vec<u32>,
}

impl Shortcuts {
    pub(super) fn new(script: &Script) -> Self {
        let count = script.operations.len() as u32;
        let (mut triggered, mut next_regardless) = (Vec::new(), Vec::new());
        for (operation, at) in script.operations.iter().zip(0..) {
            match operation {
                ScriptOp::Pause => {}
                ScriptOp::Step { trigger: place, .. }
                | ScriptOp::Clear(place)
                | ScriptOp::Observe { operand: AtomField::Bit(place), negated: true, .. }
                    if place.mask != 0 && (place.word as usize) < script.first_column =>
                {
                    triggered.extend(place.slots().map(|slot| (slot, at)));
                }
                _ => next_regardless.resize(at as usize + 1, at),
            }
        }
        next_regardless.resize(count as usize + 1, count);
        Self { triggered: Lists::grouped(script.first_column * 32, &triggered), next_regardless }
    }

    /// An operation from `at` on, such that those before it do nothing to a state with these words.
    pub(super) fn next(&self, words: &[u32], at: usize) -> usize {
        if words[1..].iter().map(|word| word.count_ones()).sum::<u32>() > MOST_BITS {
            return at;
        }
        let slots =
            (1..).zip(&words[1..]).flat_map(|(word, mask)| BitField { word, mask: *mask }.slots());
        let triggered = slots.filter_map(|slot| {
            let operations = &self.triggered[slot as usize];
            operations.get(operations.partition_point(|it| (*it as usize) < at)).copied()
        });
        triggered.fold(self.next_regardless[at], u32::min) as usize
    }
}
