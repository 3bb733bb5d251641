//! What the rest of a script can still do with the recursive atoms, so that states forget the rest.

use super::columns::{self, MOST_COLUMNS, TRUTH};
use super::script::{AtomField, Script, ScriptOp, StateUpdate};

/// In place of a successor: leads to a guard or an observation that is still to come.
const READ: u32 = 1 << MOST_COLUMNS;
/// Leads to a question that is still to be asked.
const ASKED: u32 = READ << 1;

/// For each step, the graph of the rules from there on, between the atoms on the frontier.
pub(super) struct Lookahead {
    /// For each operation that is a step, where its view starts.
    starts: Vec<u32>,
    /// Each view is the successors of each column, those of truth, and all of them together.
    views: Vec<u32>,
}

impl Lookahead {
    pub(super) fn new(script: &Script) -> Self {
        let (mut starts, mut views) = (Vec::new(), Vec::new());
        if script.columns == 0 {
            return Self { starts, views };
        }
        starts.resize(script.operations.len(), 0);
        let mut successors = vec![0; script.columns + 1];
        for (at, operation) in script.operations.iter().enumerate().rev() {
            step_back(script, operation, &mut successors);
            if let ScriptOp::Step { .. } = operation {
                starts[at] = views.len() as u32;
                views.extend(&successors);
                views.push(successors.iter().fold(0, |open, row| open | row) % READ);
            }
        }
        Self { starts, views }
    }

    /// Drops each implication that is on no possible path from truth to something that matters.
    /// `columns` are the `count` of the atoms, and then the goal and those of the evidence.
    #[inline]
    pub(super) fn prune(&self, at: usize, columns: &mut [u32], count: usize, asks: bool) {
        let view = &self.views[self.starts[at] as usize..][..count + 2];
        let (atoms, targets) = columns.split_at_mut(count);
        let (successors, seeded, open) = (&view[..count], view[count], view[count + 1]);
        let mut reachable = seeded | TRUTH;
        while open & !reachable != 0 {
            let more = columns::gather(successors, atoms, reachable);
            if more & !reachable == 0 {
                break;
            }
            reachable |= more;
        }
        let mut wanted = READ | if asks { ASKED } else { 0 };
        for target in targets {
            *target &= reachable;
            wanted |= *target & !TRUTH;
        }
        while open & reachable & !wanted != 0 {
            let more = columns::gather(atoms, successors, wanted) & reachable & !TRUTH;
            if more & !wanted == 0 {
                break;
            }
            wanted |= more;
        }
        columns::keep(atoms, reachable, successors, wanted);
    }
}

/// Turns the successors after `operation` into those before it.
fn step_back(script: &Script, operation: &ScriptOp, successors: &mut [u32]) {
    match *operation {
        ScriptOp::Step { ref tests, ref outcomes, .. } => {
            for action in outcomes.clone().flat_map(|outcome| &script.actions[outcome as usize]) {
                if let StateUpdate::Link { from, head } = *action {
                    successors[from.map_or(script.columns, usize::from)] |= 1 << head;
                }
            }
            for test in &script.tests[tests.start as usize..tests.end as usize] {
                if let Some(column) = (test.place.word as usize).checked_sub(script.first_column) {
                    successors[column] |= READ;
                }
            }
        }
        ScriptOp::Open { column } => {
            let onward = std::mem::take(&mut successors[column as usize]);
            for row in successors.iter_mut().filter(|row| **row >> column & 1 == 1) {
                *row = (*row | onward) & !(1 << column);
            }
        }
        ScriptOp::Ask { operand: AtomField::Column(it), .. } => successors[it as usize] |= ASKED,
        ScriptOp::Observe { operand: AtomField::Column(it), .. } => successors[it as usize] |= READ,
        _ => {}
    }
}
