//! Weights to be learned: `t(_)`, `t(0.3)`, and `t(_, X)` with one parameter for each `X`.

use problens_engine::ground::TUNABLE;
use problens_engine::program::{Leaf, NodeId};
use problens_syntax::{Element, HeadView, SyntaxKind};

use super::Lowering;

pub(super) fn is_tunable(weight: Element<'_>) -> bool {
    let weight = weight.without_parentheses();
    weight.kind() == SyntaxKind::Compound && weight.name().as_deref() == Some("t")
}

/// The first argument of a tunable weight, unless it has a variable.
pub(super) fn start(weight: Element<'_>) -> Option<Element<'_>> {
    let first = weight.without_parentheses().arguments().next()?;
    first.tokens().all(|it| it.kind() != SyntaxKind::Variable).then_some(first)
}

impl<'a> Lowering<'a> {
    /// A tunable weight of one of `heads`. Their weights must sum to at most 1 together, so its key
    /// is the variables of all of them.
    pub(super) fn tunable(
        &mut self,
        weight: Element<'a>,
        start: Option<f64>,
        heads: &[HeadView<'a>],
    ) -> NodeId {
        let first = self.builder.block.next_node();
        self.builder.leaf(start.map_or(Leaf::Atom("random"), Leaf::Float), weight.range());
        let mut names = vec!["_"];
        for token in heads.iter().filter_map(|head| head.weight).flat_map(Element::tokens) {
            if token.kind() == SyntaxKind::Variable && !names.contains(&token.text()) {
                names.push(token.text());
                self.term(token);
            }
        }
        self.builder.compound(TUNABLE, first, weight.range())
    }
}
