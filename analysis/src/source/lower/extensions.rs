//! Finds the heads that belong to ProbLog's relatives, which parse but would be misread.

use problens_engine::ground::{self, EvaluationError};
use problens_engine::program::{Block, Leaf};
use problens_syntax::{Element, HeadView, SyntaxKind};

use super::Lowering;
use crate::source::{Extension, Flaw};

/// The names of distributions, those that do not run included.
const DISTRIBUTIONS: &[&str] = &[
    "beta",
    "dirichlet",
    "discrete",
    "exponential",
    "finite",
    "fixed",
    "gamma",
    "gaussian",
    "in_range",
    "normal",
    "poisson",
    "triangular",
    "uniform",
    "vonmises",
    "weibull",
];

impl<'a> Lowering<'a> {
    /// Whether the heads are all plain ProbLog. `written` is the term that holds them.
    pub(super) fn judge_extensions(
        &mut self,
        written: Element<'a>,
        heads: &[HeadView<'a>],
    ) -> bool {
        if matches!(heads, [head] if has_distribution(head)) {
            return true;
        }
        let mut weights = heads.iter().filter_map(|head| head.weight);
        let flaw = weights.find_map(|weight| {
            let name = unknown_function(weight)?;
            let has_tilde = || written.tokens().any(|token| token.text() == "~");
            let (range, extension) = match &*name {
                "t" | "?" => return None,
                "nn" => (weight.range(), Extension::NeuralPredicate),
                name if DISTRIBUTIONS.contains(&name) => (weight.range(), Extension::Distribution),
                _ if has_tilde() => (written.range(), Extension::DistributionalClause),
                _ => return None,
            };
            Some(Flaw::Unsupported { range, extension })
        });
        flaw.map(|flaw| self.lowered.flaws.push(flaw)).is_none()
    }
}

/// Whether a head is like `normal(0, 1)::x`. cplint's `x(V):normal(V, 0)` is something else.
pub(super) fn has_distribution(head: &HeadView<'_>) -> bool {
    let is_known = |it: Element<'_>| {
        it.kind() == SyntaxKind::Compound
            && it.range().start() < head.atom.range().start()
            && it.name().is_some_and(|name| ground::is_distribution(&name, it.arity()))
    };
    !head.negated && head.weight.is_some_and(is_known)
}

/// The name of an atom or a compound, unless arithmetic knows it.
fn unknown_function(term: Element<'_>) -> Option<String> {
    if !matches!(term.kind(), SyntaxKind::Name | SyntaxKind::Compound) {
        return None;
    }
    let (name, mut block) = (term.name()?, Block::default());
    let first = block.next_node();
    term.arguments().for_each(|_| _ = block.push_leaf(Leaf::Integer(1)));
    let call = block.push_compound(&name, first);
    let value = ground::evaluate(block.term(call));
    matches!(value, Err(EvaluationError::UnknownFunction { .. })).then(|| name.into_owned())
}
