//! Likely mistakes that only grounding shows. Unlike faults, they withhold no answer.

use super::terms::TermId;
use crate::program::Site;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// A directive has no proof.
    FailedDirective(Site),
    /// In some world a `findall` whose list is counted has `item` once for each of several proofs.
    RepeatedSolution {
        findall: Site,
        item: TermId,
        /// Whether the template has all the goal's variables, so that equal items are one solution.
        are_items_solutions: bool,
    },
    /// The body of a utility holds in only some worlds, which does not lessen the utility.
    UncertainUtility(Site),
    UnmatchedConstant(NearMiss),
}

/// A call that matches no clause, but would match a fact if a constant were spelt otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NearMiss {
    pub call: Site,
    pub goal: TermId,
    pub constant: TermId,
    /// Where `constant` is written: in the call, or else in the first head that has it.
    pub source: Option<Site>,
    pub fact: Site,
    /// What the fact has instead.
    pub lookalike: TermId,
}
