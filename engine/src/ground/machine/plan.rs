//! Orders a run of pure goals by what is bound when it starts.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::ground::index::{Instruction, Opcode, PureRun};
use crate::ground::terms::TermId;

/// Guesses at the answers of a derived predicate, which are not known before it has run.
const SOME_BOUND: f32 = 4.0;
const SOME_BOUND_AND_RECURSIVE: f32 = 16.0;
const NONE_BOUND: f32 = 1e9;
/// Even a short scan waits for a goal with a bound argument, so a closure keeps its direction.
const SCAN: f32 = DEFERENCE * SOME_BOUND_AND_RECURSIVE;
/// Another goal goes before the next one written only if it looks this many times cheaper.
const DEFERENCE: f32 = 2.0;

/// Reordered copies of runs. Their positions follow those of the index's instructions.
#[derive(Default)]
pub(super) struct Plans {
    /// By run, and by a bit for each of its variables that is bound.
    starts: FxHashMap<(u32, u64), u32>,
    /// Each instruction, with the position that it was written at.
    instructions: Vec<(Instruction, u32)>,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn instruction(&self) -> &Instruction {
        let written = &self.index.instructions;
        written
            .get(self.position as usize)
            .unwrap_or_else(|| &self.plans.instructions[self.position as usize - written.len()].0)
    }

    pub(super) fn written_position(&self, position: u32) -> u32 {
        (position as usize)
            .checked_sub(self.index.instructions.len())
            .map_or(position, |it| self.plans.instructions[it].1)
    }

    /// The position of the instructions to take for the run that starts at the current instruction.
    #[inline]
    pub(super) fn plan(&mut self, run: u32) -> u32 {
        let variables = &self.index.runs[run as usize].variables;
        let is_bound =
            |&it: &u32| self.bindings.resolve(self.local(TermId::variable(it))).term.is_ground();
        let mask =
            variables.iter().rfold(0, |mask, variable| mask << 1 | u64::from(is_bound(variable)));
        if let Some(&start) = self.plans.starts.get(&(run, mask)) {
            return start;
        }
        let bound = variables
            .iter()
            .zip(0..)
            .filter(|(_, bit)| mask >> bit & 1 == 1)
            .map(|(&it, _)| it)
            .collect();
        let start = self.add_plan(&self.index.runs[run as usize], bound);
        self.plans.starts.insert((run, mask), start);
        start
    }

    #[cold]
    fn add_plan(&mut self, run: &PureRun, mut bound: Vec<u32>) -> u32 {
        let start = (self.index.instructions.len() + self.plans.instructions.len()) as u32;
        let end = self.position + run.length;
        let mut left: Vec<u32> = (self.position..end).collect();
        let (mut code, mut positions) = (Vec::new(), Vec::new());
        while !left.is_empty() {
            let cost = |rank: usize| {
                self.cost(left[rank], &bound) / if rank == 0 { DEFERENCE } else { 1.0 }
            };
            let cheapest =
                (0..left.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
            let position = left.remove(cheapest);
            let instruction = self.index.instructions[position as usize];
            bound.extend(self.terms.variables(instruction.goal));
            code.push(Instruction { run: None, ..instruction });
            positions.push(position);
        }
        if let Some(around) = run.surroundings {
            self.index.mark_dead_variables(&mut self.terms, &mut code, around);
        }
        self.plans.instructions.extend(code.into_iter().zip(positions));
        self.plans
            .instructions
            .push((Instruction::new(Opcode::Jump(end), TermId::TRUE, None), end));
        start
    }

    /// About how many derivations taking an instruction next would turn one into.
    fn cost(&self, position: u32, bound: &[u32]) -> f32 {
        let instruction = &self.index.instructions[position as usize];
        let is_bound = |term: TermId| self.terms.variables(term).all(|it| bound.contains(&it));
        if let Some(tested) = self.index.tested_variables(instruction) {
            return if is_bound(tested) { 0.0 } else { f32::INFINITY };
        }
        let Opcode::Call(callee) = instruction.operation else { return 0.0 };
        let (callee, arguments) =
            (self.index.predicate(callee), self.terms.arguments(instruction.goal));
        let mask =
            arguments.iter().zip(0..32).map(|(&it, bit)| u32::from(is_bound(it)) << bit).sum();
        let is_recursive = callee.component
            == self.index.predicate(self.tables[self.frame.table].predicate).component;
        let is_left_recursive = is_recursive && position == self.position;
        match (is_bound(instruction.goal), callee.is_relation()) {
            (true, true) => 0.1,
            (false, true) if mask == 0 => SCAN + self.index.fanout(callee, mask),
            (false, true) => self.index.fanout(callee, mask),
            (true, false) => 1.0,
            _ if mask == 0 && !(is_left_recursive && bound.is_empty()) => NONE_BOUND,
            // Left recursion keeps to one table however far it goes.
            _ if is_left_recursive => 1.0,
            _ if is_recursive => SOME_BOUND_AND_RECURSIVE,
            _ => SOME_BOUND,
        }
    }
}
