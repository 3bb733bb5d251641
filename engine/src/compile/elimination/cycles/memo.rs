//! Lists the products of joins that are alike only once.
//!
//! A large cycle is made of few kinds of piece, and its tables soon have every state that their
//! atoms allow. So most joins have the same rows, in the same places, as an earlier one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::schedule::{JoinLoops, Loops};
use super::{CycleRow, CyclicJoin, JoinPattern};
use crate::budget::{Budget, Stop};

/// The rows of a table. Equal lists have one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in super::super) struct RowsId(u32);

#[derive(Default)]
pub(in super::super) struct JoinMemo {
    rows: Vec<Rc<[CycleRow]>>,
    ids: FxHashMap<Rc<[CycleRow]>, RowsId>,
    joins: FxHashMap<([RowsId; 2], JoinPattern), (JoinLoops, Option<RowsId>)>,
    bytes: usize,
}

impl JoinMemo {
    pub(in super::super) fn intern(&mut self, rows: Vec<CycleRow>) -> RowsId {
        if let Some(known) = self.ids.get(&rows[..]) {
            return *known;
        }
        let (id, rows) = (RowsId(self.rows.len() as u32), Rc::<[CycleRow]>::from(rows));
        self.bytes += size_of_val(&*rows);
        self.ids.insert(rows.clone(), id);
        self.rows.push(rows);
        id
    }

    pub(in super::super) fn len(&self, rows: RowsId) -> u32 {
        self.rows[rows.0 as usize].len() as u32
    }

    /// The loops of a join, and the rows of its result unless that is dense.
    pub(in super::super) fn list(
        &mut self,
        join: &CyclicJoin,
        operands: [RowsId; 2],
        loops: &mut Loops,
        budget: &Budget,
    ) -> Result<(JoinLoops, Option<RowsId>), Stop> {
        let key = (operands, join.pattern());
        budget.spend(16)?;
        if let Some((known, result)) = self.joins.get(&key) {
            let [small, big] = join.operands.each_ref().map(|operand| operand.node);
            return Ok((JoinLoops { small, big, ..known.clone() }, *result));
        }
        let rows = operands.map(|it| &*self.rows[it.0 as usize]);
        let (listed, result) = join.list(rows, loops, &budget.beside(self.bytes))?;
        let result = result.map(|rows| self.intern(rows));
        self.joins.insert(key, (listed.clone(), result));
        Ok((listed, result))
    }
}
