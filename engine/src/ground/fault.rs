//! What can go wrong while grounding.

use super::terms::TermId;
use super::tunable::Unfitted;
use crate::budget::Stop;
use crate::program::Site;

/// A reason why some answers cannot be given.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// Where it happened, outside the libraries. `None` is a goal of the request itself.
    pub site: Option<Site>,
    /// The calls that led there, innermost first, outside the libraries.
    pub calls: Vec<Caller>,
}

/// A goal of the program, as it was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub site: Site,
    pub goal: TermId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FaultKind {
    /// A statement that was left out could have changed the answer.
    Broken,
    Undefined {
        name: String,
        arity: usize,
    },
    /// A random choice or a decision was reached while this variable of its clause had no value.
    UnboundChoice {
        variable: String,
        is_decision: bool,
    },
    /// `goal` needs a value that it did not get; `variable` is the one without, if it is known.
    UnboundArgument {
        goal: TermId,
        variable: Option<String>,
    },
    /// Each step depends on the next, and the last on the first. The first is negated.
    NegativeCycle(Vec<CycleStep>),
    /// `findall` or the like needs all the solutions of a goal that depends on its result.
    CollectsItself,
    /// A cut or a condition needs the first solution of a goal that is still being solved.
    CutInCycle,
    /// A computed probability is not from 0 to 1.
    InvalidProbability {
        atom: TermId,
        value: f64,
    },
    /// The computed probabilities of a disjunction sum past 1.
    ExcessiveTotal {
        total: f64,
    },
    Evaluation {
        goal: TermId,
        error: EvaluationError,
    },
    /// A tunable weight has no value.
    Unfitted(Unfitted),
    /// The answer depends on a decision, so it has a value only under a strategy. No mistake.
    Undecided,
    /// The answer reads a value from a distribution, so only sampling can tell it. No mistake.
    ReadsValue,
    /// What has no meaning in a single world, by name. No mistake, unless sampling is the only way.
    Unsampled(&'static str),
    /// A feature that is not run, by name.
    Unsupported(&'static str),
    /// The work for `root`, a query or an observation, was given up. The site is the costly rule.
    Limit {
        limit: Limit,
        root: Option<Site>,
    },
}

/// One atom of a cycle through negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CycleStep {
    pub atom: TermId,
    /// The head of the clause by which it depends on the next step.
    pub site: Option<Site>,
    pub negates_next: bool,
}

/// Why a builtin or an arithmetic expression has no value.
#[derive(Clone, Debug, PartialEq)]
pub enum EvaluationError {
    Unbound,
    DivisionByZero,
    /// An argument is outside the domain of the function, as in `sqrt(-1)`.
    Undefined,
    /// A float is too large or too small, for any float or for the function that takes it.
    OutOfRange,
    /// An integer would have more than [`MAX_INTEGER_BITS`](super::MAX_INTEGER_BITS).
    HugeInteger,
    /// A term would have more than [`MAX_TERM_SIZE`](super::MAX_TERM_SIZE) symbols.
    HugeTerm,
    UnknownFunction {
        name: String,
        arity: usize,
    },
    /// `expected` reads like "an integer".
    WrongType {
        expected: &'static str,
    },
    /// A variable was unified with a term that contains it.
    CyclicTerm,
    /// No world satisfies the evidence of a `subquery`.
    ImpossibleEvidence,
    /// The value of an atom is read, but no distribution gave it one.
    NoValue,
    /// Two distributions gave one atom a value in the same world.
    SecondValue,
    /// The program called `error`, with this text.
    Raised(String),
}

/// What grounding ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
    /// More than [`MAX_DEPTH`](super::MAX_DEPTH) calls were nested.
    Depth,
    /// One recursive call had more than [`MAX_ANSWERS`](super::MAX_ANSWERS) answers.
    Answers,
    /// A term grew past [`MAX_TERM_SIZE`](super::MAX_TERM_SIZE) symbols.
    TermSize,
}

impl From<Stop> for Limit {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Steps | Stop::Time => Self::Time,
            Stop::Memory => Self::Memory,
        }
    }
}

impl Fault {
    /// Whether it is a left-out statement, which leaves answers that can be shown marked.
    pub fn is_broken(&self) -> bool {
        self.kind == FaultKind::Broken
    }

    /// Whether running the program has shown it to be wrong.
    pub fn is_mistake(&self) -> bool {
        use FaultKind::{ReadsValue, Undecided, Unsampled};
        !self.is_broken()
            && !self.is_limit()
            && !matches!(self.kind, Undecided | ReadsValue | Unsampled(_))
    }

    /// Whether the program may be right and only too costly.
    pub fn is_limit(&self) -> bool {
        matches!(self.kind, FaultKind::Limit { .. } | FaultKind::Unfitted(Unfitted::Unfinished))
    }
}
