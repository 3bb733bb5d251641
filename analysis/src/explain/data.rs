//! An explanation as plain data. A place is `None` in a library's code.

use problens_engine::explain::Count;
use problens_engine::real::{Probability, Real};

use super::picture::Graph;
use super::provenance::{Provenance, Semiring};
use super::what_if::WeightId;
use crate::diagnostic::Diagnostic;
use crate::inference::{Doubt, Value};
use crate::settings::Limits;
use crate::source::Span;

/// What to gather, and how much of it.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The length of each list.
    pub top: usize,
    /// The most facts kept of one set.
    pub facts: usize,
    /// The most steps kept of one proof.
    pub steps: usize,
    /// The most work for counting the witnesses, and again the cuts.
    pub counting: usize,
    pub semiring: Option<Semiring>,
    pub picture: bool,
    pub limits: Limits,
}

/// All there is to say of one goal under all the evidence.
#[derive(Default)]
pub struct Explanation {
    pub atom: String,
    pub withheld: Option<Doubt>,
    pub(super) probability: Option<Value>,
    /// Only if there is evidence.
    pub(super) prior: Option<Value>,
    /// Only if the goal has variables.
    pub(super) instances: Option<Instances>,
    pub(super) witnesses: FactSets,
    pub(super) cuts: FactSets,
    pub(super) influence: Vec<Influence>,
    pub(super) weights: Vec<Weight>,
    pub(super) why_not: Vec<Step>,
    pub(super) world: Option<FactSet>,
    pub provenance: Option<Provenance>,
    pub graph: Option<Graph>,
    /// What was left out, and why.
    pub(super) notes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a limit kept something that was asked for from being found.
    pub is_partial: bool,
}

impl Explanation {
    pub fn is_exact(&self) -> bool {
        matches!(self.probability, Some(Value::Exact(_)))
    }
}

pub(super) struct Instances {
    pub(super) likeliest: Vec<(String, Value)>,
    pub(super) count: usize,
}

/// Witnesses or cuts.
#[derive(Default)]
pub(super) struct FactSets {
    pub(super) sets: Vec<FactSet>,
    pub(super) count: Option<Count>,
    /// Whether no other set is likelier than these.
    pub(super) is_ranked: bool,
}

pub(super) struct FactSet {
    pub(super) probability: Probability,
    /// The first ones, of `size`.
    pub(super) facts: Vec<Fact>,
    pub(super) size: usize,
    pub(super) is_ruled_out: bool,
    pub(super) proof: Vec<Step>,
}

/// An uncertain fact, or one head of an instance of a probabilistic rule.
pub(super) struct Fact {
    pub(super) atom: String,
    /// The variables of the rule that are not in its head, as `Y = b`.
    pub(super) bindings: Option<String>,
    /// Whether a reader can do without the bindings, since at most they repeat the weight.
    pub(super) is_plain: bool,
    pub(super) is_rule: bool,
    pub(super) holds: bool,
    pub(super) place: Option<Span>,
}

/// A line of a tree that lists parents first.
pub(super) struct Step {
    pub(super) depth: usize,
    pub(super) atom: Option<String>,
    /// Our own words, with any of the user's between backticks.
    pub(super) remark: String,
    pub(super) place: Option<Span>,
}

pub(super) struct Influence {
    pub(super) fact: Fact,
    pub(super) derivative: Real,
    pub(super) if_true: Option<Probability>,
    pub(super) if_false: Option<Probability>,
}

/// A written probability.
pub(super) struct Weight {
    pub(super) id: WeightId,
    /// The head, as written.
    pub(super) atom: String,
    pub(super) place: Span,
    pub(super) value: f64,
    pub(super) max: f64,
    pub(super) coins: usize,
    pub(super) derivative: Real,
}
