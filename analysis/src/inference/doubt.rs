//! Why an answer may not be shown.

use problens_engine::ground::{Fault, FaultKind, Grounding};

/// Why the answers to a goal cannot be shown as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// They hold for the program without a statement that is broken.
    LeftOut,
    /// They depend on a decision, so there are none but under a strategy.
    Undecided,
    /// They read a value from a distribution, so there are none but by sampling.
    Continuous,
    /// Grounding was given up, so there are none.
    TooCostly,
    /// The evidence leaves no world, so there are none.
    Contradicted,
    /// The program has an error on the way, so there are none.
    Failed,
}

impl Doubt {
    /// A clause that says why.
    pub fn reason(self) -> &'static str {
        match self {
            Self::LeftOut => "a statement with an error is left out, and could change the answer",
            Self::Undecided => "it depends on a decision, which `problens decide` makes",
            Self::Continuous => "it reads a distribution, so it can only be sampled",
            Self::TooCostly => "grounding ran past a limit",
            Self::Contradicted => "the observations contradict each other",
            Self::Failed => "the program has an error on the way to it",
        }
    }

    /// The worst doubt that some of a grounding's faults raise.
    pub(crate) fn of(grounding: &Grounding, faults: &[usize]) -> Option<Self> {
        let doubt = |fault: &Fault| match fault {
            _ if fault.is_broken() => Self::LeftOut,
            _ if fault.kind == FaultKind::Undecided => Self::Undecided,
            _ if fault.kind == FaultKind::ReadsValue => Self::Continuous,
            _ if fault.is_limit() => Self::TooCostly,
            _ => Self::Failed,
        };
        faults.iter().map(|index| doubt(&grounding.faults[*index])).max()
    }
}
