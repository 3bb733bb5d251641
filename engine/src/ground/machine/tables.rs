//! Calls with their answers, and the suspended derivations that wait for more.

use super::Frame;
use super::fault_sets::FaultSet;
use crate::ground::bindings::Value;
use crate::ground::grounding::Instance;
use crate::ground::index::{Index, PredicateId};
use crate::ground::terms::{PerTerm, TermId};
use crate::logic::{Atom, Literal};
use crate::program::Site;

/// Each id's default is "none", so position 0 of each list is a placeholder.
macro_rules! ids {
    ($($id:ident $list:ident $item:ident,)*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub(super) struct $id(pub(super) u32);

        impl $id {
            #[inline]
            pub(super) fn some(self) -> Option<Self> {
                (self.0 != 0).then_some(self)
            }
        }

        impl std::ops::Index<$id> for TableSpace {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for TableSpace {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

ids! {
    TableId tables CallTable,
    AnswerId answers TableAnswer,
    ConsumerId consumers Consumer,
}

pub(super) struct TableSpace {
    tables: Vec<CallTable>,
    answers: Vec<TableAnswer>,
    consumers: Vec<Consumer>,
    /// The latest table for each call, and the latest answer for each term.
    latest_table: PerTerm<TableId>,
    latest_answer: PerTerm<AnswerId>,
    /// The tables that are not complete, oldest first.
    pub(super) open: Vec<TableId>,
    /// The open tables that depend on no older one.
    leaders: Vec<Leader>,
    /// The consumers that have answers to read.
    hungry: Vec<ConsumerId>,
    pub(super) saved_cells: Vec<Value>,
    pub(super) saved_literals: Vec<(Literal, u32)>,
}

/// What a table keeps of its proofs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TableMode {
    /// Each answer once, in any order.
    Set,
    /// Each answer once, in the order of the clauses.
    Ordered,
    /// An answer for each proof, in the order of the clauses.
    Proofs,
    /// Like `Proofs`, without the repeats that could not be the first answer of any world.
    Firsts,
}

impl TableMode {
    /// Whether an answer stands for only some of the proofs of its atom.
    #[inline]
    pub(super) fn lists_proofs(self) -> bool {
        matches!(self, Self::Proofs | Self::Firsts)
    }
}

/// Why a more specific call could give other answers than the matching ones of a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sensitivity {
    None,
    /// A negation, a cut, a `findall` or a builtin such as `var/1` saw an unbound variable.
    Inspections,
    /// A negated head may inhibit some instances of a general answer.
    Exceptions,
}

pub(super) struct CallTable {
    pub(super) call: TermId,
    /// What its answers are instances of: the call, with `UNREAD` for what no caller reads.
    pub(super) pattern: TermId,
    pub(super) predicate: PredicateId,
    pub(super) mode: TableMode,
    pub(super) caller: TableId,
    /// The user's goal that made the call or led to it.
    pub(super) site: Option<Site>,
    pub(super) depth: u32,
    pub(super) first_answer: AnswerId,
    pub(super) faults: FaultSet,
    /// Whether some answer holds. It is an atom still without rules while the table is open.
    pub(super) any: Option<Literal>,
    pub(super) sensitivity: Sensitivity,
    /// Whether it, or once complete any table of its component, was called while open.
    pub(super) is_recursive: bool,
    /// Whether a call that needs itself gave it solutions in an order that Prolog does not have.
    pub(super) is_unordered: bool,
    pub(super) has_general_answer: bool,
    /// Whether it has all its answers from a relation, so that its clauses need not go on.
    pub(super) is_filled: bool,
    pub(super) answer_count: u32,
    /// Its position among the open tables.
    position: Option<u32>,
    last_answer: AnswerId,
    latest_consumer: ConsumerId,
    same_call: TableId,
}

#[derive(Clone, Copy)]
pub(super) struct TableAnswer {
    pub(super) term: TermId,
    pub(super) literal: Literal,
    pub(super) next: AnswerId,
    pub(super) table: TableId,
    same_term: AnswerId,
}

/// A derivation that is suspended at a call to an open table.
#[derive(Clone)]
pub(super) struct Consumer {
    pub(super) frame: Frame,
    pub(super) position: u32,
    pub(super) goal: Value,
    pub(super) cells: std::ops::Range<usize>,
    pub(super) literals: std::ops::Range<usize>,
    table: TableId,
    last_read: AnswerId,
    is_hungry: bool,
    earlier: ConsumerId,
}

/// How long the lists were when a table was opened.
#[derive(Clone, Copy)]
pub(super) struct Leader {
    pub(super) position: u32,
    pub(super) first_atom: Atom,
    hungry: u32,
    consumers: u32,
}

impl CallTable {
    pub(super) fn new(call: TermId, predicate: PredicateId, mode: TableMode) -> Self {
        Self {
            call,
            pattern: call,
            predicate,
            mode,
            caller: TableId(0),
            site: None,
            depth: 0,
            first_answer: AnswerId(0),
            faults: FaultSet::default(),
            any: None,
            sensitivity: Sensitivity::None,
            is_recursive: false,
            is_unordered: false,
            has_general_answer: false,
            is_filled: false,
            answer_count: 0,
            position: None,
            last_answer: AnswerId(0),
            latest_consumer: ConsumerId(0),
            same_call: TableId(0),
        }
    }

    #[inline]
    pub(super) fn is_complete(&self) -> bool {
        self.position.is_none()
    }

    #[inline]
    pub(super) fn is_projected(&self) -> bool {
        self.pattern != self.call
    }

    /// No call is more specific than a ground one.
    #[inline]
    pub(super) fn add_sensitivity(&mut self, sensitivity: Sensitivity) {
        if !self.call.is_ground() {
            self.sensitivity = self.sensitivity.max(sensitivity);
        }
    }
}

impl TableAnswer {
    fn new(term: TermId, literal: Literal) -> Self {
        Self { term, literal, next: AnswerId(0), table: TableId(0), same_term: AnswerId(0) }
    }
}

impl Consumer {
    fn new(frame: Frame, position: u32, goal: Value, table: TableId) -> Self {
        let (last_read, earlier) = Default::default();
        Self {
            frame,
            position,
            goal,
            cells: 0..0,
            literals: 0..0,
            table,
            last_read,
            is_hungry: true,
            earlier,
        }
    }
}

impl TableSpace {
    /// The placeholder table stands for the caller of the roots.
    pub(super) fn new(index: &Index) -> Self {
        Self {
            tables: vec![CallTable::new(TermId::TRUE, index.caller(), TableMode::Set)],
            answers: vec![TableAnswer::new(TermId::TRUE, Literal::TRUE)],
            consumers: vec![Consumer::new(
                Frame::default(),
                0,
                Value::ground(TermId::TRUE),
                TableId(0),
            )],
            latest_table: PerTerm::default(),
            latest_answer: PerTerm::default(),
            open: Vec::new(),
            leaders: Vec::new(),
            hungry: Vec::new(),
            saved_cells: Vec::new(),
            saved_literals: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn find(
        &self,
        [call, pattern]: [TermId; 2],
        predicate: PredicateId,
        mode: TableMode,
    ) -> Option<TableId> {
        let is_wanted =
            |it: &CallTable| it.predicate == predicate && it.mode == mode && it.pattern == pattern;
        std::iter::successors(self.latest_table.get(call).some(), |&it| self[it].same_call.some())
            .find(|&it| is_wanted(&self[it]))
    }

    pub(super) fn open(&mut self, table: CallTable, first_atom: Atom) -> TableId {
        let (id, position) = (TableId(self.tables.len() as u32), self.open.len() as u32);
        let same_call = std::mem::replace(self.latest_table.slot(table.call), id);
        self.tables.push(CallTable { same_call, position: Some(position), ..table });
        let (hungry, consumers) = (self.hungry.len() as u32, self.consumers.len() as u32);
        self.leaders.push(Leader { position, first_atom, hungry, consumers });
        self.open.push(id);
        id
    }

    /// Notes a call to an open table: none opened since can be completed before it.
    pub(super) fn depend_on(&mut self, table: TableId) {
        self[table].is_recursive = true;
        let position = self[table].position;
        while self.leaders.pop_if(|leader| Some(leader.position) > position).is_some() {}
    }

    pub(super) fn as_leader(&self, table: TableId) -> Option<Leader> {
        self.leaders.last().copied().filter(|leader| Some(leader.position) == self[table].position)
    }

    /// Marks the leader's tables complete and forgets their consumers.
    pub(super) fn close(&mut self, leader: Leader) {
        self.leaders.pop();
        for table in self.open.drain(leader.position as usize..) {
            self.tables[table.0 as usize].position = None;
        }
        if let Some(first) = self.consumers.get(leader.consumers as usize) {
            self.saved_cells.truncate(first.cells.start);
            self.saved_literals.truncate(first.literals.start);
            self.consumers.truncate(leader.consumers as usize);
        }
    }

    #[inline]
    pub(super) fn find_answer(&self, table: TableId, term: TermId) -> Option<AnswerId> {
        std::iter::successors(self.latest_answer.get(term).some(), |&it| self[it].same_term.some())
            .find(|&it| self[it].table == table)
    }

    #[inline]
    pub(super) fn add_answer(&mut self, id: TableId, term: TermId, literal: Literal) {
        let answer = AnswerId(self.answers.len() as u32);
        let table = &mut self.tables[id.0 as usize];
        let same_term = match table.mode {
            TableMode::Proofs => AnswerId(0),
            _ => std::mem::replace(self.latest_answer.slot(term), answer),
        };
        self.answers.push(TableAnswer { table: id, same_term, ..TableAnswer::new(term, literal) });
        match std::mem::replace(&mut table.last_answer, answer).some() {
            Some(last) => self.answers[last.0 as usize].next = answer,
            None => table.first_answer = answer,
        }
        table.answer_count += 1;
        table.has_general_answer |= !term.is_ground();
        let mut next = table.latest_consumer;
        while let Some(consumer) = next.some() {
            if !std::mem::replace(&mut self[consumer].is_hungry, true) {
                self.hungry.push(consumer);
            }
            next = self[consumer].earlier;
        }
    }

    /// Stores answers that belong to no table, and gives the first.
    pub(super) fn add_loose_answers(&mut self, instances: &[Instance]) -> AnswerId {
        instances.iter().rfold(AnswerId(0), |next, instance| {
            self.answers
                .push(TableAnswer { next, ..TableAnswer::new(instance.term, instance.literal) });
            AnswerId(self.answers.len() as u32 - 1)
        })
    }

    pub(super) fn instances(&self, table: TableId) -> impl Iterator<Item = Instance> {
        std::iter::successors(self[table].first_answer.some(), |&it| self[it].next.some())
            .map(|it| Instance { term: self[it].term, literal: self[it].literal })
    }

    /// Saves a derivation until its leader has answers of `table` for it.
    pub(super) fn suspend(
        &mut self,
        (frame, position, goal): (Frame, u32, Value),
        table: TableId,
        cells: &[Value],
        literals: &[(Literal, u32)],
    ) {
        let id = ConsumerId(self.consumers.len() as u32);
        let earlier = std::mem::replace(&mut self[table].latest_consumer, id);
        self.consumers.push(Consumer {
            cells: append(&mut self.saved_cells, cells),
            literals: append(&mut self.saved_literals, literals),
            earlier,
            ..Consumer::new(frame, position, goal, table)
        });
        self.hungry.push(id);
    }

    /// A consumer of the leader's tables that may have answers to read.
    pub(super) fn next_hungry(&mut self, leader: Leader) -> Option<ConsumerId> {
        if self.hungry.len() > leader.hungry as usize { self.hungry.pop() } else { None }
    }

    /// The next answer that a consumer has not read.
    #[inline]
    pub(super) fn feed(&mut self, id: ConsumerId) -> Option<TableAnswer> {
        let consumer = &self[id];
        let next =
            consumer.last_read.some().map_or(self[consumer.table].first_answer, |it| self[it].next);
        let Some(next) = next.some() else {
            self[id].is_hungry = false;
            return None;
        };
        self[id].last_read = next;
        Some(self[next])
    }

    pub(super) fn answer_count(&self) -> usize {
        self.answers.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = TableId> + use<> {
        (0..self.tables.len() as u32).map(TableId)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.tables[..])
            + size_of_val(&self.answers[..])
            + size_of_val(&self.consumers[..])
            + size_of_val(&self.saved_cells[..])
            + size_of_val(&self.saved_literals[..])
            + self.latest_table.bytes()
            + self.latest_answer.bytes()
    }
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> std::ops::Range<usize> {
    list.extend_from_slice(items);
    list.len() - items.len()..list.len()
}
