//! Asking one program under many observations, interventions and weights.
//!
//! ```text
//! goals, interventions, what may be observed, whose weights vary -> CompiledQuery
//!                                    a case's observations and weights --^-> answers, gradients
//! ```

mod assertion;
mod query;
mod weights;

use problens_engine::program::{Block, NodeId};
use problens_syntax::atom_spelling;

pub use self::assertion::Assertion;
pub use self::query::{CaseAnswers, Derivatives};
pub(crate) use self::query::{CompiledQuery, ObservableColumn};
pub(crate) use self::weights::check_weights;
use crate::phrase::quoted;
use crate::source::{self, Dialect};

/// What a program is asked under, beside its own text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// More observations. Each is an atom, with `\+` or `~` before it for false.
    pub evidence: Vec<String>,
    /// Atoms that are made true or false, written likewise.
    pub interventions: Vec<String>,
    /// Ground atoms, each with another weight for its fact or head.
    pub weights: Vec<(String, f64)>,
}

/// The atom of a literal, and whether it is said to hold.
pub(crate) fn signed(literal: &str) -> (&str, bool) {
    let written = literal.trim().trim_end_matches('.');
    let denied = written.strip_prefix("\\+").or_else(|| written.strip_prefix('~'));
    (denied.unwrap_or(written).trim(), denied.is_none())
}

/// `'Lawn'(dry)` for `Lawn=dry`, which is how tools for Bayesian networks write an observation. As a
/// goal that would be a unification, which observes nothing.
pub(crate) fn state_as_atom(text: &str) -> Option<String> {
    let (variable, state) = text.split_once('=').map(|it| (it.0.trim(), it.1.trim()))?;
    let is_word =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_');
    let spelled = if state.parse::<u64>().is_ok() { state.into() } else { atom_spelling(state) };
    (is_word(variable) && is_word(state)).then(|| format!("{}({spelled})", atom_spelling(variable)))
}

/// Lowers an atom that must have no variables. The error says that one cannot `verb` it.
pub(crate) fn ground_atom(
    dialect: Dialect,
    text: &str,
    verb: &str,
) -> Result<(Block, NodeId), String> {
    let lowered = source::lower_goal(dialect, text).and_then(|(block, atom)| {
        let variable = block.term(atom).variables().next().map(quoted);
        variable.map_or(Ok((block, atom)), |it| Err(format!("{it} is a variable")))
    });
    lowered.map_err(|why| format!("cannot {verb} {}: {why}", quoted(text)))
}
