//! Moves one state along a script, from one choice that matters to the next.

use std::cell::OnceCell;
use std::ops::Range;

use super::columns::{self, TRUTH};
use super::lookahead::Lookahead;
use super::script::{AtomField, BitField, Script, ScriptOp, StateUpdate};
use super::shortcuts::Shortcuts;

/// Where a run ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunEnd {
    /// At an operation that has several ways on, or that is a pause.
    At(usize),
    /// Nothing that is left can contradict the evidence.
    Agreed,
    Excluded,
}

/// What a state is for, in the low bits of its first word. The high bits hold a number.
mod role {
    /// Follows all the evidence and selects the questions. The number counts the observations.
    pub(super) const TRUNK: u32 = 0;
    /// Has had its verdict, and follows that number of observations.
    pub(super) const CHECKING: u32 = 1;
    /// Waits for the question with that number to be asked.
    pub(super) const WAITING: u32 = 2;
    /// Holds if its goal comes true, given that number of observations.
    pub(super) const SEEKING: u32 = 3;
    /// Fails if its goal comes true.
    pub(super) const AVOIDING: u32 = 4;
    pub(super) const BITS: u32 = 3;
}

/// A run stops at the first pause after this many operations, or fewer if it has columns to keep.
const LONGEST_RUN: usize = 96;
/// A run looks for a shortcut after this many steps in a row did not apply.
const MISSES_BEFORE_SHORTCUT: usize = 12;

/// The state under way.
pub(super) struct Runner {
    pub(super) script: Script,
    lookahead: Lookahead,
    shortcuts: OnceCell<Shortcuts>,
    pub(super) state: Vec<u32>,
    /// Whether the question turned out to hold, if this run decided it.
    pub(super) verdict: Option<bool>,
    /// The operations that this run has looked at.
    pub(super) work: usize,
}

impl Runner {
    pub(super) fn new(script: Script) -> Self {
        let mut state = vec![0; script.words()];
        state[0] = (script.evidence_ends.len() as u32 - 1) << role::BITS | role::TRUNK;
        let lookahead = Lookahead::new(&script);
        Self { script, lookahead, shortcuts: OnceCell::new(), state, verdict: None, work: 0 }
    }

    /// The number of ways on from an operation where a run may end.
    pub(super) fn ways(&self, at: usize) -> usize {
        match &self.script.operations[at] {
            ScriptOp::Step { outcomes, .. } => outcomes.len(),
            ScriptOp::Select { .. } => 2,
            _ => 1,
        }
    }

    /// Takes `state` one way on from the operation `at`. The first way of a selector selects.
    #[inline]
    pub(super) fn go_on(&mut self, state: &[u32], at: usize, way: usize) -> RunEnd {
        self.state.clear();
        self.state.extend_from_slice(state);
        (self.verdict, self.work) = (None, 0);
        match &self.script.operations[at] {
            ScriptOp::Step { outcomes, .. } => {
                act(&self.script, outcomes.start as usize + way, &mut self.state);
            }
            ScriptOp::Select { question } if way == 0 => self.set_role(role::WAITING, *question),
            _ => {}
        }
        self.run(at + 1)
    }

    pub(super) fn run(&mut self, mut at: usize) -> RunEnd {
        loop {
            at = self.run_quietly(at);
            let Some(operation) = self.script.operations.get(at) else {
                return self.settle(at).expect("at the end everything is decided");
            };
            let exit = match *operation {
                ScriptOp::Step { ref outcomes, .. } => self.reach_choice(at, outcomes.clone()),
                ScriptOp::Ask { question, operand, negated } => {
                    self.ask(at, question, operand, negated)
                }
                ScriptOp::Observe { index, operand, negated } => {
                    self.observe(index, operand, negated)
                }
                ScriptOp::Select { .. } if self.role().0 != role::TRUNK => None,
                _ => self.settle(at).or(Some(RunEnd::At(at))),
            };
            match exit {
                Some(exit) => return exit,
                None => at += 1,
            }
        }
    }

    /// Carries out operations up to the first that may end the run.
    #[inline]
    fn run_quietly(&mut self, mut at: usize) -> usize {
        let (script, state) = (&self.script, &mut self.state[..]);
        let (mut work, mut misses) = (self.work, 0);
        while let Some(operation) = script.operations.get(at) {
            work += 1;
            match operation {
                ScriptOp::Step { trigger, tests, outcomes } => {
                    let tests = || script.tests[tests.start as usize..tests.end as usize].iter();
                    if bits(state, *trigger) != trigger.mask
                        || tests().any(|test| bits(state, test.place) != test.value)
                    {
                        misses += 1;
                        if misses % MISSES_BEFORE_SHORTCUT == 0 {
                            let shortcuts = self.shortcuts.get_or_init(|| Shortcuts::new(script));
                            at = shortcuts.next(&state[..script.first_column], at + 1);
                            continue;
                        }
                    } else if outcomes.len() == 1 {
                        act(script, outcomes.start as usize, state);
                    } else {
                        break;
                    }
                }
                ScriptOp::Open { column } => {
                    state[script.first_column + *column as usize] = 1 << column
                }
                ScriptOp::Seal { mask } => {
                    columns::remove(&mut state[script.first_column..], *mask);
                }
                ScriptOp::Clear(place) => state[place.word as usize] &= !place.mask,
                ScriptOp::Pause if work < LONGEST_RUN && script.columns == 0 => {}
                ScriptOp::Pause if work < LONGEST_RUN / 4 => {}
                _ => break,
            }
            at += 1;
        }
        self.work = work;
        at
    }

    /// Stops at a choice, unless it makes no difference which outcome it has.
    #[inline]
    fn reach_choice(&mut self, at: usize, outcomes: Range<u32>) -> Option<RunEnd> {
        if !self.matters(outcomes) {
            return None;
        }
        let exit = self.settle(at);
        if exit.is_some() || self.script.columns == 0 {
            return exit.or(Some(RunEnd::At(at)));
        }
        let asks = matches!(self.role().0, role::TRUNK | role::WAITING);
        let columns = &mut self.state[self.script.first_column..];
        self.lookahead.prune(at, columns, self.script.columns, asks);
        let has_lost_target = self.role().0 >= role::SEEKING && self.state[self.goal_word()] == 0
            || self.state.len() > self.goal_word() + 2;
        let exit = if has_lost_target { self.settle(at) } else { None };
        exit.or(Some(RunEnd::At(at)))
    }

    /// Whether any outcome of a choice changes the state.
    #[inline]
    fn matters(&self, outcomes: Range<u32>) -> bool {
        let columns = &self.state[self.script.first_column..];
        for outcome in outcomes {
            for action in &self.script.actions[outcome as usize] {
                let changes = match *action {
                    StateUpdate::Set(place) => bits(&self.state, place) == 0,
                    StateUpdate::Link { from, head } => {
                        columns::would_link(columns, source(columns, from), head)
                    }
                };
                if changes {
                    return true;
                }
            }
        }
        false
    }

    fn role(&self) -> (u32, u32) {
        (self.state[0] & ((1 << role::BITS) - 1), self.state[0] >> role::BITS)
    }

    fn set_role(&mut self, role: u32, number: u32) {
        self.state[0] = number << role::BITS | role;
    }

    /// The number of observations that this state follows.
    fn given(&self) -> u32 {
        match self.role() {
            (role::WAITING, question) => self.script.givens[question as usize],
            (_, given) => given,
        }
    }

    fn goal_word(&self) -> usize {
        self.script.first_column + self.script.columns
    }

    fn ask(
        &mut self,
        at: usize,
        question: u32,
        operand: AtomField,
        negated: bool,
    ) -> Option<RunEnd> {
        if self.role() != (role::WAITING, question) {
            return None;
        }
        let AtomField::Column(column) = operand else {
            self.decide(self.holds(operand) != negated);
            return self.settle(at);
        };
        let goal_word = self.goal_word();
        self.state[goal_word] = self.state[self.script.first_column + column as usize];
        self.set_role(if negated { role::AVOIDING } else { role::SEEKING }, self.given());
        None
    }

    fn observe(&mut self, index: u32, operand: AtomField, negated: bool) -> Option<RunEnd> {
        if index >= self.given() {
            return None;
        }
        let AtomField::Column(column) = operand else {
            return (self.holds(operand) == negated).then_some(RunEnd::Excluded);
        };
        let (column, forbidden_word) =
            (self.state[self.script.first_column + column as usize], self.goal_word() + 1);
        match negated {
            true => self.state[forbidden_word] |= column,
            false => self.state.push(column),
        }
        None
    }

    fn holds(&self, operand: AtomField) -> bool {
        !matches!(operand, AtomField::Bit(place) if bits(&self.state, place) == 0)
    }

    /// A branch that follows all the evidence rejoins the trunk, whose states it shares.
    fn decide(&mut self, holds: bool) {
        let given = self.given();
        let is_whole = given as usize + 1 == self.script.evidence_ends.len();
        self.set_role(if is_whole { role::TRUNK } else { role::CHECKING }, given);
        self.verdict = Some(holds);
    }

    /// Brings the state to its canonical form, and ends the run if nothing is left to find out.
    #[inline]
    fn settle(&mut self, at: usize) -> Option<RunEnd> {
        let mut is_agreed = at >= self.script.evidence_ends[self.given() as usize] as usize;
        if self.script.columns > 0 {
            if !self.settle_evidence() {
                return Some(RunEnd::Excluded);
            }
            is_agreed &= matches!(self.state[self.goal_word() + 1..], [0]);
            self.settle_goal(is_agreed);
        }
        let is_done = match self.role().0 {
            role::TRUNK => self.verdict.is_some() || at >= self.script.selectors_end as usize,
            role => role == role::CHECKING,
        };
        (is_agreed && is_done).then_some(RunEnd::Agreed)
    }

    /// Returns whether the evidence can still hold.
    fn settle_evidence(&mut self) -> bool {
        let count = self.script.columns;
        let columns = &mut self.state[self.script.first_column..];
        let forbidden = columns[count + 1];
        if forbidden & TRUTH != 0 {
            return false;
        }
        if forbidden != 0 {
            // What else a forbidden atom implies makes no difference.
            columns::remove(columns, forbidden);
            columns[count + 1] = forbidden;
        }
        columns.len() == count + 2 || self.settle_obligations()
    }

    /// An obligation is the column of an atom that was observed to be true: one of its members must
    /// yet come true. Keeps only those that are not met and that no other entails.
    fn settle_obligations(&mut self) -> bool {
        let start = self.goal_word() + 2;
        self.state[start..].sort_unstable();
        let mut end = start;
        for index in start..self.state.len() {
            let needed = self.state[index];
            if needed != TRUTH && self.state[start..end].iter().all(|other| other & !needed != 0) {
                self.state[end] = needed;
                end += 1;
            }
        }
        self.state.truncate(end);
        self.state.get(start) != Some(&0)
    }

    fn settle_goal(&mut self, is_agreed: bool) {
        let (role, goal_word) = (self.role().0, self.goal_word());
        let goal = self.state[goal_word];
        if role < role::SEEKING {
        } else if goal == 0 || goal == TRUTH {
            self.state[goal_word] = 0;
            self.decide((goal == TRUTH) == (role == role::SEEKING));
        } else if is_agreed {
            // What else an atom implies makes no difference if it implies the goal.
            columns::remove(&mut self.state[self.script.first_column..goal_word], goal);
        }
    }
}

#[inline]
fn bits(state: &[u32], place: BitField) -> u32 {
    state[place.word as usize] & place.mask
}

#[inline]
fn act(script: &Script, outcome: usize, state: &mut [u32]) {
    for action in &script.actions[outcome] {
        match *action {
            StateUpdate::Set(place) => state[place.word as usize] |= place.mask,
            StateUpdate::Link { from, head } => {
                let columns = &mut state[script.first_column..];
                columns::link(columns, source(columns, from), head);
            }
        }
    }
}

#[inline]
fn source(columns: &[u32], from: Option<u8>) -> u32 {
    from.map_or(TRUTH, |from| columns[from as usize])
}
