//! What rules are compiled to.

use std::ops::Range;

use super::PredicateId;
use crate::ground::builtins::Builtin;
use crate::ground::terms::TermId;
use crate::program::{Site, Weight};

pub(in crate::ground) struct CompiledRule {
    /// Positions in the instructions of the index. An `Answer` follows them.
    pub(in crate::ground) code: Range<u32>,
    pub(in crate::ground) variables: u32,
    /// Where the body is written, for `clause/2`.
    pub(in crate::ground) body: Option<Site>,
    /// All the heads, if the rule makes a random choice among them.
    pub(in crate::ground) heads: Box<[RuleHead]>,
    pub(in crate::ground) exhaustive: bool,
    /// Whether any of its weights is computed.
    pub(in crate::ground) is_computed: bool,
    /// Where a copy of its code starts that solves the independent parts of the body one by one.
    pub(in crate::ground) factored: Option<u32>,
}

impl CompiledRule {
    pub(super) fn plain(variables: u32) -> Self {
        Self {
            code: 0..0,
            variables,
            body: None,
            heads: Box::default(),
            exhaustive: false,
            is_computed: false,
            factored: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::ground) struct RuleHead {
    pub(in crate::ground) atom: TermId,
    pub(in crate::ground) site: Site,
    pub(in crate::ground) negated: bool,
    pub(in crate::ground) weight: Weight,
    /// The expression of a computed weight.
    pub(in crate::ground) expression: TermId,
}

#[derive(Clone, Copy)]
pub(in crate::ground) struct Instruction {
    pub(in crate::ground) operation: Opcode,
    pub(in crate::ground) goal: TermId,
    /// `None` in a library.
    pub(in crate::ground) site: Option<Site>,
    /// The [`PureRun`] that starts here, as a position in the index.
    pub(in crate::ground) run: Option<u32>,
    pub(in crate::ground) order: SolutionOrder,
    /// A tuple of the variables that later instructions read, if it projects or merges.
    pub(in crate::ground) live: TermId,
    /// Whether nothing may read some variable of the goal afterwards.
    pub(in crate::ground) projects: Deadness,
    /// Whether the derivations that get here may differ in a variable that nothing reads again.
    pub(in crate::ground) merges: Deadness,
}

/// When a variable is dead: when its value can change nothing that follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::ground) enum Deadness {
    Never,
    /// It is in the head, so only if the caller does not read it either.
    IfUnread,
    Always,
}

/// What the cuts and conditions of its clause need of a goal's solutions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ground) enum SolutionOrder {
    /// No cut follows it.
    Any,
    /// A cut may follow it, so they must come as in Prolog.
    Written,
    /// It is among goals of which only the first solution is kept. Any will do once this tuple,
    /// of their variables that occur elsewhere, is ground.
    First(TermId),
}

impl Instruction {
    pub(in crate::ground) fn new(operation: Opcode, goal: TermId, site: Option<Site>) -> Self {
        Self {
            operation,
            goal,
            site,
            run: None,
            order: SolutionOrder::Any,
            live: TermId::TUPLE,
            projects: Deadness::Never,
            merges: Deadness::Never,
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::ground) enum Opcode {
    /// Goes on for each answer of the goal.
    Call(PredicateId),
    /// Goes on if the goal has an answer, and binds nothing.
    Probe(PredicateId),
    /// Drops the body so far, so that the answer only says that there is a derivation.
    Forget,
    /// Goes on at this position instead if two arguments of the goal share an unbound variable.
    UnlessIndependent(u32),
    /// Goes on for each item that may be drawn from a list.
    Draw,
    /// Calls the goal's first argument, with the others added.
    CallTerm,
    /// Calls a predicate that does not exist.
    Undefined,
    Builtin {
        builtin: &'static Builtin,
        negated: bool,
    },
    /// Finds all the answers of the goal, for the [`Solve`] at this position.
    Solve(u32),
    /// Goes on for each clause that matches the goal's two arguments.
    Clause,
    /// Goes on, and later comes back to go on this many instructions further. If a condition
    /// follows, the goal is a tuple of its variables that occur elsewhere.
    Branch(u32),
    /// Ends a condition, whose `Branch` is this many instructions back.
    Commit(u32),
    Cut,
    /// Skips to this many instructions further.
    Skip(u32),
    /// Goes on at this position.
    Jump(u32),
    /// Makes the rule's random choice. The goal pairs the node of each variable that tells
    /// choices apart with that variable.
    Choose,
    /// Requires that no negated head of the called predicate fires.
    Inhibit,
    /// Records the derivation. It may first have to call a goal again, so a jump back follows it.
    Answer,
}

/// What to do with all the answers of a goal.
#[derive(Clone, Copy)]
pub(in crate::ground) struct Solve {
    pub(in crate::ground) predicate: PredicateId,
    pub(in crate::ground) purpose: Purpose,
    /// A tuple of the goal's variables that occur elsewhere in the clause.
    pub(in crate::ground) shared: TermId,
    /// What to make of each answer.
    pub(in crate::ground) template: TermId,
    pub(in crate::ground) result: TermId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ground) enum Purpose {
    Negate,
    /// Takes each answer as certain.
    Possible,
    /// An item for each proof.
    Findall {
        fold: ListFold,
        /// Whether the clause reads more of the list's length than whether it is 0, and not its sum.
        is_counted: bool,
        /// Whether the template has every variable that the goal has to itself.
        are_items_solutions: bool,
    },
    /// An item for each distinct template.
    All {
        fold: ListFold,
        may_be_empty: bool,
    },
    /// The template and the result are pairs that start with a key. An item for each answer.
    Group(ListFold),
    /// Like [`Purpose::Group`] for `bagof`, with an item for each proof, and for `setof`.
    Bag {
        is_set: bool,
        fold: ListFold,
    },
    /// The template is the first argument of `aggregate_all`.
    Aggregate {
        /// Whether the clause reads more of the result than whether it is 0.
        is_counted: bool,
    },
    /// The result is how many distinct templates must hold.
    AtLeast,
    /// Binds the result to a handle for "every answer holds".
    Given,
    /// The probability of each answer. The template is such a handle, or `true`.
    Subquery,
}

/// What the clause reads of a collected list. Lists that agree in it are merged into one that
/// does, so that counting or summing uncertain items is not exponential.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ground) enum ListFold {
    Items,
    Count,
    Sum,
    SumAndCount,
    Max,
    Min,
}

/// Consecutive pure goals, which may be solved in any order.
pub(in crate::ground) struct PureRun {
    pub(in crate::ground) length: u32,
    /// At most 64.
    pub(in crate::ground) variables: Box<[u32]>,
    /// `None` if its rule has too many variables to follow.
    pub(in crate::ground) surroundings: Option<Surroundings>,
}

/// A bit for each variable of a rule.
pub(in crate::ground) type VariableSet = u128;

/// The variables that occur around some instructions of a rule.
#[derive(Clone, Copy, Default)]
pub(in crate::ground) struct Surroundings {
    pub(in crate::ground) head: VariableSet,
    pub(in crate::ground) earlier: VariableSet,
    pub(in crate::ground) later: VariableSet,
}
