//! Lays out the state of a sweep, and writes the operations that move it along an order.

use std::ops::Range;

use super::columns::{LANES, MOST_COLUMNS, TRUTH};
use crate::bits::set_bits;
use crate::compile::sets::Lists;
use crate::compile::steps::Steps;
use crate::logic::{Atom, Literal, Logic};

/// One operation in this many is a pause.
const PAUSE_PERIOD: usize = 32;

/// Some bits of one word of a state. An atom holds if its place has a bit set.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BitField {
    pub(super) word: u32,
    pub(super) mask: u32,
}

impl BitField {
    /// The number of each of its bits, counted through the whole state.
    pub(super) fn slots(self) -> impl Iterator<Item = u32> {
        set_bits(self.mask.into()).map(move |bit| self.word * 32 + bit)
    }
}

/// Passes if the bits at `place` equal `value`.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitTest {
    pub(super) place: BitField,
    pub(super) value: u32,
}

/// What a step does for one outcome of its choice.
#[derive(Clone, Copy, Debug)]
pub(super) enum StateUpdate {
    Set(BitField),
    /// Whatever implies the atom of column `from`, or truth if none, now implies `head`.
    Link {
        from: Option<u8>,
        head: u8,
    },
}

#[derive(Clone, Debug)]
pub(super) enum ScriptOp {
    /// If the tests pass, takes the actions of one of the outcomes. `trigger` is a bit that they
    /// need to be set, and is tested first; it is empty if there is none.
    Step {
        trigger: BitField,
        tests: Range<u32>,
        outcomes: Range<u32>,
    },
    /// Lets states that have run far without a choice merge.
    Pause,
    /// A recursive atom joins the frontier.
    Open {
        column: u8,
    },
    /// No rule into these recursive atoms is left.
    Seal {
        mask: u32,
    },
    /// Nothing reads these bits any more.
    Clear(BitField),
    Select {
        question: u32,
    },
    /// The literal of a question is `negated` or not, and about `operand`.
    Ask {
        question: u32,
        operand: AtomField,
        negated: bool,
    },
    Observe {
        index: u32,
        operand: AtomField,
        negated: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum AtomField {
    True,
    Bit(BitField),
    Column(u8),
}

/// A program as operations on a state.
///
/// The words of a state are its role, a bit for each atom that is not recursive, and a column for
/// each that is. If there are columns, three more kinds follow: the goal, the forbidden atoms, and
/// any number of obligations.
pub(super) struct Script {
    pub(super) operations: Vec<ScriptOp>,
    pub(super) tests: Vec<BitTest>,
    /// By outcome.
    pub(super) actions: Lists<StateUpdate>,
    /// A multiple of [`LANES`].
    pub(super) columns: usize,
    pub(super) first_column: usize,
    /// For each position in the order, its [`ScriptOp::Step`].
    pub(super) step_operations: Vec<u32>,
    /// For each number of observations, the operation after the last that is about one of them.
    pub(super) evidence_ends: Vec<u32>,
    pub(super) givens: Vec<u32>,
    pub(super) selectors_end: u32,
}

/// The positions in the order that matter to an atom, counted from 1. All 0 if it has no steps.
#[derive(Clone, Copy, Default)]
struct LiveRange {
    first: u32,
    last_write: u32,
    last: u32,
    mentions: u32,
}

/// What happens to an atom at one position, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Milestone {
    Open(Atom),
    Step,
    Seal(Atom),
    Select(u32),
    Observe(u32),
    Ask(u32),
    Clear(Atom),
}

impl Script {
    /// `None` if too many recursive atoms are on the frontier at once. With `is_plain` every
    /// selector is at the top.
    pub(super) fn new(logic: &Logic, steps: &Steps, order: &[u32], is_plain: bool) -> Option<Self> {
        let lives = lives(steps, order);
        let (places, columns, first_column) = places(steps, order, &lives)?;
        let mut writer = ScriptWriter {
            steps,
            places,
            script: Script {
                operations: Vec::with_capacity(2 * order.len()),
                tests: Vec::new(),
                actions: Lists::default(),
                columns,
                first_column,
                step_operations: Vec::with_capacity(order.len()),
                evidence_ends: vec![0; steps.evidence.len() + 1],
                givens: steps.questions.iter().map(|question| question.given as u32).collect(),
                selectors_end: 0,
            },
        };
        let readings = readings(steps, order, &lives, is_plain);
        let mut milestones = Vec::new();
        for position in 0..=order.len() {
            let step = position.checked_sub(1).map(|index| order[index] as usize);
            if let Some(step) = step {
                milestones.push(Milestone::Step);
                for atom in steps.mentions(step) {
                    let (life, at) = (lives[atom.index()], position as u32);
                    let is_recursive = steps.is_recursive[atom.index()];
                    milestones.extend(
                        (is_recursive && life.first == at).then_some(Milestone::Open(atom)),
                    );
                    milestones.extend(
                        (is_recursive && life.last_write == at).then_some(Milestone::Seal(atom)),
                    );
                    milestones.extend((life.last == at).then_some(Milestone::Clear(atom)));
                }
            }
            milestones.extend(&readings[position]);
            milestones.sort_unstable();
            milestones.dedup();
            for milestone in milestones.drain(..) {
                writer.write(logic, milestone, step.unwrap_or(0), &lives);
            }
        }
        let mut script = writer.script;
        for count in 1..script.evidence_ends.len() {
            script.evidence_ends[count] =
                script.evidence_ends[count - 1..=count].iter().copied().max()?;
        }
        Some(script)
    }

    /// The number of words in a state with no obligations.
    pub(super) fn words(&self) -> usize {
        self.first_column + if self.columns > 0 { self.columns + 2 } else { 0 }
    }
}

fn lives(steps: &Steps, order: &[u32]) -> Vec<LiveRange> {
    let mut lives = vec![LiveRange::default(); steps.atom_count()];
    for (step, position) in order.iter().map(|step| *step as usize).zip(1..) {
        for atom in steps.mentions(step) {
            let life = &mut lives[atom.index()];
            life.first = if life.first == 0 { position } else { life.first };
            life.last = position;
            life.mentions += 1;
        }
        steps.effects[step].iter().for_each(|it| lives[it.head.index()].last_write = position);
    }
    lives
}

/// The place of each atom, the number of columns, and the word of the first.
fn places(
    steps: &Steps,
    order: &[u32],
    lives: &[LiveRange],
) -> Option<(Vec<BitField>, usize, usize)> {
    const NONE: u32 = u32::MAX;
    let mut slots = vec![NONE; steps.atom_count()];
    let mut is_freed = vec![false; steps.atom_count()];
    // Of bits, and then of columns.
    let (mut counts, mut free) = ([0, 0], [Vec::new(), Vec::new()]);
    for (step, position) in order.iter().map(|step| *step as usize).zip(1..) {
        for atom in steps.mentions(step).map(Atom::index) {
            let kind = usize::from(steps.is_recursive[atom]);
            if slots[atom] == NONE {
                slots[atom] = free[kind].pop().unwrap_or(counts[kind]);
                counts[kind] = counts[kind].max(slots[atom] + 1);
            }
        }
        for atom in steps.mentions(step).map(Atom::index) {
            if lives[atom].last == position && !std::mem::replace(&mut is_freed[atom], true) {
                free[usize::from(steps.is_recursive[atom])].push(slots[atom]);
            }
        }
    }
    let [bits, columns] = counts;
    let first_column = 1 + bits.div_ceil(32);
    let place = |(slot, is_recursive): (&u32, &bool)| match (*slot, is_recursive) {
        (NONE, _) => BitField::default(),
        (slot, true) => BitField { word: first_column + slot, mask: TRUTH },
        (slot, false) => BitField { word: 1 + slot / 32, mask: 1 << (slot % 32) },
    };
    let places = slots.iter().zip(&steps.is_recursive).map(place).collect();
    (columns <= MOST_COLUMNS).then_some((
        places,
        (columns as usize).next_multiple_of(LANES),
        first_column as usize,
    ))
}

/// Where each observation is checked, and where each question is selected and asked.
fn readings(steps: &Steps, order: &[u32], lives: &[LiveRange], is_plain: bool) -> Lists<Milestone> {
    let life =
        |literal: Literal| literal.atom().map_or_else(LiveRange::default, |it| lives[it.index()]);
    let is_recursive =
        |literal: Literal| literal.atom().is_some_and(|it| steps.is_recursive[it.index()]);
    let mut milestones = Vec::new();
    let mut denials = Vec::new();
    // For each observation, the first position where it or a later one is checked.
    let mut starts = vec![u32::MAX; steps.evidence.len() + 1];
    for (index, literal) in steps.evidence.iter().enumerate().rev() {
        let LiveRange { first, last_write, .. } = life(*literal);
        let position = if literal.is_negated() { first } else { last_write };
        milestones.push((position, Milestone::Observe(index as u32)));
        starts[index] = starts[index + 1].min(position);
        let denied = literal.atom().filter(|_| literal.is_negated() && !is_recursive(*literal));
        denials.extend(denied.map(|atom| (atom.0, index as u32)));
    }
    if !denials.is_empty() {
        let denials = Lists::grouped(steps.atom_count(), &denials);
        for (step, position) in order.iter().zip(1..) {
            // Of repeated observations, the first is in force whenever another is.
            let effects = steps.effects[*step as usize].iter();
            let indices = effects.filter_map(|effect| denials[effect.head.index()].last());
            milestones.extend(indices.map(|index| (position, Milestone::Observe(*index))));
        }
    }
    for (question, index) in steps.questions.iter().zip(0..) {
        let LiveRange { first, last_write, .. } = life(question.literal);
        // A state with a goal can forget much more than the trunk, so it gets its goal early.
        let position = if is_recursive(question.literal) { first } else { last_write };
        milestones.push((position, Milestone::Ask(index)));
        // The trunk must not yet have lost the worlds that only later evidence rules out.
        let selected = if is_plain { 0 } else { position.min(starts[question.given]) };
        milestones.push((selected, Milestone::Select(index)));
    }
    Lists::grouped(order.len() + 1, &milestones)
}

struct ScriptWriter<'a> {
    steps: &'a Steps,
    places: Vec<BitField>,
    script: Script,
}

impl ScriptWriter<'_> {
    fn write(&mut self, logic: &Logic, milestone: Milestone, step: usize, lives: &[LiveRange]) {
        if self.script.operations.len() % PAUSE_PERIOD == PAUSE_PERIOD - 1 {
            self.script.operations.push(ScriptOp::Pause);
        }
        let end = self.script.operations.len() as u32 + 1;
        let operation = match milestone {
            Milestone::Open(atom) => ScriptOp::Open { column: self.column(atom) },
            Milestone::Step => self.step(logic, step, lives),
            Milestone::Seal(atom) => ScriptOp::Seal { mask: 1 << self.column(atom) },
            Milestone::Clear(atom) if self.steps.is_recursive[atom.index()] => {
                ScriptOp::Clear(BitField { mask: u32::MAX, ..self.places[atom.index()] })
            }
            Milestone::Clear(atom) => ScriptOp::Clear(self.places[atom.index()]),
            Milestone::Select(question) => {
                self.script.selectors_end = end;
                ScriptOp::Select { question }
            }
            Milestone::Ask(question) => {
                let literal = self.steps.questions[question as usize].literal;
                let (operand, negated) = (self.operand(literal), literal.is_negated());
                ScriptOp::Ask { question, operand, negated }
            }
            Milestone::Observe(index) => {
                let literal = self.steps.evidence[index as usize];
                self.script.evidence_ends[index as usize + 1] = end;
                let (operand, negated) = (self.operand(literal), literal.is_negated());
                ScriptOp::Observe { index, operand, negated }
            }
        };
        match (self.script.operations.last_mut(), operation) {
            (Some(ScriptOp::Seal { mask }), ScriptOp::Seal { mask: more }) => *mask |= more,
            (Some(ScriptOp::Clear(place)), ScriptOp::Clear(more)) if place.word == more.word => {
                place.mask |= more.mask;
            }
            (_, operation) => self.script.operations.push(operation),
        }
    }

    fn step(&mut self, logic: &Logic, step: usize, lives: &[LiveRange]) -> ScriptOp {
        let (steps, here) = (self.steps, self.script.operations.len() as u32);
        self.script.step_operations.push(here);
        let first_test = self.script.tests.len();
        let guards = || steps.guards[step].iter().zip(steps.guard_atoms(step));
        let needed =
            guards().filter(|(it, atom)| !it.is_negated() && !steps.is_recursive[atom.index()]);
        let trigger = needed.map(|(_, atom)| atom).min_by_key(|atom| lives[atom.index()].mentions);
        for (guard, atom) in guards().filter(|(it, _)| Some(**it) != trigger.map(Literal::from)) {
            self.add_test(first_test, self.places[atom.index()], guard.is_negated());
        }
        let outcomes = steps.choices[step].map_or(1, |choice| {
            logic.outcomes(choice).len() + usize::from(!logic.is_exhaustive(choice))
        });
        let first_outcome = self.script.actions.len() as u32;
        let mut effects = &steps.effects[step][..];
        for outcome in 0..outcomes as u32 {
            let taken;
            (taken, effects) =
                effects.split_at(effects.partition_point(|it| it.outcome == outcome));
            let (places, first_column) = (&self.places, self.script.first_column);
            self.script.actions.push(taken.iter().map(|effect| {
                let column = |atom: Atom| (places[atom.index()].word as usize - first_column) as u8;
                match steps.is_recursive[effect.head.index()] {
                    true => StateUpdate::Link {
                        from: effect.source.map(column),
                        head: column(effect.head),
                    },
                    false => StateUpdate::Set(places[effect.head.index()]),
                }
            }));
        }
        ScriptOp::Step {
            trigger: trigger.map_or_else(BitField::default, |atom| self.places[atom.index()]),
            tests: first_test as u32..self.script.tests.len() as u32,
            outcomes: first_outcome..first_outcome + outcomes as u32,
        }
    }

    fn add_test(&mut self, first_test: usize, place: BitField, negated: bool) {
        let value = if negated { 0 } else { place.mask };
        let mut tests = self.script.tests[first_test..].iter_mut();
        match tests.find(|it| it.place.word == place.word && it.place.mask & place.mask == 0) {
            Some(test) => {
                (test.place.mask, test.value) = (test.place.mask | place.mask, test.value | value)
            }
            None => self.script.tests.push(BitTest { place, value }),
        }
    }

    fn column(&self, atom: Atom) -> u8 {
        (self.places[atom.index()].word as usize - self.script.first_column) as u8
    }

    fn operand(&self, literal: Literal) -> AtomField {
        match literal.atom() {
            None => AtomField::True,
            Some(atom) if self.steps.is_recursive[atom.index()] => {
                AtomField::Column(self.column(atom))
            }
            Some(atom) => AtomField::Bit(self.places[atom.index()]),
        }
    }
}
