//! The predicates that need no definition. A new one is a line of [`BUILTINS`].

mod atoms;
mod control;
mod invocation;
mod numbers;
mod structure;
mod table;
mod text;

use std::cmp::Ordering;

pub use atoms::{escaped, unescaped};
pub(super) use invocation::{BuiltinReply, Invocation};
pub use table::BUILTINS;

use super::fault::EvaluationError;

/// A predicate that needs no definition.
pub struct Builtin {
    pub name: &'static str,
    /// The fewest arguments that it takes.
    pub arity: usize,
    /// The most, which is higher only for the likes of `call` and `write`.
    pub max_arity: usize,
    /// How it is called, such as `between(Low, High, X)`.
    pub signature: &'static str,
    pub documentation: &'static str,
    pub(super) action: BuiltinAction,
}

pub(super) type BuiltinFunction = fn(&mut Invocation<'_>) -> Result<BuiltinReply, EvaluationError>;

#[derive(Clone, Copy)]
pub(super) enum BuiltinAction {
    /// Means the same whichever arguments are bound, or reports a fault.
    Logical(BuiltinFunction),
    /// Its outcome can change once its variables are bound.
    Inspects(BuiltinFunction),
    /// Takes goals, so the compiler of bodies handles it.
    Takes(SpecialForm),
    /// Gives the value that a distribution gave an atom.
    ReadsValue,
    /// Reaching it is a fault that names this feature.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpecialForm {
    /// A kind of [`Goal`](crate::program::Goal).
    Control,
    Call,
    Exists,
    Forall,
    Possible,
    Findall,
    All,
    AllOrNone,
    Bagof,
    Setof,
    Aggregate,
    AtLeast,
    Group,
    Subquery,
    Clause,
    Draw,
    Value,
}

impl Builtin {
    /// Whether a program's own clauses cannot replace it.
    pub fn is_control(&self) -> bool {
        matches!(self.action, BuiltinAction::Takes(SpecialForm::Control))
            || matches!(self.name, "true" | "fail" | "false" | "=" | "call")
    }

    /// If it only compares two ground terms, the standard orders in which it holds.
    pub(super) fn orders(&self) -> Option<&'static [Ordering]> {
        use Ordering::{Equal, Greater, Less};
        Some(match self.name {
            "=" | "==" => &[Equal],
            "\\=" | "\\==" => &[Less, Greater],
            "@<" => &[Less],
            "@=<" => &[Less, Equal],
            "@>" => &[Greater],
            "@>=" => &[Greater, Equal],
            _ => return None,
        })
    }

    /// Whether it answers by itself, with no goals to solve.
    pub(super) fn is_direct(&self) -> bool {
        !matches!(self.action, BuiltinAction::Takes(_))
    }

    pub(super) fn compares_numbers(&self) -> bool {
        matches!(self.name, "<" | "=<" | ">" | ">=" | "=:=" | "=\\=")
    }

    pub(super) fn prints(&self) -> bool {
        matches!(self.name, "write" | "writeln" | "writenl" | "debugprint" | "nl")
    }

    /// Whether reaching it is an `Unsupported` fault.
    pub fn is_unsupported(&self) -> bool {
        matches!(self.action, BuiltinAction::Unsupported(_))
    }

    /// The builtin of this name and arity.
    pub fn find(name: &str, arity: usize) -> Option<&'static Self> {
        BUILTINS.iter().find(|it| it.name == name && (it.arity..=it.max_arity).contains(&arity))
    }
}
