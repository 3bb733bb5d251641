//! Turns the part of a program that some goals reach into a ground program.
#![allow(dead_code)]

mod fault;
mod grounding;
mod request;
mod terms;

use std::sync::Arc;

pub use fault::{Call, CycleStep, EvaluationError, Fault, FaultKind, Limit};
pub use grounding::{Chance, GroundObservation, GroundQuery, Grounding, Instance, Origin};
pub use request::{Detail, Goals, Host, Request};
pub use terms::{MAX_TERM_SIZE, Notation, TermId};

use crate::budget::Budget;
use crate::program::{Program, Term};

/// A program made ready for grounding.
pub struct Index(Program);

impl Index {
    pub fn new(program: &Program) -> Self {
        Self(program.clone())
    }
}

/// A predicate that needs no definition.
pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    /// How it is called, such as `between(Low, High, X)`.
    pub signature: &'static str,
    pub documentation: &'static str,
}

impl Builtin {
    /// Whether a program's own clauses cannot replace it.
    pub fn is_control(&self) -> bool {
        false
    }

    /// Whether reaching it is an `Unsupported` fault.
    pub fn is_unsupported(&self) -> bool {
        false
    }
}

pub static BUILTINS: &[Builtin] = &[];

/// The value of an arithmetic expression.
pub fn evaluate(_: Term<'_>) -> Result<f64, EvaluationError> {
    Err(EvaluationError::Unbound)
}

/// Grounds what `request` asks for.
pub fn ground(index: &Arc<Index>, _: &Request<'_>, _: &dyn Host, _: &Budget<'_>) -> Grounding {
    Grounding {
        logic: Default::default(),
        queries: Vec::new(),
        observations: Vec::new(),
        faults: Vec::new(),
        program: index.0.clone(),
        terms: terms::Terms::new(),
        sources: Default::default(),
        reached: Vec::new(),
    }
}
