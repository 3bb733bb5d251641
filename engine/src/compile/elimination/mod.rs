//! Exact inference by variable elimination along a join tree, which is exponential only in the
//! treewidth of a program, where one ordered diagram is so in its pathwidth.
//!
//! In a chain where `b` depends on `a` and `c` on `b`, the tables of `a` and `b` are joined and `a` is
//! summed out, which leaves a table over `b` alone. Joining that with the table of `c` gives the
//! marginal of `c`, and no table ever held all three (Dechter, "Bucket elimination: a unifying
//! framework for reasoning", 1999).
//!
//! 1. `network` turns the ground program into tables over many-valued variables, and OR gates.
//! 2. `evidence` strikes out values, and `factors` lists what is left.
//! 3. `batches` cuts out the factors that the questions need, together or apart.
//! 4. `tree` finds a cheap binary tree of joins for each batch. `plan` chooses among all these by
//!    their price, before any table is multiplied.
//! 5. `scheduler` lists the loops of each join, which `dense` finds, or `cycles` for atoms on one.
//! 6. `passes` run those loops under any weights.

mod batches;
mod cycles;
mod dense;
mod evidence;
mod factors;
mod network;
mod passes;
mod plan;
mod schedule;
mod scheduler;
mod tree;

use std::sync::OnceLock;

use self::factors::FactorCell;
use self::network::Way;
pub(super) use self::plan::TreePlan;
use self::schedule::{NodeSource, Schedule};
pub(super) use self::tree::NANOSECONDS_PER_STEP;
use super::method::Method;
use super::sets::Lists;
use crate::logic::Logic;

/// A problem as join trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Elimination {
    /// The problem's choices, with no rules.
    choices: Logic,
    /// The ways whose weights each term adds up, or none for the weight 1.
    terms: Lists<Way>,
    /// For each question, the number of observations that it is given.
    givens: Vec<usize>,
    /// The last has all the evidence.
    stages: Vec<EvidenceStage>,
    is_consistent: OnceLock<bool>,
}

/// The trees whose values were struck out by the same observations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct EvidenceStage {
    /// If not, it has no trees.
    is_possible: bool,
    cells: Vec<FactorCell>,
    schedules: Vec<Schedule>,
    /// How many of the trees, from the first, have the evidence between them.
    parts: usize,
}

impl Elimination {
    /// The memory that it holds between passes.
    pub(super) fn bytes(&self) -> usize {
        let cells: usize = self.stages.iter().map(|stage| size_of_val(&stage.cells[..])).sum();
        self.terms.bytes() + cells + self.schedules().map(Schedule::bytes).sum::<usize>()
    }

    /// For statistics: the number of trees, of their joins, and of the entries of those.
    pub(super) fn sizes(&self) -> [(&'static str, usize); 3] {
        let nodes = self.schedules().flat_map(|schedule| &schedule.nodes);
        let joins = nodes.filter(|node| matches!(node.source, NodeSource::Join(_)));
        [
            (Method::Elimination.name(), self.schedules().count()),
            ("joins", joins.clone().count()),
            ("entries", joins.map(|node| node.size as usize).sum()),
        ]
    }

    fn schedules(&self) -> impl Iterator<Item = &Schedule> + Clone {
        self.stages.iter().flat_map(|stage| &stage.schedules)
    }
}
